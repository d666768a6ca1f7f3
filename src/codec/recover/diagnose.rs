//! Finds which bytes are at fault where a block does not frame, and what kind of fault it is.

use super::clock::{Clock, is_close};
use super::lookahead::Lookahead;
use super::resume::{EVIDENCE, Resume};
use super::splice::Splice;
use crate::codec::event::MissingField;
use crate::codec::frame::{END, Frame, HEAD, Marker, Miss};

/// What a length loses when it is cut to 16 bits.
const WRAP: usize = 1 << 16;
/// File systems lose data in multiples of this.
const SECTOR: u64 = 512;

/// What is wrong with the next bytes.
#[derive(Debug)]
pub(crate) enum Cause {
    /// They are zeros, as a crash leaves in a file.
    Zeros,
    /// The header does not declare this tag.
    Undeclared(u16),
    /// The input ends before the event has this many bytes.
    Cut(usize),
    /// The event takes `len` bytes, and its block has `room` for fewer.
    Overrun { len: usize, room: usize },
    /// The payload has no room for a field.
    TooShort(Frame, MissingField),
    /// The event takes this many bytes, but another starts within them.
    Swallows(usize),
    /// See [`crate::codec::dialect::is_overwritten_band`].
    OverwrittenBand(Frame),
    /// The next event is a whole multiple of 65,536 bytes further on than the length says.
    Wrapped(Frame),
    /// The bytes read as an event, but nothing confirms that.
    Implausible,
    /// The event has others in its middle.
    Spliced(Splice),
    /// The block ends inside an event, whose rest follows the next marker.
    Flushed,
}

