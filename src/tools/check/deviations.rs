//! Warnings about bytes that decode, but that another reader may well stumble over.

use std::collections::BTreeSet;

use crate::codec::event::{Kind, Layout, Span, Value, Wire};
use crate::codec::frame::{Event, Framing, HEAD, Header, Record};
use crate::io::words::counted;
use crate::report::{Code, Finding, Findings};

#[derive(Default)]
pub(super) struct Deviations {
    with_enumeration: WithEnumeration,
    is_mercury: bool,
    in_block: bool,
    has_blocks: bool,
    /// Whether damage since the last marker may have swallowed another.
    pub(super) may_lack_marker: bool,
    has_header: bool,
}

/// By [`Kind`]: whether one of its fields is an enumeration.
struct WithEnumeration([bool; Kind::ALL.len()]);

impl Default for WithEnumeration {
    fn default() -> Self {
        let mut kinds = [false; Kind::ALL.len()];
        for layout in Layout::all() {
            let mut fields = layout.fields.iter();
            kinds[layout.kind as usize] |= fields.any(|field| !field.meaning.names().is_empty());
        }
        WithEnumeration(kinds)
    }
}

impl Deviations {
    pub(super) fn header(
        &mut self,
        header: &Header,
        framing: &Framing,
        start: u64,
        findings: &mut Findings,
    ) {
        if std::mem::replace(&mut self.has_header, true) {
            let message = "another log starts here";
            findings.add(Finding::new(Code::SEVERAL_LOGS, start, message));
        }
        self.is_mercury = framing.tag_of(Kind::MerStartParConj).is_some();

        let mut seen = BTreeSet::new();
        for (at, declaration) in header.located() {
            let (tag, declared) = (declaration.tag, declaration.written_size());
            let offset = start + at as u64;
            let bytes = [&b"etb\0"[..], &tag.to_be_bytes(), &declared.to_be_bytes()].concat();
            if !seen.insert(tag) {
                findings.add_with(Code::DUPLICATE_DECLARATION, offset, |new| {
                    let message = format!("the header declares tag {tag} again");
                    new(message).marking(&bytes, 4..6, format!("tag {tag}"))
                });
            }
            let size = framing.dialect().true_size(tag, declared);
            if let Some(slot) = framing.slot(tag).filter(|_| size != declared) {
                findings.add_with(Code::FALSE_DECLARED_SIZE, offset, |new| {
                    let (name, declared) = (slot.layout.name, counted(declared, "byte"));
                    let message = format!(
                        "the header gives {name} {declared}, but this writer writes {size}"
                    );
                    new(message).marking(&bytes, 6..8, format!("should be {size}"))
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
                        let finding = new("a block marker comes before the header".into());
                        finding.marking(marker.as_bytes(), 0..4, "a log starts with \"hdrb\"")
                    });
                }
                report_surplus(marker, findings);
            }
            Record::BlockEnd(_) => self.in_block = false,
            _ => {}
        }
    }

    #[inline(always)]
    pub(super) fn event(&mut self, event: &Event<'_>, findings: &mut Findings) {
        if self.with_enumeration.0[event.kind() as usize] {
            check_enumerations(event, findings);
        }
        if !self.in_block
            || event.frame.overstated
            || event.layout().is_unknown()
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
                let stated = size + 1;
                let message = format!("IPE gives its length as {stated}, but holds {size} bytes");
                new(message).in_event(event.name()).marking(
                    bytes,
                    HEAD..HEAD + 2,
                    format!("should be {size:#06x}"),
                )
            });
        }
        if event.layout().is_unknown() {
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
        // Writers from before blocks were introduced put every event outside one.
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
fn check_enumerations(event: &Event<'_>, findings: &mut Findings) {
    for span in event.spans() {
        if let (Value::Integer(number), meaning) = (span.value, span.field.meaning)
            && !meaning.names().is_empty()
            && meaning.name_of(number, event.dialect).is_none()
        {
            report_unknown_value(*event, span, number, findings);
        }
    }
}

#[cold]
fn report_unknown_value(event: Event<'_>, span: Span<'_>, number: u64, findings: &mut Findings) {
    let (name, field) = (event.name(), span.field.name);
    findings.add_with(Code::UNKNOWN_VALUE, event.offset(), |new| {
        let message = format!("{number} is not a known value of `{field}` in {name}");
        let finding = new(message).in_event(name).in_field(field);
        finding.marking(event.as_bytes(), event.place_of(&span), number.to_string())
    });
}
