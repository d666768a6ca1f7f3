//! Compares the times of a `+RTS -s` report with each other, and its figures with the log.

use crate::profile::comparison::Figure::Seconds;
use crate::profile::comparison::{Cases, Comparison};
use crate::profile::log::Log;
use crate::profile::read::stats::{Clock, Part, Reports, Stats};
use crate::report::Code;

/// The runtime reads its clocks for the total a moment after it does for the parts, and before
/// it posts its last events.
const CLOCK_LAG: f64 = 0.000_25;
/// From GHC 8.8 on, the log and the report time a collection with the same clock readings.
const GC_ERROR: f64 = 0.000_001;

const TICKET_15897: &str =
    ", as when profiling time is subtracted from it twice (GHC ticket 15897)";

const PROFILING: [Part; 2] = [Part::Retainers, Part::Census];

pub(crate) fn within_reports(reports: &Reports) -> Vec<Comparison> {
    let (count, checked) = (reports.count, reports.kept.len());
    if count == 1 {
        return within_report(&reports.kept[0]);
    }
    let mut comparisons = Vec::new();
    for (stats, number) in reports.kept.iter().zip((1..checked as u64).chain([count])) {
        let locate = |found: Comparison| found.note(format!("in report {number} of {count}"));
        comparisons.extend(within_report(stats).into_iter().map(locate));
    }
    let note = format!(
        "the file has {count} reports; {checked} are checked by themselves, \
         and only the last against other files"
    );
    comparisons.push(Comparison::of("earlier-reports", "earlier reports").note(note));
    comparisons
}

fn within_report(stats: &Stats) -> Vec<Comparison> {
    let mut negative = Cases::default();
    for (clock, name) in [(Clock::Cpu, "CPU"), (Clock::Elapsed, "elapsed")] {
        for part in Part::all() {
            if let Some(time) = stats.time(part, clock).filter(|time| time.value < 0.0) {
                let restored = time.value + stats.sum(&PROFILING, clock).value;
                let is_ticket = part == Part::Mutator && restored >= 0.0;
                let cause = if is_ticket { TICKET_15897 } else { "" };
                let (line, part, time) =
                    (stats.line(part, clock), part.name(), Seconds(time.value));
                negative.add_at(line, || {
                    format!("{part} is negative: {time} of {name} time{cause}")
                });
            }
        }
    }
    let mut comparisons = vec![
        sum_of_parts(stats, Clock::Cpu),
        sum_of_parts(stats, Clock::Elapsed),
        Comparison::checking(Code::NEGATIVE_TIME, "negative parts").expect_none(negative),
    ];
    if !stats.is_finished() {
        let cause = "the report is cut short";
        comparisons.push(Comparison::fault(
            Code::UNFINISHED_TEXT,
            stats.last_line,
            cause,
        ));
    }
    comparisons
}

fn sum_of_parts(stats: &Stats, clock: Clock) -> Comparison {
    let comparison = match clock {
        Clock::Cpu => Comparison::checking(Code::CPU_TIME_SUM, "CPU time"),
        Clock::Elapsed => Comparison::checking(Code::ELAPSED_TIME_SUM, "elapsed time"),
    };
    let has = |part| stats.time(part, clock).is_some();
    let needed = [Part::Init, Part::Mutator, Part::Gc, Part::Exit, Part::Total];
    let missing = needed.into_iter().filter(|&part| !has(part));
    let missing: Vec<_> = missing.map(Part::name).collect();
    if !missing.is_empty() {
        return comparison.note(format!("the report lacks {}", missing.join(", ")));
    }
    if clock == Clock::Cpu && stats.is_nonmoving && !has(Part::ConcurrentGc) {
        return comparison.note("the report lacks the time of concurrent collection");
    }
    // Concurrent collection runs beside the other parts.
    let counts =
        |part| part != Part::Total && (part, clock) != (Part::ConcurrentGc, Clock::Elapsed);
    let parts = Vec::from_iter(Part::all().filter(|&part| counts(part) && has(part)));
    let (sum, total) = (stats.sum(&parts, clock), stats.sum(&[Part::Total], clock));
    let rounding = sum.rounding + total.rounding;
    let tolerance = [rounding + CLOCK_LAG, rounding].map(Seconds);
    let (sum, total) = (sum.value, total.value);
    let comparison = comparison.within(Seconds(sum), Seconds(total), tolerance);
    let comparison = comparison.or_else(Some(stats.line(Part::Total, clock)), || {
        let time = |part| Seconds(stats.sum(&[part], clock).value);
        let term = |&part: &Part| format!("{} {}", part.name(), time(part));
        let terms = parts.iter().map(term).collect::<Vec<_>>().join(" + ");
        format!("the parts sum to {sum:.2} s of {total:.2} s: {terms}")
    });
    match known_cause(stats, clock, sum - total, rounding + CLOCK_LAG) {
        Some(cause) if comparison.fails() => comparison.note(cause),
        _ => comparison,
    }
}

