//! What a fuzz target is made of.

/// One fuzz target.
pub struct Target {
    /// As `cargo fuzz run` takes it.
    pub name: &'static str,
    /// The longest input worth trying.
    pub max_len: usize,
    /// Panics if the code under test gets this input wrong.
    pub check: fn(&[u8]) -> Outcome,
    /// Shows an input to a person.
    pub describe: fn(&[u8]) -> String,
}

/// What became of an input that passed. A fuzzer should build only on those that are `Judged`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// All that the target asserts was compared.
    Judged,
    /// As `Judged`, but the log is so long that its variations would slow the fuzzer down.
    Slow,
    /// The bytes can rightly be read in two ways, so some events were not compared.
    Excused,
}

impl Outcome {
    pub(super) fn judged(log: &[u8]) -> Outcome {
        match log.len() {
            ..0x4000 => Outcome::Judged,
            _ => Outcome::Slow,
        }
    }
}
