/* Calls a runtime's event writers with a different sentinel in each argument.
 *
 * The probe knows no layout. It says on standard output what each argument means and which value it
 * had, one tab-separated line each, and the log shows where the writer put it:
 *
 *     call    EVENT  TAG  WRITER      starts a call; the lines up to the next one are its arguments
 *     number  FIELD  HEX
 *     text    FIELD  TEXT
 *     texts   FIELD  TEXT...
 *     stack   FIELD  HEX...           innermost first
 *     absent  EVENT  TAG  WRITER      this way of the runtime has no such function
 *
 * A separator goes into both buffers before and after each call, so the bytes that a call wrote are known
 * without trusting any size or length. Tags are those of the runtime's own header.
 */
#include "writers.h"
#include "rts/EventLogFormat.h"
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

static Capability *cap;
static unsigned sentinels_used;

/* Sentinel k of a call is the bytes k1 k2 .. k8, so every byte tells which argument it came from. */
static uint64_t sentinel(void) {
    return UINT64_C(0x0102030405060708) + UINT64_C(0x1010101010101010) * ++sentinels_used;
}

static uint64_t number(const char *field, uint64_t value) {
    printf("number\t%s\t%" PRIx64 "\n", field, value);
    return value;
}

static char *text(const char *field, char *value) {
    printf("text\t%s\t%s\n", field, value);
    return value;
}

static void separate(void) {
    postUserEvent(cap, EVENT_USER_MSG, "<capability fence>");
    postCapsetStrEvent(EVENT_RTS_IDENTIFIER, 0, "<global fence>");
}

static bool announce(const char *event, Tag tag, const char *writer, bool present) {
    printf("%s\t%s\t%u\t%s\n", present ? "call" : "absent", event, tag, writer);
    sentinels_used = 0;
    return present;
}

/* Runs the statement that follows as the call for one event. Within it, `tag` is the event's. */
#define PROBE(event, writer)                                                    \
    for (Tag tag = EVENT_##event, todo = announce(#event, tag, #writer, writer); \
         todo; todo = false, separate())
#define CALL(event, writer, ...) PROBE(event, writer) writer(__VA_ARGS__)

/* A sentinel of the parameter's C type, for the field of this name. */
#define ARG(type, field) ((type)number(#field, (type)sentinel()))
#define U8(field) ARG(uint8_t, field)
#define U16(field) ARG(uint16_t, field)
#define U32(field) ARG(uint32_t, field)
#define U64(field) ARG(uint64_t, field)
#define WORD(field) ARG(StgWord, field)
#define TEXT(field) text(#field, "<" #field ">")
/* For a parameter that the event has no use for: these bytes belong to no field. */
#define UNUSED ((StgWord)UINT64_C(0xfefefefefefefefe))

/* Linked with --wrap=gettimeofday, because postWallClockTime takes two of its fields from the clock. */
static const struct timeval *stopped_clock;
int __real_gettimeofday(struct timeval *, void *);
int __wrap_gettimeofday(struct timeval *now, void *zone) {
    if (!stopped_clock) return __real_gettimeofday(now, zone);
    *now = *stopped_clock;
    return 0;
}

static void threads(void) {
    CALL(CREATE_THREAD, postSchedEvent, cap, tag, ARG(StgThreadID, thread), UNUSED, UNUSED);
    CALL(RUN_THREAD, postSchedEvent, cap, tag, ARG(StgThreadID, thread), UNUSED, UNUSED);
    CALL(STOP_THREAD, postSchedEvent, cap, tag, ARG(StgThreadID, thread), WORD(status), WORD(info));
    CALL(THREAD_RUNNABLE, postSchedEvent, cap, tag, ARG(StgThreadID, thread), UNUSED, UNUSED);
    CALL(MIGRATE_THREAD, postSchedEvent, cap, tag, ARG(StgThreadID, thread), WORD(new_cap), UNUSED);
    CALL(THREAD_WAKEUP, postSchedEvent, cap, tag, ARG(StgThreadID, thread), WORD(other_cap), UNUSED);
    PROBE(THREAD_LABEL, postThreadLabel) {
        char *label = TEXT(label);
        postThreadLabel(cap, U32(thread), label, strlen(label));
    }
    CALL(TASK_CREATE, postTaskCreateEvent, U64(task), U16(cap), U64(kernel_thread));
    CALL(TASK_MIGRATE, postTaskMigrateEvent, U64(task), U16(cap), U16(new_cap));
    CALL(TASK_DELETE, postTaskDeleteEvent, U64(task));
}