/// The known bug that makes the parts exceed the total by about `excess`, if there is one.
fn known_cause(stats: &Stats, clock: Clock, excess: f64, tolerance: f64) -> Option<String> {
    let time = |parts: &[Part]| stats.sum(parts, clock).value;
    let suspects = [
        ("PROF", time(&[Part::Census])),
        ("RP", time(&[Part::Retainers])),
        ("RP + PROF", time(&PROFILING)),
    ];
    let miss = |time: f64| (excess.abs() - time).abs();
    let closest = (suspects.into_iter())
        .filter(|&(_, time)| time > 0.0 && miss(time) <= tolerance)
        .min_by(|one, two| miss(one.1).total_cmp(&miss(two.1)));
    let Some((name, _)) = closest else {
        let was_negative = clock == Clock::Cpu && excess > 0.0 && time(&[Part::Mutator]) == 0.0;
        let cause = "the runtime prints a negative CPU time for MUT as zero";
        return was_negative.then(|| cause.into());
    };
    let (what, fault) = match excess > 0.0 {
        true => ("excess", "counted"),
        false => ("shortfall", "subtracted"),
    };
    let size = Seconds(excess.abs());
    Some(format!(
        "the {what} of {size} equals {name}: profiling time was {fault} twice"
    ))
}

pub(crate) fn against_log(log: &Log, stats: &Stats) -> Vec<Comparison> {
    let (collector, lack) = (&log.collector, log.lacks_collections());
    let count = |comparison: Comparison, logged, reported| match (lack, reported) {
        (Some(lack), _) => comparison.note(lack),
        (None, Some(reported)) => comparison.exact(logged, reported),
        (None, None) => comparison.note("the report does not record them"),
    };
    let collections = Comparison::of("collections", "collections");
    let allocated = Comparison::of("bytes-allocated", "bytes allocated");
    let copied = Comparison::of("bytes-copied", "bytes copied");
    let mut comparisons = vec![
        count(collections, collector.collections, stats.collections),
        count(allocated, collector.allocated(), stats.allocated),
        count(copied, collector.copied, stats.copied),
    ];
    let gc = Comparison::of("gc-time", "GC + RP + PROF, elapsed");
    let total = Comparison::of("total-time", "total, elapsed");
    comparisons.extend(match lack {
        Some(lack) => [gc.note(lack), total.note(lack)],
        None => [gc_time(log, stats, gc), total_time(log, stats, total)],
    });
    if stats.sum(&PROFILING, Clock::Elapsed).value > 0.0 {
        let note = "the log cannot separate PROF from GC: a census is taken inside a collection";
        comparisons.push(Comparison::of("profiling-time", "PROF alone").note(note));
    }
    comparisons
}

fn gc_time(log: &Log, stats: &Stats, comparison: Comparison) -> Comparison {
    let has = |part| stats.time(part, Clock::Elapsed).is_some();
    if !has(Part::Gc) {
        return comparison.note("the report lacks GC");
    }
    let spans = log.collector.nanoseconds as f64 / 1e9;
    let reported = stats.sum(&[Part::Gc, Part::Retainers, Part::Census], Clock::Elapsed);
    let (one, two) = (Seconds(spans), Seconds(reported.value));
    let error = reported.rounding + GC_ERROR;
    // Without profiling libraries, GC includes the censuses and no report has these parts.
    let is_profiling = log.identifier.split('_').any(|way| way == "p");
    let is_left_out = !has(Part::Census) && (is_profiling || !has(Part::Total));
    if is_left_out && log.breakdown.is_some() && spans + error >= reported.value {
        let note = "the report leaves out RP and PROF, which the log cannot separate from GC";
        return comparison.showing(one, two).note(note);
    }
    let tolerance = [error, error + error_before_8_8(log, spans)];
    comparison.within(one, two, tolerance.map(Seconds))
}

fn total_time(log: &Log, stats: &Stats, comparison: Comparison) -> Comparison {
    let Some(total) = stats.time(Part::Total, Clock::Elapsed) else {
        return comparison.note("the report lacks Total");
    };
    let last = log.last_time as f64 / 1e9;
    // The total is taken at some point of the shutdown that follows the last collection.
    let shutdown = last - log.collector.last_end as f64 / 1e9;
    let tolerance = [
        CLOCK_LAG + error_before_8_8(log, last),
        shutdown.max(CLOCK_LAG),
    ];
    let tolerance = tolerance.map(|bound| Seconds(bound + total.rounding));
    comparison.within(Seconds(last), Seconds(total.value), tolerance)
}

/// Before GHC 8.8 the two agree less well: 8.2.2 was measured 13 ms apart in 4 s.
fn error_before_8_8(log: &Log, seconds: f64) -> f64 {
    let is_old = ["GHC-7.", "GHC-8.0.", "GHC-8.2.", "GHC-8.4.", "GHC-8.6."];
    match is_old.iter().any(|name| log.identifier.starts_with(name)) {
        true => 0.002 + 0.05 * seconds,
        false => 0.0,
    }
}
