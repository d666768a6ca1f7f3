//! Says whether a log conforms, and who wrote it.

mod deviations;
mod order;
pub(crate) mod print;
mod writer;

use std::io::{self, Read};

use self::deviations::Deviations;
use self::order::{Order, excuse_gaps, starts_routine};
use self::writer::Identity;
use crate::codec::frame::{Event, Framing, Header, Record};
use crate::codec::stream::Reader;
use crate::report::{Code, Finding, Findings};
use crate::spec::table::{Table, Writer};
use crate::tools::fault::fault_of;
use crate::tools::jsonl::EVENTLOG;

/// What [`check`] found.
#[derive(Debug, PartialEq, Eq)]
pub struct Checked {
    /// Its name in JSON, or `None` for a file of no known format.
    pub(crate) format: Option<&'static str>,
    /// The writer's own name for itself.
    pub(crate) writer: Option<String>,
    /// The tags and sizes in an eventlog's first header.
    pub(crate) sizes: Option<Vec<(u16, u16)>>,
    /// How many events there are, without block markers.
    pub(crate) events: u64,
    /// What a text file holds, in words.
    pub(crate) contents: Option<String>,
    pub(crate) findings: Findings,
}

impl Checked {
    /// One finding for each code that occurs, in the order of the file.
    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter()
    }

    /// Whether bytes are missing or cannot be trusted. Warnings do not count.
    pub fn has_errors(&self) -> bool {
        self.findings.has_errors()
    }

    /// How many events could be read, without block markers.
    pub fn events(&self) -> u64 {
        self.events
    }

    /// Whether the file is of some other kind, and not a log gone wrong.
    pub(crate) fn is_foreign(&self) -> bool {
        self.findings.get(Code::NOT_AN_EVENTLOG).is_some()
    }

    /// The table's writers that have exactly this header.
    pub(crate) fn writers(&self) -> Vec<Writer> {
        let fitting = |sizes| Table::current().writers_fitting(sizes);
        self.sizes.as_deref().map(fitting).unwrap_or_default()
    }

    /// What `events` counts.
    pub(crate) fn unit(&self) -> &'static str {
        if self.format == Some(EVENTLOG) {
            "event"
        } else {
            "node"
        }
    }
}

/// Checks a log as `evlog check` does: for damage, for the known faults of writers, and for events
/// in an impossible order. It fails only if the log cannot be read.
///
/// ```
/// use ghc_evlog::{Code, Severity};
///
/// # let log = include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/corpus/ghc-9.6.6/caps.eventlog"));
/// let checked = ghc_evlog::check(&log[..log.len() - 2])?;
/// let finding = checked.findings().next().unwrap();
/// assert_eq!((finding.code(), finding.severity()), (Code::MISSING_END, Severity::Error));
/// # Ok::<(), std::io::Error>(())
/// ```
pub fn check(log: impl Read) -> io::Result<Checked> {
    check_records(Reader::new(log))
}

/// As [`check`], with a reader that has read nothing yet.
pub(crate) fn check_records(reader: Reader<impl Read>) -> io::Result<Checked> {
    let mut reader = reader.mending();
    let mut rules = Rules::default();
    loop {
        rules.plain_events(&mut reader);
        let offset = reader.offset();
        match reader.next_record() {
            Ok(Some(Record::Event(event))) => rules.event(&event),
            Ok(Some(Record::Header(header))) => rules.header(header, offset),
            Ok(Some(record)) => rules.structure(&record),
            Ok(None) => return Ok(rules.finish(Some(EVENTLOG))),
            Err(error) => {
                let finding = fault_of(error)?;
                let is_foreign = [Code::NOT_AN_EVENTLOG, Code::EMPTY_FILE].contains(&finding.code);
                rules.damage(finding);
                if is_foreign {
                    return Ok(rules.finish(None));
                }
            }
        }
    }
}

/// All the rules, and what they have found so far.
#[derive(Default)]
struct Rules {
    identity: Identity,
    deviations: Deviations,
    order: Order,
    events: u64,
    findings: Findings,
}

impl Rules {
    fn header(&mut self, header: &Header, offset: u64) {
        self.identity.header(header);
        let (framing, findings) = (Framing::new(header), &mut self.findings);
        self.order.header(&framing, findings);
        self.deviations.header(header, &framing, offset, findings);
    }

    /// Takes the plain events up to where a short cut can start, and the routine ones from there.
    #[inline(never)]
    fn plain_events(&mut self, reader: &mut Reader<impl Read>) {
        reader.plain_events().take_while(|event| {
            let takes = !starts_routine(event.kind());
            if takes {
                self.event(event);
            }
            takes
        });
        if let Some((count, last)) = self.order.routine(reader.plain_events()) {
            self.events += count;
            self.identity.last = Some(last);
        }
    }

    #[inline(always)]
    fn event(&mut self, event: &Event<'_>) {
        self.events += 1;
        self.identity.event(event);
        self.deviations.event(event, &mut self.findings);
        self.order.event(event, &mut self.findings);
    }

    fn structure(&mut self, record: &Record<'_>) {
        self.deviations.structure(record, &mut self.findings);
        self.order.structure(record, &mut self.findings);
    }

    fn damage(&mut self, finding: Finding) {
        self.deviations.may_lack_marker = true;
        self.order.damage(finding.code);
        self.findings.add(self.identity.attribute(finding));
    }

    fn finish(mut self, format: Option<&'static str>) -> Checked {
        self.deviations.finish(&mut self.findings);
        self.order.finish(&mut self.findings);
        excuse_gaps(&self.identity, &mut self.findings);
        Checked {
            format,
            writer: self.identity.identifier,
            sizes: self.identity.sizes,
            events: self.events,
            contents: None,
            findings: self.findings,
        }
    }
}
