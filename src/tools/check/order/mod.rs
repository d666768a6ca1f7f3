//! Warnings about events that contradict earlier ones.
//!
//! A capability's events are in order in the file, and so are those of the global buffer, so most
//! rules need no sorting. Only [`threads`] compares capabilities, at the end of each log.
//!
//! No rule assumes a starting state, such as that a capability is idle, since a forked or restarted
//! log begins in the middle of a run. A rule also forgets its state after a finding and after
//! damage, so that one fault is reported once.
//!
//! A new rule is called from [`Order::event`]. If it is about the events that [`routine`] takes in
//! bulk, that must stop at the cases which the rule reports.

mod buffers;
mod capability;
mod event_ref;
mod gaps;
mod ids;
mod routine;
mod runs;
mod samples;
mod tasks;
mod threads;
mod time;

use self::buffers::Buffers;
use self::capability::Capability;
use self::event_ref::report_incomplete;
pub(super) use self::gaps::excuse_gaps;
use self::routine::RunEvents;
pub(super) use self::routine::starts_routine;
use self::samples::Samples;
use self::tasks::Tasks;
use self::threads::Threads;
use self::time::Times;
use crate::codec::event::{CapNo, Kind};
use crate::codec::frame::{Event, Framing, Record};
use crate::codec::stream::PlainEvents;
use crate::io::limits;
use crate::report::{Code, Findings};

/// The ordering rules, over one log at a time.
#[derive(Default)]
pub(super) struct Order {
    times: Times,
    buffers: Buffers,
    capabilities: Vec<Capability>,
    threads: Threads,
    tasks: Tasks,
    samples: Samples,
    run_events: Option<RunEvents>,
    /// The capability that the open block's marker names.
    block_cap: Option<CapNo>,
    /// The findings about the last event. They are dropped if damage comes next, since it may have
    /// begun inside that event.
    pending: Findings,
    /// Whether the log has every event since the runtime started. Only then is it a fault to use
    /// a task, cost centre or capability that the log has not introduced.
    is_whole: bool,
    /// Set from damage up to the next block marker, while the capability of events is unknown.
    is_after_damage: bool,
    /// Mercury's engines and contexts share GHC's tags, but not the rules of its scheduler.
    is_mercury: bool,
    /// Up to GHC 7.0, a sequential collection posts its work on capability 0, whichever does it.
    misplaces_gc_work: bool,
}

impl Order {
    pub(super) fn header(&mut self, framing: &Framing, findings: &mut Findings) {
        std::mem::take(self).finish(findings);
        self.is_mercury = framing.tag_of(Kind::MerStartParConj).is_some();
        self.run_events = RunEvents::of(framing).filter(|_| !self.is_mercury);
        self.misplaces_gc_work = framing.tag_of(Kind::CapsetCreate).is_none();
    }

    pub(super) fn structure(&mut self, record: &Record<'_>, findings: &mut Findings) {
        self.report_pending(findings);
        match record {
            Record::BlockStart(start) => {
                (self.is_after_damage, self.block_cap) = (false, start.cap());
                self.times.enter_block(start);
                self.buffers.enter_block(start);
            }
            Record::BlockEnd(_) => {
                let last = match self.block_cap.take() {
                    Some(cap) => self.capabilities.get(cap.0 as usize).map(|it| it.last),
                    None => self.times.last_global,
                };
                let is_trusted = !self.is_after_damage && !self.is_mercury;
                self.buffers.leave_block(last.filter(|_| is_trusted));
                self.times.leave_block();
            }
            _ => {}
        }
    }

    pub(super) fn damage(&mut self, code: Code) {
        if code == Code::SPLICED_EVENT {
            // Both events were saved, but either may have the earlier time.
            self.times.leave_block();
        } else if !self.is_after_damage {
            if ![Code::MISSING_END, Code::TRUNCATED_EVENT].contains(&code) {
                self.pending = Findings::default();
            }
            self.is_after_damage = true;
            self.is_whole = false;
            self.capabilities.iter_mut().for_each(Capability::forget);
            self.tasks = Tasks::default();
            self.samples.forget();
        }
    }

    /// Takes as many of the `plain` events as are routine. Returns how many that is, and the kind
    /// and offset of the last.
    pub(super) fn routine(&mut self, plain: PlainEvents<'_>) -> Option<(u64, (Kind, u64))> {
        if self.is_after_damage || self.pending.iter().next().is_some() {
            return None;
        }
        let (count, last) = match self.block_cap.map(|cap| cap.0 as usize) {
            None => routine::take_bands(plain, &mut self.times, &self.samples)?,
            Some(cap) => {
                let capability = self.capabilities.get_mut(cap)?;
                let (times, runs) = (self.times.allowed(), self.threads.runs_on(cap));
                self.run_events?.take(plain, times, capability, runs)?
            }
        };
        Some((count, (last.kind(), last.offset)))
    }

    #[inline(always)]
    pub(super) fn event(&mut self, event: &Event<'_>, findings: &mut Findings) {
        if self.is_after_damage {
            return;
        }
        if self.pending.iter().next().is_some() {
            self.report_pending(findings);
        }
        match event.cap() {
            Some(cap) => self.on_capability(cap, event),
            None => self.times.global(event, &mut self.pending),
        }
        match event.kind() {
            // Neither a forked child nor a restarted log repeats this.
            Kind::CapsetCreate => self.is_whole = true,
            Kind::TaskCreate | Kind::TaskMigrate | Kind::TaskDelete => {
                self.tasks.event(event, self.is_whole, &mut self.pending);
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
                self.samples.event(event, self.is_whole, &mut self.pending)
            }
            _ => {}
        }
    }

    // Left to the compiler, this is a call that takes 5% of `check`'s time on a profile's log.
    #[inline(always)]
    fn on_capability(&mut self, cap: CapNo, event: &Event<'_>) {
        let index = cap.0 as usize;
        if index >= self.capabilities.len() && !self.make_room(index, event) {
            return;
        }
        let capability = &mut self.capabilities[index];
        let findings = &mut self.pending;
        let time = self.times.on_capability(capability, event, findings);
        let is_gc_work = || matches!(event.kind(), Kind::GcWork | Kind::GcIdle | Kind::GcDone);
        if !(self.is_mercury || self.misplaces_gc_work && is_gc_work()) {
            capability.event(event, time, &mut self.threads, findings);
        }
    }

    #[cold]
    fn make_room(&mut self, index: usize, event: &Event<'_>) -> bool {
        if index >= limits::ORDERED_CAPABILITIES {
            let limit = limits::ORDERED_CAPABILITIES;
            let what = format_args!("capabilities past the first {limit}");
            report_incomplete(event.offset(), what, &mut self.pending);
            return false;
        }
        let new = self.capabilities.len()..=index;
        self.capabilities.extend(new.map(Capability::new));
        true
    }

    #[cold]
    fn report_pending(&mut self, findings: &mut Findings) {
        for first in std::mem::take(&mut self.pending).iter() {
            if first.code != Code::ORDERING_INCOMPLETE || findings.get(first.code).is_none() {
                findings.add_with(first.code, first.offset, |_| first.clone());
            }
        }
    }

    pub(super) fn finish(mut self, findings: &mut Findings) {
        self.report_pending(findings);
        for capability in &self.capabilities {
            capability.finish(&mut self.threads);
        }
        self.threads.finish(&self.times.unreliable(), findings);
        self.samples.finish(findings);
        self.buffers.finish(findings);
    }
}
