//! Decides whether the next bytes are an event or damage.

use super::clock::{Clock, goes_back, in_step};
use super::scene::{Link, Resume, STRUCTURAL_LINKS, Scene, TIMELY_LINKS};
use super::splice::Splice;
use crate::event::{MissingField, Wire};
use crate::frame::{END, END_TAG, Frame, HEAD, Head, Marker, Miss};
use crate::wire::Cursor;

/// What a length loses when it is cut to 16 bits.
const WRAP: usize = 1 << 16;
/// File systems lose data in multiples of this.
const SECTOR: u64 = 512;
/// A stack followed by this many more bytes has a wrong depth. No added field is so large.
const STACK_SLACK: usize = 64;
/// Events that are written over each other are no more nanoseconds apart than this.
const SAME_MOMENT: u64 = 1 << 16;
/// How far after an event the next one is sought, to compare their times.
const NEARBY: usize = 256;

#[derive(Debug)]
pub(crate) enum Verdict {
    /// An event or a block marker.
    Sound(Frame),
    End,
    Damaged(Damage),
}

#[derive(Debug)]
pub(crate) struct Damage {
    pub(crate) cause: Cause,
    pub(crate) resume: Resume,
}

#[derive(Debug)]
pub(crate) enum Cause {
    Zeros,
    Undeclared {
        tag: u16,
    },
    /// The input ends before this many bytes.
    Cut {
        needed: usize,
    },
    /// The event takes `len` bytes, and its block has `room` for fewer.
    Overrun {
        len: usize,
        room: usize,
    },
    TooShort {
        frame: Frame,
        missing: MissingField,
    },
    /// The event takes `len` bytes, but another starts within them.
    Swallows {
        len: usize,
    },
    /// The length counts many more frames than the depth.
    StackDepth(Frame),
    Wrapped {
        frame: Frame,
        true_len: usize,
    },
    Implausible(Frame),
    Spliced(Splice),
    /// The block ends inside an event, whose rest follows the next marker.
    Flushed,
}

