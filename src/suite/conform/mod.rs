//! `evlog conform` and `evlog repro`.
//!
//! [`select`] chooses vectors, [`run`] gives them to another program, [`judge`] compares its answers
//! with the expected ones, and [`results`] reports on them. [`builtin`] tests this crate instead.

pub(crate) mod builtin;
mod codec;
pub(crate) mod export;
mod failure;
pub(crate) mod html;
mod judge;
pub(crate) mod known;
pub(crate) mod reported;
pub(crate) mod repro;
pub(crate) mod results;
pub(crate) mod run;
pub(crate) mod select;
#[cfg(test)]
mod tests;
mod text;
