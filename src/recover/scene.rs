//! The bytes ahead of the parser, and where events plausibly start in them.

use std::ops::Range;
use std::sync::OnceLock;

use super::clock::{Clock, in_step};
use super::opening::header_prefix;
use crate::dialect::{IpeLength, Rule};
use crate::event::Wire;
use crate::frame::{
    END, END_TAG, Frame, Framing, Head, HeaderFault, HeaderParser, MAGIC, Marker, Miss,
};
use crate::limits;

/// Stray bytes seldom chain this often.
pub(super) const STRUCTURAL_LINKS: usize = 8;
/// Enough links when there is no block end in sight to chain to.
const LONG_CHAIN: usize = 64;
/// Enough links when each also has the time that the block leads one to expect.
pub(crate) const TIMELY_LINKS: usize = 3;
/// Enough of a header to hold one declaration.
const FIRST_DECLARATION: usize = 256;
/// Two CREATE_THREAD events of thread 0 at time 0, which no runtime writes.
const ZERO_RUN: usize = 28;

/// What the parser knows when it has to look closely. Positions count from the next unread byte.
#[derive(Clone, Copy)]
pub(crate) struct Scene<'a> {
    pub(crate) bytes: &'a [u8],
    /// Whether the input ends where `bytes` do.
    pub(crate) is_last: bool,
    /// The offset of `bytes` in the stream.
    pub(crate) offset: u64,
    pub(crate) framing: &'a Framing,
    pub(crate) ipe: IpeLength,
    pub(crate) clock: Clock,
    /// Whether times have been as expected for long enough to count as evidence.
    pub(crate) trusts_clock: bool,
    pub(crate) in_block: bool,
    /// Where the open block's marker says that it ends, unless that has proved wrong.
    pub(crate) block_end: Option<usize>,
    /// The block's end, if what stands there confirms it. No event may cross it.
    pub(crate) fence: Option<usize>,
    /// Remembers for the open block whether it [is whole](Scene::is_whole).
    pub(crate) wholeness: Option<&'a OnceLock<bool>>,
}

/// What stands at a position, for a chain of events that arrives there.
pub(super) enum Link {
    Event(Frame),
    /// A place where events are known to stop: the end of a block or of a log.
    Anchor,
    /// The bytes run out.
    Cut,
    Broken,
}

/// Where to go on after damage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Resume {
    At(usize),
    /// At events whose times show that they are not the open block's. Their marker is lost.
    Elsewhere(usize),
    /// Not in this many bytes, which is as far as one looks at a time.
    Beyond(usize),
}

impl Resume {
    pub(crate) fn skipped(self) -> usize {
        let (Resume::At(count) | Resume::Elsewhere(count) | Resume::Beyond(count)) = self;
        count
    }
}