impl Lookahead<'_> {
    /// The next record if the fault lies after it, or else the fault.
    pub(crate) fn diagnose(&self) -> Result<Frame, Cause> {
        let attempt = self.frame(0);
        match attempt {
            _ if self.is_zero_run(0) => return Err(Cause::Zeros),
            Ok(frame) if frame.is_overwritten_band(self.bytes) => {
                return Err(Cause::OverwrittenBand(frame));
            }
            Ok(frame) if self.hides_block(&frame) => return Err(Cause::Swallows(frame.len)),
            Ok(frame) if self.is_confirmed(&frame) => return Ok(frame),
            _ => {}
        }
        if let Some(splice) = self.splice() {
            return Err(Cause::Spliced(splice));
        }
        match attempt {
            _ if self.is_flush() => Err(Cause::Flushed),
            Ok(frame) => self.fault_in(&frame).map_or(Ok(frame), Err),
            Err(Miss::Undeclared { tag }) => Err(Cause::Undeclared(tag)),
            Err(Miss::Cut { needed: len }) => {
                Err(self.overrun(len).unwrap_or_else(|| self.cut(len)))
            }
            Err(Miss::TooShort { frame, missing }) => Err((self.overrun(frame.len))
                .or_else(|| wrapped(&frame, self.resume_from(1).skipped()))
                .unwrap_or(Cause::TooShort(frame, missing))),
        }
    }

    /// Whether the next event lies outside any block, and a block starts within it.
    pub(crate) fn hides_block(&self, frame: &Frame) -> bool {
        !self.in_block && !frame.is_marker() && self.hides_marker(frame.len)
    }

    /// Whether to set the clock by the next event, which [`Lookahead::diagnose`] has let pass.
    pub(crate) fn believes_time(&self, frame: &Frame) -> bool {
        let own = Clock::starting_at(frame.head.time);
        self.clock.expects(frame.head) || self.has_evidence(frame.len, own, 1)
    }

    /// Whether the record's time is as expected, and what follows it shows its length to be right.
    fn is_confirmed(&self, frame: &Frame) -> bool {
        if frame.is_marker() {
            return self.is_sound_marker(0);
        }
        let clock = self.clock.at(frame.head.time);
        // The next event may be the one at fault. Misread bytes mostly have tag 0.
        let next =
            (self.declared_head(frame.len)).filter(|next| next.tag != 0 && !frame.has_slack());
        !self.overruns_block(frame.len)
            && self.clock.expects(frame.head)
            && (next.is_some_and(|next| clock.expects(next))
                || self.has_evidence(frame.len, clock, EVIDENCE - 1))
    }

    fn overrun(&self, len: usize) -> Option<Cause> {
        let room = self.confirmed_end.filter(|&room| len > room)?;
        Some(Cause::Overrun { len, room })
    }

    /// Tells a log that stops inside an event from a length that runs past the log's end.
    fn cut(&self, needed: usize) -> Cause {
        // Any few bytes read as an event that a cut follows.
        const FEW: usize = 256;
        let have = self.bytes.len();
        let hides_event = || self.resume_within(1..have - END.len()).is_some();
        let length_is_wrong = if self.ends_properly() {
            // The last two bytes of a cut log may look like an end marker by chance.
            let has_length = have >= HEAD + 2 + END.len();
            (has_length && needed > have + FEW) || hides_event()
        } else {
            let fits_block = self.block_end.is_some_and(|end| needed <= end);
            have > FEW && !fits_block && hides_event()
        };
        if length_is_wrong {
            Cause::Swallows(needed)
        } else {
            Cause::Cut(needed)
        }
    }

    /// What is wrong with a record that frames but is not confirmed. That depends on whether the
    /// next sound event starts inside it, at its end or later.
    fn fault_in(&self, frame: &Frame) -> Option<Cause> {
        if frame.is_marker() {
            let hides_event = || self.resume_within(1..frame.len).is_some();
            // If a marker has lost bytes, its first event is read late too, and gets tag 0.
            let has_first = self.is_first_of(&Marker::read(frame, self.bytes), frame.len)
                && self.head(frame.len).is_some_and(|first| first.tag != 0);
            let is_marker = has_first || self.lost_marker().is_some();
            let is_stray = self.in_block || (!is_marker && hides_event());
            return is_stray.then_some(Cause::Implausible);
        }
        if let Some(overrun) = self.overrun(frame.len) {
            return Some(overrun);
        }
        if self.lost_marker().is_some() {
            return Some(Cause::Implausible);
        }
        // Before a log's first event nearly any time is expected, so rivals are judged by this one's.
        let mut ahead = *self;
        if self.clock.last == 0 && self.clock.expects(frame.head) {
            ahead.clock.last = frame.head.time;
        }
        let next = match self.sure_chain_end(0) {
            // A long chain is right unless a better one starts within it.
            Some(end) => ahead.resume_within(1..end)?,
            None => ahead.resume_from(1).skipped(),
        };
        if next < frame.len && self.clock.expects(frame.head) {
            Some(Cause::Swallows(frame.len))
        } else if next < frame.len {
            Some(Cause::Implausible)
        } else if let Some(wrapped) = wrapped(frame, next) {
            Some(wrapped)
        } else if next > frame.len && self.ends_in_lost_sector(frame) {
            Some(Cause::Zeros)
        } else {
            (self.trusts_clock && !self.leads_towards(next)).then_some(Cause::Implausible)
        }
    }

    /// Whether the chain from here leads to `next`, or one of its events has a time that fits
    /// between its neighbours. That keeps an event just before damage.
    fn leads_towards(&self, next: usize) -> bool {
        let later = self.chain(next).next().map(|(_, later)| later.head);
        let later = later.filter(|&later| self.clock.expects(later));
        let mut chain = self.chain(0).take_while(|&(at, _)| at < next);
        chain.any(|(at, Frame { head, len, .. })| {
            let precedes_later = later.is_none_or(|later| {
                later.time >= head.time || self.clock.at(head.time).expects(later)
            });
            let after = self.head(at + len);
            let is_close_to_next = after.is_some_and(|after| is_close(head.time, after.time));
            at + len == next || (self.clock.expects(head) && precedes_later) || is_close_to_next
        })
    }

    /// Whether zeros follow the event, and start inside it no later than a sector does. An event
    /// that ends at offset 515 in three zeros or more has then lost its end.
    fn ends_in_lost_sector(&self, frame: &Frame) -> bool {
        let backwards = self.bytes[..frame.len].iter().rev();
        let zeros = backwards.take_while(|&&byte| byte == 0).count();
        let into_sector = (self.offset + frame.len as u64) % SECTOR;
        self.is_zero_run(frame.len) && (1..=zeros as u64).contains(&into_sector)
    }

    /// Where to go on after this fault.
    pub(crate) fn resume_after(&self, cause: &Cause) -> Resume {
        let known = match cause {
            Cause::Cut(_) => Some(self.bytes.len()),
            Cause::Spliced(splice) => Some(splice.len),
            Cause::Wrapped(_) => None,
            Cause::TooShort(frame, _) | Cause::OverwrittenBand(frame) => {
                self.resume_by_length(frame).or_else(|| self.lost_marker())
            }
            _ => self.lost_marker(),
        };
        known.map_or_else(|| self.resume_from(1), Resume::At)
    }

    /// The end of an event whose payload is bad, if a sure chain starts there. Another chain that
    /// starts within that one, and is no part of it, wins.
    fn resume_by_length(&self, frame: &Frame) -> Option<usize> {
        let other = self.resume_within(1..self.sure_chain_end(frame.len)?);
        let other = other.filter(|&other| !self.leads_to(frame.len, other));
        Some(other.unwrap_or(frame.len))
    }
}

/// [`Cause::Wrapped`], if that explains why the next event starts at `next`.
fn wrapped(frame: &Frame, next: usize) -> Option<Cause> {
    let is_wrapped = frame.is_variable() && next > frame.len && next % WRAP == frame.len % WRAP;
    is_wrapped.then_some(Cause::Wrapped(*frame))
}
