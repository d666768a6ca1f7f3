//! Compares what the C declares and writes with the table, event by event.

use super::guide::Guide;
use super::{blocks, draft, fields, lengths};
use crate::pin::source::events::{AllWrites, Written};
use crate::pin::source::expr::Expr;
use crate::pin::source::payload::{Payload, Wire, WrittenField};
use crate::pin::source::program::{Declaration, Program};
use crate::pin::witness::{SeenEvent, SeenField};
use crate::pin::{PinReport, Problem};
use crate::spec::table::{BLOCK_MARKER, Buffer, Layout, Size, Status, Table};

/// The header declares only the tags below a constant, which has had these names.
const TAG_LIMITS: [&str; 2] = ["NUM_GHC_EVENT_TAGS", "NUM_EVENT_TAGS"];

pub(crate) fn check(table: &Table, program: &Program, all: &AllWrites<'_>, report: &mut PinReport) {
    for obstacle in &all.obstacles {
        report.cannot_follow(None, obstacle);
    }
    let guide = Guide::read(program);
    let layouts = table.layouts_of(report.witness.writer);
    let names = layouts
        .iter()
        .map(|layout| layout.name)
        .chain(program.declarations.iter().map(|event| &event.name[..]))
        .chain(all.events.iter().map(|event| &event.name[..]));
    for name in names {
        if report.checked.iter().any(|checked| checked == name) {
            continue;
        }
        report.checked.push(name.to_owned());
        let mut event = Event {
            name,
            layout: layouts.iter().find(|layout| layout.name == name),
            declaration: program.declaration(name),
            writers: all.events.iter().filter(|w| w.name == name).collect(),
            payloads: Vec::new(),
        };
        let first = report.discrepancies.len();
        event.read_payloads(program, report);
        event.check_presence(program, report);
        event.check_function(&layouts, program, report);
        event.check_declaration(program, report);
        let listed = event.layout.and_then(|layout| layout.functions.first());
        let writer = event.writers.first().map(|w| &w.function.name[..]);
        report.name_function(first, writer.or(listed.map(|function| function.name)));
        for payload in &event.payloads {
            let first = report.discrepancies.len();
            if let Some(layout) = event.layout {
                event.check_fields(program, layout, payload, report);
                check_buffer(layout, payload, report);
            }
            lengths::check(table, event.layout, event.declaration, payload, report);
            for patch in all.patches.iter().filter(|_| name == BLOCK_MARKER) {
                blocks::check(program, payload, patch, report);
            }
            report.name_function(first, Some(&payload.written.function.name));
        }
        if let Some((guide, declaration)) = guide.as_ref().zip(event.declaration) {
            guide.check_event(program, declaration, event.payloads.first(), report);
        }
        report.witness.events.extend(event.seen());
    }
    if let Some(guide) = guide {
        guide.check_names(program, report);
    }
}

/// All that the table and the C say about one event.
struct Event<'a> {
    name: &'a str,
    layout: Option<&'a Layout<'a>>,
    declaration: Option<&'a Declaration>,
    writers: Vec<&'a Written<'a>>,
    /// Those of the `writers` that could be followed.
    payloads: Vec<Payload<'a>>,
}

