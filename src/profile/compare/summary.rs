//! Compares the total time and the summary at the top of a `.prof` with its tree.

use std::collections::{HashMap, HashSet};

use crate::profile::comparison::Figure::Seconds;
use crate::profile::comparison::{Cases, Comparison};
use crate::profile::prof::{Profile, Shares, SummaryRow, Timing};
use crate::profile::tree::Centre;
use crate::report::Code;

/// The summary leaves out a cost centre that has at most this share of both costs.
const THRESHOLD: f64 = 1.0;

/// JSON gives the capabilities at the start of the run. So many are tried as those at its end;
/// with more, nearly any time would pass for an overflow.
const ADDED_CAPABILITIES: u64 = 64;

/// The total time is the ticks times their interval, shared among the capabilities.
pub(super) fn seconds(profile: &Profile, timing: Timing) -> Comparison {
    let (ticks, printed) = (profile.total_ticks as f64, timing.seconds);
    let all = ticks * timing.interval as f64 / 1e6;
    let divided_by = |divisor: f64| {
        // The interval is cut to whole microseconds.
        let below = printed.rounding + ticks / 1e6 / divisor;
        let tolerance = [below, printed.rounding].map(Seconds);
        let comparison = Comparison::checking(Code::PROFILE_TIME, "time");
        comparison.within(Seconds(all / divisor), Seconds(printed.value), tolerance)
    };
    let given = timing.capabilities.max(1);
    let (mut capabilities, mut most) = (given as f64, given);
    if !timing.are_final {
        // The fewest that the printed time allows.
        capabilities = capabilities.max((all / (printed.value + printed.rounding) - 1e-6).ceil());
        most = most.max(ADDED_CAPABILITIES);
    }
    let comparison = divided_by(capabilities);
    // The runtime multiplies the capabilities by the nanoseconds of a second in 32 bits.
    let wrapped = |count: u64| f64::from((count as u32).wrapping_mul(1_000_000_000)) / 1e9;
    let overflows = |&count: &u64| wrapped(count) > 0.0 && !divided_by(wrapped(count)).fails();
    let (line, printed) = (Some(timing.line), printed.value);
    match (given..=most).find(overflows) {
        Some(count) if comparison.fails() => {
            let truth = all / count as f64;
            let added = if count > given {
                ", if the program raised them to that"
            } else {
                ""
            };
            let cause = format!(
                "{printed:.2} s is printed for a true time of {truth:.2} s: a known deviation \
                 of GHC, whose divisor overflows 32 bits with {count} capabilities{added}"
            );
            divided_by(count as f64).has_fault(Code::TOTAL_TIME_OVERFLOW, line, cause)
        }
        _ => comparison.or_else(line, || {
            let truth = all / capabilities;
            format!("the total time is {printed:.2} s, but its ticks make {truth:.2} s")
        }),
    }
}

/// The sum of the rows that name one cost centre.
#[derive(Clone, Copy, Default)]
struct Sum {
    rows: u32,
    shares: [f64; 2],
    counts: [u64; 2],
    /// Of the first row.
    line: Option<u64>,
}

impl Sum {
    fn add(&mut self, shares: [f64; 2], counts: [u64; 2], line: u64) {
        self.line.get_or_insert(line);
        self.rows += 1;
        self.shares = [0, 1].map(|cost| self.shares[cost] + shares[cost]);
        self.counts = [0, 1].map(|cost| self.counts[cost].saturating_add(counts[cost]));
    }
}

pub(super) fn rows(profile: &Profile, summary: &[SummaryRow]) -> Comparison {
    let mut sums: HashMap<&Centre, [Sum; 2]> = HashMap::new();
    for row in summary {
        sums.entry(&row.centre).or_default()[0].add(row.shares, row.counts, row.line);
    }
    let tree = &profile.tree;
    for (index, (node, share)) in tree.nodes.iter().zip(&profile.shares).enumerate() {
        sums.entry(tree.centre(index)).or_default()[1].add(
            share.individual,
            [node.ticks, node.bytes],
            share.line,
        );
    }
    let (mut seen, mut wrong) = (HashSet::new(), Cases::default());
    let centres = summary.iter().map(|row| &row.centre).chain(&tree.centres);
    for centre in centres.filter(|&centre| seen.insert(centre)) {
        let [listed, stacks] = sums[centre];
        // The summary hides some of the runtime's own, wherever they are.
        if listed.rows == 0 && centre.is_built_in() {
            continue;
        }
        // Generated code has cost centres that look alike, so each further stack may be of one
        // that the summary leaves out.
        let unlisted = THRESHOLD * f64::from(stacks.rows.saturating_sub(listed.rows));
        let rounding = Shares::TOLERANCE * f64::from(listed.rows + stacks.rows);
        let line = listed.line.or(stacks.line);
        let costs = [
            ("time", "ticks", profile.total_ticks),
            ("allocation", "bytes", profile.total_bytes),
        ];
        for (cost, (name, unit, total)) in costs.into_iter().enumerate() {
            let [one, two] = [listed, stacks].map(|sum| sum.shares[cost]);
            let [own, counted] = [listed, stacks].map(|sum| sum.counts[cost]);
            let fits = |own: u64| {
                own <= counted && (counted - own) as f64 <= unlisted * total as f64 / 100.0
            };
            // Up to GHC 6.12, the summary's "bytes" are words.
            let units: &[u64] = match profile.is_before_7_4 && unit == "bytes" {
                true => &[1, 4, 8],
                false => &[1],
            };
            if !(-rounding..=rounding + unlisted).contains(&(two - one)) {
                wrong.add_at(line, || {
                    format!(
                        "{centre} has {one:.1}% of {name} in the summary, but {two:.1}% in the tree"
                    )
                });
            } else if !units.iter().any(|&size| fits(own.saturating_mul(size))) {
                wrong.add_at(line, || {
                    format!("{centre} has {own} {unit} in the summary, but {counted} in the tree")
                });
            }
        }
    }
    Comparison::checking(Code::PROFILE_SUMMARY, "wrong in the summary").expect_none(wrong)
}
