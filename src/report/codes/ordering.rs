//! The codes for events that decode, but contradict the events before them.

use crate::report::code::{Code, Definition, Severity, codes};

const WRITER_OR_EDIT: &str =
    "the runtime that wrote the log, or a tool that dropped or changed events";
const COMPARE: &str = "`evlog explain --at OFFSET` shows each event; if the log is unedited, report this to its writer";

codes! {
    /// An event's time lies outside the times that its block's marker gives. The start and end of
    /// a collection may precede the marker, because the runtime backdates them.
    pub TIME_OUTSIDE_BLOCK = Warning("time-outside-block") {
        blame: WRITER_OR_EDIT,
        help: COMPARE,
    }
    /// An event is earlier than the one before it on its capability, or in its global block.
    /// The start and end of a collection may be earlier, but it cannot end before it starts.
    pub TIME_GOES_BACK = Warning("time-goes-back") {
        blame: WRITER_OR_EDIT,
        help: COMPARE,
    }
    /// A thread starts to run on a capability where another has not stopped.
    pub CAPABILITY_BUSY = Warning("capability-busy") {
        blame: WRITER_OR_EDIT,
        help: COMPARE,
    }
    /// A thread stops that is not the one running on the capability.
    pub STOP_WITHOUT_RUN = Warning("stop-without-run") {
        blame: WRITER_OR_EDIT,
        help: COMPARE,
    }
    /// A thread runs on two capabilities at the same time.
    pub THREAD_ON_TWO_CAPABILITIES = Warning("thread-on-two-capabilities") {
        blame: WRITER_OR_EDIT,
        help: COMPARE,
    }
    /// A thread runs after it has finished. With one capability it may run just to finish again,
    /// as a callback's thread does in the non-threaded runtime.
    pub RUN_AFTER_FINISH = Warning("run-after-finish") {
        blame: WRITER_OR_EDIT,
        help: COMPARE,
    }
    /// Two threads are created with the same id.
    pub THREAD_CREATED_TWICE = Warning("thread-created-twice") {
        blame: WRITER_OR_EDIT,
        help: COMPARE,
    }
    /// The starts and ends of collections do not alternate on a capability.
    pub UNPAIRED_GC = Warning("unpaired-gc") {
        blame: WRITER_OR_EDIT,
        help: COMPARE,
    }
    /// A capability runs a thread and collects garbage at the same time.
    pub RUN_DURING_GC = Warning("run-during-gc") {
        blame: WRITER_OR_EDIT,
        help: COMPARE,
    }
    /// A collection's work or statistics do not lie between its start and its end, in file order.
    pub OUTSIDE_GC = Warning("outside-gc") {
        blame: WRITER_OR_EDIT,
        help: COMPARE,
    }
    /// The bytes that a capability has allocated so far are fewer than they were.
    pub ALLOCATION_FALLS = Warning("allocation-falls") {
        blame: WRITER_OR_EDIT,
        help: COMPARE,
    }
    /// A task migrates or is deleted that was never created, or has been deleted.
    pub UNKNOWN_TASK = Warning("unknown-task") {
        blame: WRITER_OR_EDIT,
        help: COMPARE,
    }
    /// A sample's stack holds a cost centre that no event before it defines.
    pub UNDEFINED_COST_CENTRE = Warning("undefined-cost-centre") {
        blame: WRITER_OR_EDIT,
        help: COMPARE,
    }
    /// A band of a heap profile comes when no census has begun.
    pub BAND_OUTSIDE_CENSUS = Warning("band-outside-census") {
        blame: WRITER_OR_EDIT,
        help: COMPARE,
    }
    /// The numbers of a capability's time samples do not rise by one. Pausing the profiler with
    /// `stopProfTimer` leaves such a gap too.
    pub TICK_GAP = Warning("tick-gap") {
        blame: "the non-threaded runtime, whose timer writes without a lock and loses samples, unless the program paused the profiler",
        help: "if the runtime is not threaded, link with `-threaded`; `evlog crosscheck` compares the samples with the run's .prof file",
    }
    /// A time sample names a capability that does not exist.
    pub UNKNOWN_CAPABILITY = Warning("unknown-capability") {
        blame: "the writer, or a tool that took the field for a capset or for 16 bits",
        help: "`evlog table PROF_SAMPLE_COST_CENTRE` shows the layout",
    }
    /// Events of the scheduler or the collector are missing, in a log of GHC 10.1 or later. The
    /// log does not say when a program switches them off with `setTraceFlag`.
    pub TRACING_GAP = Note("tracing-gap") {
        blame: "nobody's if the program calls `setTraceFlag`; otherwise the runtime, or a tool that dropped events",
        help: COMPARE,
    }
    /// An ordering rule met a limit, or had no room for its temporary file, and stopped.
    pub ORDERING_INCOMPLETE = Note("ordering-incomplete") {
        blame: "nobody's: the log may well be sound",
        help: "all other checks covered the whole log",
    }
}
