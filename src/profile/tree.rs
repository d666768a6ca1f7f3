//! A tree of cost-centre stacks, from a log's ticks or from a `.prof`.

use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};

use anyhow::{Result, bail};

use crate::escape::Escaped;
use crate::limits;

/// The log keeps this many of a stack's innermost frames.
pub(super) const LOGGED_FRAMES: usize = 255;

/// The runtime's own cost centres that `+RTS -p` neither shows nor counts.
const HIDDEN: [&[u8]; 5] = [b"IDLE", b"GC", b"SYSTEM", b"OVERHEAD_of", b"DONT_CARE"];

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Centre {
    pub(super) label: Vec<u8>,
    pub(super) module: Vec<u8>,
    pub(super) source: Vec<u8>,
}

impl Centre {
    pub(super) fn new(label: &[u8], module: &[u8], source: &[u8]) -> Centre {
        Centre {
            label: label.into(),
            module: module.into(),
            source: source.into(),
        }
    }

    pub(super) fn is_built_in(&self) -> bool {
        self.source == b"<built-in>"
    }
}

impl fmt::Display for Centre {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.is_built_in() && !self.module.is_empty() {
            write!(f, "{}.", Escaped(&self.module))?;
        }
        Escaped(&self.label).fmt(f)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Node {
    pub(super) parent: usize,
    pub(super) centre: usize,
    pub(super) entries: u64,
    pub(super) ticks: u64,
    pub(super) bytes: u64,
}

/// The first node is the root, `MAIN`, and every other comes after its parent. Trees are deep,
/// so nothing here recurses.
#[derive(Debug, Default)]
pub(super) struct Tree {
    pub(super) centres: Vec<Centre>,
    pub(super) nodes: Vec<Node>,
}

impl Tree {
    pub(super) fn add(&mut self, node: Node) -> Result<usize> {
        if self.nodes.len() >= limits::PROFILE_STACKS {
            bail!("it has more than {} stacks", limits::PROFILE_STACKS);
        }
        self.nodes.push(node);
        Ok(self.nodes.len() - 1)
    }

    pub(super) fn centre(&self, node: usize) -> &Centre {
        &self.centres[self.nodes[node].centre]
    }

    pub(super) fn is_hidden(&self, node: usize) -> bool {
        let centre = self.centre(node);
        self.nodes[node].parent == 0 && centre.is_built_in() && HIDDEN.contains(&&centre.label[..])
    }

    /// The node and its ancestors, innermost first and without the root.
    pub(super) fn frames(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&node| Some(self.nodes[node].parent))
            .take_while(|&node| node != 0)
    }

    /// A stack as messages show it, outermost first. A long one loses its middle.
    pub(super) fn path(&self, node: usize) -> String {
        let mut frames: Vec<_> = self.frames(node).chain([0]).collect();
        frames.reverse();
        let join = |frames: &[usize]| {
            let names: Vec<_> = frames
                .iter()
                .map(|&at| self.centre(at).to_string())
                .collect();
            names.join(" > ")
        };
        match frames.len().checked_sub(12) {
            Some(skipped @ 2..) => {
                let (outer, inner) = (join(&frames[..4]), join(&frames[4 + skipped..]));
                format!("{outer} > ({skipped} more) > {inner}")
            }
            _ => join(&frames),
        }
    }

    /// For each centre, a digest of its module and label. Ids and source lines change between builds.
    pub(super) fn names(&self) -> Vec<u64> {
        let name = |centre: &Centre| digest((&centre.module, &centre.label));
        self.centres.iter().map(name).collect()
    }

    /// For each node, the sum of `cost` over it and its descendants.
    pub(super) fn inherited(&self, cost: impl Fn(usize) -> u64) -> Vec<u64> {
        let mut sums: Vec<_> = (0..self.nodes.len()).map(cost).collect();
        for (index, node) in self.nodes.iter().enumerate().skip(1).rev() {
            sums[node.parent] = sums[node.parent].saturating_add(sums[index]);
        }
        sums
    }

    /// Every node with its depth, each before its children, and the costliest child first.
    pub(super) fn outline(&self, inherited: &[u64]) -> Vec<(usize, usize)> {
        let mut children: Vec<_> = (1..self.nodes.len()).collect();
        children.sort_by_key(|&node| (self.nodes[node].parent, inherited[node], !node));
        let mut outline = Vec::with_capacity(self.nodes.len());
        let mut pending = vec![(0, 0)];
        while let Some((node, depth)) = pending.pop() {
            outline.push((node, depth));
            let first = children.partition_point(|&child| self.nodes[child].parent < node);
            let own = children[first..].iter();
            let own = own.take_while(|&&child| self.nodes[child].parent == node);
            pending.extend(own.map(|&child| (child, depth + 1)));
        }
        outline
    }
}

pub(super) fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// The time and allocation of a stack in percent, as a text report rounds them.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shares {
    pub(super) individual: [f64; 2],
    pub(super) inherited: [f64; 2],
}

impl Shares {
    pub(super) const ROUNDING: f64 = 0.05;
}

/// A row of the summary that comes before a text report's tree.
#[derive(Debug)]
pub(super) struct SummaryRow {
    pub(super) centre: Centre,
    /// Of time and of allocation.
    pub(super) shares: [f64; 2],
    /// Ticks and bytes, or zeros if the report has no counts.
    pub(super) counts: [u64; 2],
}

/// What a profile says about its clock.
#[derive(Clone, Copy, Debug)]
pub(super) struct Timing {
    pub(super) seconds: f64,
    pub(super) rounding: f64,
    /// Between two ticks, in whole microseconds.
    pub(super) interval: u64,
    /// Those at the end of the run. JSON has only those at its start, and more may have come.
    pub(super) capabilities: u64,
}

/// A `.prof` file.
#[derive(Debug, Default)]
pub(super) struct Profile {
    pub(super) tree: Tree,
    pub(super) total_ticks: u64,
    pub(super) total_bytes: u64,
    /// By node. JSON has none.
    pub(super) shares: Vec<Shares>,
    /// By node, how far its row is indented. JSON has no rows.
    pub(super) indents: Vec<usize>,
    pub(super) summary: Option<Vec<SummaryRow>>,
    pub(super) timing: Option<Timing>,
    /// Whether the nodes have ticks and bytes, which `+RTS -p` leaves out.
    pub(super) has_counts: bool,
}

impl Profile {
    /// A node's own ticks, and how far rounding may have moved them.
    pub(super) fn ticks(&self, node: usize) -> (f64, f64) {
        if self.has_counts {
            return (self.tree.nodes[node].ticks as f64, 0.0);
        }
        let percent = self.total_ticks as f64 / 100.0;
        let share = self.shares[node].individual[0];
        (share * percent, Shares::ROUNDING * percent)
    }

    pub(super) fn is_text(&self) -> bool {
        !self.shares.is_empty()
    }

    /// Whether it lists every stack, as JSON and `+RTS -pa` do.
    pub(super) fn shows_all(&self) -> bool {
        (0..self.tree.nodes.len()).any(|node| self.tree.is_hidden(node))
    }
}
