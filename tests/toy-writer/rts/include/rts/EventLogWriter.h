void flushEventLog(void);
