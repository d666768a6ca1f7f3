//! Compares what the C declares and writes with the table, event by event.

use super::declarations::{Declaration, Declarations, tag_limit};
use super::draft;
use super::events::{self, Found, Obstacle, Shape, Write, Written};
use super::expr::Expr;
use super::linear::Linear;
use super::payload::{self, FoundField, Wire};
use super::program::Program;
use super::tree::Tree;
use crate::pin::witness::{SeenEvent, SeenField};
use crate::pin::{Finding, Problem, Report};
use crate::spec::table::{BLOCK_MARKER, Buffer, Layout, Size, Status, Table, Writer};

pub(super) struct Comparison<'a> {
    pub(super) table: &'a Table,
    pub(super) writer: Writer,
    pub(super) tree: &'a Tree,
    pub(super) program: &'a Program,
}

/// What one function writes for an event, read in the light of its declaration.
pub(super) struct Payload<'a> {
    pub(super) written: &'a Written<'a>,
    /// The write of the length, and the length that it posts.
    pub(super) posted: Option<(&'a Write, Linear)>,
    /// The bytes after that.
    pub(super) length: Linear,
    pub(super) fields: Vec<FoundField>,
}

impl Payload<'_> {
    /// The kind of buffer, unless the caller chooses it.
    pub(super) fn buffer(&self) -> Option<Buffer> {
        match self.written.buffer.operation() {
            ("&", [Expr::Name(_)]) => Some(Buffer::Global),
            ("&", [Expr::Operator("[]", _)]) => Some(Buffer::Capability),
            _ => None,
        }
    }

    /// How much larger than the payload the posted length is.
    pub(super) fn excess(&self) -> Option<Linear> {
        self.posted
            .as_ref()
            .map(|(_, posted)| posted.clone().minus(&self.length))
    }
}

