//! Counts a log's ticks by stack, and names its stacks.
//!
//! Stacks are kept as the log has them. Their call tree can have a node for every frame, so it
//! is walked and never built.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use anyhow::{Result, bail};

use super::tree::{self, Centre, LOGGED_FRAMES};
use crate::codec::event::Stack;
use crate::io::limits;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Frame {
    Main,
    /// Stands for the outer frames of a stack that the log has cut.
    Cut,
    Id(u32),
}

impl Frame {
    fn unnamed(self) -> Centre {
        match self {
            Frame::Main => Centre::new(b"MAIN", b"MAIN", b"<built-in>"),
            Frame::Cut => Centre::new(b"...", b"", b"<outer frames, which the log cuts>"),
            Frame::Id(id) => Centre::new(format!("<cost centre {id}>").as_bytes(), b"", b""),
        }
    }
}

/// The cost centres, and the ticks of each stack.
#[derive(Default)]
pub(super) struct Stacks {
    centres: HashMap<u32, Centre>,
    /// The ids whose names a report may not print.
    withheld: HashSet<u32>,
    /// By stack, when it was first seen and its ticks.
    ticks: HashMap<Box<[u32]>, (usize, u64)>,
    memory: usize,
    /// The last stack, kept for its buffer.
    ids: Vec<u32>,
}

/// A stack that has ticks.
#[derive(Clone, Copy)]
pub(super) struct Sampled<'a> {
    /// Outermost first.
    pub(super) ids: &'a [u32],
    pub(super) ticks: u64,
    first_seen: usize,
}

/// A node of the call tree.
pub(super) struct Row {
    pub(super) depth: usize,
    pub(super) frame: Frame,
    pub(super) ticks: u64,
    pub(super) inherited: u64,
}

impl Stacks {
    pub(super) fn define(&mut self, id: u32, centre: Centre) -> Result<()> {
        if self.centres.len() >= limits::PROFILE_STACKS {
            bail!("it has more than {} cost centres", limits::PROFILE_STACKS);
        }
        self.centres.insert(id, centre);
        Ok(())
    }

    pub(super) fn tick(&mut self, stack: Stack<'_>) -> Result<()> {
        self.ids.clear();
        self.ids.extend(stack.iter().rev().map(|id| id.0));
        if let Some((_, ticks)) = self.ticks.get_mut(&self.ids[..]) {
            *ticks += 1;
            return Ok(());
        }
        self.memory += size_of_val(&self.ids[..]) + 2 * size_of::<Sampled<'_>>();
        if self.memory > limits::LOGGED_STACKS {
            let limit = limits::LOGGED_STACKS >> 20;
            bail!("its stacks take more than {limit} MiB");
        }
        let first_seen = self.ticks.len();
        self.ticks.insert(self.ids[..].into(), (first_seen, 1));
        Ok(())
    }

    pub(super) fn has_ticks(&self) -> bool {
        !self.ticks.is_empty()
    }

