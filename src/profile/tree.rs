//! A tree of cost-centre stacks, from a `.prof`.

use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};

use anyhow::{Result, bail};

use crate::io::escape::Escaped;
use crate::io::limits;

/// The log keeps this many of a stack's innermost frames.
pub(super) const LOGGED_FRAMES: usize = 255;

/// The label and module of the runtime's own cost centres that `+RTS -p` neither shows nor counts.
const HIDDEN: [(&[u8], &[u8]); 5] = [
    (b"IDLE", b"IDLE"),
    (b"GC", b"GC"),
    (b"SYSTEM", b"SYSTEM"),
    (b"OVERHEAD_of", b"PROFILING"),
    (b"DONT_CARE", b"MAIN"),
];

/// Those of its own that it does show.
const SHOWN: [(&[u8], &[u8]); 2] = [(b"MAIN", b"MAIN"), (b"PINNED", b"SYSTEM")];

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

    /// One from a profile that has no sources, where only the name shows the runtime's own.
    pub(super) fn without_source(label: &[u8], module: &[u8]) -> Centre {
        let is_own = HIDDEN.contains(&(label, module)) || SHOWN.contains(&(label, module));
        Centre::new(label, module, if is_own { b"<built-in>" } else { b"" })
    }

    pub(super) fn is_built_in(&self) -> bool {
        self.source == b"<built-in>"
    }

    pub(super) fn is_hidden(&self) -> bool {
        self.is_built_in() && HIDDEN.contains(&(&self.label, &self.module))
    }

    /// A digest of its module and label. Ids and source lines change between builds.
    pub(super) fn name(&self) -> u64 {
        digest((&self.module, &self.label))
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
    /// Adds a child of `parent`, and returns its index.
    pub(super) fn add(&mut self, parent: usize, node: Node) -> Result<usize> {
        if self.nodes.len() >= limits::PROFILE_STACKS {
            bail!("it has more than {} stacks", limits::PROFILE_STACKS);
        }
        self.nodes.push(Node { parent, ..node });
        Ok(self.nodes.len() - 1)
    }

    pub(super) fn centre(&self, node: usize) -> &Centre {
        &self.centres[self.nodes[node].centre]
    }

    pub(super) fn is_hidden(&self, node: usize) -> bool {
        self.nodes[node].parent == 0 && self.centre(node).is_hidden()
    }

    /// The node and its ancestors, innermost first and without the root.
    pub(super) fn frames(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&node| Some(self.nodes[node].parent))
            .take_while(|&node| node != 0)
    }

    pub(super) fn path(&self, node: usize) -> String {
        let frames: Vec<_> = self.frames(node).chain([0]).collect();
        path(frames.into_iter().rev().map(|frame| self.centre(frame)))
    }

    /// For each centre, its [`Centre::name`].
    pub(super) fn names(&self) -> Vec<u64> {
        self.centres.iter().map(Centre::name).collect()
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

/// A stack as messages show it, outermost first. A long one loses its middle.
pub(super) fn path(frames: impl Iterator<Item = impl fmt::Display>) -> String {
    let frames: Vec<_> = frames.collect();
    let join = |frames: &[_]| Vec::from_iter(frames.iter().map(ToString::to_string)).join(" > ");
    match frames.len().checked_sub(12) {
        Some(skipped @ 2..) => {
            let (outer, inner) = (join(&frames[..4]), join(&frames[4 + skipped..]));
            format!("{outer} > ({skipped} more) > {inner}")
        }
        _ => join(&frames),
    }
}

pub(super) fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
