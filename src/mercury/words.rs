//! Wording that several messages share.

use super::record::{NodeKind, Numbered};
use crate::io::limits;
use crate::tools::harmless::HIDDEN;

/// Formats a number with `show`, unless it is so large that it may be private text, read as a
/// number because of damage. The runtime counts in 32 bits, which take five bytes at most.
pub(super) fn unless_private(number: u64, show: impl FnOnce(u64) -> String) -> String {
    match number >> 35 {
        0 => show(number),
        _ => HIDDEN.into(),
    }
}

/// The name of a node, such as `csd115`.
pub(super) fn node(kind: NodeKind, id: u64) -> String {
    format!("{}{}", kind.name(), unless_private(id, |id| id.to_string()))
}

pub(super) fn too_large() -> String {
    let limit = limits::DEEP_PROFILE >> 20;
    format!("the deep profile is larger than the limit of {limit} MiB")
}
