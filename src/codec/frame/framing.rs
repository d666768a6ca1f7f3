//! Finds the extent and layout of an event from its log's header.

use std::collections::BTreeMap;

use super::header::Header;
use crate::codec::dialect::{Dialect, IpeLength, VARIABLE, is_overwritten_band};
use crate::codec::event::{CapNo, Kind, Layout, MissingField, Value};
use crate::io::cursor::Cursor;

/// The tag that ends a log. It has no time and no payload.
pub(crate) const END_TAG: u16 = 0xffff;
pub(crate) const END: [u8; 2] = END_TAG.to_be_bytes();

/// What a block marker has in place of a capability, for the global buffer.
pub(crate) const GLOBAL_CAP: u16 = 0xffff;

/// The size of a [`Head`].
pub(crate) const HEAD: usize = 10;

/// A head, a length, and all that a length can count.
pub(crate) const LONGEST_EVENT: usize = HEAD + 2 + u16::MAX as usize;

/// The tag and time that every event starts with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Head {
    pub(crate) tag: u16,
    pub(crate) time: u64,
}

impl Head {
    #[inline]
    pub(crate) fn read(bytes: &[u8]) -> Option<Head> {
        let &[high, low, ref time @ ..] = bytes.first_chunk::<HEAD>()?;
        Some(Head {
            tag: u16::from_be_bytes([high, low]),
            time: u64::from_be_bytes(*time),
        })
    }
}

/// What a header says about one tag, once its dialect is applied.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Slot {
    pub(crate) layout: &'static Layout,
    /// The true size of the payload, or [`VARIABLE`].
    pub(crate) size: u16,
    /// The length of the whole event if it is always just its layout's integers, else 0.
    pub(crate) plain_len: u16,
    /// Whether this log's events of the tag are known to have [`IpeLength::OneTooLarge`].
    pub(crate) overstated: bool,
}

impl Slot {
    /// The block marker of GHC 6.12 and later, for where no header declares it.
    pub(crate) const STANDARD_MARKER: Slot = Slot {
        layout: Layout::BLOCK_MARKER,
        size: (Marker::STANDARD_LEN - HEAD) as u16,
        plain_len: 0,
        overstated: false,
    };

    fn new(layout: &'static Layout, size: u16) -> Slot {
        let is_plain = layout.size() == Some(size) && layout.kind != Kind::BlockMarker;
        Slot {
            layout,
            size,
            plain_len: if is_plain { HEAD as u16 + size } else { 0 },
            overstated: false,
        }
    }

    /// How many bytes come before the payload: the tag, the time and any length.
    #[inline]
    pub(crate) fn payload_start(&self) -> usize {
        if self.size == VARIABLE {
            HEAD + 2
        } else {
            HEAD
        }
    }

    /// The length of the event that `bytes` start with, if it carries one that its fields fill.
    pub(crate) fn exact_len(&self, bytes: &[u8]) -> Option<usize> {
        if self.size != VARIABLE {
            return None;
        }
        let mut cursor = Cursor::new(bytes.get(HEAD..)?);
        let size = cursor.u16()?.checked_sub(self.overstated.into())?.into();
        (self.layout.fills)(cursor.bytes(size)?).then_some(HEAD + 2 + size)
    }
}

/// One event's place in the bytes. Positions count from its tag.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Frame {
    pub(crate) head: Head,
    pub(crate) layout: &'static Layout,
    pub(crate) payload_start: usize,
    /// Where the known fields end and any surplus starts.
    pub(crate) fields_end: usize,
    pub(crate) len: usize,
    /// Whether the event's length counts a byte that is not there, by [`IpeLength::OneTooLarge`].
    pub(crate) overstated: bool,
}

/// Why bytes are not an event.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Miss {
    /// At least this many bytes are needed in all.
    Cut {
        needed: usize,
    },
    Undeclared {
        tag: u16,
    },
    /// The payload has no room for a field. The frame's fields end before it.
    TooShort {
        frame: Frame,
        missing: MissingField,
    },
}

