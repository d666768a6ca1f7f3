//! Keeps the numbers of an event that could be read, and masks its text and what identifies its run.

use std::collections::BTreeMap;

use super::mask::Mask;
use super::pending::{Piece, Role};
use crate::codec::event::{Field, Kind, Layout, Meaning, Wire};
use crate::codec::frame::{Frame, HEAD};
use crate::tools::harmless::runtime_name;

enum Treatment {
    Keep,
    /// Keep the start that any run would have, such as `GHC-9.6.6 rts_thr`, and mask the rest.
    KeepStart(fn(&[u8]) -> usize),
    Text,
    Id,
    Zero,
}

fn treatment(kind: Kind, field: &Field) -> Treatment {
    match (kind, field.name, field.meaning) {
        (Kind::RtsIdentifier, "identifier", _) => {
            Treatment::KeepStart(|text| runtime_name(text).map_or(0, str::len))
        }
        (Kind::Ipe, "closure_type", _) => Treatment::KeepStart(|text| match text {
            [b'0'..=b'9', 0] | [b'0'..=b'9', b'0'..=b'9', 0] => text.len(),
            _ => 0,
        }),
        (Kind::WallClockTime, "seconds" | "nanoseconds", _)
        | (Kind::CreateMachine, "real_time", _) => Treatment::Zero,
        (_, _, Meaning::Text) => Treatment::Text,
        (_, _, Meaning::OsProcess | Meaning::KernelThread) => Treatment::Id,
        _ => Treatment::Keep,
    }
}

pub(super) struct Fields {
    pub(super) mask: Mask,
    /// By [`Kind`]: whether it holds nothing but integers that are kept.
    is_plain: Vec<bool>,
    /// By the names of the event and the field: how many values and bytes were masked.
    pub(super) masked: BTreeMap<(&'static str, &'static str), (u64, u64)>,
}

impl Default for Fields {
    fn default() -> Fields {
        let mut is_plain = vec![true; Kind::ALL.len()];
        for layout in Layout::all()
            .chain([Layout::UNKNOWN])
            .chain(Layout::added())
        {
            let is_kept = |field| matches!(treatment(layout.kind, field), Treatment::Keep);
            is_plain[layout.kind as usize] &=
                layout.size().is_some() && layout.fields.iter().all(is_kept);
        }
        Fields {
            mask: Mask::default(),
            is_plain,
            masked: BTreeMap::new(),
        }
    }
}

impl Fields {
    /// Masks the event that `piece` starts with. Its bytes must have the role [`Role::Number`].
    #[inline]
    pub(super) fn event(&mut self, frame: &Frame, piece: &mut Piece<'_>) {
        piece.roles[..2].fill(Role::Framing);
        if frame.is_variable() {
            piece.roles[HEAD..HEAD + 2].fill(Role::Framing);
        }
        if !self.is_plain[frame.layout.kind as usize] || frame.fields_end < frame.len {
            self.payload(frame, piece);
        }
    }

    fn payload(&mut self, frame: &Frame, piece: &mut Piece<'_>) {
        let (kind, start) = (frame.layout.kind, frame.payload_start);
        let spans = frame.layout.read(&piece.bytes[start..frame.len]);
        let places =
            spans.map(|span| (span.field, start + span.bytes.start..start + span.bytes.end));
        for (field, mut place) in places.collect::<Vec<_>>() {
            let treatment = treatment(kind, field);
            if let Treatment::Keep = treatment {
                if field.wire == Wire::Stack {
                    piece.mark(place.start..place.start + 1, Role::Framing);
                }
                continue;
            }
            if let Treatment::KeepStart(usual) = treatment {
                let kept = place.start..place.start + usual(&piece.bytes[place.clone()]);
                place.start = kept.end;
                piece.mark(kept, Role::Framing);
            }
            let bytes = piece.mark(place, Role::Safe);
            match (treatment, field.wire) {
                (Treatment::Id, _) => self.mask.id(bytes),
                (Treatment::Zero, _) => bytes.fill(0),
                // Without terminators, so that a name is masked alike in every kind of field.
                (_, Wire::CStr | Wire::CStrs) => bytes
                    .split_mut(|&byte| byte == 0)
                    .for_each(|text| self.mask.text(text)),
                _ => self.mask.text(bytes),
            }
            if bytes.len() > usize::from(field.wire == Wire::CStr) {
                self.count(frame.layout.name, field.name, bytes.len());
            }
        }
        let surplus = piece.mark(frame.fields_end..frame.len, Role::Safe);
        self.mask.text(surplus);
        self.count(frame.layout.name, "surplus", surplus.len());
    }

    pub(super) fn count(&mut self, event: &'static str, field: &'static str, len: usize) {
        if len > 0 {
            let (values, bytes) = self.masked.entry((event, field)).or_default();
            *values += 1;
            *bytes += len as u64;
        }
    }
}
