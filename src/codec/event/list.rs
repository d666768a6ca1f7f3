//! The codec's statement of the format: every event, its fields and its layouts.
//!
//! `conformance/table` states the same facts on its own, and `evlog conform` compares the two.

use super::define::{events, layout, meaning_of};
use super::encoding::Wire;
use super::enums::*;
use super::field::Field;
use super::ids::*;
use super::meaning::Meaning;
use super::value::{FieldType, Stack, Text, Texts, Value};
use crate::codec::dialect::{Dialect, Rule};
use crate::io::cursor::Cursor;

/// One arrangement of one event's fields.
#[derive(Debug)]
pub(crate) struct Layout {
    pub(crate) kind: Kind,
    /// That of its kind, unless the user's table has added it.
    pub(crate) name: &'static str,
    pub(crate) tag: u16,
    /// The rule under which this layout replaces the tag's usual ones.
    pub(crate) rule: Option<Rule>,
    /// Whether the first field is the capability that posted the event, as in 2009.
    pub(crate) leading_cap: bool,
    pub(crate) fields: &'static [Field],
    /// Whether a payload holds every field and nothing else. It is faster than [`Layout::measure`].
    pub(crate) fills: fn(&[u8]) -> bool,
    /// Decodes an event of a tag, whose fields [`Layout::measure`] has accepted.
    pub(crate) decode: for<'a> fn(u16, &'a [u8], Dialect) -> Payload<'a>,
}

/// An event that the header declares and this crate does not know.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unknown<'a> {
    /// The number that it starts with.
    pub tag: u16,
    /// All of its bytes after the tag, time and length.
    pub payload: &'a [u8],
}

impl<'a> Unknown<'a> {
    /// Makes an event of a tag that the header has to declare.
    pub const fn new(tag: u16, payload: &'a [u8]) -> Self {
        Unknown { tag, payload }
    }
}

impl<'a> From<Unknown<'a>> for Payload<'a> {
    fn from(event: Unknown<'a>) -> Self {
        Payload::Unknown(event)
    }
}

