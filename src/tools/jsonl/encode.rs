//! From JSON Lines to a log.

use std::io::{Seek, Write};

use super::json::Json;
use super::object::{Invalid, Object, Parsed};
use super::short_cut::{self, Matched};
use super::source::{EncodeError, Source, for_each_object};
use super::write::EVENTLOG;
use crate::codec::dialect::{Dialect, VARIABLE};
use crate::codec::event::{CapNo, Field, Kind, Layout, Misfit, Stack, Text, Texts, Value, Wire};
use crate::codec::frame::{Declaration, Head, Header, Marker};
use crate::codec::stream::{RawEvent, WriteFault, Writer, encode_fields};
use crate::tools::labels::LabelCache;

/// Writes the log that `source` describes, with `header` in place of any that it has.
/// Returns the warnings.
pub(crate) fn encode(
    source: Source<'_>,
    header: Option<&Header>,
    output: impl Write + Seek,
) -> Result<Vec<String>, EncodeError> {
    let mut encoder = Encoder {
        writer: Writer::seekable(output),
        header,
        has_header: false,
        is_unended: false,
        added_end: false,
        payload: Vec::new(),
        labels: short_cut::labels(),
    };
    source.for_each_line(|line| {
        if encoder.try_short_cut(line)? {
            return Ok(());
        }
        for_each_object(line, EVENTLOG, |object| encoder.line(object))
    })?;
    if encoder.writer.offset() == 0 {
        encoder.supply_header()?;
    }
    encoder.end_log()?;
    encoder.writer.finish()?;
    let warning = "the text lacks an `end` line, and may be cut short; an end marker was added";
    Ok(Vec::from_iter(encoder.added_end.then(|| warning.into())))
}

struct Encoder<'a, W> {
    writer: Writer<W>,
    header: Option<&'a Header>,
    /// Whether the text has a header line.
    has_header: bool,
    /// Whether the log has had neither an end marker nor a line that says it was cut.
    is_unended: bool,
    /// Whether an end marker was added to a text with a header line, which should have its own.
    added_end: bool,
    payload: Vec<u8>,
    labels: LabelCache,
}

