//! Makes a [`Log`] as a runtime does, with a clock and a buffer for each capability.

use std::sync::Arc;

use arbitrary::{Arbitrary, Unstructured};

use super::clock::{Clock, Shape};
use super::log::Log;
use super::random::Random;
use super::values;
use crate::spec::contents::{ADDED_FIELD, Contents, Event};
use crate::spec::format::Format;
use crate::spec::table::encode::{self, Block, GLOBAL, Value};
use crate::spec::table::{Buffer, Layout, Size, WireType};

/// The size of GHC's buffers, less room for a marker and the largest event.
const FULL: usize = (2 << 20) - (1 << 16) - 64;

/// How many events of one log may have the largest payload.
const LARGEST_PAYLOADS: u8 = 2;

const FITS: &str = "the values were made for this layout";

impl Log {
    /// Makes a log of one writer, named like `ghc-9.6.6`, `eden-8.2.2`, `perf` or `mercury`.
    /// Its times rise and lie within their blocks. Returns `None` if there is no such writer.
    pub fn of_writer(writer: &str, choices: &mut Unstructured<'_>) -> Option<Log> {
        let format = Format::of(writer.parse().ok()?).ok()?;
        let random = &mut Random::Bytes(choices);
        Some(Log::of_format(format, Shape::Orderly, random))
    }

    /// Posts events until a choice is 0, as it is when a fuzzer's input runs out.
    pub(crate) fn of_format(format: Arc<Format>, shape: Shape, random: &mut Random<'_, '_>) -> Log {
        let mut runtime = Runtime::start(&format, shape, random);
        while let Some(layout) = random.event_of(&format) {
            runtime.post(layout, random);
        }
        runtime.exit()
    }

    /// Posts `count` events, and none twice before every kind has had its turn.
    #[cfg(feature = "cli")]
    pub(crate) fn of_length(format: Arc<Format>, count: u64, random: &mut Random<'_, '_>) -> Log {
        let mut runtime = Runtime::start(&format, Shape::Orderly, random);
        let mut unused = Vec::new();
        for _ in 0..count {
            if unused.is_empty() {
                unused.extend(format.declared.iter().filter(|it| it.is_event()));
            }
            runtime.post(unused.swap_remove(random.index(unused.len())), random);
        }
        runtime.exit()
    }
}

/// A log of any writer. Its times may also stand still, go back or be any number at all, and its
/// texts may look like events. None of that changes how it is framed.
impl<'a> Arbitrary<'a> for Log {
    fn arbitrary(choices: &mut Unstructured<'a>) -> arbitrary::Result<Log> {
        let random = &mut Random::Bytes(choices);
        Ok(Log::of_format(random.format(), Shape::Any, random))
    }
}

struct Runtime<'f> {
    format: &'f Arc<Format>,
    shape: Shape,
    clock: Clock,
    /// Those of the capabilities, and last the global one.
    buffers: Vec<Pending>,
    largest_payloads: u8,
    /// The bytes of the last short event, for a later text to look like.
    recent: Vec<u8>,
    file: encode::Log<'static>,
    contents: Contents,
}

/// A buffer that has not been flushed. Its events' places count from its first event.
#[derive(Default)]
struct Pending {
    opened: u64,
    bytes: Vec<u8>,
    events: Vec<Event>,
}

impl<'f> Runtime<'f> {
    fn start(format: &'f Arc<Format>, shape: Shape, random: &mut Random<'_, '_>) -> Self {
        let clock = Clock::start(shape, random);
        let empty = |_| Pending {
            opened: clock.now,
            ..Pending::default()
        };
        Runtime {
            format,
            shape,
            buffers: (0..2 + random.below(4)).map(empty).collect(),
            clock,
            largest_payloads: 0,
            recent: Vec::new(),
            file: format.empty_log.clone(),
            contents: Contents::default(),
        }
    }

