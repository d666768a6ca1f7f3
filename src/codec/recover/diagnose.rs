//! Finds which bytes are at fault where a block does not frame, and what kind of fault it is.

use super::clock::{Clock, is_close};
use super::lookahead::Lookahead;
use super::resume::{EVIDENCE, Resume};
use super::splice::Splice;
use crate::codec::event::MissingField;
use crate::codec::frame::{END, Frame, HEAD, Miss};

/// What a length loses when it is cut to 16 bits.
const WRAP: usize = 1 << 16;
/// File systems lose data in multiples of this.
const SECTOR: u64 = 512;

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
    /// See [`crate::codec::dialect::is_overwritten_band`].
    OverwrittenBand(Frame),
    /// The next event is a whole multiple of 65,536 bytes further on than the length says.
    Wrapped(Frame),
    /// The bytes read as an event, but nothing confirms that.
    Implausible,
    Spliced(Splice),
    /// The block ends inside an event, whose rest follows the next marker.
    Flushed,
}

impl Lookahead<'_> {
    /// The next record, if the fault lies after it.
    pub(crate) fn diagnose(&self) -> Result<Frame, Box<Damage>> {
        let cause = match self.frame(0) {
            _ if self.is_zero_run(0) => Cause::Zeros,
            Ok(frame) if frame.is_overwritten_band(self.bytes) => Cause::OverwrittenBand(frame),
            Ok(frame) if self.is_confirmed(&frame) => return Ok(frame),
            attempt => match (self.splice(), attempt) {
                (Some(splice), _) => Cause::Spliced(splice),
                _ if self.is_flush() => Cause::Flushed,
                (_, Err(miss)) => self.cause_of(miss),
                (_, Ok(frame)) => match self.fault_in(&frame) {
                    Some(cause) => cause,
                    None => return Ok(frame),
                },
            },
        };
        let resume = self.resume_after(&cause);
        Err(Box::new(Damage { cause, resume }))
    }

    /// Whether to go by the time of the next event, which [`Lookahead::diagnose`] has let pass.
    pub(crate) fn believes_time(&self, frame: &Frame) -> bool {
        let own = Clock::default().at(frame.head.time);
        self.clock.expects(frame.head) || self.has_evidence(frame.len, own, 1)
    }

    fn is_confirmed(&self, frame: &Frame) -> bool {
        if frame.is_marker() {
            return self.is_sound_marker(0);
        }
        !self.overruns_block(frame.len)
            && self.clock.expects(frame.head)
            && self.has_evidence(frame.len, self.clock.at(frame.head.time), EVIDENCE - 1)
    }

    fn cause_of(&self, miss: Miss) -> Cause {
        match miss {
            Miss::Undeclared { tag } => Cause::Undeclared { tag },
            Miss::Cut { needed } => self.overrun(needed).unwrap_or_else(|| self.cut(needed)),
            Miss::TooShort { frame, missing } => (self.overrun(frame.len))
                .or_else(|| wrapped(&frame, self.resume_from(1).skipped()))
                .unwrap_or(Cause::TooShort { frame, missing }),
        }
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
        let is_wrong = if self.ends_properly() {
            // The last two bytes of a cut log may look like an end marker by chance.
            (have >= HEAD + 2 + END.len() && needed > have + FEW) || hides_event()
        } else {
            have > FEW && self.block_end.is_none_or(|end| needed > end) && hides_event()
        };
        if is_wrong {
            Cause::Swallows { len: needed }
        } else {
            Cause::Cut { needed }
        }
    }

    /// What is wrong with a record that frames, as told by where the parser could go on after it.
    fn fault_in(&self, frame: &Frame) -> Option<Cause> {
        if frame.is_marker() {
            let hides_event = || self.resume_within(1..frame.len).is_some();
            let is_stray = self.in_block || (self.lost_marker().is_none() && hides_event());
            return is_stray.then_some(Cause::Implausible);
        }
        if let Some(overrun) = self.overrun(frame.len) {
            return Some(overrun);
        }
        if self.lost_marker().is_some() {
            return Some(Cause::Implausible);
        }
        let next = match self.sure_chain_end(0) {
            Some(end) => self.resume_within(1..end)?,
            None => self.resume_from(1).skipped(),
        };
        if next < frame.len && self.clock.expects(frame.head) {
            return Some(Cause::Swallows { len: frame.len });
        }
        if next > frame.len && self.is_zero_run(frame.len) && self.ends_in_lost_sector(frame) {
            return wrapped(frame, next).or(Some(Cause::Zeros));
        }
        let is_kept = next >= frame.len && (!self.trusts_clock || self.leads_towards(next));
        wrapped(frame, next).or((!is_kept).then_some(Cause::Implausible))
    }

    /// Whether the events that chain from here lead to `next`, or one of them has a time that fits
    /// between its neighbours. That keeps an event just before damage.
    fn leads_towards(&self, next: usize) -> bool {
        let later = self.chain(next).next().map(|(_, later)| later.head);
        let later = later.filter(|&later| self.clock.expects(later));
        let mut chain = self.chain(0).take_while(|&(at, _)| at < next);
        chain.any(|(at, Frame { head, len, .. })| {
            let is_in_order = later.is_none_or(|later| {
                later.time >= head.time || self.clock.at(head.time).expects(later)
            });
            at + len == next
                || (self.clock.expects(head) && is_in_order)
                || (self.head(at + len)).is_some_and(|after| is_close(head.time, after.time))
        })
    }

    /// Whether the zeros that an event ends in start before a sector does.
    fn ends_in_lost_sector(&self, frame: &Frame) -> bool {
        let zeros = self.bytes[..frame.len].iter().rev();
        let zeros = zeros.take_while(|&&byte| byte == 0).count();
        let into_sector = (self.offset + frame.len as u64) % SECTOR;
        (1..=zeros as u64).contains(&into_sector)
    }

    fn resume_after(&self, cause: &Cause) -> Resume {
        match cause {
            Cause::Cut { .. } => Resume::At(self.bytes.len()),
            Cause::Spliced(splice) => Resume::At(splice.len),
            Cause::Wrapped(_) => self.resume_from(1),
            Cause::TooShort { frame, .. } | Cause::OverwrittenBand(frame) => {
                // The length may still be right.
                let Some(end) = self.sure_chain_end(frame.len) else {
                    return self.resume_past_marker();
                };
                let next = self.resume_within(1..end);
                Resume::At(
                    next.filter(|&next| !self.leads_to(frame.len, next))
                        .unwrap_or(frame.len),
                )
            }
            _ => self.resume_past_marker(),
        }
    }

    fn resume_past_marker(&self) -> Resume {
        (self.lost_marker()).map_or_else(|| self.resume_from(1), Resume::At)
    }
}

fn wrapped(frame: &Frame, next: usize) -> Option<Cause> {
    let is_wrapped = frame.is_variable() && next > frame.len && next % WRAP == frame.len % WRAP;
    is_wrapped.then_some(Cause::Wrapped(*frame))
}
