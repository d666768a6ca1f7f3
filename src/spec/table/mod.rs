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
mod search;
#[cfg(feature = "cli")]
pub(crate) mod show;
#[cfg(all(test, feature = "cli"))]
mod tests;
#[cfg(feature = "cli")]
mod validate;
mod vocabulary;
mod writer;

pub(crate) use self::layout::{BLOCK_MARKER, Field, Layout};
pub(crate) use self::lookup::Table;
#[cfg(feature = "pin-source")]
pub(crate) use self::rows::Enumeration;
pub(crate) use self::rows::Row;
pub(crate) use self::vocabulary::{Buffer, Meaning, Size, Status, WireType};
pub(crate) use self::writer::{Family, Writer};
#[cfg(feature = "cli")]
pub(crate) use self::{
    load::parse_versioned,
    rows::{ByWriter, Deviation, FieldRow, Variant},
    search::event_name,
    vocabulary::{DeviationKind, words},
    writer::WriterSet,
};
