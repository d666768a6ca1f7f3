//! Chooses the events to show, and puts them in order of time.

pub(crate) mod line;

use std::io::{self, Read, Write};
use std::ops::RangeInclusive;

use anyhow::Result;

use self::line::{Line, Pen};
use crate::codec::event::{CapNo, Kind, Layout};
use crate::codec::frame::{Event, Framing, Record};
use crate::codec::stream::Reader;
use crate::io::cursor::Cursor;
use crate::io::printer::Printer;
use crate::io::sort::Sorter;
use crate::report::Findings;
use crate::tools::fault::fault_of;

/// Which events to show. An empty list lets everything through.
pub(crate) struct Filter {
    pub(crate) events: Vec<Selector>,
    pub(crate) caps: Vec<Option<CapNo>>,
    pub(crate) times: RangeInclusive<u64>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Selector {
    Kind(Kind),
    Tag(u16),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Order {
    /// Each log of the stream is sorted, and ties keep their order.
    Time,
    /// Events are shown as they arrive.
    File,
}

impl Filter {
    #[inline(always)]
    fn admits(&self, event: &Event<'_>) -> bool {
        let selects = |selector: &Selector| match *selector {
            Selector::Kind(kind) => kind == event.kind(),
            Selector::Tag(tag) => tag == event.tag(),
        };
        self.times.contains(&event.time().0)
            && (self.caps.is_empty() || self.caps.contains(&event.cap()))
            && (self.events.is_empty() || self.events.iter().any(selects))
    }
}

/// Prints all the events of `log` that can be decoded and pass `filter`, and returns its errors.
pub(crate) fn show(
    log: impl Read,
    filter: &Filter,
    order: Order,
    output: impl Write,
) -> Result<Findings> {
    let mut reader = Reader::new(log);
    let mut shown = Shown {
        filter,
        order,
        printer: Printer::new(output),
        pen: Pen::new(),
        findings: Findings::default(),
        sorter: Sorter::new(),
        framing: Framing::default(),
    };
    loop {
        reader
            .plain_events()
            .try_for_each(|event| shown.event(event))?;
        match reader.next_record_live(|| shown.printer.flush_quietly()) {
            Ok(Some(Record::Event(event))) => shown.event(&event)?,
            Ok(Some(Record::Header(header))) => {
                shown.print_sorted()?;
                shown.framing = Framing::new(header);
            }
            Ok(Some(_)) => {}
            Ok(None) => break,
            Err(error) => shown.findings.add(fault_of(error)?),
        }
    }
    shown.print_sorted()?;
    shown.printer.flush()?;
    Ok(shown.findings)
}

struct Shown<'a, W> {
    filter: &'a Filter,
    order: Order,
    printer: Printer<W>,
    pen: Pen,
    findings: Findings,
    /// The current log's events so far, each as its tag, its capability and its payload.
    sorter: Sorter,
    framing: Framing,
}

impl<W: Write> Shown<'_, W> {
    const NO_CAP: u32 = u32::MAX;

    #[inline(always)]
    fn event(&mut self, event: &Event<'_>) -> Result<()> {
        if !self.filter.admits(event) {
            return Ok(());
        }
        let (time, tag, cap, payload) = (
            event.time().0,
            event.tag(),
            event.cap(),
            event.payload_bytes(),
        );
        if self.order == Order::File {
            let line = Line {
                time,
                tag,
                cap,
                payload,
                layout: event.layout(),
                dialect: event.dialect,
            };
            self.pen.write(&mut self.printer.text, line);
            return Ok(self.printer.end_line()?);
        }
        let cap = cap.map_or(Self::NO_CAP, |cap| cap.0);
        let parts = [&tag.to_be_bytes()[..], &cap.to_be_bytes(), payload];
        Ok(self.sorter.push(time, parts)?)
    }

    fn print_sorted(&mut self) -> io::Result<()> {
        self.sorter.drain(|time, item| {
            let mut item = Cursor::new(item);
            let (Some(tag), Some(cap)) = (item.u16(), item.u32()) else {
                return Err(io::ErrorKind::InvalidData.into());
            };
            let layout = self
                .framing
                .slot(tag)
                .map_or(Layout::UNKNOWN, |slot| slot.layout);
            let cap = (cap != Self::NO_CAP).then_some(CapNo(cap));
            let line = Line {
                time,
                tag,
                cap,
                layout,
                payload: item.rest(),
                dialect: self.framing.dialect(),
            };
            self.pen.write(&mut self.printer.text, line);
            self.printer.end_line()
        })
    }
}
