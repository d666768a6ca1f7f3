//! The codes for Mercury's deep profiles.

use crate::report::code::{Code, Definition, Severity, codes};

const WRITER_OR_TRANSFER: &str = "the program that wrote the profile, or whatever changed it since";
const CUT_SHORT: &str = "the copy is incomplete, or the disk was full";
const OTHER_WRITER: &str =
    "whatever wrote or edited the profile: Mercury's runtime never does this";
const RUN_AGAIN: &str = "get the whole file, or run the program again";
const EXPLAIN: &str = "`evlog explain FILE --at OFFSET` shows the bytes beside their fields";
const EDIT: &str =
    "run the program again, or mend the node by way of `evlog decode` and `evlog encode`";
const KEPT: &str = "nothing is lost: `evlog decode` and `evlog encode` keep it as it is";

codes! {
    /// A deep profile's first line names a version other than 8 and 9.
    pub(crate) DEEP_UNKNOWN_VERSION = Error("deep-unknown-version") {
        blame: "a Mercury that is older or newer than this program knows, or damage",
        help: "read the profile with the tools of the Mercury that wrote it",
    }
    /// A deep profile's flags name a compression or a kind of coverage that does not exist.
    pub(crate) DEEP_UNKNOWN_LAYOUT = Error("deep-unknown-layout") {
        blame: WRITER_OR_TRANSFER,
        help: EXPLAIN,
    }
    /// A deep profile ends inside its header or a node, or a length points past its end.
    pub(crate) DEEP_TRUNCATED = Error("deep-truncated") {
        blame: "the copy is incomplete, or a length is damaged",
        help: RUN_AGAIN,
    }
    /// A variable-length number takes more than the 9 bytes that hold 2^63 - 1.
    pub(crate) DEEP_OVERLONG_NUMBER = Error("deep-overlong-number") {
        blame: WRITER_OR_TRANSFER,
        help: EXPLAIN,
    }
    /// The byte that tells the kind of a node, call or procedure has an unknown value.
    pub(crate) DEEP_UNKNOWN_TOKEN = Error("deep-unknown-token") {
        blame: WRITER_OR_TRANSFER,
        help: EXPLAIN,
    }
    /// Bytes follow an end token. Mercury's reader ignores them.
    pub(crate) DEEP_TRAILING_BYTES = Error("deep-trailing-bytes") {
        blame: WRITER_OR_TRANSFER,
        help: EXPLAIN,
    }
    /// The header claims more nodes in a table than the runtime can number.
    pub(crate) DEEP_TABLE_SIZE = Error("deep-table-size") {
        blame: WRITER_OR_TRANSFER,
        help: "do not give it to Mercury's tools, which allocate the tables before they read a node",
    }
    /// The four table sizes are still zero: the runtime fills them in last.
    pub(crate) DEEP_UNFINISHED = Error("deep-unfinished") {
        blame: "the program was killed while it wrote the profile, or is still writing",
        help: RUN_AGAIN,
    }
    /// Nodes that the header counts are not there, as after a cut between two nodes.
    /// Mercury's reader accepts such a file.
    pub(crate) DEEP_MISSING_NODES = Error("deep-missing-nodes") {
        blame: CUT_SHORT,
        help: RUN_AGAIN,
    }
    /// A node's id is 0, or above the size of its table.
    pub(crate) DEEP_BAD_ID = Error("deep-bad-id") {
        blame: WRITER_OR_TRANSFER,
        help: EDIT,
    }
    /// Two nodes of one table have the same id.
    pub(crate) DEEP_DUPLICATE_ID = Error("deep-duplicate-id") {
        blame: WRITER_OR_TRANSFER,
        help: EDIT,
    }
    /// A reference is 0, or above the size of its table.
    pub(crate) DEEP_BAD_REFERENCE = Error("deep-bad-reference") {
        blame: WRITER_OR_TRANSFER,
        help: EDIT,
    }
    /// A call site, static or dynamic, is listed more than once.
    pub(crate) DEEP_SEVERAL_OWNERS = Error("deep-several-owners") {
        blame: WRITER_OR_TRANSFER,
        help: EDIT,
    }
    /// A call site, static or dynamic, is listed by no procedure.
    pub(crate) DEEP_NO_OWNER = Error("deep-no-owner") {
        blame: WRITER_OR_TRANSFER,
        help: EDIT,
    }
    /// A proc dynamic's slots differ from its procedure's call sites, in number or in kind.
    pub(crate) DEEP_SLOT_MISMATCH = Error("deep-slot-mismatch") {
        blame: WRITER_OR_TRANSFER,
        help: EDIT,
    }
    /// A normal call leads to another procedure than its call site names.
    pub(crate) DEEP_WRONG_CALLEE = Error("deep-wrong-callee") {
        blame: WRITER_OR_TRANSFER,
        help: EDIT,
    }
    /// A proc dynamic has more or fewer coverage counts than its procedure has coverage points.
    pub(crate) DEEP_COVERAGE_MISMATCH = Error("deep-coverage-mismatch") {
        blame: WRITER_OR_TRANSFER,
        help: EDIT,
    }
    /// The calls' quanta or call sequence numbers do not add up to the header's, modulo 2^32.
    pub(crate) DEEP_WRONG_TOTAL = Warning("deep-wrong-total") {
        blame: WRITER_OR_TRANSFER,
        help: "shares of the whole run are off by as much; each call's own figures may still be right",
    }
    /// The root is not the runtime's own procedure, whose only call site is a callback.
    pub(crate) DEEP_UNUSUAL_ROOT = Warning("deep-unusual-root") {
        blame: OTHER_WRITER,
        help: KEPT,
    }
    /// No chain of calls leads from the root to a proc dynamic.
    pub(crate) DEEP_UNREACHABLE = Warning("deep-unreachable") {
        blame: WRITER_OR_TRANSFER,
        help: "its costs are charged to none of the root's calls",
    }
    /// More than one call enters a clique from outside.
    pub(crate) DEEP_SEVERAL_ENTRIES = Warning("deep-several-entries") {
        blame: WRITER_OR_TRANSFER,
        help: "do not trust the inherited costs above it: only one of the calls inherits the clique's",
    }
    /// A number has needless leading zeros.
    pub(crate) DEEP_PADDED_NUMBER = Warning("deep-padded-number") {
        blame: OTHER_WRITER,
        help: KEPT,
    }
    /// A flag, mask, counter, goal path or coverage type has a value that the runtime never writes.
    pub(crate) DEEP_UNUSUAL_VALUE = Warning("deep-unusual-value") {
        blame: OTHER_WRITER,
        help: KEPT,
    }
    /// The nodes are closed by an end token.
    pub(crate) DEEP_END_TOKEN = Warning("deep-end-token") {
        blame: OTHER_WRITER,
        help: KEPT,
    }
    /// Version 8 gives a call site's line but not its file, so a call that was inlined from
    /// another file pairs that file's line with the name of its procedure's file.
    pub(crate) DEEP_NO_FILE_NAMES = Note("deep-no-file-names") {
        blame: "Mercury's runtime before March 2025, which knew the name and did not write it",
        help: "profile with a Mercury that writes version 9; converting cannot bring the names back",
    }
    /// Calls are counted explicitly. Mercury's reader does not expect that counter.
    pub(crate) DEEP_EXPLICIT_CALLS = Note("deep-explicit-calls") {
        blame: "Mercury's reader, which never reads the counter and so loses its place",
        help: "for Mercury's tools, use a runtime built without MR_DEEP_PROFILING_EXPLICIT_CALL_COUNTS",
    }
}
