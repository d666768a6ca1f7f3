//! When each thread ran on each capability, stored compactly to be merged by time.
//!
//! Each capability's list is in order already, so nothing is sorted, and nothing is read twice
//! from the log: a pipe is checked as well as a file.

use std::cell::RefCell;
use std::io::{self, Read, Seek, SeekFrom};

use tempfile::SpooledTempFile;

use super::event_ref::EventRef;
use crate::codec::event::Kind;
use crate::io::limits;
use crate::io::merge::{Item, Merge, Places};
use crate::io::relay::WriteBehind;

/// A list is stored whenever it has about this many cells.
const CELLS: usize = 1024;
const PIECE: usize = CELLS * size_of::<Cell>();

/// A run is stored as its [differences](List::differences) from the run before. From the top bit,
/// a cell has the thread (32 bits), the two differences in bytes (15 each), the two flags, and the
/// two differences in time (32 each). Differences that do not fit take two more cells.
type Cell = [u8; 16];

// The flags in a run's first cell.
const FINISHES: u64 = 1;
const WIDE: u64 = 2;

/// A thread's run from RUN_THREAD to STOP_THREAD. Its creation is stored as a run of no length.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Run {
    pub(super) thread: u32,
    /// Whether the thread stops because it has finished.
    pub(super) finishes: bool,
    pub(super) start: u64,
    pub(super) end: u64,
    pub(super) start_offset: u64,
    pub(super) end_offset: u64,
}

impl Run {
    #[inline]
    pub(super) fn new(thread: u32, start: EventRef, end: EventRef, finishes: bool) -> Run {
        Run {
            thread,
            finishes,
            start: start.time,
            end: end.time,
            start_offset: start.offset,
            end_offset: end.offset,
        }
    }

    pub(super) fn start_event(&self, kind: Kind) -> EventRef {
        EventRef::new(kind, self.start_offset, self.start)
    }

    pub(super) fn stop_event(&self) -> EventRef {
        EventRef::new(Kind::StopThread, self.end_offset, self.end)
    }

    fn head(&self) -> u64 {
        u64::from(self.thread) << 32 | u64::from(self.finishes)
    }
}

impl Item for Run {
    #[inline(always)]
    fn decode_next(&mut self, bytes: &[u8]) -> Option<usize> {
        let (cells, _) = bytes.as_chunks();
        let (head, times) = halves(cells.first()?);
        let ((wait, length), (skip, span), count) = if head & WIDE == 0 {
            let offsets = (head >> 17 & 0x7fff, head >> 2 & 0x7fff);
            ((times >> 32, times & 0xffff_ffff), offsets, 1)
        } else {
            (halves(cells.get(1)?), halves(cells.get(2)?), 3)
        };
        let start = self.start.wrapping_add(wait);
        let start_offset = self.start_offset.wrapping_add(skip);
        *self = Run {
            thread: (head >> 32) as u32,
            finishes: head & FINISHES != 0,
            start,
            end: start.wrapping_add(length),
            start_offset,
            end_offset: start_offset.wrapping_add(span),
        };
        Some(count * size_of::<Cell>())
    }

    fn time(&self) -> u128 {
        u128::from(self.start) << 64 | u128::from(self.end)
    }
}

fn cell(high: u64, low: u64) -> Cell {
    (u128::from(high) << 64 | u128::from(low)).to_le_bytes()
}

fn halves(cell: &Cell) -> (u64, u64) {
    let whole = u128::from_le_bytes(*cell);
    ((whole >> 64) as u64, whole as u64)
}

/// The runs of one capability.
#[derive(Default)]
pub(super) struct List {
    stored: Places,
    /// The cells that are not stored yet.
    tail: Vec<Cell>,
    last_start: u64,
    last_offset: u64,
}

impl List {
    /// Adds a run, unless it takes more than one cell or the tail is full.
    #[inline(always)]
    pub(super) fn try_push(&mut self, run: Run) -> bool {
        let [wait, length, skip, span] = self.differences(run);
        let fits =
            (wait | length) >> 32 == 0 && (skip | span) >> 15 == 0 && self.tail.len() < CELLS;
        if fits {
            let head = run.head() | skip << 17 | span << 2;
            self.tail.push(cell(head, wait << 32 | length));
            (self.last_start, self.last_offset) = (run.start, run.start_offset);
        }
        fits
    }

    /// The time since the last run's start and the run's own length, then the same in bytes.
    #[inline]
    fn differences(&self, run: Run) -> [u64; 4] {
        [
            run.start.wrapping_sub(self.last_start),
            run.end.wrapping_sub(run.start),
            run.start_offset.wrapping_sub(self.last_offset),
            run.end_offset.wrapping_sub(run.start_offset),
        ]
    }
}

