//! From GHC 10.1 on, a program can switch a class of events off and on with `setTraceFlag`.
//!
//! That leaves no mark in the log. So where it is possible, the rules that missing events can
//! break give one note in place of their warnings.

use crate::io::words::counted;
use crate::report::{Code, Finding, Findings};
use crate::spec::table::{Table, WriterSet};
use crate::tools::check::writer::Identity;

const CAN_SWITCH: &str = "ghc-10.1..";

const BROKEN_BY_A_GAP: [Code; 8] = [
    Code::CAPABILITY_BUSY,
    Code::STOP_WITHOUT_RUN,
    Code::THREAD_ON_TWO_CAPABILITIES,
    Code::UNPAIRED_GC,
    Code::RUN_DURING_GC,
    Code::OUTSIDE_GC,
    Code::UNKNOWN_TASK,
    Code::UNKNOWN_CAPABILITY,
];

pub(in crate::tools::check) fn excuse_gaps(identity: &Identity, findings: &mut Findings) {
    let is_gap = |finding: &Finding| BROKEN_BY_A_GAP.contains(&finding.code);
    let gaps = Vec::from_iter(findings.iter().filter(|it| is_gap(it)));
    let Some(first) = gaps.first().filter(|_| can_switch(identity)) else {
        return;
    };
    let count = counted(gaps.iter().map(|gap| gap.count).sum::<u64>(), "such gap");
    let message = format!("events are missing: {}", first.message);
    let note = Finding::new(Code::TRACING_GAP, first.offset, message);
    findings.add(note.note(format!("the log has {count}")));
    findings.retain(|finding| !is_gap(finding));
}

/// A runtime that starts with every class off does not name itself, and then its header decides.
fn can_switch(identity: &Identity) -> bool {
    let writers = match (&identity.identifier, &identity.sizes) {
        (Some(name), _) => Vec::from_iter(name.split(' ').next().and_then(|it| it.parse().ok())),
        (None, Some(sizes)) => Table::current().writers_fitting(sizes),
        (None, None) => Vec::new(),
    };
    let able = WriterSet::try_from(CAN_SWITCH.to_owned()).expect("the range is a valid constant");
    writers.into_iter().any(|writer| able.contains(writer))
}
