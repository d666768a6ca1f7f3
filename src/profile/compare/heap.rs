//! Sums up how the `.hp` compares with itself and with the log.

use crate::io::words::{counted, grouped};
use crate::profile::censuses::{CPU_CLOCK_STEP, Censuses};
use crate::profile::comparison::Comparison;
use crate::profile::comparison::Figure::{Count, Seconds};
use crate::profile::log::Log;
use crate::report::Code;

/// A running thread seldom gets less than one part in so many of a processor.
const STARVED: f64 = 20.0;

/// Reads the file to its end, so it comes after [`against_log`]. It fails if the file is malformed.
pub(crate) fn within_profile(heap: &mut Censuses) -> anyhow::Result<Vec<Comparison>> {
    while heap.take_census().is_some() {}
    heap.failure.take().map_or(Ok(()), Err)?;
    let file = &mut heap.file;
    let is_only_last = file.is_whole && file.has_fallen && file.out_of_order.count == 1;
    let order = Comparison::checking(Code::SAMPLE_ORDER, "samples out of order");
    let order = order.expect_none(std::mem::take(&mut file.out_of_order));
    let order = order.or_else(None, || match is_only_last {
        true => "time falls at the last sample, which GHC before 9.0 times in another way".into(),
        false => {
            "GHC can subtract the wrong time for collections: in 8.2 (ticket 14257), and with \
             several capabilities. A forked child also writes its own times to its parent's file"
                .into()
        }
    });
    Ok(file.faults().chain([order]).collect())
}

pub(crate) fn against_log(log: &Log, heap: &mut Censuses) -> Vec<Comparison> {
    let mut censuses = Comparison::of("censuses", "censuses");
    if log.breakdown.is_none() {
        return vec![if !log.can_take_census {
            censuses.note("the log's writer records no censuses")
        } else if log.covers_whole_run() {
            censuses.contradicts("the log covers the whole run, but lacks HEAP_PROF_BEGIN")
        } else {
            censuses.note("the log covers part of the run, and did not see the heap profile begin")
        }];
    }
    if log.ends_early() {
        censuses =
            censuses.note("the log ends before the run does, so only its whole censuses count");
    } else {
        heap.end_census();
        while heap.report_lost_census() {}
    }
    if heap.surplus > 0 && !heap.file.is_whole {
        let more = grouped(heap.surplus);
        censuses = censuses.note(format!("the .hp is cut short; the log has {more} more"));
    } else {
        heap.log_totals.censuses += heap.surplus;
    }
    let (logged, hp) = (&heap.log_totals, &heap.hp_totals);
    let censuses = censuses.exact(logged.censuses, hp.censuses);
    let bands = Comparison::of("bands", "bands").showing(Count(logged.bands), Count(hp.bands));
    let bands = match heap.lacks_bands {
        true => bands.note("GHC writes no bands of -hb and -hr to the log up to 8.8"),
        false => bands.expect_none(std::mem::take(&mut heap.differences)),
    };
    vec![censuses, bands, times(log, heap)]
}

/// The file counts CPU time and the log elapsed time. A program may wait for any time, but cannot
/// use more than all its threads.
fn times(log: &Log, heap: &Censuses) -> Comparison {
    let comparison = Comparison::of("census-times", "time of a census");
    let Some(busiest) = heap
        .busiest
        .filter(|_| log.has_start && log.capabilities > 0)
    else {
        return comparison.note("the log lacks its start, its capabilities or a census");
    };
    // A safe foreign call has a task and no capability. The I/O and timer managers only wait.
    let callers = log.tasks.saturating_sub(log.capabilities).saturating_sub(1);
    let threads = log.capabilities.max(callers);
    let (logged, printed) = (Seconds(busiest.elapsed), Seconds(busiest.cpu));
    let others = f64::from(threads - 1) * busiest.elapsed;
    let tolerance = [others + heap.start_up + CPU_CLOCK_STEP, busiest.elapsed];
    let comparison = comparison.within(logged, printed, tolerance.map(Seconds));
    let comparison = comparison.or_else(Some(busiest.line), || {
        let threads = counted(threads as usize, "thread");
        format!(
            "the .hp gives {printed} of CPU time, which {threads} cannot use in {logged}, unless \
             foreign code ran threads of its own"
        )
    });
    let (file, running) = (&heap.file, log.running as f64 / 1e9);
    let is_known = log.covers_whole_run() && !log.damage.has_errors() && file.is_whole;
    if is_known && !file.has_fallen && running > (STARVED * file.time).max(3.0 * CPU_CLOCK_STEP) {
        let (cpu, running) = (Seconds(file.time), Seconds(running));
        return comparison.warns(format!(
            "the .hp ends at {cpu} of CPU time, but the log's threads ran for {running}: its times \
             are too small, unless the machine was busy or an unsafe foreign call waited"
        ));
    }
    comparison
}
