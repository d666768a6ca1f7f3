//! What is known at one point of one path through the writer.

use std::collections::{BTreeMap, BTreeSet};

use crate::io::limits::SOURCE_PATHS;
use crate::pin::source::expr::Expr;
use crate::pin::source::linear::Linear;
use crate::pin::source::program::Program;
use crate::pin::source::span::Span;

/// A statement that may be at fault.
#[derive(Clone, PartialEq)]
pub(super) struct Place<'p> {
    pub(super) function: &'p str,
    pub(super) span: Span,
    /// The functions that it was called by, the outermost first.
    pub(super) callers: Vec<&'p str>,
}

/// A mutex that is held.
#[derive(Clone, PartialEq)]
pub(super) struct Held<'p> {
    /// Whether it is held in the non-threaded runtime too.
    pub(super) always: bool,
    /// `None` if a caller in another file holds it.
    pub(super) taken: Option<Place<'p>>,
    /// Where the function that took it has returned.
    pub(super) left: Option<Span>,
}

impl<'p> Held<'p> {
    pub(super) fn new(always: bool, taken: Option<Place<'p>>) -> Self {
        let left = None;
        Held {
            always,
            taken,
            left,
        }
    }
}

/// How far a buffer is from one block to the next.
#[derive(Clone, Default, PartialEq)]
pub(super) enum Stage<'p> {
    #[default]
    InBlock,
    /// Its bytes went to the log's writer here.
    Sent(Place<'p>),
    /// It was sent, emptied or allocated here, and is empty.
    Bare(Place<'p>),
}

/// What was last found out about the free bytes of a buffer.
#[derive(Clone, Default, PartialEq)]
pub(super) enum Room<'p> {
    #[default]
    Untested,
    /// There are too few, as this test found.
    Lacking(Place<'p>),
    /// There are at least these. The test that says so, if it was one.
    Free(Linear, Option<Place<'p>>),
}

#[derive(Clone, Default, PartialEq)]
pub(super) struct Buffer<'p> {
    pub(super) stage: Stage<'p>,
    pub(super) room: Room<'p>,
    /// The events that room was asked for, and that have not been posted yet.
    pub(super) asked: BTreeSet<String>,
    /// The room that an assertion demands, the bytes written since, and the assertion.
    pub(super) asserted: Option<(Linear, Linear, Place<'p>)>,
    /// The event that is being written, where it starts, and how many writes it has had.
    pub(super) event: Option<(String, Place<'p>, usize)>,
    /// A member points at the cursor, so that a marker that starts here can be filled in later.
    pub(super) is_noted: bool,
    /// The cursor is in the block's marker, to fill that in.
    pub(super) is_patched: bool,
    /// The marker has been filled in since the last event.
    pub(super) is_closed: bool,
    /// It was allocated on this path, so no other thread has it.
    pub(super) is_new: bool,
    pub(super) is_flushed: bool,
    /// It was given, or found too full for, something other than a block marker.
    pub(super) is_posted_to: bool,
    pub(super) has_header: bool,
    pub(super) has_end: bool,
}

#[derive(Clone, Default)]
pub(super) struct Path<'p> {
    pub(super) held: BTreeMap<Expr, Held<'p>>,
    pub(super) buffers: BTreeMap<Expr, Buffer<'p>>,
    /// What calls have returned.
    pub(super) results: BTreeMap<Expr, Expr>,
    /// Whether each condition held.
    pub(super) decided: BTreeMap<Expr, bool>,
    /// Sums that are not negative.
    pub(super) facts: BTreeSet<Linear>,
}

impl<'p> Path<'p> {
    /// The buffer that `pointer` points at. In a loop, one element of an array stands for all.
    pub(super) fn buffer(&mut self, pointer: &Expr) -> &mut Buffer<'p> {
        let varies = |part: &&Expr| matches!(part, Expr::Counter | Expr::Unknown(..));
        let key = pointer.replacing(&|part| match part.operation() {
            ("[]", [array, index]) if index.parts().iter().any(varies) => {
                Some(Expr::binary("[]", array.clone(), Expr::Counter))
            }
            _ => None,
        });
        self.buffers.entry(key).or_default()
    }

    /// `value` with each call replaced by what it returned.
    pub(super) fn resolve(&self, value: &Expr) -> Expr {
        value.replacing(&|part| self.results.get(part).cloned())
    }

    /// Notes that a condition is `truth`, and returns whether it can be.
    pub(super) fn decide(&mut self, condition: &Expr, truth: bool, program: &Program) -> bool {
        // A bound on the low bytes of a length is none on the length.
        if narrow_parts(condition).is_empty() {
            self.facts.extend(slack(condition, truth, program));
        }
        *self.decided.entry(condition.clone()).or_insert(truth) == truth
    }

    /// Each `#if` on this path that asks whether the runtime is threaded, and its outcome.
    pub(super) fn runtime(&self) -> impl Iterator<Item = (&Expr, &bool)> {
        let asks = |test: &Expr| matches!(test, Expr::Other(line) if line.contains("THREADED_RTS"));
        self.decided.iter().filter(move |(test, _)| asks(test))
    }

    /// Whether a buffer has been sent, and has not got its next block yet.
    pub(super) fn is_flushing(&self) -> bool {
        let mut buffers = self.buffers.values();
        buffers.any(|buffer| buffer.is_flushed && buffer.stage != Stage::InBlock)
    }

    /// The most that `sum` can be, given one of the facts and that no length is negative.
    pub(super) fn most(&self, sum: &Linear, program: &Program) -> Option<i64> {
        let ceiling = |sum: Linear| {
            let mut terms = sum.terms.iter().filter(|(_, factor)| **factor > 0);
            terms.try_fold(sum.constant, |total, (term, factor)| {
                total.checked_add(program.ceiling(term)?.checked_mul(*factor)?)
            })
        };
        let larger = self.facts.iter().map(|fact| sum.clone().plus(1, fact));
        larger.chain([sum.clone()]).filter_map(ceiling).min()
    }

    /// Whether `free` bytes are known to be enough for `wanted`.
    pub(super) fn fits(&self, wanted: &Linear, free: &Linear, program: &Program) -> bool {
        let excess = self.most(&wanted.clone().minus(free), program);
        excess.is_some_and(|excess| excess <= 0)
    }
}

/// A sum that is not negative if the inequality `condition` is `truth`.
pub(super) fn slack(condition: &Expr, truth: bool, program: &Program) -> Option<Linear> {
    let (low, gap, high) = condition.inequality()?;
    let (low, gap, high) = if truth {
        (low, gap, high)
    } else {
        (high, 1 - gap, low)
    };
    let span = Linear::of(high, program).minus(&Linear::of(low, program));
    Some(span.minus(&Linear::number(gap)))
}

/// The parts of `value` that have been cut to 16 bits or fewer.
pub(super) fn narrow_parts(value: &Expr) -> Vec<&Expr> {
    let mut parts = value.parts();
    parts.retain(|part| matches!(part, Expr::Narrowed(..=2, _)));
    parts
}

/// Whether `pointer` is the address of a buffer that all threads share.
pub(super) fn is_global(pointer: &Expr) -> bool {
    matches!(pointer.operation(), ("&", [Expr::Name(_)]))
}

/// Joins the paths that have done the same, so that their number does not double at each branch.
pub(super) fn merged(paths: Vec<Path<'_>>) -> Vec<Path<'_>> {
    // Of many paths, it is better to forget what calls returned than to give up.
    let is_crowded = paths.len() > SOURCE_PATHS / 4;
    let mut kept: Vec<Path<'_>> = Vec::new();
    for path in paths {
        let is_same = |other: &&mut Path<'_>| {
            (is_crowded || other.results == path.results)
                && other.held == path.held
                && other.buffers == path.buffers
                && other.runtime().eq(path.runtime())
        };
        match kept.iter_mut().find(is_same) {
            Some(same) => {
                same.decided
                    .retain(|test, held| path.decided.get(test) == Some(held));
                same.results
                    .retain(|call, value| path.results.get(call) == Some(value));
                same.facts.retain(|fact| path.facts.contains(fact));
            }
            None => kept.push(path),
        }
    }
    kept
}
