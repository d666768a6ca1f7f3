//! Numbers that must not be confused with one another.

use std::fmt;

use super::meaning::Meaning;
use super::value::{FieldType, Value};
use crate::codec::dialect::Dialect;

macro_rules! numbers {
    ($($(#[$doc:meta])* $Type:ident($integer:ty) means $meaning:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $Type(pub $integer);

        impl fmt::Display for $Type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }

        impl<'a> FieldType<'a> for $Type {
            const MEANING: Meaning = Meaning::$meaning;

            #[inline]
            fn from_value(value: Value<'a>, dialect: Dialect) -> Self {
                $Type(<$integer>::from_value(value, dialect))
            }

            fn to_value(&self, dialect: Dialect) -> Option<Value<'a>> {
                self.0.to_value(dialect)
            }
        }
    )*};
}

numbers! {
    /// The number of a capability, a virtual processor that runs Haskell threads.
    ///
    /// Most events write it in 16 bits, and a time-profile sample in 32. It is no capset:
    ///
    /// ```compile_fail,E0308
    /// use ghc_evlog::event::{CapsetId, ProfSampleCostCentre};
    ///
    /// let capset: CapsetId = ProfSampleCostCentre::default().cap;
    /// ```
    CapNo(u32) means Capability;
    /// A set of capabilities. In GHC, 0 is the process and its heap, and 1 the clock domain.
    CapsetId(u32) means Capset;
    /// A Haskell thread, or a Mercury context. Since April 2009 it is written in 32 bits.
    ThreadId(u64) means Thread;
    /// One of the runtime's worker threads.
    TaskId(u64) means Task;
    /// A thread as the operating system knows it.
    KernelThreadId(u64) means KernelThread;
    /// A process of the operating system.
    ProcessId(u32) means OsProcess;
    /// A cost centre, defined by a [`HeapProfCostCentre`](super::HeapProfCostCentre).
    CostCentreId(u32) means CostCentre;
    /// The key of an info table. How it relates to an address varies by release.
    InfoTableId(u64) means InfoTable;
    /// A ticky counter, defined by a [`TickyCounterDef`](super::TickyCounterDef).
    TickyCounterId(u64) means TickyCounter;
    /// An Eden process.
    EdenProcessId(u32) means EdenProcess;
    /// An Eden machine, or processing element.
    EdenMachineId(u16) means EdenMachine;
    /// A port of an Eden process.
    EdenPortId(u32) means EdenPort;
    /// A Linux perf counter or tracepoint, named by a [`PerfName`](super::PerfName).
    PerfCounterId(u32) means PerfCounter;
    /// One run of a Mercury parallel conjunction.
    ConjunctionId(u64) means Conjunction;
    /// A Mercury spark. The top byte is the engine that made it.
    SparkId(u32) means Spark;
    /// A Mercury future.
    FutureId(u64) means Future;
    /// A string defined by an [`InternString`](super::InternString).
    StringId(u32) means StringId;
    /// An amount of memory in bytes.
    ByteCount(u64) means Bytes;
    /// Nanoseconds. The time of an event counts from the start of the runtime.
    Nanos(u64) means Nanoseconds;
}
