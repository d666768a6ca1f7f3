//! From JSON Lines to a log.

use std::io::{Seek, Write};

use super::EVENTLOG;
use super::json::Json;
use super::object::{Invalid, Object};
use super::source::{EncodeError, Source, for_each_object};
use super::spelling::{Spellings, Spelt};
use crate::codec::dialect::{Dialect, VARIABLE};
use crate::codec::event::{CapNo, Field, Kind, Layout, Misfit, Stack, Text, Texts, Value, Wire};
use crate::codec::frame::{Declaration, Head, Header, Marker};
use crate::codec::stream::{RawEvent, WriteFault, Writer, encode_fields};

/// What a user should know about a log that was written.
#[derive(Debug, Default)]
pub(crate) struct Encoded {
    /// The text had lines of its own for a header, but none for an end, and one was added.
    pub(crate) added_end: bool,
}

/// Writes the log that `source` describes, with `header` in place of any that it has.
pub(crate) fn encode(
    source: Source<'_>,
    header: Option<&Header>,
    output: impl Write + Seek,
) -> Result<Encoded, EncodeError> {
    let mut encoder = Encoder {
        writer: Writer::seekable(output),
        header,
        has_header: false,
        is_unended: false,
        added_end: false,
        payload: Vec::new(),
        spellings: Spellings::default(),
    };
    source.for_each_line(|line| {
        if encoder.line_as_decoded(line)? {
            return Ok(());
        }
        for_each_object(line, EVENTLOG, |object| encoder.line(object))
    })?;
    if encoder.writer.offset() == 0 {
        encoder.supply_header()?;
    }
    encoder.end_log()?;
    let added_end = encoder.added_end;
    encoder.writer.finish()?;
    Ok(Encoded { added_end })
}

struct Encoder<'a, W> {
    writer: Writer<W>,
    header: Option<&'a Header>,
    has_header: bool,
    /// Whether the log has had neither an end marker nor a line that says it was cut.
    is_unended: bool,
    added_end: bool,
    payload: Vec<u8>,
    spellings: Spellings,
}