    /// Every stack, in the order in which they were first seen.
    pub(super) fn sampled(&self) -> Vec<Sampled<'_>> {
        let mut all = Vec::with_capacity(self.ticks.len());
        for (ids, &(first_seen, ticks)) in &self.ticks {
            all.push(Sampled {
                ids,
                ticks,
                first_seen,
            });
        }
        all.sort_unstable_by_key(|stack| stack.first_seen);
        all
    }

    /// Whether `+RTS -p` neither shows nor counts these ticks.
    pub(super) fn is_hidden(&self, stack: &Sampled<'_>) -> bool {
        matches!(stack.ids, [id] if self.centres.get(id).is_some_and(Centre::is_hidden))
    }

    /// Withholds every name except the `known` ones and the runtime's own, such as GC.
    pub(super) fn withhold_all_but(&mut self, known: &HashSet<&Centre>) {
        let all = self.centres.iter();
        let private = all.filter(|(_, centre)| !centre.is_hidden() && !known.contains(centre));
        self.withheld = private.map(|(&id, _)| id).collect();
    }

    pub(super) fn is_withheld(&self, frame: Frame) -> bool {
        matches!(frame, Frame::Id(id) if self.withheld.contains(&id))
    }

    /// A frame with the name that the log gives it, which a comparison must not show.
    pub(super) fn named(&self, frame: Frame) -> Cow<'_, Centre> {
        match frame {
            Frame::Id(id) if self.centres.contains_key(&id) => Cow::Borrowed(&self.centres[&id]),
            _ => Cow::Owned(frame.unnamed()),
        }
    }

    /// A frame with its name, or with its id if the name is withheld.
    pub(super) fn shown(&self, frame: Frame) -> Cow<'_, Centre> {
        match self.is_withheld(frame) {
            true => Cow::Owned(frame.unnamed()),
            false => self.named(frame),
        }
    }

    /// A stack as messages show it.
    pub(super) fn path(&self, stack: &Sampled<'_>) -> String {
        let frames = (0..).map_while(|depth| stack.frame(depth));
        tree::path(frames.map(|frame| self.shown(frame)))
    }

    /// The name that a `.hp` gives a stack, before it shortens it.
    pub(super) fn band_name(&self, stack: Stack<'_>) -> Vec<u8> {
        let mut name = Vec::new();
        for id in stack.iter() {
            match self.centres.get(&id.0) {
                Some(centre) if centre.label == b"CAF" => {
                    name.extend([&centre.module, &b".CAF"[..]].concat());
                }
                Some(centre) => name.extend(centre.label.iter().chain(b"/")),
                None => name.extend(format!("<cost centre {id}>/").bytes()),
            }
            if name.len() > limits::BAND_NAME {
                return [&name[..limits::BAND_NAME], b"..."].concat();
            }
        }
        name.pop_if(|last| *last == b'/');
        match stack.len() {
            0 => name.extend(b"MAIN"),
            LOGGED_FRAMES => name.extend(b"..."),
            _ => {}
        }
        name
    }
}

impl Sampled<'_> {
    /// Whether the log has dropped its outer frames.
    fn is_cut(&self) -> bool {
        self.ids.len() == LOGGED_FRAMES
    }

    fn frame(&self, depth: usize) -> Option<Frame> {
        match (depth, self.is_cut()) {
            (0, _) => Some(Frame::Main),
            (1, true) => Some(Frame::Cut),
            (_, true) => self.ids.get(depth - 2).copied().map(Frame::Id),
            (_, false) => self.ids.get(depth - 1).copied().map(Frame::Id),
        }
    }
}

pub(super) fn total(stacks: &[Sampled<'_>]) -> u64 {
    stacks.iter().map(|stack| stack.ticks).sum()
}

/// The call tree of `stacks`: each node before its children, and the costliest child first.
pub(super) fn outline(stacks: &mut [Sampled<'_>]) -> impl Iterator<Item = Row> + Clone {
    // Now the stacks under any node are neighbours, and the node's own comes first.
    stacks.sort_unstable_by_key(|stack| (stack.is_cut(), stack.ids));
    let mut pending = vec![(0, &*stacks)];
    std::iter::from_fn(move || {
        let (depth, group) = pending.pop()?;
        let next = |stack: &Sampled<'_>| stack.frame(depth + 1);
        let (own, deeper) = group.split_at(group.partition_point(|stack| next(stack).is_none()));
        let start = pending.len();
        let children = deeper.chunk_by(|one, two| next(one) == next(two));
        pending.extend(children.map(|child| (depth + 1, child)));
        pending[start..].sort_by_cached_key(|(_, child)| {
            let first_seen = child.iter().map(|stack| stack.first_seen).min();
            (total(child), Reverse(first_seen))
        });
        let frame = group.first().and_then(|stack| stack.frame(depth));
        Some(Row {
            depth,
            frame: frame.unwrap_or(Frame::Main),
            ticks: total(own),
            inherited: total(group),
        })
    })
}
