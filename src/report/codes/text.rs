//! The codes for a run's text files: its `.prof`, its `.hp` and its reports.

use crate::report::code::{Code, Definition, Severity, codes};

const WRITER_OR_EDIT: &str = "the runtime that wrote the file, or whatever changed it since";
const CUT_OR_EDIT: &str = "whatever cut or changed the file, or else the runtime that wrote it";
const GET_AGAIN: &str = "get the file again; if it is whole and unedited, report this to GHC";
const DISTRUST: &str =
    "do not rely on the parts; `evlog crosscheck` compares them with the run's log";

codes! {
    /// The file is cut short, has a line that GHC does not write, or is past a limit.
    pub(crate) UNREADABLE_TEXT = Error("unreadable-text") {
        blame: "whatever cut or changed the file, unless the message names another cause",
        help: "get the file again, or run the program again",
    }
    /// A `.hp` lacks its last sample, or a report its last line. It is checked as far as it goes.
    pub(crate) UNFINISHED_TEXT = Warning("unfinished-text") {
        blame: "the program was killed or is still running, or the copy is incomplete",
        help: "let the program exit normally, or get the whole file",
    }
    /// The end of an older, longer file follows a whole `.prof` or `.hp`.
    pub(crate) STALE_TAIL = Error("stale-tail") {
        blame: "the runtime, which before GHC 8.10 does not always truncate the file (GHC ticket 16993); or two runs at once",
        help: "delete the file from this line on, and delete old profiles before a run",
    }
    /// A string in a JSON profile is not escaped, or is not UTF-8.
    pub(crate) INVALID_JSON = Error("invalid-json") {
        blame: "the runtime: it escapes backslashes in arguments and paths only from GHC 9.0, quotes from 9.10, and the program's name never",
        help: "other JSON readers refuse the file; correct the string by hand, or use `+RTS -p`",
    }
    /// A `.hp` or a JSON profile has a number with a decimal comma.
    pub(crate) DECIMAL_COMMA = Error("decimal-comma") {
        blame: "the runtime: it follows the program's locale in a JSON profile, and before GHC 9.0 in a .hp",
        help: "other readers refuse the file; run the program with `LC_NUMERIC=C`",
    }
    /// The stacks of a `.prof` do not have the ticks that its total gives.
    pub(crate) PROFILE_TICKS = Error("profile-ticks") {
        blame: CUT_OR_EDIT,
        help: GET_AGAIN,
    }
    /// The stacks of a `.prof` do not have the bytes that its total gives.
    pub(crate) PROFILE_BYTES = Error("profile-bytes") {
        blame: CUT_OR_EDIT,
        help: GET_AGAIN,
    }
    /// The total time of a `.prof` is not that of its ticks.
    pub(crate) PROFILE_TIME = Error("profile-time") {
        blame: WRITER_OR_EDIT,
        help: GET_AGAIN,
    }
    /// The total time of a `.prof` is too large, because the run had five capabilities or more.
    pub(crate) TOTAL_TIME_OVERFLOW = Warning("total-time-overflow") {
        blame: "the runtime: since GHC 7.4, `TIME_RESOLUTION` times the number of capabilities overflows 32 bits",
        help: "use the true time; the ticks and the shares are right",
    }
    /// A row of a `.prof`'s summary differs from that cost centre's stacks.
    pub(crate) PROFILE_SUMMARY = Error("profile-summary") {
        blame: CUT_OR_EDIT,
        help: GET_AGAIN,
    }
    /// A share in a `.prof` differs from its count, or from the shares that it is the sum of.
    pub(crate) INHERITED_COST = Error("inherited-cost") {
        blame: CUT_OR_EDIT,
        help: GET_AGAIN,
    }
    /// A sample of a `.hp` is earlier than the one before it, or ends at another time than it begins.
    pub(crate) SAMPLE_ORDER = Error("sample-order") {
        blame: WRITER_OR_EDIT,
        help: "`hp2ps` refuses samples that are out of order; correct the time by hand, or run on one capability with GHC 9.0 or later",
    }
    /// The parts of a report's CPU time do not add up to its total.
    pub(crate) CPU_TIME_SUM = Error("cpu-time-sum") {
        blame: WRITER_OR_EDIT,
        help: DISTRUST,
    }
    /// The parts of a report's elapsed time do not add up to its total.
    pub(crate) ELAPSED_TIME_SUM = Error("elapsed-time-sum") {
        blame: WRITER_OR_EDIT,
        help: DISTRUST,
    }
    /// A time in a report is negative.
    pub(crate) NEGATIVE_TIME = Error("negative-time") {
        blame: WRITER_OR_EDIT,
        help: DISTRUST,
    }
}
