//! How an implementation failed one vector, with the bytes and the writer's C that show why.

use std::collections::{HashMap, HashSet};
use std::fmt;

use serde::{Deserialize, Serialize};

use super::text::{note, safe};
use crate::report::style::{ERROR, MARGIN};
use crate::spec::table::words;
use crate::spec::vector::{Expected, Validity, Vector};

/// What a cause calls the `cap` of an event's line, to tell it from a field of that name.
pub(super) const BLOCK_CAP: &str = "block_cap";

/// What it calls an event's place among the others.
pub(super) const ORDER: &str = "order";

words! {
    /// The kind of a failure. Lists of known failures use these names, so they never change.
    Symptom {
        RejectsValid = "rejects-valid",
        AcceptsInvalid = "accepts-invalid",
        NotJson = "not-json",
        MissingEvent = "missing-event",
        ExtraEvent = "extra-event",
        MissingField = "missing-field",
        ExtraField = "extra-field",
        WrongValue = "wrong-value",
        WrongBytes = "wrong-bytes",
        DamagedLog = "damaged-log",
        TimedOut = "timed-out",
        /// It neither accepted nor rejected, but crashed or printed too much.
        AbnormalEnd = "abnormal-end",
    }
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct Failure {
    pub(crate) code: Symptom,
    /// One line, safe for a terminal.
    pub(super) message: String,
    pub(crate) event: Option<String>,
    pub(super) field: Option<String>,
    /// The function that writes the event.
    pub(super) function: Option<String>,
    /// The writer's expression for the field.
    pub(super) c: Option<String>,
    pub(super) offset: Option<usize>,
    /// The vector's bytes at that offset.
    pub(super) bytes: Vec<Piece>,
    /// The gist of what the implementation printed on standard error.
    pub(super) stderr: String,
    /// What else is wrong in the same log.
    #[serde(default)]
    pub(super) also: Vec<Difference>,
    /// The offsets of the events that fail so. If there are none, it is the log as a whole.
    #[serde(skip)]
    pub(crate) places: Vec<usize>,
    /// As `field`, but also [`BLOCK_CAP`], [`ORDER`] or a field that was never written.
    #[serde(skip)]
    pub(crate) part: Option<String>,
    /// Whether the event or field is just not there, as if the implementation did not know it.
    #[serde(default, rename = "left_out")]
    pub(super) is_left_out: bool,
    /// Whether the implementation reported a panic or an uncaught exception, whatever its status.
    #[serde(skip)]
    pub(super) has_crashed: bool,
    /// Whether every event was written right, and only what lies around them is wrong.
    #[serde(skip)]
    pub(super) is_of_framing: bool,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub(super) struct Difference {
    event: Option<String>,
    field: Option<String>,
    message: String,
}

/// Collects failures. Those that differ only in their event's place become one.
#[derive(Default)]
pub(super) struct Failures {
    list: Vec<Failure>,
    indices: HashMap<(u16, Option<String>, Symptom, bool), usize>,
}

impl Failures {
    /// Adds a failure whose message is the event's name followed by `rest`.
    pub(super) fn add(&mut self, event: &Expected, part: Option<&str>, code: Symptom, rest: &str) {
        self.place(event, part, code, false, || {
            Failure::at(event, part, code, rest)
        });
    }

    /// Adds that an event, or else its `field`, is not there.
    pub(super) fn left_out(&mut self, event: &Expected, field: Option<&str>, rest: &str) {
        let code = field.map_or(Symptom::MissingEvent, |_| Symptom::MissingField);
        self.place(event, field, code, true, || {
            Failure::at(event, field, code, rest)
        });
    }

    /// Adds that an event of this `name` is printed next to a true one.
    pub(super) fn extra(&mut self, neighbour: &Expected, name: &str) {
        self.place(neighbour, None, Symptom::ExtraEvent, false, || {
            Failure::extra(name)
        });
    }

    fn place(
        &mut self,
        event: &Expected,
        part: Option<&str>,
        code: Symptom,
        is_left_out: bool,
        new: impl FnOnce() -> Failure,
    ) {
        let key = (event.tag, part.map(String::from), code, is_left_out);
        let index = *self.indices.entry(key).or_insert(self.list.len());
        if index == self.list.len() {
            self.list.push(Failure {
                is_left_out,
                ..new()
            });
        }
        self.list[index].places.push(event.offset);
    }
}

impl From<Failures> for Vec<Failure> {
    fn from(failures: Failures) -> Self {
        failures.list
    }
}

/// The bytes of one field, or of another part of a vector.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub(super) struct Piece {
    name: String,
    shown: String,
}

impl Piece {
    pub(super) fn new(name: &str, bytes: &[u8]) -> Piece {
        let (name, shown) = (name.into(), spaced_hex(bytes));
        Piece { name, shown }
    }
}

/// The first few bytes, as in `00 a7 …`.
pub(super) fn spaced_hex(bytes: &[u8]) -> String {
    const SHOWN: usize = 24;
    let mut shown = Vec::from_iter(bytes.iter().take(SHOWN).map(|byte| format!("{byte:02x}")));
    shown.extend((bytes.len() > SHOWN).then(|| "…".into()));
    shown.join(" ")
}

impl Failure {
    pub(super) fn new(code: Symptom, message: impl Into<String>) -> Failure {
        Failure {
            code,
            message: message.into(),
            event: None,
            field: None,
            function: None,
            c: None,
            offset: None,
            bytes: Vec::new(),
            stderr: String::new(),
            also: Vec::new(),
            places: Vec::new(),
            part: None,
            is_left_out: false,
            has_crashed: false,
            is_of_framing: false,
        }
    }

    /// Crashes and hangs come first, then wrong values, then refusals, and last leniency.
    pub(crate) fn rank(&self) -> u8 {
        match self.code {
            Symptom::AbnormalEnd | Symptom::TimedOut => 0,
            Symptom::RejectsValid if self.has_crashed => 0,
            Symptom::RejectsValid => 2,
            Symptom::AcceptsInvalid => 3,
            _ => 1,
        }
    }

    pub(super) fn extra(name: &str) -> Failure {
        let message = format!("prints an event that is not there: {name}");
        Failure::new(Symptom::ExtraEvent, message)
    }

    /// The first of the failures of one log, with the next few as its `also`.
    pub(crate) fn sum<'f>(failures: impl IntoIterator<Item = &'f Failure>) -> Option<Failure> {
        const MOST: usize = 20;
        let mut said = HashSet::new();
        let mut failures = failures.into_iter().filter(|it| said.insert(&it.message));
        let mut first = failures.next()?.clone();
        first.also = Vec::from_iter(failures.take(MOST).map(|other| Difference {
            event: other.event.clone(),
            field: other.field.clone(),
            message: other.message.clone(),
        }));
        Some(first)
    }

    fn at(event: &Expected, part: Option<&str>, code: Symptom, rest: &str) -> Failure {
        let field =
            part.filter(|&part| ![BLOCK_CAP, ORDER].contains(&part) && code != Symptom::ExtraField);
        let written = event.fields.iter().find(|it| Some(&*it.name) == field);
        let mut failure = Failure::new(code, format!("{}{rest}", event.name));
        failure.event = Some(event.name.clone());
        (failure.field, failure.part) = (field.map(Into::into), part.map(Into::into));
        failure.c = written.map(|it| it.c.clone()).filter(|c| !c.is_empty());
        failure.show_event(event);
        failure
    }

    fn show_event(&mut self, event: &Expected) {
        let pieces = event.pieces().into_iter();
        self.bytes = Vec::from_iter(pieces.map(|(name, bytes)| Piece::new(name, &bytes)));
        self.offset = Some(event.offset);
        self.function = event.function.clone();
    }

    /// If no bytes are shown yet, shows the event that the vector is about, or else its last bytes.
    pub(super) fn show_vector(&mut self, vector: &Vector) {
        let (None, Some(bytes)) = (self.offset, &vector.bytes) else {
            return;
        };
        let is_subject = |event: &&Expected| Some(&event.name) == vector.event.as_ref();
        match vector.events.iter().find(is_subject) {
            Some(event) if vector.validity != Validity::Invalid => self.show_event(event),
            _ => {
                let data = memchr::memmem::rfind(bytes, b"datb").map_or(0, |place| place + 4);
                let offset = data.max(bytes.len().saturating_sub(128));
                let rows = bytes[offset..].chunks(16);
                self.bytes = rows.map(|row| Piece::new("", row)).collect();
                self.offset = Some(offset);
            }
        }
    }

    /// The messages about what else is wrong.
    pub(super) fn other_messages(&self) -> impl Iterator<Item = &str> {
        self.also.iter().map(|other| &*other.message)
    }

    /// Where in the writer's C the field comes from.
    pub(super) fn origin(&self) -> Option<String> {
        let function = self.function.as_deref().unwrap_or("the runtime");
        Some(format!("{function} writes `{}`", self.c.as_ref()?))
    }

    /// A line for each piece of the bytes, and whether that piece is the wrong field.
    pub(super) fn byte_lines(&self) -> impl Iterator<Item = (String, bool)> {
        let widest = self.bytes.iter().map(|piece| piece.name.len()).max();
        let width = widest.unwrap_or(0).min(40);
        self.bytes.iter().map(move |Piece { name, shown }| {
            let also = self.also.iter().filter(|it| it.event == self.event);
            let mut wrong = also.flat_map(|it| &it.field).chain(&self.field);
            let is_wrong = wrong.any(|field| field == name);
            (format!("{name:width$}  {shown}"), is_wrong)
        })
    }
}

/// The lines under the message: the bytes, the writer's C, and what the implementation said.
impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for message in self.other_messages() {
            f.write_str(&note("also", message))?;
        }
        if let Some(offset) = self.offset.filter(|_| !self.bytes.is_empty()) {
            let place = format!("from offset {offset} of the log");
            f.write_str(&note("bytes", place))?;
        }
        for (line, is_wrong) in self.byte_lines() {
            if is_wrong {
                writeln!(f, "{ERROR}{:>9} {line}{ERROR:#}", ">")?;
            } else {
                writeln!(f, "{MARGIN}{:>9}{MARGIN:#} {line}", "|")?;
            }
        }
        if let Some(origin) = self.origin() {
            f.write_str(&note("writer", safe(&origin)))?;
        }
        let mut stderr = self.stderr.lines();
        stderr.try_for_each(|line| f.write_str(&note("stderr", line)))
    }
}
