//! Mercury's deep profiles: `Deep.data`, versions 8 and 9. The commands reach them through
//! [`DeepProfile`]. This wing imports `io`, `report`, `spec` and `tools`.
//!
//! A profile is a header and then the nodes of four tables, which refer to each other by id:
//!
//! | Node | Is | Refers to |
//! |---|---|---|
//! | PS, proc static | a procedure | its CSSs |
//! | CSS, call site static | a call in the text of a procedure | the PS that it calls, if that is known |
//! | PD, proc dynamic | a procedure in one context of ancestors | its PS, and its CSDs in one slot for each CSS |
//! | CSD, call site dynamic | the calls from one PD to another, with their measurements | the PD that it calls |
//!
//! A node may refer to one that comes later in the file, so a profile is kept in memory.
//!
//! `fields` states the layout, which `read`, `write` and `jsonl` follow. `profile` finds nodes by
//! id, and `graph`, `cliques` and `propagate` compute from them what `check` and `show` need.

mod check;
mod cliques;
pub(crate) mod conform;
mod explain;
mod fields;
mod format;
mod generate;
mod graph;
mod jsonl;
#[cfg(any(test, feature = "oracles"))]
pub(crate) mod oracle;
mod profile;
mod propagate;
mod read;
mod record;
mod scan;
mod show;
#[cfg(test)]
mod tests;
mod words;
mod write;

pub(crate) use self::format::DeepProfile;
pub(crate) use self::record::{Numbered, Version};
pub(crate) use self::show::section_names;
