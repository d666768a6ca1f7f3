//! Compares a `.prof` with itself, and with the log's ticks.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::summary;
use crate::io::words::grouped;
use crate::profile::comparison::Figure::Count;
use crate::profile::comparison::{Cases, Comparison};
use crate::profile::log::Log;
use crate::profile::prof::{Profile, Shares};
use crate::profile::rounded::Rounded;
use crate::profile::stacks::{self, Frame, Sampled, Stacks};
use crate::profile::tree::{LOGGED_FRAMES, Node, digest};
use crate::report::Code;

pub(crate) fn within_profile(profile: &Profile) -> Vec<Comparison> {
    let mut comparisons = profile.faults.clone();
    if profile.has_counts {
        let against_total = |code, unit, count: fn(&Node) -> u64, total, line| {
            let sum = profile
                .tree
                .nodes
                .iter()
                .map(count)
                .fold(0, u64::saturating_add);
            Comparison::checking(code, unit)
                .exact(sum, total)
                .or_else(line, || {
                    let cause = cut_if(profile.is_text() && sum < total);
                    let [sum, total] = [sum, total].map(grouped);
                    format!("the total is {total} {unit}, but the stacks have {sum}{cause}")
                })
        };
        let (ticks, bytes, lines) = (
            profile.total_ticks,
            profile.total_bytes,
            profile.total_lines,
        );
        comparisons.extend([
            against_total(
                Code::PROFILE_TICKS,
                "ticks",
                |node| node.ticks,
                ticks,
                lines[0],
            ),
            against_total(
                Code::PROFILE_BYTES,
                "bytes",
                |node| node.bytes,
                bytes,
                lines[1],
            ),
        ]);
    }
    if let Some(timing) = profile.timing {
        comparisons.push(summary::seconds(profile, timing));
    }
    if let Some(rows) = &profile.summary {
        comparisons.push(summary::rows(profile, rows));
    }
    let inherited = Comparison::checking(Code::INHERITED_COST, "wrong shares");
    comparisons.push(match profile.is_text() {
        true => inherited.expect_none(wrong_shares(profile)),
        false => inherited.note("a JSON profile records no inherited costs"),
    });
    comparisons
}

/// A file that is cut between two rows shows it only by the costs that it lacks.
fn cut_if(lacks_costs: bool) -> &'static str {
    if lacks_costs {
        "; is the file cut short?"
    } else {
        ""
    }
}

