//! The rules of time and heap samples, which all go to the global buffer.

use std::collections::HashMap;
use std::fmt;

use super::event_ref::{EventRef, report_incomplete};
use super::ids::Ids;
use crate::codec::event::{Payload, Stack};
use crate::codec::frame::{Event, GLOBAL_CAP};
use crate::io::limits;
use crate::report::{Code, Findings};
use crate::tools::harmless::figure;

#[derive(Default)]
pub(super) struct Samples {
    cost_centres: CostCentres,
    ticks: Ticks,
    /// The event since which no census is open, if that is known.
    census_closed: Option<EventRef>,
}

/// The event that is being checked.
struct Current<'a> {
    event: EventRef,
    /// Whether the log has every event since the runtime started.
    is_whole: bool,
    findings: &'a mut Findings,
}

impl Current<'_> {
    fn report(&mut self, code: Code, message: fmt::Arguments<'_>, earlier: Option<EventRef>) {
        self.event.report(code, message, earlier, self.findings);
    }
}

impl Samples {
    pub(super) fn event(&mut self, event: &Event<'_>, is_whole: bool, findings: &mut Findings) {
        let current = &mut Current {
            event: EventRef::of(event),
            is_whole,
            findings,
        };
        let (ticks, centres) = (&mut self.ticks, &mut self.cost_centres);
        match event.payload() {
            Payload::CapCreate(create) => {
                // Ids of 16 bits cannot fill the set.
                ticks.capabilities.insert(create.cap.0);
                ticks.last_creation = Some(current.event);
            }
            Payload::RtsIdentifier(named) => {
                let mut ways = named.identifier.as_bytes().split(|&byte| byte == b'_');
                ticks.is_threaded = ways.any(|way| way == b"thr");
            }
            Payload::HeapProfCostCentre(centre) => centres.define(centre.cost_centre.0, current),
            Payload::HeapProfBegin(_) | Payload::HeapProfSampleEnd(_) => {
                self.census_closed = Some(current.event);
            }
            Payload::HeapProfSampleBegin(_) | Payload::HeapBioProfSampleBegin(_) => {
                self.census_closed = None;
            }
            Payload::HeapProfSampleString(_) => self.band(current),
            Payload::HeapProfSampleCostCentre(band) => {
                self.band(current);
                self.cost_centres.check(band.stack, current);
            }
            Payload::ProfSampleCostCentre(sample) => {
                ticks.tick(sample.cap.0, sample.tick, current);
                centres.check(sample.stack, current);
            }
            _ => {}
        }
    }

    /// The cost centres that a band may name, if one may come at all.
    pub(super) fn defined_in_open_census(&self) -> Option<&Ids> {
        let is_open = self.census_closed.is_none();
        is_open.then_some(&self.cost_centres.defined)
    }

    fn band(&mut self, current: &mut Current<'_>) {
        if let Some(closed) = self.census_closed.take() {
            let message = format_args!("a band comes when no census is open");
            current.report(Code::BAND_OUTSIDE_CENSUS, message, Some(closed));
        }
    }

    /// Events may be missing from here on.
    pub(super) fn forget(&mut self) {
        self.census_closed = None;
        self.ticks.last.clear();
        self.cost_centres.is_stopped = true;
    }

    pub(super) fn finish(self, findings: &mut Findings) {
        let centres = self.cost_centres;
        // Up to GHC 9.0, a forked or restarted log defines none.
        if centres.is_stopped || centres.defined.is_empty() {
            return;
        }
        let mut uses: Vec<_> = centres.awaited.into_iter().collect();
        uses.sort_by_key(|&(id, here)| (here.offset, id));
        for (id, here) in uses {
            report_undefined(id, here, findings);
        }
    }
}

#[derive(Default)]
struct CostCentres {
    defined: Ids,
    /// The first use of each that is not defined yet. While a restarted log repeats the
    /// definitions, the timer is already taking samples.
    awaited: HashMap<u32, EventRef>,
    is_stopped: bool,
}

