//! The limits of the commands.

use super::units::{KIB, MIB};

// Reading and writing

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

/// The output in which `check` looks for the start of a report or a text profile.
/// Past it: The error `not-an-eventlog`. `crosscheck` looks through the whole file.
pub(crate) const OUTPUT_BEFORE_REPORT: usize = 16 * MIB;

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

/// The seconds that GHC may take to build the probe of `pin --ghc`, and the probe to run.
/// Past it: It is stopped, and `pin` exits 2.
pub(crate) const PROBE_SECONDS: u64 = 600;

/// What GHC or that probe prints.
/// Past it: It is stopped, and `pin` exits 2.
pub(crate) const PROBE_OUTPUT: usize = 16 * MIB;

/// The seconds that one run of a scenario may take. The longest needs three.
/// Past it: It is stopped, and reported as `hung`.
pub(crate) const SCENARIO_SECONDS: u64 = 60;

// conform and fuzz

/// What an implementation prints for one log, beyond 32 times the size of the log.
/// Past it: It is stopped, and fails the log.
pub(crate) const IMPLEMENTATION_OUTPUT: usize = 16 * MIB;

/// The time-outs that are not listed as known failures.
/// Past it: A vector counts as not run if it takes three times as long as the slowest so far.
pub(crate) const TIMEOUTS: usize = 4;

/// The vectors that time out or are given up in that way.
/// Past it: No more vectors are run.
pub(crate) const SHORT_TIMEOUTS: usize = 100;

/// Your own logs in one run of `conform`, once unpacked. They take up to 60 times as much memory.
/// Past it: The log is refused.
pub(crate) const OWN_LOGS: usize = 32 * MIB;

/// A list of known failures, or a saved report.
/// Past it: The file is refused.
pub(crate) const CONFORM_FILE: usize = 64 * MIB;
