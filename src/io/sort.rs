//! A stable sort by time in bounded memory: sorted runs in a temporary file, and their merge.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::Range;

use super::cursor::Cursor;
use super::limits;
use super::relay::{CHUNK, Relay, SPARES};

/// Before each item: its time, and its length.
const PREFIX: usize = 12;
/// A GC's backdated end is moved back this far at once, which leaves long runs for the sort.
const NUDGE: usize = 16;

/// Collects items, each a time and some bytes, and gives them back by time. Ties keep their order.
///
/// Once they outgrow its memory, a second thread sorts, stores and merges them.
pub(crate) struct Sorter {
    /// For each of the two batches: the one that is being filled, and the one that is being stored.
    memory: usize,
    batch: Batch,
    spill: Option<Relay<Batch, Runs>>,
}

#[derive(Default)]
struct Batch {
    items: Vec<u8>,
    /// The time of each item, and where it starts.
    index: Vec<(u64, usize)>,
}

/// Sorted batches, one after another.
struct Runs {
    file: BufWriter<File>,
    places: Vec<Range<u64>>,
}

impl Sorter {
    pub(crate) fn new() -> Sorter {
        Sorter::with_memory(limits::SORT_MEMORY)
    }

    fn with_memory(memory: usize) -> Sorter {
        Sorter {
            memory: memory / 2,
            batch: Batch::default(),
            spill: None,
        }
    }

    /// Adds an item whose bytes are `parts` joined.
    #[inline(always)]
    pub(crate) fn push<const N: usize>(&mut self, time: u64, parts: [&[u8]; N]) -> io::Result<()> {
        let Batch { items, index } = &mut self.batch;
        let len: usize = parts.iter().map(|part| part.len()).sum();
        let recent = index.iter().rev().take(NUDGE);
        let later = recent.take_while(|&&(other, _)| other > time).count();
        let place = index.len() - if later < NUDGE { later } else { 0 };
        index.push((time, items.len()));
        if place + 1 < index.len() {
            index[place..].rotate_right(1);
        }
        items.extend_from_slice(&time.to_be_bytes());
        items.extend_from_slice(&(len as u32).to_be_bytes());
        parts.iter().for_each(|part| items.extend_from_slice(part));
        if items.len() + size_of_val(&index[..]) >= self.memory {
            self.spill().map_err(of_storage)
        } else {
            Ok(())
        }
    }

    /// Hands every item to `visit` in order, and leaves the sorter empty.
    pub(crate) fn drain(
        &mut self,
        mut visit: impl FnMut(u64, &[u8]) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut last = std::mem::take(&mut self.batch);
        let Some(spill) = self.spill.take() else {
            return last.drain(|time, item| visit(time, &item[PREFIX..]));
        };
        let merge = spill.finish().and_then(|mut runs| {
            runs.add(&mut last)?;
            drop(last);
            Merge::new(runs, self.memory)
        });
        let spares = vec![Vec::new(); SPARES];
        let mut merged = Relay::start(merge.map_err(of_storage)?, spares, Merge::fill);
        let mut items = Vec::new();
        loop {
            merged.exchange(&mut items).map_err(of_storage)?;
            if items.is_empty() {
                return Ok(());
            }
            let mut rest = &items[..];
            while let Some((time, len)) = prefix(rest) {
                visit(time, &rest[PREFIX..len])?;
                rest = &rest[len..];
            }
        }
    }

    #[cold]
    fn spill(&mut self) -> io::Result<()> {
        let spill = match &mut self.spill {
            Some(spill) => spill,
            none => {
                let file = BufWriter::with_capacity(CHUNK, tempfile::tempfile()?);
                let runs = Runs {
                    file,
                    places: Vec::new(),
                };
                none.insert(Relay::start(runs, [Batch::default()], Runs::add))
            }
        };
        spill.exchange(&mut self.batch)
    }
}

/// Tells a failure of the temporary file from one of the output.
#[cold]
fn of_storage(error: io::Error) -> io::Error {
    io::Error::other(format!(
        "cannot use a temporary file to sort by time; set TMPDIR, or use `--file-order`: {error}"
    ))
}

impl Batch {
    /// Hands `visit` each item in order, with its prefix.
    fn drain(&mut self, mut visit: impl FnMut(u64, &[u8]) -> io::Result<()>) -> io::Result<()> {
        self.index.sort_by_key(|&(time, _)| time);
        for (time, start) in self.index.drain(..) {
            let rest = &self.items[start..];
            visit(time, &rest[..prefix(rest).map_or(0, |(_, len)| len)])?;
        }
        self.items.clear();
        Ok(())
    }
}

