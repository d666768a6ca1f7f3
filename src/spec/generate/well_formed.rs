//! Says whether a log is still well formed after a fault, by the table alone.

use super::fault::{Fault, FaultyLog, LENGTH};
use super::format::Format;
use super::log::Log;
use super::random::Random;
use crate::spec::later::UNKNOWN;
use crate::spec::table::encode::END_MARKER;
use crate::spec::table::{BLOCK_MARKER, Layout, Row, Size, Table, WireType};

/// How many places are tried in search of one where a fault breaks the log.
const TRIES: usize = 200;

impl Log {
    /// As [`Log::with_fault`], but the result is never well formed.
    pub(crate) fn broken_by(&self, fault: Fault, random: &mut Random<'_, '_>) -> Option<FaultyLog> {
        let mut tries = (0..TRIES).map_while(|_| self.place(fault, random));
        tries.find(|faulty| !self.stays_well_formed(faulty))
    }

    /// Whether the result of a fault is itself a well-formed log.
    pub(crate) fn stays_well_formed(&self, faulty: &FaultyLog) -> bool {
        let (bytes, at) = (faulty.as_bytes(), faulty.offset());
        let number = |at: usize| u16::from_be_bytes([bytes[at], bytes[at + 1]]);
        let redeclared = match faulty.fault {
            Fault::Cut | Fault::DescriptionLength | Fault::ExtensionLength => return false,
            // In a declaration, the tag stands just before the size.
            _ if at < self.format.header_len() => {
                Some((number(at - 2), Size::from_wire(number(at))))
            }
            _ => None,
        };
        is_well_formed(&self.format, redeclared, bytes)
    }
}

/// Whether some reading of `log` has every length lead to the next event, every block filled
/// exactly, every field in its payload, and the end marker last.
///
/// The header must be that of `format`, but for one tag that is `redeclared`. Payloads may have
/// surplus bytes and events may lie outside blocks, as in real logs.
pub(crate) fn is_well_formed(format: &Format, redeclared: Option<(u16, Size)>, log: &[u8]) -> bool {
    [false, true].into_iter().any(|ipe_excess| {
        let reading = Reading {
            format,
            redeclared,
            ipe_excess,
        };
        reading.walk(log).is_some()
    })
}

struct Reading<'f> {
    format: &'f Format,
    redeclared: Option<(u16, Size)>,
    /// Whether an IPE event's length may be one more than its fields. No header says.
    ipe_excess: bool,
}

impl Reading<'_> {
    fn walk(&self, log: &[u8]) -> Option<()> {
        let (mut at, mut block_end) = (self.format.header_len(), None);
        while log.get(at..)? != END_MARKER {
            let (layout, len) = self.event(&log[at..])?;
            if layout.name == BLOCK_MARKER {
                let size = *log[at + LENGTH..].first_chunk()?;
                let size = match layout.fields[0].wire {
                    WireType::U32Le => u32::from_le_bytes(size),
                    _ => u32::from_be_bytes(size),
                };
                if block_end.replace(at.checked_add(size as usize)?).is_some() {
                    return None;
                }
            }
            at += len;
            if block_end.is_some_and(|end| end < at) {
                return None;
            }
            block_end = block_end.filter(|&end| end > at);
        }
        block_end.is_none_or(|end| end == log.len()).then_some(())
    }

    /// The layout and length of the event that `bytes` start with.
    fn event(&self, bytes: &[u8]) -> Option<(&Layout<'static>, usize)> {
        let tag = u16::from_be_bytes(*bytes.first_chunk()?);
        let layout = self.format.declared.iter().find(|known| known.tag == tag)?;
        let redeclared = self.redeclared.filter(|&(changed, _)| changed == tag);
        // A reader corrects the false sizes of GHC 6.12, in a changed declaration too.
        let excess = (layout.declared_size.to_wire()).saturating_sub(layout.size.to_wire());
        let (start, size) = match redeclared.map_or(layout.size, |(_, size)| size) {
            Size::Fixed(size @ 8..) if redeclared.is_some() => (LENGTH, size - excess),
            Size::Fixed(size) => (LENGTH, size),
            Size::Variable => {
                let length = bytes.get(LENGTH..)?.first_chunk()?;
                (LENGTH + length.len(), u16::from_be_bytes(*length))
            }
        };
        let end = start + usize::from(size);
        if layout.name == UNKNOWN {
            return (end <= bytes.len()).then_some((layout, end));
        }
        let surplus = |row, end: usize| surplus(row, bytes.get(start..end)?);
        if self.ipe_excess && layout.name == "IPE" && surplus(layout.row, end - 1) == Some(0) {
            return Some((layout, end - 1));
        }
        // A header does not tell apart the revisions of an event that carries its length.
        let is_alike = |row: &&Row| (row.tag, &*row.name) == (tag, layout.name);
        let rivals = Table::builtin().rows().iter().filter(is_alike);
        let mut rows = [layout.row].into_iter().chain(rivals);
        rows.find_map(|row| surplus(row, end))
            .map(|_| (layout, end))
    }
}

/// How many bytes of `payload` follow the fields, if those fit.
fn surplus(row: &Row, mut payload: &[u8]) -> Option<usize> {
    for field in &row.fields {
        let len = match field.wire {
            WireType::Cstr => payload.iter().position(|&byte| byte == 0)? + 1,
            WireType::Rest | WireType::Cstrs => payload.len(),
            WireType::RestBut4 => payload.len().checked_sub(4)?,
            WireType::Stack => 1 + 4 * usize::from(*payload.first()?),
            integer => integer.width()?,
        };
        payload = payload.get(len..)?;
    }
    Some(payload.len())
}
