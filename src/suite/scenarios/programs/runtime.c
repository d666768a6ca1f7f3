/* The calls into the runtime that Strain.hs cannot make itself. */
#include "Rts.h"
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

/* Releases differ in whether they have these, and in whether a header declares them. */
#define OPTIONAL(name) __asm__(#name) __attribute__((weak))
extern void flush_event_log(void *capability) OPTIONAL(flushEventLog);
extern bool start_event_logging(const void *writer) OPTIONAL(startEventLogging);
extern void end_event_logging(void) OPTIONAL(endEventLogging);
extern void set_trace_flag(int flag, bool value) OPTIONAL(setTraceFlag);

extern RtsConfig rtsConfig;

static void need(bool is_there, const char *function)
{
    if (is_there) return;
    fprintf(stderr, "the runtime has no %s\n", function);
    exit(77);
}

void flush_log(void)
{
    need(flush_event_log, "flushEventLog");
    flush_event_log(NULL);
}

/* The second log has the process's id in its name. */
void restart_log(void)
{
    need(start_event_logging, "startEventLogging");
    end_event_logging();
    if (!start_event_logging(&FileEventLogWriter)) barf("the log cannot be started again");
}

void set_tracing(HsBool on)
{
    enum { SCHEDULER, GC };
    need(set_trace_flag, "setTraceFlag");
    set_trace_flag(SCHEDULER, on);
    set_trace_flag(GC, on);
}

static void fail(const struct GCDetails_ *details STG_UNUSED)
{
    barf("this scenario fails on purpose");
}

void fail_in_next_gc(void)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    rtsConfig.gcDoneHook = fail;
}

HsStablePtr load_wrap(void)
{
    initLinker();
    need(loadObj("Loaded.o") && resolveObjs(), "linker that can load Loaded.o");
    return getStablePtr(lookupSymbol("Loaded_wrap_closure"));
}
