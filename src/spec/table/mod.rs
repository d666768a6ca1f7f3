//! The conformance table: the format as the writers' own source states it.
//!
//! The facts are in `conformance/table/`. A [`Row`] is one revision of an event as those files
//! have it, and a [`Layout`] is that row for one [`Writer`]. The codec is tested against the table,
//! so nothing here may import the codec.

#[cfg(feature = "cli")]
mod custom;
pub(crate) mod encode;
mod layout;
mod load;
mod lookup;
mod rows;
#[cfg(feature = "cli")]
pub(crate) mod show;
#[cfg(all(test, feature = "cli"))]
mod tests;
#[cfg(feature = "cli")]
mod validate;
mod vocabulary;
mod writer;

pub(crate) use self::layout::{BLOCK_MARKER, Field, Layout};
pub(crate) use self::load::parse_versioned;
pub(crate) use self::lookup::{Table, event_name};
pub(crate) use self::rows::{ByWriter, Deviation, Enumeration, FieldRow, Row, Variant};
pub(crate) use self::vocabulary::{Buffer, DeviationKind, Meaning, Size, Status, WireType, words};
pub(crate) use self::writer::{Family, Writer, WriterSet};
