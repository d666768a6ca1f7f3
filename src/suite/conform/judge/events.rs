//! Compares printed events with expected ones by meaning, however the JSON is spelt.

use serde_json::{Map, Value as Json};

use super::{Failure, Way};
use crate::io::escape::{Escaped, shortened};
use crate::spec::table::BLOCK_MARKER;
use crate::spec::table::encode::Value;
use crate::spec::vector::{Expected, ExpectedField, UNKNOWN};

type Line = Map<String, Json>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Order {
    File,
    /// By capability and time, with ties as in the file: what survives a change of blocks.
    Capability,
}

pub(super) fn judge(expected: &[Expected], text: &[u8], order: Order) -> Result<(), Failure> {
    let mut lines = event_lines(text)?;
    let mut expected: Vec<_> = expected.iter().collect();
    if order == Order::Capability {
        expected.sort_by_key(|event| (event.cap.map(u64::from), event.time));
        lines.sort_by_key(|line| {
            (
                get(line, "cap").and_then(number),
                get(line, "time").and_then(number),
            )
        });
    }
    let mut lines = lines.iter();
    for event in expected {
        let line = lines
            .next()
            .ok_or_else(|| Failure::of(Way::MissingEvent, event, None, " is missing"))?;
        compare(event, line)?;
    }
    match lines.next() {
        Some(line) => Err(Failure::new(
            Way::ExtraEvent,
            format!(
                "prints an event that is not there: {}",
                shown(line.get("event"))
            ),
        )),
        None => Ok(()),
    }
}

fn event_lines(text: &[u8]) -> Result<Vec<Line>, Failure> {
    let text = super::without_byte_order_mark(text);
    let mut lines = Vec::new();
    for line in serde_json::Deserializer::from_slice(text).into_iter::<Line>() {
        let line = line.map_err(|error| {
            Failure::new(
                Way::NotJson,
                format!(
                    "prints something other than JSON objects: {}",
                    brief(&error.to_string())
                ),
            )
        })?;
        if get(&line, "event").is_some_and(|event| event != BLOCK_MARKER) {
            lines.push(line);
        }
    }
    Ok(lines)
}

/// A key that is null counts as absent.
fn get<'a>(line: &'a Line, key: &str) -> Option<&'a Json> {
    line.get(key).filter(|value| !value.is_null())
}

fn compare(event: &Expected, line: &Line) -> Result<(), Failure> {
    let differs = |key: &str, expected: Json| {
        let (found, expected) = (shown(get(line, key)), shown(Some(&expected)));
        Err(Failure::of(
            Way::WrongValue,
            event,
            Some(key).filter(|&key| key != "cap"),
            format!(": the line's `{key}` is {found}, not {expected}"),
        ))
    };
    let holds = |key: &str, expected: u64| get(line, key).and_then(number) == Some(expected);
    let lacks = |key: &str| get(line, key).is_none();

    if line["event"] != event.name {
        let found = shown(line.get("event"));
        let fate = if holds("time", event.time) {
            "is read as"
        } else {
            "is missing; in its place is"
        };
        return Err(Failure::of(
            Way::MissingEvent,
            event,
            None,
            format!(" {fate} {found}"),
        ));
    }
    if !holds("time", event.time) {
        return differs("time", event.time.into());
    }
    if !(holds("tag", event.tag.into()) || lacks("tag") && event.name != UNKNOWN) {
        return differs("tag", event.tag.into());
    }
    if !event
        .cap
        .map_or(lacks("cap"), |cap| holds("cap", cap.into()))
    {
        return differs("cap", event.cap.into());
    }
    if !(lacks("offset") || holds("offset", event.offset as u64)) {
        return differs("offset", event.offset.into());
    }
    compare_fields(
        event,
        get(line, "fields")
            .and_then(Json::as_object)
            .unwrap_or(&Line::new()),
    )?;
    let surplus = hex::encode(&event.surplus);
    match get(line, "surplus").map(Json::as_str) {
        Some(found) if found.is_none_or(|found| !found.eq_ignore_ascii_case(&surplus)) => {
            differs("surplus", surplus.into())
        }
        _ => Ok(()),
    }
}

fn compare_fields(event: &Expected, fields: &Line) -> Result<(), Failure> {
    let is_stray = |key: &&String| {
        get(fields, key).is_some() && event.fields.iter().all(|field| field.name != **key)
    };
    let stray = fields.keys().find(is_stray).map(|key| brief(key));
    for field in &event.fields {
        let name = &field.name;
        let predicate = match (get(fields, name), &stray) {
            (Some(found), _) if agrees(field, found) => continue,
            (Some(found), _) => format!(
                "is {}, but {} was written",
                shown(Some(found)),
                written(field)
            ),
            // Libraries seldom keep the bytes of an event that they do not know.
            (None, _) if event.name == UNKNOWN => continue,
            (None, Some(stray)) => format!("is missing, and `{stray}` is there instead"),
            (None, None) => "is missing".into(),
        };
        let code = get(fields, name).map_or(Way::MissingField, |_| Way::WrongValue);
        return Err(Failure::of(
            code,
            event,
            Some(name),
            format!(": field `{name}` {predicate}"),
        ));
    }
    match stray {
        Some(stray) => Err(Failure::of(
            Way::ExtraField,
            event,
            None,
            format!(": field `{stray}` was never written"),
        )),
        None => Ok(()),
    }
}

fn written(field: &ExpectedField) -> String {
    match (&field.value, &field.variant) {
        (Value::Number(number), Some(name)) => format!("{number} ({name})"),
        (Value::Number(number), None) => number.to_string(),
        _ => shown(Some(&field.json())),
    }
}

fn agrees(field: &ExpectedField, found: &Json) -> bool {
    let items = found.as_array().map(|items| items.iter());
    match &field.value {
        Value::Number(expected) => {
            number(found) == Some(*expected)
                || field.variant.as_ref().is_some_and(|name| found == name)
        }
        Value::Text(expected) => bytes(found).as_ref() == Some(expected),
        Value::Texts(expected) => {
            items.is_some_and(|items| items.map(bytes).eq(expected.iter().cloned().map(Some)))
        }
        Value::Stack(expected) => items.is_some_and(|items| {
            items
                .map(number)
                .eq(expected.iter().map(|&id| Some(id.into())))
        }),
    }
}

pub(super) fn number(json: &Json) -> Option<u64> {
    let is_exact =
        |float: &f64| (0.0..9_007_199_254_740_992.0).contains(float) && float.fract() == 0.0;
    match json {
        Json::String(digits) => digits.parse().ok(),
        _ => json
            .as_u64()
            .or_else(|| Some(json.as_f64().filter(is_exact)? as u64)),
    }
}

fn bytes(json: &Json) -> Option<Vec<u8>> {
    match json {
        Json::String(text) => Some(text.as_bytes().into()),
        Json::Number(number) => Some(number.to_string().into()),
        _ => hex::decode(json.get("hex")?.as_str()?).ok(),
    }
}

pub(super) fn shown(json: Option<&Json>) -> String {
    json.filter(|json| !json.is_null())
        .map_or("null".into(), |json| brief(&json.to_string()))
}

/// The start of a text from an implementation, safe for a terminal.
fn brief(text: &str) -> String {
    Escaped(shortened(text, 80).as_bytes()).to_string()
}
