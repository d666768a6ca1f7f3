//! JSON Lines, the text form of a profile. `docs/mercury.md` is its specification.

mod decode;
mod encode;

pub(crate) use decode::decode;
pub(crate) use encode::{Encoded, encode};
