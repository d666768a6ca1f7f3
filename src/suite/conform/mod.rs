//! `evlog conform` and `evlog repro`.
//!
//! [`select`] chooses vectors, [`run`] gives one to another program, and [`judge`] compares its
//! answer with the expected one. [`trials`] does that for all, [`cause`] sorts the failures, and
//! [`results`] reports on them. [`builtin`] tests this crate instead.

pub(crate) mod builtin;
pub(crate) mod cause;
mod codec;
pub(crate) mod export;
pub(super) mod failure;
pub(crate) mod html;
mod judge;
pub(crate) mod known;
pub(crate) mod own;
pub(crate) mod reported;
pub(crate) mod repro;
pub(crate) mod results;
pub(crate) mod run;
pub(crate) mod select;
#[cfg(test)]
mod tests;
pub(super) mod text;
pub(crate) mod trials;
