//! A `.prof` against itself, and against the log's ticks.

use std::collections::HashMap;

use super::summary;
use crate::profile::comparison::Figure::Count;
use crate::profile::comparison::{Cases, Comparison};
use crate::profile::log::Log;
use crate::profile::prof::{Profile, Shares};
use crate::profile::stacks::{self, Frame, Sampled, Stacks};
use crate::profile::tree::{LOGGED_FRAMES, Node, digest};

/// Shares are printed from binary fractions, so a half may round either way.
pub(super) const ROUNDING: f64 = Shares::ROUNDING + 1e-6;

pub(crate) fn within_profile(profile: &Profile) -> Vec<Comparison> {
    let mut comparisons = Vec::new();
    if profile.has_counts {
        let sum = |cost: fn(&Node) -> u64| {
            profile
                .tree
                .nodes
                .iter()
                .map(cost)
                .fold(0, u64::saturating_add)
        };
        comparisons.extend([
            Comparison::of("profile-ticks", "ticks")
                .exact(sum(|node| node.ticks), profile.total_ticks),
            Comparison::of("profile-bytes", "bytes")
                .exact(sum(|node| node.bytes), profile.total_bytes),
        ]);
    }
    comparisons.extend(
        profile
            .timing
            .map(|timing| summary::seconds(profile, timing)),
    );
    comparisons.extend(
        profile
            .summary
            .as_ref()
            .map(|rows| summary::rows(profile, rows)),
    );
    let inherited = Comparison::of("inherited-cost", "wrong shares");
    comparisons.push(match profile.is_text() {
        true => inherited.without(wrong_shares(profile)),
        false => inherited.note("a JSON profile records no inherited costs"),
    });
    comparisons
}

/// By node, whether a hidden cost centre may have called it. The hidden ones are children of MAIN,
/// so such rows start two deep, last until the next child of MAIN, and all inherit nothing.
fn orphans(profile: &Profile) -> Vec<bool> {
    let mut orphans = vec![false; profile.shares.len()];
    if profile.shows_all() {
        return orphans;
    }
    // The end of the rows, from this one on, that could all be orphans.
    let mut end = Some(orphans.len());
    for (index, share) in profile.shares.iter().enumerate().rev() {
        let depth = profile.indents[index].saturating_sub(profile.indents[0]);
        match (depth, end) {
            (0 | 1, _) => end = Some(index),
            _ if share.inherited != [0.0; 2] => end = None,
            (2, Some(last)) => {
                orphans[index..last].fill(true);
                end = Some(index);
            }
            _ => {}
        }
    }
    orphans
}

fn wrong_shares(profile: &Profile) -> Cases {
    let Profile { tree, shares, .. } = profile;
    // By node: the inherited shares of its children, and their number.
    let mut children = vec![([0.0; 2], 0.0); shares.len()];
    for (node, share) in tree.nodes.iter().zip(shares).skip(1) {
        let (sums, count) = &mut children[node.parent];
        *sums = [0, 1].map(|cost| sums[cost] + share.inherited[cost]);
        *count += 1.0;
    }
    let (orphans, mut wrong) = (orphans(profile), Cases::default());
    for (index, (node, share)) in tree.nodes.iter().zip(shares).enumerate() {
        let (sums, count) = children[index];
        let costs = [
            ("time", node.ticks, profile.total_ticks),
            ("allocation", node.bytes, profile.total_bytes),
        ];
        for (cost, (name, own, total)) in costs.into_iter().enumerate() {
            let (individual, inherited) = (share.individual[cost], share.inherited[cost]);
            if !orphans[index]
                && (individual + sums[cost] - inherited).abs() > ROUNDING * (2.0 + count)
            {
                wrong.add(|| {
                    format!(
                        "{} inherits {inherited:.1}% of {name}, but has {individual:.1}% itself and {:.1}% from its children",
                        tree.path(index),
                        sums[cost]
                    )
                });
            }
            let exact = 100.0 * own as f64 / total.max(1) as f64;
            if profile.has_counts && (exact - individual).abs() > ROUNDING {
                wrong.add(|| {
                    format!(
                        "{} has {individual:.1}% of {name}, but {own} of {total} is {exact:.1}%",
                        tree.path(index)
                    )
                });
            }
        }
    }
    wrong
}

