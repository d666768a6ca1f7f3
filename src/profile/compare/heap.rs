//! Sums up how the `.hp` compares with the log. Each function fails if the file is malformed.

use anyhow::Result;

use crate::io::words::grouped;
use crate::profile::censuses::Censuses;
use crate::profile::comparison::Comparison;
use crate::profile::comparison::Figure::Count;
use crate::profile::log::Log;

/// Without a log, it only reads the file to its end and says how much it has.
pub(crate) fn alone(mut heap: Censuses) -> Result<Vec<Comparison>> {
    while heap.take_census().is_some() {}
    let [censuses, bands] = [heap.hp_totals.censuses, heap.hp_totals.bands].map(grouped);
    let mut note =
        format!("there is no log of this run; the file has {censuses} censuses and {bands} bands");
    if !heap.file.is_whole {
        note += ", and is cut short";
    }
    let censuses = Comparison::of("censuses", "censuses").note(note);
    heap.failure.map_or(Ok(vec![censuses]), Err)
}

pub(crate) fn against_log(log: &Log, mut heap: Censuses) -> Result<Vec<Comparison>> {
    let mut censuses = Comparison::of("censuses", "censuses");
    if log.breakdown.is_none() {
        alone(heap)?;
        return Ok(vec![if !log.can_take_census {
            censuses.note("the log's writer records no censuses")
        } else if log.covers_whole_run() {
            censuses.contradicts("the log covers the whole run, but lacks HEAP_PROF_BEGIN")
        } else {
            censuses.note("the log covers part of the run, and did not see the heap profile begin")
        }]);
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
    let (logged, hp) = (heap.log_totals, heap.hp_totals);
    let censuses = censuses.exact(logged.censuses, hp.censuses);
    let bands = Comparison::of("bands", "bands").showing(Count(logged.bands), Count(hp.bands));
    let bands = match heap.lacks_bands {
        true => bands.note("GHC writes no bands of -hb and -hr to the log up to 8.8"),
        false => bands.expect_none(heap.differences),
    };
    heap.failure.map_or(Ok(vec![censuses, bands]), Err)
}