static void sparks(void) {
    CALL(CREATE_SPARK_THREAD, postSparkEvent, cap, tag, WORD(thread));
    CALL(SPARK_CREATE, postSparkEvent, cap, tag, UNUSED);
    CALL(SPARK_DUD, postSparkEvent, cap, tag, UNUSED);
    CALL(SPARK_OVERFLOW, postSparkEvent, cap, tag, UNUSED);
    CALL(SPARK_RUN, postSparkEvent, cap, tag, UNUSED);
    CALL(SPARK_STEAL, postSparkEvent, cap, tag, WORD(victim_cap));
    CALL(SPARK_FIZZLE, postSparkEvent, cap, tag, UNUSED);
    CALL(SPARK_GC, postSparkEvent, cap, tag, UNUSED);
    PROBE(SPARK_COUNTERS, postSparkCountersEvent) {
        Sparks counters = {
            .created = WORD(created),     .dud = WORD(dud),       .overflowed = WORD(overflowed),
            .converted = WORD(converted), .gcd = WORD(collected), .fizzled = WORD(fizzled),
        };
        postSparkCountersEvent(cap, counters, WORD(remaining));
    }
}

static void log_message(char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    postCapMsg(cap, format, arguments);
    va_end(arguments);
}

static void messages(void) {
    PROBE(LOG_MSG, postCapMsg) log_message("%s", TEXT(message));
    CALL(USER_MSG, postUserEvent, cap, tag, TEXT(message));
    CALL(USER_MARKER, postUserEvent, cap, tag, TEXT(message));
#ifdef EVENT_USER_BINARY_MSG
    PROBE(USER_BINARY_MSG, postUserBinaryEvent) {
        char *message = TEXT(message);
        postUserBinaryEvent(cap, tag, (uint8_t *)message, strlen(message));
    }
#endif
}

static char **three_texts(const char *field) {
    static char *texts[] = {"<one>", "", "<three>"};
    printf("texts\t%s\t%s\t%s\t%s\n", field, texts[0], texts[1], texts[2]);
    return texts;
}

static void capabilities(void) {
    CALL(CAP_CREATE, postCapEvent, tag, U16(cap));
    CALL(CAP_DELETE, postCapEvent, tag, U16(cap));
    CALL(CAP_DISABLE, postCapEvent, tag, U16(cap));
    CALL(CAP_ENABLE, postCapEvent, tag, U16(cap));
    CALL(CAPSET_CREATE, postCapsetEvent, tag, U32(capset), WORD(capset_type));
    CALL(CAPSET_DELETE, postCapsetEvent, tag, U32(capset), UNUSED);
    CALL(CAPSET_ASSIGN_CAP, postCapsetEvent, tag, U32(capset), WORD(cap));
    CALL(CAPSET_REMOVE_CAP, postCapsetEvent, tag, U32(capset), WORD(cap));
    CALL(OSPROCESS_PID, postCapsetEvent, tag, U32(capset), WORD(pid));
    CALL(OSPROCESS_PPID, postCapsetEvent, tag, U32(capset), WORD(pid));
    CALL(RTS_IDENTIFIER, postCapsetStrEvent, tag, U32(capset), TEXT(identifier));
    CALL(PROGRAM_ARGS, postCapsetVecEvent, tag, U32(capset), 3, three_texts("args"));
    CALL(PROGRAM_ENV, postCapsetVecEvent, tag, U32(capset), 3, three_texts("env"));
    PROBE(WALL_CLOCK_TIME, postWallClockTime) {
        struct timeval now = {ARG(time_t, seconds), number("nanoseconds", 987654000) / 1000};
        stopped_clock = &now;
        postWallClockTime(U32(capset));
        stopped_clock = NULL;
    }
}

static void garbage_collection(void) {
    CALL(GC_START, postEventAtTimestamp, cap, 0, tag);
    CALL(GC_END, postEvent, cap, tag);
    CALL(REQUEST_SEQ_GC, postEvent, cap, tag);
    CALL(REQUEST_PAR_GC, postEvent, cap, tag);
    CALL(GC_IDLE, postEvent, cap, tag);
    CALL(GC_WORK, postEvent, cap, tag);
    CALL(GC_DONE, postEvent, cap, tag);
    CALL(GC_GLOBAL_SYNC, postEvent, cap, tag);
    CALL(HEAP_ALLOCATED, postHeapEvent, cap, tag, U32(capset), WORD(bytes));
    CALL(HEAP_SIZE, postHeapEvent, cap, tag, U32(capset), WORD(bytes));
    CALL(HEAP_LIVE, postHeapEvent, cap, tag, U32(capset), WORD(bytes));
    CALL(HEAP_INFO_GHC, postEventHeapInfo, U32(capset), U32(generations), WORD(max_heap_size),
         WORD(alloc_area_size), WORD(mblock_size), WORD(block_size));
    CALL(GC_STATS_GHC, postEventGcStats, cap, U32(capset), U32(generation), WORD(copied), WORD(slop),
         WORD(fragmentation), U32(par_threads), WORD(par_max_copied), WORD(par_total_copied),
         WORD(par_balanced_copied));
#ifdef EVENT_MEM_RETURN
    CALL(BLOCKS_SIZE, postHeapEvent, cap, tag, U32(capset), WORD(bytes));
    CALL(MEM_RETURN, postEventMemReturn, cap, U32(capset), U32(current_mblocks), U32(needed_mblocks),
         U32(returned_mblocks));
#endif
}