events! {
    // Threads

    /// A thread is created.
    CREATE_THREAD => CreateThread {
        /// The thread.
        thread: ThreadId,
    } layouts {
        0 [thread: U32];
        0 if LeadingCap, cap [thread: U64];
        0 if LeadingCap, cap [thread: U32];
    }

    /// A thread starts to run on the posting capability.
    RUN_THREAD => RunThread {
        /// The thread.
        thread: ThreadId,
    } layouts {
        1 [thread: U32];
        1 if LeadingCap, cap [thread: U64];
        1 if LeadingCap, cap [thread: U32];
    }

    /// A thread stops running.
    STOP_THREAD => StopThread {
        /// The thread.
        thread: ThreadId,
        /// Why it stopped.
        status: StopStatus,
    } optional {
        /// From GHC 7.2: the owner of a black hole, the stack size of an overflow (from 8.8), or 0.
        info: u32,
    } layouts {
        2 [thread: U32, status: U16, info: U32];
        2 [thread: U32, status: U16];
        2 if LeadingCap, cap [thread: U64, status: U16];
        2 if LeadingCap, cap [thread: U32, status: U16];
    }

    /// A thread joins the run queue. Written up to GHC 7.4.
    THREAD_RUNNABLE => ThreadRunnable {
        /// The thread.
        thread: ThreadId,
    } layouts {
        3 [thread: U32];
        3 if LeadingCap, cap [thread: U64];
        3 if LeadingCap, cap [thread: U32];
    }

    /// A thread moves to another capability.
    MIGRATE_THREAD => MigrateThread {
        /// The thread.
        thread: ThreadId,
        /// Where it goes.
        new_cap: CapNo,
    } layouts {
        4 [thread: U32, new_cap: U16];
        4 if LeadingCap, cap [thread: U64, new_cap: U16];
        4 if LeadingCap, cap [thread: U32, new_cap: U16];
    }

    /// A blocked thread is woken.
    THREAD_WAKEUP => ThreadWakeup {
        /// The thread.
        thread: ThreadId,
        /// The capability that the thread belongs to.
        other_cap: CapNo,
    } layouts {
        8 [thread: U32, other_cap: U16];
        8 if LeadingCap, cap [thread: U64, other_cap: U16];
        8 if LeadingCap, cap [thread: U32, other_cap: U16];
    }

    /// A thread is named by `labelThread`.
    THREAD_LABEL => ThreadLabel<'a> {
        /// The thread.
        thread: ThreadId,
        /// Its name.
        label: Text<'a>,
    } layouts { 44 [thread: U32, label: Rest]; }

    // Sparks

    /// A thread runs a spark from its own pool. Written up to GHC 7.2.
    RUN_SPARK => RunSpark {
        /// The thread.
        thread: ThreadId,
    } optional {
        /// The spark, in Mercury's older numbering.
        spark: SparkId,
    } layouts {
        5 [thread: U32];
        5 if Mercury2011 [thread: U32, spark: U32];
        5 if LeadingCap, cap [thread: U64];
        5 if LeadingCap, cap [thread: U32];
    }

    /// A thread steals a spark. Written up to GHC 7.2.
    STEAL_SPARK => StealSpark {
        /// The thread.
        thread: ThreadId,
        /// Whose pool it came from.
        victim_cap: CapNo,
    } optional {
        /// The spark, in Mercury's older numbering.
        spark: SparkId,
    } layouts {
        6 [thread: U32, victim_cap: U16];
        6 if Mercury2011 [thread: U32, victim_cap: U16, spark: U32];
        6 if LeadingCap, cap [thread: U64, victim_cap: U16];
        6 if LeadingCap, cap [thread: U32, victim_cap: U16];
    }

    /// A thread makes a spark. Written only in 2009.
    CREATE_SPARK => CreateSpark {
        /// The thread.
        thread: ThreadId,
    } layouts {
        13 if LeadingCap, cap [thread: U64];
        13 if LeadingCap, cap [thread: U32];
    }

    /// A spark becomes a thread. Written only in April 2009.
    SPARK_TO_THREAD => SparkToThread {
        /// The thread.
        thread: ThreadId,
        /// The thread that runs the spark.
        spark_thread: ThreadId,
    } layouts { 14 if LeadingCap, cap [thread: U32, spark_thread: U32]; }

    /// A thread is created to run sparks.
    CREATE_SPARK_THREAD => CreateSparkThread {
        /// The thread.
        thread: ThreadId,
    } layouts {
        15 [thread: U32];
        15 if LeadingCap, cap [thread: U32];
    }

    /// The posting capability's totals of sparks so far.
    SPARK_COUNTERS => SparkCounters {
        /// Sparks put in the pool.
        created: u64,
        /// Sparks that were already evaluated.
        dud: u64,
        /// Sparks dropped because the pool was full.
        overflowed: u64,
        /// Sparks that were run.
        converted: u64,
        /// Sparks dropped by the collector as unreachable.
        collected: u64,
        /// Sparks that something else evaluated first.
        fizzled: u64,
        /// Sparks in the pool now.
        remaining: u64,
    } layouts {
        34 [
            created: U64, dud: U64, overflowed: U64, converted: U64, collected: U64, fizzled: U64,
            remaining: U64
        ];
    }

    /// A spark is put in the pool.
    SPARK_CREATE => SparkCreate layouts { 35 []; }

    /// A spark is dropped because it is already evaluated.
    SPARK_DUD => SparkDud layouts { 36 []; }

    /// A spark is dropped because the pool is full.
    SPARK_OVERFLOW => SparkOverflow layouts { 37 []; }

    /// A spark from the capability's own pool is run.
    SPARK_RUN => SparkRun layouts { 38 []; }

    /// A spark from another capability's pool is run.
    SPARK_STEAL => SparkSteal {
        /// Whose pool it came from.
        victim_cap: CapNo,
    } layouts { 39 [victim_cap: U16]; }

    /// A spark is dropped because something else evaluated it.
    SPARK_FIZZLE => SparkFizzle layouts { 40 []; }

    /// A spark is dropped because it is unreachable.
    SPARK_GC => SparkGc layouts { 41 []; }

    // Garbage collection and the heap

    /// The posting capability starts to collect. Its time may be earlier than the event before it.
    GC_START => GcStart layouts {
        9 [];
        9 if LeadingCap, cap [];
    }

    /// The posting capability ends a collection. Its time may be earlier than the event before it.
    GC_END => GcEnd layouts {
        10 [];
        10 if LeadingCap, cap [];
    }

    /// The posting capability asks for a sequential collection.
    REQUEST_SEQ_GC => RequestSeqGc layouts {
        11 [];
        11 if LeadingCap, cap [];
    }

    /// The posting capability asks for a parallel collection.
    REQUEST_PAR_GC => RequestParGc layouts {
        12 [];
        12 if LeadingCap, cap [];
    }

    /// A collector thread has run out of work.
    GC_IDLE => GcIdle layouts { 20 []; }

    /// A collector thread has found work.
    GC_WORK => GcWork layouts { 21 []; }

    /// A collector thread is done.
    GC_DONE => GcDone layouts { 22 []; }

    /// All capabilities have stopped for a collection.
    GC_GLOBAL_SYNC => GcGlobalSync layouts { 54 []; }

    /// The figures of one collection, of any generation.
    GC_STATS_GHC => GcStatsGhc {
        /// The heap.
        capset: CapsetId,
        /// The oldest generation collected.
        generation: u16,
        /// Live data copied.
        copied: ByteCount,
        /// Space unused at the ends of blocks.
        slop: ByteCount,
        /// Space in megablocks that is in no block.
        fragmentation: ByteCount,
        /// The number of collector threads.
        par_threads: u32,
        /// The most that one thread copied.
        par_max_copied: ByteCount,
        /// What all threads copied.
        par_total_copied: ByteCount,
    } optional {
        /// From GHC 8.4: how much of the copying was evenly shared.
        par_balanced_copied: ByteCount,
    } layouts {
        53 [
            capset: U32, generation: U16, copied: U64, slop: U64, fragmentation: U64,
            par_threads: U32, par_max_copied: U64, par_total_copied: U64, par_balanced_copied: U64
        ];
        53 [
            capset: U32, generation: U16, copied: U64, slop: U64, fragmentation: U64,
            par_threads: U32, par_max_copied: U64, par_total_copied: U64
        ];
    }

    /// How much the posting capability has allocated so far.
    HEAP_ALLOCATED => HeapAllocated {
        /// The heap.
        capset: CapsetId,
        /// A running total.
        bytes: ByteCount,
    } layouts { 49 [capset: U32, bytes: U64]; }

    /// How much memory the heap has from the operating system.
    HEAP_SIZE => HeapSize {
        /// The heap.
        capset: CapsetId,
        /// The size of all megablocks.
        bytes: ByteCount,
    } layouts { 50 [capset: U32, bytes: U64]; }

    /// How much data is live, after a major collection.
    HEAP_LIVE => HeapLive {
        /// The heap.
        capset: CapsetId,
        /// The size of the live data.
        bytes: ByteCount,
    } layouts { 51 [capset: U32, bytes: U64]; }

    /// How much of the heap is in blocks.
    BLOCKS_SIZE => BlocksSize {
        /// The heap.
        capset: CapsetId,
        /// The size of all blocks.
        bytes: ByteCount,
    } layouts { 91 [capset: U32, bytes: U64]; }

    /// The heap's settings.
    HEAP_INFO_GHC => HeapInfoGhc {
        /// The heap.
        capset: CapsetId,
        /// The number of generations.
        generations: u16,
        /// The limit set by `-M`, or 0.
        max_heap_size: ByteCount,
        /// The nursery's size, set by `-A`.
        alloc_area_size: ByteCount,
        /// The size of a megablock.
        mblock_size: ByteCount,
        /// The size of a block.
        block_size: ByteCount,
    } layouts {
        52 [
            capset: U32, generations: U16, max_heap_size: U64, alloc_area_size: U64,
            mblock_size: U64, block_size: U64
        ];
    }

    /// Megablocks are given back to the operating system.
    MEM_RETURN => MemReturn {
        /// The heap.
        capset: CapsetId,
        /// How many the heap holds.
        current_mblocks: u32,
        /// How many it wants to keep.
        needed_mblocks: u32,
        /// How many it gave back.
        returned_mblocks: u32,
    } layouts {
        90 [capset: U32, current_mblocks: U32, needed_mblocks: U32, returned_mblocks: U32];
    }

    // The nonmoving collector

    /// Concurrent marking starts.
    CONC_MARK_BEGIN => ConcMarkBegin layouts { 200 []; }

    /// Concurrent marking ends.
    CONC_MARK_END => ConcMarkEnd {
        /// How many objects were marked.
        marked_objects: u32,
    } layouts { 201 [marked_objects: U32]; }

    /// The pause after marking starts.
    CONC_SYNC_BEGIN => ConcSyncBegin layouts { 202 []; }

    /// The pause after marking ends.
    CONC_SYNC_END => ConcSyncEnd layouts { 203 []; }

    /// Sweeping starts.
    CONC_SWEEP_BEGIN => ConcSweepBegin layouts { 204 []; }

    /// Sweeping ends.
    CONC_SWEEP_END => ConcSweepEnd layouts { 205 []; }

    /// A capability flushes its update remembered set.
    CONC_UPD_REM_SET_FLUSH => ConcUpdRemSetFlush {
        /// The capability.
        cap: CapNo,
    } layouts { 206 [cap: U16]; }

    /// The state of one allocator of the nonmoving heap.
    NONMOVING_HEAP_CENSUS => NonmovingHeapCensus {
        /// Segments with free blocks.
        active_segments: u32,
        /// Segments with none.
        filled_segments: u32,
        /// Blocks in use.
        live_blocks: u32,
    } optional {
        /// From GHC 9.8.3: the allocator's block size.
        block_size: ByteCount,
        /// Up to GHC 9.8.2: the block size's logarithm to base 2.
        log_block_size: u8,
    } layouts {
        207 [block_size: U16, active_segments: U32, filled_segments: U32, live_blocks: U32];
        207 [log_block_size: U8, active_segments: U32, filled_segments: U32, live_blocks: U32];
    }

    /// Free segments are released.
    NONMOVING_PRUNED_SEGMENTS => NonmovingPrunedSegments {
        /// How many were released.
        pruned_segments: u32,
        /// How many are still free.
        free_segments: u32,
    } layouts { 208 [pruned_segments: U32, free_segments: U32]; }

    // The process, its capabilities and its tasks

    /// The runtime starts. Written up to GHC 7.10.
    STARTUP => Startup {
        /// How many capabilities there are.
        capabilities: u16,
    } layouts {
        17 [capabilities: U16];
        18 if LeadingCap [capabilities: U16];
    }

    /// The posting capability shuts down. Written up to GHC 7.4.
    SHUTDOWN => Shutdown layouts {
        7 [];
        7 if LeadingCap, cap [];
    }

    /// A capability is created.
    CAP_CREATE => CapCreate {
        /// The capability.
        cap: CapNo,
    } layouts { 45 [cap: U16]; }

    /// A capability is deleted.
    CAP_DELETE => CapDelete {
        /// The capability.
        cap: CapNo,
    } layouts { 46 [cap: U16]; }

    /// A capability is taken out of use by `setNumCapabilities`.
    CAP_DISABLE => CapDisable {
        /// The capability.
        cap: CapNo,
    } layouts { 47 [cap: U16]; }

    /// A capability is put back in use.
    CAP_ENABLE => CapEnable {
        /// The capability.
        cap: CapNo,
    } layouts { 48 [cap: U16]; }

    /// A capset is created.
    CAPSET_CREATE => CapsetCreate {
        /// The capset.
        capset: CapsetId,
        /// What its capabilities have in common.
        capset_type: CapsetType,
    } layouts { 25 [capset: U32, capset_type: U16]; }

    /// A capset is deleted.
    CAPSET_DELETE => CapsetDelete {
        /// The capset.
        capset: CapsetId,
    } layouts { 26 [capset: U32]; }

    /// A capability joins a capset.
    CAPSET_ASSIGN_CAP => CapsetAssignCap {
        /// The capset.
        capset: CapsetId,
        /// The capability.
        cap: CapNo,
    } layouts { 27 [capset: U32, cap: U16]; }

    /// A capability leaves a capset.
    CAPSET_REMOVE_CAP => CapsetRemoveCap {
        /// The capset.
        capset: CapsetId,
        /// The capability.
        cap: CapNo,
    } layouts { 28 [capset: U32, cap: U16]; }

    /// The runtime names itself.
    RTS_IDENTIFIER => RtsIdentifier<'a> {
        /// The process.
        capset: CapsetId,
        /// Its version and build way, such as `GHC-9.10.3 rts_thr`.
        identifier: Text<'a>,
    } layouts { 29 [capset: U32, identifier: Rest]; }

    /// The program's command line.
    PROGRAM_ARGS => ProgramArgs<'a> {
        /// The process.
        capset: CapsetId,
        /// The program's name and arguments.
        args: Texts<'a>,
    } layouts { 30 [capset: U32, args: CStrs]; }

    /// The program's environment. Written from GHC 7.2 to 8.6.
    PROGRAM_ENV => ProgramEnv<'a> {
        /// The process.
        capset: CapsetId,
        /// Each variable, as `NAME=value`.
        env: Texts<'a>,
    } layouts { 31 [capset: U32, env: CStrs]; }

    /// The id of the process.
    OSPROCESS_PID => OsProcessPid {
        /// The process.
        capset: CapsetId,
        /// Its id.
        pid: ProcessId,
    } layouts { 32 [capset: U32, pid: U32]; }

    /// The id of the parent process.
    OSPROCESS_PPID => OsProcessPpid {
        /// The process.
        capset: CapsetId,
        /// Its parent's id.
        pid: ProcessId,
    } layouts { 33 [capset: U32, pid: U32]; }

    /// The time of day at this event's time.
    WALL_CLOCK_TIME => WallClockTime {
        /// The clock domain.
        capset: CapsetId,
        /// Seconds since 1970.
        seconds: u64,
        /// The fraction of the second.
        nanoseconds: Nanos,
    } layouts { 43 [capset: U32, seconds: U64, nanoseconds: U32]; }

    /// A task is created.
    TASK_CREATE => TaskCreate {
        /// The task.
        task: TaskId,
        /// Its capability.
        cap: CapNo,
        /// Its thread in the operating system.
        kernel_thread: KernelThreadId,
    } layouts { 55 [task: U64, cap: U16, kernel_thread: U64]; }

    /// A task moves to another capability.
    TASK_MIGRATE => TaskMigrate {
        /// The task.
        task: TaskId,
        /// Where it was.
        cap: CapNo,
        /// Where it goes.
        new_cap: CapNo,
    } layouts { 56 [task: U64, cap: U16, new_cap: U16]; }

    /// A task is deleted.
    TASK_DELETE => TaskDelete {
        /// The task.
        task: TaskId,
    } layouts { 57 [task: U64]; }

    /// Never written. From GHC 7.8.3 its declaration says how stop statuses are numbered.
    HACK_BUG_T9003 => HackBugT9003 layouts { 59 []; }

    // Messages

    /// A message from the runtime.
    LOG_MSG => LogMsg<'a> {
        /// The text. One that was cut at 512 bytes ends in a NUL.
        message: Text<'a>,
    } layouts {
        16 [message: Rest];
        17 if LeadingCap [message: Rest];
    }

    /// A message from the runtime about a capability. Declared only in 2009.
    LOG_CAP_MSG => LogCapMsg<'a> {
        /// The text.
        message: Text<'a>,
    } layouts { 16 if LeadingCap, cap [message: Rest]; }

    /// A message from `traceEvent`.
    USER_MSG => UserMsg<'a> {
        /// The text.
        message: Text<'a>,
    } layouts { 19 [message: Rest]; }

    /// A marker from `traceMarker`.
    USER_MARKER => UserMarker<'a> {
        /// The text.
        message: Text<'a>,
    } layouts { 58 [message: Rest]; }

    /// A message from `traceBinaryEvent#`.
    USER_BINARY_MSG => UserBinaryMsg<'a> {
        /// The bytes.
        message: Text<'a>,
    } layouts { 181 [message: Rest]; }

    // Profiling

    /// A heap profile starts. A filter that was not given is empty.
    HEAP_PROF_BEGIN => HeapProfBegin<'a> {
        /// Always 0.
        profile: u8,
        /// The time between censuses.
        period: Nanos,
        /// What the bands stand for.
        breakdown: Breakdown,
        /// The argument of `-hm`.
        module_filter: Text<'a>,
        /// The argument of `-hd`.
        closure_filter: Text<'a>,
        /// The argument of `-hy`.
        type_filter: Text<'a>,
        /// The argument of `-hc`.
        cost_centre_filter: Text<'a>,
        /// The argument of `-hC`.
        stack_filter: Text<'a>,
        /// The argument of `-hr`.
        retainer_filter: Text<'a>,
        /// The argument of `-hb`.
        biography_filter: Text<'a>,
    } layouts {
        160 [
            profile: U8, period: U64, breakdown: U32, module_filter: CStr, closure_filter: CStr,
            type_filter: CStr, cost_centre_filter: CStr, stack_filter: CStr, retainer_filter: CStr,
            biography_filter: CStr
        ];
    }

    /// A cost centre is defined, for heap and time profiles alike.
    HEAP_PROF_COST_CENTRE => HeapProfCostCentre<'a> {
        /// Its id.
        cost_centre: CostCentreId,
        /// Its name.
        label: Text<'a>,
        /// Its module.
        module: Text<'a>,
        /// Its place in the source.
        location: Text<'a>,
        /// 0x63 for a CAF, else 0.
        flags: u8,
    } layouts { 161 [cost_centre: U32, label: CStr, module: CStr, location: CStr, flags: U8]; }

    /// A heap census starts.
    HEAP_PROF_SAMPLE_BEGIN => HeapProfSampleBegin {
        /// The profiler's era, which is 0 in most kinds of profile.
        era: u64,
    } layouts { 162 [era: U64]; }

    /// A biographical census starts. All of them are written at exit.
    HEAP_BIO_PROF_SAMPLE_BEGIN => HeapBioProfSampleBegin {
        /// The profiler's era.
        era: u64,
        /// When the census was taken.
        census_time: Nanos,
    } layouts { 166 [era: U64, census_time: U64]; }

    /// One band of a census by cost centre.
    HEAP_PROF_SAMPLE_COST_CENTRE => HeapProfSampleCostCentre<'a> {
        /// Always 0.
        profile: u8,
        /// The size of the band.
        residency: ByteCount,
        /// The stack that allocated it.
        stack: Stack<'a>,
    } layouts { 163 [profile: U8, residency: U64, stack: Stack]; }

    /// One band of any other census.
    HEAP_PROF_SAMPLE_STRING => HeapProfSampleString<'a> {
        /// Always 0.
        profile: u8,
        /// The size of the band.
        residency: ByteCount,
        /// The name of the band.
        label: Text<'a>,
    } layouts { 164 [profile: U8, residency: U64, label: CStr]; }

    /// A heap census ends. Written from GHC 8.10.
    HEAP_PROF_SAMPLE_END => HeapProfSampleEnd {
        /// The profiler's era.
        era: u64,
    } layouts { 165 [era: U64]; }

    /// A time profile starts.
    PROF_BEGIN => ProfBegin {
        /// The time between samples.
        tick_interval: Nanos,
    } layouts { 168 [tick_interval: U64]; }

    /// One sample of a time profile.
    PROF_SAMPLE_COST_CENTRE => ProfSampleCostCentre<'a> {
        /// The capability that was sampled. It is written in 32 bits, but is no capset.
        cap: CapNo,
        /// The number of the tick.
        tick: u64,
        /// The stack that was running.
        stack: Stack<'a>,
    } layouts { 167 [cap: U32, tick: U64, stack: Stack]; }

    /// Where an info table comes from, in a program built with `-finfo-table-map`.
    IPE => Ipe<'a> {
        /// The key, which the bands of `-hi` give in hex.
        info_table: InfoTableId,
        /// The table's symbol.
        table_name: Text<'a>,
        /// The closure type, as a decimal number.
        closure_type: Text<'a>,
        /// The Haskell type.
        type_desc: Text<'a>,
        /// The enclosing binding.
        label: Text<'a>,
        /// The module.
        module: Text<'a>,
        /// The file and span.
        location: Text<'a>,
    } layouts {
        169 [
            info_table: U64, table_name: CStr, closure_type: CStr, type_desc: CStr, label: CStr,
            module: CStr, location: CStr
        ];
    }

    /// A ticky counter is defined. Definitions come at exit, after the samples.
    TICKY_COUNTER_DEF => TickyCounterDef<'a> {
        /// Its id.
        counter: TickyCounterId,
        /// The function's arity.
        arity: u16,
        /// A letter for each argument.
        arg_kinds: Text<'a>,
        /// The function's name.
        name: Text<'a>,
    } optional {
        /// From GHC 9.4: the function's info table.
        info_table: InfoTableId,
        /// From GHC 9.4: further details, as JSON.
        json: Text<'a>,
    } layouts {
        210 [counter: U64, arity: U16, arg_kinds: CStr, name: CStr, info_table?: U64, json?: CStr];
    }

    /// A round of ticky samples starts.
    TICKY_COUNTER_BEGIN_SAMPLE => TickyCounterBeginSample layouts { 212 []; }

    /// What a ticky counter has counted since its last sample.
    TICKY_COUNTER_SAMPLE => TickyCounterSample {
        /// The counter.
        counter: TickyCounterId,
        /// How often the closure was entered.
        entries: u64,
        /// How much it allocated.
        allocs: u64,
        /// How much was allocated for it.
        allocd: u64,
    } layouts { 211 [counter: U64, entries: U64, allocs: U64, allocd: U64]; }

    // Eden

    /// The version of the Eden compiler.
    VERSION => Version<'a> {
        /// The version.
        version: Text<'a>,
    } layouts {
        23 [version: Rest];
        23 if EdenTerminatedText [version: CStr];
    }

    /// An Eden program's command line.
    PROGRAM_INVOCATION => ProgramInvocation<'a> {
        /// The command line.
        command_line: Text<'a>,
    } layouts {
        24 [command_line: Rest];
        24 if EdenTerminatedText [command_line: CStr];
    }

    /// A machine starts to receive messages.
    EDEN_START_RECEIVE => EdenStartReceive layouts { 60 []; }

    /// A machine stops receiving messages.
    EDEN_END_RECEIVE => EdenEndReceive layouts { 61 []; }

    /// An Eden process is created.
    CREATE_PROCESS => CreateProcess {
        /// The process.
        process: EdenProcessId,
    } layouts { 62 [process: U32]; }

    /// An Eden process ends.
    KILL_PROCESS => KillProcess {
        /// The process.
        process: EdenProcessId,
    } layouts { 63 [process: U32]; }

    /// A thread joins an Eden process.
    ASSIGN_THREAD_TO_PROCESS => AssignThreadToProcess {
        /// The thread.
        thread: ThreadId,
        /// The process.
        process: EdenProcessId,
    } layouts { 64 [thread: U32, process: U32]; }

    /// A machine starts. Its time may be earlier than its block's.
    CREATE_MACHINE => CreateMachine {
        /// The machine.
        machine: EdenMachineId,
        /// The time since 1970, in units of 10 ns.
        real_time: u64,
    } layouts { 65 [machine: U16, real_time: U64]; }

    /// A machine stops.
    KILL_MACHINE => KillMachine {
        /// The machine.
        machine: EdenMachineId,
    } layouts { 66 [machine: U16]; }

    /// A message is sent to another machine.
    SEND_MESSAGE => SendMessage {
        /// Its kind.
        message_tag: EdenMessage,
        /// The sending process.
        sender_process: EdenProcessId,
        /// The sending thread.
        sender_thread: ThreadId,
        /// The receiving machine.
        receiver_machine: EdenMachineId,
        /// The receiving process.
        receiver_process: EdenProcessId,
        /// The receiving port.
        receiver_port: EdenPortId,
    } layouts {
        67 [
            message_tag: U8, sender_process: U32, sender_thread: U32, receiver_machine: U16,
            receiver_process: U32, receiver_port: U32
        ];
    }

    /// A message arrives from another machine.
    RECEIVE_MESSAGE => ReceiveMessage {
        /// Its kind.
        message_tag: EdenMessage,
        /// The receiving process.
        receiver_process: EdenProcessId,
        /// The receiving port.
        receiver_port: EdenPortId,
        /// The sending machine.
        sender_machine: EdenMachineId,
        /// The sending process.
        sender_process: EdenProcessId,
        /// The sending thread.
        sender_thread: ThreadId,
        /// Its size in machine words.
        words: u32,
    } layouts {
        68 [
            message_tag: U8, receiver_process: U32, receiver_port: U32, sender_machine: U16,
            sender_process: U32, sender_thread: U32, words: U32
        ];
    }

    /// A message passes between two processes of one machine.
    SEND_RECEIVE_LOCAL_MESSAGE => SendReceiveLocalMessage {
        /// Its kind.
        message_tag: EdenMessage,
        /// The sending process.
        sender_process: EdenProcessId,
        /// The sending thread.
        sender_thread: ThreadId,
        /// The receiving process.
        receiver_process: EdenProcessId,
        /// The receiving port.
        receiver_port: EdenPortId,
    } layouts {
        69 [
            message_tag: U8, sender_process: U32, sender_thread: U32, receiver_process: U32,
            receiver_port: U32
        ];
    }

    // Linux perf

    /// A perf counter or tracepoint is named.
    PERF_NAME => PerfName<'a> {
        /// Its id.
        counter: PerfCounterId,
        /// Its name.
        name: Text<'a>,
    } layouts { 140 [counter: U32, name: Rest]; }

    /// A sample of a perf counter.
    PERF_COUNTER => PerfCounter {
        /// The counter.
        counter: PerfCounterId,
        /// The thread that was sampled.
        kernel_thread: KernelThreadId,
        /// The count since the last sample.
        period: u64,
    } layouts { 141 [counter: U32, kernel_thread: U64, period: U64]; }

    /// A perf tracepoint is hit.
    PERF_TRACEPOINT => PerfTracepoint {
        /// The tracepoint.
        counter: PerfCounterId,
        /// The thread that hit it.
        kernel_thread: KernelThreadId,
    } layouts { 142 [counter: U32, kernel_thread: U64]; }

    // Mercury, whose engines are capabilities and whose contexts are threads

    /// A string is given an id. GHC declares this from 9.4, but only Mercury writes it.
    INTERN_STRING => InternString<'a> {
        /// The string.
        string: Text<'a>,
        /// Its id.
        string_id: StringId,
    } layouts {
        42 [string: RestBut4, string_id: U32];
        39 if Mercury2011 [string: RestBut4, string_id: U32];
    }

    /// A parallel conjunction starts.
    MER_START_PAR_CONJ => MerStartParConj {
        /// The conjunction.
        conjunction: ConjunctionId,
        /// Its place in the source.
        string_id: StringId,
    } layouts { 100 [conjunction: U64, string_id: U32]; }

    /// A parallel conjunction ends.
    MER_END_PAR_CONJ => MerEndParConj {
        /// The conjunction.
        conjunction: ConjunctionId,
    } layouts { 101 [conjunction: U64]; }

    /// One conjunct of a parallel conjunction ends.
    MER_END_PAR_CONJUNCT => MerEndParConjunct {
        /// The conjunction.
        conjunction: ConjunctionId,
    } layouts { 102 [conjunction: U64]; }

    /// A spark is made for a conjunct.
    MER_SPARK_CREATE => MerSparkCreate {
        /// The conjunction.
        conjunction: ConjunctionId,
        /// The spark.
        spark: SparkId,
    } layouts { 103 [conjunction: U64, spark: U32]; }

    /// A future is created.
    MER_FUT_CREATE => MerFutCreate {
        /// The future.
        future: FutureId,
        /// The name of its variable.
        string_id: StringId,
    } layouts { 104 [future: U64, string_id: U32]; }

    /// A context needs a future, which is ready.
    MER_FUT_WAIT_NOSUSPEND => MerFutWaitNoSuspend {
        /// The future.
        future: FutureId,
    } layouts { 105 [future: U64]; }

    /// A context needs a future, and has to wait.
    MER_FUT_WAIT_SUSPENDED => MerFutWaitSuspended {
        /// The future.
        future: FutureId,
    } layouts { 106 [future: U64]; }

    /// A future gets its value.
    MER_FUT_SIGNAL => MerFutSignal {
        /// The future.
        future: FutureId,
    } layouts { 107 [future: U64]; }

    /// An engine looks for a context in the global queue.
    MER_LOOKING_FOR_GLOBAL_CONTEXT => MerLookingForGlobalContext layouts { 108 []; }

    /// An engine tries to steal a spark.
    MER_WORK_STEALING => MerWorkStealing layouts { 109 []; }

    /// A context is put aside for reuse.
    MER_RELEASE_CONTEXT => MerReleaseContext {
        /// The context.
        thread: ThreadId,
    } layouts { 110 [thread: U32]; }

    /// An engine goes to sleep.
    MER_ENGINE_SLEEPING => MerEngineSleeping layouts { 111 []; }

    /// An engine looks for a spark of its own.
    MER_LOOKING_FOR_LOCAL_SPARK => MerLookingForLocalSpark layouts { 112 []; }

    /// The program's `main` is about to be called.
    MER_CALLING_MAIN => MerCallingMain layouts {
        113 [];
        40 if Mercury2011 [];
    }

    /// An engine runs a spark of its own.
    MER_SPARK_RUN => MerSparkRun {
        /// The spark.
        spark: SparkId,
    } layouts { 114 [spark: U32]; }

    /// An engine runs another's spark.
    MER_SPARK_STEAL => MerSparkSteal {
        /// The engine that made it.
        victim_cap: CapNo,
        /// The spark.
        spark: SparkId,
    } layouts { 115 [victim_cap: U16, spark: U32]; }

    /// A released context is used again under a new id.
    MER_REUSE_THREAD => MerReuseThread {
        /// The new id.
        thread: ThreadId,
        /// The old one.
        old_thread: ThreadId,
    } layouts { 116 [thread: U32, old_thread: U32]; }
}
