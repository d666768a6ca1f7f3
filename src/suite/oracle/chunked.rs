//! Any bytes are read the same however they arrive, with or without the fast path.

use std::io::{self, ErrorKind, Read};

use super::support::hex_dump;
use super::target::{Outcome, Target};
use super::transcript::Transcript;
use super::{decode, expected};
use crate::codec::scale::Scale;
use crate::codec::stream::{Parser, Reader};

pub(super) const TARGET: Target = Target {
    name: "chunked",
    max_len: 420,
    check,
    describe: hex_dump,
};

/// The look-ahead is then 128 bytes.
pub(super) const SMALL: Scale = Scale(15);

/// The input stays a plain log: its length chooses the test, and its last bytes the chunks.
fn check(log: &[u8]) -> Outcome {
    let scale = [Scale::default(), SMALL][log.len() % 2];
    let sizes = log.iter().rev().map(|&byte| usize::from(byte % 32));
    let whole = plainly(log, scale);
    let parser = Parser::new().scaled(scale);
    let reader = |end| Reader::new(Chunks(log, sizes.clone(), end)).with_parser(parser.clone());
    match log.len() / 2 % 3 {
        // The records that the reader gives at once must also write back the same.
        _ if log.len().is_multiple_of(32) => assert_same(&decode::copy(log), &whole),
        0 => assert_same(&Transcript::of_parser(log, parser, sizes), &whole),
        1 => assert_same(&Transcript::of_reader(log, reader(None), |_| {}), &whole),
        _ => loses_no_event(reader(Some(ErrorKind::ConnectionReset)), &whole),
    }
    expected::compare(log, &whole, scale)
}

/// What the parser gives with all of the log at once, and no fast path.
pub(super) fn plainly(log: &[u8], scale: Scale) -> Transcript<'_> {
    Transcript::of_parser(log, Parser::new().scaled(scale).without_fast_path(), [])
}

pub(super) fn assert_same(found: &Transcript<'_>, wanted: &Transcript<'_>) {
    for index in 0..found.items.len().max(wanted.items.len()) {
        assert_eq!(found.items.get(index), wanted.items.get(index));
    }
}

/// A read that fails after the log gives the events of a log that ends there, and the failure.
fn loses_no_event(mut reader: Reader<impl Read>, whole: &Transcript<'_>) {
    let (mut starts, mut failures) = (Vec::new(), 0);
    while let Err(error) = reader.for_each_event(|event| starts.push(event.offset())) {
        failures += u32::from(io::Error::from(error).kind() == ErrorKind::ConnectionReset);
    }
    assert_eq!(failures, 1);
    assert!(whole.events().map(|event| event.offset()).eq(starts));
}

/// Gives bytes in chunks of these sizes, and then perhaps an error. Two sizes stand for a read that
/// has to be tried again.
struct Chunks<'a, Sizes>(&'a [u8], Sizes, Option<ErrorKind>);

impl<Sizes: Iterator<Item = usize>> Read for Chunks<'_, Sizes> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Chunks(rest, sizes, end) = self;
        match (sizes.next().unwrap_or(usize::MAX), *end) {
            (_, Some(failure)) if rest.is_empty() => Err(failure.into()),
            (29, _) => Err(ErrorKind::Interrupted.into()),
            (30, _) => Err(ErrorKind::WouldBlock.into()),
            (size, _) => rest.take(size.saturating_add(1) as u64).read(buffer),
        }
    }
}
