//! One pass over an eventlog, for the figures that the run's other files have too.

use std::io::Read;

use anyhow::Result;

use super::censuses::Censuses;
use super::run::{Command, Date, Run};
use super::stacks::Stacks;
use super::tree::Centre;
use crate::codec::event::{Breakdown, CapNo, Kind, Payload};
use crate::codec::frame::{Event, Framing, Record};
use crate::codec::stream::Reader;
use crate::report::{Code, Findings};
use crate::tools::command_line::{CommandLine, logs_class};
use crate::tools::fault::fault_of;

#[derive(Default)]
pub(super) struct Log {
    pub(super) run: Run,
    pub(super) damage: Findings,
    pub(super) identifier: String,
    /// Whether the writer has events for ticks, as GHC does from 8.10 on.
    pub(super) can_tick: bool,
    /// Whether it has events for censuses, as GHC does from 8.2 on.
    pub(super) can_take_census: bool,
    /// Whether it has GC_STATS_GHC.
    can_count_collections: bool,
    /// In nanoseconds, if the log saw a time profile begin.
    pub(super) tick_interval: Option<u64>,
    /// What the heap profile groups by, if the log saw one begin.
    pub(super) breakdown: Option<Breakdown>,
    pub(super) collector: Collector,
    pub(super) last_time: u64,
    pub(super) stacks: Stacks,
    /// Whether logging began with the run, so that no profile can have begun unseen.
    pub(super) has_start: bool,
    /// How many it shows to have existed.
    pub(super) capabilities: u32,
    /// The most threads of the operating system that the runtime had at once.
    pub(super) tasks: u32,
    live_tasks: u32,
    /// The times at which Haskell threads stopped, less those at which they started.
    pub(super) running: i128,
    has_deleted_capset: bool,
    has_end_marker: bool,
}

/// The collections, each counted on the capability that led it.
#[derive(Default)]
pub(super) struct Collector {
    pub(super) collections: u64,
    pub(super) copied: u64,
    pub(super) nanoseconds: u64,
    pub(super) last_end: u64,
    last_allocation: u64,
    has_events: bool,
    capabilities: Vec<Capability>,
}

#[derive(Clone, Default)]
struct Capability {
    /// When its open collection started, and whether it leads that one.
    start: Option<u64>,
    leads: bool,
    allocated: u64,
}

impl Log {
    /// Reads the first log of a stream, and hands its censuses to `heap`.
    pub(super) fn read(source: impl Read, mut heap: Option<&mut Censuses>) -> Result<Log> {
        let mut reader = Reader::new(source).mending();
        let mut log = Log::default();
        let mut has_header = false;
        loop {
            match reader.next_record() {
                Ok(Some(Record::Event(event))) => log.event(&event, heap.as_deref_mut())?,
                Ok(Some(Record::Header(_))) if has_header => break,
                Ok(Some(Record::Header(header))) => {
                    has_header = true;
                    let framing = Framing::new(header);
                    log.can_tick = framing.tag_of(Kind::ProfBegin).is_some();
                    log.can_take_census = framing.tag_of(Kind::HeapProfBegin).is_some();
                    log.can_count_collections = framing.tag_of(Kind::GcStatsGhc).is_some();
                }
                Ok(Some(Record::BlockStart(block))) => log.saw(block.cap()),
                Ok(Some(Record::End(_))) => log.has_end_marker = true,
                Ok(Some(_)) => {}
                Ok(None) => break,
                Err(error) => log.damage.add(fault_of(error)?),
            }
        }
        if let Some(Date::Span(_, minutes)) = &mut log.run.date {
            *minutes = (log.last_time / 60_000_000_000) as i64;
        }
        Ok(log)
    }

    /// Whether logging stopped before the run did. It can be stopped on purpose from GHC 8.10 on.
    pub(super) fn ends_early(&self) -> bool {
        // A shutdown counts the allocation once more, and deletes the capsets unless a thread is
        // still in a foreign call.
        let has_shutdown =
            self.has_deleted_capset || self.collector.last_allocation > self.collector.last_end;
        !self.has_end_marker || (self.can_tick && self.has_start && !has_shutdown)
    }

    pub(super) fn covers_whole_run(&self) -> bool {
        self.has_start && !self.ends_early()
    }

