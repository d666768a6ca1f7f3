//! Every limit on size, memory and look-ahead.
//!
//! `docs/limits.md` is made from this file. Each comment says what is limited, and then, after
//! "Past it:", what happens.

#[cfg(all(test, feature = "cli"))]
mod page;

const KIB: usize = 1024;
const MIB: usize = 1024 * KIB;

// Reading and writing

/// A header. GHC's own take under 3 KiB.
/// Past it: The error `oversized-header`.
pub(crate) const HEADER_SIZE: usize = 4 * MIB;

/// How far the parser looks beyond damage. GHC's blocks hold 2 MiB.
/// Past it: The search moves on by that much. After damage in a live stream, output waits until
/// that much more has come, or the log ends.
pub(crate) const LOOK_AHEAD: usize = 4 * MIB;

/// The events in a row that were written into the middle of another event.
/// Past it: They count as ordinary damage, and the event around them is lost.
pub(crate) const SPLICED_EVENTS: usize = 16;

/// One record of undecodable bytes.
/// Past it: The rest comes in further records.
pub(crate) const UNDECODABLE_PIECE: usize = 64 * KIB;

/// A block that the library's `Writer::new` keeps in memory until its size is known.
/// Past it: An error. `Writer::seekable` and the commands have no such limit.
pub(crate) const BUFFERED_BLOCK: usize = 32 * MIB;

/// The window of a zstd file, which `zstd --long` can enlarge.
/// Past it: The error `bad-compression`. Pipe the file through `zstd -d --long=31`.
pub(crate) const ZSTD_WINDOW: usize = 128 * MIB;

/// A line of JSON Lines. The longest header takes less, even as hex. Parsing a line of many
/// small values can take 20 times its size in memory.
/// Past it: `encode` names the line, and writes nothing.
pub(crate) const JSON_LINE: usize = 32 * MIB;

/// Blank lines in a row, in JSON Lines or in a report.
/// Past it: The file is refused.
pub(crate) const BLANK_LINES: usize = 1_000_000;

/// A deep profile. It is held in memory, because its nodes refer to each other.
/// Past it: The file is refused.
pub(crate) const DEEP_PROFILE: usize = 1024 * MIB;

/// The memory in which `show` sorts by time. It fills one half while it writes the other to disk.
/// Past it: It uses a temporary file, as soon as one half is full.
pub(crate) const SORT_MEMORY: usize = 16 * MIB;

// check, explain and repair

/// The offsets that are kept for each diagnostic code.
/// Past it: The rest are counted.
pub(crate) const OFFSETS_PER_CODE: usize = 10;

/// The bytes of the file that a diagnostic quotes.
/// Past it: None is quoted, since they may be private text. `explain --at` shows them.
pub(crate) const EXCERPT: usize = 4;

/// The capabilities that the ordering rules follow.
/// Past it: The note `ordering-incomplete`.
pub(crate) const ORDERED_CAPABILITIES: usize = 1024;

/// The memory for each set of thread or cost-centre ids. It holds 67 million consecutive ones.
/// Past it: The note `ordering-incomplete`.
pub(crate) const ID_SET_MEMORY: usize = 8 * MIB;

/// The live tasks, and the undefined cost centres, that the ordering rules remember.
/// Past it: The note `ordering-incomplete`.
pub(crate) const ORDERED_NAMES: usize = 50_000;

/// The memory in which the ordering rules store when threads were created and ran. There are
/// three such stores, each with another 2.5 MiB of buffers.
/// Past it: The store moves to a temporary file.
pub(crate) const RUNS_MEMORY: usize = 4 * MIB;

/// `explain --context`.
/// Past it: The option is refused.
pub(crate) const EXPLAINED_CONTEXT: i64 = 1000;

/// The changes that `repair` lists.
/// Past it: The rest are counted.
pub(crate) const CHANGES: usize = 10_000;

/// How often `repair` goes over its own result.
/// Past it: It fails, and writes nothing.
pub(crate) const REPAIR_PASSES: usize = 4;

