//! A report's times against each other, and against the log.

use crate::profile::comparison::Figure::Seconds;
use crate::profile::comparison::{Cases, Comparison};
use crate::profile::log::Log;
use crate::profile::read::stats::{Clock, Part, Reports, Stats};

/// The runtime reads its clocks for the total a moment after it does for the parts, and before
/// it posts its last events.
const MOMENT: f64 = 0.000_25;
/// From GHC 8.8 on, the log and the report time a collection with the same clock readings.
const GC_ERROR: f64 = 0.000_001;

const PROFILING: [Part; 2] = [Part::Retainers, Part::Census];

pub(crate) fn within_reports(reports: &Reports) -> Vec<Comparison> {
    let Reports {
        earlier,
        last,
        count,
    } = reports;
    if *count == 1 {
        return within_report(last);
    }
    let numbered = earlier.iter().zip(1..).chain([(last, *count)]);
    let comparisons = numbered.flat_map(|(stats, number)| {
        let comparisons = within_report(stats).into_iter();
        comparisons.map(move |comparison| comparison.note(format!("in report {number} of {count}")))
    });
    let note = format!(
        "the file has {count} reports; {} are checked by themselves, and only the last against other files",
        earlier.len() + 1
    );
    comparisons
        .chain([Comparison::of("earlier-reports", "earlier reports").note(note)])
        .collect()
}

fn within_report(stats: &Stats) -> Vec<Comparison> {
    let mut negative = Cases::default();
    for (clock, name) in [(Clock::Cpu, "CPU"), (Clock::Elapsed, "elapsed")] {
        for part in Part::all() {
            if let Some(time) = stats.time(part, clock).filter(|time| time.seconds < 0.0) {
                let restored = time.seconds + stats.sum(&PROFILING, clock).seconds;
                let cause = match part == Part::Mutator && restored >= 0.0 {
                    true => {
                        ", as when profiling time is subtracted from it twice (GHC ticket 15897)"
                    }
                    false => "",
                };
                let (part, time) = (part.name(), Seconds(time.seconds));
                negative.add(|| format!("{part} is negative: {time} of {name} time{cause}"));
            }
        }
    }
    vec![
        sum(
            stats,
            Clock::Cpu,
            Comparison::of("cpu-time-sum", "CPU time"),
        ),
        sum(
            stats,
            Clock::Elapsed,
            Comparison::of("elapsed-time-sum", "elapsed time"),
        ),
        Comparison::of("negative-time", "negative parts").without(negative),
    ]
}

fn sum(stats: &Stats, clock: Clock, comparison: Comparison) -> Comparison {
    let has = |part| stats.time(part, clock).is_some();
    let needed = [Part::Init, Part::Mutator, Part::Gc, Part::Exit, Part::Total];
    let missing: Vec<_> = needed
        .into_iter()
        .filter(|&part| !has(part))
        .map(Part::name)
        .collect();
    if !missing.is_empty() {
        return comparison.note(format!("the report lacks {}", missing.join(", ")));
    }
    if clock == Clock::Cpu && stats.is_nonmoving && !has(Part::ConcurrentGc) {
        return comparison.note("the report lacks the time of concurrent collection");
    }
    // Concurrent collection runs beside the other parts.
    let counts =
        |part| part != Part::Total && (part, clock) != (Part::ConcurrentGc, Clock::Elapsed);
    let parts: Vec<_> = Part::all()
        .filter(|&part| counts(part) && has(part))
        .collect();
    let (sum, total) = (stats.sum(&parts, clock), stats.sum(&[Part::Total], clock));
    let rounding = sum.rounding + total.rounding;
    let tolerance = [rounding + MOMENT, rounding].map(Seconds);
    let comparison = comparison.within(Seconds(sum.seconds), Seconds(total.seconds), tolerance);
    if !comparison.fails() {
        return comparison;
    }

    let term = |&part: &Part| {
        format!(
            "{} {}",
            part.name(),
            Seconds(stats.sum(&[part], clock).seconds)
        )
    };
    let terms: Vec<_> = parts.iter().map(term).collect();
    let comparison = comparison.note(format!(
        "the parts sum to {:.2} s of {:.2} s: {}",
        sum.seconds,
        total.seconds,
        terms.join(" + ")
    ));
    let excess = sum.seconds - total.seconds;
    let (verb, fault) = if excess > 0.0 {
        ("excess", "counted")
    } else {
        ("shortfall", "subtracted")
    };
    let suspects = [
        ("PROF", &PROFILING[1..]),
        ("RP", &PROFILING[..1]),
        ("RP + PROF", &PROFILING),
    ];
    let suspects = suspects.map(|(name, parts)| (name, stats.sum(parts, clock).seconds));
    let miss = |time: f64| (excess.abs() - time).abs();
    let fitting = suspects
        .into_iter()
        .filter(|&(_, time)| time > 0.0 && miss(time) <= rounding + MOMENT);
    let culprit = fitting.min_by(|one, two| miss(one.1).total_cmp(&miss(two.1)));
    match culprit {
        Some((name, _)) => comparison.note(format!(
            "the {verb} of {} equals {name}: profiling time was {fault} twice",
            Seconds(excess.abs())
        )),
        None if clock == Clock::Cpu
            && excess > 0.0
            && stats.sum(&[Part::Mutator], clock).seconds == 0.0 =>
        {
            comparison.note("the runtime prints a negative CPU time for MUT as zero")
        }
        None => comparison,
    }
}

