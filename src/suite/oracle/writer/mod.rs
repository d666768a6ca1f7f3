//! Any calls on a `Writer` give the bytes that the table's encoder gives, or are refused and leave
//! no trace. Its buffer and its blocks are made small, and its output may be slow or fail.

mod calls;
mod model;
mod output;
mod typed;

use std::cell::RefCell;
use std::error::Error as _;
use std::io::{self, Write};

use arbitrary::Unstructured;

use self::calls::Call;
use self::model::{Model, marker_of};
use self::output::{File, Output};
use self::typed::{stored, typed};
use super::support::assert_same_bytes;
use super::target::{Outcome, Target};
use crate::codec::dialect::IpeLength;
use crate::codec::event::{CapNo, Nanos, Unknown};
use crate::codec::frame::{BlockEnd, BlockStart, Event, Framing, Header, HeaderParser, Record};
use crate::codec::scale::Scale;
use crate::codec::stream::{WriteError, Writer};
use crate::spec::format::Format;
use crate::spec::generate::Random;
use crate::spec::read::Reader;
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
    fails_after: u64,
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
        let fails_after = random.bits(1).checked_sub(192).unwrap_or(u64::MAX);
        let (format, calls) = calls::choose(random);
        Case {
            can_seek,
            scale: Scale(scale),
            fails_after,
            format,
            calls,
        }
    }

    fn describe(&self) -> String {
        let (can_seek, halved, fails) = (self.can_seek, self.scale.0, self.fails_after);
        let line = |call: &Call| match call {
            Call::Header(format) => format!("\nHeader({})", format.writer),
            _ => format!("\n{:.300}", format!("{call:?}")),
        };
        format!("seekable: {can_seek}, sizes halved {halved} times, fails after {fails} uses")
            + &String::from_iter(self.calls.iter().map(line))
    }
}

fn check(case: &Case) -> Outcome {
    let file = RefCell::new(File::default());
    file.borrow_mut().bytes.write_all(EARLIER).unwrap();
    let output = Output(&file, case.fails_after);
    let new = [Writer::new, Writer::seekable][usize::from(case.can_seek)];
    let mut writer = new(output).scaled(case.scale);
    let mut model = Model::default();
    (model.scale, model.can_seek) = (case.scale, case.can_seek);

    // A failure of the output is the error of the call that meets it.
    let has_failed = |error: Option<&WriteError>| {
        let has_failed = file.borrow().has_failed;
        assert_eq!(error.is_some_and(|it| it.source().is_some()), has_failed);
        has_failed
    };
    for (index, call) in case.calls.iter().enumerate() {
        let Some(results) = make(call, &case.format, &mut writer, &mut model) else {
            continue;
        };
        match results {
            (ref result, _) if has_failed(result.as_ref().err()) => return Outcome::Judged,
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
    let result = writer.finish();
    if has_failed(result.as_ref().err()) {
        return Outcome::Judged;
    }
    assert!(result.is_ok());
    let file = file.borrow();
    assert_eq!(file.flushed, file.bytes.get_ref().len());
    assert_same_bytes(file.bytes.get_ref(), &[EARLIER, &model.closed].concat());
    assert_is_read(case, &file.bytes.get_ref()[EARLIER.len()..]);
    Outcome::judged(&model.closed)
}

/// Calls that write one header and no end give a well-formed log, once that has an end marker.
fn assert_is_read(case: &Case, bytes: &[u8]) {
    let is_inside =
        |call: &Call| !matches!(call, Call::Header(_) | Call::End | Call::BlockEnd(..=-1 | 1..));
    if let [Call::Header(format), rest @ ..] = &case.calls[..]
        && rest.iter().all(is_inside)
    {
        let log = [bytes, &END_MARKER].concat();
        let contents = Reader::new(format, &log).and_then(|reader| reader.contents());
        assert!(contents.is_some(), "the table's reader refuses the log");
    }
}

/// Makes the call on both, if the types allow it. Records come from a log of the format `source`.
fn make(
    call: &Call,
    source: &Format,
    writer: &mut Writer<Output<'_>>,
    model: &mut Model,
) -> Option<(Result<(), WriteError>, Option<()>)> {
    let is_in_source = (model.format.as_deref()).is_some_and(|it| std::ptr::eq(it, source));
    let framing = writer.framing().ok().filter(|_| is_in_source);
    Some(match *call {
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
            let bytes = stored(fields);
            let payload = typed(name, tag, fields, &bytes, dialect)?;
            // A field's type may have been too narrow for its value, but gives back what it holds.
            let held = fields::of_payload(payload, dialect);
            let again = stored(&held);
            assert_eq!(typed(name, tag, &held, &again, dialect), Some(payload));
            let result = writer.write_event(Nanos(time), cap.map(CapNo), payload);
            (result, model.typed_event((name, tag), time, cap, held))
        }
        Call::Bytes {
            tag,
            time,
            cap,
            ref payload,
        } => {
            framing?;
            let result =
                writer.write_event(Nanos(time), cap.map(CapNo), Unknown::new(tag, payload));
            (result, model.untyped_event(tag, time, cap, payload))
        }
        Call::Record(cap, ref bytes) => {
            let record = Record::Event(event_of(framing?, bytes, cap));
            (writer.write_record(&record), model.event(cap, bytes, false))
        }
        Call::BlockStart(mut block) => {
            block.cap |= encode::GLOBAL * u16::from(source.has_leading_cap());
            let bytes = block.marker(marker_of(source)?, 0).unwrap();
            let (event, before_header) = (event_of(framing?, &bytes, None), false);
            let record = Record::BlockStart(BlockStart {
                event,
                before_header,
            });
            (writer.write_record(&record), model.start_block(block))
        }
        Call::BlockEnd(size_error) => {
            let record = Record::BlockEnd(BlockEnd {
                offset: 0,
                size_error,
            });
            (writer.write_record(&record), model.end_block(size_error))
        }
        Call::End => (writer.write_end(), model.bytes(&END_MARKER)),
        Call::Flush => {
            model.flush();
            (writer.flush(), Some(()))
        }
    })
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