static void nonmoving_collection(void) {
#ifdef EVENT_CONC_MARK_BEGIN
    CALL(CONC_MARK_BEGIN, postEventNoCap, tag);
    CALL(CONC_MARK_END, postConcMarkEnd, U32(marked_objects));
    CALL(CONC_SYNC_BEGIN, postEventNoCap, tag);
    CALL(CONC_SYNC_END, postEventNoCap, tag);
    CALL(CONC_SWEEP_BEGIN, postEventNoCap, tag);
    CALL(CONC_SWEEP_END, postEventNoCap, tag);
    PROBE(CONC_UPD_REM_SET_FLUSH, postConcUpdRemSetFlush) {
        /* The writer picks its buffer by this number, so it cannot be a sentinel. */
        number("cap", ((CapabilityStart *)cap)->no);
        postConcUpdRemSetFlush(cap);
    }
    PROBE(NONMOVING_HEAP_CENSUS, postNonmovingHeapCensus) {
        Census census = {
            .n_active_segs = U32(active_segments),
            .n_filled_segs = U32(filled_segments),
            .n_live_blocks = U32(live_blocks),
            .n_live_words = (uint32_t)UNUSED,
        };
#if SINCE(9, 8, 3)
        postNonmovingHeapCensus(U16(block_size), &census);
#else
        postNonmovingHeapCensus(U32(log_block_size), &census);
#endif
    }
#endif
#ifdef EVENT_NONMOVING_PRUNED_SEGMENTS
    CALL(NONMOVING_PRUNED_SEGMENTS, postNonmovingPrunedSegments, U32(pruned_segments), U32(free_segments));
#endif
}

static CostCentreStack *two_frames(void) {
    static CostCentre inner, outer;
    static CostCentreStack root = {.cc = &outer}, top = {.cc = &inner, .prevStack = &root};
    inner.ccID = sentinel();
    outer.ccID = sentinel();
    printf("stack\tstack\t%" PRIx64 "\t%" PRIx64 "\n", (uint64_t)inner.ccID, (uint64_t)outer.ccID);
    return &top;
}

/* From 9.15 the heap profile's number is no parameter, and the writers post 0. */
#if SINCE(9, 15, 0)
#define WITH_PROFILE(writer, ...) (number("profile", 0), writer(__VA_ARGS__))
#else
#define WITH_PROFILE(writer, ...) writer(U8(profile), ##__VA_ARGS__)
#endif

static void profiles(void) {
    RTS_FLAGS flags = RtsFlags;
    PROBE(HEAP_PROF_BEGIN, postHeapProfBegin) {
        RtsFlags.ProfFlags.doHeapProfile = HEAP_BY_TYPE;
        number("breakdown", HEAP_PROF_BREAKDOWN_TYPE_DESCR);
        RtsFlags.ProfFlags.heapProfileInterval = NSToTime(U64(period));
        RtsFlags.ProfFlags.modSelector = TEXT(module_filter);
        RtsFlags.ProfFlags.descrSelector = TEXT(closure_filter);
        RtsFlags.ProfFlags.typeSelector = TEXT(type_filter);
        RtsFlags.ProfFlags.ccSelector = TEXT(cost_centre_filter);
        RtsFlags.ProfFlags.ccsSelector = TEXT(stack_filter);
        RtsFlags.ProfFlags.retainerSelector = TEXT(retainer_filter);
        RtsFlags.ProfFlags.bioSelector = TEXT(biography_filter);
        WITH_PROFILE(postHeapProfBegin);
    }
    CALL(HEAP_PROF_COST_CENTRE, postHeapProfCostCentre, U32(cost_centre), TEXT(label), TEXT(module),
         TEXT(location), U32(flags));
    CALL(HEAP_PROF_SAMPLE_BEGIN, postHeapProfSampleBegin, ARG(StgInt, era));
    PROBE(HEAP_PROF_SAMPLE_COST_CENTRE, postHeapProfSampleCostCentre)
        WITH_PROFILE(postHeapProfSampleCostCentre, two_frames(), U64(residency));
    PROBE(HEAP_PROF_SAMPLE_STRING, postHeapProfSampleString)
        WITH_PROFILE(postHeapProfSampleString, TEXT(label), U64(residency));
#ifdef EVENT_PROF_BEGIN
    CALL(HEAP_PROF_SAMPLE_END, postHeapProfSampleEnd, ARG(StgInt, era));
    CALL(HEAP_BIO_PROF_SAMPLE_BEGIN, postHeapBioProfSampleBegin, ARG(StgInt, era), U64(census_time));
    PROBE(PROF_SAMPLE_COST_CENTRE, postProfSampleCostCentre) {
        CapabilityStart sampled = {.no = U32(cap)};
        postProfSampleCostCentre(&sampled, two_frames(), U64(tick));
    }
    PROBE(PROF_BEGIN, postProfBegin) {
        RtsFlags.MiscFlags.tickInterval = NSToTime(U64(tick_interval));
        postProfBegin();
    }
#endif
    RtsFlags = flags;
}