/// A list of runs for each capability, in memory at first and then in a temporary file.
pub(super) struct RunLists {
    lists: Vec<List>,
    file: WriteBehind<SpooledTempFile>,
    /// The length of the file, or the first failure to write it.
    written: io::Result<u64>,
}

impl Default for RunLists {
    fn default() -> RunLists {
        RunLists {
            lists: Vec::new(),
            file: WriteBehind::new(SpooledTempFile::new(limits::RUNS_MEMORY)),
            written: Ok(0),
        }
    }
}

impl RunLists {
    #[inline]
    pub(super) fn list(&mut self, cap: usize) -> &mut List {
        if cap >= self.lists.len() {
            self.lists.resize_with(cap + 1, List::default);
        }
        &mut self.lists[cap]
    }

    #[inline]
    pub(super) fn push(&mut self, cap: usize, run: Run) {
        if !self.list(cap).try_push(run) {
            self.push_wide(cap, run);
        }
    }

    #[cold]
    fn push_wide(&mut self, cap: usize, run: Run) {
        if self.lists[cap].tail.len() + 3 > CELLS {
            self.store_tail(cap);
        }
        let list = &mut self.lists[cap];
        let [wait, length, skip, span] = list.differences(run);
        let head = cell(run.head() | WIDE, 0);
        let cells = [head, cell(wait, length), cell(skip, span)];
        list.tail.extend(cells);
        (list.last_start, list.last_offset) = (run.start, run.start_offset);
    }

    fn store_tail(&mut self, cap: usize) {
        let List { stored, tail, .. } = &mut self.lists[cap];
        if let (Ok(start), false) = (&self.written, tail.is_empty()) {
            let end = start + size_of_val(&tail[..]) as u64;
            stored.push_back(*start..end);
            self.written = self.file.write(tail.as_flattened()).map(|()| end);
        }
        tail.clear();
    }

    pub(super) fn finish(mut self) -> io::Result<StoredRuns> {
        (0..self.lists.len()).for_each(|cap| self.store_tail(cap));
        while self.lists.pop_if(|list| list.stored.is_empty()).is_some() {}
        Ok(StoredRuns {
            are_many: self.written? > PIECE as u64,
            lists: self.lists.into_iter().map(|list| list.stored).collect(),
            file: RefCell::new(self.file.finish()?),
        })
    }
}

/// All that was pushed to [`RunLists`].
pub(super) struct StoredRuns {
    /// Whether they are worth starting a thread for.
    pub(super) are_many: bool,
    lists: Vec<Places>,
    /// Shared, so that [`StoredRuns::find`] can be called during a merge.
    file: RefCell<SpooledTempFile>,
}

impl StoredRuns {
    /// The number of capabilities, up to the last that has a run.
    pub(super) fn capabilities(&self) -> usize {
        self.lists.len()
    }

    /// Visits every run with its capability, by start and then by end.
    #[inline]
    pub(super) fn merge(&self, mut visit: impl FnMut(usize, &Run)) -> io::Result<()> {
        let read_at = |offset, buffer: &mut [u8]| {
            let mut file = self.file.borrow_mut();
            file.seek(SeekFrom::Start(offset))?;
            file.read_exact(buffer)
        };
        Merge::new(self.lists.clone(), PIECE, read_at)?.take_while(|cap, run, _| {
            visit(cap, run);
            true
        })
    }

    /// The earliest run that is `wanted`, if the file can be read.
    pub(super) fn find(&self, wanted: impl Fn(&Run) -> bool) -> Option<Run> {
        let mut found = None;
        let merged = self.merge(|_, run| found = found.or(Some(*run).filter(&wanted)));
        merged.ok().and(found)
    }
}

#[cfg(test)]
mod tests {
    use super::{Run, RunLists};

    #[test]
    fn merges_like_a_sort_through_the_temporary_file() {
        let mut lists = RunLists::default();
        let mut expected = Vec::new();
        for cap in [2, 0, 5] {
            for index in 0..100_000u64 {
                // Now and then a difference that needs the wide form.
                let start = index * (7 + cap as u64) + ((index / 999) << 33);
                let start_offset = index * 40 + ((index / 777) << 20);
                let run = Run {
                    thread: u32::MAX - index as u32,
                    finishes: index % 3 == 0,
                    start,
                    end: start + index % 5,
                    start_offset,
                    end_offset: start_offset + index % 40_000,
                };
                lists.push(cap, run);
                expected.push((cap, run));
            }
        }
        let lists = lists.finish().unwrap();
        assert!(lists.file.borrow().is_rolled());
        expected.sort_by_key(|&(cap, run)| (run.start, run.end, cap));
        let mut merged = Vec::new();
        lists.merge(|cap, &run| merged.push((cap, run))).unwrap();
        assert!(merged == expected);
    }
}
