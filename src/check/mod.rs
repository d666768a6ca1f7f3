//! Says whether a log conforms, and who wrote it.

mod deviations;
mod order;
mod writer;

use std::io::Read;

use anyhow::Result;

use self::deviations::Deviations;
use self::order::Order;
use self::writer::Identity;
use crate::diagnostic::{Code, Findings};
use crate::frame::Record;
use crate::recover::{Repeat, Repeats};
use crate::stream::Reader;
use crate::system::input::fault_of;

/// What checking one file found.
#[derive(Debug)]
pub(crate) struct Report {
    /// `eventlog` or `mercury-deep`, or `None` for a file that is neither.
    pub(crate) format: Option<&'static str>,
    /// The writer's own name for itself, or else the writers that the file could be from.
    pub(crate) writer: Option<String>,
    /// How many events there are, without block markers.
    pub(crate) events: u64,
    pub(crate) findings: Findings,
}

impl Report {
    /// Whether the file is of some other kind, and not a log gone wrong.
    pub(crate) fn is_foreign(&self) -> bool {
        self.findings.get(Code::NOT_AN_EVENTLOG).is_some()
    }

    /// What `events` counts.
    pub(crate) fn unit(&self) -> &'static str {
        if self.format == Some(crate::jsonl::EVENTLOG) {
            "event"
        } else {
            "node"
        }
    }
}

/// Checks a whole stream. It fails only if the stream cannot be read.
pub(crate) fn check(log: impl Read) -> Result<Report> {
    let mut reader = Reader::new(log).lifting_splices();
    let mut findings = Findings::default();
    let mut deviations = Deviations::new();
    let mut identity = Identity::default();
    let mut order = Order::default();
    let mut repeats = Repeats::default();
    let mut events = 0;
    loop {
        match reader.next_record() {
            Ok(Some(Record::Event(event))) => {
                match repeats.event(&event) {
                    Repeat::No => events += 1,
                    Repeat::Starts(fault) => {
                        order.damage(fault.code);
                        findings.add(*fault);
                        continue;
                    }
                    Repeat::GoesOn => continue,
                }
                identity.event(&event);
                deviations.event(&event, &mut findings);
                order.event(&event, &mut findings);
            }
            Ok(Some(Record::Header(_))) => {
                let header = reader.header();
                repeats = Repeats::default();
                identity.header(header);
                order.header(header, &mut findings);
                deviations.header(header, reader.offset() - header.len() as u64, &mut findings);
            }
            Ok(Some(record)) => {
                deviations.structure(&record, &mut findings);
                order.structure(&record, &mut findings);
                repeats.structure(&record);
            }
            Ok(None) => break,
            Err(error) => {
                let diagnostic = fault_of(error)?;
                let is_foreign =
                    [Code::NOT_AN_EVENTLOG, Code::EMPTY_FILE].contains(&diagnostic.code);
                deviations.damage();
                order.damage(diagnostic.code);
                findings.add(identity.attribute(diagnostic));
                if is_foreign {
                    return Ok(Report {
                        format: None,
                        writer: None,
                        events,
                        findings,
                    });
                }
            }
        }
    }
    deviations.finish(&mut findings);
    order.finish(&mut findings);
    Ok(Report {
        format: Some(crate::jsonl::EVENTLOG),
        writer: identity.name(),
        events,
        findings,
    })
}
