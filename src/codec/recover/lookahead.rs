//! The bytes ahead of the parser, and what stands at each position in them.

use super::clock::Clock;
use super::opening::header_prefix;
use crate::codec::dialect::{IpeLength, VARIABLE, ZERO_RUN};
use crate::codec::event::Kind;
use crate::codec::frame::{
    END, Frame, Framing, HEAD, Head, HeaderFault, HeaderParser, MAGIC, Marker, Miss,
};
use crate::io::cursor::Cursor;
use crate::io::limits;

/// Enough of a header to hold one declaration.
const FIRST_DECLARATION: usize = 256;

/// What the parser knows where framing has failed. Positions count from the next unread byte.
#[derive(Clone, Copy)]
pub(crate) struct Lookahead<'a> {
    pub(crate) bytes: &'a [u8],
    /// Whether the input ends where `bytes` do.
    pub(crate) is_last: bool,
    /// How many of `bytes` are searched for an event. The rest can only confirm one.
    pub(crate) reach: usize,
    /// The offset of `bytes` in the stream.
    pub(crate) offset: u64,
    pub(crate) framing: &'a Framing,
    pub(crate) ipe: IpeLength,
    pub(crate) clock: Clock,
    /// Whether recent times have been as expected, so that an odd one is a sign of damage.
    pub(crate) trusts_clock: bool,
    pub(crate) in_block: bool,
    /// Where the open block ends by its marker, unless that has proved wrong.
    pub(crate) block_end: Option<usize>,
    /// The block's end, if what stands there confirms it. No event may cross it.
    pub(crate) confirmed_end: Option<usize>,
}

/// What a chain of events, each leading to the next by its length, finds at a position.
pub(super) enum Link {
    Event(Frame),
    /// The end of a block or of a log.
    Boundary,
    /// The bytes of an end marker outside any block, with other bytes after them.
    DoubtfulEnd,
    /// The bytes run out.
    Cut,
    Broken,
}

