#define EVENT_DATA_END 0xffff
#define NUM_GHC_EVENT_TAGS 40

typedef StgWord16 EventTypeNum;
typedef StgWord16 EventCapNo;
typedef StgWord32 OvenId;

typedef enum { CAPSET_TYPE_KITCHEN = 1, CAPSET_TYPE_CELLAR } Room;