impl CostCentres {
    fn define(&mut self, id: u32, current: &mut Current<'_>) {
        self.awaited.remove(&id);
        if self.defined.insert(id).is_none() {
            self.give_up(current);
        }
    }

    fn check(&mut self, stack: Stack<'_>, current: &mut Current<'_>) {
        for id in stack.iter().map(|id| id.0) {
            if self.defined.contains(id) || self.is_stopped {
                continue;
            }
            if current.is_whole {
                report_undefined(id, current.event, current.findings);
                self.define(id, current);
            } else if self.awaited.len() < limits::ORDERED_NAMES {
                self.awaited.entry(id).or_insert(current.event);
            } else {
                self.give_up(current);
            }
        }
    }

    fn give_up(&mut self, current: &mut Current<'_>) {
        self.is_stopped = true;
        let what = format_args!("cost centres: their ids are too many, or too scattered");
        report_incomplete(current.event.offset, what, current.findings);
    }
}

fn report_undefined(id: u32, here: EventRef, findings: &mut Findings) {
    let message = format_args!("the stack holds cost centre {id}, which nothing before it defines");
    here.report(Code::UNDEFINED_COST_CENTRE, message, None, findings);
}

#[derive(Clone, Copy)]
struct Tick {
    number: u64,
    /// The number that it should have had. The next tick may be one more than either.
    due: u64,
    event: EventRef,
}

#[derive(Default)]
struct Ticks {
    /// By capability.
    last: Vec<Option<Tick>>,
    capabilities: Ids,
    /// Whether the runtime is known to write its ticks under a lock.
    is_threaded: bool,
    last_creation: Option<EventRef>,
    /// The first and last number of the ticks last reported. The same ones are then missing on
    /// the other capabilities, or on the one where a misplaced tick belongs.
    reported: Option<(u64, u64)>,
}

impl Ticks {
    fn tick(&mut self, cap: u32, number: u64, current: &mut Current<'_>) {
        let knows_all = current.is_whole && self.last_creation.is_some();
        if cap >= GLOBAL_CAP.into() || (knows_all && !self.capabilities.contains(cap)) {
            self.reported = Some((number, number));
            if self.capabilities.insert(cap) != Some(false) {
                let message = format_args!("a tick is on capability {cap}, which does not exist");
                current.report(Code::UNKNOWN_CAPABILITY, message, self.last_creation);
            }
            return;
        }
        let index = cap as usize;
        if index >= self.last.len() {
            self.last.resize(index + 1, None);
        }
        let (mut due, event) = (number, current.event);
        if let Some(last) = self.last[index]
            && ![last.number, last.due].contains(&number.wrapping_sub(1))
        {
            due = last.number.wrapping_add(1);
            self.report_gap(cap, number, last, current);
        }
        self.last[index] = Some(Tick { number, due, event });
    }

    #[cold]
    fn report_gap(&mut self, cap: u32, number: u64, last: Tick, current: &mut Current<'_>) {
        let (ticks, problem) = match number > last.number {
            true => ((last.number + 1, number - 1), "ticks are missing"),
            false => ((number, number), "the number does not rise"),
        };
        if self.reported.replace(ticks) == Some(ticks) {
            return;
        }
        let (event, findings) = (current.event, &mut *current.findings);
        findings.add_with(Code::TICK_GAP, event.offset, |new| {
            let [number, before] = [number, last.number].map(figure);
            let message = format!("tick {number} follows tick {before} on capability {cap}: {problem}");
            let gap = event.describe(Some(last.event), new(message));
            if !self.is_threaded {
                return gap;
            }
            gap.blaming("nobody's if the program paused the profiler; otherwise the runtime, or a tool that dropped or changed events")
                .helping("if the program calls `stopProfTimer`, pass `--allow tick-gap`; `evlog crosscheck` compares the samples with the run's .prof file")
        });
    }
}
