//! The rules of time and heap samples, which all go to the global buffer.

use std::collections::HashMap;

use super::ids::Ids;
use super::mark::{Mark, stopped};
use crate::codec::event::{Payload, Stack};
use crate::codec::frame::Event;
use crate::io::limits;
use crate::report::{Code, Findings};
use crate::tools::harmless::figure;

/// A block marker has 16 bits for a capability, and this stands for none.
const NO_CAPABILITY: u32 = 0xffff;

#[derive(Default)]
pub(super) struct Samples {
    cost_centres: CostCentres,
    ticks: Ticks,
    /// The event since which no census is open, if that is known.
    census_closed: Option<Mark>,
}

impl Samples {
    pub(super) fn event(&mut self, event: &Event<'_>, is_whole: bool, findings: &mut Findings) {
        let mark = Mark::of(event);
        match event.payload() {
            Payload::CapCreate(create) => self.ticks.create(create.cap.0, mark),
            Payload::RtsIdentifier(named) => {
                let mut ways = named.identifier.as_bytes().split(|&byte| byte == b'_');
                self.ticks.is_threaded = ways.any(|way| way == b"thr");
            }
            Payload::HeapProfCostCentre(centre) => {
                self.cost_centres
                    .define(centre.cost_centre.0, mark, findings);
            }
            Payload::HeapProfBegin(_) | Payload::HeapProfSampleEnd(_) => {
                self.census_closed = Some(mark);
            }
            Payload::HeapProfSampleBegin(_) | Payload::HeapBioProfSampleBegin(_) => {
                self.census_closed = None;
            }
            Payload::HeapProfSampleString(_) => self.band(mark, findings),
            Payload::HeapProfSampleCostCentre(band) => {
                self.band(mark, findings);
                self.cost_centres
                    .refer(band.stack, mark, is_whole, findings);
            }
            Payload::ProfSampleCostCentre(sample) => {
                self.ticks
                    .tick(sample.cap.0, sample.tick, mark, is_whole, findings);
                self.cost_centres
                    .refer(sample.stack, mark, is_whole, findings);
            }
            _ => {}
        }
    }

    /// The cost centres that a band may name, if one may come at all.
    pub(super) fn defined_in_open_census(&self) -> Option<&Ids> {
        self.census_closed
            .is_none()
            .then_some(&self.cost_centres.defined)
    }

    fn band(&mut self, mark: Mark, findings: &mut Findings) {
        if let Some(closed) = self.census_closed.take() {
            let message = format_args!("a band comes when no census is open");
            mark.breaks(Code::BAND_OUTSIDE_CENSUS, message, Some(closed), findings);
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
        uses.sort_by_key(|&(id, mark)| (mark.offset, id));
        for (id, mark) in uses {
            report_undefined(id, mark, findings);
        }
    }
}

#[derive(Default)]
struct CostCentres {
    defined: Ids,
    /// The first use of each that is not defined yet. While a restarted log repeats the
    /// definitions, the timer is already taking samples.
    awaited: HashMap<u32, Mark>,
    is_stopped: bool,
}

impl CostCentres {
    fn define(&mut self, id: u32, mark: Mark, findings: &mut Findings) {
        self.awaited.remove(&id);
        if self.defined.insert(id).is_err() {
            self.stop(mark, findings);
        }
    }

    fn refer(&mut self, stack: Stack<'_>, mark: Mark, is_whole: bool, findings: &mut Findings) {
        for id in stack.iter().map(|id| id.0) {
            if self.defined.contains(id) || self.is_stopped {
                continue;
            }
            if is_whole {
                report_undefined(id, mark, findings);
                self.define(id, mark, findings);
            } else if self.awaited.len() < limits::ORDERED_NAMES {
                self.awaited.entry(id).or_insert(mark);
            } else {
                self.stop(mark, findings);
            }
        }
    }

    fn stop(&mut self, mark: Mark, findings: &mut Findings) {
        self.is_stopped = true;
        let what = format_args!("cost centres: their ids are too many, or too scattered");
        stopped(mark.offset, what, findings);
    }
}

fn report_undefined(id: u32, mark: Mark, findings: &mut Findings) {
    let message = format_args!("the stack holds cost centre {id}, which nothing before it defines");
    mark.breaks(Code::UNDEFINED_COST_CENTRE, message, None, findings);
}

#[derive(Clone, Copy)]
struct Tick {
    number: u64,
    /// The number that it should have had. The next may follow either.
    due: u64,
    mark: Mark,
}

#[derive(Default)]
struct Ticks {
    /// By capability.
    last: Vec<Option<Tick>>,
    capabilities: Ids,
    /// Whether the runtime is known to write its ticks under a lock.
    is_threaded: bool,
    last_creation: Option<Mark>,
    /// The first and last number of the ticks last reported. The same ones are then missing on
    /// the other capabilities, or on the one where a misplaced tick belongs.
    reported: Option<(u64, u64)>,
}

impl Ticks {
    fn create(&mut self, cap: u32, mark: Mark) {
        // Ids of 16 bits cannot fill the set.
        let _ = self.capabilities.insert(cap);
        self.last_creation = Some(mark);
    }

    fn tick(&mut self, cap: u32, number: u64, mark: Mark, is_whole: bool, findings: &mut Findings) {
        let knows_all = is_whole && self.last_creation.is_some();
        if cap >= NO_CAPABILITY || (knows_all && !self.capabilities.contains(cap)) {
            self.reported = Some((number, number));
            if !matches!(self.capabilities.insert(cap), Ok(false)) {
                let message = format_args!("a tick is on capability {cap}, which does not exist");
                mark.breaks(
                    Code::UNKNOWN_CAPABILITY,
                    message,
                    self.last_creation,
                    findings,
                );
            }
            return;
        }
        let index = cap as usize;
        if index >= self.last.len() {
            self.last.resize(index + 1, None);
        }
        let mut due = number;
        if let Some(last) = self.last[index]
            && ![last.number, last.due].contains(&number.wrapping_sub(1))
        {
            due = last.number.wrapping_add(1);
            self.report_gap(cap, number, mark, last, findings);
        }
        self.last[index] = Some(Tick { number, due, mark });
    }

    #[cold]
    fn report_gap(
        &mut self,
        cap: u32,
        number: u64,
        mark: Mark,
        last: Tick,
        findings: &mut Findings,
    ) {
        let before = last.number;
        let (ticks, problem) = if number > before {
            ((before + 1, number - 1), "ticks are missing")
        } else {
            ((number, number), "the number does not rise")
        };
        if self.reported.replace(ticks) != Some(ticks) {
            findings.add_with(Code::TICK_GAP, mark.offset, |new| {
                let [number, before] = [number, before].map(figure);
                let message = format!("tick {number} follows tick {before} on capability {cap}: {problem}");
                let gap = mark.against(Some(last.mark), new(message));
                if !self.is_threaded {
                    return gap;
                }
                gap.blaming("nobody's if the program paused the profiler; otherwise the runtime, or a tool that dropped or changed events")
                    .helping("if the program calls `stopProfTimer`, pass `--allow tick-gap`; `evlog crosscheck` holds the samples against the run's .prof file")
            });
        }
    }
}
