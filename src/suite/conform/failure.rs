//! How an implementation failed one vector, with the bytes and the writer's C that show why.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::text::{note, safe};
use crate::report::style::{ERROR, MARGIN};
use crate::spec::vector::{Expected, Validity, Vector};

/// The kind of a failure. Lists of known failures use these names, so they never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Cause {
    RejectsValid,
    AcceptsInvalid,
    NotJson,
    MissingEvent,
    ExtraEvent,
    MissingField,
    ExtraField,
    WrongValue,
    WrongBytes,
    DamagedLog,
    TimedOut,
    /// It neither accepted nor rejected, but crashed or printed too much.
    AbnormalEnd,
}

#[derive(Debug, Deserialize, Serialize)]
pub(super) struct Failure {
    pub(super) code: Cause,
    /// One line, safe for a terminal.
    pub(super) message: String,
    pub(super) event: Option<String>,
    pub(super) field: Option<String>,
    /// The function that writes the event.
    pub(super) function: Option<String>,
    /// The writer's expression for the field.
    pub(super) c: Option<String>,
    pub(super) offset: Option<usize>,
    /// The vector's bytes at that offset.
    pub(super) bytes: Vec<Piece>,
    /// The start of what the implementation printed on standard error.
    pub(super) stderr: String,
    /// Whether every event was written right, and only what lies around them is wrong.
    #[serde(skip)]
    pub(super) is_of_framing: bool,
}

/// The bytes of one field, or of another part of a vector.
#[derive(Debug, Deserialize, Serialize)]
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
    pub(super) fn new(code: Cause, message: impl Into<String>) -> Failure {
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
            is_of_framing: false,
        }
    }

    /// A failure whose message is the event's name followed by `rest`.
    pub(super) fn at(event: &Expected, field: Option<&str>, code: Cause, rest: &str) -> Failure {
        let written = event.fields.iter().find(|it| Some(&*it.name) == field);
        let mut failure = Failure::new(code, format!("{}{rest}", event.name));
        failure.event = Some(event.name.clone());
        failure.field = field.map(Into::into);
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
            let is_wrong = self.field.as_ref() == Some(name);
            (format!("{name:width$}  {shown}"), is_wrong)
        })
    }
}

/// The lines under the message: the bytes, the writer's C, and what the implementation said.
impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(offset) = self.offset.filter(|_| !self.bytes.is_empty()) {
            let place = format!("from offset {offset} of the vector");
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
