//! What a field's number or bytes stand for.

/// Each meaning has its own Rust type, so that a capability cannot be taken for a capset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Meaning {
    Capability,
    Capset,
    Thread,
    Task,
    KernelThread,
    OsProcess,
    CostCentre,
    InfoTable,
    TickyCounter,
    StopStatus,
    CapsetType,
    Breakdown,
    EdenMessage,
    EdenProcess,
    EdenMachine,
    EdenPort,
    PerfCounter,
    Conjunction,
    Spark,
    Future,
    StringId,
    Bytes,
    Nanoseconds,
    Text,
    Number,
}

#[cfg(feature = "cli")]
impl Meaning {
    /// Whether such numbers are addresses, which people know in hex.
    #[inline]
    pub(crate) fn is_address(self) -> bool {
        use Meaning::{Conjunction, Future, InfoTable, Task, TickyCounter};
        matches!(self, Task | InfoTable | TickyCounter | Conjunction | Future)
    }

    /// The name that the conformance table uses, such as `kernel-thread`.
    pub(crate) fn name(self) -> String {
        let mut name = String::new();
        for letter in format!("{self:?}").chars() {
            if letter.is_ascii_uppercase() && !name.is_empty() {
                name.push('-');
            }
            name.push(letter.to_ascii_lowercase());
        }
        name
    }
}
