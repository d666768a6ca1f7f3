//! Mercury's deep profiles: `Deep.data`, versions 8 and 9.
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
//! References point both ways in the file, so a profile is held in memory.

mod check;
pub(crate) mod conform;
mod convert;
mod explain;
mod generate;
mod graph;
mod jsonl;
mod load;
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
mod write;

pub(crate) use self::check::check;
pub(crate) use self::explain::explain;
pub(crate) use self::generate::generate;
pub(crate) use self::jsonl::{decode, encode};
pub(crate) use self::load::Loaded;
pub(crate) use self::record::{Numbered, Version};
pub(crate) use self::show::{Section, Selection, show};

/// The format's name in reports and in JSON Lines.
pub(crate) const FORMAT: &str = "mercury-deep";

/// A number from a profile, for a message. The runtime counts in 32 bits, and what needs over five
/// bytes may be text that damage has made read as a number.
fn figure(number: u64, show: impl FnOnce(u64) -> String) -> String {
    match number >> 35 {
        0 => show(number),
        _ => crate::tools::harmless::HIDDEN.into(),
    }
}

fn too_large() -> String {
    format!(
        "the deep profile is larger than the limit of {} MiB",
        crate::io::limits::DEEP_PROFILE >> 20
    )
}

/// Whether a file that starts with `head` is a deep profile, perhaps one cut within its first line.
pub(crate) fn is_profile(head: &[u8]) -> bool {
    let prefix = record::ID_PREFIX.as_bytes();
    head.starts_with(b"Mercury d") && prefix.starts_with(&head[..head.len().min(prefix.len())])
}
