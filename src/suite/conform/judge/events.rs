//! Compares the events that a decoder printed with the expected ones.
//!
//! Names and times pair them up, so that one event that is missing does not hide what is wrong
//! with the next. A key whose value is null counts as absent.

use std::collections::{HashMap, VecDeque};

use serde_json::Value as Json;

use super::json::{self, brief, bytes, number};
use crate::spec::contents::UNKNOWN;
use crate::spec::format::is_posted;
use crate::spec::table::BLOCK_MARKER;
use crate::spec::table::encode::Value;
use crate::spec::vector::{Expected, ExpectedField};
use crate::suite::conform::failure::{BLOCK_CAP, Failure, Failures, ORDER, Symptom};

/// How many events in a row a decoder may leave out, if its times are wrong too.
const NEAR: usize = 50;

/// An event that was printed. It is kept as text, which takes a tenth of the memory.
pub(super) struct Line {
    name: String,
    tag: Option<u64>,
    pub(super) time: Option<u64>,
    pub(super) cap: Option<u64>,
    text: Box<[u8]>,
}

impl Line {
    fn json(&self) -> Json {
        serde_json::from_slice(&self.text).expect("it was read before")
    }

    /// Whether it has the event's name and one of its values, whatever its time.
    fn resembles(&self, event: &Expected) -> bool {
        let has_fields = |line: Json| {
            let mut fields = event.fields.iter();
            event.fields.is_empty() || fields.any(|it| agrees(it, &line["fields"][&it.name]))
        };
        self.name == event.name && has_fields(self.json())
    }
}

/// The lines that are events.
pub(super) fn parse(output: &[u8]) -> Result<Vec<Line>, Failure> {
    json::lines(output, |line, text| {
        let name = match &line["event"] {
            Json::Null => return None,
            Json::String(name) => name.clone(),
            other => other.to_string(),
        };
        (name != BLOCK_MARKER).then(|| Line {
            name,
            tag: number(&line["tag"]),
            time: number(&line["time"]),
            cap: number(&line["cap"]),
            text: text.into(),
        })
    })
}

/// Puts the lines in the order of their events. Returns the first event that came too early.
fn restore_order<'e>(expected: &'e [Expected], lines: &mut Vec<Line>) -> Option<&'e Expected> {
    let tags: HashMap<_, _> = expected
        .iter()
        .map(|it| (&*it.name, it.tag.into()))
        .collect();
    let mut indices: HashMap<_, VecDeque<_>> = HashMap::new();
    for (index, event) in expected.iter().enumerate() {
        let key = (Some(event.tag.into()), Some(event.time));
        indices.entry(key).or_default().push_back(index);
    }
    // A line that is no event's stays behind the one before it.
    let mut last = 0;
    let index_of = |line: &Line| {
        let tag: Option<u64> = line.tag.or(tags.get(&*line.name).copied());
        let found = indices.get_mut(&(tag, line.time));
        last = found.and_then(VecDeque::pop_front).unwrap_or(last);
        last
    };
    let order = Vec::from_iter(lines.iter().map(index_of));
    let early = order.windows(2).find(|pair| pair[0] > pair[1])?[0];
    let mut pairs = Vec::from_iter(order.into_iter().zip(lines.drain(..)));
    pairs.sort_by_key(|&(index, _)| index);
    lines.extend(pairs.into_iter().map(|(_, line)| line));
    Some(&expected[early])
}

