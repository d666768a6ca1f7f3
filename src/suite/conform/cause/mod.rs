//! Sorts the failures of an implementation by their causes.
//!
//! A cause is something that the failing events have in common and that no passing one has, such as
//! being an IPE, or having a text that is not UTF-8. [`trigger`] lists what an event can have,
//! [`clues`] turns failures into suspects, and [`evidence`] records them with what passed. [`blame`]
//! finds one cause, [`sort`] makes a [`group`] for each, and [`words`] puts it in a sentence.

mod blame;
mod clues;
mod evidence;
mod group;
mod oddity;
mod sort;
mod support;
mod trigger;
mod words;

pub(crate) use self::evidence::{Clue, Evidence, Scope};
pub(crate) use self::group::{Group, Known};
pub(crate) use self::oddity::{damage_of_fault, of_value as oddities_of};
pub(crate) use self::trigger::Trigger;
pub(crate) use self::words::{Cause, write_summary, write_unsupported};