pub(crate) fn against_log(log: &Log, profile: &Profile) -> Vec<Comparison> {
    let total = Comparison::of("ticks", "ticks");
    if !log.can_tick {
        return vec![total.note("GHC writes no ticks to the log up to 8.8")];
    }
    let interval = Comparison::of("tick-interval", "tick interval, in us");
    let interval = match (log.tick_interval, profile.timing) {
        (Some(logged), Some(timing)) => interval.exact(logged / 1000, timing.interval),
        (Some(_), None) => interval.note("the profile does not record it"),
        (None, _) if log.has_start && !log.ends_early() => interval
            .holds(false)
            .note("the log covers the whole run, but lacks PROF_BEGIN"),
        (None, _) => {
            return vec![
                total
                    .note("the log covers part of the run, and did not see the time profile begin"),
            ];
        }
    };
    let mut comparisons = vec![interval];
    if log.ends_early() {
        comparisons.push(total.note("the log ends before the run does"));
    } else {
        comparisons.extend(ticks(log, profile, total));
    }
    comparisons
}

fn ticks(log: &Log, profile: &Profile, total: Comparison) -> [Comparison; 2] {
    let shows_all = profile.shows_all();
    let mut counted = log.stacks.sampled();
    let all = stacks::total(&counted);
    let own = counted.iter().filter(|stack| !log.stacks.is_hidden(stack));
    let own: u64 = own.map(|stack| stack.ticks).sum();
    counted.retain(|stack| shows_all || !log.stacks.is_hidden(stack));
    let (logged, hidden) = (stacks::total(&counted), all - own);

    // The timer reads the running stack once for each file, and it may change in between.
    let strays = Count(10 + own / 10);
    let total = match shows_all {
        true => total.exact(logged, profile.total_ticks),
        false => total
            .within(Count(logged), Count(profile.total_ticks), [strays; 2])
            .note(format!(
                "without {hidden} on the runtime's own cost centres, which a text report hides"
            )),
    };
    let (moved, stacks) = moved_ticks(&log.stacks, &counted, profile);
    let by_stack = Comparison::of("ticks-by-stack", "ticks on other stacks");
    let mut by_stack = by_stack.within(Count(moved), Count(0), [Count(0), strays]);
    by_stack.figures[1] = None;
    [
        total,
        if by_stack.fails() {
            by_stack.listing(stacks)
        } else {
            by_stack
        },
    ]
}

#[derive(Default)]
struct Stack<'a> {
    logged: f64,
    reported: f64,
    rounding: f64,
    /// Its node in the profile.
    node: Option<usize>,
    sampled: Option<&'a Sampled<'a>>,
}

/// How many ticks would have to move for the trees to agree, and the stacks that differ most.
fn moved_ticks(log: &Stacks, counted: &[Sampled<'_>], profile: &Profile) -> (u64, Cases) {
    let mut stacks: HashMap<u64, Stack<'_>> = HashMap::new();
    let (tree, names) = (&profile.tree, profile.tree.names());
    for node in 0..tree.nodes.len() {
        let (ticks, rounding) = profile.ticks(node);
        if ticks > 0.0 || rounding > 0.0 {
            // Stacks that agree in the frames that the log keeps count as one.
            let frames = tree.frames(node).take(LOGGED_FRAMES);
            let key = Vec::from_iter(frames.map(|frame| names[tree.nodes[frame].centre]));
            let stack = stacks.entry(digest(key)).or_default();
            stack.reported += ticks;
            stack.rounding += rounding;
            stack.node.get_or_insert(node);
        }
    }
    for sampled in counted {
        let ids = sampled.ids.iter().rev();
        let key = Vec::from_iter(ids.map(|&id| log.named(Frame::Id(id)).name()));
        let stack = stacks.entry(digest(key)).or_default();
        stack.logged += sampled.ticks as f64;
        stack.sampled.get_or_insert(sampled);
    }

    let gap = |stack: &Stack<'_>| {
        ((stack.logged - stack.reported).abs() - stack.rounding - 1e-6).ceil() as u64
    };
    let mut stacks: Vec<_> = stacks
        .into_iter()
        .filter(|(_, stack)| gap(stack) > 0)
        .collect();
    stacks.sort_by_key(|(key, stack)| (!gap(stack), *key));
    let (mut sides, mut cases) = ([0u64; 2], Cases::default());
    for (_, stack) in stacks {
        let side = &mut sides[usize::from(stack.logged > stack.reported)];
        *side = side.saturating_add(gap(&stack));
        cases.add(|| {
            let path = stack.node.map(|node| tree.path(node));
            let path = path
                .or_else(|| Some(log.path(stack.sampled?)))
                .unwrap_or_default();
            format!(
                "{path}: {} in the log, {:.0} in the profile",
                stack.logged, stack.reported
            )
        });
    }
    (sides[0].max(sides[1]), cases)
}