impl Runs {
    fn add(&mut self, batch: &mut Batch) -> io::Result<()> {
        let start = self.places.last().map_or(0, |run| run.end);
        self.places.push(start..start + batch.items.len() as u64);
        batch.drain(|_, item| self.file.write_all(item))
    }
}

/// The time and the whole length of the item that `bytes` start with.
#[inline]
fn prefix(bytes: &[u8]) -> Option<(u64, usize)> {
    let mut cursor = Cursor::new(bytes);
    Some((cursor.u64()?, PREFIX + cursor.u32()? as usize))
}

struct Merge {
    file: File,
    runs: Vec<Run>,
    /// The next time in each run, with the run's number, so that earlier runs win ties.
    heads: BinaryHeap<Reverse<(u64, usize)>>,
}

impl Merge {
    fn new(runs: Runs, memory: usize) -> io::Result<Merge> {
        let chunk = (memory / runs.places.len()).clamp(PREFIX, 128 * 1024);
        let start = |unread| Run {
            unread,
            chunk,
            buffer: Vec::new(),
            start: 0,
        };
        let mut merge = Merge {
            file: runs.file.into_inner()?,
            runs: runs.places.into_iter().map(start).collect(),
            heads: BinaryHeap::new(),
        };
        for (number, run) in merge.runs.iter_mut().enumerate() {
            let head = run.peek(&merge.file)?;
            merge
                .heads
                .extend(head.map(|(time, _)| Reverse((time, number))));
        }
        Ok(merge)
    }

    /// Replaces `items` with about a chunk of the next ones, or with none at the end.
    fn fill(&mut self, items: &mut Vec<u8>) -> io::Result<()> {
        items.clear();
        while items.len() < CHUNK
            && let Some(Reverse((_, number))) = self.heads.pop()
        {
            let rival = self
                .heads
                .peek()
                .map_or((u64::MAX, usize::MAX), |&Reverse(rival)| rival);
            let run = &mut self.runs[number];
            while let Some((time, len)) = run.peek(&self.file)? {
                if (time, number) > rival || items.len() >= CHUNK {
                    self.heads.push(Reverse((time, number)));
                    break;
                }
                items.extend_from_slice(&run.buffer[run.start..run.start + len]);
                run.start += len;
            }
        }
        Ok(())
    }
}

struct Run {
    unread: Range<u64>,
    chunk: usize,
    buffer: Vec<u8>,
    start: usize,
}

impl Run {
    /// Makes the next item lie whole at `start`, and returns its time and length.
    #[inline(always)]
    fn peek(&mut self, file: &File) -> io::Result<Option<(u64, usize)>> {
        loop {
            let buffered = &self.buffer[self.start..];
            match prefix(buffered) {
                Some((time, len)) if len <= buffered.len() => return Ok(Some((time, len))),
                _ if self.unread.is_empty() => return Ok(None),
                _ => self.refill(file)?,
            }
        }
    }

    #[cold]
    fn refill(&mut self, mut file: &File) -> io::Result<()> {
        self.buffer.drain(..std::mem::take(&mut self.start));
        let kept = self.buffer.len();
        let count = (self.unread.end - self.unread.start).min(self.chunk as u64);
        self.buffer.resize(kept + count as usize, 0);
        file.seek(SeekFrom::Start(self.unread.start))?;
        self.unread.start += count;
        file.read_exact(&mut self.buffer[kept..])
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::Sorter;

    proptest! {
        #[test]
        fn agrees_with_the_standard_stable_sort(
            items in prop::collection::vec((0..50u64, prop::collection::vec(any::<u8>(), 0..40)), 0..200),
            memory in 1..8000usize,
        ) {
            let mut sorter = Sorter::with_memory(memory);
            for (time, bytes) in &items {
                sorter.push(*time, [bytes]).unwrap();
            }
            let mut sorted = Vec::new();
            sorter.drain(|time, bytes| {
                sorted.push((time, bytes.to_vec()));
                Ok(())
            }).unwrap();

            let mut expected = items;
            expected.sort_by_key(|&(time, _)| time);
            prop_assert_eq!(sorted, expected);
        }
    }
}
