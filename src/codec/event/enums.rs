//! Enumerations, as open newtypes that carry unknown values through unchanged.

use std::fmt;

use super::meaning::Meaning;
use super::value::{FieldType, Value};
use crate::codec::dialect::{Dialect, Rule};

macro_rules! enumerations {
    ($(
        $(#[$doc:meta])*
        $Type:ident($integer:ty) means $meaning:ident {
            $($(#[$value_doc:meta])* $CONSTANT:ident = $number:literal $name:literal,)*
        }
    )*) => {
        $(
            $(#[$doc])*
            #[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
            pub struct $Type(pub $integer);

            impl $Type {
                $($(#[$value_doc])* pub const $CONSTANT: Self = Self($number);)*

                /// The name that `evlog decode` prints, if the value is a known one.
                pub fn name(self) -> Option<&'static str> {
                    Meaning::$meaning.name_of(self.0.into(), Dialect::default())
                }
            }

            impl fmt::Display for $Type {
                fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                    match self.name() {
                        Some(name) => f.pad(name),
                        None => fmt::Display::fmt(&self.0, f),
                    }
                }
            }

            impl fmt::Debug for $Type {
                fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                    fmt::Display::fmt(self, f)
                }
            }

            impl<'a> FieldType<'a> for $Type {
                const MEANING: Meaning = Meaning::$meaning;

                #[inline]
                fn from_value(value: Value<'a>, dialect: Dialect) -> Self {
                    $Type(Self::MEANING.to_usual(u64::from_value(value, dialect), dialect) as $integer)
                }

                fn to_value(&self, dialect: Dialect) -> Option<Value<'a>> {
                    Some(Value::Integer(Self::MEANING.to_written(self.0.into(), dialect)))
                }
            }
        )*

        #[cfg(feature = "cli")]
        impl Meaning {
            /// The usual numbers and the names of an enumeration. Other meanings have none.
            #[inline]
            pub(crate) fn names(self) -> &'static [(u64, &'static str)] {
                match self {
                    $(Meaning::$meaning => &[$(($number, $name)),*],)*
                    _ => &[],
                }
            }

            /// The number that stands in a log for a name.
            pub(crate) fn number_of(self, name: &[u8], dialect: Dialect) -> Option<u64> {
                let (usual, _) = self.names().iter().find(|(_, known)| known.as_bytes() == name)?;
                Some(self.to_written(*usual, dialect))
            }
        }

        impl Meaning {
            /// The name of a number as it stands in a log.
            #[inline(always)]
            pub(crate) fn name_of(self, written: u64, dialect: Dialect) -> Option<&'static str> {
                match (self, self.to_usual(written, dialect)) {
                    $($((Meaning::$meaning, $number) => Some($name),)*)*
                    _ => None,
                }
            }
        }
    };
}

impl Meaning {
    // GHC 7.8.1 put BlockedOnMVarRead at 8, and 7.8.3 moved it to 20. This and `to_written` are
    // inverses on all numbers, so that none is lost.
    #[inline]
    fn to_usual(self, written: u64, dialect: Dialect) -> u64 {
        match written {
            _ if !self.is_shifted(dialect) => written,
            8 => 20,
            9..=20 => written - 1,
            _ => written,
        }
    }

    fn to_written(self, usual: u64, dialect: Dialect) -> u64 {
        match usual {
            _ if !self.is_shifted(dialect) => usual,
            20 => 8,
            8..=19 => usual + 1,
            _ => usual,
        }
    }

    #[inline]
    fn is_shifted(self, dialect: Dialect) -> bool {
        self == Meaning::StopStatus && dialect.has(Rule::ShiftedStopStatus)
    }
}