impl<W: Write> Encoder<'_, W> {
    /// Writes what is on `line` if it is spelt as `decode` would, and says whether it was.
    #[inline]
    fn line_as_decoded(&mut self, line: &[u8]) -> Result<bool, EncodeError> {
        let Ok(framing) = self.writer.framing() else {
            return Ok(false);
        };
        self.payload.clear();
        let written = match self.spellings.read(line, framing, &mut self.payload) {
            Some(Spelt::Event(head, cap)) => self.write_event(head, cap, 0),
            Some(Spelt::BlockStart(marker)) => self.start_block(marker, &[], false),
            Some(Spelt::BlockEnd) => Ok(self.writer.end_any_block(0)?),
            None => return Ok(false),
        };
        match written {
            // What is refused can be tried again, and the long way round has better words for it.
            Err(EncodeError::Invalid { .. }) => Ok(false),
            result => result.map(|()| true),
        }
    }

    /// Writes an event whose fields are in `payload`.
    #[inline]
    fn write_event(
        &mut self,
        head: Head,
        cap: Option<CapNo>,
        length_error: i64,
    ) -> Result<(), EncodeError> {
        let event = RawEvent {
            head,
            payload: &self.payload,
            length_error,
        };
        self.is_unended = true;
        // Only text that has its own header can mean an event to lie outside any block.
        Ok(if self.has_header {
            self.writer.write_raw(cap, event)
        } else {
            self.writer.write_in_block(cap, event)
        }?)
    }

    fn start_block(
        &mut self,
        marker: Marker,
        surplus: &[u8],
        before_header: bool,
    ) -> Result<(), EncodeError> {
        if !before_header {
            self.supply_header()?;
        }
        // A filter may have dropped either of a block's lines.
        self.writer.end_any_block(0)?;
        Ok(self.writer.start_block(marker, surplus, before_header)?)
    }

    fn line(&mut self, mut line: Object<'_>) -> Result<(), EncodeError> {
        // Other decoders may say where they found a record.
        line.optional("offset", Ok)?;
        if let Some(kind) = line.optional("event", event_kind)? {
            self.event(kind, &mut line).map_err(|error| match error {
                EncodeError::Invalid { message, .. } => {
                    Invalid(format!("{}: {message}", kind.name())).into()
                }
                other => other,
            })?;
        } else if let Some(record) = line.optional("record", Json::string)? {
            self.record(&record, &mut line)?;
        } else {
            return Err(Invalid("the line has neither the key `event` nor `record`".into()).into());
        }
        Ok(line.finish()?)
    }

    fn record(&mut self, record: &str, line: &mut Object<'_>) -> Result<(), EncodeError> {
        match record {
            "header" => {
                let own =
                    Header::new(line.required("declarations", |json| json.array(declaration))?);
                self.end_log()?;
                self.writer.write_header(self.header.unwrap_or(&own))?;
                (self.has_header, self.is_unended) = (true, true);
            }
            "block_start" => {
                let marker = Marker {
                    time: line.required("time", Json::unsigned)?,
                    end_time: line.required("end_time", Json::unsigned)?,
                    cap: line.optional("cap", Json::unsigned)?.map(CapNo),
                    size: 0,
                };
                let surplus = line.optional("surplus", Json::hex)?.unwrap_or_default();
                let before_header = line
                    .optional("before_header", Json::boolean)?
                    .unwrap_or(false);
                self.start_block(marker, &surplus, before_header)?;
            }
            "block_end" => {
                line.optional("cap", Ok)?;
                self.writer
                    .end_any_block(line.optional("size_error", Json::signed)?.unwrap_or(0))?;
            }
            "end" => {
                self.supply_header()?;
                self.writer.write_end()?;
                self.is_unended = false;
            }
            "cut" => self.is_unended = false,
            "undecodable" => self.writer.write_bytes(&line.required("hex", Json::hex)?)?,
            other => {
                let known = "header, block_start, block_end, end, cut or undecodable";
                return Err(Invalid::expected(known, &Json::String(other.into()))
                    .under("record")
                    .into());
            }
        }
        Ok(())
    }

    fn event(&mut self, kind: Kind, line: &mut Object<'_>) -> Result<(), EncodeError> {
        self.supply_header()?;
        // Another writer's header may have the event under another tag.
        let given = line
            .optional("tag", Json::unsigned)?
            .filter(|_| self.header.is_none() || kind == Kind::Unknown);
        let tag = match given {
            Some(tag) => tag,
            None if kind == Kind::Unknown => {
                return Err(Invalid("field `tag` is missing".into()).into());
            }
            None => self.writer.tag_of(kind)?,
        };
        let declared = self.writer.slot(tag)?.layout;
        if kind != declared.kind && (kind != Kind::Unknown || declared.kind == Kind::BlockMarker) {
            return Err(Invalid(format!(
                "under this header, {tag} is {}",
                declared.kind.name()
            ))
            .under("tag")
            .into());
        }
        let layout = if kind == Kind::Unknown {
            Layout::UNKNOWN
        } else {
            declared
        };

        let head = Head {
            tag,
            time: line.required("time", Json::unsigned)?,
        };
        let mut cap = line.optional("cap", Json::unsigned)?.map(CapNo);
        let mut fields = line.optional("fields", Json::object)?.unwrap_or_default();
        let dialect = self.writer.framing()?.dialect();
        let surplus = line.optional("surplus", Json::hex)?.unwrap_or_default();
        // An earlier release may have printed as surplus what this one knows as the last fields.
        let may_hold_fields = !surplus.is_empty() && self.header.is_none();
        let mut named = layout.fields;
        while may_hold_fields
            && let [earlier @ .., last] = named
            && !fields.has(last.name)
            && earlier.len() >= usize::from(layout.leading_cap)
        {
            named = earlier;
        }
        self.payload.clear();
        encode_fields(named, |field| {
            let write = |json| write_field(field, json, dialect, &mut self.payload);
            if layout.leading_cap && field.name == "cap" && !fields.has("cap") {
                let json = cap.take().map(|cap| Json::Unsigned(cap.0.into()));
                return Ok(json
                    .map(write)
                    .transpose()
                    .map_err(|invalid| invalid.under("cap"))?
                    .is_some());
            }
            Ok::<_, EncodeError>(fields.optional(field.name, write)?.is_some())
        })
        .map_err(|error| {
            fields
                .leftover()
                .filter(|key| layout.fields.iter().all(|field| field.name != key))
                .map_or(error, |key| no_such_field(layout, &key))
        })?;
        if let Some(key) = fields.leftover() {
            return Err(no_such_field(layout, &key));
        }
        self.payload.extend(surplus);
        if let Some(absent) = layout.fields.get(named.len())
            && layout.measure(&self.payload).is_err()
        {
            WriteFault::MissingField(absent.name).error()?
        }

        let length_error = line.optional("length_error", Json::signed)?.unwrap_or(0);
        self.write_event(head, cap, length_error)
    }

    /// Starts a log with the header that was asked for, if no line has started one.
    fn supply_header(&mut self) -> Result<(), EncodeError> {
        if let Some(header) = self.header.filter(|_| self.writer.framing().is_err()) {
            self.writer.write_header(header)?;
            self.is_unended = true;
        }
        Ok(())
    }

    fn end_log(&mut self) -> Result<(), EncodeError> {
        if std::mem::take(&mut self.is_unended) {
            self.added_end |= self.has_header;
            self.writer.end_any_block(0)?;
            self.writer.write_end()?;
        }
        Ok(())
    }
}