impl Comparison<'_> {
    pub(super) fn events(&self, declared: &Declarations, found: &Found<'_>, report: &mut Report) {
        for obstacle in declared.obstacles.iter().chain(&found.obstacles) {
            let finding = Finding::new(Problem::NotUnderstood, "the writer cannot be followed");
            report.findings.push(self.blocked(finding, obstacle));
        }
        let layouts = self.table.layouts_of(self.writer);
        let listed = layouts.iter().map(|layout| layout.name);
        let present = declared
            .events
            .iter()
            .map(|d| &d.name)
            .chain(found.events.iter().map(|w| &w.name));
        for name in listed.chain(present.map(String::as_str)) {
            if report.checked.iter().any(|checked| checked == name) {
                continue;
            }
            report.checked.push(name.to_owned());
            let layout = layouts.iter().find(|layout| layout.name == name);
            // Of two declarations of one name, C keeps the later.
            let declaration = declared.events.iter().rfind(|d| d.name == name);
            self.event(name, layout, declaration, found, report);
        }
    }

    fn event(
        &self,
        name: &str,
        layout: Option<&Layout<'_>>,
        declaration: Option<&Declaration>,
        found: &Found<'_>,
        report: &mut Report,
    ) {
        let findings = &mut report.findings;
        let unclear = |obstacle: &Obstacle| {
            self.blocked(
                Finding::about(name, Problem::NotUnderstood, "cannot be followed"),
                obstacle,
            )
        };
        let size =
            declaration.and_then(|d| d.size.as_ref().map_err(|o| findings.push(unclear(o))).ok());
        let size = size.copied();
        let writers: Vec<_> = found
            .events
            .iter()
            .filter(|written| written.name == name)
            .collect();
        let mut payloads = Vec::new();
        for written in &writers {
            match self.payload(written, size.or(layout.map(|layout| layout.size))) {
                Ok(payload) => payloads.push(payload),
                Err(obstacle) => findings.push(unclear(&obstacle)),
            }
        }

        findings.extend(self.presence(name, layout, declaration, writers.first().copied()));
        findings.extend(layout.and_then(|layout| self.function(layout, &writers)));
        match (layout, declaration) {
            (Some(layout), Some(declaration)) => {
                findings.extend(self.declaration(layout, declaration, size, &payloads));
            }
            (None, Some(declaration)) => {
                let predicate = format!(
                    "(tag {}) is not in the table for {}",
                    declaration.tag, self.writer
                );
                let mut finding = Finding::about(name, Problem::NewEvent, predicate)
                    .at(self.tree.site(declaration.span, "declared here"));
                finding.sites.extend(
                    writers
                        .first()
                        .map(|w| self.tree.site(w.span, "written here")),
                );
                finding.draft = Some(draft::row(self.writer, declaration, payloads.first()));
                findings.push(finding);
            }
            (_, None) => {}
        }
        for payload in &payloads {
            findings.extend(
                layout
                    .map(|layout| self.fields(layout, payload))
                    .unwrap_or_default(),
            );
            findings.extend(layout.and_then(|layout| self.buffer(layout, payload)));
            findings.extend(self.posted_length(layout, payload));
            findings.extend(
                declaration
                    .zip(size)
                    .and_then(|(d, s)| self.size(layout, d, s, payload)),
            );
            if name == BLOCK_MARKER {
                findings.extend(self.patches(found, payload));
            }
        }

        if let Some(tag) = declaration
            .map(|d| d.tag)
            .or(writers.first().map(|w| w.tag))
        {
            let event = SeenEvent {
                tag,
                name: Some(name.to_owned()),
                declared: size,
                ..SeenEvent::default()
            };
            let mut seen: Vec<_> = payloads
                .iter()
                .map(|payload| seen(&event, payload))
                .collect();
            seen.dedup();
            report
                .witness
                .events
                .extend(if seen.is_empty() { vec![event] } else { seen });
        }
    }

    /// Adds the place and the cause of an obstacle to a finding.
    pub(super) fn blocked(
        &self,
        mut finding: Finding,
        Obstacle { why, statements }: &Obstacle,
    ) -> Finding {
        finding.message = format!("{}: {why}", finding.message);
        finding
            .sites
            .extend(statements.first().map(|&span| self.tree.site(span, "")));
        if let [_, .., innermost] = statements[..] {
            finding
                .sites
                .push(self.tree.site(innermost, "by way of this"));
        }
        finding
    }

    fn payload<'a>(
        &self,
        written: &'a Written<'a>,
        size: Option<Size>,
    ) -> Result<Payload<'a>, Obstacle> {
        let mut writes = &written.writes.as_ref().map_err(Obstacle::clone)?[..];
        let mut posted = None;
        if size == Some(Size::Variable) {
            let Some(
                write @ Write {
                    shape: Shape::Number { value, width: 2 },
                    ..
                },
            ) = writes.first()
            else {
                let span = writes.first().map_or(written.span, Write::span);
                return Err(Obstacle::at(
                    span,
                    "its size is variable, but no 16-bit length comes first",
                ));
            };
            posted = Some((write, Linear::of(value, self.program)));
            writes = &writes[1..];
        }
        let (length, fields) = (
            events::length(writes, self.program),
            payload::fields(writes, self.program),
        );
        Ok(Payload {
            written,
            posted,
            length,
            fields,
        })
    }

    /// Checks that the header declares an event, and that something writes it.
    fn presence(
        &self,
        name: &str,
        layout: Option<&Layout<'_>>,
        declaration: Option<&Declaration>,
        written: Option<&Written<'_>>,
    ) -> Option<Finding> {
        let missing = |predicate: &str| Finding::about(name, Problem::MissingEvent, predicate);
        match (declaration, written, tag_limit(self.program)) {
            (None, None, _) => Some(missing(&format!(
                "is in the table for {}, but is not declared",
                self.writer
            ))),
            (None, Some(written), _) => Some(
                missing("is written, but is not declared").at(self.tree.site(written.span, "")),
            ),
            (Some(declaration), _, Some((limit, value))) if i64::from(declaration.tag) >= value => {
                let predicate = format!(
                    "has tag {}, which the header will leave out",
                    declaration.tag
                );
                let site = self.tree.site(
                    self.program.constants[limit].1,
                    "only lower tags are declared",
                );
                Some(missing(&predicate).at(site))
            }
            (Some(declaration), None, _) if layout.is_some_and(|l| l.status == Status::Emitted) => {
                let finding = missing("is declared, but nothing was found that writes it");
                Some(finding.at(self.tree.site(declaration.span, "")))
            }
            _ => None,
        }
    }

    /// Compares a declaration with the table's, where no write can be the judge.
    fn declaration(
        &self,
        layout: &Layout<'_>,
        declaration: &Declaration,
        size: Option<Size>,
        payloads: &[Payload<'_>],
    ) -> Vec<Finding> {
        let Declaration {
            name, tag, span, ..
        } = declaration;
        let mut findings = Vec::new();
        if *tag != layout.tag {
            let predicate = format!("has tag {tag}, where the table has {}", layout.tag);
            let definition = self.program.constants[&format!("EVENT_{name}")].1;
            findings.push(
                Finding::about(name, Problem::ChangedTag, predicate)
                    .at(self.tree.site(definition, "")),
            );
        }
        let is_variable = |size| size == Size::Variable;
        let differs = |&size: &Size| match payloads {
            [] => size != layout.declared_size,
            _ => is_variable(size) != is_variable(layout.size),
        };
        if let Some(size) = size.filter(differs) {
            let predicate = format!(
                "is declared with size {size}, where the table has {}",
                layout.declared_size
            );
            findings.push(
                Finding::about(name, Problem::DeclaredSize, predicate)
                    .at(self.tree.site(*span, "")),
            );
        }
        findings
    }

    /// Checks that an event has not moved from its row's function to that of another row.
    ///
    /// A function that the table does not know may be the row's under a new name.
    fn function(&self, layout: &Layout<'_>, writers: &[&Written<'_>]) -> Option<Finding> {
        let lists = |layout: &Layout<'_>, written: &Written<'_>| {
            layout
                .functions
                .iter()
                .any(|listed| listed.name == written.function.name)
        };
        if writers.iter().any(|written| lists(layout, written)) {
            return None;
        }
        let own = layout
            .functions
            .iter()
            .find_map(|listed| self.program.function(listed.name))?;
        let others = self.table.layouts_of(self.writer);
        writers.iter().find_map(|written| {
            let other = others.iter().find(|other| lists(other, written))?;
            let predicate = format!(
                "is posted by `{}`, the table's writer of {}, and not by `{}`",
                written.function.name, other.name, own.name
            );
            let finding = Finding::about(layout.name, Problem::ChangedTag, predicate);
            Some(finding.at(self.tree.site(written.span, "")))
        })
    }

    fn buffer(&self, layout: &Layout<'_>, payload: &Payload<'_>) -> Option<Finding> {
        let (found, listed) = (payload.buffer()?, layout.buffer);
        (found != listed && matches!(listed, Buffer::Global | Buffer::Capability)).then(|| {
            let predicate = format!("goes to a {found} buffer, where the table has a {listed} one");
            let site = self.tree.site(payload.written.span, "");
            Finding::about(layout.name, Problem::ChangedBuffer, predicate).at(site)
        })
    }
}

fn seen(event: &SeenEvent, payload: &Payload<'_>) -> SeenEvent {
    let field = |field: &FoundField| match field.wire {
        Wire::Known(wire) => Some(SeenField {
            wire,
            meaning: field.meaning(),
        }),
        Wire::Other(_) => None,
    };
    SeenEvent {
        written: true,
        fields: payload.fields.iter().map(field).collect(),
        length_excess: payload
            .excess()
            .and_then(|excess| excess.as_number()?.try_into().ok()),
        ..event.clone()
    }
}
