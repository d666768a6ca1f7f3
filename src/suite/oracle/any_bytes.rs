//! What must be true of any bytes at all.

use std::io::{self, ErrorKind, Read};
use std::iter;

use super::support::{assert_safe_for_a_terminal, assert_same_bytes};
use super::transcript::{Item, Transcript};
use crate::codec::event::{Stack, Text, Texts, Value};
use crate::codec::frame::{Event, Record};
use crate::codec::stream::{Reader, Writer};
use crate::report::Severity;
use crate::report::forms::Report;
use crate::spec::generate::Random;
use crate::suite::fields;
use crate::tools::check::print::CheckedFile;
use crate::tools::check::{check, check_records};
use crate::tools::show::{Filter, Order, show};

/// Reading may take this many bytes of memory, and this many more for each byte of the input,
/// whatever its lengths claim. A header of empty declarations comes nearest.
const MEMORY: u64 = 32 * 1024;
const MEMORY_PER_BYTE: u64 = 16;

pub(super) fn decode(log: &[u8]) {
    assert_bounded_memory(log);
    assert_lossless(log);
    let read = Transcript::of(log);
    assert_damage_is_reported(&read);
    assert_shown_safely(log, &read);
}

pub(super) fn chunked(log: &[u8]) {
    let mut random = Random::seeded(log.iter().map(|&byte| u64::from(byte)).sum());
    let uneven: Vec<_> = (0..8).map(|_| random.below(48) as usize).collect();
    same_in_chunks(log, &[1]);
    same_in_chunks(log, &[&uneven[..], &[100]].concat());
    is_checked_alike_without_short_cuts(log);
    a_failed_read_loses_no_event(log);
}

/// A read that fails after `log` gives the events of a log that ends there, and the failure.
fn a_failed_read_loses_no_event(log: &[u8]) {
    let reads = iter::once(Ok(log)).chain(iter::repeat(Err(ErrorKind::ConnectionReset)));
    let mut reader = Reader::new(Scripted { reads, unread: &[] });
    let (mut starts, mut failures) = (Vec::new(), 0);
    while let Err(error) = reader.for_each_event(|event| starts.push(event.offset() as usize)) {
        failures += u32::from(io::Error::from(error).kind() == ErrorKind::ConnectionReset);
    }
    assert_eq!(failures, 1);
    let whole = Transcript::of(log);
    assert!(whole.events().map(|event| event.place.start).eq(starts));
}

/// Turning off the parser's fast path also turns off the short cuts of the ordering rules.
pub(super) fn is_checked_alike_without_short_cuts(log: &[u8]) {
    let slowly = check_records(Reader::new(log).without_fast_path()).unwrap();
    assert_eq!(check(log).unwrap(), slowly);
}

/// The parser and the reader, given `log` in chunks of these sizes over and over, agree with a
/// reader that has it whole and takes no fast path. Not all sizes may be 0.
pub(super) fn same_in_chunks(log: &[u8], sizes: &[usize]) {
    let chunks = || {
        let mut rest = log;
        sizes.iter().cycle().map_while(move |&size| {
            (!rest.is_empty()).then(|| rest.split_off(..size.min(rest.len())).unwrap())
        })
    };
    let whole = Transcript::of_reader(Reader::new(log).without_fast_path());
    let parsed = Transcript::of_chunks(chunks());
    // An empty chunk stands for a read that has to be tried again.
    let mut again = [ErrorKind::Interrupted, ErrorKind::WouldBlock]
        .into_iter()
        .cycle();
    let reads = chunks().map(|chunk| match chunk {
        [] => Err(again.next().unwrap()),
        _ => Ok(chunk),
    });
    let read = Transcript::of_reader(Reader::new(Scripted { reads, unread: &[] }));
    for Transcript(items) in [parsed, read] {
        for index in 0..items.len().max(whole.0.len()) {
            assert_eq!(items.get(index), whole.0.get(index), "chunks of {sizes:?}");
        }
    }
}