impl Event<'_> {
    fn declared_size(&self) -> Option<Size> {
        self.declaration?.size.as_ref().ok().copied()
    }

    fn read_payloads(&mut self, program: &Program, report: &mut PinReport) {
        if let Some(Err(obstacle)) = self.declaration.map(|d| &d.size) {
            report.cannot_follow(Some(self.name), obstacle);
        }
        let size = self.declared_size().or(self.layout.map(|row| row.size));
        for written in &self.writers {
            match Payload::read(written, size == Some(Size::Variable), program) {
                Ok(payload) => self.payloads.push(payload),
                Err(obstacle) => report.cannot_follow(Some(self.name), &obstacle),
            }
        }
    }

    /// Checks that the header declares the event, and that something writes it.
    fn check_presence(&self, program: &Program, report: &mut PinReport) {
        let (name, missing, writer) = (self.name, Problem::MissingEvent, report.witness.writer);
        let Some(Declaration { tag, span, .. }) = self.declaration else {
            if let Some(written) = self.writers.first() {
                let text = "is written, but is not declared";
                report.about(name, missing, text).at(&written.span, "");
            } else {
                let text = format!("is in the table for {writer}, but is not declared");
                report.about(name, missing, text);
            }
            return;
        };
        let is_emitted = self.layout.is_some_and(|row| row.status == Status::Emitted);
        if let Some((limit, defined)) = TAG_LIMITS.iter().find_map(|n| program.value_of(n))
            && i64::from(*tag) >= limit
        {
            let text = format!("has tag {tag}, which the header will leave out");
            let label = "only lower tags are declared";
            report.about(name, missing, text).at(defined, label);
        } else if self.writers.is_empty() && is_emitted {
            let text = "is declared, but nothing was found that writes it";
            let found = report.about(name, missing, text).at(span, "");
            if let Some(function) = self.layout.and_then(|row| row.functions.first()) {
                found.note(format!("the table has `{}` as its writer", function.name));
            }
        }
    }

    /// Checks that the event has not moved from its row's function to that of another row.
    ///
    /// A function that the table does not know may be the row's under a new name.
    fn check_function(&self, layouts: &[Layout<'_>], program: &Program, report: &mut PinReport) {
        let lists = |row: &Layout<'_>, w: &Written<'_>| row.function(&w.function.name).is_some();
        let row_of = |written| Some((written, layouts.iter().find(|row| lists(row, written))?));
        if let Some(own) = self.layout
            && !self.writers.iter().any(|written| lists(own, written))
            && let Some(usual) = own.functions.iter().find_map(|f| program.function(f.name))
            && let Some((written, other)) = self.writers.iter().copied().find_map(row_of)
        {
            let text = format!(
                "is posted by `{}`, the table's writer of {}, and not by `{}`",
                written.function.name, other.name, usual.name
            );
            let found = report.about(self.name, Problem::ChangedTag, text);
            found.at(&written.span, "");
        }
    }

    /// Compares the declaration with the table's row, or drafts a row if there is none.
    fn check_declaration(&self, program: &Program, report: &mut PinReport) {
        let Some(declaration) = self.declaration else {
            return;
        };
        let (name, tag, writer) = (self.name, declaration.tag, report.witness.writer);
        let Some(layout) = self.layout else {
            let text = format!("(tag {tag}) is not in the table for {writer}");
            let found = report.about(name, Problem::NewEvent, text);
            found.draft = Some(draft::row(writer, declaration, self.payloads.first(), &[]));
            found.at(&declaration.span, "declared here");
            if let Some(written) = self.writers.first() {
                found.at(&written.span, "written here");
            }
            return;
        };
        if tag != layout.tag {
            let text = format!("has tag {tag}, where the table has {}", layout.tag);
            let (_, span) = &program.constants[&format!("EVENT_{name}")];
            report.about(name, Problem::ChangedTag, text).at(span, "");
        }
        // If the event is written, `lengths` compares a fixed size with the bytes instead.
        let differs = |&size: &Size| match self.payloads[..] {
            [] => size != layout.declared_size,
            _ => (size == Size::Variable) != (layout.size == Size::Variable),
        };
        if let Some(size) = self.declared_size().filter(differs) {
            let (listed, span) = (layout.declared_size, &declaration.span);
            let text = format!("is declared with size {size}, where the table has {listed}");
            report.about(name, Problem::DeclaredSize, text).at(span, "");
        }
    }

    /// Compares the fields with the row's, and drafts another row if the C has more.
    fn check_fields(
        &self,
        program: &Program,
        layout: &Layout<'_>,
        payload: &Payload<'_>,
        report: &mut PinReport,
    ) {
        let listed = fields::check(program, layout, payload, report);
        let mut all = report.discrepancies.iter_mut();
        if let Some(found) = all.find(|d| d.problem == Problem::AddedField && d.concerns(self.name))
            && let (Some(declaration), None) = (self.declaration, &found.draft)
        {
            found.draft = Some(draft::row(
                layout.writer,
                declaration,
                Some(payload),
                &listed,
            ));
        }
    }

    /// What a witness records: each different way of writing the event, or else its declaration.
    fn seen(&self) -> Vec<SeenEvent> {
        let written_tag = self.writers.first().map(|written| written.tag);
        let Some(tag) = self.declaration.map(|d| d.tag).or(written_tag) else {
            return Vec::new();
        };
        let field = |field: &WrittenField<'_>| match (&field.wire, field.meaning()) {
            (&Wire::Known(wire), meaning) => Some(SeenField { wire, meaning }),
            (Wire::Other(_), _) => None,
        };
        let event = |payload: Option<&Payload<'_>>| SeenEvent {
            tag,
            name: Some(self.name.to_owned()),
            declared: self.declared_size(),
            written: payload.is_some(),
            fields: payload.and_then(|p| p.fields.iter().map(field).collect()),
            sentinels: None,
            length_excess: payload.and_then(|p| p.excess()?.as_number()?.try_into().ok()),
        };
        let mut seen: Vec<_> = self.payloads.iter().map(Some).map(event).collect();
        seen.dedup();
        if seen.is_empty() {
            seen.push(event(None));
        }
        seen
    }
}

fn check_buffer(layout: &Layout<'_>, payload: &Payload<'_>, report: &mut PinReport) {
    if let listed @ (Buffer::Global | Buffer::Capability) = layout.buffer
        && let Some(used) = payload.buffer().filter(|&used| used != listed)
    {
        let text = format!("goes to a {used} buffer, where the table has a {listed} one");
        let found = report.about(layout.name, Problem::ChangedBuffer, text);
        found.at(&payload.written.span, "");
    } else if let ("&", [place]) = payload.written.buffer.operation()
        && let ("[]", [_, Expr::Number(index)]) = place.operation()
    {
        let text = format!("goes to the buffer of capability {index}, whichever one posts it");
        let found = report.about(layout.name, Problem::ChangedBuffer, text);
        found.at(&payload.written.span, "");
    }
}