// generate and shrink

/// The events that `generate` writes. The log is made in memory.
/// Past it: The option is refused.
pub(crate) const GENERATED_EVENTS: u64 = 1_000_000;

/// The calls that `generate` writes in a deep profile.
/// Past it: The option is refused.
pub(crate) const GENERATED_CALLS: u64 = 10_000_000;

/// The log that `shrink` takes. It holds about three copies in memory.
/// Past it: The file is refused.
pub(crate) const SHRINK_INPUT: usize = 2048 * MIB - 1;

/// What one run of the command under `shrink` prints.
/// Past it: The command is stopped, which counts as one way to fail.
pub(crate) const SHRINK_OUTPUT: usize = 1024 * MIB;

// crosscheck

/// The stacks, and the cost centres, in a time profile.
/// Past it: The file is refused.
pub(crate) const PROFILE_STACKS: usize = 4_000_000;

/// The memory for the distinct stacks of a log's ticks, at 4 bytes a frame.
/// Past it: The file is refused.
pub(crate) const LOGGED_STACKS: usize = 512 * MIB;

/// The rows of the call tree that is printed for a person.
/// Past it: Those with the fewest ticks are counted. JSON and folded stacks have them all.
pub(crate) const TREE_ROWS: usize = 100_000;

/// A JSON profile, which is held in memory.
/// Past it: The file is refused.
pub(crate) const JSON_PROFILE: usize = 512 * MIB;

/// A line of a `.prof`, a `.hp` or the output around a report.
/// Past it: The file is refused.
pub(crate) const REPORT_LINE: usize = 32 * MIB;

/// The memory for the bands of one census.
/// Past it: The file is refused.
pub(crate) const CENSUS_MEMORY: usize = 256 * MIB;

/// The name of a cost-centre stack in a census. A `.hp` keeps 25 bytes by default.
/// Past it: The rest is not compared.
pub(crate) const BAND_NAME: usize = KIB;

/// The examples that are listed for one contradiction.
/// Past it: The rest are counted.
pub(crate) const CASES_LISTED: usize = 20;

/// The differences between two profiles that are described.
/// Past it: The rest are counted.
pub(crate) const STACKS_LISTED: usize = 10_000;

// pin and table

/// A file in a `--table` folder.
/// Past it: The file is refused.
pub(crate) const TABLE_FILE: usize = 8 * MIB;

/// A file that `pin --source` reads.
/// Past it: The file is refused.
pub(crate) const SOURCE_FILE: usize = 8 * MIB;

/// The nesting of a C function's statements and expressions.
/// Past it: The finding `not-understood`.
pub(crate) const SOURCE_NESTING: usize = 100;

/// The definitions that a constant or a type is followed through.
/// Past it: Its value or width counts as unknown.
pub(crate) const SOURCE_DEFINITIONS: usize = 8;

/// The operators and operands in the value of a C variable or constant.
/// Past it: The value counts as unknown.
pub(crate) const SOURCE_EXPRESSION: usize = 1000;

/// The statements and expressions that are run in following the C.
/// Past it: The finding `not-understood`.
pub(crate) const SOURCE_STEPS: usize = 4_000_000;

/// The seconds that GHC may take to build the probe of `pin --ghc`, and the probe to run.
/// Past it: It is stopped, and `pin` exits 2.
pub(crate) const PROBE_SECONDS: u64 = 600;

/// What GHC or that probe prints.
/// Past it: It is stopped, and `pin` exits 2.
pub(crate) const PROBE_OUTPUT: usize = 16 * MIB;

// conform

/// What an implementation prints for one vector.
/// Past it: It is stopped, and fails the vector.
pub(crate) const IMPLEMENTATION_OUTPUT: usize = 16 * MIB;

/// The time-outs that are not listed as known failures.
/// Past it: No more vectors are run.
pub(crate) const TIMEOUTS: usize = 4;

/// A list of known failures, or a saved report.
/// Past it: The file is refused.
pub(crate) const CONFORM_FILE: usize = 64 * MIB;