/// A source that gives these chunks and errors, at most one for each read.
struct Scripted<'a, Reads> {
    reads: Reads,
    unread: &'a [u8],
}

impl<'a, Reads: Iterator<Item = Result<&'a [u8], ErrorKind>>> Read for Scripted<'a, Reads> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.unread.is_empty()
            && let Some(next) = self.reads.next()
        {
            self.unread = next?;
        }
        self.unread.read(buffer)
    }
}

fn assert_bounded_memory(log: &[u8]) {
    let used = allocation_counter::measure(|| {
        let mut reader = Reader::new(log);
        while !matches!(reader.next_record(), Ok(None)) {}
    });
    let (used, allowed) = (used.bytes_max, MEMORY + MEMORY_PER_BYTE * log.len() as u64);
    assert!(used <= allowed, "{used} bytes were allocated");
}

/// The records give back the bytes, and each has its true offset.
pub(super) fn assert_lossless(log: &[u8]) {
    let (mut reader, mut writer) = (Reader::new(log), Writer::new(Vec::new()));
    while let Some(next) = reader.next_record().transpose() {
        let record = match next {
            Ok(record) => record,
            Err(error) => {
                assert!(error.code().is_some() && error.offset() <= log.len() as u64);
                continue;
            }
        };
        let offset = match record {
            Record::Header(_) => writer.offset(),
            Record::BlockStart(start) => start.offset(),
            Record::Event(event) => event.offset(),
            Record::BlockEnd(end) => end.offset,
            Record::End(end) => end.offset,
            Record::Undecodable(skipped) => skipped.offset,
        };
        assert_eq!(offset, writer.offset(), "{record:?}");
        writer.write_record(&record).unwrap();
        assert_eq!(reader.offset(), writer.offset());
    }
    assert_same_bytes(&writer.finish().unwrap(), log);
}

/// Skipped bytes, a wrong block size and a missing end marker each come with an error.
fn assert_damage_is_reported(read: &Transcript) {
    let (mut has_error, mut follows_error, mut has_ended) = (false, false, false);
    for item in &read.0 {
        match item {
            Item::Error(_) => (has_error, follows_error) = (true, true),
            Item::End(_) => has_ended = true,
            Item::BlockEnd(end) => assert!(has_error || end.size_error == 0, "{item:?}"),
            Item::Undecodable(..) => assert!(follows_error, "{item:?}"),
            Item::Header(_) | Item::BlockStart(..) => has_ended = false,
            Item::Event(_) => (follows_error, has_ended) = (false, false),
        }
    }
    assert!(has_error || has_ended, "a cut log looks whole");
}

/// Every field is visited and rendered, and no text from the log can control a terminal.
fn assert_shown_safely(log: &[u8], read: &Transcript) {
    let mut reader = Reader::new(log);
    while let Some(next) = reader.next_record().transpose() {
        match next {
            Ok(Record::Event(event)) => {
                assert_type_holds_fields(&event);
                assert_safe_for_a_terminal(&format!("{event:?}"));
            }
            Ok(_) => {}
            Err(error) => assert_safe_for_a_terminal(&error.to_string()),
        }
    }

    let everything = Filter {
        events: Vec::new(),
        caps: Vec::new(),
        times: 0..=u64::MAX,
    };
    let mut shown = Vec::new();
    show(log, &everything, Order::Time, &mut shown).unwrap();
    let shown = String::from_utf8(shown).unwrap();
    assert_eq!(shown.lines().count(), read.events().count());
    assert_safe_for_a_terminal(&shown);

    let checked = &check(log).unwrap();
    assert!(checked.has_errors() || read.errors().next().is_none());
    let report = CheckedFile {
        path: "-".as_ref(),
        checked,
        denied: Severity::Error,
    };
    assert_safe_for_a_terminal(&anstream::adapter::strip_str(&report.text()).to_string());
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
