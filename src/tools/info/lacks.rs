//! What tools look for in a log and do not find, and how to record it.

use serde::Serialize;

use super::Summary;
use crate::codec::event::Kind;
use crate::tools::command_line::{is_nonmoving, logs_class};

/// A run of fewer nanoseconds than these may end before the first sample, at the default interval.
const FEW_CENSUSES: u64 = 1_000_000_000;
const FEW_TICKS: u64 = 10_000_000;

const UNFLUSHED: &str =
    "the log did not end, and the runtime's buffers are written only when full or at exit";

/// The releases that abort if the non-moving collector is asked for a census.
const NO_NONMOVING_CENSUS: [&str; 5] = ["GHC-8.", "GHC-9.0.", "GHC-9.2.", "GHC-9.4.", "GHC-9.6."];

/// Something that a log has none of.
#[derive(Default, Serialize)]
pub(super) struct Lack {
    pub(super) what: &'static str,
    /// Why the log lacks it, where that is not for want of a flag.
    pub(super) cause: Option<&'static str>,
    /// The first GHC that records it, if the log's writer does not.
    pub(super) ghc: Option<&'static str>,
    pub(super) build_flags: Option<&'static str>,
    pub(super) rts_flags: Option<&'static str>,
}

impl Summary {
    pub(super) fn lacks(&self) -> Vec<Lack> {
        // Mercury and the perf bridge have none of GHC's flags.
        if !self.declares(Kind::RunThread) || self.declares(Kind::MerStartParConj) {
            return Vec::new();
        }
        let scheduler = [Kind::CreateThread, Kind::RunThread, Kind::StopThread];
        let collector = [Kind::GcStart, Kind::GcEnd, Kind::GcStatsGhc];
        let bands = [Kind::HeapProfSampleString, Kind::HeapProfSampleCostCentre];
        let all: [(_, &[_], _); 5] = [
            ("scheduler events", &scheduler, self.class('s', "-ls")),
            ("GC events", &collector, self.class('g', "-lg")),
            ("heap samples", &bands, self.heap_samples()),
            (
                "time samples",
                &[Kind::ProfSampleCostCentre],
                self.time_samples(),
            ),
            ("IPE data", &[Kind::Ipe], self.ipe_data()),
        ];
        let lacking = all.into_iter().filter(|(_, kinds, _)| !self.has(kinds));
        // The buffer that has the command line has the samples too.
        let lost = (!self.has_ended && self.command.is_none()).then_some(UNFLUSHED);
        let named = |(what, _, lack): (_, _, Lack)| Lack {
            what,
            cause: lack.cause.or(lost),
            ..lack
        };
        lacking.map(named).collect()
    }

    /// A class of events that `-l` records by default.
    fn class(&self, letter: char, flag: &'static str) -> Lack {
        let was_on = self
            .command
            .as_ref()
            .map(|line| logs_class(&line.flags, letter));
        match (was_on, self.has_ended) {
            (Some(true) | None, false) => self.unflushed(),
            (Some(true), true) => Lack {
                cause: Some("the flags ask for them, so none occurred while the log was open"),
                ..Lack::default()
            },
            _ => Lack {
                rts_flags: Some(flag),
                ..Lack::default()
            },
        }
    }

    fn unflushed(&self) -> Lack {
        // The flag came with GHC 9.2, as IPE events did.
        let can_flush = self.declares(Kind::Ipe);
        Lack {
            cause: Some(UNFLUSHED),
            rts_flags: can_flush.then_some("-l --eventlog-flush-interval=1"),
            ..Lack::default()
        }
    }

    fn heap_samples(&self) -> Lack {
        let has_begun = self.has(&[Kind::HeapProfBegin]);
        let has_censuses = self.has(&[Kind::HeapProfSampleBegin, Kind::HeapBioProfSampleBegin]);
        let cause = match has_censuses {
            true => "its censuses are empty, as with a filter, or with -hb and -hr up to GHC 8.8",
            false => "the log ends before the first census",
        };
        let is_short = (has_begun && !has_censuses) || self.ends_within(FEW_CENSUSES);
        let flags = match (self.has_way("p"), is_short) {
            (true, true) => "-l -hc -i0",
            (true, false) => "-l -hc",
            (false, true) => "-l -hT -i0",
            (false, false) => "-l -hT",
        };
        let writer = self.writer.as_deref().unwrap_or_default();
        let aborts = NO_NONMOVING_CENSUS.iter().any(|it| writer.starts_with(it))
            && (self.command.iter()).any(|line| is_nonmoving(&line.flags));
        let refusal = "this GHC takes none with the non-moving collector, so leave that out";
        let can_race = self.has(&[Kind::ProfBegin]) && !self.has_way("thr");
        Lack {
            cause: has_begun.then_some(cause).or(aborts.then_some(refusal)),
            ghc: self.unless_declared(Kind::HeapProfBegin, "8.2"),
            build_flags: can_race.then_some("-threaded"),
            rts_flags: Some(flags),
            ..Lack::default()
        }
    }

    fn time_samples(&self) -> Lack {
        let has_begun = self.has(&[Kind::ProfBegin]);
        // Without `-threaded`, ticks and heap samples are written over each other.
        let build_flags = match (self.has_way("p"), self.has_way("thr")) {
            (false, false) => Some("-prof -fprof-auto -threaded"),
            (false, true) => Some("-prof -fprof-auto"),
            (true, false) if self.has(&[Kind::HeapProfBegin]) => Some("-threaded"),
            (true, _) => None,
        };
        Lack {
            cause: has_begun.then_some("the log ends before the first tick"),
            ghc: self.unless_declared(Kind::ProfBegin, "8.10"),
            build_flags,
            rts_flags: Some(if has_begun || self.ends_within(FEW_TICKS) {
                "-l -p -V0.0001"
            } else {
                "-l -p"
            }),
            ..Lack::default()
        }
    }

    fn ipe_data(&self) -> Lack {
        Lack {
            ghc: self.unless_declared(Kind::Ipe, "9.2"),
            build_flags: Some("-finfo-table-map"),
            rts_flags: Some("-l"),
            ..Lack::default()
        }
    }

    fn ends_within(&self, nanoseconds: u64) -> bool {
        self.has_ended && self.span.is_some_and(|(_, last)| last < nanoseconds)
    }

    fn unless_declared(&self, kind: Kind, ghc: &'static str) -> Option<&'static str> {
        (!self.declares(kind)).then_some(ghc)
    }

    /// Whether the runtime's name has this part, as `rts_thr_p` has `thr` and `p`.
    fn has_way(&self, way: &str) -> bool {
        (self.writer.iter()).any(|name| name.split('_').any(|part| part == way))
    }
}
