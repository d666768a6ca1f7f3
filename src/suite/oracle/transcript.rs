//! A copy of every record and error that the parser gives for a log, to compare with what it should.

use std::ops::Range;

use crate::codec::error::Error;
use crate::codec::frame::{BlockEnd, Event, Head, Header, Marker, Record};
use crate::codec::stream::{Parser, Reader};
use crate::report::Finding;
use crate::spec::generate::{Log, Posted};
use crate::spec::table::{Family, encode};
use crate::suite::fields::{self, Fields};

/// A record or an error. The numbers are offsets.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Item {
    Header(Header),
    BlockStart(usize, Marker),
    Event(Seen),
    BlockEnd(BlockEnd),
    End(usize),
    /// In a splice, it has the first of the events that were found in the middle of another.
    Undecodable(Range<u64>, Option<Head>),
    Error(Box<Finding>),
}

impl Item {
    fn of(record: Record<'_>) -> Item {
        match record {
            Record::Header(header) => Item::Header(header.clone()),
            Record::BlockStart(start) => Item::BlockStart(start.offset() as usize, start.marker()),
            Record::Event(event) => Item::Event(Seen::of(&event)),
            Record::BlockEnd(end) => Item::BlockEnd(end),
            Record::End(end) => Item::End(end.offset as usize),
            Record::Undecodable(skipped) => Item::Undecodable(
                skipped.offset..skipped.offset + skipped.bytes.len() as u64,
                (skipped.guests).and_then(|(start, _)| Head::read(&skipped.bytes[start..])),
            ),
        }
    }
}

/// An event, in the table's terms.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Seen {
    pub(super) place: Range<usize>,
    pub(super) name: &'static str,
    pub(super) tag: u16,
    pub(super) time: u64,
    pub(super) cap: Option<u32>,
    pub(super) fields: Fields,
    pub(super) surplus: Vec<u8>,
}

/// The name of a field that the codec does not know.
pub(super) const ADDED_FIELD: &str = "added";

impl Seen {
    fn of(event: &Event<'_>) -> Seen {
        let start = event.offset() as usize;
        Seen {
            place: start..start + event.as_bytes().len(),
            name: event.name(),
            tag: event.tag(),
            time: event.time().0,
            cap: event.cap().map(|cap| cap.0),
            fields: fields::untyped(event),
            surplus: event.surplus().into(),
        }
    }

    /// The events that the parser should find in a generated log.
    pub(super) fn expected(log: &Log) -> impl Iterator<Item = Seen> {
        log.events.iter().map(|event| Seen::of_posted(log, event))
    }

    fn of_posted(log: &Log, event: &Posted) -> Seen {
        let layout = log.layout(event);
        let (mut fields, mut surplus) = (Vec::new(), Vec::new());
        for (field, value) in layout.fields.iter().zip(&event.values) {
            match field.name {
                ADDED_FIELD => surplus.extend(encode::field(field.wire, value).unwrap()),
                name => fields.push((name, value.clone())),
            }
        }
        // Until a block marker named the capability, each event started with it.
        let markers_name_cap = log.format.marker.iter().any(|m| m.fields.len() > 2);
        let cap = match fields.first() {
            _ if markers_name_cap || log.format.writer.family() != Family::Ghc => event.cap,
            Some(&("cap", encode::Value::Number(cap))) => Some(cap as u16),
            _ => None,
        };
        Seen {
            place: event.place.clone(),
            name: layout.name,
            tag: layout.tag,
            time: event.time,
            cap: cap.map(u32::from),
            fields,
            surplus,
        }
    }
}

#[derive(Default)]
pub(super) struct Transcript(pub(super) Vec<Item>);

impl Transcript {
    pub(super) fn of(log: &[u8]) -> Transcript {
        Transcript::of_chunks([log])
    }

    /// Reads a log that must have no error.
    pub(super) fn of_sound(log: &[u8]) -> Transcript {
        let read = Transcript::of(log);
        assert!(read.errors().next().is_none(), "{}", read.summary());
        read
    }

    pub(super) fn of_chunks<'a>(chunks: impl IntoIterator<Item = &'a [u8]>) -> Transcript {
        let (mut parser, mut transcript) = (Parser::default(), Transcript::default());
        for chunk in chunks {
            parser.feed(chunk);
            while transcript.add(parser.next_record()) {}
            assert!(!parser.is_done(), "the parser is done before its input is");
        }
        parser.finish();
        while transcript.add(parser.next_record()) {}
        assert!(parser.is_done(), "the parser holds something back");
        transcript
    }

    pub(super) fn of_reader(mut reader: Reader<impl std::io::Read>) -> Transcript {
        let mut transcript = Transcript::default();
        loop {
            let next = reader.next_record();
            // The only failure is the source's "try again".
            if !next.as_ref().is_err_and(|error| error.code().is_none()) && !transcript.add(next) {
                return transcript;
            }
        }
    }

    /// Says whether there was anything to add.
    fn add(&mut self, next: Result<Option<Record<'_>>, Error>) -> bool {
        self.0.push(match next {
            Ok(None) => return false,
            Ok(Some(record)) => Item::of(record),
            Err(error) => Item::Error(error.finding().expect("memory can be read").clone().into()),
        });
        true
    }

    pub(super) fn events(&self) -> impl Iterator<Item = &Seen> {
        self.0.iter().filter_map(|item| match item {
            Item::Event(event) => Some(event),
            _ => None,
        })
    }

    pub(super) fn errors(&self) -> impl Iterator<Item = &Finding> {
        self.0.iter().filter_map(|item| match item {
            Item::Error(finding) => Some(&**finding),
            _ => None,
        })
    }

    /// The errors, for the message of a failed assertion.
    pub(super) fn summary(&self) -> String {
        let line = |error: &Finding| {
            let (offset, notes) = (error.offset, error.notes.join("; "));
            format!("\nerror at {offset}: {} ({notes})", error.message)
        };
        self.errors().map(line).collect()
    }

    /// Asserts that the events that start within `span` are exactly these.
    pub(super) fn assert_events(&self, span: Range<usize>, wanted: impl Iterator<Item = Seen>) {
        let mut found = self.events().filter(|e| span.contains(&e.place.start));
        for wanted in wanted {
            assert_eq!(found.next(), Some(&wanted), "{}", self.summary());
        }
        assert_eq!(found.next(), None, "{}", self.summary());
    }
}
