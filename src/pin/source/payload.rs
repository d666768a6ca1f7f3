//! Reads writes as fields, in the table's terms.

use std::fmt;

use super::events::{Shape, Write};
use super::expr::Expr;
use super::interpret::Origin;
use super::linear::Linear;
use super::program::Program;
use super::tree::Span;
use crate::spec::table::{Meaning, WireType};

/// A field as the C writes it.
#[derive(Clone, Debug)]
pub(super) struct FoundField {
    pub(super) wire: Wire,
    /// The value, or for text the pointer. The parts of one text are joined by commas.
    pub(super) value: Expr,
    pub(super) origin: Origin,
}

/// A wire type, or a description of something that the table has no word for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Wire {
    Known(WireType),
    Other(String),
}

impl fmt::Display for Wire {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Wire::Known(wire) => wire.fmt(f),
            Wire::Other(description) => description.fmt(f),
        }
    }
}

impl FoundField {
    pub(super) fn span(&self) -> Span {
        self.origin.statements[0]
    }

    /// What the C shows the value to be: by its form, its declared type or its wrapper's.
    pub(super) fn meaning(&self) -> Option<Meaning> {
        let evident = match &self.value {
            Expr::Member(_, field) if field == "no" || field == "capno" => {
                Some(Meaning::Capability)
            }
            Expr::Member(_, field) if field == "ccID" => Some(Meaning::CostCentre),
            Expr::Call(name, _) if name == "TimeToNS" => Some(Meaning::Nanoseconds),
            Expr::Parameter(parameter) => meaning_of_type(&parameter.c_type),
            _ => None,
        };
        evident.or_else(|| meaning_of_type(self.origin.wrapper_type.as_ref()?))
    }
}

fn meaning_of_type(c_type: &str) -> Option<Meaning> {
    Some(match c_type {
        "EventCapNo" => Meaning::Capability,
        "EventCapsetID" => Meaning::Capset,
        "EventCapsetType" => Meaning::CapsetType,
        "EventThreadID" | "StgThreadID" => Meaning::Thread,
        "EventTaskId" => Meaning::Task,
        "EventKernelThreadId" => Meaning::KernelThread,
        "EventTimestamp" => Meaning::Nanoseconds,
        "pid_t" => Meaning::OsProcess,
        "EventProcessID" => Meaning::EdenProcess,
        "EventMachineID" => Meaning::EdenMachine,
        "EventPortID" => Meaning::EdenPort,
        _ => return None,
    })
}

pub(super) fn fields(mut writes: &[Write], program: &Program) -> Vec<FoundField> {
    let mut fields = Vec::new();
    while let [first, rest @ ..] = writes {
        let (field, taken) = match (&first.shape, rest.first().map(|next| &next.shape)) {
            (Shape::Number { value, width }, Some(Shape::Repeat { count, writes }))
                if Linear::of(value, program) == Linear::of(count, program) =>
            {
                let mut list = repeated(first, Some(*width), writes, program);
                if *width == 1
                    && program
                        .ceiling(count)
                        .is_none_or(|most| most > u8::MAX.into())
                {
                    list.wire = Wire::Other("list that can outgrow its u8 count".to_owned());
                }
                (list, 2)
            }
            (Shape::Number { value, width }, _) => {
                let origin = first.origin.clone();
                // A type such as `StgThreadID` holds every value of its kind, however narrow it is.
                let is_whole =
                    matches!(value, Expr::Parameter(p) if meaning_of_type(&p.c_type).is_some());
                let wire = match program
                    .declared_width(value)
                    .filter(|own| own < width && !is_whole)
                {
                    Some(own) => {
                        Wire::Other(format!("{} widened to a {}", number(own), number(*width)))
                    }
                    None => number(*width),
                };
                (
                    FoundField {
                        wire,
                        value: value.clone(),
                        origin,
                    },
                    1,
                )
            }
            (Shape::Repeat { writes, .. }, _) => (repeated(first, None, writes, program), 1),
            (Shape::Copy { .. }, _) => text(writes, program),
        };
        fields.push(field);
        writes = &writes[taken..];
    }
    fields
}

fn number(width: i64) -> Wire {
    match width {
        1 => Wire::Known(WireType::U8),
        2 => Wire::Known(WireType::U16),
        4 => Wire::Known(WireType::U32),
        8 => Wire::Known(WireType::U64),
        _ => Wire::Other(format!("number of {width} bytes")),
    }
}

/// The field that a loop writes, after a count of `count_width` bytes if there is one.
fn repeated(
    first: &Write,
    count_width: Option<i64>,
    body: &[Write],
    program: &Program,
) -> FoundField {
    let items = fields(body, program);
    let wires: Vec<_> = items.iter().map(|item| item.wire.clone()).collect();
    let wire = match (count_width, &wires[..]) {
        (Some(1), [Wire::Known(WireType::U32)]) => Wire::Known(WireType::Stack),
        (None, [Wire::Known(WireType::Cstr)]) => Wire::Known(WireType::Cstrs),
        _ => {
            let wires: Vec<_> = wires.iter().map(Wire::to_string).collect();
            let count = count_width.map(|width| format!(" with a {} count", number(width)));
            Wire::Other(format!(
                "list of {}{}",
                wires.join(" and "),
                count.unwrap_or_default()
            ))
        }
    };
    match items.into_iter().next() {
        Some(item) => FoundField { wire, ..item },
        None => FoundField {
            wire,
            value: Expr::Number(0),
            origin: first.origin.clone(),
        },
    }
}

/// The text that starts with the first of `writes`, and how many of them it takes.
fn text(writes: &[Write], program: &Program) -> (FoundField, usize) {
    let mut parts = Vec::new();
    let mut wire = None;
    let mut miscounted = None;
    let mut taken = 0;
    while wire.is_none() {
        match writes.get(taken).map(|write| &write.shape) {
            Some(Shape::Copy { source, length }) => {
                parts.push(source.clone());
                let own = Expr::strlen(source);
                let is_foreign = |part: &&Expr| {
                    (matches!(part, Expr::Call(name, _) if name == "strlen") && **part != own)
                        || matches!(part, Expr::Narrowed(1, _))
                };
                let form = Linear::of(length, program);
                let foreign = form.unknowns().flat_map(Expr::parts).find(is_foreign);
                miscounted = miscounted.or(foreign.map(Expr::to_string));
                match form.minus(&Linear::of(&own, program)).as_number() {
                    Some(1) => wire = Some(WireType::Cstr),
                    Some(0) | None => {}
                    Some(_) => miscounted = Some(length.to_string()),
                }
            }
            Some(Shape::Number {
                value: value @ Expr::Character(_),
                width: 1,
            }) => parts.push(value.clone()),
            Some(Shape::Number {
                value: Expr::Number(0),
                width: 1,
            }) => wire = Some(WireType::Cstr),
            _ => break,
        }
        taken += 1;
    }
    let after = super::events::length(&writes[taken..], program).as_number();
    let wire = match (miscounted, wire, after) {
        (Some(length), ..) => Wire::Other(format!("text of {length} bytes")),
        (None, Some(wire), _) => Wire::Known(wire),
        (None, None, Some(0)) => Wire::Known(WireType::Rest),
        (None, None, Some(4)) => Wire::Known(WireType::RestBut4),
        (None, None, _) => Wire::Other("text without a terminator".to_owned()),
    };
    let value = parts
        .into_iter()
        .rev()
        .reduce(|right, left| Expr::binary(",", left, right));
    let value = value.expect("the first write is a copy");
    (
        FoundField {
            wire,
            value,
            origin: writes[0].origin.clone(),
        },
        taken,
    )
}
