//! The times of a generated log.

use super::random::Random;

/// How much a log may try to mislead a reader.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Shape {
    /// Times rise, at any pace and with pauses, and lie within their blocks.
    Orderly,
    /// Times may also stand still, go back or be any number, and texts may look like events.
    Any,
}

pub(super) struct Clock {
    pub(super) now: u64,
    shape: Shape,
}

impl Clock {
    pub(super) fn start(shape: Shape, random: &mut Random<'_, '_>) -> Clock {
        // From 65 microseconds to over half an hour after the program started.
        let now = (0x1_0000 + (random.bits(2) | 1)) * 3_u64.pow(random.below(16) as u32);
        let mut clock = Clock { now, shape };
        if shape == Shape::Any {
            clock.tick(random);
        }
        clock
    }

    /// The time of the next event.
    pub(super) fn tick(&mut self, random: &mut Random<'_, '_>) -> u64 {
        match (random.below(256), self.shape) {
            (232..240, Shape::Any) => {}
            (240..244, Shape::Any) => return self.odd_time(random),
            (244..248, Shape::Any) => self.now = self.odd_time(random),
            (..248, _) => self.advance(1 + random.bits(1) * 37),
            // A pause of up to 17 ms, or of up to 4 s.
            (248..254, _) => self.advance(1 + (random.bits(1) << 16)),
            _ => self.advance(1 + (random.bits(1) << 24)),
        }
        self.now
    }

    pub(super) fn advance(&mut self, nanoseconds: u64) {
        self.now = self.now.wrapping_add(nanoseconds);
    }

    fn odd_time(&self, random: &mut Random<'_, '_>) -> u64 {
        match random.below(8) {
            0 => 0,
            1 => u64::MAX,
            2 => self.now.wrapping_sub(random.bits(2)),
            3 => self.now / 2,
            // What a time becomes if it is read a byte too late or too early.
            4 => self.now << 8,
            5 => self.now >> 8,
            _ => random.bits(8) >> random.below(64),
        }
    }
}