impl<W: Write> Encoder<'_, W> {
    /// Writes what is on `line` if the short cut can read it, and returns whether it could.
    #[inline]
    fn try_short_cut(&mut self, line: &[u8]) -> Result<bool, EncodeError> {
        let Ok(framing) = self.writer.framing() else {
            return Ok(false);
        };
        self.payload.clear();
        let matched = short_cut::match_line(line, framing, &mut self.labels, &mut self.payload);
        let written = match matched {
            Some(Matched::Event(head, cap)) => self.write_event(head, cap, 0),
            Some(Matched::BlockStart(marker)) => self.start_block(marker, &[], false),
            Some(Matched::BlockEnd) => Ok(self.writer.end_any_block(0)?),
            None => return Ok(false),
        };
        match written {
            // Nothing was written, and the JSON parser will give a better message.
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
        // Without a header line, the text is no whole log, so events get blocks made for them.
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
        if let Some(name) = line.optional("event", event_name)? {
            self.event(name, &mut line).map_err(|error| match error {
                EncodeError::Invalid { message, .. } => {
                    Invalid(format!("{name}: {message}")).into()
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
                let declarations = |json: Json<'_>| json.array(|it| it.keys(declaration));
                let own = Header::new(line.required("declarations", declarations)?);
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
                let before_header = line.optional("before_header", Json::boolean)? == Some(true);
                self.start_block(marker, &surplus, before_header)?;
            }
            "block_end" => {
                line.optional("cap", Ok)?;
                let size_error = line.optional("size_error", Json::signed)?;
                self.writer.end_any_block(size_error.unwrap_or(0))?;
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
                let found = Json::String(other.into());
                return Err(Invalid::expected(known, &found).under("record").into());
            }
        }
        Ok(())
    }

    /// The tag to write an event with, and the layout of its fields.
    fn tag(
        &self,
        name: &str,
        line: &mut Object<'_>,
    ) -> Result<(u16, &'static Layout), EncodeError> {
        let is_unknown = name == Layout::UNKNOWN.name;
        let added = Layout::added().iter().find(|layout| layout.name == name);
        let tag = match line.optional("tag", Json::unsigned)? {
            // The header of `--writer` may have a known event under another tag.
            Some(tag) if self.header.is_none() || is_unknown => tag,
            None if is_unknown => return Err(Invalid("field `tag` is missing".into()).into()),
            _ => match added {
                Some(added) => added.tag,
                None => self
                    .writer
                    .tag_of(Kind::named(name).unwrap_or(Kind::Unknown))?,
            },
        };
        match self.writer.slot(tag)?.layout {
            layout if is_unknown && layout.kind != Kind::BlockMarker => Ok((tag, Layout::UNKNOWN)),
            layout if layout.name == name => Ok((tag, layout)),
            layout => {
                let message = format!("under this header, {tag} is {}", layout.name);
                Err(Invalid(message).under("tag").into())
            }
        }
    }

    fn event(&mut self, name: &str, line: &mut Object<'_>) -> Result<(), EncodeError> {
        self.supply_header()?;
        let (tag, layout) = self.tag(name, line)?;
        let time = line.required("time", Json::unsigned)?;
        let mut cap = line.optional("cap", Json::unsigned)?.map(CapNo);
        let mut fields = line.optional("fields", Json::object)?.unwrap_or_default();
        let dialect = self.writer.framing()?.dialect();
        let surplus = line.optional("surplus", Json::hex)?.unwrap_or_default();
        // An earlier release may have printed as surplus what this one knows as the last fields.
        let may_be_fields = !surplus.is_empty() && self.header.is_none();
        let mut named = layout.fields;
        while may_be_fields
            && let [earlier @ .., last] = named
            && !fields.has(last.name)
            && earlier.len() >= usize::from(layout.leading_cap)
        {
            named = earlier;
        }
        self.payload.clear();
        let written = encode_fields(named, |field| {
            let write = |json| write_field(field, json, dialect, &mut self.payload);
            let written = if layout.leading_cap && field.name == "cap" && !fields.has("cap") {
                let json = cap.take().map(|cap| Json::Unsigned(cap.0.into()));
                json.map(write).transpose().map_err(|it| it.under("cap"))?
            } else {
                fields.optional(field.name, write)?
            };
            Ok::<_, EncodeError>(written.is_some())
        });
        // A misspelt key is the likely cause of a missing field, so it is reported first.
        if let Some(key) = fields.leftover()
            && (written.is_ok() || layout.fields.iter().all(|field| field.name != key))
        {
            return Err(no_such_field(layout, &key).into());
        }
        written?;
        self.payload.extend(surplus);
        if let Some(absent) = layout.fields.get(named.len())
            && layout.measure(&self.payload).is_err()
        {
            WriteFault::MissingField(absent.name).error()?
        }

        let length_error = line.optional("length_error", Json::signed)?.unwrap_or(0);
        self.write_event(Head { tag, time }, cap, length_error)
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

fn event_name(json: Json<'_>) -> Parsed<&'static str> {
    let name = json.string()?;
    let mut all = Layout::all()
        .chain(Layout::added())
        .chain([Layout::UNKNOWN]);
    let message = match all.find(|layout| layout.name == name) {
        Some(layout) if layout.kind != Kind::BlockMarker => return Ok(layout.name),
        Some(_) => "a block marker is written as a `block_start` record".into(),
        None => format!(
            "no event is named {}; `evlog table` lists them",
            Json::String(name)
        ),
    };
    Err(Invalid(message))
}

fn no_such_field(layout: &Layout, key: &str) -> Invalid {
    let known = match layout.fields {
        [] => "none".into(),
        fields => Vec::from_iter(fields.iter().map(|field| field.name)).join(", "),
    };
    Invalid(format!(
        "field `{key}` is not among those that it has under this header ({known})"
    ))
}

fn declaration(keys: &mut Object<'_>) -> Parsed<Declaration> {
    let tag = keys.required("tag", Json::unsigned)?;
    let size = keys.optional("size", Json::unsigned)?;
    let description = keys.optional("description", Json::bytes)?;
    Ok(Declaration {
        tag,
        size: size.filter(|&size| size != VARIABLE),
        description: description.unwrap_or_default().into(),
        extension: keys.optional("extension", Json::hex)?.unwrap_or_default(),
    })
}

fn write_field(field: &Field, json: Json<'_>, dialect: Dialect, out: &mut Vec<u8>) -> Parsed<()> {
    let invalid = |misfit: Misfit| Invalid(misfit.to_string());
    let mut write = |value: Value<'_>| field.wire.write(value, out).map_err(invalid);
    match field.wire {
        Wire::CStr | Wire::Rest | Wire::RestBut4 => write(Value::Text(Text::new(&json.bytes()?))),
        Wire::CStrs => {
            let mut joined = Vec::new();
            for text in json.array(Json::bytes)? {
                let text = Value::Text(Text::new(&text));
                Wire::CStr.write(text, &mut joined).map_err(invalid)?;
            }
            write(Value::Texts(Texts::terminated_in(&joined)))
        }
        Wire::Stack => {
            let ids = json.array(|id| id.unsigned().map(u32::to_be_bytes))?;
            write(Value::Stack(Stack::new(&ids)))
        }
        _ => write(Value::Integer(integer(field, json, dialect)?)),
    }
}

/// A number, or the name of one if the field is an enumeration.
fn integer(field: &Field, json: Json<'_>, dialect: Dialect) -> Parsed<u64> {
    let names = field.meaning.names();
    if let Json::String(name) = &json
        && !names.is_empty()
        && !name.starts_with(|first: char| first.is_ascii_digit())
    {
        let number = field.meaning.number_of(name.as_bytes(), dialect);
        return number.ok_or_else(|| {
            let names: Vec<_> = names.iter().map(|&(_, name)| name).collect();
            Invalid::expected(&format!("a number or one of {}", names.join(", ")), &json)
        });
    }
    json.unsigned()
}