/// The sizes and layouts of one log's events.
#[derive(Clone, Debug)]
pub(crate) struct Framing {
    dialect: Dialect,
    /// By tag. No writer has a tag above 255.
    common: Box<[Option<Slot>; 256]>,
    rare: BTreeMap<u16, Slot>,
    /// By [`Kind`].
    tags: Box<[Option<u16>]>,
}

impl Default for Framing {
    fn default() -> Framing {
        Framing {
            dialect: Dialect::default(),
            common: Box::new([None; 256]),
            rare: BTreeMap::new(),
            tags: vec![None; Kind::ALL.len()].into(),
        }
    }
}

impl Framing {
    pub(crate) fn new(header: &Header) -> Framing {
        let mut framing = Framing::default();
        for declaration in &header.declarations {
            let slot = Slot::new(Layout::UNKNOWN, declaration.written_size());
            match framing.common.get_mut(usize::from(declaration.tag)) {
                Some(common) => *common = Some(slot),
                None if declaration.tag == END_TAG => {}
                None => drop(framing.rare.insert(declaration.tag, slot)),
            }
        }
        let dialect = Dialect::of(|tag| Some(framing.slot(tag)?.size));
        framing.dialect = dialect;
        for (tag, slot) in (0..).zip(&mut *framing.common) {
            if let Some(slot) = slot {
                slot.size = dialect.true_size(tag, slot.size);
            }
        }
        for layout in Layout::all() {
            if let Some(slot) = &mut framing.common[usize::from(layout.tag)]
                && layout.rule.is_none_or(|rule| dialect.has(rule))
                && layout.displaces(slot.layout, slot.size)
            {
                *slot = Slot::new(layout, slot.size);
            }
        }
        for layout in Layout::added() {
            let common = framing.common.get_mut(usize::from(layout.tag));
            if let Some(slot) = common.map_or(framing.rare.get_mut(&layout.tag), Option::as_mut)
                && slot.size == layout.size().unwrap_or(VARIABLE)
            {
                *slot = Slot::new(layout, slot.size);
            }
        }
        for slot in framing.common.iter().flatten() {
            framing.tags[slot.layout.kind as usize] = Some(slot.layout.tag);
        }
        framing
    }

    /// Lets the fast path take the events of `tag` whose length is one too large.
    pub(crate) fn overstate(&mut self, tag: u16) {
        if let Some(Some(slot)) = self.common.get_mut(usize::from(tag)) {
            slot.overstated = true;
        }
    }

    #[inline]
    pub(crate) fn dialect(&self) -> Dialect {
        self.dialect
    }

    #[inline]
    pub(crate) fn slot(&self, tag: u16) -> Option<&Slot> {
        match self.common.get(usize::from(tag)) {
            Some(slot) => slot.as_ref(),
            None => self.rare_slot(tag),
        }
    }

    /// The slot of the tag that `bytes` start with.
    pub(crate) fn slot_at(&self, bytes: &[u8]) -> Option<&Slot> {
        self.slot(Cursor::new(bytes).u16()?)
    }

    /// As [`Framing::slot`], for a tag below 256.
    #[inline]
    pub(crate) fn common_slot(&self, tag: u8) -> Option<&Slot> {
        self.common[usize::from(tag)].as_ref()
    }

    #[cold]
    fn rare_slot(&self, tag: u16) -> Option<&Slot> {
        self.rare.get(&tag)
    }

    /// The tag under which this log has events of a known kind.
    pub(crate) fn tag_of(&self, kind: Kind) -> Option<u16> {
        self.tags[kind as usize].filter(|_| kind != Kind::Unknown)
    }

