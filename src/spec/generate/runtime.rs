//! A model of a runtime: a clock, and a buffer for each capability that is flushed as a block.

use std::sync::Arc;

use super::dice::Dice;
use super::format::Format;
use super::log::{Log, Posted};
use super::values;
use crate::spec::table::encode::{self, Block, GLOBAL};
use crate::spec::table::{Buffer, Size};

/// The size of GHC's buffers, less room for a marker and the largest event.
const FULL: usize = (2 << 20) - (1 << 16) - 64;

/// How many events of one log may have the largest payload.
const LARGEST_PAYLOADS: u8 = 2;

const FITS: &str = "the values were made for this layout";

pub(super) struct Runtime {
    format: Arc<Format>,
    started: u64,
    now: u64,
    /// Those of the capabilities, and last the global one.
    buffers: Vec<Pending>,
    largest_payloads: u8,
    file: encode::Log<'static>,
    events: Vec<Posted>,
    blocks: Vec<std::ops::Range<usize>>,
}

/// A buffer. Its events' places count from its first event.
#[derive(Default)]
struct Pending {
    opened: u64,
    bytes: Vec<u8>,
    events: Vec<Posted>,
}

impl Runtime {
    pub(super) fn start(format: Arc<Format>, dice: &mut Dice<'_, '_>) -> Runtime {
        // From 65 microseconds to over half an hour after the program started.
        let now = (0x1_0000 + (dice.bits(2) | 1)) * 3_u64.pow(dice.below(16) as u32);
        let empty = |_| Pending {
            opened: now,
            ..Pending::default()
        };
        Runtime {
            buffers: (0..2 + dice.below(4)).map(empty).collect(),
            file: format.empty_log.clone(),
            format,
            started: now,
            now,
            largest_payloads: 0,
            events: Vec::new(),
            blocks: Vec::new(),
        }
    }

    /// Posts events until the dice say stop, as they do when a fuzzer's bytes run out.
    pub(super) fn run_freely(mut self, dice: &mut Dice<'_, '_>) -> Log {
        let format = Arc::clone(&self.format);
        // Lengths are what goes wrong, so events that carry one come up more often.
        let is_variable = |&&index: &&usize| format.declared[index].size == Size::Variable;
        let variable = format.events.iter().filter(is_variable);
        let choices: Vec<_> = (format.events.iter().chain(variable.clone()))
            .chain(variable)
            .collect();
        while let roll @ 1.. = dice.below(256) as usize {
            self.post(*choices[(roll - 1) % choices.len()], dice);
        }
        self.exit()
    }

    /// Posts `count` events, and none twice before every kind has had its turn.
    pub(super) fn run_for(mut self, count: u64, dice: &mut Dice<'_, '_>) -> Log {
        let mut deck = Vec::new();
        for _ in 0..count {
            if deck.is_empty() {
                deck.clone_from(&self.format.events);
            }
            let layout = deck.swap_remove(dice.index(deck.len()));
            self.post(layout, dice);
        }
        self.exit()
    }

    fn post(&mut self, index: usize, dice: &mut Dice<'_, '_>) {
        let format = Arc::clone(&self.format);
        let layout = &format.declared[index];
        let caps = self.buffers.len() - 1;
        self.now += match dice.below(256) {
            0..248 => 1 + dice.bits(1) * 37,
            // A pause of up to 17 ms, or of up to 4 s.
            248..254 => 1 + (dice.bits(1) << 16),
            _ => 1 + (dice.bits(1) << 24),
        };
        let mut values = values::any(dice, &format, layout, caps as u16);
        if layout.size == Size::Variable
            && dice.below(256) == 255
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

        let roll = dice.below(256) as usize;
        let which = match layout.buffer {
            Buffer::Capability => roll % caps,
            Buffer::Global => caps,
            Buffer::Either => roll % (caps + 1),
            Buffer::Outside => {
                self.events.push(posted(self.file.bytes().len()));
                return self.file.outside(&bytes);
            }
        };
        let buffer = &mut self.buffers[which];
        buffer.events.push(posted(buffer.bytes.len()));
        buffer.bytes.extend(bytes);
        if roll >= 244 || buffer.bytes.len() > FULL {
            self.flush(which);
        }
    }

    fn flush(&mut self, which: usize) {
        let cap = (which + 1 < self.buffers.len()).then_some(which as u16);
        self.now += 250;
        let reopened = Pending {
            opened: self.now,
            ..Pending::default()
        };
        let buffer = std::mem::replace(&mut self.buffers[which], reopened);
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
        let block = Some(self.blocks.len());
        self.blocks.push(start..end);
        let placed = buffer.events.into_iter().map(|event| Posted {
            place: first + event.place.start..first + event.place.end,
            block,
            cap,
            ..event
        });
        self.events.extend(placed);
    }

    fn exit(mut self) -> Log {
        (0..self.buffers.len()).for_each(|which| self.flush(which));
        let data_end = self.file.bytes().len();
        let bytes = self.file.finish().expect(FITS);
        if bytes.len() > data_end + encode::END_MARKER.len() {
            self.blocks.push(data_end..bytes.len());
        }
        Log {
            format: self.format,
            bytes,
            events: self.events,
            blocks: self.blocks,
            times: self.started..=self.now,
        }
    }
}
