//! Builds the call tree of a log's ticks, and names its stacks.

use std::collections::HashMap;

use anyhow::{Result, bail};

use super::tree::{Centre, LOGGED_FRAMES, Node, Tree};
use crate::event::Stack;
use crate::limits;

/// Stands for the outer frames of a stack that the log has cut. It is no 32-bit id.
const CUT: u64 = 1 << 32;

/// The cost centres, and the ticks of each stack.
#[derive(Default)]
pub(super) struct Stacks {
    centres: HashMap<u32, Centre>,
    tree: Tree,
    /// By node, the id of its cost centre, which may not be defined yet.
    ids: Vec<u64>,
    children: HashMap<(usize, u64), usize>,
    /// The nodes of the last stack, outermost first. The next tends to start the same way.
    last: Vec<usize>,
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
        if self.ids.is_empty() {
            self.tree.add(Node::default())?;
            self.ids.push(CUT);
        }
        let cut = (stack.len() == LOGGED_FRAMES).then_some(CUT);
        let frames = cut
            .into_iter()
            .chain(stack.iter().rev().map(|id| id.0.into()));
        let mut parent = 0;
        for (depth, id) in frames.enumerate() {
            if self
                .last
                .get(depth)
                .is_none_or(|&node| self.ids[node] != id)
            {
                let node = *self.children.entry((parent, id)).or_insert(self.ids.len());
                if node == self.ids.len() {
                    self.tree.add(Node {
                        parent,
                        ..Node::default()
                    })?;
                    self.ids.push(id);
                }
                self.last.truncate(depth);
                self.last.push(node);
            }
            parent = self.last[depth];
        }
        self.tree.nodes[parent].ticks += 1;
        Ok(())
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

    pub(super) fn into_tree(mut self) -> Option<Tree> {
        let Tree { centres, nodes } = &mut self.tree;
        centres.push(Centre::new(b"MAIN", b"MAIN", b"<built-in>"));
        let mut places = HashMap::new();
        for (node, &id) in nodes.iter_mut().zip(&self.ids).skip(1) {
            node.centre = *places.entry(id).or_insert_with(|| {
                centres.push(match u32::try_from(id) {
                    Ok(id) => self.centres.remove(&id).unwrap_or_else(|| {
                        Centre::new(format!("<cost centre {id}>").as_bytes(), b"", b"")
                    }),
                    Err(_) => Centre::new(b"...", b"", b"<outer frames, which the log cuts>"),
                });
                centres.len() - 1
            });
        }
        (!nodes.is_empty()).then_some(self.tree)
    }
}