    /// Why the log's sums over collections cannot be those of the whole run.
    pub(super) fn lacks_collections(&self) -> Option<&'static str> {
        // After these errors a log has lost nothing but its end.
        let harmless = [
            Code::SPLICED_EVENT,
            Code::MISSING_END,
            Code::TRUNCATED_EVENT,
        ];
        let mut codes = self.damage.iter().map(|finding| finding.code);
        let command = self.run.command.as_ref();
        if self.ends_early() {
            Some("the log ends before the run does")
        } else if codes.any(|code| !harmless.contains(&code)) {
            Some("damage has taken events from the log")
        } else if !self.can_count_collections {
            Some("the log's writer records no statistics of collections")
        } else if !self.collector.has_events
            && !command.is_some_and(|it| logs_class(&it.flags, 'g'))
        {
            Some("the log has no GC events; `+RTS -l` or `-lg` records them")
        } else if !self.has_start {
            Some("the log starts after the run does, as a forked or restarted one does")
        } else {
            None
        }
    }

    fn saw(&mut self, cap: Option<CapNo>) {
        self.capabilities = self
            .capabilities
            .max(cap.map_or(0, |cap| cap.0.saturating_add(1)));
    }

    #[inline]
    fn event(&mut self, event: &Event<'_>, heap: Option<&mut Censuses>) -> Result<()> {
        let time = event.time().0;
        self.last_time = self.last_time.max(time);
        // Most events of a large log are these, so they are not even decoded.
        match event.kind() {
            Kind::RunThread => self.running -= i128::from(time),
            Kind::StopThread => self.running += i128::from(time),
            Kind::ThreadWakeup => {}
            _ => self.rare_event(event, heap)?,
        }
        Ok(())
    }

    fn rare_event(&mut self, event: &Event<'_>, heap: Option<&mut Censuses>) -> Result<()> {
        match (event.payload(), heap) {
            (Payload::TaskCreate(_), _) => {
                self.live_tasks = self.live_tasks.saturating_add(1);
                self.tasks = self.tasks.max(self.live_tasks);
            }
            (Payload::TaskDelete(_), _) => self.live_tasks = self.live_tasks.saturating_sub(1),
            (Payload::CapsetCreate(_), _) => self.has_start = true,
            (Payload::CapCreate(new), _) => self.saw(Some(new.cap)),
            (Payload::CapsetDelete(_), _) => self.has_deleted_capset = true,
            (Payload::RtsIdentifier(named), _) => self.identifier = named.identifier.to_string(),
            (Payload::ProgramArgs(program), _) => {
                self.run.command = Command::of_log(&CommandLine::of_log(program.args));
            }
            // A restarted log repeats this event, with the time of the restart.
            (Payload::WallClockTime(clock), _) if self.has_start => {
                self.run.date = Some(Date::Span((clock.seconds / 60) as i64, 0));
            }
            (Payload::ProfBegin(begin), _) => self.tick_interval = Some(begin.tick_interval.0),
            (Payload::HeapProfBegin(begin), heap) => {
                self.breakdown = Some(begin.breakdown);
                if let Some(heap) = heap {
                    heap.begin(begin.breakdown, &self.identifier, self.can_tick);
                }
            }
            (Payload::HeapProfCostCentre(new), _) => {
                let [label, module, source] =
                    [new.label, new.module, new.location].map(|text| text.as_bytes());
                let centre = Centre::new(label, module, source);
                self.stacks.define(new.cost_centre.0, centre)?;
            }
            (Payload::ProfSampleCostCentre(sample), _) => self.stacks.tick(sample.stack)?,
            (Payload::HeapProfSampleBegin(_), Some(heap)) => {
                heap.begin_census(event.time(), event.offset());
            }
            (Payload::HeapBioProfSampleBegin(begin), Some(heap)) => {
                heap.begin_census(begin.census_time, event.offset());
            }
            (Payload::HeapProfSampleEnd(_), Some(heap)) => heap.end_census(),
            (Payload::HeapProfSampleString(band), Some(heap)) => {
                let name = band.label.as_bytes().to_vec();
                heap.band(name, band.residency.0, event)?;
            }
            (Payload::HeapProfSampleCostCentre(band), Some(heap)) => {
                let name = self.stacks.band_name(band.stack);
                heap.band(name, band.residency.0, event)?;
            }
            (payload, _) => {
                if let Some(cap) = event.cap() {
                    self.collector.event(cap, event.time().0, &payload);
                }
            }
        }
        Ok(())
    }
}

impl Collector {
    pub(super) fn allocated(&self) -> u64 {
        let capabilities = self.capabilities.iter();
        capabilities.fold(0, |sum, capability| {
            capability.allocated.saturating_add(sum)
        })
    }

    fn event(&mut self, cap: CapNo, time: u64, payload: &Payload<'_>) {
        let index = cap.0 as usize;
        if index >= self.capabilities.len() {
            self.capabilities.resize(index + 1, Capability::default());
        }
        let capability = &mut self.capabilities[index];
        match payload {
            Payload::HeapAllocated(allocated) => {
                capability.allocated = allocated.bytes.0;
                self.last_allocation = self.last_allocation.max(time);
            }
            Payload::GcStart(_) => capability.start = Some(time),
            Payload::GcStatsGhc(stats) => {
                capability.leads = true;
                self.collections += 1;
                self.copied = self.copied.saturating_add(stats.copied.0);
            }
            Payload::GcEnd(_) => {
                let has_led = std::mem::take(&mut capability.leads);
                if let Some(start) = capability.start.take().filter(|_| has_led) {
                    self.nanoseconds = self.nanoseconds.saturating_add(time.saturating_sub(start));
                    self.last_end = self.last_end.max(time);
                }
            }
            _ => return,
        }
        self.has_events = true;
    }
}
