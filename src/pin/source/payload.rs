//! Reads an event's writes as a length and fields, in the table's terms.

use std::fmt;

use super::events::Written;
use super::expr::Expr;
use super::interpret::Origin;
use super::linear::Linear;
use super::program::Program;
use super::span::Obstacle;
use super::writes::{self, Shape, Write};
use crate::spec::table::{Buffer, Meaning, WireType};

/// What one function writes after an event's tag and time.
pub(super) struct Payload<'a> {
    pub(super) written: &'a Written<'a>,
    /// The length that is posted first, if the size is variable, and where that happens.
    pub(super) posted: Option<(Linear, &'a Origin)>,
    /// The bytes after that.
    pub(super) length: Linear,
    pub(super) fields: Vec<WrittenField<'a>>,
}

impl<'a> Payload<'a> {
    pub(super) fn read(
        written: &'a Written<'a>,
        is_variable: bool,
        program: &Program,
    ) -> Result<Self, Obstacle> {
        let mut writes = written.writes.as_deref().map_err(Obstacle::clone)?;
        let mut posted = None;
        if is_variable {
            let why = "its size is variable, but no 16-bit length comes first";
            let first = writes.split_off_first();
            let first = first.ok_or_else(|| Obstacle::at(&written.span, why))?;
            let Shape::Number(length, 2) = &first.shape else {
                return Err(Obstacle::at(first.origin.span(), why));
            };
            posted = Some((Linear::of(length, program), &first.origin));
        }
        Ok(Payload {
            written,
            posted,
            length: writes::length(writes, program),
            fields: fields(writes, program),
        })
    }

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
        let (posted, _) = self.posted.as_ref()?;
        Some(posted.clone().minus(&self.length))
    }
}

/// A field as the C writes it.
pub(super) struct WrittenField<'a> {
    pub(super) wire: Wire,
    /// The value, or for text the pointer. The parts of one text are joined by commas.
    pub(super) value: Expr,
    pub(super) origin: &'a Origin,
}

/// A wire type, or a description of something that the table has no word for.
#[derive(PartialEq)]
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

impl<'a> WrittenField<'a> {
    fn new(wire: Wire, value: Expr, write: &'a Write) -> Self {
        WrittenField {
            wire,
            value,
            origin: &write.origin,
        }
    }

