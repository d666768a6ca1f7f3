//! What threads did on each capability, stored compactly and merged by time.
//!
//! Each capability's list is in order already, so nothing is sorted, and nothing is read twice
//! from the log: a pipe is checked as well as a file.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::io::{self, Read, Seek, SeekFrom};

use tempfile::SpooledTempFile;

use super::mark::Mark;
use crate::io::limits;
use crate::io::relay::WriteBehind;

/// Lists are stored in chunks of this many cells.
const CHUNK: usize = 1024;

/// A stint takes one cell, as differences from the one before, or three if those are large.
type Cell = [u8; 16];

const FINISHES: u32 = 1;
const WIDE: u32 = 2;

/// A stretch in which a thread runs, from one event to another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Stint {
    pub(super) thread: u32,
    pub(super) finishes: bool,
    pub(super) start: u64,
    pub(super) end: u64,
    pub(super) start_offset: u64,
    pub(super) end_offset: u64,
}

impl Stint {
    #[inline]
    pub(super) fn new(thread: u32, start: Mark, end: Mark, finishes: bool) -> Stint {
        Stint {
            thread,
            finishes,
            start: start.time,
            end: end.time,
            start_offset: start.offset,
            end_offset: end.offset,
        }
    }

    #[inline]
    fn head(self) -> u64 {
        u64::from(self.thread) << 32 | u64::from(self.finishes)
    }
}

#[derive(Default)]
pub(super) struct List {
    /// The places in the store of all chunks but the last.
    chunks: Vec<u32>,
    tail: Vec<Cell>,
    last_start: u64,
    last_offset: u64,
}

impl List {
    /// Adds a stint, unless it takes more than one cell or the tail is full.
    #[inline(always)]
    pub(super) fn try_push(&mut self, stint: Stint) -> bool {
        let [wait, length, skip, span] = self.differences(stint);
        let fits =
            (wait | length) >> 32 == 0 && (skip | span) >> 15 == 0 && self.tail.len() < CHUNK;
        if fits {
            self.tail.push(cell(
                stint.head() | skip << 17 | span << 2,
                wait << 32 | length,
            ));
            (self.last_start, self.last_offset) = (stint.start, stint.start_offset);
        }
        fits
    }

    #[inline(always)]
    fn differences(&self, stint: Stint) -> [u64; 4] {
        [
            stint.start.wrapping_sub(self.last_start),
            stint.end.wrapping_sub(stint.start),
            stint.start_offset.wrapping_sub(self.last_offset),
            stint.end_offset.wrapping_sub(stint.start_offset),
        ]
    }
}

#[inline(always)]
fn cell(high: u64, low: u64) -> Cell {
    (u128::from(high) << 64 | u128::from(low)).to_le_bytes()
}

/// A list of stints for each capability.
pub(super) struct Spool {
    lists: Vec<List>,
    store: WriteBehind<SpooledTempFile>,
    stored: u32,
    failure: Option<io::Error>,
}

impl Default for Spool {
    fn default() -> Spool {
        Spool {
            lists: Vec::new(),
            store: WriteBehind::new(SpooledTempFile::new(limits::RUNS_MEMORY)),
            stored: 0,
            failure: None,
        }
    }
}

impl Spool {
    #[inline]
    pub(super) fn list(&mut self, cap: usize) -> &mut List {
        if cap >= self.lists.len() {
            self.lists.resize_with(cap + 1, List::default);
        }
        &mut self.lists[cap]
    }

    #[inline]
    pub(super) fn push(&mut self, cap: usize, stint: Stint) {
        if !self.list(cap).try_push(stint) {
            self.push_wide(cap, stint);
        }
    }

    #[cold]
    fn push_wide(&mut self, cap: usize, stint: Stint) {
        let list = &mut self.lists[cap];
        let [wait, length, skip, span] = list.differences(stint);
        (list.last_start, list.last_offset) = (stint.start, stint.start_offset);
        for cell in [
            cell(stint.head() | u64::from(WIDE), 0),
            cell(wait, length),
            cell(skip, span),
        ] {
            if list.tail.len() == CHUNK {
                if self.failure.is_none() {
                    self.failure = self.store.write(list.tail.as_flattened()).err();
                }
                list.chunks.push(self.stored);
                self.stored += 1;
                list.tail.clear();
            }
            list.tail.push(cell);
        }
    }

    pub(super) fn finish(self) -> io::Result<Stints> {
        self.failure.map_or(Ok(()), Err)?;
        Ok(Stints {
            lists: self.lists,
            store: self.store.finish()?,
        })
    }
}

/// All that was pushed to a [`Spool`].
pub(super) struct Stints {
    lists: Vec<List>,
    store: SpooledTempFile,
}

impl Stints {
    /// How many there are up to the last that has a stint.
    pub(super) fn capabilities(&self) -> usize {
        let last = self.lists.iter().rposition(|list| !list.tail.is_empty());
        last.map_or(0, |last| last + 1)
    }