enumerations! {
    /// Why a thread stopped running.
    ///
    /// The numbers are those of GHC 7.8.3 and later. Those of 7.8.1 and 7.8.2 are translated.
    StopStatus(u16) means StopStatus {
        /// Its nursery is full.
        HEAP_OVERFLOW = 1 "HeapOverflow",
        /// Its stack is full.
        STACK_OVERFLOW = 2 "StackOverflow",
        /// It yields, or its time slice is over.
        THREAD_YIELDING = 3 "ThreadYielding",
        /// It is blocked. From GHC 7.2 on, the reason is given instead.
        THREAD_BLOCKED = 4 "ThreadBlocked",
        /// It has finished.
        THREAD_FINISHED = 5 "ThreadFinished",
        /// It makes a safe foreign call.
        FOREIGN_CALL = 6 "ForeignCall",
        /// It waits to take or put an `MVar`.
        BLOCKED_ON_MVAR = 7 "BlockedOnMVar",
        /// It waits for a thunk that another thread is evaluating.
        BLOCKED_ON_BLACK_HOLE = 8 "BlockedOnBlackHole",
        /// It waits to read a file descriptor.
        BLOCKED_ON_READ = 9 "BlockedOnRead",
        /// It waits to write a file descriptor.
        BLOCKED_ON_WRITE = 10 "BlockedOnWrite",
        /// It sleeps in `threadDelay`.
        BLOCKED_ON_DELAY = 11 "BlockedOnDelay",
        /// It retries a transaction.
        BLOCKED_ON_STM = 12 "BlockedOnSTM",
        /// It waits for an asynchronous procedure on Windows.
        BLOCKED_ON_DO_PROC = 13 "BlockedOnDoProc",
        /// It is in a foreign call.
        BLOCKED_ON_C_CALL = 16 "BlockedOnCCall",
        /// It is in an interruptible foreign call.
        BLOCKED_ON_C_CALL_INTERRUPTIBLE = 17 "BlockedOnCCall_Interruptible",
        /// It waits in `throwTo`. GHC's guide gives 16 for this, which was never written.
        BLOCKED_ON_MSG_THROW_TO = 18 "BlockedOnMsgThrowTo",
        /// It is on its way to another capability.
        THREAD_MIGRATING = 19 "ThreadMigrating",
        /// It waits in `readMVar`.
        BLOCKED_ON_MVAR_READ = 20 "BlockedOnMVarRead",
        /// It waits on an I/O port. Only GHC 9.0.1 to 9.2.1 write this.
        BLOCKED_ON_IO_COMPLETION = 21 "BlockedOnIOCompletion",
    }

    /// What the capabilities of a capset have in common.
    CapsetType(u16) means CapsetType {
        /// Something that the program chose.
        CUSTOM = 1 "Custom",
        /// They belong to one process.
        OS_PROCESS = 2 "OsProcess",
        /// They share a clock.
        CLOCK_DOMAIN = 3 "ClockDomain",
    }

    /// What a heap profile groups its bands by.
    Breakdown(u32) means Breakdown {
        /// `-hc`
        COST_CENTRE = 1 "CostCentre",
        /// `-hm`
        MODULE = 2 "Module",
        /// `-hd`
        CLOSURE_DESCR = 3 "ClosureDescr",
        /// `-hy`
        TYPE_DESCR = 4 "TypeDescr",
        /// `-hr`
        RETAINER = 5 "Retainer",
        /// `-hb`
        BIOGRAPHY = 6 "Biography",
        /// `-hT`
        CLOSURE_TYPE = 7 "ClosureType",
        /// `-hi`
        INFO_TABLE = 8 "InfoTable",
        /// `-he`
        ERA = 9 "Era",
    }

    /// The kind of a message between Eden machines.
    EdenMessage(u8) means EdenMessage {
        /// A machine is ready.
        READY = 0x50 "Ready",
        /// A machine has joined.
        NEW_PE = 0x51 "NewPe",
        /// The addresses of all machines.
        PE_TIDS = 0x52 "PeTids",
        /// A machine shuts down.
        FINISH = 0x53 "Finish",
        /// A machine has failed.
        FAIL = 0x54 "Fail",
        /// A request to start a process.
        RFORK = 0x55 "RFork",
        /// A sender connects to a port.
        CONNECT = 0x56 "Connect",
        /// A whole value.
        DATA = 0x57 "Data",
        /// One element of a stream.
        HEAD = 0x58 "Head",
        /// A constructor whose fields follow.
        CONSTR = 0x59 "Constr",
        /// A part of a larger message.
        PART = 0x5a "Part",
        /// A request to stop a sender.
        TERMINATE = 0x5b "Terminate",
        /// Several messages packed together.
        PACKET = 0x5c "Packet",
    }
}