    /// Frames the event or block marker that `bytes` start with.
    #[inline]
    pub(crate) fn frame(&self, bytes: &[u8], ipe: IpeLength) -> Result<Frame, Miss> {
        let number_at = |at: usize| match bytes.get(at..at + 2) {
            Some(&[high, low]) => Ok(u16::from_be_bytes([high, low])),
            _ => Err(Miss::Cut { needed: at + 2 }),
        };
        let tag = number_at(0)?;
        let slot = self.slot(tag).ok_or(Miss::Undeclared { tag })?;
        let (layout, payload_start) = (slot.layout, slot.payload_start());
        let size = match slot.size {
            VARIABLE => number_at(HEAD)?,
            size => size,
        };
        let len = payload_start + usize::from(size);
        let head = Head::read(bytes).ok_or(Miss::Cut { needed: HEAD })?;
        let frame = Frame::whole(head, layout, payload_start, len);
        let payload_to = |end| {
            bytes
                .get(payload_start..end)
                .ok_or(Miss::Cut { needed: end })
        };

        let may_be_overstated = layout.kind == Kind::Ipe && ipe == IpeLength::OneTooLarge;
        if may_be_overstated && frame.is_variable() && size > 0 {
            let payload = payload_to(len - 1)?;
            if layout.measure(payload).ok() == Some(payload.len()) {
                return Ok(Frame {
                    fields_end: len - 1,
                    len: len - 1,
                    overstated: true,
                    ..frame
                });
            }
        }
        let payload = payload_to(len)?;
        if slot.plain_len != 0 {
            return Ok(frame);
        }
        let with_fields = |used| Frame {
            fields_end: payload_start + used,
            ..frame
        };
        layout.measure(payload).map(with_fields).map_err(|missing| {
            let frame = with_fields(missing.at);
            Miss::TooShort { frame, missing }
        })
    }
}

impl Frame {
    /// The frame of an event whose fields fill it.
    #[inline(always)]
    pub(crate) fn whole(
        head: Head,
        layout: &'static Layout,
        payload_start: usize,
        len: usize,
    ) -> Frame {
        Frame {
            head,
            layout,
            payload_start,
            fields_end: len,
            len,
            overstated: false,
        }
    }

    pub(crate) fn is_marker(&self) -> bool {
        self.layout.kind == Kind::BlockMarker
    }

    /// Whether the event carries its own length.
    pub(crate) fn is_variable(&self) -> bool {
        self.payload_start > HEAD
    }

    /// Whether the event's own length goes past its fields. That makes the length suspect, unlike
    /// a declared size that does so for every event of the tag.
    pub(crate) fn has_slack(&self) -> bool {
        self.is_variable() && self.fields_end < self.len
    }

    /// See [`is_overwritten_band`]. `bytes` start with the event.
    pub(crate) fn is_overwritten_band(&self, bytes: &[u8]) -> bool {
        self.layout.kind == Kind::HeapProfSampleCostCentre
            && self.has_slack()
            && (self.len - self.fields_end).is_multiple_of(4)
            && is_overwritten_band(&bytes[self.payload_start..self.len])
    }

    /// The frame of a block marker as GHC 6.12 and later write it, where no header says so.
    pub(crate) fn standard_marker(bytes: &[u8]) -> Option<Frame> {
        let (layout, len) = (Layout::BLOCK_MARKER, Marker::STANDARD_LEN);
        let head = Head::read(bytes).filter(|head| head.tag == layout.tag && bytes.len() >= len)?;
        Some(Frame::whole(head, layout, HEAD, len))
    }
}

/// The contents of a block marker.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Marker {
    pub(crate) time: u64,
    /// The size of the block, with the marker itself.
    pub(crate) size: u32,
    pub(crate) end_time: u64,
    /// `None` for the global buffer.
    pub(crate) cap: Option<CapNo>,
}

impl Marker {
    pub(crate) const STANDARD_LEN: usize = 24;

    /// Reads the marker that `frame` found at the start of `bytes`.
    pub(crate) fn read(frame: &Frame, bytes: &[u8]) -> Marker {
        let mut cursor = Cursor::new(&bytes[frame.payload_start..frame.len]);
        let mut fields = frame.layout.fields.iter();
        let mut next = || match fields.next()?.wire.read(&mut cursor)? {
            Value::Integer(number) => Some(number),
            _ => None,
        };
        Marker {
            time: frame.head.time,
            size: next().unwrap_or(0) as u32,
            end_time: next().unwrap_or(0),
            cap: next()
                .filter(|&cap| cap != u64::from(GLOBAL_CAP))
                .map(|cap| CapNo(cap as u32)),
        }
    }
}