pub(crate) fn against_log(log: &Log, stats: &Stats) -> Vec<Comparison> {
    let collector = &log.collector;
    let counts = [
        (
            "collections",
            "collections",
            collector.collections,
            stats.collections,
        ),
        (
            "bytes-allocated",
            "bytes allocated",
            collector.allocated(),
            stats.allocated,
        ),
        (
            "bytes-copied",
            "bytes copied",
            collector.copied,
            stats.copied,
        ),
    ];
    let lack = log.lacks_collections();
    let mut comparisons = Vec::from(counts.map(|(code, what, logged, reported)| {
        let comparison = Comparison::of(code, what);
        match (lack, reported) {
            (Some(lack), _) => comparison.note(lack),
            (None, Some(reported)) => comparison.exact(logged, reported),
            (None, None) => comparison.note("the report does not record them"),
        }
    }));
    let gc = Comparison::of("gc-time", "GC + RP + PROF, elapsed");
    let total = Comparison::of("total-time", "total, elapsed");
    comparisons.extend(match lack {
        Some(lack) => [gc.note(lack), total.note(lack)],
        None => [gc_time(log, stats, gc), total_time(log, stats, total)],
    });
    if stats.sum(&PROFILING, Clock::Elapsed).seconds > 0.0 {
        let apart = Comparison::of("profiling-time", "PROF alone");
        comparisons.push(
            apart.note(
                "the log cannot separate PROF from GC: a census is taken inside a collection",
            ),
        );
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
    let (one, two) = (Seconds(spans), Seconds(reported.seconds));
    let error = reported.rounding + GC_ERROR;
    // Without profiling libraries, GC includes the censuses and no report has these parts.
    let is_profiling = log.identifier.split('_').any(|way| way == "p");
    let is_left_out = !has(Part::Census) && (is_profiling || !has(Part::Total));
    if is_left_out && log.breakdown.is_some() && spans + error >= reported.seconds {
        let note = "the report leaves out RP and PROF, which the log cannot separate from GC";
        return comparison.showing(one, two).note(note);
    }
    comparison.within(
        one,
        two,
        [error, error + old_error(log, spans)].map(Seconds),
    )
}

fn total_time(log: &Log, stats: &Stats, comparison: Comparison) -> Comparison {
    let Some(total) = stats.time(Part::Total, Clock::Elapsed) else {
        return comparison.note("the report lacks Total");
    };
    let last = log.last_time as f64 / 1e9;
    // The total is taken during the shutdown that follows the last collection, however long that is.
    let shutdown = last - log.collector.last_end as f64 / 1e9;
    let tolerance = [MOMENT + old_error(log, last), shutdown.max(MOMENT)];
    let tolerance = tolerance.map(|bound| Seconds(bound + total.rounding));
    comparison.within(Seconds(last), Seconds(total.seconds), tolerance)
}

/// Before GHC 8.8 the two agree less well: 8.2.2 was measured 13 ms apart in 4 s.
fn old_error(log: &Log, seconds: f64) -> f64 {
    let is_old = ["GHC-7.", "GHC-8.0.", "GHC-8.2.", "GHC-8.4.", "GHC-8.6."];
    match is_old.iter().any(|name| log.identifier.starts_with(name)) {
        true => 0.002 + 0.05 * seconds,
        false => 0.0,
    }
}
