//! Compares the events that a decoder printed with the expected ones.
//!
//! A key whose value is null counts as absent.

use serde_json::{Map, Value as Json};

use super::json::{self, brief, bytes, number};
use crate::spec::contents::UNKNOWN;
use crate::spec::table::BLOCK_MARKER;
use crate::spec::table::encode::Value;
use crate::spec::vector::{Expected, ExpectedField};
use crate::suite::conform::failure::{Cause, Failure};

/// The lines that are events.
pub(super) fn parse(output: &[u8]) -> Result<Vec<Json>, Failure> {
    let objects = json::lines::<Map<_, _>>(output)?.into_iter();
    let is_event = |line: &Json| !line["event"].is_null() && line["event"] != BLOCK_MARKER;
    Ok(objects.map(Json::Object).filter(is_event).collect())
}

pub(super) fn compare(expected: &[Expected], lines: &[Json]) -> Result<(), Failure> {
    for (index, event) in expected.iter().enumerate() {
        let missing = || Failure::at(event, None, Cause::MissingEvent, " is missing");
        compare_event(event, lines.get(index).ok_or_else(missing)?)?;
    }
    if let Some(line) = lines.get(expected.len()) {
        let name = brief(&line["event"]);
        let message = format!("prints an event that is not there: {name}");
        return Err(Failure::new(Cause::ExtraEvent, message));
    }
    Ok(())
}

fn compare_event(event: &Expected, line: &Json) -> Result<(), Failure> {
    if line["event"] != event.name {
        let found = brief(&line["event"]);
        let rest = if number(&line["time"]) == Some(event.time) {
            format!(" is read as {found}")
        } else {
            format!(" is missing; in its place is {found}")
        };
        return Err(Failure::at(event, None, Cause::MissingEvent, &rest));
    }
    let wrong = |key: &str, expected: Json| {
        let (found, expected) = (brief(&line[key]), brief(&expected));
        let rest = format!(": the line's `{key}` is {found}, not {expected}");
        // The block's `cap` must not be taken for a field of that name.
        let field = Some(key).filter(|&key| key != "cap");
        Err(Failure::at(event, field, Cause::WrongValue, &rest))
    };
    for (key, expected, is_optional) in [
        ("time", Some(event.time), false),
        ("tag", Some(event.tag.into()), event.name != UNKNOWN),
        ("cap", event.cap.map(u64::from), event.cap.is_none()),
        ("offset", Some(event.offset as u64), true),
    ] {
        let is_right = expected.is_some() && number(&line[key]) == expected;
        if !(is_right || is_optional && line[key].is_null()) {
            return wrong(key, expected.into());
        }
    }
    compare_fields(event, &line["fields"])?;
    let surplus = hex::encode(&event.surplus);
    match &line["surplus"] {
        Json::Null => Ok(()),
        Json::String(found) if found.eq_ignore_ascii_case(&surplus) => Ok(()),
        _ => wrong("surplus", surplus.into()),
    }
}

fn compare_fields(event: &Expected, fields: &Json) -> Result<(), Failure> {
    let is_extra = |(key, value): &(&String, &Json)| {
        !value.is_null() && event.fields.iter().all(|field| field.name != **key)
    };
    let extra = fields.as_object().into_iter().flatten().find(is_extra);
    let extra = extra.map(|(key, _)| brief(key));
    for field in &event.fields {
        let (code, problem) = match (&fields[&field.name], &extra) {
            // Libraries seldom keep the bytes of an event that they do not know.
            (Json::Null, _) if event.name == UNKNOWN => continue,
            (Json::Null, None) => (Cause::MissingField, "missing".into()),
            (Json::Null, Some(extra)) => {
                let problem = format!("missing, and `{extra}` is there instead");
                (Cause::MissingField, problem)
            }
            (found, _) if agrees(field, found) => continue,
            (found, _) => {
                let problem = format!("{}, but {} was written", brief(found), written(field));
                (Cause::WrongValue, problem)
            }
        };
        let rest = format!(": field `{}` is {problem}", field.name);
        return Err(Failure::at(event, Some(&field.name), code, &rest));
    }
    if let Some(extra) = extra {
        let rest = format!(": field `{extra}` was never written");
        return Err(Failure::at(event, None, Cause::ExtraField, &rest));
    }
    Ok(())
}

fn written(field: &ExpectedField) -> String {
    match (&field.value, &field.variant) {
        (Value::Number(number), Some(name)) => format!("{number} ({name})"),
        (Value::Number(number), None) => number.to_string(),
        _ => brief(&field.json()),
    }
}

fn agrees(field: &ExpectedField, found: &Json) -> bool {
    match (&field.value, found) {
        (Value::Number(_), Json::String(name)) if field.variant.as_ref() == Some(name) => true,
        (Value::Number(expected), _) => number(found) == Some(*expected),
        (Value::Text(expected), _) => bytes(found).as_ref() == Some(expected),
        (Value::Texts(expected), Json::Array(items)) => {
            (items.iter().map(bytes)).eq(expected.iter().cloned().map(Some))
        }
        (Value::Stack(expected), Json::Array(items)) => {
            (items.iter().map(number)).eq(expected.iter().map(|&id| Some(id.into())))
        }
        _ => false,
    }
}