/// For each node, whether it may be an orphan: one whose caller is a cost centre that the report
/// hides, such as SYSTEM. Those are children of MAIN, so orphans start two levels deep and go on
/// until the next child of MAIN. The runtime prints all their inherited shares as zero.
fn orphans(profile: &Profile) -> Vec<bool> {
    let mut orphans = vec![false; profile.shares.len()];
    if profile.shows_all() {
        return orphans;
    }
    // The end of the rows, from this one on, that could all be orphans.
    let mut end = Some(orphans.len());
    for (index, share) in profile.shares.iter().enumerate().rev() {
        let depth = share.indent.saturating_sub(profile.shares[0].indent);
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
            let (path, of_children) = (|| tree.path(index), sums[cost]);
            let error = (individual + of_children - inherited).abs();
            if !orphans[index] && error > Shares::TOLERANCE * (2.0 + count) {
                wrong.add_at(share.line, || {
                    let is_open = index == 0 || tree.frames(shares.len() - 1).any(|it| it == index);
                    let cause = cut_if(is_open && individual + of_children < inherited);
                    format!(
                        "{} inherits {inherited:.1}% of {name}, but has {individual:.1}% itself \
                         and {of_children:.1}% from its children{cause}",
                        path()
                    )
                });
            }
            let exact = 100.0 * own as f64 / total.max(1) as f64;
            if profile.has_counts && (exact - individual).abs() > Shares::TOLERANCE {
                wrong.add_at(share.line, || {
                    let truth = format!("{own} of {total} is {exact:.1}%");
                    format!("{} has {individual:.1}% of {name}, but {truth}", path())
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
        (None, _) if log.covers_whole_run() => {
            interval.contradicts("the log covers the whole run, but lacks PROF_BEGIN")
        }
        (None, _) => {
            let note = "the log covers part of the run, and did not see the time profile begin";
            return vec![total.note(note)];
        }
    };
    if log.ends_early() {
        return vec![interval, total.note("the log ends before the run does")];
    }

    let (shows_all, mut counted) = (profile.shows_all(), log.stacks.sampled());
    let hidden = counted.iter().filter(|stack| log.stacks.is_hidden(stack));
    let hidden: u64 = hidden.map(|stack| stack.ticks).sum();
    // The timer reads the running stack once for each file, and it may change in between.
    let tolerance = Count(10 + (stacks::total(&counted) - hidden) / 10);
    counted.retain(|stack| shows_all || !log.stacks.is_hidden(stack));
    let logged = stacks::total(&counted);
    let total = match shows_all {
        true => total.exact(logged, profile.total_ticks),
        false => total
            .within(Count(logged), Count(profile.total_ticks), [tolerance; 2])
            .note(format!(
                "without {hidden} on the runtime's own cost centres, which a text report hides"
            )),
    };

    let (moved, stacks) = moved_ticks(&log.stacks, &counted, profile);
    let by_stack = Comparison::of("ticks-by-stack", "ticks on other stacks");
    let mut by_stack = by_stack.within(Count(moved), Count(0), [Count(0), tolerance]);
    by_stack.figures[1] = None;
    if by_stack.fails() {
        by_stack = by_stack.listing(stacks);
    }
    vec![interval, total, by_stack]
}

/// The ticks of one stack in the log and in the profile.
#[derive(Default)]
struct Stack<'a> {
    logged: f64,
    reported: Rounded,
    /// Where its name comes from: its node in the profile, or else the log.
    node: Option<usize>,
    sampled: Option<&'a Sampled<'a>>,
}

impl Stack<'_> {
    /// The difference that rounding does not explain.
    fn gap(&self) -> u64 {
        ((self.logged - self.reported.value).abs() - self.reported.rounding - 1e-6).ceil() as u64
    }
}

/// How many ticks would have to move for the trees to agree, and the stacks that differ most.
fn moved_ticks(log: &Stacks, counted: &[Sampled<'_>], profile: &Profile) -> (u64, Cases) {
    let mut stacks: HashMap<u64, Stack<'_>> = HashMap::new();
    let (tree, names) = (&profile.tree, profile.tree.names());
    for node in 0..tree.nodes.len() {
        let ticks = profile.ticks(node);
        if ticks.value > 0.0 || ticks.rounding > 0.0 {
            // Stacks that agree in the frames that the log keeps count as one.
            let frames = tree.frames(node).take(LOGGED_FRAMES);
            let key = Vec::from_iter(frames.map(|frame| names[tree.nodes[frame].centre]));
            let stack = stacks.entry(digest(key)).or_default();
            stack.reported = stack.reported + ticks;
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

    stacks.retain(|_, stack| stack.gap() > 0);
    let mut stacks = Vec::from_iter(stacks);
    stacks.sort_by_key(|(key, stack)| (Reverse(stack.gap()), *key));
    let (mut sides, mut cases) = ([0u64; 2], Cases::default());
    for (_, stack) in stacks {
        let (logged, reported) = (stack.logged, stack.reported.value);
        let side = &mut sides[usize::from(logged > reported)];
        *side = side.saturating_add(stack.gap());
        cases.add(|| {
            let path = match (stack.node, stack.sampled) {
                (None, Some(sampled)) => log.path(sampled),
                (node, _) => tree.path(node.unwrap_or(0)),
            };
            format!("{path}: {logged} in the log, {reported:.0} in the profile")
        });
    }
    (sides[0].max(sides[1]), cases)
}
