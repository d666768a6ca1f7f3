//! A stable sort by time in bounded memory: sorted runs in a temporary file, and their merge.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::Range;

use crate::limits;
use crate::wire::Cursor;

/// Before each item: its time, and its length.
const PREFIX: usize = 12;
/// A GC's backdated end is moved back this far at once, which leaves long runs for the sort.
const NUDGE: usize = 16;

/// Collects items, each a time and some bytes, and gives them back by time. Ties keep their order.
pub(crate) struct Sorter {
    memory: usize,
    items: Vec<u8>,
    /// The time of each item, and where it starts.
    index: Vec<(u64, usize)>,
    spill: Option<File>,
    runs: Vec<Range<u64>>,
}

impl Sorter {
    pub(crate) fn new() -> Sorter {
        Sorter::with_memory(limits::SORT_MEMORY)
    }

    fn with_memory(memory: usize) -> Sorter {
        Sorter {
            memory,
            items: Vec::new(),
            index: Vec::new(),
            spill: None,
            runs: Vec::new(),
        }
    }

    /// Adds an item whose bytes are `parts` joined.
    #[inline(always)]
    pub(crate) fn push<const N: usize>(&mut self, time: u64, parts: [&[u8]; N]) -> io::Result<()> {
        let len: usize = parts.iter().map(|part| part.len()).sum();
        let later = self
            .index
            .iter()
            .rev()
            .take(NUDGE)
            .take_while(|&&(other, _)| other > time)
            .count();
        let place = self.index.len() - if later < NUDGE { later } else { 0 };
        self.index.push((time, self.items.len()));
        if place + 1 < self.index.len() {
            self.index[place..].rotate_right(1);
        }
        self.items.extend_from_slice(&time.to_be_bytes());
        self.items.extend_from_slice(&(len as u32).to_be_bytes());
        parts
            .iter()
            .for_each(|part| self.items.extend_from_slice(part));
        if self.items.len() + size_of_val(&self.index[..]) >= self.memory {
            self.spill()
        } else {
            Ok(())
        }
    }

    /// Hands every item to `visit` in order, and leaves the sorter empty.
    pub(crate) fn drain<E: From<io::Error>>(
        &mut self,
        mut visit: impl FnMut(u64, &[u8]) -> Result<(), E>,
    ) -> Result<(), E> {
        if self.spill.is_none() {
            self.index.sort_by_key(|&(time, _)| time);
            let result = self
                .index
                .drain(..)
                .try_for_each(|(time, start)| visit(time, &item_at(&self.items, start)[PREFIX..]));
            self.items.clear();
            return result;
        }
        self.spill()?;
        match std::mem::replace(self, Sorter::with_memory(self.memory)) {
            Sorter {
                spill: Some(file),
                runs,
                memory,
                items,
                index,
            } => {
                drop((items, index));
                merge(&file, &runs, memory, visit)
            }
            _ => Ok(()),
        }
    }

    #[cold]
    fn spill(&mut self) -> io::Result<()> {
        let file = match &mut self.spill {
            Some(file) => file,
            none => none.insert(tempfile::tempfile()?),
        };
        let start = self.runs.last().map_or(0, |run| run.end);
        self.runs.push(start..start + self.items.len() as u64);
        self.index.sort_by_key(|&(time, _)| time);
        let mut out = BufWriter::with_capacity(256 * 1024, file);
        self.index
            .drain(..)
            .try_for_each(|(_, start)| out.write_all(item_at(&self.items, start)))?;
        self.items.clear();
        out.flush()
    }
}

/// The time and the whole length of the item that `bytes` start with.
#[inline]
fn prefix(bytes: &[u8]) -> Option<(u64, usize)> {
    let mut cursor = Cursor::new(bytes);
    Some((cursor.u64()?, PREFIX + cursor.u32()? as usize))
}

#[inline]
fn item_at(items: &[u8], start: usize) -> &[u8] {
    let rest = &items[start..];
    &rest[..prefix(rest).map_or(0, |(_, len)| len)]
}

fn merge<E: From<io::Error>>(
    file: &File,
    runs: &[Range<u64>],
    memory: usize,
    mut visit: impl FnMut(u64, &[u8]) -> Result<(), E>,
) -> Result<(), E> {
    let chunk = (memory / runs.len()).clamp(PREFIX, 128 * 1024);
    let mut runs: Vec<_> = runs
        .iter()
        .map(|unread| Run {
            file,
            unread: unread.clone(),
            chunk,
            buffer: Vec::new(),
            start: 0,
        })
        .collect();
    // Earlier runs win ties.
    let mut heads = BinaryHeap::new();
    for (number, run) in runs.iter_mut().enumerate() {
        heads.extend(run.peek()?.map(|(time, _)| Reverse((time, number))));
    }
    while let Some(Reverse((_, number))) = heads.pop() {
        let rival = heads
            .peek()
            .map_or((u64::MAX, usize::MAX), |&Reverse(rival)| rival);
        let run = &mut runs[number];
        while let Some((time, len)) = run.peek()? {
            if (time, number) > rival {
                heads.push(Reverse((time, number)));
                break;
            }
            visit(time, &run.buffer[run.start + PREFIX..run.start + len])?;
            run.start += len;
        }
    }
    Ok(())
}

struct Run<'a> {
    file: &'a File,
    unread: Range<u64>,
    chunk: usize,
    buffer: Vec<u8>,
    start: usize,
}

impl Run<'_> {
    /// Makes the next item lie whole at `start`, and returns its time and length.
    #[inline(always)]
    fn peek(&mut self) -> io::Result<Option<(u64, usize)>> {
        loop {
            let buffered = &self.buffer[self.start..];
            match prefix(buffered) {
                Some((time, len)) if len <= buffered.len() => return Ok(Some((time, len))),
                _ if self.unread.is_empty() => return Ok(None),
                _ => self.refill()?,
            }
        }
    }

    #[cold]
    fn refill(&mut self) -> io::Result<()> {
        self.buffer.drain(..std::mem::take(&mut self.start));
        let kept = self.buffer.len();
        let count = (self.unread.end - self.unread.start).min(self.chunk as u64);
        self.buffer.resize(kept + count as usize, 0);
        self.file.seek(SeekFrom::Start(self.unread.start))?;
        self.unread.start += count;
        self.file.read_exact(&mut self.buffer[kept..])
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
                Ok::<(), std::io::Error>(())
            }).unwrap();

            let mut expected = items;
            expected.sort_by_key(|&(time, _)| time);
            prop_assert_eq!(sorted, expected);
        }
    }
}
