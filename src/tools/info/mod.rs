//! Says what a log is, what it holds, and what would record the things that it lacks.

mod lacks;
pub(crate) mod print;

use std::collections::BTreeSet;
use std::io::{self, Read};

use super::command_line::CommandLine;
use super::fault::fault_of;
use super::harmless::{is_harmless, runtime_name};
use crate::codec::event::{CapNo, Kind, Layout, Payload};
use crate::codec::frame::{Event, Framing, Header, Record};
use crate::codec::stream::Reader;
use crate::report::{Code, Findings};

/// What one pass over a log found. Of several logs in a row, the first gives the names.
#[derive(Default)]
pub(crate) struct Summary {
    header: Option<Header>,
    writer: Option<String>,
    command: Option<CommandLine>,
    environment: Option<Vec<String>>,
    /// The earliest and the latest time of an event.
    span: Option<(u64, u64)>,
    capabilities: BTreeSet<u32>,
    has_ended: bool,
    bytes: u64,
    /// By kind, as in [`Kind::ALL`], and then by the layouts that the user's table adds.
    amounts: Vec<Amount>,
    pub(crate) errors: Findings,
}

#[derive(Clone, Copy, Default)]
struct Amount {
    events: u64,
    bytes: u64,
}

impl Summary {
    /// Fails only if the log cannot be read.
    pub(crate) fn of(log: impl Read) -> io::Result<Summary> {
        let mut reader = Reader::new(log).mending();
        let mut summary = Summary {
            amounts: vec![Amount::default(); Kind::ALL.len() + Layout::added().len()],
            ..Summary::default()
        };
        loop {
            match reader.next_record() {
                Ok(Some(Record::Event(event))) => summary.event(&event),
                Ok(Some(Record::Header(header))) => {
                    summary.header.get_or_insert_with(|| header.clone());
                    summary.has_ended = false;
                }
                Ok(Some(Record::BlockStart(block))) => summary.saw(block.cap()),
                Ok(Some(Record::End(_))) => summary.has_ended = true,
                Ok(Some(_)) => {}
                Ok(None) => break,
                Err(error) => {
                    summary.errors.add(fault_of(error)?);
                    if summary.errors.get(Code::NOT_AN_EVENTLOG).is_some() {
                        break;
                    }
                }
            }
        }
        summary.bytes = reader.offset();
        Ok(summary)
    }

    fn saw(&mut self, cap: Option<CapNo>) {
        self.capabilities.extend(cap.map(|cap| cap.0));
    }

    fn event(&mut self, event: &Event<'_>) {
        let is_new = |it: &Layout| it.kind == Kind::Unknown && it.name == event.name();
        let added = Layout::added().iter().position(is_new);
        let index = added.map_or(event.kind() as usize, |index| Kind::ALL.len() + index);
        let amount = &mut self.amounts[index];
        amount.events += 1;
        amount.bytes += event.as_bytes().len() as u64;
        let time = event.time().0;
        let (first, last) = self.span.unwrap_or((u64::MAX, 0));
        if !(first..=last).contains(&time) && is_harmless(time) {
            self.span = Some((first.min(time), last.max(time)));
        }
        // The logs of 2009 have no blocks.
        if event.layout().leading_cap {
            self.saw(event.cap());
        }
        if let Kind::RtsIdentifier | Kind::ProgramArgs | Kind::ProgramEnv | Kind::CapCreate =
            event.kind()
        {
            self.about_run(event.payload());
        }
    }

    fn about_run(&mut self, payload: Payload<'_>) {
        match payload {
            Payload::CapCreate(new) => self.saw(Some(new.cap)),
            Payload::RtsIdentifier(named) if self.writer.is_none() => {
                self.writer = runtime_name(named.identifier.as_bytes()).map(String::from);
            }
            Payload::ProgramArgs(program) if self.command.is_none() => {
                self.command = Some(CommandLine::of_log(program.args));
            }
            Payload::ProgramEnv(program) if self.environment.is_none() => {
                let text = |bytes| String::from_utf8_lossy(bytes).into();
                self.environment = Some(program.env.iter().map(|it| text(it.as_bytes())).collect());
            }
            _ => {}
        }
    }

    fn has(&self, kinds: &[Kind]) -> bool {
        kinds
            .iter()
            .any(|&kind| self.amounts[kind as usize].events > 0)
    }

    /// Whether the writer knows events of this kind.
    fn declares(&self, kind: Kind) -> bool {
        (self.header.iter()).any(|header| Framing::new(header).tag_of(kind).is_some())
    }
}
