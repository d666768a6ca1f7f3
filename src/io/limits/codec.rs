//! The limits of the library.

use super::units::{KIB, MIB};

// The codec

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

/// The bytes of the file that a diagnostic quotes.
/// Past it: None is quoted, since they may be private text. `explain --at` shows them.
pub(crate) const EXCERPT: usize = 4;