    /// Whether there are more stints than a few.
    pub(super) fn is_stored(&self) -> bool {
        self.lists.iter().any(|list| !list.chunks.is_empty())
    }

    /// Visits every stint with its capability, by start and then by end.
    pub(super) fn merge(&mut self, mut visit: impl FnMut(usize, &Stint)) -> io::Result<()> {
        let mut readers: Vec<_> = self.lists.iter().map(ListReader::new).collect();
        let mut heads = BinaryHeap::new();
        for (cap, reader) in readers.iter_mut().enumerate() {
            if reader.advance(&mut self.store)? {
                heads.push(Reverse((reader.key(), cap)));
            }
        }
        let mut least = heads.pop();
        while let Some(Reverse((_, cap))) = least {
            let reader = &mut readers[cap];
            let rival = heads
                .peek()
                .map_or((u128::MAX, usize::MAX), |rival| rival.0);
            least = loop {
                visit(cap, &reader.stint);
                if !reader.advance(&mut self.store)? {
                    break heads.pop();
                }
                let head = (reader.key(), cap);
                if head > rival {
                    let rival = heads.peek_mut();
                    break rival.map(|mut rival| std::mem::replace(&mut *rival, Reverse(head)));
                }
            };
        }
        Ok(())
    }
}

struct ListReader<'a> {
    chunks: &'a [u32],
    tail: &'a [Cell],
    cells: Vec<Cell>,
    next: usize,
    stint: Stint,
}

impl<'a> ListReader<'a> {
    fn new(list: &'a List) -> Self {
        ListReader {
            chunks: &list.chunks,
            tail: &list.tail,
            cells: Vec::new(),
            next: 0,
            stint: Stint::default(),
        }
    }

    #[inline]
    fn key(&self) -> u128 {
        u128::from(self.stint.start) << 64 | u128::from(self.stint.end)
    }

    /// Moves to the next stint, and says whether there is one.
    #[inline(always)]
    fn advance(&mut self, store: &mut SpooledTempFile) -> io::Result<bool> {
        let Some((head, times)) = self.cell(store)? else {
            return Ok(false);
        };
        let ((wait, length), (skip, span)) = if head as u32 & WIDE == 0 {
            let offsets = (head >> 17 & 0x7fff, head >> 2 & 0x7fff);
            ((times >> 32, times & 0xffff_ffff), offsets)
        } else {
            let times = self.cell(store)?.unwrap_or_default();
            (times, self.cell(store)?.unwrap_or_default())
        };
        let start = self.stint.start.wrapping_add(wait);
        let start_offset = self.stint.start_offset.wrapping_add(skip);
        self.stint = Stint {
            thread: (head >> 32) as u32,
            finishes: head as u32 & FINISHES != 0,
            start,
            end: start.wrapping_add(length),
            start_offset,
            end_offset: start_offset.wrapping_add(span),
        };
        Ok(true)
    }

    #[inline(always)]
    fn cell(&mut self, store: &mut SpooledTempFile) -> io::Result<Option<(u64, u64)>> {
        if self.next >= self.cells.len() {
            self.refill(store)?;
        }
        let cell = self.cells.get(self.next).copied().map(u128::from_le_bytes);
        self.next += 1;
        Ok(cell.map(|cell| ((cell >> 64) as u64, cell as u64)))
    }

    #[cold]
    fn refill(&mut self, store: &mut SpooledTempFile) -> io::Result<()> {
        self.next = 0;
        let Some(&chunk) = self.chunks.split_off_first() else {
            self.cells = std::mem::take(&mut self.tail).to_vec();
            return Ok(());
        };
        self.cells.resize(CHUNK, Cell::default());
        let size = (CHUNK * size_of::<Cell>()) as u64;
        store.seek(SeekFrom::Start(u64::from(chunk) * size))?;
        store.read_exact(self.cells.as_flattened_mut())
    }
}

#[cfg(test)]
mod tests {
    use super::{Spool, Stint};

    #[test]
    fn merges_like_a_sort_through_the_temporary_file() {
        let mut spool = Spool::default();
        let mut expected = Vec::new();
        for cap in [2, 0, 5] {
            for index in 0..100_000u64 {
                // Now and then a difference that needs the wide form.
                let start = index * (7 + cap as u64) + ((index / 999) << 33);
                let start_offset = index * 40 + ((index / 777) << 20);
                let stint = Stint {
                    thread: u32::MAX - index as u32,
                    finishes: index % 3 == 0,
                    start,
                    end: start + index % 5,
                    start_offset,
                    end_offset: start_offset + index % 40_000,
                };
                spool.push(cap, stint);
                expected.push((cap, stint));
            }
        }
        let mut spool = spool.finish().unwrap();
        assert!(spool.store.is_rolled());
        expected.sort_by_key(|&(cap, stint)| (stint.start, stint.end, cap));
        let mut merged = Vec::new();
        spool
            .merge(|cap, &stint| merged.push((cap, stint)))
            .unwrap();
        assert!(merged == expected);
    }
}
