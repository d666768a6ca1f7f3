//! Checks what the C writes around the events: the header and the end marker.

use crate::pin::source::events::AllWrites;
use crate::pin::source::expr::{Expr, TAG_TYPE};
use crate::pin::source::members::is_renamed;
use crate::pin::source::program::Program;
use crate::pin::source::writes::{Shape, Write};
use crate::pin::{PinReport, Problem};

/// Each part of the framing, and the outline of the writes that have made it since 2009.
const PARTS: [(&str, &str); 3] = [
    ("the header", r#""hdrb", "hetb", "hete", "hdre", "datb""#),
    (
        "a declaration",
        r#""etb\x00", u16, u16 size, u32, u8..., u32 0, "ete\x00""#,
    ),
    ("the end marker", "u16 65535"),
];

pub(crate) fn check(program: &Program, all: &AllWrites<'_>, report: &mut PinReport) {
    let mut missing = PARTS.to_vec();
    for writes in &all.framing {
        let outline = outline(writes, program);
        missing.retain(|(_, expected)| *expected != outline);
        if PARTS.iter().all(|(_, expected)| *expected != outline) {
            let message = format!("this is no part of the framing: {outline}");
            let found = report.add(Problem::ChangedFraming, message);
            found.at(writes[0].origin.span(), "from here on");
        }
    }
    // What could not be followed may be what is missing, and has been reported.
    for (part, expected) in missing.into_iter().filter(|_| all.obstacles.is_empty()) {
        let message = format!("nothing writes {part} as {expected}");
        report.add(Problem::ChangedFraming, message);
    }
}

fn outline(writes: &[Write], program: &Program) -> String {
    let word = |write: &Write| match &write.shape {
        Shape::Number(value, width) => match (program.constant(value), width * 8, value) {
            (Some(marker @ 0x100_0000..), 32, _) => {
                format!("\"{}\"", (marker as u32).to_be_bytes().escape_ascii())
            }
            (Some(number), bits, _) => format!("u{bits} {number}"),
            (None, 16, Expr::Member(_, member)) if is_size(member, write, program) => {
                "u16 size".to_owned()
            }
            (None, bits, _) => format!("u{bits}"),
        },
        Shape::Copy(..) => "u8...".to_owned(),
        Shape::Repeat(_, writes) => format!("{}...", outline(writes, program)),
    };
    writes.iter().map(word).collect::<Vec<_>>().join(", ")
}

/// Whether this member of a declaration is its size, and not its tag.
fn is_size(member: &str, write: &Write, program: &Program) -> bool {
    let is_tag = write.origin.wrapper_type.as_deref() == Some(TAG_TYPE);
    member == "size" || (!is_tag && is_renamed(program, "size", member))
}
