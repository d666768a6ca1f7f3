//! Puts events into blocks and blocks into a file, and records where each one is.

use std::sync::Arc;

use super::log::Log;
use crate::spec::contents::{ADDED_FIELD, Contents, Event};
use crate::spec::format::Format;
use crate::spec::table::encode::{self, Block, GLOBAL, Value};
use crate::spec::table::{Buffer, Layout};

pub(super) const FITS: &str = "the values were made for this layout";

/// An event that a runtime posts, which has no place in a file yet.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Post {
    pub(crate) tag: u16,
    pub(crate) time: u64,
    /// `None` for the global buffer.
    pub(crate) cap: Option<u16>,
    pub(crate) values: Vec<Value>,
    /// Whether it opens a block, even if the last event is of the same buffer.
    pub(crate) follows_flush: bool,
}

impl Log {
    /// A log of these events, in this order.
    pub(crate) fn of_posts(format: &Arc<Format>, posts: impl IntoIterator<Item = Post>) -> Log {
        let (mut file, mut open, mut cap) = (File::new(format), Pending::default(), None);
        let flush = |file: &mut File<'_>, open: Pending, cap| {
            let times = || open.events.iter().map(|event| event.time);
            let (start, end) = times().min().zip(times().max()).unwrap_or_default();
            file.block(open, cap, start, end);
        };
        for post in posts {
            let layout = format.layout(post.tag).expect("it is declared");
            let is_outside = layout.buffer == Buffer::Outside;
            if post.follows_flush || post.cap != cap || is_outside || open.is_full() {
                flush(&mut file, std::mem::take(&mut open), cap);
                cap = post.cap;
            }
            let (event, bytes) = file.encode(layout, post.time, post.values);
            match is_outside {
                true => file.outside(event, &bytes),
                false => open.push(event, &bytes),
            }
        }
        flush(&mut file, open, cap);
        file.finish()
    }
}

/// A buffer that has not been flushed. Its events' places count from its first event.
#[derive(Default)]
pub(super) struct Pending {
    bytes: Vec<u8>,
    events: Vec<Event>,
}

impl Pending {
    pub(super) fn push(&mut self, mut event: Event, bytes: &[u8]) {
        event.place = self.bytes.len()..self.bytes.len() + bytes.len();
        self.events.push(event);
        self.bytes.extend(bytes);
    }

    /// Whether GHC's buffer might have no room for the largest event.
    pub(super) fn is_full(&self) -> bool {
        self.bytes.len() > (2 << 20) - (1 << 16) - 64
    }
}

pub(super) struct File<'f> {
    format: &'f Arc<Format>,
    log: encode::Log<'static>,
    contents: Contents,
}

impl<'f> File<'f> {
    pub(super) fn new(format: &'f Arc<Format>) -> Self {
        File {
            format,
            log: format.empty_log.clone(),
            contents: Contents::default(),
        }
    }

    /// An event and its bytes. To a reader, a field from a later writer is surplus.
    pub(super) fn encode(
        &self,
        layout: &Layout<'static>,
        time: u64,
        values: Vec<Value>,
    ) -> (Event, Vec<u8>) {
        let bytes = encode::event(layout, time, &values).expect(FITS);
        let added = layout.fields.last().filter(|it| it.name == ADDED_FIELD);
        let known = &layout.fields[..layout.fields.len() - usize::from(added.is_some())];
        let fields = Vec::from_iter(known.iter().map(|field| field.name).zip(values));
        let event = Event {
            name: layout.name,
            tag: layout.tag,
            time,
            cap: match fields.first() {
                Some(&("cap", Value::Number(cap))) if self.format.has_leading_cap() => {
                    Some(cap as u16)
                }
                _ => None,
            },
            fields,
            place: 0..0,
            surplus: added.and_then(|field| field.wire.width()).unwrap_or(0),
        };
        (event, bytes)
    }

    pub(super) fn outside(&mut self, mut event: Event, bytes: &[u8]) {
        let start = self.log.bytes().len();
        event.place = start..start + bytes.len();
        self.contents.events.push(event);
        self.log.outside(bytes);
    }

    /// Writes a buffer as a block from time `start` to `end`, unless it is empty.
    pub(super) fn block(&mut self, buffer: Pending, cap: Option<u16>, start: u64, end: u64) {
        if buffer.events.is_empty() {
            return;
        }
        let cap = cap.filter(|_| !self.format.has_leading_cap());
        let block = Block {
            cap: cap.unwrap_or(GLOBAL),
            start,
            end,
        };
        let offset = self.log.bytes().len();
        self.log.block(block, &buffer.bytes).expect(FITS);
        let place = offset..self.log.bytes().len();
        let first = place.end - buffer.bytes.len();
        for mut event in buffer.events {
            event.place = first + event.place.start..first + event.place.end;
            event.cap = event.cap.or(cap);
            self.contents.events.push(event);
        }
        self.contents.blocks.push((place, block));
    }

    pub(super) fn finish(mut self) -> Log {
        let (data_end, last_block) = (self.log.bytes().len(), self.log.last_global_block());
        let bytes = self.log.finish().expect(FITS);
        if bytes.len() > data_end + encode::END_MARKER.len() {
            (self.contents.blocks).push((data_end..bytes.len(), last_block));
        }
        Log {
            format: Arc::clone(self.format),
            bytes,
            contents: Arc::new(self.contents),
        }
    }
}
