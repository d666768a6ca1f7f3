//! Judges a log that an implementation wrote, when it is not the vector's own bytes.

use memchr::memmem;

use super::events::{self, Order};
use super::{Bytes, Failure, Way, spaced_hex};
use crate::spec::vector::{Expected, Vector};
use crate::tools::jsonl;

pub(super) fn judge(vector: &Vector, output: &[u8], bytes: Bytes) -> Result<(), Failure> {
    let failure = match (reread(vector, output), bytes) {
        (Ok(()), Bytes::Equivalent) => return Ok(()),
        (Ok(()), Bytes::Identical) => {
            let expected = vector.bytes.as_deref().unwrap_or_default();
            let same = super::first_difference(expected, output);
            Failure::new(
                Way::WrongBytes,
                format!("keeps the events, but changes the bytes from offset {same} on"),
            )
        }
        (Err(failure), _) => failure,
    };
    // A reader stumbles somewhere after the first wrong byte, which says more.
    let misspelt = vector
        .events
        .iter()
        .find_map(|event| misspelling(event, output));
    Err(misspelt.unwrap_or(Failure {
        is_of_framing: true,
        ..failure
    }))
}

fn reread(vector: &Vector, output: &[u8]) -> Result<(), Failure> {
    let mut text = Vec::new();
    let findings = jsonl::decode(output, &mut text)
        .map_err(|error| Failure::new(Way::DamagedLog, format!("{error:#}")))?;
    if let Some(finding) = findings.iter().next().filter(|_| findings.has_errors()) {
        let fault = &finding.first;
        return Err(Failure::new(
            Way::DamagedLog,
            format!("writes a damaged log: {} [{}]", fault.message, fault.code),
        ));
    }
    events::judge(&vector.events, &text, Order::Capability)
}

/// Finds an event in `output` by its tag and time, and names its first piece that is wrong.
fn misspelling(event: &Expected, output: &[u8]) -> Option<Failure> {
    let head = [&event.tag.to_be_bytes()[..], &event.time.to_be_bytes()].concat();
    let mut first = None;
    for place in memmem::find_iter(output, &head) {
        first = first.or(Some(first_wrong_piece(event, &output[place..])?));
    }
    first.or_else(|| {
        Some(Failure::of(
            Way::MissingEvent,
            event,
            None,
            " is not written under its tag and time",
        ))
    })
}

fn first_wrong_piece(event: &Expected, mut output: &[u8]) -> Option<Failure> {
    let fields: usize = event.fields.iter().map(|field| field.bytes.len()).sum();
    let mut is_bare = false;
    for (name, bytes) in event.pieces() {
        // Surplus bytes may be dropped along with their length, and a wrong length put right.
        is_bare |= name == "length" && output.starts_with(&(fields as u16).to_be_bytes());
        output = match (name, output.strip_prefix(&bytes[..])) {
            (_, Some(rest)) => rest,
            ("length", None) if is_bare => &output[2..],
            ("surplus", None) if is_bare => output,
            (_, None) => return Some(wrong(event, name, &bytes, output)),
        };
    }
    None
}

fn wrong(event: &Expected, name: &str, expected: &[u8], output: &[u8]) -> Failure {
    let starts_with_field = event
        .fields
        .first()
        .is_some_and(|field| !field.bytes.is_empty() && output.starts_with(&field.bytes));
    let found = spaced_hex(&output[..expected.len().min(output.len())]);
    let expected = spaced_hex(expected);
    let predicate = match name {
        "length" if starts_with_field => format!(": its `length` ({expected}) is left out"),
        _ => format!(": its `{name}` is written as {found}, not {expected}"),
    };
    Failure::of(Way::WrongBytes, event, Some(name), predicate)
}
