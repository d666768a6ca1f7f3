//! Compares declared sizes and posted lengths with the bytes written, by arithmetic.

use super::compare::{Comparison, Payload};
use super::declarations::Declaration;
use super::events::{self, Found, Shape, Write};
use super::expr::Expr;
use super::interpret::EVENT_HEAD;
use super::linear::Linear;
use super::payload::{self, FoundField};
use crate::io::words::counted;
use crate::pin::{Finding, Problem};
use crate::report::Severity;
use crate::spec::table::{BLOCK_MARKER, DeviationKind, Layout, Size};

impl Comparison<'_> {
    /// Compares a fixed size in the header with the bytes written.
    pub(super) fn size(
        &self,
        layout: Option<&Layout<'_>>,
        declaration: &Declaration,
        size: Size,
        payload: &Payload<'_>,
    ) -> Option<Finding> {
        let Size::Fixed(size) = size else {
            return None;
        };
        let excess = Linear::number(size.into()).minus(&payload.length);
        let finding = self.excess(layout, payload, DeviationKind::DeclaredSize, &excess)?;
        let written = format!("{} follow the tag and the time", bytes(&payload.length));
        let finding = finding.at(self.tree.site(declaration.span, counted(size, "byte")));
        Some(finding.at(self.tree.site(payload.written.span, written)))
    }

    /// Compares the length before a payload with the bytes written.
    pub(super) fn posted_length(
        &self,
        layout: Option<&Layout<'_>>,
        payload: &Payload<'_>,
    ) -> Option<Finding> {
        let ((write, posted), excess) = payload.posted.as_ref().zip(payload.excess())?;
        let mut finding = self.excess(layout, payload, DeviationKind::PostedLength, &excess)?;
        finding.sites.extend(
            write
                .origin
                .value_set_at
                .map(|span| self.tree.site(span, "computed here")),
        );
        finding
            .sites
            .push(self.tree.site(write.span(), "posted here"));
        let (posted, written) = (posted.constant, payload.length.constant);
        if excess.as_number().is_some() && finding.severity != Severity::Note {
            let note =
                format!("besides text and lists, it counts {posted} bytes and writes {written}");
            finding.notes.insert(0, note);
        }
        Some(finding)
    }

    fn excess(
        &self,
        layout: Option<&Layout<'_>>,
        payload: &Payload<'_>,
        kind: DeviationKind,
        excess: &Linear,
    ) -> Option<Finding> {
        if let Some((layout, excess)) = layout.zip(excess.as_number()) {
            return Finding::of_excess(self.table, layout, kind, excess);
        }
        let (problem, what) = match kind {
            DeviationKind::PostedLength => (Problem::PostedLength, "posted length"),
            _ => (Problem::DeclaredSize, "declared size"),
        };
        (excess.as_number() != Some(0)).then(|| {
            Finding::about(
                &payload.written.name,
                problem,
                format!("does not write its {what}"),
            )
            .note(format!("the {what} less the bytes written is {excess}"))
        })
    }

    /// Checks that closing a block overwrites exactly the marker's size and end time.
    pub(super) fn patches(&self, found: &Found<'_>, marker: &Payload<'_>) -> Vec<Finding> {
        let wires = |fields: &[FoundField]| {
            fields
                .iter()
                .map(|field| field.wire.to_string())
                .collect::<Vec<_>>()
                .join(" and ")
        };
        let reserved = marker
            .fields
            .iter()
            .take_while(|field| field.value == Expr::Number(0))
            .count();
        let reserved = wires(&marker.fields[..reserved]);
        let check = |patch: &events::Patch| match &patch.writes {
            Err(obstacle) => {
                let finding =
                    Finding::about(BLOCK_MARKER, Problem::NotUnderstood, "cannot be followed");
                Some(self.blocked(finding, obstacle))
            }
            Ok(writes) => {
                let filled = wires(&payload::fields(writes, self.program));
                let offset = Linear::of(&patch.start, self.program).constant;
                ((&filled, offset) != (&reserved, EVENT_HEAD as i64)).then(|| {
                    let predicate = format!(
                        "leaves room for {reserved} at byte {EVENT_HEAD}, but gets {filled} at byte {offset}"
                    );
                    let span = writes.first().map_or(marker.written.span, Write::span);
                    Finding::about(BLOCK_MARKER, Problem::ChangedWidth, predicate).at(self.tree.site(span, ""))
                }).or_else(|| self.patched_values(patch, writes))
            }
        };
        found.patches.iter().filter_map(check).collect()
    }

    /// Checks that a block gets the distance from its marker to the cursor, and then the time.
    fn patched_values(&self, patch: &events::Patch, writes: &[Write]) -> Option<Finding> {
        let of = |expr: &Expr| Linear::of(expr, self.program);
        let marker = of(&patch.start).minus(&Linear::number(EVENT_HEAD as i64));
        let size = of(&Expr::Member(
            Box::new(patch.buffer.clone()),
            "pos".to_owned(),
        ))
        .minus(&marker);
        writes.iter().enumerate().find_map(|(index, write)| {
            let (value, wanted) = match (index, &write.shape) {
                (0, Shape::Number { value, .. }) if of(value) != size => {
                    (value, "the size of the block")
                }
                (1, Shape::Number { value, .. }) if !value.is_clock() => {
                    (value, "the clock in nanoseconds")
                }
                _ => return None,
            };
            let predicate = format!("is filled in with `{value}`, which is not {wanted}");
            let finding = Finding::about(BLOCK_MARKER, Problem::ChangedExpression, predicate);
            Some(finding.at(self.tree.site(write.span(), "")))
        })
    }
}

fn bytes(length: &Linear) -> String {
    length.as_number().map_or_else(
        || format!("{length} bytes"),
        |number| counted(number, "byte"),
    )
}