pub(super) fn compare(expected: &[Expected], mut lines: Vec<Line>) -> Vec<Failure> {
    let mut failures = Failures::default();
    if let Some(event) = restore_order(expected, &mut lines) {
        let rest = " comes before an event that it follows in the log";
        failures.add(event, Some(ORDER), Symptom::MissingEvent, rest);
    }
    // The last index at which each name and time occurs.
    let mut last_event = HashMap::new();
    for (index, event) in expected.iter().enumerate() {
        last_event.extend([&*event.name, UNKNOWN].map(|name| ((name, Some(event.time)), index)));
    }
    let keys = lines.iter().map(|line| (&*line.name, line.time));
    let last_line: HashMap<_, _> = keys.zip(0..).collect();

    let (mut index, mut at) = (0, 0);
    // Once the lines make no sense, only a name with its time pairs them up again.
    let mut is_lost = false;
    while let Some(event) = expected.get(index) {
        let Some(line) = lines.get(at) else {
            failures.left_out(event, None, " is missing");
            index += 1;
            continue;
        };
        let (has_name, has_time) = (line.name == event.name, line.time == Some(event.time));
        let is_unknown = line.name == UNKNOWN;
        let comes_later = last_event.get(&(&line.name, line.time)) > Some(&index);
        let is_early = last_line.get(&(&event.name, Some(event.time))) > Some(&at);
        let near = || expected[index + 1..].iter().take(NEAR);
        let next_is_in_step = || {
            let next = lines.get(at + 1);
            next.is_none_or(|next| next.name == UNKNOWN || near().any(|it| it.name == next.name))
        };
        let has_tag = line.tag == Some(event.tag.into());
        let is_it = match (has_name, has_time) {
            (_, true) if is_unknown => !comes_later || has_tag,
            (_, true) => has_name || !comes_later,
            _ if comes_later || is_early || is_lost => false,
            (true, false) => line.resembles(event) || next_is_in_step(),
            (false, false) => is_unknown && has_tag,
        };
        let resembles_later = || !is_lost && near().any(|later| line.resembles(later));
        let found = || brief(&Json::from(&*line.name));
        if is_it {
            match (has_name, is_unknown) {
                (true, _) => compare_event(event, &line.json(), &mut failures),
                (_, true) => failures.left_out(event, None, " is read as \"UNKNOWN\""),
                _ => {
                    let rest = format!(" is read as {}", found());
                    failures.add(event, None, Symptom::MissingEvent, &rest);
                }
            }
            (index, at, is_lost) = (index + 1, at + 1, false);
        } else if is_early && !comes_later {
            failures.extra(expected[..index].last().unwrap_or(event), &found());
            at += 1;
        } else {
            let rest = format!(" is missing; in its place is {}", found());
            if comes_later || resembles_later() {
                failures.left_out(event, None, &rest);
            } else {
                failures.add(event, None, Symptom::MissingEvent, &rest);
                (at, is_lost) = (at + 1, true);
            }
            index += 1;
        }
    }
    if let Some(line) = lines.get(at).filter(|_| !is_lost) {
        let name = brief(&Json::from(&*line.name));
        match expected.last() {
            Some(last) => failures.extra(last, &name),
            None => return vec![Failure::extra(&name)],
        }
    }
    failures.into()
}

fn compare_event(event: &Expected, line: &Json, failures: &mut Failures) {
    let mut wrong = |key: &str, expected: Json| {
        let (found, expected) = (brief(&line[key]), brief(&expected));
        let rest = format!(": the line's `{key}` is {found}, not {expected}");
        let field = if key == "cap" { BLOCK_CAP } else { key };
        failures.add(event, Some(field), Symptom::WrongValue, &rest);
    };
    for (key, expected, is_optional) in [
        ("time", Some(event.time), false),
        ("tag", Some(event.tag.into()), event.name != UNKNOWN),
        ("cap", event.cap.map(u64::from), event.cap.is_none()),
        ("offset", Some(event.offset as u64), true),
    ] {
        let is_right = expected.is_some() && number(&line[key]) == expected;
        if !(is_right || is_optional && line[key].is_null()) {
            wrong(key, expected.into());
        }
    }
    let surplus = hex::encode(&event.surplus);
    match &line["surplus"] {
        Json::Null => {}
        Json::String(found) if found.eq_ignore_ascii_case(&surplus) => {}
        _ => wrong("surplus", surplus.into()),
    }
    compare_fields(event, &line["fields"], failures);
}

fn compare_fields(event: &Expected, fields: &Json, failures: &mut Failures) {
    let is_extra = |(key, value): &(&String, &Json)| {
        !value.is_null() && event.fields.iter().all(|field| field.name != **key)
    };
    let all = fields.as_object().into_iter().flatten();
    let mut extras = all.filter(is_extra).map(|(key, _)| brief(key));
    for field in &event.fields {
        let (name, found) = (Some(&*field.name), &fields[&field.name]);
        let rest = |problem: &str| format!(": field `{}` is {problem}", field.name);
        match found {
            // Libraries seldom keep the bytes of an event that they do not know.
            Json::Null if event.name == UNKNOWN => {}
            Json::Null => match extras.next() {
                None => failures.left_out(event, name, &rest("missing")),
                Some(extra) => {
                    let problem = format!("missing, and `{extra}` is there instead");
                    failures.add(event, name, Symptom::MissingField, &rest(&problem));
                }
            },
            _ if agrees(field, found) => {}
            _ => {
                let problem = format!("{}, but {} was written", brief(found), written(field));
                failures.add(event, name, Symptom::WrongValue, &rest(&problem));
            }
        }
    }
    if let Some(extra) = extras.next() {
        let rest = format!(": field `{extra}` was never written");
        failures.add(event, Some(&extra), Symptom::ExtraField, &rest);
    }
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
        // A number that no runtime writes means whatever the reader says.
        _ if field.variant.as_ref().is_some_and(|it| !is_posted(it)) => true,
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
