//! `evlog crosscheck`: compares a run's log, `.prof`, `.hp` and `+RTS -s` report with themselves
//! and with each other. It may import `io`, `report`, `codec` and `tools`.
//!
//! `files` sorts the inputs and decides what to compare, `read` and `log` take the figures from
//! them, `compare` compares those, and `results` prints what came of it. `check` makes the
//! comparisons within one file for `evlog check`.
//!
//! People paste comparisons into tickets, so a comparison never shows a command line, or text
//! taken from a log. It may show names from the `.prof` and the `.hp`.

mod call_tree;
mod censuses;
mod check;
mod compare;
mod comparison;
mod files;
mod log;
mod pasted;
mod prof;
mod read;
mod results;
mod rounded;
mod run;
mod stacks;
mod tree;

pub(crate) use self::check::check;
pub(crate) use self::files::crosscheck;
pub(crate) use self::read::recognises;
pub(crate) use self::results::Results;
