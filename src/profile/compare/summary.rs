//! Compares the total time and the summary at the top of a `.prof` with its tree.

use std::collections::{HashMap, HashSet};

use crate::profile::comparison::Figure::Seconds;
use crate::profile::comparison::{Cases, Comparison};
use crate::profile::prof::{Profile, Shares, SummaryRow, Timing};
use crate::profile::tree::Centre;

/// The summary leaves out a cost centre that has at most this share of both costs.
const THRESHOLD: f64 = 1.0;

/// The total time is the ticks times their interval, shared among the capabilities.
pub(super) fn seconds(profile: &Profile, timing: Timing) -> Comparison {
    let (ticks, printed) = (profile.total_ticks as f64, timing.seconds);
    let all = ticks * timing.interval as f64 / 1e6;
    let mut capabilities = timing.capabilities.max(1) as f64;
    if !profile.is_text() {
        // The fewest that the printed time allows.
        capabilities = capabilities.max((all / (printed.value + printed.rounding) - 1e-6).ceil());
    }
    // The interval is cut to whole microseconds.
    let below = printed.rounding + ticks / 1e6 / capabilities;
    let tolerance = [below, printed.rounding].map(Seconds);
    let (computed, printed) = (Seconds(all / capabilities), Seconds(printed.value));
    Comparison::of("profile-time", "time").within(computed, printed, tolerance)
}

/// The sum of the rows that name one cost centre.
#[derive(Clone, Copy, Default)]
struct Sum {
    rows: u32,
    shares: [f64; 2],
    counts: [u64; 2],
}

impl Sum {
    fn add(&mut self, shares: [f64; 2], counts: [u64; 2]) {
        self.rows += 1;
        self.shares = [0, 1].map(|cost| self.shares[cost] + shares[cost]);
        self.counts = [0, 1].map(|cost| self.counts[cost].saturating_add(counts[cost]));
    }
}

pub(super) fn rows(profile: &Profile, summary: &[SummaryRow]) -> Comparison {
    let mut sums: HashMap<&Centre, [Sum; 2]> = HashMap::new();
    for row in summary {
        sums.entry(&row.centre).or_default()[0].add(row.shares, row.counts);
    }
    let tree = &profile.tree;
    for (index, (node, share)) in tree.nodes.iter().zip(&profile.shares).enumerate() {
        sums.entry(tree.centre(index)).or_default()[1]
            .add(share.individual, [node.ticks, node.bytes]);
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
        let costs = [
            ("time", "ticks", profile.total_ticks),
            ("allocation", "bytes", profile.total_bytes),
        ];
        for (cost, (name, unit, total)) in costs.into_iter().enumerate() {
            let [one, two] = [listed, stacks].map(|sum| sum.shares[cost]);
            let [own, counted] = [listed, stacks].map(|sum| sum.counts[cost]);
            if !(-rounding..=rounding + unlisted).contains(&(two - one)) {
                wrong.add(|| {
                    format!(
                        "{centre} has {one:.1}% of {name} in the summary, but {two:.1}% in the tree"
                    )
                });
            } else if own > counted || (counted - own) as f64 > unlisted * total as f64 / 100.0 {
                wrong.add(|| {
                    format!("{centre} has {own} {unit} in the summary, but {counted} in the tree")
                });
            }
        }
    }
    Comparison::of("profile-summary", "wrong in the summary").expect_none(wrong)
}
