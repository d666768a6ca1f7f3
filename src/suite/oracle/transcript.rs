//! Every record and error that the parser gives for a log, to compare with what it should.

use std::io::Read;
use std::ops::Range;

use crate::codec::error::Error;
use crate::codec::frame::{BlockEnd, END, Event, Marker, Record};
use crate::codec::stream::{Parser, Reader};
use crate::report::Finding;
use crate::spec::contents::{self, Contents};
use crate::spec::table::encode::GLOBAL;
use crate::suite::fields;

/// A record or an error. The numbers are offsets.
#[derive(Debug, PartialEq)]
pub(super) enum Item<'a> {
    Header(usize),
    BlockStart(usize, Marker),
    Event(Seen<'a>),
    BlockEnd(BlockEnd),
    End(usize),
    Undecodable(Range<usize>),
    Error(Box<Finding>),
}

#[derive(Debug)]
pub(super) struct Seen<'a>(Event<'a>);

impl PartialEq for Seen<'_> {
    fn eq(&self, other: &Self) -> bool {
        let gist = |Seen(it): &Self| (place(it), it.kind(), it.cap(), it.surplus().len());
        gist(self) == gist(other) && self.0.frame.overstated == other.0.frame.overstated
    }
}

pub(super) fn place(event: &Event<'_>) -> Range<usize> {
    event.offset() as usize..event.offset() as usize + event.as_bytes().len()
}

/// Making one asserts what is true of any input: the records have each of its bytes once and in
/// order, and whatever is skipped or missing comes with an error.
pub(super) struct Transcript<'a> {
    log: &'a [u8],
    offset: usize,
    pub(super) items: Vec<Item<'a>>,
    pub(super) has_errors: bool,
    /// Whether no event has come since the last error.
    follows_error: bool,
}

impl<'a> Transcript<'a> {
    fn new(log: &'a [u8]) -> Self {
        Transcript {
            log,
            offset: 0,
            items: Vec::with_capacity(32),
            has_errors: false,
            follows_error: false,
        }
    }

    /// Feeds what the parser has not had of `log` in chunks of these sizes, and then the rest.
    pub(super) fn of_parser(
        log: &'a [u8],
        mut parser: Parser,
        sizes: impl IntoIterator<Item = usize>,
    ) -> Self {
        let (mut transcript, mut sizes) = (Transcript::new(log), sizes.into_iter());
        transcript.offset = parser.offset() as usize;
        let mut rest = &log[transcript.offset..];
        while !rest.is_empty() {
            let size = sizes.next().unwrap_or(usize::MAX).min(rest.len());
            parser.feed(rest.split_off(..size).unwrap());
            while transcript.add(parser.next_record()) {}
            assert!(!parser.is_done(), "the parser is done before its input is");
        }
        parser.finish();
        while transcript.add(parser.next_record()) {}
        assert!(parser.is_done(), "the parser holds something back");
        transcript.finished(parser.offset())
    }

    /// Shows each record to `visit` too.
    pub(super) fn of_reader(
        log: &'a [u8],
        mut reader: Reader<impl Read>,
        mut visit: impl FnMut(&Record<'_>),
    ) -> Self {
        let mut transcript = Transcript::new(log);
        loop {
            let next = reader.next_record();
            match &next {
                // The only failure is the source's "try again".
                Err(error) if error.code().is_none() => continue,
                Ok(Some(record)) => visit(record),
                _ => {}
            }
            if !transcript.add(next) {
                return transcript.finished(reader.offset());
            }
        }
    }

    /// Says whether there was anything to add.
    fn add(&mut self, next: Result<Option<Record<'_>>, Error>) -> bool {
        let start = self.offset;
        let item = match next {
            Ok(None) => return false,
            Ok(Some(Record::Header(header))) => {
                self.offset += header.len();
                Item::Header(start)
            }
            Ok(Some(Record::BlockStart(block))) => {
                self.pass(block.offset(), block.event.as_bytes());
                Item::BlockStart(start, block.marker())
            }
            Ok(Some(Record::Event(event))) => Item::Event(Seen(Event {
                bytes: self.pass(event.offset(), event.as_bytes()),
                ..event.without_bytes()
            })),
            Ok(Some(Record::BlockEnd(end))) => {
                self.pass(end.offset, &[]);
                assert!(end.size_error == 0 || self.has_errors, "{end:?}");
                Item::BlockEnd(end)
            }
            Ok(Some(Record::End(end))) => {
                self.pass(end.offset, &END);
                Item::End(start)
            }
            Ok(Some(Record::Undecodable(skipped))) => {
                self.pass(skipped.offset, skipped.bytes);
                assert!(self.follows_error, "{skipped:?} has no error");
                Item::Undecodable(start..self.offset)
            }
            Err(error) => {
                assert!(error.offset() <= self.log.len() as u64, "{error}");
                Item::Error(error.finding().unwrap().clone().into())
            }
        };
        match item {
            Item::Error(_) => (self.has_errors, self.follows_error) = (true, true),
            Item::Event(_) => self.follows_error = false,
            _ => {}
        }
        self.items.push(item);
        true
    }

    /// Moves past the bytes of a record, which must be the next ones of the log.
    fn pass(&mut self, offset: u64, bytes: &[u8]) -> &'a [u8] {
        let own = &self.log[self.offset..][..bytes.len()];
        assert_eq!((offset, bytes), (self.offset as u64, own));
        self.offset += bytes.len();
        own
    }

