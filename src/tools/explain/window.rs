//! Chooses the records to explain, from those of a file as they go by.

use std::collections::VecDeque;

use anyhow::{Result, ensure};

use crate::io::words::counted;

/// The part of a file to explain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Focus {
    Header,
    /// The record that contains `offset`, and `context` records on either side.
    Around {
        offset: u64,
        context: usize,
    },
    /// All that follows the header. This is for small files.
    Records,
}

impl Focus {
    /// The offset that was asked for.
    pub(crate) fn offset(self) -> Option<u64> {
        match self {
            Focus::Around { offset, .. } => Some(offset),
            Focus::Header | Focus::Records => None,
        }
    }
}

/// Keeps the items around the offset in focus, or all of them if there is no such offset.
pub(crate) struct Window<T> {
    focus: Focus,
    items: VecDeque<T>,
    /// How many of them end after the offset.
    after: usize,
}

impl<T> Window<T> {
    pub(crate) fn new(focus: Focus) -> Self {
        Window {
            focus,
            items: VecDeque::new(),
            after: 0,
        }
    }

    pub(crate) fn is_full(&self) -> bool {
        matches!(self.focus, Focus::Around { context, .. } if self.after > context)
    }

    /// Adds an item whose bytes stop at `end`, if it has any. Returns one that is no longer needed.
    #[inline]
    pub(crate) fn push(&mut self, end: Option<u64>, item: T) -> Option<T> {
        if self.is_full() {
            return Some(item);
        }
        let mut dropped = None;
        if let Focus::Around { offset, context } = self.focus {
            self.after += usize::from(end.is_some_and(|end| end > offset));
            if context == 0 || (self.after == 0 && self.items.len() == context) {
                dropped = self.items.pop_front();
            }
        }
        self.items.push_back(item);
        dropped
    }

    /// The items to show, after `size` bytes of the file have been read.
    pub(crate) fn finish(self, size: u64) -> Result<VecDeque<T>> {
        let (offset, bytes) = (self.focus.offset().unwrap_or(0), counted(size, "byte"));
        ensure!(
            offset <= size,
            "offset {offset} is past the end: there are {bytes}"
        );
        Ok(self.items)
    }
}
