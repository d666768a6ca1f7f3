//! Every limit on size, memory and look-ahead. `docs/limits.md` states them for users.

const KIB: usize = 1024;
const MIB: usize = 1024 * KIB;

/// The longest header that is read. GHC's own take under 3 KiB.
pub(crate) const HEADER_SIZE: usize = 4 * MIB;

/// How far past damage the parser looks for the end of its block. GHC's blocks hold 2 MiB.
pub(crate) const LOOK_AHEAD: usize = 4 * MIB;

/// A longer undecodable stretch is handed out in pieces of this size.
pub(crate) const UNDECODABLE_PIECE: usize = 64 * KIB;

/// The largest block that a writer holds back, when it cannot seek, to learn its size.
pub(crate) const BUFFERED_BLOCK: usize = 32 * MIB;

/// The longest line of JSON Lines. The longest header takes less, even as hex.
pub(crate) const JSON_LINE: usize = 32 * MIB;

/// The memory that sorting by time uses before it spills to a temporary file.
pub(crate) const SORT_MEMORY: usize = 16 * MIB;

/// How many offsets are kept for each diagnostic code. All occurrences are counted.
pub(crate) const OFFSETS_PER_CODE: usize = 10;

/// How many of its changes `repair` lists. All are counted.
pub(crate) const CHANGES: usize = 10_000;

/// The largest log that `shrink` takes. It holds about three copies in memory.
pub(crate) const SHRINK_INPUT: usize = 2048 * MIB - 1;

/// The most that one run of the command under `shrink` may print before it is stopped.
pub(crate) const SHRINK_OUTPUT: usize = 1024 * MIB;

/// The most bytes that a diagnostic keeps for its hex window.
pub(crate) const EXCERPT: usize = 96;

/// The most events that `generate` writes. The log is made in memory.
pub(crate) const GENERATED_EVENTS: u64 = 1_000_000;

/// The most calls that `generate` writes in a deep profile.
pub(crate) const GENERATED_CALLS: u64 = 10_000_000;

/// The largest source file that `pin --source` reads.
pub(crate) const SOURCE_FILE: usize = 8 * MIB;

/// How deeply the statements and expressions of a C function may nest.
pub(crate) const SOURCE_NESTING: usize = 100;

/// The most operators and operands in the value of a C variable that is still followed.
pub(crate) const SOURCE_EXPRESSION: usize = 1000;

/// The most statements and expressions that are run in following a writer's C.
pub(crate) const SOURCE_STEPS: usize = 4_000_000;

/// The largest deep profile. It is held in memory, because its nodes refer to each other.
pub(crate) const DEEP_PROFILE: usize = 1024 * MIB;

/// How many capabilities the ordering rules follow.
pub(crate) const ORDERED_CAPABILITIES: usize = 1024;

/// The memory for each set of thread or cost-centre ids. It holds 67 million consecutive ones.
pub(crate) const ID_SET_MEMORY: usize = 8 * MIB;

/// How many live tasks, and how many undefined cost centres, the ordering rules remember.
pub(crate) const ORDERED_NAMES: usize = 50_000;

/// The memory that a list of threads' runs takes before it moves to a temporary file.
pub(crate) const RUNS_MEMORY: usize = 4 * MIB;

/// The most stacks, and the most cost centres, in a time profile.
pub(crate) const PROFILE_STACKS: usize = 4_000_000;

/// The largest JSON profile, which is held in memory.
pub(crate) const JSON_PROFILE: usize = 512 * MIB;

/// The longest line of a `.prof`, a `.hp` or the output around a report.
pub(crate) const REPORT_LINE: usize = 32 * MIB;

/// The memory for the bands of one census.
pub(crate) const CENSUS_MEMORY: usize = 256 * MIB;

/// How much of the name of a cost-centre stack is compared with a `.hp`, which keeps 25 bytes by default.
pub(crate) const BAND_NAME: usize = KIB;

/// How many cases of a contradiction are described. All are counted.
pub(crate) const CASES_LISTED: usize = 20;

/// How many differences between two profiles are described. All are counted.
pub(crate) const STACKS_LISTED: usize = 10_000;

/// The most that an implementation may print for one vector.
pub(crate) const IMPLEMENTATION_OUTPUT: usize = 16 * MIB;

/// After this many time-outs that are no known failures, `conform` runs no more vectors.
pub(crate) const TIMEOUTS: usize = 4;

/// The largest list of known failures, or saved report, that is read.
pub(crate) const CONFORM_FILE: usize = 64 * MIB;
