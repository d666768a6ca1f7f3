//! Reads JSON Lines as a series of objects, and deals with the version line.

use std::io::{self, Read};

use super::json::Json;
use super::object::{Invalid, Object, Parsed};
use super::write::{EVENTLOG, VERSION};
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

impl EncodeError {
    fn on_line(mut self, number: u64) -> Self {
        if let EncodeError::Invalid { line, .. } = &mut self {
            *line = Some(number);
        }
        self
    }
}

impl From<LineError> for EncodeError {
    fn from(error: LineError) -> Self {
        let limit = limits::JSON_LINE >> 20;
        match error {
            LineError::Io(error) => EncodeError::Read(error),
            LineError::TooLong => Invalid(format!("the line is longer than {limit} MiB")).into(),
        }
    }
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
        let message = match error.into_fault() {
            WriteFault::Io(error) => return EncodeError::Write(error),
            WriteFault::NoHeader => "no header comes before this line; \
                `--writer` supplies one, as in `--writer ghc-9.6.6`"
                .into(),
            fault => fault.to_string(),
        };
        Invalid(message).into()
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
                Err(error) => return Err(EncodeError::from(error).on_line(lines.number())),
            }
        };
        let object = objects(&first).ok().and_then(|mut all| all.next()?.ok());
        let format = object.and_then(|mut object| version_line(&mut object).ok()?);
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
                Err(error) => Err(error.into()),
            };
        }
        result.map_err(|error| error.on_line(self.lines.number()))
    }
}

/// Hands `visit` the objects on one line, unless it is a version line, which must be of `format`.
pub(super) fn for_each_object(
    line: &[u8],
    format: &str,
    mut visit: impl FnMut(Object<'_>) -> Result<(), EncodeError>,
) -> Result<(), EncodeError> {
    for object in objects(line)? {
        let mut object = object?;
        let Some(named) = version_line(&mut object)? else {
            // Other decoders may say where they found a record.
            object.optional("offset", Ok)?;
            visit(object)?;
            continue;
        };
        if named != format {
            let (expected, found) = (format!("\"{format}\""), Json::String(named.into()));
            return Err(Invalid::expected(&expected, &found).under("format").into());
        }
        object.finish()?;
    }
    Ok(())
}

/// The objects on a line: none if it is blank, and several if lines end in a lone CR.
fn objects(line: &[u8]) -> Parsed<impl Iterator<Item = Parsed<Object<'_>>>> {
    let text = str::from_utf8(line).map_err(|error| {
        let column = error.valid_up_to() + 1;
        let advice = "write such bytes as {\"hex\":\"…\"}";
        Invalid(format!(
            "the text is not UTF-8 at column {column}; {advice}"
        ))
    })?;
    let values = serde_json::Deserializer::from_str(text).into_iter::<Json<'_>>();
    Ok(values.map(|value| value.map_err(not_json)?.object()))
}

fn not_json(error: serde_json::Error) -> Invalid {
    if error.is_eof() {
        let cause = "it is cut short, or is spread over lines (use `jq -c`)";
        return Invalid(format!("the line ends inside its object: {cause}"));
    }
    let (text, column) = (error.to_string(), error.column());
    let (cause, _) = text.rsplit_once(" at line ").unwrap_or((&text, ""));
    Invalid(format!("this is not JSON: {cause} at column {column}"))
}

/// The format that `line` names, if it is a version line of a version that can be read.
#[inline]
fn version_line(line: &mut Object<'_>) -> Result<Option<String>, EncodeError> {
    if line.has("event") || line.has("record") || !line.has("version") {
        return Ok(None);
    }
    let format = match line.required("version", Json::unsigned)? {
        1..=VERSION => line.optional("format", Json::string)?,
        0 => return Err(Invalid("the text form's versions start at 1".into()).into()),
        version => return Err(EncodeError::Newer(version)),
    };
    Ok(Some(format.map_or(EVENTLOG.into(), String::from)))
}
