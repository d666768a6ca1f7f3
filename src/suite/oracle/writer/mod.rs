//! Any calls on a `Writer` give the bytes that the table's encoder gives, or are refused and leave
//! no trace. Its buffer and its blocks are made small, and its output may be slow or fill up.

mod calls;
mod model;

use std::cell::RefCell;
use std::error::Error as _;
use std::io::{self, Cursor, Seek, SeekFrom, Write};

use arbitrary::Unstructured;

use self::calls::Call;
use self::model::{Model, marker_of};
use super::support::assert_same_bytes;
use super::target::{Outcome, Target};
use crate::codec::dialect::IpeLength;
use crate::codec::event::{self, CapNo, Kind, Nanos, Payload, Stack, Text, Texts, Unknown};
use crate::codec::frame::{BlockEnd, BlockStart, Event, Framing, Header, HeaderParser, Record};
use crate::codec::scale::Scale;
use crate::codec::stream::{WriteError, Writer};
use crate::spec::format::Format;
use crate::spec::generate::{Random, Value};
use crate::spec::read::Reader;
use crate::spec::table::WireType;
use crate::spec::table::encode::{self, END_MARKER};
use crate::suite::fields;

pub(super) const TARGET: Target = Target {
    name: "writer",
    max_len: 300,
    check: |input| check(&Case::of(input)),
    describe: |input| Case::of(input).describe(),
};

/// What the output holds before the writer gets it.
const EARLIER: &[u8] = b"earlier";

struct Case {
    can_seek: bool,
    scale: Scale,
    /// How many bytes the output takes.
    room: usize,
    format: std::sync::Arc<Format>,
    calls: Vec<Call>,
}

impl Case {
    fn of(input: &[u8]) -> Case {
        let random = &mut Random::Bytes(&mut Unstructured::new(input));
        let (can_seek, scale) = (
            random.below(2) == 1,
            [15, 17, 12, 0][random.below(4) as usize],
        );
        let room = match (random.below(16), random.below(4096)) {
            (15, room) => room as usize,
            _ => usize::MAX,
        };
        let (format, calls) = calls::choose(random);
        Case {
            can_seek,
            scale: Scale(scale),
            room,
            format,
            calls,
        }
    }

    fn describe(&self) -> String {
        let (can_seek, halved, room) = (self.can_seek, self.scale.0, self.room);
        let line = |call: &Call| match call {
            Call::Header(format) => format!("\nHeader({})", format.writer),
            _ => format!("\n{:.300}", format!("{call:?}")),
        };
        format!("seekable: {can_seek}, sizes halved {halved} times, room for {room} bytes")
            + &String::from_iter(self.calls.iter().map(line))
    }
}

fn check(case: &Case) -> Outcome {
    let file = RefCell::new(File::default());
    file.borrow_mut().bytes.write_all(EARLIER).unwrap();
    let output = Output(&file, case.room.saturating_add(EARLIER.len()));
    let new = [Writer::new, Writer::seekable][usize::from(case.can_seek)];
    let mut writer = new(output).scaled(case.scale);
    let mut model = Model::default();
    (model.scale, model.can_seek) = (case.scale, case.can_seek);

    let is_full = |error: &WriteError, model: &Model| {
        let is_full = error.source().is_some();
        assert!(!is_full || model.closed.len() + model.open_len() > case.room);
        is_full
    };
    for (index, call) in case.calls.iter().enumerate() {
        match make(call, &case.format, &mut writer, &mut model) {
            (Err(error), _) if is_full(&error, &model) => return Outcome::Judged,
            (Err(error), None) => {
                assert!(!error.to_string().is_empty());
                assert_eq!(io::Error::from(error).kind(), io::ErrorKind::InvalidInput);
            }
            (Ok(()), Some(())) => {}
            (result, _) => panic!("call {index} gives {result:?}"),
        }
        let file = file.borrow();
        let (written, closed) = (file.bytes.get_ref().len(), model.closed.len());
        let due = closed + if case.can_seek { model.open_len() } else { 0 };
        assert!(due < written + case.scale.of(1 << 20), "too much is held");
        if let Call::Flush = call {
            assert!(file.flushed >= EARLIER.len() + closed, "a flush is short");
        }
    }

    model.close();
    match writer.finish() {
        Ok(_) => assert_eq!(file.borrow().flushed, EARLIER.len() + model.closed.len()),
        Err(error) if is_full(&error, &model) => return Outcome::Judged,
        Err(error) => panic!("{error}"),
    }
    let file = file.borrow();
    assert_same_bytes(file.bytes.get_ref(), &[EARLIER, &model.closed].concat());
    assert_is_read(case, &file.bytes.get_ref()[EARLIER.len()..]);
    Outcome::judged(&model.closed)
}

