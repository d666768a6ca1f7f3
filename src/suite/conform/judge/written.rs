//! Judges a log that an implementation wrote, when it is not the vector's own bytes.

use std::collections::HashMap;

use super::events;
use crate::spec::vector::{Expected, Vector};
use crate::suite::conform::failure::{Failure, Failures, Symptom, spaced_hex};
use crate::tools::jsonl;

pub(super) fn judge(vector: &Vector, output: &[u8], exact: bool) -> Vec<Failure> {
    let bytes = vector.bytes.as_deref().unwrap_or_default();
    let mut failures = reread(vector, output).unwrap_or_else(|failure| vec![failure]);
    if failures.is_empty() && exact {
        failures.push(wrong_bytes(
            "keeps the events, but changes the bytes",
            bytes,
            output,
        ));
    } else if failures.is_empty() {
        return failures;
    }
    failures.iter_mut().for_each(|it| it.is_of_framing = true);
    // A reader fails somewhere after the first wrong byte, so that byte says more.
    let mut miswritten = miswritten(&vector.events, output);
    if miswritten.iter().all(|failure| failure.is_left_out) {
        let is_said = |it: &Failure| miswritten.iter().any(|said| said.places == it.places);
        failures.retain(|failure| !is_said(failure));
        miswritten.extend(failures);
    }
    miswritten
}

/// Says where `output` starts to differ from the `expected` bytes.
pub(super) fn wrong_bytes(message: &str, expected: &[u8], output: &[u8]) -> Failure {
    let pairs = expected.iter().zip(output);
    let offset = pairs.take_while(|(a, b)| a == b).count();
    let message = format!("{message} from offset {offset} on");
    Failure::new(Symptom::WrongBytes, message)
}

fn reread(vector: &Vector, output: &[u8]) -> Result<Vec<Failure>, Failure> {
    let mut text = Vec::new();
    let findings = jsonl::decode(output, &mut text)
        .map_err(|error| Failure::new(Symptom::DamagedLog, format!("{error:#}")))?;
    if let Some(fault) = findings.iter().next().filter(|_| findings.has_errors()) {
        let message = format!("writes a damaged log: {} [{}]", fault.message, fault.code);
        return Err(Failure::new(Symptom::DamagedLog, message));
    }
    // The writer may choose its own blocks, so only the order within each capability counts.
    let (mut expected, mut lines) = (vector.events.clone(), events::parse(&text)?);
    expected.sort_by_key(|event| (event.cap, event.time));
    lines.sort_by_key(|line| (line.cap, line.time));
    Ok(events::compare(&expected, lines))
}

/// Finds each event in `output` by its tag and time, and names its first piece that is wrong.
fn miswritten(events: &[Expected], output: &[u8]) -> Vec<Failure> {
    let head =
        |event: &Expected| [&event.tag.to_be_bytes()[..], &event.time.to_be_bytes()].concat();
    let mut places: HashMap<_, _> = events.iter().map(|it| (head(it), Vec::new())).collect();
    for (place, bytes) in output.windows(10).enumerate() {
        places
            .get_mut(bytes)
            .into_iter()
            .for_each(|it| it.push(place));
    }
    let mut failures = Failures::default();
    for event in events {
        let places = places[&head(event)].iter();
        let wrong: Option<Vec<_>> = places
            .map(|&at| first_wrong_piece(event, &output[at..]))
            .collect();
        match wrong.as_deref() {
            None => {}
            Some([]) => failures.left_out(event, None, " is not written under its tag and time"),
            Some([(name, rest), ..]) => failures.add(event, Some(name), Symptom::WrongBytes, rest),
        }
    }
    failures.into()
}

/// The piece's name, and the end of a sentence about it.
fn first_wrong_piece<'e>(event: &'e Expected, mut output: &[u8]) -> Option<(&'e str, String)> {
    let fields: usize = event.fields.iter().map(|field| field.bytes.len()).sum();
    let mut has_bare_length = false;
    for (name, bytes) in event.pieces() {
        // Surplus bytes may be dropped along with their length, and a wrong length put right.
        has_bare_length |= name == "length" && output.starts_with(&(fields as u16).to_be_bytes());
        output = match (name, output.strip_prefix(&bytes[..])) {
            (_, Some(rest)) => rest,
            ("length", None) if has_bare_length => &output[2..],
            ("surplus", None) if has_bare_length => output,
            (_, None) => return Some((name, wrong(event, name, &bytes, output))),
        };
    }
    None
}

fn wrong(event: &Expected, name: &str, expected: &[u8], output: &[u8]) -> String {
    let first = event.fields.first().map(|field| &field.bytes);
    let starts_with_field = first.is_some_and(|it| !it.is_empty() && output.starts_with(it));
    let found = spaced_hex(&output[..expected.len().min(output.len())]);
    let expected = spaced_hex(expected);
    match name {
        "length" if starts_with_field => format!(": its `length` ({expected}) is left out"),
        _ => format!(": its `{name}` is written as {found}, not {expected}"),
    }
}
