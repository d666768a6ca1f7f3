//! What a `.prof` file says, in text or in JSON.

use super::comparison::Comparison;
use super::rounded::Rounded;
use super::tree::{Centre, Tree};

/// The time and allocation of a stack in percent, as a text report rounds them.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shares {
    pub(super) individual: [f64; 2],
    pub(super) inherited: [f64; 2],
    /// How far the stack's row is indented.
    pub(super) indent: usize,
    pub(super) line: u64,
}

impl Shares {
    pub(super) const ROUNDING: f64 = 0.05;
    /// Shares are printed from binary fractions, so a half may round either way.
    pub(super) const TOLERANCE: f64 = Shares::ROUNDING + 1e-6;
}

/// A row of the summary that comes before a text report's tree.
#[derive(Debug)]
pub(super) struct SummaryRow {
    pub(super) centre: Centre,
    /// Of time and of allocation.
    pub(super) shares: [f64; 2],
    /// Ticks and bytes, or zeros if the report has no counts.
    pub(super) counts: [u64; 2],
    pub(super) line: u64,
}

/// What a profile says about its clock.
#[derive(Clone, Copy, Debug)]
pub(super) struct Timing {
    pub(super) seconds: Rounded,
    /// Between two ticks, in whole microseconds.
    pub(super) interval: u64,
    pub(super) capabilities: u64,
    /// Whether those are the capabilities at the end of the run. JSON gives those at its start.
    pub(super) are_final: bool,
    pub(super) line: u64,
}

/// A `.prof` file.
#[derive(Debug, Default)]
pub(super) struct Profile {
    pub(super) tree: Tree,
    pub(super) total_ticks: u64,
    pub(super) total_bytes: u64,
    /// The lines that give those two.
    pub(super) total_lines: [Option<u64>; 2],
    /// By node. JSON has none.
    pub(super) shares: Vec<Shares>,
    pub(super) summary: Option<Vec<SummaryRow>>,
    pub(super) timing: Option<Timing>,
    /// Whether the nodes have ticks and bytes, which `+RTS -p` leaves out.
    pub(super) has_counts: bool,
    /// Whether it gives the interval in milliseconds, as GHC did then.
    pub(super) is_before_7_4: bool,
    /// What is wrong with its text, though it could be read.
    pub(super) faults: Vec<Comparison>,
}

impl Profile {
    /// A node's own ticks. A report without counts has only their share.
    pub(super) fn ticks(&self, node: usize) -> Rounded {
        let percent = self.total_ticks as f64 / 100.0;
        let (value, rounding) = match self.has_counts {
            true => (self.tree.nodes[node].ticks as f64, 0.0),
            false => (
                self.shares[node].individual[0] * percent,
                Shares::ROUNDING * percent,
            ),
        };
        Rounded { value, rounding }
    }

    pub(super) fn is_text(&self) -> bool {
        !self.shares.is_empty()
    }

    /// Whether it lists every stack, as JSON and `+RTS -pa` do.
    pub(super) fn shows_all(&self) -> bool {
        (0..self.tree.nodes.len()).any(|node| self.tree.is_hidden(node))
    }
}
