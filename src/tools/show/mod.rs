//! Chooses the events to show, and puts them in order of time.

pub(crate) mod line;

use std::io::{self, Read, Write};
use std::ops::RangeInclusive;

use anyhow::Result;

use crate::codec::event::CapNo;
use crate::codec::frame::{Event, Framing, Record};
use crate::codec::stream::Reader;
use crate::io::printer::Printer;
use crate::report::Findings;
use crate::tools::by_time::EventSorter;
use crate::tools::fault::fault_of;
use crate::tools::labels::LabelCache;

/// What `evlog show` was asked for. Each format refuses the options that it has no use for.
pub(crate) struct Options {
    pub(crate) filter: Filter,
    pub(crate) order: Order,
    /// Whether a filter or an order was asked for.
    pub(crate) is_about_events: bool,
    /// The sections of a profile to show, or none for all of them.
    pub(crate) sections: Vec<String>,
    /// Leaves out the parts of a profile that never ran.
    pub(crate) restrict: bool,
}

/// Which events to show. An empty list lets everything through.
pub(crate) struct Filter {
    pub(crate) events: Vec<Selector>,
    pub(crate) caps: Vec<Option<CapNo>>,
    pub(crate) times: RangeInclusive<u64>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Selector {
    Name(&'static str),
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
    #[inline]
    fn includes(&self, event: &Event<'_>) -> bool {
        let selects = |selector: &Selector| match *selector {
            Selector::Name(name) => name == event.name(),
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
    let mut findings = Findings::default();
    let mut shown = EventPrinter {
        filter,
        order,
        printer: Printer::new(output),
        labels: line::labels(),
        sorter: EventSorter::new(Framing::default()),
    };
    loop {
        reader.plain_events().try_for_each(|it| shown.event(it))?;
        match reader.next_record_live(|| shown.printer.flush_quietly()) {
            Ok(Some(Record::Event(event))) => shown.event(&event)?,
            Ok(Some(Record::Header(header))) => {
                shown.print_sorted()?;
                shown.sorter = EventSorter::new(Framing::new(header));
            }
            Ok(Some(_)) => {}
            Ok(None) => break,
            Err(error) => findings.add(fault_of(error)?),
        }
    }
    shown.print_sorted()?;
    shown.printer.flush()?;
    Ok(findings)
}

/// Prints the events that pass the filter, at once or after sorting them.
struct EventPrinter<'a, W> {
    filter: &'a Filter,
    order: Order,
    printer: Printer<W>,
    labels: LabelCache,
    sorter: EventSorter,
}

impl<W: Write> EventPrinter<'_, W> {
    #[inline(always)]
    fn event(&mut self, event: &Event<'_>) -> io::Result<()> {
        if !self.filter.includes(event) {
            return Ok(());
        }
        if self.order == Order::Time {
            return self.sorter.push(event);
        }
        line::write_event(&mut self.printer.text, event, &mut self.labels);
        self.printer.end_line()
    }

    fn print_sorted(&mut self) -> io::Result<()> {
        self.sorter.drain(|event| {
            line::write_event(&mut self.printer.text, &event, &mut self.labels);
            self.printer.end_line()
        })
    }
}
