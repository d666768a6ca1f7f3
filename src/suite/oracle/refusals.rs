//! What the writer refuses leaves no trace in the log, and what it cannot write is an error.

use std::error::Error as _;
use std::io::{self, Cursor, Write};

use super::support::assert_same_bytes;
use crate::codec::event::{
    ByteCount, CapNo, CreateThread, HeapProfSampleString, Kind, Nanos, Payload, Text, ThreadId,
    UserMsg,
};
use crate::codec::frame::Record;
use crate::codec::stream::{Reader, WriteError, Writer};

/// Copies a sound log, and around each header and block asks the writer for what it must refuse.
pub(super) fn leave_no_trace(log: &[u8]) {
    let (mut reader, mut writer) = (Reader::new(log), Writer::seekable(Cursor::new(Vec::new())));
    let mut cap = None;
    while let Some(record) = reader.next_record().unwrap() {
        let refusal_of_a_repeat = match record {
            Record::Header(_) => {
                assert_refused(post(&mut writer, None, CreateThread::default()), "header");
                None
            }
            Record::BlockStart(start) => {
                cap = start.cap();
                Some("before the last one has ended")
            }
            Record::BlockEnd(_) => {
                refuses_bad_events(&mut writer, cap);
                Some("has not started")
            }
            _ => None,
        };
        writer.write_record(&record).unwrap();
        if let Some(words) = refusal_of_a_repeat {
            assert_refused(writer.write_record(&record), words);
        }
        writer.flush().unwrap();
    }
    assert_same_bytes(writer.finish().unwrap().get_ref(), log);
}

/// The writer has a block of `cap` open.
fn refuses_bad_events(writer: &mut Writer<impl Write>, cap: Option<CapNo>) {
    // The events of 2009 lack a capability here, and are refused for that first.
    if writer.tag_of(Kind::UserMsg).is_err() {
        return;
    }
    let elsewhere = post(writer, Some(CapNo(1 << 16)), UserMsg::default());
    assert_refused(elsewhere, "the open block has");
    let long = UserMsg::new(Text::new(&[b'x'; 1 << 16]));
    assert_refused(post(writer, cap, long), "at most 65535 fit");

    let band = HeapProfSampleString::new(0, ByteCount(0), "a\0b".into());
    let words = match writer.tag_of(Kind::HeapProfSampleString) {
        Ok(_) => "holds a NUL",
        Err(_) => "does not declare",
    };
    assert_refused(post(writer, cap, band), words);

    if writer.tag_of(Kind::CreateThread).is_ok() {
        let refusal = post(writer, cap, CreateThread::new(ThreadId(1 << 32)));
        assert_eq!(refusal.as_ref().unwrap_err().field(), Some("thread"));
        assert_refused(refusal, "4294967296 does not fit in 32 bits");
    }
}

fn post<'a>(
    writer: &mut Writer<impl Write>,
    cap: Option<CapNo>,
    payload: impl Into<Payload<'a>>,
) -> Result<(), WriteError> {
    writer.write_event(Nanos(1), cap, payload)
}

fn assert_refused(result: Result<(), WriteError>, words: &str) {
    let error = result.expect_err("it was written");
    assert!(error.to_string().contains(words), "{error}");
    assert!(error.source().is_none(), "{error}");
    assert_eq!(io::Error::from(error).kind(), io::ErrorKind::InvalidInput);
}

/// An output with room for all but the last byte of `log` makes the writer fail.
pub(super) fn a_full_output_is_an_error(log: &[u8]) {
    let mut room = vec![0; log.len() - 1];
    let (mut reader, mut writer) = (Reader::new(log), Writer::new(&mut room[..]));
    let mut result = Ok(());
    while let (Ok(()), Some(record)) = (&result, reader.next_record().unwrap()) {
        result = writer.write_record(&record);
    }
    let error = result.and_then(|()| writer.finish().map(drop)).unwrap_err();
    assert!(error.field().is_none(), "{error}");
    assert!(error.source().is_some(), "{error}");
    assert_eq!(io::Error::from(error).kind(), io::ErrorKind::WriteZero);
}
