//! Reads a log that is still being written, up to its end marker.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use same_file::Handle;

use crate::codec::frame::Record;
use crate::codec::recover::{OPENING, header_prefix};
use crate::codec::stream::Parser;

const POLL: Duration = Duration::from_millis(50);
/// So many of the last bytes are compared at each read. They include a time stamp, which another
/// run of the program would not repeat.
const TAIL: usize = 256;

/// Reads a growing file. At its last byte a read waits for more, until the log has ended.
pub(crate) struct Follower {
    path: PathBuf,
    file: Handle,
    offset: u64,
    /// The first bytes, which show whether the file is a log.
    head: Vec<u8>,
    /// The bytes just before `offset`. The size alone would not show that the file was emptied and
    /// has grown past `offset` again.
    tail: Vec<u8>,
    watch: EndWatch,
}

impl Follower {
    pub(crate) fn new(path: &Path, file: File) -> io::Result<Follower> {
        Ok(Follower {
            path: path.to_owned(),
            file: Handle::from_file(file)?,
            offset: 0,
            head: Vec::new(),
            tail: Vec::new(),
            watch: EndWatch::default(),
        })
    }

    /// Reads what has been written since the last call.
    fn read_new(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut file = self.file.as_file();
        let mut tail = Vec::with_capacity(TAIL);
        file.seek(SeekFrom::Start(self.offset - self.tail.len() as u64))?;
        file.take(self.tail.len() as u64).read_to_end(&mut tail)?;
        if tail != self.tail {
            return Err(lost("truncated or written over"));
        }
        let count = file.read(buffer)?;
        let new = &buffer[..count];
        self.offset += count as u64;
        self.head.extend(new.iter().take(OPENING - self.head.len()));
        self.tail.extend(&new[count.saturating_sub(TAIL)..]);
        self.tail.drain(..self.tail.len().saturating_sub(TAIL));
        self.watch.feed(new);
        Ok(count)
    }

    /// Whether an end marker can be expected. Any other file is read as it stands.
    fn may_be_a_log(&self) -> bool {
        let may_be_a_marker = self.head.len() < OPENING && matches!(self.head[..], [] | [0, ..]);
        may_be_a_marker || header_prefix(&self.head).is_some()
    }

    fn ensure_still_there(&self) -> io::Result<()> {
        match Handle::from_path(&self.path) {
            Ok(named) if named == self.file => Ok(()),
            Ok(_) => Err(lost("replaced")),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Err(lost("moved or removed")),
            Err(error) => Err(error),
        }
    }
}

impl Read for Follower {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut polls = 0_u64;
        loop {
            // Checked before reading, so that a log which is finished and then moved is read whole.
            let still_there = self.ensure_still_there();
            let count = self.read_new(buffer)?;
            if count > 0 || buffer.is_empty() || self.watch.has_ended || !self.may_be_a_log() {
                return Ok(count);
            }
            // Only a writer that has gone quiet is likely to have stopped between two records.
            if polls == 1 && self.watch.ends_if_nothing_follows() {
                return Ok(0);
            }
            if polls > 0 {
                still_there?;
            }
            polls += 1;
            thread::sleep(POLL);
        }
    }
}

fn lost(how: &str) -> io::Error {
    io::Error::other(format!("the file was {how} before its log ended"))
}

/// Parses the log to find its end marker, since the same two bytes may occur inside an event.
#[derive(Clone, Default)]
struct EndWatch {
    parser: Parser,
    has_ended: bool,
}

impl EndWatch {
    fn feed(&mut self, bytes: &[u8]) {
        self.parser.feed(bytes);
        self.catch_up();
    }

    /// Whether the log would be complete if the file ended here. After damage, the parser gives
    /// no records until it has more bytes or knows that there are none.
    fn ends_if_nothing_follows(&self) -> bool {
        let mut trial = self.clone();
        trial.parser.finish();
        trial.catch_up();
        trial.has_ended
    }

    fn catch_up(&mut self) {
        loop {
            match self.parser.next_record() {
                Ok(Some(Record::End(_))) => self.has_ended = true,
                Ok(Some(Record::Header(_) | Record::Event(_))) => self.has_ended = false,
                Ok(None) => return,
                Ok(Some(_)) | Err(_) => {}
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::EndWatch;

    #[test]
    fn no_part_of_a_log_passes_for_all_of_it() {
        let logs: [&[u8]; 2] = [
            include_bytes!("../../corpus/ghc-8.2.2/probe.eventlog"),
            include_bytes!("../../corpus/ghc-9.6.6/user-raw.eventlog"),
        ];
        for log in logs {
            let mut watch = EndWatch::default();
            for end in 1..=log.len() {
                watch.feed(&log[end - 1..end]);
                if log[..end].ends_with(b"\xff\xff") {
                    assert_eq!(watch.ends_if_nothing_follows(), end == log.len(), "{end}");
                }
            }
        }
    }
}