impl Scene<'_> {
    /// Judges the bytes at the start of the scene.
    pub(crate) fn judge(&self) -> Verdict {
        let damaged = |cause| {
            Verdict::Damaged(Damage {
                resume: self.resume_after(&cause),
                cause,
            })
        };
        if self.is_zero_run(0) {
            return damaged(Cause::Zeros);
        }
        let attempt = self.frame(0);
        match attempt {
            Err(Miss::Undeclared { tag: END_TAG }) if matches!(self.link(0), Link::Anchor) => {
                return Verdict::End;
            }
            Ok(frame) if self.is_beyond_doubt(&frame) => return Verdict::Sound(frame),
            _ => {}
        }
        if let Some(splice) = self.splice() {
            return damaged(Cause::Spliced(splice));
        }
        let overrun = |len| {
            self.fence
                .filter(|&room| len > room)
                .map(|room| Cause::Overrun { len, room })
        };
        let cause = match attempt {
            Err(Miss::Undeclared { tag }) => Cause::Undeclared { tag },
            Err(Miss::Cut { needed }) => overrun(needed).unwrap_or_else(|| self.cut(needed)),
            Err(Miss::TooShort { frame, missing }) => overrun(frame.len)
                .or_else(|| self.wrapped(&frame))
                .unwrap_or(Cause::TooShort { frame, missing }),
            Ok(frame) => match overrun(frame.len).or_else(|| self.fault_in(&frame)) {
                Some(cause) => cause,
                None => return Verdict::Sound(frame),
            },
        };
        damaged(if self.is_flush() {
            Cause::Flushed
        } else {
            cause
        })
    }

    /// Whether these bytes show the event to be sound, whatever comes after them.
    pub(crate) fn settles(&self, frame: &Frame) -> bool {
        let step = |at, _| match self.link(at) {
            Link::Event(next) => Some(at + next.len),
            _ => None,
        };
        (0..=STRUCTURAL_LINKS).try_fold(0, step).is_some() && self.is_beyond_doubt(frame)
    }

    /// Whether the event is on time and so are the next two. The fast path counts on such an event
    /// being sound.
    fn is_beyond_doubt(&self, frame: &Frame) -> bool {
        !frame.is_marker()
            && !frame.has_slack()
            && self.clock.expects(frame)
            && self.chains_in_time(0, self.clock, TIMELY_LINKS)
    }

    fn fault_in(&self, frame: &Frame) -> Option<Cause> {
        if self.overlaps_block(frame) {
            Some(if self.clock.expects(frame) {
                Cause::Swallows { len: frame.len }
            } else {
                Cause::Implausible(*frame)
            })
        } else if frame.is_marker() {
            self.fault_in_marker(frame)
        } else if let Some(cause) = self.fault_in_slack(frame) {
            Some(cause)
        } else if self.clock.expects(frame) {
            self.fault_in_timely(frame)
        } else {
            self.fault_in_untimely(frame)
        }
    }

    fn fault_in_marker(&self, frame: &Frame) -> Option<Cause> {
        let marker = Marker::read(frame, self.bytes);
        let inside = Scene {
            clock: Clock::of_block(&marker),
            in_block: true,
            block_end: Some(marker.size as usize),
            fence: None,
            ..*self
        };
        let chains = inside.chains(frame.len);
        let is_borne_out = self.is_sound_marker(0, frame);
        let is_cut = marker.size as usize > self.bytes.len() && !self.ends_properly();
        let is_wild =
            self.trusts_clock && !is_cut && !self.clock.is_within_horizon(marker.end_time);
        let is_sound = is_borne_out
            || if self.in_block {
                // Inside a block these bytes are more likely to be a payload's.
                chains && !self.trusts_clock
            } else {
                !is_wild && (chains || !self.hides_event(frame.len))
            };
        (!is_sound).then_some(Cause::Implausible(*frame))
    }

    /// Tells fields that a newer writer added from a length that is wrong.
    fn fault_in_slack(&self, frame: &Frame) -> Option<Cause> {
        if !frame.has_slack() {
            return None;
        }
        let next = Head::read(self.bytes_from(frame.fields_end));
        let next_follows = next.is_some_and(|next| self.clock.reaches(next.time));
        // Bytes that look like an end marker are none if another block comes next.
        let has_false_end = self.bytes[..frame.len].ends_with(&END)
            && self
                .frame(frame.len)
                .is_ok_and(|next| next.is_marker() && self.is_sound_marker(frame.len, &next));
        if next_follows && !has_false_end && self.resumes_at(frame.fields_end).is_some() {
            return Some(Cause::Swallows { len: frame.len });
        }
        let slack = frame.len - frame.fields_end;
        let has_stack = frame
            .layout
            .fields
            .last()
            .is_some_and(|field| field.wire == Wire::Stack);
        let more_frames = has_stack && slack.is_multiple_of(4);
        let wrong_depth =
            more_frames && (slack >= STACK_SLACK || holds_own_time(frame, self.bytes));
        wrong_depth.then_some(Cause::StackDepth(*frame))
    }

    /// An event that is on time is kept, even just before damage, unless the damage starts in it.
    fn fault_in_timely(&self, frame: &Frame) -> Option<Cause> {
        if self.chains(frame.len) && (!self.trusts_clock || self.is_whole()) {
            return None;
        }
        // A fitting time after it bears this event's length out, whatever is wrong with that event.
        let time = frame.head.time;
        let fits = |next: Head| in_step(time, next.time) || Clock::at(time).is_close(next.time);
        if Head::read(self.bytes_from(frame.len)).is_some_and(fits) {
            return None;
        }
        if self.hides_event(frame.len) {
            return Some(Cause::Swallows { len: frame.len });
        }
        if self.is_zero_run(frame.len) && self.ends_in_lost_sector(frame) {
            return Some(Cause::Zeros);
        }
        let is_stray = self.trusts_clock && !self.clock.is_close(frame.head.time) && {
            let next = self.resume_within(frame.len..frame.len + NEARBY);
            let next = next.and_then(|next| self.frame(next.skipped()).ok());
            next.is_some_and(|next| !next.is_marker() && goes_back(frame.head.time, &next))
        };
        if is_stray {
            Some(Cause::Implausible(*frame))
        } else {
            self.wrapped(frame)
        }
    }

    /// An event at an unexpected time is kept if events follow on from it.
    fn fault_in_untimely(&self, frame: &Frame) -> Option<Cause> {
        let is_stray = if !self.trusts_clock {
            !self.chains(frame.len) && self.hides_event(frame.len)
        } else if self.is_whole() {
            // Bytes that were overwritten can lead to a real event by chance. Outside a block, an
            // unexpected time is no more than a pause, and within the block's it is out of order.
            self.in_block
                && !self.clock.spans(frame.head.time)
                && self.covers_close_event()
                && !self.starts_own_series(0, frame)
        } else {
            !self.starts_own_series(0, frame)
        };
        if is_stray {
            Some(Cause::Implausible(*frame))
        } else {
            self.wrapped(frame)
        }
    }

    fn hides_event(&self, len: usize) -> bool {
        self.resume_within(1..len.min(self.bytes.len())).is_some()
    }

    /// Whether a block starts within the record, and no block that it lies in says otherwise.
    fn overlaps_block(&self, frame: &Frame) -> bool {
        let is_marker = |at, frame: Frame| frame.is_marker() && self.is_sound_marker(at, &frame);
        self.fence.is_none()
            && !(frame.is_marker() && self.is_sound_marker(0, frame))
            && (1..frame.len).any(|at| self.frame(at).is_ok_and(|frame| is_marker(at, frame)))
    }

    /// Whether the untimely events that chain from here run over the start of one that is on time.
    fn covers_close_event(&self) -> bool {
        let mut start = 0;
        for _ in 0..3 {
            let frame = match self.link(start) {
                Link::Event(frame) if !self.clock.expects(&frame) => frame,
                _ => break,
            };
            let is_close = |at| {
                Head::read(self.bytes_from(at)).is_some_and(|head| self.clock.is_close(head.time))
            };
            if (start + 1..start + frame.len)
                .any(|at| is_close(at) && self.resumes_at(at).is_some())
            {
                return true;
            }
            start += frame.len;
        }
        false
    }

    /// Whether the zeros that an event ends in start before a sector does.
    fn ends_in_lost_sector(&self, frame: &Frame) -> bool {
        let zeros = self.bytes[..frame.len]
            .iter()
            .rev()
            .take_while(|&&byte| byte == 0)
            .count();
        let into_sector = (self.offset + frame.len as u64) % SECTOR;
        (1..=zeros as u64).contains(&into_sector)
    }

    /// Whether the next event is a whole multiple of 65,536 bytes further on than the length says.
    fn wrapped(&self, frame: &Frame) -> Option<Cause> {
        if !frame.is_variable() || self.chains(frame.len) {
            return None;
        }
        let mut ends = (frame.len + WRAP..self.bytes.len()).step_by(WRAP);
        let true_len = ends.find(|&end| self.resumes_at(end).is_some())?;
        (self.resume_from(1).skipped() == true_len).then_some(Cause::Wrapped {
            frame: *frame,
            true_len,
        })
    }

    /// Tells a log that stops inside an event from a length that runs past the log's end.
    fn cut(&self, needed: usize) -> Cause {
        let fits_cut_block =
            self.block_end.is_some_and(|end| needed <= end) && !self.ends_properly();
        // The last two bytes of a cut log may look like an end marker by chance.
        let before_end = self.bytes.len().saturating_sub(END.len());
        let has_length =
            self.bytes.len() >= HEAD + 2 + END.len() && needed > self.bytes.len() + NEARBY;
        // Any few bytes read as an event that the cut follows, so one needs an end marker or company.
        let can_tell = self.ends_properly() || self.bytes.len() > NEARBY;
        let swallows =
            (can_tell && self.hides_event(before_end)) || (self.ends_properly() && has_length);
        if swallows && !fits_cut_block {
            Cause::Swallows { len: needed }
        } else {
            Cause::Cut { needed }
        }
    }

    /// Whether events chain from `at`, where any marker has to be borne out.
    fn goes_on_at(&self, at: usize) -> bool {
        let is_doubtful = |next: Frame| next.is_marker() && !self.is_sound_marker(at, &next);
        self.chains(at) && !self.frame(at).is_ok_and(is_doubtful)
    }

    fn resume_after(&self, cause: &Cause) -> Resume {
        match cause {
            Cause::Cut { .. } => Resume::At(self.bytes.len()),
            Cause::Spliced(splice) => Resume::At(splice.len),
            Cause::Wrapped { true_len, .. } => Resume::At(*true_len),
            Cause::TooShort { frame, .. } | Cause::StackDepth(frame)
                if self.goes_on_at(frame.len) =>
            {
                self.resume_within(1..frame.len)
                    .unwrap_or(Resume::At(frame.len))
            }
            _ => self.resume_from(1),
        }
    }
}

/// Whether a payload starts with nearly its event's time and then the length of a tick or a band,
/// as when such a sample was written over it.
fn holds_own_time(frame: &Frame, bytes: &[u8]) -> bool {
    const BAND_BEFORE_STACK: u16 = 10;
    const TICK_BEFORE_STACK: u16 = 13;
    let time = frame.head.time;
    let margin = (time / 256).min(SAME_MOMENT);
    let is_sample = |length: u16| {
        let frames = |fixed| length.checked_sub(fixed).filter(|bytes| bytes % 4 == 0);
        frames(BAND_BEFORE_STACK)
            .or(frames(TICK_BEFORE_STACK))
            .is_some_and(|bytes| bytes <= 4 * 255)
    };
    let starts_sample = |window| {
        let mut window = Cursor::new(window);
        window
            .u64()
            .is_some_and(|number| number.abs_diff(time) <= margin)
            && window.u16().is_some_and(is_sample)
    };
    let windows = bytes[frame.payload_start..frame.len].windows(8 + 2);
    time >> 20 != 0 && windows.take(HEAD + 8).any(starts_sample)
}
