//! Any bytes are read as the table reads them, in bounded memory, and written back the same.

use std::io::Cursor;

use super::expected;
use super::support::{assert_safe_for_a_terminal, assert_same_bytes, hex_dump};
use super::target::{Outcome, Target};
use super::transcript::{Item, Transcript};
use crate::codec::error::Error;
use crate::codec::event::{Stack, Text, Texts, Value};
use crate::codec::frame::{Event, Header, OwnedEvent, Record};
use crate::codec::scale::Scale;
use crate::codec::stream::{Reader, Writer};
use crate::spec::read::{self, Declared};
use crate::spec::table::Size;
use crate::suite::fields;

pub(super) const TARGET: Target = Target {
    name: "decode",
    max_len: 600,
    check,
    describe: hex_dump,
};

/// Reading and writing may take this many bytes of memory, and this many more for each byte of the
/// input, whatever its lengths claim.
const MEMORY: u64 = 48 * 1024;
const MEMORY_PER_BYTE: u64 = 64;

fn check(log: &[u8]) -> Outcome {
    let mut read = None;
    let used = allocation_counter::measure(|| read = Some(copy(log))).bytes_max;
    let allowed = MEMORY + MEMORY_PER_BYTE * log.len() as u64;
    assert!(used <= allowed, "{used} bytes were allocated");

    let read = read.unwrap();
    let has_header = matches!(read.items[0], Item::Header(_));
    assert_eq!(
        has_header,
        read::header(log).is_some(),
        "{}",
        read.summary()
    );
    if log.len().is_multiple_of(8) {
        assert_strict_stops(log, &read);
    }
    // Showing takes longer than all the rest, and any event or error can be made the last.
    if let Some(&event) = read.events().last() {
        assert_type_holds_fields(&event);
        assert_safe_for_a_terminal(&format!("{:?}", OwnedEvent::from(event)));
    }
    if let Some(finding) = read.errors().next() {
        assert_safe_for_a_terminal(&Error::damage(finding.clone()).to_string());
    }
    expected::compare(log, &read, Scale::default())
}

/// Reads a log, and asserts that its records give its bytes again.
pub(super) fn copy(log: &[u8]) -> Transcript<'_> {
    let output = Cursor::new(Vec::with_capacity(log.len()));
    let mut writer = Writer::seekable(output).scaled(Scale(12));
    let read = Transcript::of_reader(log, Reader::new(log), |record| {
        if let Record::Header(header) = record {
            assert_header(header, &log[writer.offset() as usize..]);
        }
        writer.write_record(record).unwrap();
    });
    assert_same_bytes(writer.finish().unwrap().get_ref(), log);
    read
}

/// A strict reader gives the events before the first error, that error, and nothing more.
fn assert_strict_stops(log: &[u8], read: &Transcript<'_>) {
    let (mut reader, mut count) = (Reader::new(log).strict(), 0);
    let error = reader.for_each_event(|_| count += 1).err();
    let before = (read.items.iter()).take_while(|item| !matches!(item, Item::Error(_)));
    assert_eq!(
        before.filter(|item| matches!(item, Item::Event(_))).count(),
        count
    );
    assert_eq!(
        error.as_ref().and_then(Error::finding),
        read.errors().last()
    );
    assert!(matches!(reader.next_record(), Ok(None)));
}

fn assert_header(header: &Header, bytes: &[u8]) {
    let (declared, _) = read::header(bytes).expect("the table finds no header");
    let found = header.declarations.iter().map(|it| {
        let size = it.size.map_or(Size::Variable, Size::Fixed);
        Declared(it.tag, size, &it.description, &it.extension)
    });
    assert_eq!(Vec::from_iter(found), declared);
}

/// The typed event has the values of the untyped fields, so that no bit is lost in a type.
fn assert_type_holds_fields(event: &Event<'_>) {
    let [typed, untyped] = [fields::typed(event), fields::untyped(event)].map(|mut fields| {
        fields.sort_by_key(|&(name, _)| name);
        fields
    });
    assert_eq!(typed, untyped, "{event:?}");
    for (_, value) in event.fields() {
        assert_can_be_made(value);
    }
}

/// A user can make an equal value of what a field holds.
fn assert_can_be_made(value: Value<'_>) {
    match value {
        Value::Integer(_) => {}
        Value::Text(text) => match text.to_str() {
            Some(string) => assert!(text == string && text == Text::from(string)),
            None => assert!(str::from_utf8(text.as_bytes()).is_err()),
        },
        Value::Texts(texts) => {
            let terminated = texts.iter().flat_map(|text| [text.as_bytes(), b"\0"]);
            let bytes: Vec<u8> = terminated.flatten().copied().collect();
            assert_eq!(Texts::new(&bytes), Some(texts));
            assert_eq!(Texts::new(&[&bytes[..], b"x"].concat()), None);
        }
        Value::Stack(stack) => {
            let frames: Vec<_> = stack.iter().map(|id| id.0.to_be_bytes()).collect();
            assert_eq!(Stack::new(&frames), stack);
            assert_eq!(frames.is_empty(), stack.is_empty());
        }
    }
}
