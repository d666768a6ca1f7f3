//! Makes a [`Log`] of unrelated events with extreme values. Like a runtime, it has a clock and a
//! buffer for each capability.

use std::sync::Arc;

use arbitrary::{Arbitrary, Unstructured};

use super::clock::{Clock, Shape};
use super::file::{FITS, File, Pending};
use super::log::Log;
use super::random::Random;
use super::values;
use crate::spec::format::Format;
use crate::spec::table::encode::{self, Block, Value};
use crate::spec::table::{Buffer, Layout, Size, WireType};

/// How many events of one log may have the largest payload.
const LARGEST_PAYLOADS: u8 = 2;

impl Log {
    /// Makes a log of one writer, named like `ghc-9.6.6`, `eden-8.2.2`, `perf` or `mercury`.
    /// Its times rise and lie within their blocks. The choices also decide how many events it has,
    /// which suits a fuzzer. Returns `None` if there is no such writer.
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

    /// Posts `count` of these `events`, and none twice before every kind has had its turn.
    pub(super) fn of_length(
        format: &Arc<Format>,
        events: &[&Layout<'static>],
        count: usize,
        random: &mut Random<'_, '_>,
    ) -> Log {
        let mut runtime = Runtime::start(format, Shape::Orderly, random);
        let mut unused = Vec::new();
        for _ in 0..count {
            if unused.is_empty() {
                unused.extend(events);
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
    /// Those of the capabilities, and last the global one, each with the time that it was opened.
    buffers: Vec<(Pending, u64)>,
    largest_payloads: u8,
    /// The bytes of the last short event, for a later text to look like.
    recent: Vec<u8>,
    file: File<'f>,
}

impl<'f> Runtime<'f> {
    fn start(format: &'f Arc<Format>, shape: Shape, random: &mut Random<'_, '_>) -> Self {
        let clock = Clock::start(shape, random);
        let empty = |_| (Pending::default(), clock.now);
        Runtime {
            format,
            shape,
            buffers: (0..2 + random.below(4)).map(empty).collect(),
            clock,
            largest_payloads: 0,
            recent: Vec::new(),
            file: File::new(format),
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
        let (event, bytes) = self.file.encode(layout, time, values);

        let choice = random.below(256) as usize;
        let which = match layout.buffer {
            Buffer::Capability => Some(choice % caps),
            Buffer::Global => Some(caps),
            Buffer::Either => Some(choice % (caps + 1)),
            Buffer::Outside => None,
        };
        if let Some(which) = which {
            let (buffer, _) = &mut self.buffers[which];
            buffer.push(event, &bytes);
            if choice >= 244 || buffer.is_full() {
                self.flush(which);
            }
        } else {
            self.file.outside(event, &bytes);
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

    fn flush(&mut self, which: usize) {
        self.clock.advance(250);
        let empty = (Pending::default(), self.clock.now);
        let (buffer, opened) = std::mem::replace(&mut self.buffers[which], empty);
        let cap = (which + 1 < self.buffers.len()).then_some(which as u16);
        self.file.block(buffer, cap, opened, self.clock.now);
    }

    fn exit(mut self) -> Log {
        (0..self.buffers.len()).for_each(|which| self.flush(which));
        self.file.finish()
    }
}