/// Calls that write one header and no end give a well-formed log, once that has an end marker.
fn assert_is_read(case: &Case, bytes: &[u8]) {
    let is_inside = |call: &Call| !matches!(call, Call::Header(_) | Call::End);
    if let [Call::Header(format), rest @ ..] = &case.calls[..]
        && rest.iter().all(is_inside)
    {
        let log = [bytes, &END_MARKER].concat();
        let contents = Reader::new(format, &log).and_then(|reader| reader.contents());
        assert!(contents.is_some(), "the table's reader refuses the log");
    }
}

/// Makes the call on both. Records come from a log of the format `source`.
fn make(
    call: &Call,
    source: &Format,
    writer: &mut Writer<Output<'_>>,
    model: &mut Model,
) -> (Result<(), WriteError>, Option<()>) {
    let is_in_source = (model.format.as_deref()).is_some_and(|it| std::ptr::eq(it, source));
    let framing = writer.framing().ok().filter(|_| is_in_source);
    match *call {
        Call::Header(ref format) => {
            let header: Header = (HeaderParser::default().parse(format.empty_log.bytes())).unwrap();
            (writer.write_header(&header), model.header(format))
        }
        Call::Event {
            name,
            tag,
            time,
            cap,
            ref fields,
        } => {
            let dialect = writer.framing().map(Framing::dialect).unwrap_or_default();
            let stored = Vec::from_iter(fields.iter().map(|(_, value)| stored(value)));
            let value_of = |name: &str| {
                let index = fields.iter().position(|field| field.0 == name)?;
                Some(borrowed(&fields[index].1, &stored[index]))
            };
            let payload = Payload::of(Kind::named(name).unwrap(), dialect, value_of)
                .unwrap_or_else(|| Unknown::new(tag, &stored[0]).into());
            // A field's type may have been too narrow for its value.
            let given = fields::of_payload(payload, dialect);
            let result = writer.write_event(Nanos(time), cap.map(CapNo), payload);
            (result, model.typed_event((name, tag), time, cap, given))
        }
        Call::Record(cap, ref bytes) => {
            let Some(framing) = framing else {
                return (Ok(()), Some(()));
            };
            let record = Record::Event(event_of(framing, bytes, cap));
            (writer.write_record(&record), model.event(cap, bytes, false))
        }
        Call::BlockStart(mut block) => {
            let Some((framing, marker)) = framing.zip(marker_of(source)) else {
                return (Ok(()), Some(()));
            };
            block.cap |= encode::GLOBAL * u16::from(source.has_leading_cap());
            let bytes = block.marker(marker, 0).unwrap();
            let (event, before_header) = (event_of(framing, &bytes, None), false);
            let record = Record::BlockStart(BlockStart {
                event,
                before_header,
            });
            (writer.write_record(&record), model.start_block(block))
        }
        Call::BlockEnd => {
            let (offset, size_error) = (0, 0);
            let record = Record::BlockEnd(BlockEnd { offset, size_error });
            (writer.write_record(&record), model.end_block())
        }
        Call::End => (writer.write_end(), model.bytes(&END_MARKER)),
        Call::Flush => {
            model.flush();
            (writer.flush(), Some(()))
        }
    }
}

fn event_of<'a>(framing: &Framing, bytes: &'a [u8], cap: Option<u32>) -> Event<'a> {
    let frame = |ipe| framing.frame(bytes, ipe).ok();
    let whole = frame(IpeLength::Exact).or(frame(IpeLength::OneTooLarge));
    Event {
        bytes,
        frame: whole.unwrap(),
        offset: 0,
        block_cap: cap.map(CapNo),
        dialect: framing.dialect(),
    }
}

/// The bytes that the codec's form of a value borrows.
fn stored(value: &Value) -> Vec<u8> {
    match value {
        Value::Number(_) => Vec::new(),
        Value::Text(text) => text.clone(),
        Value::Texts(_) => encode::field(WireType::Cstrs, value).unwrap(),
        Value::Stack(ids) => ids.iter().flat_map(|id| id.to_be_bytes()).collect(),
    }
}

fn borrowed<'a>(value: &Value, stored: &'a [u8]) -> event::Value<'a> {
    match *value {
        Value::Number(number) => event::Value::Integer(number),
        Value::Text(_) => event::Value::Text(Text::new(stored)),
        Value::Texts(_) => event::Value::Texts(Texts::new(stored).unwrap()),
        Value::Stack(_) => event::Value::Stack(Stack::new(stored.as_chunks().0)),
    }
}

#[derive(Default)]
struct File {
    bytes: Cursor<Vec<u8>>,
    /// Its length at the last flush.
    flushed: usize,
}

/// Takes half of what it is offered at a time, and no more than this many bytes in all.
struct Output<'a>(&'a RefCell<File>, usize);

impl Write for Output<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let file = &mut self.0.borrow_mut().bytes;
        let room = self.1 - file.position() as usize;
        file.write(&bytes[..bytes.len().div_ceil(2).min(room)])
    }

    fn flush(&mut self) -> io::Result<()> {
        let file = &mut *self.0.borrow_mut();
        file.flushed = file.bytes.get_ref().len();
        Ok(())
    }
}

impl Seek for Output<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.0.borrow_mut().bytes.seek(to)
    }
}
