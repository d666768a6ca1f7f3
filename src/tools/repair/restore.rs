//! Undoes a conversion of line ends, on the way to the parser.

use std::io::{self, BufRead, BufReader, Read};

use super::changes::Change;
use crate::codec::recover::Conversion;
use crate::io::input::peek;
use crate::report::Code;

/// `log` as it was before its line ends were converted, and the change if they were.
pub(super) fn line_ends<'a>(log: impl Read + 'a) -> (Box<dyn Read + 'a>, Option<Change>) {
    let (sample, log) = peek(log, Conversion::SAMPLE);
    let conversion = Conversion::detect(&sample);
    let Some((conversion, (_, &[added, kept]))) =
        conversion.and_then(|found| Some((found, found.substitution()?)))
    else {
        return (Box::new(log), None);
    };
    let remedy = Some("undid that; the offsets that follow count the restored bytes");
    let change = Change::new(Code::TEXT_CONVERSION, 0, conversion.describe(), remedy);
    let source = BufReader::new(log);
    (
        Box::new(Restored {
            source,
            added,
            kept,
        }),
        Some(change),
    )
}

/// Leaves out each `added` byte that comes right before a `kept` one.
struct Restored<R> {
    source: BufReader<R>,
    added: u8,
    kept: u8,
}

impl<R: Read> Read for Restored<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let available = self.source.fill_buf()?;
        let plain = memchr::memchr(self.added, available)
            .unwrap_or(available.len())
            .min(buffer.len());
        if plain > 0 || available.is_empty() || buffer.is_empty() {
            return self.source.read(&mut buffer[..plain]);
        }
        self.source.consume(1);
        let was_added = self.source.fill_buf()?.first() == Some(&self.kept);
        self.source.consume(usize::from(was_added));
        buffer[0] = if was_added { self.kept } else { self.added };
        Ok(1)
    }
}
