//! Checks that closing a block fills in its marker's size and end time, and nothing else.

use crate::pin::source::events::Patch;
use crate::pin::source::expr::Expr;
use crate::pin::source::interpret::EVENT_HEAD;
use crate::pin::source::linear::Linear;
use crate::pin::source::payload::{Payload, fields, wires};
use crate::pin::source::program::Program;
use crate::pin::source::writes::Shape;
use crate::pin::{PinReport, Problem};
use crate::spec::table::BLOCK_MARKER;

pub(super) fn check(program: &Program, marker: &Payload, patch: &Patch, report: &mut PinReport) {
    let writes = match &patch.writes {
        Ok(writes) => writes,
        Err(obstacle) => return report.cannot_follow(Some(BLOCK_MARKER), obstacle),
    };
    // The marker is first written with zeros in the fields that are filled in later.
    let zeros = marker
        .fields
        .iter()
        .take_while(|field| field.value == Expr::Number(0));
    let reserved = wires(&marker.fields[..zeros.count()]);
    let filled = wires(&fields(writes, program));
    let (start, head) = (Linear::of(&patch.start, program), EVENT_HEAD as i64);
    if filled != reserved || start.constant != head {
        let text = format!(
            "leaves room for {reserved} at byte {head}, but gets {filled} at byte {}",
            start.constant
        );
        let span = writes.first().map(|write| write.origin.span());
        let found = report.about(BLOCK_MARKER, Problem::ChangedWidth, text);
        found.at(span.unwrap_or(&marker.written.span), "");
        return;
    }

    let cursor = Expr::Member(Box::new(patch.buffer.clone()), program.cursor.clone());
    let size = Linear::of(&cursor, program).minus(&start.minus(&Linear::number(head)));
    for (index, write) in writes.iter().enumerate() {
        let Shape::Number(value, _) = &write.shape else {
            continue;
        };
        let wanted = match index {
            0 if Linear::of(value, program) != size => "the size of the block",
            1 if !value.is_clock() => "the clock in nanoseconds",
            _ => continue,
        };
        let text = format!("is filled in with `{value}`, which is not {wanted}");
        let found = report.about(BLOCK_MARKER, Problem::ChangedExpression, text);
        found.at(write.origin.span(), "");
        return;
    }
}
