//! What the fuzz targets assert. Not public API: only `fuzz/` and the tests use it.
//!
//! Expected values come from the generator and the table's reader, in `spec/`. The oracles in this
//! folder need only those and the codec, so that their targets build quickly. The others are in
//! `commands/`.

mod ambiguity;
mod chunked;
#[cfg(feature = "cli")]
mod commands;
mod decode;
mod expected;
#[cfg(test)]
mod laws;
#[cfg(all(test, feature = "cli"))]
mod layouts;
#[cfg(all(test, feature = "cli"))]
mod parts;
mod payload_length;
#[cfg(test)]
mod replay;
mod roundtrip;
mod support;
mod target;
mod transcript;
mod writer;

pub use self::target::{Outcome, Target};

/// `docs/fuzzing.md` says what each asserts.
const CODEC: &[Target] = &[
    payload_length::TARGET,
    roundtrip::TARGET,
    decode::TARGET,
    chunked::TARGET,
    writer::TARGET,
];

/// Every target that this build has.
pub fn targets() -> impl Iterator<Item = &'static Target> {
    let all = CODEC.iter();
    #[cfg(feature = "cli")]
    let all = all.chain(commands::TARGETS);
    all
}