impl Scene<'_> {
    /// Sets the fence if a marker, or the end of the log or input, stands at the block's end.
    pub(crate) fn confirm_block_end(mut self) -> Self {
        self.fence = self.block_end.filter(|&end| self.is_boundary(end));
        self
    }

    pub(super) fn bytes_from(&self, at: usize) -> &[u8] {
        self.bytes.get(at..).unwrap_or_default()
    }

    pub(crate) fn frame(&self, at: usize) -> Result<Frame, Miss> {
        self.framing.frame(self.bytes_from(at), self.ipe)
    }

    pub(super) fn crosses_fence(&self, end: usize) -> bool {
        self.fence.is_some_and(|fence| end > fence)
    }

    pub(super) fn is_zero_run(&self, at: usize) -> bool {
        self.bytes_from(at).starts_with(&[0; ZERO_RUN])
    }

    fn is_input_end(&self, at: usize) -> bool {
        self.is_last && at == self.bytes.len()
    }

    /// Whether a header starts here. Its first bytes alone could be those of a message.
    pub(crate) fn is_header(&self, at: usize) -> bool {
        let start = header_prefix(self.bytes_from(at)).map(|prefix| self.bytes_from(at + prefix));
        let Some(start) = start.filter(|start| start.starts_with(MAGIC)) else {
            return false;
        };
        let mut parser = HeaderParser::default();
        match parser.parse(&start[..start.len().min(FIRST_DECLARATION)]) {
            Ok(_) => true,
            Err(HeaderFault::Cut { .. }) if !self.ends_properly() => true,
            Err(_) => !parser.declarations().is_empty(),
        }
    }

    /// Whether an end marker stands here with nothing after it but another log.
    pub(super) fn is_log_end(&self, at: usize) -> bool {
        let after = at + END.len();
        self.bytes_from(at).starts_with(&END) && (self.is_input_end(after) || self.is_header(after))
    }

    /// Whether a block could end here. That is little evidence unless a marker says that one does.
    fn is_boundary(&self, at: usize) -> bool {
        let opens_block = self.frame(at).is_ok_and(|frame| {
            frame.is_marker()
                && Marker::read(&frame, self.bytes_from(at)).size as usize >= frame.len
        });
        opens_block || self.is_input_end(at) || self.is_log_end(at) || self.is_header(at)
    }

    /// Whether a marker is borne out by where its size leads, or by the times of its events.
    pub(super) fn is_sound_marker(&self, at: usize, frame: &Frame) -> bool {
        let marker = Marker::read(frame, self.bytes_from(at));
        let size = marker.size as usize;
        if size >= frame.len && self.is_boundary(at.saturating_add(size)) {
            return true;
        }
        // With so wrong a size, it takes more than a few times that fit a span of its own choosing.
        if self.ends_properly() && size > self.bytes.len() {
            return false;
        }
        let mut next = at + frame.len;
        let mut clock = Clock::of_block(&marker);
        let mut is_timely = || match self.frame(next) {
            // What follows the block need not be another, nor fit this one's times.
            _ if next == at.saturating_add(size) && size > frame.len => true,
            Ok(event) if !event.is_marker() => {
                let is_timely = marker.spans(event.head.time) && clock.expects(&event);
                clock.tick(event.head.time);
                next += event.len;
                is_timely
            }
            Err(Miss::TooShort { .. }) => false,
            Err(Miss::Undeclared { tag }) => tag == END_TAG && next > at + frame.len,
            Ok(_) | Err(Miss::Cut { .. }) => next > at + frame.len,
        };
        self.clock.admits(&marker) && (0..TIMELY_LINKS).all(|_| is_timely())
    }

    pub(super) fn link(&self, at: usize) -> Link {
        if Some(at) == self.block_end {
            return Link::Anchor;
        }
        match self.frame(at) {
            _ if self.is_zero_run(at) => Link::Broken,
            Ok(frame) if self.crosses_fence(at + frame.len) => Link::Broken,
            Ok(frame) if !frame.is_marker() => Link::Event(frame),
            Ok(frame) if !self.in_block || self.is_sound_marker(at, &frame) => Link::Anchor,
            Err(Miss::Undeclared { tag: END_TAG })
                if !self.in_block
                    || Some(at + END.len()) == self.block_end
                    || self.is_log_end(at) =>
            {
                Link::Anchor
            }
            Err(Miss::Undeclared { .. }) if self.is_header(at) => Link::Anchor,
            // A marker or an event can end in the bytes of an end marker, just before a cut.
            Err(Miss::Cut { .. }) if self.is_input_end(at) && self.block_end > Some(at) => {
                Link::Cut
            }
            Err(Miss::Cut { needed })
                if !self.crosses_fence(at + needed) && !self.ends_properly() =>
            {
                Link::Cut
            }
            _ => Link::Broken,
        }
    }

    /// Whether the input ends in an end marker, so that an event that runs past it is not just cut.
    pub(super) fn ends_properly(&self) -> bool {
        self.is_last && self.bytes.ends_with(&END)
    }

    /// How many events chain from `at` by their lengths alone, up to `most`. A chain that reaches
    /// an anchor or the end of the bytes counts as full.
    fn count_links(&self, mut at: usize, most: usize) -> usize {
        for links in 0..most {
            match self.link(at) {
                Link::Event(frame) => at += frame.len,
                Link::Anchor | Link::Cut => break,
                Link::Broken => return links,
            }
        }
        most
    }

    pub(crate) fn chain_length(&self, at: usize) -> usize {
        self.count_links(at, STRUCTURAL_LINKS)
    }

    pub(crate) fn chains(&self, at: usize) -> bool {
        self.chain_length(at) == STRUCTURAL_LINKS
    }

    /// Whether events chain from here to exactly the end of their block, or to where it is cut.
    /// Bytes that do so are events, whatever their times.
    pub(super) fn is_whole(&self) -> bool {
        let (Some(end), Some(known)) = (self.block_end, self.wholeness) else {
            return !self.in_block && self.count_links(0, LONG_CHAIN) == LONG_CHAIN;
        };
        if end > limits::LOOK_AHEAD {
            return self.count_links(0, LONG_CHAIN) == LONG_CHAIN;
        }
        *known.get_or_init(|| {
            let block = Scene {
                fence: Some(end),
                ..*self
            };
            let holds_end = self.framing.dialect().has(Rule::EndInsideBlock);
            let mut at = 0;
            loop {
                match block.link(at) {
                    Link::Event(frame) => at += frame.len,
                    Link::Anchor => return at == end || (holds_end && at + END.len() == end),
                    Link::Cut => return true,
                    Link::Broken => return false,
                }
            }
        })
    }

    /// Whether `links` events that `clock` expects follow from `at`, or fewer and then an anchor.
    pub(super) fn chains_in_time(&self, mut at: usize, mut clock: Clock, links: usize) -> bool {
        for _ in 0..links {
            match self.link(at) {
                Link::Event(frame) if clock.expects(&frame) => {
                    clock.tick(frame.head.time);
                    at += frame.len;
                }
                Link::Anchor => return true,
                Link::Cut => {
                    return Head::read(self.bytes_from(at))
                        .is_none_or(|head| clock.reaches(head.time));
                }
                Link::Event(_) | Link::Broken => return false,
            }
        }
        true
    }

    /// Whether the next event is on time and its length leads to the tag and time of another that
    /// is. That bears the length out, whatever is wrong further on.
    pub(super) fn leads_to_timely_head(&self) -> bool {
        let Link::Event(frame) = self.link(0) else {
            return false;
        };
        let next = Head::read(self.bytes_from(frame.len));
        self.clock.expects(&frame)
            && next.is_some_and(|next| {
                self.framing.slot(next.tag).is_some() && in_step(frame.head.time, next.time)
            })
    }

    /// Whether the parser could pick up at `at` with no knowledge of the bytes before it.
    pub(super) fn resumes_at(&self, at: usize) -> Option<Resume> {
        if Some(at) == self.fence {
            return Some(Resume::At(at));
        }
        let frame = match self.frame(at) {
            Ok(frame) if frame.is_marker() => {
                return self.is_sound_marker(at, &frame).then_some(Resume::At(at));
            }
            Ok(frame) if frame.head.time != 0 && !frame.has_slack() => frame,
            Err(Miss::Undeclared { .. }) if self.is_log_end(at) || self.is_header(at) => {
                return Some(Resume::At(at));
            }
            _ => return None,
        };
        let (time, end) = (frame.head.time, at + frame.len);
        if self.crosses_fence(end) {
            return None;
        }
        if self.clock.is_running() && self.clock.expects(&frame) {
            let stands_alone = confirms_own_length(&frame) && self.clock.is_close(time);
            if stands_alone || self.chains_in_time(at, self.clock, TIMELY_LINKS) {
                return Some(Resume::At(at));
            }
        }
        let same_block = self.fence.is_some() || !self.trusts_clock;
        (self.starts_own_series(at, &frame) || self.starts_slow_series(at)).then_some(
            if same_block {
                Resume::At(at)
            } else {
                Resume::Elsewhere(at)
            },
        )
    }

    /// Whether many events follow the one at `at`, with times that agree among themselves.
    pub(super) fn starts_own_series(&self, at: usize, frame: &Frame) -> bool {
        let (own, end) = (Clock::at(frame.head.time), at + frame.len);
        self.clock.is_within_horizon(frame.head.time)
            && matches!(self.link(end), Link::Event(next) if own.is_close(next.head.time))
            && self.chains_in_time(end, own, STRUCTURAL_LINKS)
    }

    /// Whether a long chain of events with rising times starts at `at`, however far apart they are.
    /// Only where no block bounds the times can they be that sparse.
    fn starts_slow_series(&self, mut at: usize) -> bool {
        if self.in_block || !self.clock.is_running() {
            return false;
        }
        let (mut clock, mut floor) = (self.clock, self.clock.floor());
        for links in 0..2 * STRUCTURAL_LINKS {
            match self.link(at) {
                Link::Event(frame)
                    if frame.head.time > floor && clock.is_within_horizon(frame.head.time) =>
                {
                    floor = frame.head.time;
                    clock.tick(frame.head.time);
                    at += frame.len;
                }
                Link::Anchor => return links >= TIMELY_LINKS,
                _ => return false,
            }
        }
        true
    }

    pub(super) fn resume_within(&self, positions: Range<usize>) -> Option<Resume> {
        positions
            .filter(|&at| !self.is_hopeless(at))
            .find_map(|at| self.resumes_at(at))
    }

    /// A quick test that nearly all of a long run of zeros or of noise fails.
    #[inline]
    fn is_hopeless(&self, at: usize) -> bool {
        Some(at) != self.fence
            && Head::read(self.bytes_from(at)).is_some_and(|head| match head.tag.to_be_bytes() {
                [0, 0] => head.time == 0,
                [0, _] | END | [b'h', b'd'] => false,
                _ => self.framing.slot(head.tag).is_none(),
            })
    }

    /// A run of like events chains just as well from a few bytes too early. So a reading
    /// that overlaps the first, and is closer to the last time, is preferred.
    fn nearest_in_time(&self, first: Resume) -> Resume {
        let start = first.skipped();
        let frame = match self.frame(start) {
            Ok(frame) if !frame.is_marker() && !self.clock.is_close(frame.head.time) => frame,
            _ => return first,
        };
        let distance = |time: u64| time.abs_diff(self.clock.last());
        let is_closer = |&at: &usize| {
            Head::read(self.bytes_from(at))
                .is_some_and(|head| distance(head.time) < distance(frame.head.time) / 16)
        };
        let mut overlapping = (start + 1..start + frame.len).filter(is_closer);
        overlapping
            .find_map(|at| self.resumes_at(at))
            .unwrap_or(first)
    }

    /// The first place from `start` on at which the parser can pick up.
    pub(crate) fn resume_from(&self, start: usize) -> Resume {
        let reach = self.bytes.len().min(limits::LOOK_AHEAD);
        let nowhere = if self.is_input_end(reach) {
            Resume::At(reach)
        } else {
            Resume::Beyond(reach)
        };
        self.resume_within(start..reach)
            .map_or(nowhere, |first| self.nearest_in_time(first))
    }
}

/// Whether the event's fields end by themselves, and so bear out its length.
fn confirms_own_length(frame: &Frame) -> bool {
    frame
        .layout
        .fields
        .iter()
        .any(|field| matches!(field.wire, Wire::CStr | Wire::Stack))
}
