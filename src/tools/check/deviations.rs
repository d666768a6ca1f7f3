//! Warnings about bytes that decode, but that another reader may well stumble over.

use std::collections::BTreeSet;

use crate::codec::event::{Kind, Layout, Meaning, Value, Wire};
use crate::codec::frame::{Event, Framing, HEAD, Header, Record};
use crate::io::cursor::Cursor;
use crate::io::words::counted;
use crate::report::{Code, Finding, Findings};

pub(super) struct Deviations {
    /// By [`Kind`]: the enumeration among its fields, if it has one.
    enumerations: Vec<Option<Meaning>>,
    is_mercury: bool,
    in_block: bool,
    has_blocks: bool,
    /// Whether damage since the last marker may have swallowed another.
    may_lack_marker: bool,
    logs: u64,
}

impl Default for Deviations {
    fn default() -> Deviations {
        let mut enumerations = vec![None; Kind::ALL.len()];
        for layout in Layout::all() {
            let field = layout
                .fields
                .iter()
                .find(|field| !field.meaning.names().is_empty());
            enumerations[layout.kind as usize] = field.map(|field| field.meaning);
        }
        Deviations {
            enumerations,
            is_mercury: false,
            in_block: false,
            has_blocks: false,
            may_lack_marker: false,
            logs: 0,
        }
    }
}

impl Deviations {
    pub(super) fn header(&mut self, header: &Header, start: u64, findings: &mut Findings) {
        let framing = Framing::new(header);
        self.logs += 1;
        if self.logs > 1 {
            findings.add(Finding::new(
                Code::SEVERAL_LOGS,
                start,
                "another log starts here",
            ));
        }
        self.is_mercury = framing.tag_of(Kind::MerStartParConj).is_some();

        let mut seen = BTreeSet::new();
        for (at, declaration) in header.located() {
            let (tag, declared) = (declaration.tag, declaration.written_size());
            let offset = start + at as u64;
            let bytes = [&b"etb\0"[..], &tag.to_be_bytes(), &declared.to_be_bytes()].concat();
            if !seen.insert(tag) {
                findings.add_with(Code::DUPLICATE_DECLARATION, offset, |new| {
                    new(format!("the header declares tag {tag} again")).marking(
                        &bytes,
                        4..6,
                        format!("tag {tag}"),
                    )
                });
            }
            let Some(slot) = framing.slot(tag) else {
                continue;
            };
            let size = framing.dialect().true_size(tag, declared);
            if size != declared {
                findings.add_with(Code::FALSE_DECLARED_SIZE, offset, |new| {
                    let name = slot.layout.kind.name();
                    new(format!(
                        "the header gives {name} {}, but this writer writes {size}",
                        counted(declared, "byte")
                    ))
                    .marking(&bytes, 6..8, format!("should be {size}"))
                });
            }
        }
    }

    pub(super) fn structure(&mut self, record: &Record<'_>, findings: &mut Findings) {
        match record {
            Record::BlockStart(start) => {
                (self.in_block, self.has_blocks, self.may_lack_marker) = (true, true, false);
                let marker = &start.event;
                if start.before_header {
                    findings.add_with(Code::MARKER_BEFORE_HEADER, marker.offset(), |new| {
                        new("a block marker comes before the header".into()).marking(
                            marker.as_bytes(),
                            0..4,
                            "a log starts with \"hdrb\"",
                        )
                    });
                }
                report_surplus(marker, findings);
            }
            Record::BlockEnd(_) => self.in_block = false,
            _ => {}
        }
    }

    pub(super) fn damage(&mut self) {
        self.may_lack_marker = true;
    }

    #[inline(always)]
    pub(super) fn event(&mut self, event: &Event<'_>, findings: &mut Findings) {
        if self.enumerations[event.kind() as usize]
            .is_some_and(|meaning| has_unknown_value(event, meaning))
        {
            report_unknown_values(event, findings);
        }
        if !self.in_block
            || event.frame.overstated
            || event.kind() == Kind::Unknown
            || !event.surplus().is_empty()
        {
            self.unusual_event(event, findings);
        }
    }

