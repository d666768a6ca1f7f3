//! Says whether an implementation's answer to a vector is right and, if not, where it first errs.

#![expect(
    clippy::result_large_err,
    reason = "a failure is made once for a whole log, and goes into the report as it is"
)]

mod deep;
mod events;
mod written;

use serde::{Deserialize, Serialize};

use crate::spec::vector::{Expected, Role, Validity, Vector};

/// What an implementation that ended in good order made of its input.
#[derive(Clone, Debug)]
pub(crate) struct Answer {
    pub(crate) accepted: bool,
    pub(crate) output: Vec<u8>,
}

/// What is asked of a log that an encoder or a rewriter writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Bytes {
    Identical,
    /// A sound log with the same events, in blocks of its own choice.
    Equivalent,
}

/// The way in which an implementation fails. Lists of known failures hold it, so its name never
/// changes, as a message may.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Way {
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

#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct Failure {
    pub(crate) code: Way,
    /// One line, safe for a terminal.
    pub(crate) message: String,
    pub(crate) event: Option<String>,
    pub(crate) field: Option<String>,
    /// The function that writes the event.
    pub(crate) function: Option<String>,
    /// The writer's expression for the field.
    pub(crate) c: Option<String>,
    pub(crate) offset: Option<usize>,
    /// The vector's bytes at that offset.
    pub(crate) bytes: Vec<Piece>,
    /// The start of what the implementation printed on standard error.
    pub(crate) stderr: String,
    /// Whether every event was written right, and only what lies around them is wrong.
    #[serde(skip)]
    pub(crate) is_of_framing: bool,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct Piece {
    pub(crate) name: String,
    /// Its first bytes in hex, spaced for people.
    #[serde(rename = "shown")]
    pub(crate) hex: String,
}

/// The most bytes that are shown of one piece.
const SHOWN: usize = 24;

fn spaced_hex(bytes: &[u8]) -> String {
    let shown = bytes.iter().take(SHOWN).map(|byte| format!("{byte:02x}"));
    shown
        .chain((bytes.len() > SHOWN).then(|| "…".into()))
        .collect::<Vec<_>>()
        .join(" ")
}

/// Where two strings of bytes start to differ.
fn first_difference(a: &[u8], b: &[u8]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}

fn without_byte_order_mark(text: &[u8]) -> &[u8] {
    text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text)
}

impl Failure {
    pub(crate) fn new(code: Way, message: impl Into<String>) -> Failure {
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

    /// Where in the writer's C the field comes from.
    pub(super) fn origin(&self) -> Option<String> {
        let (c, function) = (
            self.c.as_ref()?,
            self.function.as_deref().unwrap_or("the runtime"),
        );
        Some(format!("{function} writes `{c}`"))
    }

    /// A failure whose message is the event's name followed by `predicate`.
    fn of(code: Way, event: &Expected, field: Option<&str>, predicate: impl AsRef<str>) -> Failure {
        let written = event
            .fields
            .iter()
            .find(|written| Some(written.name.as_str()) == field);
        Failure {
            event: Some(event.name.clone()),
            field: field.map(Into::into),
            c: written
                .map(|written| written.c.clone())
                .filter(|c| !c.is_empty()),
            ..Failure::new(code, format!("{}{}", event.name, predicate.as_ref())).showing(event)
        }
    }

    fn showing(self, event: &Expected) -> Failure {
        let piece = |(name, bytes): (&str, Vec<u8>)| Piece {
            name: name.into(),
            hex: spaced_hex(&bytes),
        };
        Failure {
            function: event.function.clone(),
            offset: Some(event.offset),
            bytes: event.pieces().into_iter().map(piece).collect(),
            ..self
        }
    }

    /// Shows the vector's own event, or else its last bytes, unless this has bytes already.
    pub(crate) fn within(self, vector: &Vector) -> Failure {
        let subject = vector
            .events
            .iter()
            .find(|event| Some(&event.name) == vector.event.as_ref());
        match (subject, &vector.bytes) {
            _ if self.offset.is_some() => self,
            (Some(event), Some(_)) if vector.validity != Validity::Invalid => self.showing(event),
            (_, Some(bytes)) => {
                let data = memchr::memmem::rfind(bytes, b"datb").map_or(0, |place| place + 4);
                let offset = data.max(bytes.len().saturating_sub(128));
                let row = |bytes| Piece {
                    name: String::new(),
                    hex: spaced_hex(bytes),
                };
                Failure {
                    offset: Some(offset),
                    bytes: bytes[offset..].chunks(16).map(row).collect(),
                    ..self
                }
            }
            (_, None) => self,
        }
    }
}

pub(crate) fn judge(
    vector: &Vector,
    role: Role,
    answer: &Answer,
    bytes: Bytes,
) -> Result<(), Failure> {
    let Answer { accepted, output } = answer;
    let is_unchanged = role != Role::Decoder && vector.bytes.as_ref() == Some(output);
    match (vector.validity, accepted) {
        (Validity::Valid, false) => Err(Failure::new(Way::RejectsValid, "rejects valid input")),
        (Validity::Invalid | Validity::Either, false) => Ok(()),
        // A lossless rewriter passes damage on as it is.
        _ if is_unchanged => Ok(()),
        (Validity::Invalid, true) if role == Role::Rewriter => Err(Failure::new(
            Way::AcceptsInvalid,
            "neither rejects invalid input nor gives it back unchanged",
        )),
        (Validity::Invalid, true) => {
            Err(Failure::new(Way::AcceptsInvalid, "accepts invalid input"))
        }
        _ if vector.is_deep() => deep::judge(vector, role, output),
        _ if role == Role::Decoder => events::judge(&vector.events, output, events::Order::File),
        _ => written::judge(
            vector,
            output,
            if vector.exact {
                Bytes::Identical
            } else {
                bytes
            },
        ),
    }
}