#ifdef EVENT_IPE
/* An info pointer for a writer that posts the address of its table. Nothing is read through it. */
static StgInfoTable *info_pointer(void) {
    StgInfoTable *info = (StgInfoTable *)(StgWord)sentinel();
    number("info_table", (StgWord)INFO_PTR_TO_STRUCT(info));
    return info;
}

static void info_provenance(void) {
    PROBE(IPE, postIPE) {
#if SINCE(9, 4, 3)
        InfoProvEnt ipe = {.prov = {.table_name = TEXT(table_name), .ty_desc = TEXT(type_desc),
                                    .label = TEXT(label), .module = TEXT(module)}};
#if SINCE(9, 15, 0)
        ipe.prov.info_prov_id = U64(info_table);
#elif SINCE(9, 4, 4)
        ipe.info = info_pointer();
#else
        ipe.info = (StgInfoTable *)WORD(info_table);
#endif
#if SINCE(9, 10, 2)
        ipe.prov.closure_desc = atoi(text("closure_type", "15"));
#else
        ipe.prov.closure_desc = TEXT(closure_type);
#endif
#if SINCE(9, 5, 0)
        ipe.prov.src_file = "<file>";
        ipe.prov.src_span = "<span>";
        text("location", "<file>:<span>");
#else
        ipe.prov.srcloc = TEXT(location);
#endif
        postIPE(&ipe);
#else
        postIPE(U64(info_table), TEXT(table_name), TEXT(closure_type), TEXT(type_desc), TEXT(label),
                TEXT(module), TEXT(location));
#endif
    }
}

static void ticky_counters(void) {
    static StgEntCounter counter;
    PROBE(TICKY_COUNTER_DEF, postTickyCounterDefs) {
        number("counter", (StgWord)&counter);
        counter.arity = WORD(arity);
        counter.arg_kinds = TEXT(arg_kinds);
        counter.str = TEXT(name);
#if SINCE(9, 4, 0)
        counter.info = info_pointer();
        counter.ticky_json = TEXT(json);
#endif
        postTickyCounterDefs(&counter);
    }
    CALL(TICKY_COUNTER_BEGIN_SAMPLE, postTickyCounterSamples, NULL);
    PROBE(TICKY_COUNTER_SAMPLE, postTickyCounterSamples) {
        number("counter", (StgWord)&counter);
        counter.entry_count = WORD(entries);
        counter.allocs = WORD(allocs);
        counter.allocd = WORD(allocd);
        postTickyCounterSamples(&counter);
    }
}
#endif

int main(int argc, char **argv) {
    setvbuf(stdout, NULL, _IOLBF, 0); /* if a writer aborts, the last line names it */
    alarm(60);                        /* and one that blocks does not hang the caller */
    RtsConfig config = defaultRtsConfig;
    config.rts_opts_enabled = RtsOptsAll;
    config.rts_opts = "-l-au -V0"; /* no events of the runtime's own, and no timer */
    hs_init_ghc(&argc, &argv, config);
    cap = rts_lock();
    separate();
    threads();
    sparks();
    messages();
    capabilities();
    garbage_collection();
    nonmoving_collection();
    profiles();
#ifdef EVENT_IPE
    info_provenance();
    ticky_counters();
#endif
    rts_unlock(cap);
    hs_exit();
    return 0;
}
