//! The functions of the runtime and of the C library that are known by name. None posts anything.

use crate::pin::source::ranges::MINIMUM;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Known {
    /// Takes a mutex: `always`, or only in the threaded runtime. One that `tries` returns 0 if so.
    Lock {
        always: bool,
        tries: bool,
    },
    Unlock {
        always: bool,
    },
    /// Tests its argument, but only in the debug runtime.
    Assert,
    /// Stops the program unless its argument holds.
    Check,
    Abort,
    /// Prints a message.
    Complain,
    /// Puts a number of so many bytes in big-endian order.
    BigEndian(i64),
    /// Does nothing that bears on the log.
    Harmless,
}

impl Known {
    pub(crate) fn of(name: &str) -> Option<Known> {
        let bare = name.trim_start_matches("OS_").trim_end_matches("_ALWAYS");
        let (always, tries) = (bare != name, bare.starts_with("TRY_"));
        let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
        Some(match bare {
            "ACQUIRE_LOCK" | "TRY_ACQUIRE_LOCK" => Known::Lock { always, tries },
            "RELEASE_LOCK" => Known::Unlock { always },
            "CHECK" | "CHECKM" => Known::Check,
            "barf" | "stg_exit" | "abort" => Known::Abort,
            "debugBelch" | "errorBelch" | "sysErrorBelch" => Known::Complain,
            "htobe16" | "htons" => Known::BigEndian(2),
            "htobe32" | "htonl" => Known::BigEndian(4),
            "htobe64" => Known::BigEndian(8),
            "initMutex"
            | "stgFree"
            | "va_end"
            | "strlen"
            | "TimeToNS"
            | "stat_getElapsedTime"
            | "INFO_PTR_TO_STRUCT"
            | "CHECKWARN" => Known::Harmless,
            _ if starts(&["ASSERT", "WARN", "IF_DEBUG"]) => Known::Assert,
            _ if starts(&["TSAN_", "__tsan_", "Annotate"]) => Known::Harmless,
            _ if starts(&["atomic_", "RELAXED_", "SEQ_CST_", "NONATOMIC_"]) => Known::Harmless,
            _ if MINIMUM.contains(&name) => Known::Harmless,
            _ => return None,
        })
    }
}