impl Lookahead<'_> {
    pub(crate) fn confirm_block_end(mut self) -> Self {
        self.confirmed_end = self.block_end.filter(|&end| self.can_end_block(end));
        self
    }

    pub(super) fn bytes_from(&self, at: usize) -> &[u8] {
        self.bytes.get(at..).unwrap_or_default()
    }

    pub(super) fn head(&self, at: usize) -> Option<Head> {
        Head::read(self.bytes_from(at))
    }

    pub(super) fn declared_head(&self, at: usize) -> Option<Head> {
        (self.head(at)).filter(|head| self.framing.slot(head.tag).is_some())
    }

    pub(crate) fn frame(&self, at: usize) -> Result<Frame, Miss> {
        self.framing.frame(self.bytes_from(at), self.ipe)
    }

    pub(super) fn overruns_block(&self, end: usize) -> bool {
        self.confirmed_end.is_some_and(|block_end| end > block_end)
    }

    fn is_inside_block(&self, at: usize) -> bool {
        self.confirmed_end.is_some_and(|end| at < end)
    }

    pub(super) fn is_zero_run(&self, at: usize) -> bool {
        self.bytes_from(at).starts_with(&ZERO_RUN)
    }

    fn is_end_marker(&self, at: usize) -> bool {
        self.bytes_from(at).starts_with(&END)
    }

    pub(super) fn is_input_end(&self, at: usize) -> bool {
        self.is_last && at == self.bytes.len()
    }

    /// Whether the input ends in an end marker, so that an event that runs past it is not just cut.
    pub(super) fn ends_properly(&self) -> bool {
        self.is_last && self.bytes.ends_with(&END)
    }

    /// Whether a header starts here. Its first bytes alone could be those of a message.
    pub(crate) fn is_header(&self, at: usize) -> bool {
        let start = header_prefix(self.bytes_from(at)).map(|prefix| self.bytes_from(at + prefix));
        let start = start.filter(|start| start.starts_with(MAGIC) && !self.is_inside_block(at));
        let Some(start) = start else {
            return false;
        };
        let mut parser = HeaderParser::default();
        match parser.parse(&start[..start.len().min(FIRST_DECLARATION)]) {
            Ok(_) => true,
            Err(HeaderFault::Cut { .. }) if !self.ends_properly() => true,
            Err(_) => !parser.declarations().is_empty(),
        }
    }

    /// Whether an end marker stands here with nothing after it but another log. Its two bytes alone
    /// show little, because many fields hold them.
    pub(super) fn is_log_end(&self, at: usize) -> bool {
        let after = at + END.len();
        self.is_end_marker(at) && (self.is_input_end(after) || self.is_header(after))
    }

    /// The block marker here, with its length, if its size is at least that.
    fn marker(&self, at: usize) -> Option<(Marker, usize)> {
        let slot = self.framing.slot_at(self.bytes_from(at));
        slot.filter(|slot| slot.layout.kind == Kind::BlockMarker)?;
        let frame = self.frame(at).ok()?;
        let marker = Marker::read(&frame, self.bytes_from(at));
        (marker.size as usize >= frame.len).then_some((marker, frame.len))
    }

    /// Whether a block could end here. That is little evidence unless a size says that one does.
    pub(super) fn can_end_block(&self, at: usize) -> bool {
        self.is_sound_marker(at)
            || self.is_input_end(at)
            || self.is_header(at)
            || self.is_log_end(at)
            // From GHC 9.2 the last block includes the end marker.
            || (at >= END.len() && self.is_log_end(at - END.len()))
    }

    /// Whether a marker stands here that is confirmed by what its size leads to, by events that fill
    /// its block, or by the time of the first.
    pub(super) fn is_sound_marker(&self, at: usize) -> bool {
        let Some((marker, len)) = self.marker(at) else {
            return false;
        };
        let size = marker.size as usize;
        let end = at.saturating_add(size);
        let is_borne_out_by_size =
            self.marker(end).is_some() || self.is_log_end(end) || self.is_input_end(end);
        if self.is_inside_block(at) {
            // The open block's size may then be too large by whole blocks.
            return is_borne_out_by_size && !self.overruns_block(end);
        }
        let is_borne_out = || match size > len && self.head(at + len).is_some() {
            true => self.is_first_of(&marker, at + len) || self.fills(at + len, end),
            false => marker.fits(marker.time),
        };
        is_borne_out_by_size || (size <= limits::LOOK_AHEAD && is_borne_out())
    }

    /// Whether a block starts within the next `len` bytes, which then are no one record.
    pub(super) fn hides_marker(&self, len: usize) -> bool {
        (1..len).any(|at| self.is_sound_marker(at))
    }

    /// Whether a declared tag stands here, with a time that lies in the marker's block.
    pub(super) fn is_first_of(&self, marker: &Marker, at: usize) -> bool {
        (self.declared_head(at)).is_some_and(|head| marker.fits(head.time))
    }

    /// Whether lengths alone lead from `start` to `end`, within a few events.
    fn fills(&self, start: usize, end: usize) -> bool {
        const FEW: usize = 64;
        // Looking at fields too would take time that grows with the payloads.
        let next = |&at: &usize| {
            let slot = self.framing.slot_at(self.bytes_from(at))?;
            let size = match slot.size {
                VARIABLE => Cursor::new(self.bytes_from(at + HEAD)).u16()?,
                size => size,
            };
            Some(at + slot.payload_start() + usize::from(size))
        };
        let mut ends = std::iter::successors(Some(start), next).take(FEW);
        ends.find(|&at| at >= end) == Some(end)
    }

    pub(super) fn link(&self, at: usize) -> Link {
        // An end marker with other bytes after it does not confirm a block's size, but fits it.
        let end = self.block_end.filter(|_| self.confirmed_end.is_none());
        if Some(at) == self.confirmed_end
            || (self.is_end_marker(at) && [Some(at), Some(at + END.len())].contains(&end))
            || self.is_sound_marker(at)
            || self.is_log_end(at)
            || self.is_header(at)
        {
            return Link::Boundary;
        }
        let fits_block = |len| !self.overruns_block(at + len);
        match self.frame(at) {
            _ if !self.in_block && self.is_end_marker(at) => Link::DoubtfulEnd,
            Ok(frame) if frame.is_marker() || self.is_zero_run(at) => Link::Broken,
            Ok(frame) if fits_block(frame.len) => Link::Event(frame),
            Err(Miss::Cut { needed }) if fits_block(needed) && !self.ends_properly() => Link::Cut,
            _ => Link::Broken,
        }
    }

    /// The events that chain from `at`, each with its position.
    pub(super) fn chain(&self, mut at: usize) -> impl Iterator<Item = (usize, Frame)> {
        std::iter::from_fn(move || {
            let Link::Event(frame) = self.link(at) else {
                return None;
            };
            at += frame.len;
            Some((at - frame.len, frame))
        })
    }

    /// Whether events chain from `start` exactly to `end`.
    pub(super) fn leads_to(&self, start: usize, end: usize) -> bool {
        let ends = self.chain(start).map(|(at, frame)| at + frame.len);
        [start].into_iter().chain(ends).find(|&at| at >= end) == Some(end)
    }

    /// Where the chain from `at` has got to, if it is too long for chance or meets a boundary.
    pub(super) fn sure_chain_end(&self, mut at: usize) -> Option<usize> {
        const TOO_MANY_FOR_CHANCE: usize = 8;
        for _ in 0..TOO_MANY_FOR_CHANCE {
            match self.link(at) {
                Link::Event(frame) => at += frame.len,
                Link::Boundary | Link::DoubtfulEnd => break,
                Link::Cut | Link::Broken => return None,
            }
        }
        Some(at)
    }
}