    fn post(&mut self, layout: &Layout<'static>, random: &mut Random<'_, '_>) {
        let caps = self.buffers.len() - 1;
        // Tag 0 at time 0 could make a run of zeros, which stands for lost data.
        let time = self.clock.tick(random).max((layout.tag == 0).into());
        let mut values = values::any(random, self.format, layout, caps as u16);
        if layout.size == Size::Variable {
            self.strain(layout, &mut values, random);
        }
        let bytes = encode::event(layout, time, &values).expect(FITS);
        let mut event = self.describe(layout, time, values);

        let choice = random.below(256) as usize;
        let which = match layout.buffer {
            Buffer::Capability => Some(choice % caps),
            Buffer::Global => Some(caps),
            Buffer::Either => Some(choice % (caps + 1)),
            Buffer::Outside => None,
        };
        if let Some(which) = which {
            let buffer = &mut self.buffers[which];
            event.place = buffer.bytes.len()..buffer.bytes.len() + bytes.len();
            buffer.events.push(event);
            buffer.bytes.extend(&bytes);
            if choice >= 244 || buffer.bytes.len() > FULL {
                self.flush(which);
            }
        } else {
            event.place = self.file.bytes().len()..self.file.bytes().len() + bytes.len();
            self.contents.events.push(event);
            self.file.outside(&bytes);
        }
        if bytes.len() < 100 {
            self.recent = bytes;
        }
    }

    /// Now and then, makes a text as long as it can be, or makes it look like part of a log.
    fn strain(&mut self, layout: &Layout<'_>, values: &mut [Value], random: &mut Random<'_, '_>) {
        let choice = random.below(256);
        // A fuzzer would spend most of its time on the longest events, and it often tries 255.
        let is_due = choice == 255 && (self.shape == Shape::Orderly || random.below(16) == 5);
        if is_due && self.largest_payloads < LARGEST_PAYLOADS {
            self.largest_payloads += u8::from(values::fill(layout, values));
        } else if let (216..248, Shape::Any) = (choice, self.shape)
            && let Some(index) = layout
                .fields
                .iter()
                .position(|it| it.wire == WireType::Rest)
        {
            let mut text = self.recent.repeat(1 + choice as usize % 4);
            if let (232.., Some(marker)) = (choice, &self.format.marker) {
                let (cap, start, end) = (0, self.clock.now / 2, self.clock.now);
                let marker = Block { cap, start, end }.marker(marker, text.len());
                text.splice(..0, marker.expect(FITS));
            }
            if choice >= 244 {
                text.extend(encode::END_MARKER);
                text.extend(encode::header(std::slice::from_ref(layout)));
                // With all of a header, a wrong length could make two well-formed logs of one.
                text.pop();
            }
            values[index] = Value::Text(text);
        }
    }

    /// An event that has no place yet. To a reader, a field from a later writer is surplus.
    fn describe(&self, layout: &Layout<'static>, time: u64, values: Vec<Value>) -> Event {
        let added = layout.fields.last().filter(|it| it.name == ADDED_FIELD);
        let known = &layout.fields[..layout.fields.len() - usize::from(added.is_some())];
        let fields = Vec::from_iter(known.iter().map(|field| field.name).zip(values));
        Event {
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
        }
    }

    fn flush(&mut self, which: usize) {
        self.clock.advance(250);
        let buffer = std::mem::take(&mut self.buffers[which]);
        self.buffers[which].opened = self.clock.now;
        if buffer.events.is_empty() {
            return;
        }
        let names_cap = which + 1 < self.buffers.len() && !self.format.has_leading_cap();
        let cap = names_cap.then_some(which as u16);
        let block = Block {
            cap: cap.unwrap_or(GLOBAL),
            start: buffer.opened,
            end: self.clock.now,
        };
        let start = self.file.bytes().len();
        self.file.block(block, &buffer.bytes).expect(FITS);
        let end = self.file.bytes().len();
        let first = end - buffer.bytes.len();
        for mut event in buffer.events {
            event.place = first + event.place.start..first + event.place.end;
            event.cap = event.cap.or(cap);
            self.contents.events.push(event);
        }
        self.contents.blocks.push((start..end, block));
    }

    fn exit(mut self) -> Log {
        (0..self.buffers.len()).for_each(|which| self.flush(which));
        let (data_end, last_block) = (self.file.bytes().len(), self.file.last_global_block());
        let bytes = self.file.finish().expect(FITS);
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
