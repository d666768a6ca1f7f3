//! Merges lists that are each in order of time, and that lie in pieces in one temporary file.
//!
//! `show` uses it for sorted batches of events, and `check` for each capability's runs of threads.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::io;
use std::ops::Range;

/// The decoded form of an item. Decoding starts from the item before, so that a list can store
/// differences.
pub(crate) trait Item: Default {
    /// Moves on to the item that `bytes` start with, and returns its length. If they do not have
    /// all of it, it changes nothing and returns `None`.
    fn decode_next(&mut self, bytes: &[u8]) -> Option<usize>;

    /// Items are merged in order of this.
    fn time(&self) -> u128;
}

/// The parts of the file that make up one list, in order.
pub(crate) type Places = VecDeque<Range<u64>>;

/// A function that fills a buffer from an offset of the file.
pub(crate) trait ReadAt: FnMut(u64, &mut [u8]) -> io::Result<()> {}

impl<F: FnMut(u64, &mut [u8]) -> io::Result<()>> ReadAt for F {}

/// A merge in progress. Of items with the same time, that of the earlier list comes first.
pub(crate) struct Merge<T, R> {
    read_at: R,
    lists: Vec<List<T>>,
    /// The next time in each list that has one, with the list's number.
    heads: BinaryHeap<Reverse<(u128, usize)>>,
}

impl<T: Item, R: ReadAt> Merge<T, R> {
    /// Each list is read `piece` bytes at a time.
    pub(crate) fn new(places: Vec<Places>, piece: usize, mut read_at: R) -> io::Result<Self> {
        let (mut lists, mut heads) = (Vec::new(), BinaryHeap::new());
        for unread in places {
            let mut list = List::<T> {
                unread,
                piece,
                ..List::default()
            };
            if list.advance(&mut read_at)? {
                heads.push(Reverse((list.item.time(), lists.len())));
            }
            lists.push(list);
        }
        Ok(Merge {
            read_at,
            lists,
            heads,
        })
    }

    /// Offers `take` each item in order, with the number of its list and its bytes. At the first
    /// that is not taken it stops, and the next call starts there.
    #[inline]
    pub(crate) fn take_while(
        &mut self,
        mut take: impl FnMut(usize, &T, &[u8]) -> bool,
    ) -> io::Result<()> {
        let mut first = self.heads.pop();
        while let Some(Reverse((_, number))) = first {
            let list = &mut self.lists[number];
            // Neighbours often come from one list, so the heap is left alone up to this time.
            let until = match self.heads.peek() {
                Some(&Reverse((time, other))) => time - u128::from(other < number),
                None => u128::MAX,
            };
            first = loop {
                let bytes = list.buffer.get(list.place.clone()).unwrap_or_default();
                if !take(number, &list.item, bytes) {
                    self.heads.push(Reverse((list.item.time(), number)));
                    return Ok(());
                }
                if !list.advance(&mut self.read_at)? {
                    break self.heads.pop();
                }
                let head = (list.item.time(), number);
                if head.0 > until {
                    let top = self.heads.peek_mut();
                    break top.map(|mut top| std::mem::replace(&mut *top, Reverse(head)));
                }
            };
        }
        Ok(())
    }
}

#[derive(Default)]
struct List<T> {
    unread: Places,
    piece: usize,
    buffer: Vec<u8>,
    /// The list's next item, and its place in the buffer.
    item: T,
    place: Range<usize>,
}

impl<T: Item> List<T> {
    /// Moves to the next item, and says whether there is one.
    #[inline(always)]
    fn advance(&mut self, read_at: &mut impl ReadAt) -> io::Result<bool> {
        loop {
            let start = self.place.end;
            if let Some(len) = self.item.decode_next(&self.buffer[start..]) {
                self.place = start..start + len;
                return Ok(true);
            }
            let Some((offset, room)) = self.make_room() else {
                return Ok(false);
            };
            read_at(offset, room)?;
        }
    }

    /// Drops the items that were taken. Returns the offset of the next piece, and the room for it.
    #[cold]
    fn make_room(&mut self) -> Option<(u64, &mut [u8])> {
        let Range { start, end } = self.unread.pop_front()?;
        let len = (end - start).min(self.piece as u64);
        if start + len < end {
            self.unread.push_front(start + len..end);
        }
        let kept = self.buffer.len() - self.place.end;
        self.buffer.copy_within(self.place.end.., 0);
        self.buffer.resize(kept + len as usize, 0);
        self.place = 0..0;
        Some((start, &mut self.buffer[kept..]))
    }
}
