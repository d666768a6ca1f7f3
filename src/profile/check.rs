//! `evlog check` on a `.prof`, a `.hp` or a report: the comparisons within that one file.

use std::io::Read;

use anyhow::Result;

use super::censuses::Censuses;
use super::compare::{heap, ticks, time};
use super::comparison::Comparison;
use super::read::{Contents, read, unreadable};
use crate::io::words::counted;
use crate::report::Findings;
use crate::tools::check::Checked;

pub(crate) fn check(source: impl Read + Send + 'static) -> Result<Checked> {
    let mut checked = Checked {
        format: None,
        writer: None,
        sizes: None,
        events: 0,
        contents: None,
        findings: Findings::default(),
    };
    let compared = read(source).and_then(|(contents, _)| compare(contents, &mut checked));
    let comparisons = compared.or_else(|error| unreadable(error).map(|fault| vec![fault]))?;
    for finding in comparisons.iter().filter_map(Comparison::finding) {
        checked.findings.add(finding);
    }
    Ok(checked)
}

/// Makes the comparisons, and tells `checked` what the file holds.
fn compare(contents: Contents, checked: &mut Checked) -> Result<Vec<Comparison>> {
    let format = contents.format();
    let (comparisons, count, words) = match contents {
        Contents::Stats(reports) => {
            let words = counted(reports.count, "report") + " of statistics";
            (time::within_reports(&reports), reports.count, words)
        }
        Contents::Profile(profile) => {
            let count = profile.tree.nodes.len() as u64;
            let (stacks, ticks) = (
                counted(count, "stack"),
                counted(profile.total_ticks, "tick"),
            );
            let words = format!("a time profile of {stacks} and {ticks}");
            (ticks::within_profile(&profile), count, words)
        }
        Contents::Heap(file) => {
            let mut censuses = Censuses::new(file);
            let comparisons = heap::within_profile(&mut censuses)?;
            let totals = censuses.hp_totals;
            (
                comparisons,
                totals.censuses,
                format!("a heap profile of {totals}"),
            )
        }
        Contents::Retainers => (
            Vec::new(),
            0,
            "retainer sets, which have nothing to check".into(),
        ),
    };
    (checked.format, checked.events, checked.contents) = (Some(format), count, Some(words));
    Ok(comparisons)
}
