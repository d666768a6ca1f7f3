//! Reads JSON Lines as a series of objects, and deals with the version line.

use std::io::{self, Read};

use super::VERSION;
use super::json::Json;
use super::object::{Invalid, Object};
use crate::codec::frame::MAGIC;
use crate::codec::stream::{WriteError, WriteFault};
use crate::io::limits;
use crate::io::lines::{LineError, Lines};

/// Why JSON Lines could not be encoded.
#[derive(Debug)]
pub(crate) enum EncodeError {
    /// The text is at fault, on this line if one can be named.
    Invalid {
        line: Option<u64>,
        message: String,
    },
    /// The text is of this version, which a later release wrote.
    Newer(u64),
    Read(io::Error),
    Write(io::Error),
}

impl From<Invalid> for EncodeError {
    fn from(Invalid(message): Invalid) -> Self {
        EncodeError::Invalid {
            line: None,
            message,
        }
    }
}

impl From<WriteError> for EncodeError {
    fn from(error: WriteError) -> Self {
        match error.into_fault() {
            WriteFault::Io(error) => EncodeError::Write(error),
            WriteFault::NoHeader => {
                Invalid("no header comes before this line; `--writer` supplies one, as in `--writer ghc-9.6.6`".into()).into()
            }
            fault => Invalid(fault.to_string()).into(),
        }
    }
}

/// The text form of a file of any format.
pub(crate) struct Source<'a> {
    lines: Lines<'a>,
    /// The first line that is not blank, which has been read to learn the format.
    first: Vec<u8>,
    format: Option<String>,
}

impl<'a> Source<'a> {
    pub(crate) fn new(text: impl Read + Send + 'a) -> Result<Self, EncodeError> {
        let mut lines = Lines::new(text, limits::JSON_LINE);
        let first = loop {
            match lines.next_line() {
                Ok(Some(line)) if line.trim_ascii().is_empty() => {}
                Ok(Some(line)) => break line.to_vec(),
                Ok(None) => return Err(Invalid("the input is empty".into()).into()),
                Err(error) => return Err(line_error(error, lines.number())),
            }
        };
        let format = objects(&first)
            .next()
            .and_then(Result::ok)
            .and_then(|mut line| version_line(&mut line).ok()?);
        Ok(Source {
            lines,
            first,
            format,
        })
    }

    /// The format that the first line names, if it is a version line.
    pub(crate) fn format(&self) -> Option<&str> {
        self.format.as_deref()
    }

    /// Hands `visit` each object but the version lines, which must be of `format`.
    pub(crate) fn for_each(
        self,
        format: &str,
        mut visit: impl FnMut(Object<'_>) -> Result<(), EncodeError>,
    ) -> Result<(), EncodeError> {
        self.for_each_line(|line| for_each_object(line, format, &mut visit))
    }

    /// Hands `visit_line` each line, and adds the line's number to its errors.
    pub(super) fn for_each_line(
        mut self,
        mut visit_line: impl FnMut(&[u8]) -> Result<(), EncodeError>,
    ) -> Result<(), EncodeError> {
        let mut result = visit_line(&self.first);
        while result.is_ok() {
            result = match self.lines.next_line() {
                Ok(Some(line)) => visit_line(line),
                Ok(None) => return Ok(()),
                Err(error) => Err(line_error(error, self.lines.number())),
            };
        }
        result.map_err(|error| match error {
            EncodeError::Invalid { message, .. } => EncodeError::Invalid {
                line: Some(self.lines.number()),
                message,
            },
            other => other,
        })
    }
}

/// Hands `visit` the objects on one line, unless it is a version line, which must be of `format`.
pub(super) fn for_each_object(
    line: &[u8],
    format: &str,
    mut visit: impl FnMut(Object<'_>) -> Result<(), EncodeError>,
) -> Result<(), EncodeError> {
    objects(line).try_for_each(|object| {
        let mut object = object?;
        match version_line(&mut object)? {
            None => visit(object),
            Some(named) if named == format => Ok(object.finish()?),
            Some(named) => {
                let invalid =
                    Invalid::expected(&format!("\"{format}\""), &Json::String(named.into()));
                Err(invalid.under("format").into())
            }
        }
    })
}

/// The objects on a line: none if it is blank, and several if lines end in a lone CR.
fn objects(line: &[u8]) -> impl Iterator<Item = Result<Object<'_>, Invalid>> {
    let (text, fault) = match str::from_utf8(line) {
        _ if line.starts_with(b"Mercury deep") => (
            "",
            Some("this is a deep profile already; `evlog decode` makes JSON Lines of it".into()),
        ),
        _ if line.starts_with(MAGIC) => (
            "",
            Some("this is an eventlog already, not JSON Lines".into()),
        ),
        Ok(text) => (text, None),
        Err(error) => {
            let column = error.valid_up_to() + 1;
            (
                "",
                Some(format!(
                    "the text is not UTF-8 at column {column}; write such bytes as {{\"hex\":\"…\"}}"
                )),
            )
        }
    };
    let values = serde_json::Deserializer::from_str(text).into_iter::<Json<'_>>();
    let parsed = values.map(|value| {
        value
            .map_err(|error| not_json(&error))
            .and_then(Json::object)
    });
    fault
        .map(|message| Err(Invalid(message)))
        .into_iter()
        .chain(parsed)
}

fn not_json(error: &serde_json::Error) -> Invalid {
    if error.is_eof() {
        return Invalid("the line ends inside its object: it is cut short, or is spread over lines (use `jq -c`)".into());
    }
    let text = error.to_string();
    let cause = text
        .rsplit_once(" at line ")
        .map_or(text.as_str(), |(cause, _)| cause);
    Invalid(format!(
        "this is not JSON: {cause} at column {}",
        error.column()
    ))
}

/// The format that `line` names, if it is a version line of a version that can be read.
#[inline]
fn version_line(line: &mut Object<'_>) -> Result<Option<String>, EncodeError> {
    if line.has("event") || line.has("record") || !line.has("version") {
        return Ok(None);
    }
    match line.required("version", Json::unsigned)? {
        1..=VERSION => Ok(Some(
            line.optional("format", Json::string)?
                .map_or(super::EVENTLOG.into(), String::from),
        )),
        0 => Err(Invalid("the text form's versions start at 1".into()).into()),
        version => Err(EncodeError::Newer(version)),
    }
}

fn line_error(error: LineError, line: u64) -> EncodeError {
    match error {
        LineError::Io(error) => EncodeError::Read(error),
        LineError::TooLong => {
            let message = format!("the line is longer than {} MiB", limits::JSON_LINE >> 20);
            EncodeError::Invalid {
                line: Some(line),
                message,
            }
        }
    }
}
