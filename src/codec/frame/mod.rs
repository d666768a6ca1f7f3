//! The container: headers, the extent of each event, and the records that a log is made of.

mod framing;
mod header;
mod header_parser;
mod record;
#[cfg(test)]
pub(crate) mod tests;

pub(crate) use framing::{
    END, END_TAG, Frame, Framing, GLOBAL_CAP, HEAD, Head, LONGEST_EVENT, Marker, Miss, Slot,
};
pub(crate) use header::{DECLARATION_BEGIN, DECLARATION_END, HEADER_END, MAGIC};
pub use header::{Declaration, Header};
pub(crate) use header_parser::{HeaderFault, HeaderParser, has_first_grammar};
pub use record::{BlockEnd, BlockStart, End, Event, OwnedEvent, Record, Undecodable};