    fn finished(self, offset: u64) -> Self {
        assert_eq!([self.offset, offset as usize], [self.log.len(); 2]);
        let last = (self.items.iter()).rfind(|item| !matches!(item, Item::BlockEnd(_)));
        let has_ended = matches!(last, Some(Item::End(_)));
        assert!(has_ended || self.has_errors, "a cut log looks whole");
        self
    }

    pub(super) fn events(&self) -> impl Iterator<Item = &Event<'a>> {
        self.items.iter().filter_map(|item| match item {
            Item::Event(Seen(event)) => Some(event),
            _ => None,
        })
    }

    pub(super) fn errors(&self) -> impl Iterator<Item = &Finding> {
        self.items.iter().rev().filter_map(|item| match item {
            Item::Error(finding) => Some(&**finding),
            _ => None,
        })
    }

    /// The errors, for the message of a failed assertion.
    pub(super) fn summary(&self) -> String {
        let line = |lines: String, error: &Finding| {
            let (offset, notes) = (error.offset, error.notes.join("; "));
            format!("\nerror at {offset}: {} ({notes}){lines}", error.message)
        };
        self.errors().fold(String::new(), line)
    }

    /// Asserts that there is no error, and exactly these events and blocks.
    pub(super) fn assert_is(&self, wanted: &Contents) {
        assert!(!self.has_errors, "{}", self.summary());
        self.assert_events(0..self.log.len(), &wanted.events, 0);
        let found = self.items.iter().filter_map(|item| match *item {
            Item::BlockStart(start, it) => {
                let cap = it.cap.map_or(GLOBAL, |cap| cap.0 as u16);
                Some((start..start + it.size as usize, cap, it.time, it.end_time))
            }
            _ => None,
        });
        let blocks = || wanted.blocks.iter().cloned();
        let listed = blocks().map(|(place, it)| (place, it.cap, it.start, it.end));
        assert_eq!(Vec::from_iter(found), Vec::from_iter(listed));
        let ends = self.items.iter().filter_map(|item| match item {
            Item::BlockEnd(end) => Some(end.offset as usize),
            _ => None,
        });
        assert!(ends.eq(blocks().map(|(place, _)| place.end)));
    }

    /// Asserts that the events that start in `span` are those of `all` that do. The parser finds
    /// each `shift` bytes further on.
    pub(super) fn assert_events(&self, span: Range<usize>, all: &[contents::Event], shift: usize) {
        let within = |start: usize| span.contains(&start.wrapping_sub(shift));
        let mut found = self.events().filter(|it| within(it.offset() as usize));
        for wanted in all.iter().filter(|it| span.contains(&it.place.start)) {
            let found = found.next().map(|event| contents::Event {
                name: event.name(),
                tag: event.tag(),
                time: event.time().0,
                cap: event.cap().map(|cap| cap.0 as u16),
                fields: fields::untyped(event),
                place: place(event).start - shift..place(event).end - shift,
                surplus: event.surplus().len(),
            });
            assert_eq!(found.as_ref(), Some(wanted), "{}", self.summary());
        }
        let extra = found.next();
        assert!(extra.is_none(), "invented {extra:?}{}", self.summary());
    }
}
