//! A stable sort by time in bounded memory: batches are sorted, stored in a file, and merged.

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};

use super::cursor::Cursor;
use super::limits;
use super::merge::{Item, Merge, Places};
use super::relay::{CHUNK, Relay, SPARES};

/// The size of the length that is stored before each item.
const PREFIX: usize = size_of::<u32>();
/// An item that is at most this many places late, such as the backdated end of a collection, is
/// put in its place at once. That leaves long sorted stretches, on which the sort is fast.
const NEARBY: usize = 16;

/// Collects items and gives them back by time. Ties keep their order. An item is any bytes that
/// have their time, as a big-endian `u64`, at the index `TIME_AT`.
///
/// Once they outgrow its memory, a second thread sorts, stores and merges them.
pub(crate) struct Sorter<const TIME_AT: usize> {
    /// For each of the two batches: the one that is being filled, and the one that is being stored.
    memory: usize,
    batch: Batch,
    spill: Option<Relay<Batch, Stored>>,
}

#[derive(Default)]
struct Batch {
    items: Vec<u8>,
    /// The time of each item, and where it starts.
    index: Vec<(u64, usize)>,
}

/// Sorted batches, one after another.
struct Stored {
    file: BufWriter<File>,
    places: Vec<Places>,
}

impl<const TIME_AT: usize> Sorter<TIME_AT> {
    pub(crate) fn new() -> Self {
        Sorter::with_memory(limits::SORT_MEMORY)
    }

    fn with_memory(memory: usize) -> Self {
        Sorter {
            memory: memory / 2,
            batch: Batch::default(),
            spill: None,
        }
    }

    /// Adds an item of this `time`, whose bytes are `parts` joined.
    #[inline(always)]
    pub(crate) fn push<const N: usize>(&mut self, time: u64, parts: [&[u8]; N]) -> io::Result<()> {
        let Batch { items, index } = &mut self.batch;
        let len: usize = parts.iter().map(|part| part.len()).sum();
        let recent = index.iter().rev().take(NEARBY);
        let later = recent.take_while(|&&(other, _)| other > time).count();
        let place = index.len() - if later < NEARBY { later } else { 0 };
        index.push((time, items.len()));
        if place + 1 < index.len() {
            index[place..].rotate_right(1);
        }
        items.extend_from_slice(&(len as u32).to_be_bytes());
        for part in parts {
            items.extend_from_slice(part);
        }
        if items.len() + size_of_val(&index[..]) >= self.memory {
            self.spill().map_err(storage_error)
        } else {
            Ok(())
        }
    }

    /// Hands every item to `visit` in order, and leaves the sorter empty.
    pub(crate) fn drain(
        &mut self,
        mut visit: impl FnMut(&[u8]) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut last = std::mem::take(&mut self.batch);
        let Some(spill) = self.spill.take() else {
            return last.drain(|item| visit(&item[PREFIX..]));
        };
        let merge = spill.finish().and_then(|mut stored| {
            stored.add(&mut last)?;
            drop(last);
            let piece = (self.memory / stored.places.len()).clamp(16, 128 * 1024);
            let mut file = stored.file.into_inner()?;
            Merge::new(stored.places, piece, move |offset, buffer: &mut [u8]| {
                file.seek(SeekFrom::Start(offset))?;
                file.read_exact(buffer)
            })
        });
        let (merge, spares) = (merge.map_err(storage_error)?, vec![Vec::new(); SPARES]);
        let mut merged = Relay::start(merge, spares, |merge, items| {
            items.clear();
            merge.take_while(|_, _: &Time<TIME_AT>, item| {
                let has_room = items.len() < CHUNK;
                if has_room {
                    items.extend_from_slice(item);
                }
                has_room
            })
        });
        let mut items = Vec::new();
        loop {
            merged.exchange(&mut items).map_err(storage_error)?;
            if items.is_empty() {
                return Ok(());
            }
            let mut rest = &items[..];
            while let Some(item) = first_item(rest) {
                visit(&item[PREFIX..])?;
                rest = &rest[item.len()..];
            }
        }
    }

    #[cold]
    fn spill(&mut self) -> io::Result<()> {
        let spill = match &mut self.spill {
            Some(spill) => spill,
            none => {
                let file = BufWriter::with_capacity(CHUNK, tempfile::tempfile()?);
                let places = Vec::new();
                let stored = Stored { file, places };
                none.insert(Relay::start(stored, [Batch::default()], Stored::add))
            }
        };
        spill.exchange(&mut self.batch)
    }
}

/// Says that it was the temporary file that failed, and not the output.
#[cold]
fn storage_error(error: io::Error) -> io::Error {
    io::Error::other(format!(
        "cannot use a temporary file to sort by time; set TMPDIR, or use `--file-order`: {error}"
    ))
}

impl Batch {
    /// Hands `visit` each item in order, with its prefix.
    fn drain(&mut self, mut visit: impl FnMut(&[u8]) -> io::Result<()>) -> io::Result<()> {
        self.index.sort_by_key(|&(time, _)| time);
        for (_, start) in self.index.drain(..) {
            visit(first_item(&self.items[start..]).expect("the batch has it whole"))?;
        }
        self.items.clear();
        Ok(())
    }
}

impl Stored {
    fn add(&mut self, batch: &mut Batch) -> io::Result<()> {
        let start = self.file.stream_position()?;
        let place = start..start + batch.items.len() as u64;
        self.places.push(Places::from([place]));
        batch.drain(|item| self.file.write_all(item))
    }
}

/// The item that `bytes` start with, including its prefix, if they have all of it.
#[inline]
fn first_item(bytes: &[u8]) -> Option<&[u8]> {
    bytes.get(..PREFIX + Cursor::new(bytes).u32()? as usize)
}

/// All that the merge needs to know of an item.
#[derive(Default)]
struct Time<const AT: usize>(u64);

impl<const AT: usize> Item for Time<AT> {
    #[inline]
    fn decode_next(&mut self, bytes: &[u8]) -> Option<usize> {
        let item = first_item(bytes)?;
        self.0 = Cursor::new(&item[PREFIX + AT..]).u64()?;
        Some(item.len())
    }

    fn time(&self) -> u128 {
        self.0.into()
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
            let mut sorter = Sorter::<1>::with_memory(memory);
            for (time, bytes) in &items {
                sorter.push(*time, [b"x", &time.to_be_bytes(), bytes]).unwrap();
            }
            let mut sorted = Vec::new();
            sorter.drain(|item| {
                let (time, bytes) = item[1..].split_first_chunk().unwrap();
                sorted.push((u64::from_be_bytes(*time), bytes.to_vec()));
                Ok(())
            }).unwrap();

            let mut expected = items;
            expected.sort_by_key(|&(time, _)| time);
            prop_assert_eq!(sorted, expected);
        }
    }
}