    #[inline(never)]
    fn unusual_event(&self, event: &Event<'_>, findings: &mut Findings) {
        let (offset, bytes) = (event.offset(), event.as_bytes());
        if event.frame.overstated {
            findings.add_with(Code::IPE_LENGTH, offset, |new| {
                let size = event.payload_bytes().len();
                new(format!(
                    "IPE gives its length as {}, but holds {size} bytes",
                    size + 1
                ))
                .in_event(event.name())
                .marking(bytes, HEAD..HEAD + 2, format!("should be {size:#06x}"))
            });
        }
        if event.kind() == Kind::Unknown {
            findings.add_with(Code::UNKNOWN_EVENT, offset, |new| {
                new(format!("tag {} is declared, but not known", event.tag()))
                    .in_event(event.name())
                    .marking(bytes, 0..2, format!("tag {}", event.tag()))
            });
        }
        report_surplus(event, findings);
        // GHC up to 7.0 and Mercury have always put some events before or after all blocks.
        let is_customary = event.kind() == Kind::Startup || self.is_mercury;
        if !self.in_block && !self.may_lack_marker && !is_customary {
            findings.add_with(Code::OUTSIDE_BLOCK, offset, |new| {
                new(format!("{} lies outside any block", event.name()))
                    .in_event(event.name())
                    .marking(bytes, 0..2, "no marker covers this event")
            });
        }
    }

    pub(super) fn finish(self, findings: &mut Findings) {
        // A writer that has no blocks leaves nothing out of them.
        findings.retain(|finding| self.has_blocks || finding.code != Code::OUTSIDE_BLOCK);
    }
}

fn report_surplus(event: &Event<'_>, findings: &mut Findings) {
    if event.surplus().is_empty() {
        return;
    }
    findings.add_with(Code::SURPLUS_BYTES, event.offset(), |new| {
        let amount = counted(event.surplus().len(), "byte");
        let finding = new(format!("{} has {amount} after its last known field", event.name()))
            .in_event(event.name())
            .marking(event.as_bytes(), event.frame.fields_end..event.frame.len, "not decoded");
        match event.layout().fields.last() {
            Some(field) if field.wire == Wire::CStrs => finding
                .in_field(field.name)
                .blaming("the writer left out the last string's NUL, as ghc-events does when it rewrites a log"),
            Some(field) if field.wire == Wire::Stack && event.surplus().len().is_multiple_of(4) => {
                finding.in_field(field.name).note("they may also be frames that the stack's depth fails to count")
            }
            _ => finding,
        }
    });
}

#[inline(always)]
fn has_unknown_value(event: &Event<'_>, meaning: Meaning) -> bool {
    let mut cursor = Cursor::new(event.payload_bytes());
    for field in event.layout().fields {
        if let Some(Value::Integer(number)) = field.wire.read(&mut cursor)
            && field.meaning == meaning
        {
            return meaning.name_of(number, event.dialect).is_none();
        }
    }
    false
}

#[cold]
fn report_unknown_values(event: &Event<'_>, findings: &mut Findings) {
    for span in event.spans() {
        let (Value::Integer(number), meaning) = (span.value, span.field.meaning) else {
            continue;
        };
        if !meaning.names().is_empty() && meaning.name_of(number, event.dialect).is_none() {
            findings.add_with(Code::UNKNOWN_VALUE, event.offset(), |new| {
                new(format!(
                    "{number} is not a known value of `{}` in {}",
                    span.field.name,
                    event.name()
                ))
                .in_event(event.name())
                .in_field(span.field.name)
                .marking(
                    event.as_bytes(),
                    event.place_of(&span),
                    number.to_string(),
                )
            });
        }
    }
}
