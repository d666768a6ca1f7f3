//! Warnings about events that contradict earlier ones.
//!
//! A capability's events are in order in the file, and so are those of the global buffer, so most
//! rules need no sorting. Only [`threads`] compares capabilities, at the end of each log.
//!
//! Every rule starts out knowing nothing, since a forked or restarted log begins in the middle of
//! a run. It goes back to that after a finding and after damage, so that one fault is one finding.

mod capability;
mod ids;
mod mark;
mod routine;
mod samples;
mod spool;
mod tasks;
mod threads;
mod time;

use self::capability::Capability;
use self::mark::stopped;
pub(super) use self::routine::starts_routine;
use self::routine::{Runs, Taken};
use self::samples::Samples;
use self::tasks::Tasks;
use self::threads::Threads;
use self::time::Times;
use crate::codec::event::{CapNo, Kind};
use crate::codec::frame::{BlockStart, Event, Framing, Header, Record};
use crate::codec::stream::PlainEvents;
use crate::io::limits;
use crate::report::{Code, Findings};

/// The ordering rules, over one log at a time.
#[derive(Default)]
pub(super) struct Order {
    times: Times,
    capabilities: Vec<Capability>,
    threads: Threads,
    tasks: Tasks,
    samples: Samples,
    runs: Option<Runs>,
    /// The capability that the open block's marker names.
    block_cap: Option<CapNo>,
    /// What the last event broke. If damage comes next, it may have begun inside that event.
    held: Findings,
    /// Whether the log has all events since the runtime started, so that what it lacks never was.
    is_whole: bool,
    /// Set from damage to the next marker, while events cannot be placed on a capability.
    is_lost: bool,
    /// Mercury's engines and contexts share GHC's tags, but not the rules of its scheduler.
    is_mercury: bool,
    /// Up to GHC 7.0, a sequential collection posts its work on capability 0, whichever does it.
    misplaces_gc_work: bool,
}

impl Order {
    pub(super) fn header(&mut self, header: &Header, findings: &mut Findings) {
        std::mem::take(self).finish(findings);
        let framing = Framing::new(header);
        self.is_mercury = framing.tag_of(Kind::MerStartParConj).is_some();
        self.runs = Runs::of(&framing).filter(|_| !self.is_mercury);
        self.misplaces_gc_work = framing.tag_of(Kind::CapsetCreate).is_none();
    }

    pub(super) fn structure(&mut self, record: &Record<'_>, findings: &mut Findings) {
        self.release(findings);
        match record {
            Record::BlockStart(start) => self.block(start),
            Record::BlockEnd(_) => {
                self.block_cap = None;
                self.times.leave_block();
            }
            _ => {}
        }
    }

    fn block(&mut self, start: &BlockStart<'_>) {
        (self.is_lost, self.block_cap) = (false, start.cap());
        self.times.enter_block(start);
    }

    pub(super) fn damage(&mut self, code: Code) {
        if code == Code::SPLICED_EVENT {
            // Both events were saved, but either may have the earlier time.
            self.times.leave_block();
        } else if !self.is_lost {
            if ![Code::MISSING_END, Code::TRUNCATED_EVENT].contains(&code) {
                self.held = Findings::default();
            }
            self.is_lost = true;
            self.is_whole = false;
            self.capabilities
                .iter_mut()
                .for_each(Capability::start_afresh);
            self.tasks = Tasks::default();
            self.samples.forget();
        }
    }

    /// Takes as many of the `plain` events as are routine.
    pub(super) fn routine(&mut self, plain: PlainEvents<'_>) -> Option<Taken> {
        if self.is_lost || self.held.iter().next().is_some() {
            return None;
        }
        let Some(cap) = self.block_cap.map(|cap| cap.0 as usize) else {
            return routine::take_bands(plain, &mut self.times, &self.samples);
        };
        let (capability, runs) = (self.capabilities.get_mut(cap)?, self.threads.runs_on(cap));
        self.runs?
            .take(plain, self.times.allowed(), capability, runs)
    }

    #[inline(always)]
    pub(super) fn event(&mut self, event: &Event<'_>, findings: &mut Findings) {
        if self.is_lost {
            return;
        }
        if self.held.iter().next().is_some() {
            self.release(findings);
        }
        match event.cap() {
            Some(cap) => self.on_capability(cap, event),
            None => self.times.global(event, &mut self.held),
        }
        match event.kind() {
            // Neither a forked child nor a restarted log repeats this.
            Kind::CapsetCreate => self.is_whole = true,
            Kind::TaskCreate | Kind::TaskMigrate | Kind::TaskDelete => {
                self.tasks.event(event, self.is_whole, &mut self.held);
            }
            Kind::CapCreate
            | Kind::RtsIdentifier
            | Kind::HeapProfBegin
            | Kind::HeapProfCostCentre
            | Kind::HeapProfSampleBegin
            | Kind::HeapBioProfSampleBegin
            | Kind::HeapProfSampleCostCentre
            | Kind::HeapProfSampleString
            | Kind::HeapProfSampleEnd
            | Kind::ProfSampleCostCentre => {
                self.samples.event(event, self.is_whole, &mut self.held)
            }
            _ => {}
        }
    }

    #[inline(always)]
    fn on_capability(&mut self, cap: CapNo, event: &Event<'_>) {
        let index = cap.0 as usize;
        if index >= self.capabilities.len() && !self.make_room(index, event) {
            return;
        }
        let capability = &mut self.capabilities[index];
        let time = self.times.on(capability, event, &mut self.held);
        let is_gc_work = || matches!(event.kind(), Kind::GcWork | Kind::GcIdle | Kind::GcDone);
        if !(self.is_mercury || self.misplaces_gc_work && is_gc_work()) {
            capability.event(event, time, &mut self.threads, &mut self.held);
        }
    }

    #[cold]
    fn make_room(&mut self, index: usize, event: &Event<'_>) -> bool {
        if index >= limits::ORDERED_CAPABILITIES {
            let limit = limits::ORDERED_CAPABILITIES;
            let what = format_args!("capabilities past the first {limit}");
            stopped(event.offset(), what, &mut self.held);
            return false;
        }
        let new = self.capabilities.len()..=index;
        self.capabilities.extend(new.map(Capability::new));
        true
    }

    #[cold]
    fn release(&mut self, findings: &mut Findings) {
        for held in std::mem::take(&mut self.held).iter() {
            let code = held.first.code;
            if code != Code::ORDERING_INCOMPLETE || findings.get(code).is_none() {
                findings.add_with(code, held.first.offset, |_| held.first.clone());
            }
        }
    }

    pub(super) fn finish(mut self, findings: &mut Findings) {
        self.release(findings);
        for capability in &self.capabilities {
            capability.finish(&mut self.threads);
        }
        self.threads.finish(&self.times.doubtful(), findings);
        self.samples.finish(findings);
    }
}
