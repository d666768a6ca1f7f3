/* The runtime's private event writers, which no installed header declares.
 *
 * They are hidden symbols, so only a static link reaches them. They are weak here, so that one which
 * a release or a way lacks is a null pointer and not a link error.
 */
#pragma once

#include "Rts.h"
#include <stdarg.h>

#define SINCE(major, minor, patch) MIN_VERSION_GLASGOW_HASKELL(major, minor, patch, 0)
#define BETWEEN(major, minor, patch) (SINCE(major, minor, patch) && !SINCE(major, (minor) + 1, 0))
#define WRITER __attribute__((weak)) void

typedef uint16_t Tag;

typedef struct {
    StgWord created, dud, overflowed, converted, gcd, fizzled;
} Sparks;

typedef struct {
#if BETWEEN(9, 2, 6) || BETWEEN(9, 4, 5) || SINCE(9, 6, 2)
    bool collected_live_words;
#endif
    uint32_t n_active_segs, n_filled_segs, n_live_blocks, n_live_words;
} Census;

/* The start of a Capability: enough for a writer that stores `no` and does not index by it. */
typedef struct {
    StgFunTable f;
    StgRegTable r;
    uint32_t no;
} CapabilityStart;

WRITER postSchedEvent(void *cap, Tag, StgThreadID, StgWord info1, StgWord info2);
WRITER postSparkEvent(void *cap, Tag, StgWord info1);
WRITER postSparkCountersEvent(void *cap, Sparks, StgWord remaining);
WRITER postEvent(void *cap, Tag);
WRITER postEventNoCap(Tag);
WRITER postEventAtTimestamp(void *cap, uint64_t time, Tag);
WRITER postCapMsg(void *cap, char *format, va_list);
WRITER postUserEvent(void *cap, Tag, char *);
WRITER postUserBinaryEvent(void *cap, Tag, uint8_t *, size_t);
WRITER postThreadLabel(void *cap, uint32_t, char *, size_t); /* the length is ignored before 9.6 */
WRITER postCapEvent(Tag, uint16_t);
WRITER postCapsetEvent(Tag, uint32_t, StgWord info);
WRITER postCapsetStrEvent(Tag, uint32_t, char *);
WRITER postCapsetVecEvent(Tag, uint32_t, int, char **);
WRITER postWallClockTime(uint32_t);
WRITER postHeapEvent(void *cap, Tag, uint32_t, W_);
WRITER postEventHeapInfo(uint32_t, uint32_t, W_, W_, W_, W_);
WRITER postEventGcStats(void *cap, uint32_t, uint32_t, W_, W_, W_, uint32_t, W_, W_, W_);
WRITER postEventMemReturn(void *cap, uint32_t, uint32_t, uint32_t, uint32_t);
WRITER postTaskCreateEvent(uint64_t, uint16_t, uint64_t);
WRITER postTaskMigrateEvent(uint64_t, uint16_t, uint16_t);
WRITER postTaskDeleteEvent(uint64_t);
WRITER postConcUpdRemSetFlush(void *cap);
WRITER postConcMarkEnd(StgWord32);
WRITER postNonmovingPrunedSegments(uint32_t, uint32_t);
WRITER postHeapProfSampleBegin(StgInt);
WRITER postHeapBioProfSampleBegin(StgInt, StgWord64);
WRITER postHeapProfSampleEnd(StgInt);
WRITER postHeapProfCostCentre(StgWord32, const char *, const char *, const char *, StgBool);
WRITER postProfSampleCostCentre(void *cap, CostCentreStack *, StgWord64);
WRITER postProfBegin(void);
WRITER postTickyCounterDefs(StgEntCounter *);
WRITER postTickyCounterSamples(StgEntCounter *);

#if SINCE(9, 8, 3)
WRITER postNonmovingHeapCensus(uint16_t blk_size, const Census *);
#else
WRITER postNonmovingHeapCensus(int log_blk_size, const Census *);
#endif

#if SINCE(9, 15, 0)
WRITER postHeapProfBegin(void);
WRITER postHeapProfSampleString(const char *, StgWord64);
WRITER postHeapProfSampleCostCentre(CostCentreStack *, StgWord64);
#else
WRITER postHeapProfBegin(StgWord8);
WRITER postHeapProfSampleString(StgWord8, const char *, StgWord64);
WRITER postHeapProfSampleCostCentre(StgWord8, CostCentreStack *, StgWord64);
#endif

#if SINCE(9, 4, 3)
WRITER postIPE(const InfoProvEnt *);
#else
WRITER postIPE(StgWord64, const char *, const char *, const char *, const char *, const char *, const char *);
#endif
