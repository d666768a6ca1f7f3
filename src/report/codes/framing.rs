//! The codes for an eventlog's bytes: its header, blocks and events.

use crate::report::code::{Code, Definition, Severity, codes};

const WRITER_OR_TRANSFER: &str = "the program that wrote the log, or whatever changed it since";
const CUT_SHORT: &str = "the program was killed or is still running, or the copy is incomplete";
const REPAIR: &str = "`evlog repair` saves every event that can be trusted";
const HEADER_FROM: &str =
    "`evlog repair --header-from LOG` takes the header from another log of the same program";
const KEPT: &str = "nothing is lost: the bytes are kept, and `evlog explain` shows them";

codes! {
    /// The input has no bytes.
    pub EMPTY_FILE = Error("empty-file") {
        blame: "the run was killed or is still going, or the copy failed: GHC writes a .prof at exit, and a log when a buffer is full",
        help: "let the program exit normally; for a log, you can also run it with `+RTS --eventlog-flush-interval=1`",
    }
    /// The input is some other kind of file.
    pub NOT_AN_EVENTLOG = Error("not-an-eventlog") {
        blame: "whoever chose the file",
        help: "a program that runs with `+RTS -l` writes its log to PROGRAM.eventlog",
    }
    /// A gzip or zstd file is cut short or corrupt.
    pub BAD_COMPRESSION = Error("bad-compression") {
        blame: "whatever compressed or copied the file",
        help: "get the file again; `evlog repair` saves what came before the damage",
    }
    /// The input starts with events: it was joined after its header had gone by.
    pub MISSING_HEADER = Error("missing-header") {
        blame: "whatever recorded the stream: it started late, or split the file",
        help: HEADER_FROM,
    }
    /// The log went through a conversion meant for text, of its line ends or its encoding.
    pub TEXT_CONVERSION = Error("text-conversion") {
        blame: "whatever copied the file as text (git's autocrlf, FTP's ASCII mode, a PowerShell redirect)",
        help: "copy the original again, as a binary file; `evlog repair` undoes what is unambiguous",
    }
    /// The input ends inside a header.
    pub TRUNCATED_HEADER = Error("truncated-header") {
        blame: CUT_SHORT,
        help: "no event came before the cut; get the whole file, or run the program again",
    }
    /// A header does not follow the grammar.
    pub MALFORMED_HEADER = Error("malformed-header") {
        blame: WRITER_OR_TRANSFER,
        help: HEADER_FROM,
    }
    /// The log has the first grammar of the header, with tags of 32 bits, which is not read.
    pub FIRST_GRAMMAR = Error("first-grammar") {
        blame: "nobody: only development builds of GHC from before 17 March 2009 wrote this format",
        help: "run the program again with a released GHC, or read the log with a ThreadScope of that time",
    }
    /// A header is longer than 4 MiB, or claims to be.
    pub OVERSIZED_HEADER = Error("oversized-header") {
        blame: WRITER_OR_TRANSFER,
        help: HEADER_FROM,
    }
    /// The input ends right after a header, with no event and no end marker.
    pub HEADER_ONLY = Error("header-only") {
        blame: "the program was killed before it flushed any events, or is still running",
        help: "let the program exit normally, or run it with `+RTS --eventlog-flush-interval=1`",
    }
    /// The input ends inside an event.
    pub TRUNCATED_EVENT = Error("truncated-event") {
        blame: CUT_SHORT,
        help: REPAIR,
    }
    /// A log stops between two events, without its end marker.
    pub MISSING_END = Error("missing-end") {
        blame: CUT_SHORT,
        help: REPAIR,
    }
    /// An event has a tag that the header does not declare, so its size is unknown.
    pub UNDECLARED_TAG = Error("undeclared-tag") {
        blame: WRITER_OR_TRANSFER,
        help: REPAIR,
    }
    /// An event reaches past the end of its block.
    pub EVENT_OVERRUNS_BLOCK = Error("event-overruns-block") {
        blame: WRITER_OR_TRANSFER,
        help: REPAIR,
    }
    /// An event's length, or its declared size, leaves no room for its fields.
    pub PAYLOAD_TOO_SHORT = Error("payload-too-short") {
        blame: WRITER_OR_TRANSFER,
        help: REPAIR,
    }
    /// An event's length leads to no next event, or swallows events that follow it.
    pub WRONG_LENGTH = Error("wrong-length") {
        blame: WRITER_OR_TRANSFER,
        help: REPAIR,
    }
    /// A payload is longer than 65,535 bytes, and its length kept only the low 16 bits.
    pub WRAPPED_LENGTH = Error("wrapped-length") {
        blame: "the runtime: it writes the whole payload but only 16 bits of its length",
        help: "keep messages, labels and arguments under 64 KiB; `evlog repair` saves the other events",
    }
    /// In a block whose lengths fail, bytes read as an event, but neither its time nor what follows it fits.
    pub IMPLAUSIBLE_EVENT = Error("implausible-event") {
        blame: WRITER_OR_TRANSFER,
        help: REPAIR,
    }
    /// The runtime wrote one event into the middle of another.
    pub SPLICED_EVENT = Error("spliced-event") {
        blame: "the runtime: without `-threaded` nothing locks the buffer against the profiling timer",
        help: "link with `-threaded`, or use `-p` and `-h` in separate runs; `evlog repair` restores both events",
    }
    /// A buffer was flushed while an event was half written, so a block ends inside it.
    pub FLUSH_INSIDE_EVENT = Error("flush-inside-event") {
        blame: "the runtime: without `-threaded` its timer may flush at any moment",
        help: "link with `-threaded`, or drop `--eventlog-flush-interval`; `evlog repair` saves the rest",
    }
    /// A block marker's size is not the size of its block.
    pub WRONG_BLOCK_SIZE = Error("wrong-block-size") {
        blame: WRITER_OR_TRANSFER,
        help: "`evlog repair` writes the true size",
    }
    /// A block has the same bytes as the one just before it.
    pub REPEATED_BLOCK = Error("repeated-block") {
        blame: "the runtime: without `-threaded` the timer and the program may both flush a full buffer",
        help: "link with `-threaded`; `evlog repair` drops the copy",
    }
    /// Zeros stand where events should be.
    pub ZERO_FILLED = Error("zero-filled") {
        blame: "the file system after a crash, an unfinished download, or two processes writing one file",
        help: REPAIR,
    }
    /// Bytes follow the end marker, and are not another log.
    pub TRAILING_BYTES = Error("trailing-bytes") {
        blame: "whatever appended to the file, or wrote over a longer one without truncating it",
        help: REPAIR,
    }
    /// An IPE event's length is one more than its payload.
    pub IPE_LENGTH = Warning("ipe-length") {
        blame: "the runtime: `postIPE` counts one byte too many since GHC 9.6.5, 9.8.2 and 9.10.1",
        help: "nothing is lost, but a reader that trusts lengths goes astray; `evlog repair` corrects them",
    }
    /// The header declares sizes that its events do not have.
    pub FALSE_DECLARED_SIZE = Warning("false-declared-size") {
        blame: "the runtime: GHC 6.12 misdeclares thread ids, and up to 7.0.1 STARTUP",
        help: "nothing is lost, but a reader that trusts the header goes astray; `evlog repair` corrects it",
    }
    /// A block marker comes before the header.
    pub MARKER_BEFORE_HEADER = Warning("marker-before-header") {
        blame: "the runtime: GHC 8.10 and 9.0 leave a marker in the buffer when logging is restarted",
        help: "nothing is lost, but other readers refuse the log; `evlog repair` removes the marker",
    }
    /// The header declares a tag more than once. The last declaration counts.
    pub DUPLICATE_DECLARATION = Warning("duplicate-declaration") {
        blame: WRITER_OR_TRANSFER,
        help: "readers may differ on which declaration counts; `evlog repair` keeps the last",
    }
    /// An event is declared in the header, but its fields are not known.
    pub UNKNOWN_EVENT = Warning("unknown-event") {
        blame: "probably nobody: the writer is newer than this program, or is another runtime",
        help: KEPT,
    }
    /// A field holds a value that its writer's enumeration lacks.
    pub UNKNOWN_VALUE = Warning("unknown-value") {
        blame: "probably nobody: the writer is newer than this program, or is another runtime",
        help: "nothing is lost: the number is kept, though other readers may stop at it",
    }
    /// A payload goes on after its last known field.
    pub SURPLUS_BYTES = Warning("surplus-bytes") {
        blame: "probably nobody: a newer writer may add fields at the end of an event",
        help: KEPT,
    }
    /// An event lies outside any block in a log that has blocks, so its capability is unknown.
    pub OUTSIDE_BLOCK = Warning("outside-block") {
        blame: "the runtime: it opens no block after a failed write, nor up to GHC 7.8 for an added capability",
        help: "the events are whole, but tools cannot tell which capability posted them",
    }
    /// A block is larger than GHC's buffer of 2 MiB, in a log whose blocks are the runtime's own.
    pub OVERSIZED_BLOCK = Warning("oversized-block") {
        blame: "the runtime: it wrote past the end of its buffer, as it does for the nonmoving collector's census",
        help: "the events are whole, but the program's memory was overwritten; drop `n` from `+RTS -l`, and report this to GHC",
    }
    /// Several logs follow one another in one stream.
    pub SEVERAL_LOGS = Warning("several-logs") {
        blame: "nobody: logging was restarted into one sink, or files were joined",
        help: "nothing is lost, but other readers stop or fail at the second header",
    }
}

impl Code {
    /// Whether the code says no more than that the log ended too soon.
    pub(crate) fn is_cut_short(self) -> bool {
        matches!(
            self,
            Code::EMPTY_FILE
                | Code::TRUNCATED_HEADER
                | Code::HEADER_ONLY
                | Code::TRUNCATED_EVENT
                | Code::MISSING_END
        )
    }
}