    /// What the C shows the value to be: by its form, its declared type or its wrapper's.
    pub(super) fn meaning(&self) -> Option<Meaning> {
        let evident = match &self.value {
            Expr::Member(_, name) if name == "no" || name == "capno" => Some(Meaning::Capability),
            Expr::Member(_, name) if name == "ccID" => Some(Meaning::CostCentre),
            Expr::Call(name, _) if name == "TimeToNS" => Some(Meaning::Nanoseconds),
            Expr::Parameter(_, parameter) => meaning_of_type(&parameter.c_type),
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

pub(super) fn fields<'a>(mut writes: &'a [Write], program: &Program) -> Vec<WrittenField<'a>> {
    let mut fields = Vec::new();
    while let [first, rest @ ..] = writes {
        let (field, taken) = match (&first.shape, rest.first().map(|next| &next.shape)) {
            (Shape::Number(value, width), Some(Shape::Repeat(count, body)))
                if Linear::of(value, program) == Linear::of(count, program) =>
            {
                let mut list = list(first, body, program);
                if *width == 1 && program.ceiling(count).is_none_or(|most| most > 255) {
                    list.wire = Wire::Other("list that can outgrow its u8 count".to_owned());
                }
                (list, 2)
            }
            (Shape::Number(value, width), _) => {
                let wire = number(value, *width, program);
                (WrittenField::new(wire, value.clone(), first), 1)
            }
            (Shape::Repeat(_, body), _) => (list(first, body, program), 1),
            (Shape::Copy(..), _) => text(writes, program),
        };
        fields.push(field);
        writes = &writes[taken..];
    }
    fields
}

fn integer(width: i64) -> Wire {
    match width {
        1 => Wire::Known(WireType::U8),
        2 => Wire::Known(WireType::U16),
        4 => Wire::Known(WireType::U32),
        8 => Wire::Known(WireType::U64),
        _ => Wire::Other(format!("number of {width} bytes")),
    }
}

/// The type of `value` when it is written in `width` bytes.
fn number(value: &Expr, width: i64, program: &Program) -> Wire {
    // A type such as `StgThreadID` has room for every value of its kind, however narrow it is.
    let is_whole = matches!(value, Expr::Parameter(_, p) if meaning_of_type(&p.c_type).is_some());
    match program.declared_width(value) {
        Some(own) if own < width && !is_whole => {
            Wire::Other(format!("{} widened to a {}", integer(own), integer(width)))
        }
        _ => integer(width),
    }
}

/// The field that a loop writes. `first` is its count, or else the loop itself.
fn list<'a>(first: &'a Write, body: &'a [Write], program: &Program) -> WrittenField<'a> {
    let items = fields(body, program);
    let consists_of = |wire| matches!(&items[..], [item] if item.wire == Wire::Known(wire));
    let wire = match first.shape {
        Shape::Number(_, 1) if consists_of(WireType::U32) => Wire::Known(WireType::Stack),
        Shape::Number(_, width) => {
            let (items, count) = (wires(&items), integer(width));
            Wire::Other(format!("list of {items} with a {count} count"))
        }
        _ if consists_of(WireType::Cstr) => Wire::Known(WireType::Cstrs),
        _ => Wire::Other(format!("list of {}", wires(&items))),
    };
    match items.into_iter().next() {
        Some(item) => WrittenField { wire, ..item },
        None => WrittenField::new(wire, Expr::Number(0), first),
    }
}

/// The types of `fields` in prose: `u32 and u64`.
pub(super) fn wires(fields: &[WrittenField<'_>]) -> String {
    let wires: Vec<_> = fields.iter().map(|field| field.wire.to_string()).collect();
    wires.join(" and ")
}

/// The text that starts with the first of `writes`, and how many of them it takes.
fn text<'a>(writes: &'a [Write], program: &Program) -> (WrittenField<'a>, usize) {
    let mut parts = Vec::new();
    let (mut taken, mut has_nul, mut wrong_length) = (0, false, None);
    while !has_nul && let Some(write) = writes.get(taken) {
        match &write.shape {
            Shape::Copy(source, length) => {
                parts.push(source.clone());
                let (own, form) = (Expr::strlen(source), Linear::of(length, program));
                // The length of another text, or one that was cut to eight bits.
                let is_wrong = |part: &&Expr| match part {
                    Expr::Call(name, _) => name == "strlen" && **part != own,
                    _ => matches!(part, Expr::Narrowed(1, _)),
                };
                let wrong_part = form.unknowns().flat_map(Expr::parts).find(is_wrong);
                wrong_length = wrong_length.or(wrong_part.cloned());
                match form.minus(&Linear::of(&own, program)).as_number() {
                    Some(1) => has_nul = true,
                    Some(0) | None => {}
                    Some(_) => wrong_length = Some(length.clone()),
                }
            }
            Shape::Number(character @ Expr::Character(_), 1) => parts.push(character.clone()),
            Shape::Number(Expr::Number(0), 1) => has_nul = true,
            _ => break,
        }
        taken += 1;
    }
    let bytes_after = writes::length(&writes[taken..], program).as_number();
    let wire = match (wrong_length, bytes_after) {
        (Some(length), _) => Wire::Other(format!("text of {length} bytes")),
        _ if has_nul => Wire::Known(WireType::Cstr),
        (_, Some(0)) => Wire::Known(WireType::Rest),
        (_, Some(4)) => Wire::Known(WireType::RestBut4),
        _ => Wire::Other("text without a terminator".to_owned()),
    };
    let last = parts.pop().expect("the first write is a copy");
    let value = parts
        .into_iter()
        .rfold(last, |right, left| Expr::binary(",", left, right));
    (WrittenField::new(wire, value, &writes[0]), taken)
}
