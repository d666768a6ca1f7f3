//! Every event that GHC, Eden, Mercury and the perf bridge write, as borrowed, typed values.
//!
//! Get a [`Payload`] from [`Event::payload`](crate::Event::payload), and write one with
//! [`Writer::write_event`](crate::Writer::write_event).

mod added;
mod define;
mod encoding;
mod enums;
mod field;
mod ids;
mod iter;
mod layout;
mod list;
mod meaning;
mod value;

pub(crate) use encoding::{Misfit, Wire};
pub use enums::*;
pub(crate) use field::{Field, MissingField, Span};
pub use ids::*;
pub use list::*;
#[cfg(feature = "cli")]
pub(crate) use meaning::Meaning;
pub use value::{Stack, Text, Texts, Value};
