//! The user's own logs as vectors. The built-in codec says what is in them.

use std::io::Read;

use anyhow::{Context, Result, ensure};

use crate::codec::event::{Span, Value as Decoded};
use crate::codec::frame::{Event, MAGIC, Record};
use crate::codec::stream::Reader;
use crate::io::input::Input;
use crate::io::limits;
use crate::spec::table::encode::Value;
use crate::spec::table::{Family, Table, Writer};
use crate::spec::vector::{Expected, ExpectedField, Validity, Vector};
use crate::tools::fault::fault_of;

/// What the name of such a vector starts with. Its path follows.
pub(crate) const PREFIX: &str = "log/";

/// A damaged log is invalid, so an implementation has to reject it.
pub(crate) fn vectors(inputs: impl Iterator<Item = Result<Input>>) -> Result<Vec<Vector>> {
    let mut room = limits::OWN_LOGS;
    let vector = |input: Result<Input>| {
        let (input, mut bytes) = (input?, Vec::new());
        let name = input.name().to_owned();
        let size = input.take(room as u64 + 1).read_to_end(&mut bytes);
        let size = size.with_context(|| format!("cannot read {name}"))?;
        room = room.checked_sub(size).with_context(|| {
            let most = limits::OWN_LOGS >> 20;
            format!("with {name}, the logs are larger than the limit of {most} MiB; give fewer, or record a shorter run")
        })?;
        read(&name, bytes)
    };
    inputs.map(vector).collect()
}

fn read(name: &str, bytes: Vec<u8>) -> Result<Vector> {
    let (mut events, mut headers, mut fault) = (Vec::new(), Vec::new(), None);
    let (mut reader, mut cap) = (Reader::new(&bytes[..]), None);
    while let Some(record) = reader.next_record().transpose() {
        match record {
            Ok(Record::Header(header)) => headers.push(header.sizes()),
            Ok(Record::BlockStart(start)) => cap = start.cap().map(|cap| cap.0 as u16),
            Ok(Record::BlockEnd(_)) => cap = None,
            Ok(Record::Event(event)) => events.push(expected(&event, cap)),
            Ok(_) => {}
            Err(error) => fault = fault.or(Some(fault_of(error)?.message)),
        }
    }
    ensure!(
        !headers.is_empty() || bytes.starts_with(MAGIC),
        "{name} has no header of an eventlog; `evlog check` says what it is"
    );
    let table = Table::current();
    let fitting = headers
        .first()
        .map_or(Vec::new(), |it| table.writers_fitting(it));
    let (validity, catches) = match fault {
        Some(fault) => (
            Validity::Invalid,
            format!("a reader that overlooks this: {fault}"),
        ),
        None if headers.len() > 1 || !bytes.starts_with(MAGIC) => (
            Validity::Either,
            "a reader that misreads a restarted log".into(),
        ),
        None => (
            Validity::Valid,
            "a reader that differs from the built-in codec".into(),
        ),
    };
    Ok(Vector {
        name: format!("{PREFIX}{name}"),
        validity,
        writer: Writer::newest_of_first_family(&fitting).or(table.newest(Family::Ghc)),
        catches,
        events,
        bytes: Some(bytes),
        ..Vector::default()
    })
}

fn expected(event: &Event<'_>, cap: Option<u16>) -> Expected {
    let field = |span: Span<'_>| {
        let mut variant = None;
        let value = match span.value {
            Decoded::Integer(number) => {
                variant = span.field.meaning.name_of(number, event.dialect);
                Value::Number(number)
            }
            Decoded::Text(text) => Value::Text(text.as_bytes().into()),
            Decoded::Texts(texts) => {
                Value::Texts(texts.iter().map(|it| it.as_bytes().into()).collect())
            }
            Decoded::Stack(stack) => Value::Stack(stack.iter().map(|id| id.0).collect()),
        };
        ExpectedField {
            name: span.field.name.into(),
            value,
            variant: variant.map(Into::into),
            bytes: event.as_bytes()[event.place_of(&span)].into(),
            c: String::new(),
        }
    };
    let bytes = event.as_bytes();
    Expected {
        name: event.name().into(),
        offset: event.offset() as usize,
        tag: event.tag(),
        time: event.time().0,
        cap,
        length: (event.frame.is_variable()).then(|| u16::from_be_bytes([bytes[10], bytes[11]])),
        fields: event.spans().map(field).collect(),
        surplus: event.surplus().into(),
        function: None,
    }
}