fn event_kind(json: Json<'_>) -> Result<Kind, Invalid> {
    let name = json.string()?;
    match Kind::named(&name) {
        Some(Kind::BlockMarker) => Err(Invalid(
            "a block marker is written as a `block_start` record".into(),
        )),
        Some(kind) => Ok(kind),
        None => Err(Invalid(format!(
            "no event is named {}; `evlog table` lists them",
            Json::String(name)
        ))),
    }
}

fn no_such_field(layout: &Layout, key: &str) -> EncodeError {
    let names: Vec<_> = layout.fields.iter().map(|field| field.name).collect();
    let known = if names.is_empty() {
        "none".into()
    } else {
        names.join(", ")
    };
    Invalid(format!(
        "field `{key}` is not among those that it has under this header ({known})"
    ))
    .into()
}

fn declaration(json: Json<'_>) -> Result<Declaration, Invalid> {
    let mut object = json.object()?;
    let declaration = Declaration {
        tag: object.required("tag", Json::unsigned)?,
        size: object
            .optional("size", Json::unsigned)?
            .filter(|&size| size != VARIABLE),
        description: object
            .optional("description", Json::bytes)?
            .unwrap_or_default()
            .into(),
        extension: object.optional("extension", Json::hex)?.unwrap_or_default(),
    };
    object.finish().map(|()| declaration)
}

fn write_field(
    field: &Field,
    json: Json<'_>,
    dialect: Dialect,
    out: &mut Vec<u8>,
) -> Result<(), Invalid> {
    let mut write = |value: Value<'_>| field.wire.write(value, out);
    let result = match field.wire {
        Wire::CStr | Wire::Rest | Wire::RestBut4 => write(Value::Text(Text::new(&json.bytes()?))),
        Wire::CStrs => {
            let mut joined = Vec::new();
            let mut add = |text: &[u8]| Wire::CStr.write(Value::Text(Text::new(text)), &mut joined);
            let added: Result<(), Misfit> = json
                .array(Json::bytes)?
                .iter()
                .try_for_each(|text| add(text));
            added.and_then(|()| write(Value::Texts(Texts::terminated_in(&joined))))
        }
        Wire::Stack => write(Value::Stack(Stack::new(
            &json.array(|id| id.unsigned().map(u32::to_be_bytes))?,
        ))),
        _ => write(Value::Integer(integer(field, json, dialect)?)),
    };
    result.map_err(|misfit| Invalid(misfit.to_string()))
}

/// A number, or the name of one if the field is an enumeration.
fn integer(field: &Field, json: Json<'_>, dialect: Dialect) -> Result<u64, Invalid> {
    let names = field.meaning.names();
    match &json {
        Json::String(name)
            if !names.is_empty() && !name.starts_with(|first: char| first.is_ascii_digit()) =>
        {
            field
                .meaning
                .number_of(name.as_bytes(), dialect)
                .ok_or_else(|| {
                    let names: Vec<_> = names.iter().map(|&(_, name)| name).collect();
                    Invalid::expected(&format!("a number or one of {}", names.join(", ")), &json)
                })
        }
        _ => json.unsigned(),
    }
}
