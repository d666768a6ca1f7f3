//! `evlog fuzz`, which finds and sorts the bugs of another implementation.
//!
//! [`menu`] draws a [`case`], and [`search`] runs it with the runner and the judge of `conform`.
//! [`shrink`] makes a failing case small and plain, so that what is left of it shows the cause.

mod case;
mod conclude;
mod examples;
mod menu;
mod report;
mod search;
mod shrink;
mod subject;
#[cfg(test)]
mod tests;

pub(crate) use self::menu::Menu;
pub(crate) use self::search::Search;
