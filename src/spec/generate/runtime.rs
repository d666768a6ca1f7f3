//! Makes a [`Log`] as a runtime does, with a clock and a buffer for each capability.

use std::sync::Arc;

use arbitrary::{Arbitrary, Unstructured};

use super::format::Format;
use super::log::{Log, Posted};
use super::random::Random;
use super::values;
use crate::spec::table::encode::{self, Block, GLOBAL};
use crate::spec::table::{Buffer, Size};

/// The size of GHC's buffers, less room for a marker and the largest event.
const FULL: usize = (2 << 20) - (1 << 16) - 64;

/// How many events of one log may have the largest payload.
const LARGEST_PAYLOADS: u8 = 2;

const FITS: &str = "the values were made for this layout";

impl Log {
    /// Makes a log of one writer, named like `ghc-9.6.6`, `eden-8.2.2`, `perf` or `mercury`.
    /// Returns `None` if there is no such writer.
    pub fn of_writer(writer: &str, choices: &mut Unstructured<'_>) -> Option<Log> {
        let format = Format::of(writer.parse().ok()?).ok()?;
        Some(Log::of_format(format, &mut Random::Bytes(choices)))
    }

    /// Posts events until the choice is 0, as it is when a fuzzer's input runs out.
    pub(crate) fn of_format(format: Arc<Format>, random: &mut Random<'_, '_>) -> Log {
        let mut runtime = Runtime::start(&format, random);
        // Lengths are what goes wrong, so events that carry one are three times as likely.
        let mut variable = format.events.clone();
        variable.retain(|&index| format.declared[index].size == Size::Variable);
        let events = [&format.events[..], &variable, &variable].concat();
        while let choice @ 1.. = random.below(256) as usize {
            runtime.post(events[(choice - 1) % events.len()], random);
        }
        runtime.exit()
    }

    /// Posts `count` events, and none twice before every kind has had its turn.
    #[cfg(feature = "cli")]
    pub(crate) fn of_length(format: Arc<Format>, count: u64, random: &mut Random<'_, '_>) -> Log {
        let mut runtime = Runtime::start(&format, random);
        let mut unused = Vec::new();
        for _ in 0..count {
            if unused.is_empty() {
                unused.clone_from(&format.events);
            }
            runtime.post(unused.swap_remove(random.index(unused.len())), random);
        }
        runtime.exit()
    }
}

impl<'a> Arbitrary<'a> for Log {
    fn arbitrary(choices: &mut Unstructured<'a>) -> arbitrary::Result<Log> {
        let random = &mut Random::Bytes(choices);
        Ok(Log::of_format(Format::any(random), random))
    }
}

struct Runtime<'f> {
    format: &'f Arc<Format>,
    started: u64,
    now: u64,
    /// Those of the capabilities, and last the global one.
    buffers: Vec<Pending>,
    largest_payloads: u8,
    file: encode::Log<'static>,
    events: Vec<Posted>,
    blocks: Vec<std::ops::Range<usize>>,
}

/// A buffer that has not been flushed. Its events' places count from its first event.
#[derive(Default)]
struct Pending {
    opened: u64,
    bytes: Vec<u8>,
    events: Vec<Posted>,
}

impl<'f> Runtime<'f> {
    fn start(format: &'f Arc<Format>, random: &mut Random<'_, '_>) -> Self {
        // From 65 microseconds to over half an hour after the program started.
        let now = (0x1_0000 + (random.bits(2) | 1)) * 3_u64.pow(random.below(16) as u32);
        let empty = |_| Pending {
            opened: now,
            ..Pending::default()
        };
        Runtime {
            format,
            started: now,
            now,
            buffers: (0..2 + random.below(4)).map(empty).collect(),
            largest_payloads: 0,
            file: format.empty_log.clone(),
            events: Vec::new(),
            blocks: Vec::new(),
        }
    }

    fn post(&mut self, index: usize, random: &mut Random<'_, '_>) {
        let layout = &self.format.declared[index];
        let caps = self.buffers.len() - 1;
        self.now += match random.below(256) {
            0..248 => 1 + random.bits(1) * 37,
            // A pause of up to 17 ms, or of up to 4 s.
            248..254 => 1 + (random.bits(1) << 16),
            _ => 1 + (random.bits(1) << 24),
        };
        let mut values = values::any(random, self.format, layout, caps as u16);
        if layout.size == Size::Variable
            && random.below(256) == 255
            && self.largest_payloads < LARGEST_PAYLOADS
        {
            self.largest_payloads += u8::from(values::fill(layout, &mut values));
        }
        let bytes = encode::event(layout, self.now, &values).expect(FITS);
        let posted = |start: usize| Posted {
            layout: index,
            time: self.now,
            values,
            place: start..start + bytes.len(),
            block: None,
            cap: None,
        };

        let choice = random.below(256) as usize;
        let which = match layout.buffer {
            Buffer::Capability => choice % caps,
            Buffer::Global => caps,
            Buffer::Either => choice % (caps + 1),
            Buffer::Outside => {
                self.events.push(posted(self.file.bytes().len()));
                return self.file.outside(&bytes);
            }
        };
        let buffer = &mut self.buffers[which];
        buffer.events.push(posted(buffer.bytes.len()));
        buffer.bytes.extend(bytes);
        if choice >= 244 || buffer.bytes.len() > FULL {
            self.flush(which);
        }
    }

    fn flush(&mut self, which: usize) {
        let cap = (which + 1 < self.buffers.len()).then_some(which as u16);
        self.now += 250;
        let buffer = std::mem::take(&mut self.buffers[which]);
        self.buffers[which].opened = self.now;
        if buffer.events.is_empty() {
            return;
        }
        let block = Block {
            cap: cap.unwrap_or(GLOBAL),
            start: buffer.opened,
            end: self.now,
        };
        let start = self.file.bytes().len();
        self.file.block(block, &buffer.bytes).expect(FITS);
        let end = self.file.bytes().len();
        let first = end - buffer.bytes.len();
        for mut event in buffer.events {
            event.place = first + event.place.start..first + event.place.end;
            (event.block, event.cap) = (Some(self.blocks.len()), cap);
            self.events.push(event);
        }
        self.blocks.push(start..end);
    }

    fn exit(mut self) -> Log {
        (0..self.buffers.len()).for_each(|which| self.flush(which));
        let data_end = self.file.bytes().len();
        let bytes = self.file.finish().expect(FITS);
        if bytes.len() > data_end + encode::END_MARKER.len() {
            self.blocks.push(data_end..bytes.len());
        }
        Log {
            format: Arc::clone(self.format),
            bytes,
            events: self.events,
            blocks: self.blocks,
            times: self.started..=self.now,
        }
    }
}
