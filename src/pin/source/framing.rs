//! Checks what the C writes around the events: the header and the end marker.

use super::compare::Comparison;
use super::events::{Found, Shape, Write};
use super::expr::Expr;
use crate::pin::{Finding, Problem};

/// Each part of the framing, and the writes that have made it since 2009.
const PARTS: [(&str, &str); 3] = [
    ("the header", r#""hdrb", "hetb", "hete", "hdre", "datb""#),
    (
        "a declaration",
        r#""etb\x00", u16, u16 size, u32, u8..., u32 0, "ete\x00""#,
    ),
    ("the end marker", "u16 65535"),
];

impl Comparison<'_> {
    pub(super) fn framing(&self, found: &Found<'_>) -> Vec<Finding> {
        let outlines: Vec<_> = found
            .framing
            .iter()
            .map(|writes| self.outline(writes))
            .collect();
        let mut findings = Vec::new();
        for (writes, outline) in found.framing.iter().zip(&outlines) {
            if PARTS.iter().all(|(_, expected)| expected != outline) {
                let message = format!("this is no part of the framing: {outline}");
                let site = self.tree.site(writes[0].span(), "from here on");
                findings.push(Finding::new(Problem::ChangedFraming, message).at(site));
            }
        }
        for (part, expected) in PARTS {
            if outlines.iter().all(|outline| outline != expected) {
                let message = format!("nothing writes {part} as {expected}");
                findings.push(Finding::new(Problem::ChangedFraming, message));
            }
        }
        findings
    }

    fn outline(&self, writes: &[Write]) -> String {
        let word = |write: &Write| match &write.shape {
            Shape::Number { value, width } => {
                match (self.program.constant(value), width * 8, value) {
                    (Some(marker @ 0x100_0000..), 32, _) => {
                        format!("\"{}\"", (marker as u32).to_be_bytes().escape_ascii())
                    }
                    (Some(number), bits, _) => format!("u{bits} {number}"),
                    (None, bits, Expr::Member(_, field)) if field == "size" => {
                        format!("u{bits} size")
                    }
                    (None, bits, _) => format!("u{bits}"),
                }
            }
            Shape::Copy { .. } => "u8...".to_owned(),
            Shape::Repeat { writes, .. } => format!("{}...", self.outline(writes)),
        };
        writes.iter().map(word).collect::<Vec<_>>().join(", ")
    }
}
