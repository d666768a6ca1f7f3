//! Judges a log that an implementation wrote, when it is not the vector's own bytes.

use memchr::memmem;

use super::events;
use super::json::number;
use crate::spec::vector::{Expected, Vector};
use crate::suite::conform::failure::{Cause, Failure, spaced_hex};
use crate::tools::jsonl;

pub(super) fn judge(vector: &Vector, output: &[u8], exact: bool) -> Result<(), Failure> {
    let bytes = vector.bytes.as_deref().unwrap_or_default();
    let mut failure = match reread(vector, output) {
        Ok(()) if !exact => return Ok(()),
        Ok(()) => wrong_bytes("keeps the events, but changes the bytes", bytes, output),
        Err(failure) => failure,
    };
    failure.is_of_framing = true;
    // A reader fails somewhere after the first wrong byte, so that byte says more.
    let miswritten = vector.events.iter().find_map(|e| miswritten(e, output));
    Err(miswritten.unwrap_or(failure))
}

/// Says where `output` starts to differ from the `expected` bytes.
pub(super) fn wrong_bytes(message: &str, expected: &[u8], output: &[u8]) -> Failure {
    let pairs = expected.iter().zip(output);
    let offset = pairs.take_while(|(a, b)| a == b).count();
    let message = format!("{message} from offset {offset} on");
    Failure::new(Cause::WrongBytes, message)
}

fn reread(vector: &Vector, output: &[u8]) -> Result<(), Failure> {
    let mut text = Vec::new();
    let findings = jsonl::decode(output, &mut text)
        .map_err(|error| Failure::new(Cause::DamagedLog, format!("{error:#}")))?;
    if let Some(fault) = findings.iter().next().filter(|_| findings.has_errors()) {
        let message = format!("writes a damaged log: {} [{}]", fault.message, fault.code);
        return Err(Failure::new(Cause::DamagedLog, message));
    }
    // The writer may choose its own blocks, so only the order within each capability counts.
    let (mut expected, mut lines) = (vector.events.clone(), events::parse(&text)?);
    expected.sort_by_key(|event| (event.cap, event.time));
    lines.sort_by_key(|line| (number(&line["cap"]), number(&line["time"])));
    events::compare(&expected, &lines)
}

/// Finds an event in `output` by its tag and time, and names its first piece that is wrong.
fn miswritten(event: &Expected, output: &[u8]) -> Option<Failure> {
    let head = [&event.tag.to_be_bytes()[..], &event.time.to_be_bytes()].concat();
    let mut first = None;
    for place in memmem::find_iter(output, &head) {
        first = first.or(Some(first_wrong_piece(event, &output[place..])?));
    }
    let rest = " is not written under its tag and time";
    first.or_else(|| Some(Failure::at(event, None, Cause::MissingEvent, rest)))
}

fn first_wrong_piece(event: &Expected, mut output: &[u8]) -> Option<Failure> {
    let fields: usize = event.fields.iter().map(|field| field.bytes.len()).sum();
    let mut has_bare_length = false;
    for (name, bytes) in event.pieces() {
        // Surplus bytes may be dropped along with their length, and a wrong length put right.
        has_bare_length |= name == "length" && output.starts_with(&(fields as u16).to_be_bytes());
        output = match (name, output.strip_prefix(&bytes[..])) {
            (_, Some(rest)) => rest,
            ("length", None) if has_bare_length => &output[2..],
            ("surplus", None) if has_bare_length => output,
            (_, None) => return Some(wrong(event, name, &bytes, output)),
        };
    }
    None
}

fn wrong(event: &Expected, name: &str, expected: &[u8], output: &[u8]) -> Failure {
    let first = event.fields.first().map(|field| &field.bytes);
    let starts_with_field = first.is_some_and(|it| !it.is_empty() && output.starts_with(it));
    let found = spaced_hex(&output[..expected.len().min(output.len())]);
    let expected = spaced_hex(expected);
    let rest = match name {
        "length" if starts_with_field => format!(": its `length` ({expected}) is left out"),
        _ => format!(": its `{name}` is written as {found}, not {expected}"),
    };
    Failure::at(event, Some(name), Cause::WrongBytes, &rest)
}
