//! Makes a failing case as small and as plain as it can be.

use std::collections::BTreeSet;

use anyhow::Result;

use super::case::Case;
use super::examples;
use super::menu::LATE;
use crate::spec::table::encode::{self, Value};
use crate::suite::conform::cause::oddities_of;
use crate::tools::shrink::minimise;

/// If more events than this are needed, their values are hardly the cause.
pub(super) const FEW: usize = 8;

/// After this many tries, a case is left as it is. Most need under 40.
const MOST_TRIES: usize = 150;

/// Each candidate for which `still_fails` is true takes the place of `case`.
pub(super) fn shrink(case: Case, still_fails: impl FnMut(&Case) -> Result<bool>) -> Result<Case> {
    let mut shrinking = Shrinking {
        case,
        still_fails,
        tries: 0,
    };
    shrinking.leave_out(|case| &mut case.posts)?;
    shrinking.leave_out(|case| &mut case.later)?;
    shrinking.simplify_blocks()?;
    // An event may have been needed only to keep two blocks apart.
    if shrinking.case.posts.len() > 1 {
        shrinking.leave_out(|case| &mut case.posts)?;
    }
    shrinking.simplify_times()?;
    if shrinking.case.posts.len() <= FEW {
        (0..shrinking.case.posts.len()).try_for_each(|post| shrinking.simplify_values(post))?;
        shrinking.attempt(vary)?;
    }
    Ok(shrinking.case)
}

/// Moves each plain number on by one. If the case then passes, its event alone is not to blame.
fn vary(case: &mut Case) {
    let mut posts = std::mem::take(&mut case.posts);
    for post in &mut posts {
        let layout = case.layout(post.tag).expect("it is declared");
        for (value, field) in post.values.iter_mut().zip(&layout.fields) {
            if let Value::Number(number @ 1..100) = value
                && !case.format.enumerations.contains_key(&field.meaning)
            {
                *number += 1;
            }
        }
    }
    case.posts = posts;
}

struct Shrinking<F> {
    case: Case,
    still_fails: F,
    tries: usize,
}

impl<F: FnMut(&Case) -> Result<bool>> Shrinking<F> {
    /// Keeps the change if the case still fails with it, and says so.
    fn attempt(&mut self, change: impl FnOnce(&mut Case)) -> Result<bool> {
        let mut candidate = self.case.clone();
        change(&mut candidate);
        let mut posts = std::mem::take(&mut candidate.posts);
        posts.retain(|post| candidate.layout(post.tag).is_some());
        candidate.posts = posts;
        let is_same = candidate.posts == self.case.posts && candidate.later == self.case.later;
        self.tries += usize::from(!is_same);
        let fails = is_same || (self.tries <= MOST_TRIES && (self.still_fails)(&candidate)?);
        if fails {
            self.case = candidate;
        }
        Ok(fails)
    }

    fn leave_out<T: Clone>(&mut self, list: fn(&mut Case) -> &mut Vec<T>) -> Result<()> {
        let all = list(&mut self.case).clone();
        minimise(all.len(), |kept| {
            let left = all.iter().zip(kept).filter(|(_, kept)| **kept);
            self.attempt(|case| *list(case) = left.map(|(item, _)| item.clone()).collect())
        })?;
        Ok(())
    }

    fn simplify_blocks(&mut self) -> Result<()> {
        self.attempt(|case| {
            case.posts
                .iter_mut()
                .for_each(|it| it.follows_flush = false)
        })?;
        let caps = BTreeSet::from_iter(self.case.posts.iter().flat_map(|post| post.cap));
        let rank = |cap: u16| caps.range(..cap).count() as u16;
        let plans: [&dyn Fn(u16) -> u16; 3] = [&|_| 0, &rank, &|cap| 1 + rank(cap)];
        for plan in plans {
            if self.attempt(|case| {
                case.posts
                    .iter_mut()
                    .for_each(|it| it.cap = it.cap.map(plan))
            })? {
                break;
            }
        }
        Ok(())
    }

    /// Tries times that rise, and then times in the order that they have, from ever later starts.
    fn simplify_times(&mut self) -> Result<()> {
        let times = Vec::from_iter(BTreeSet::from_iter(
            self.case.posts.iter().map(|it| it.time),
        ));
        for start in [0]
            .into_iter()
            .chain(LATE)
            .filter(|start| Some(start) <= times.first())
        {
            for keeps_order in [false, true] {
                let retime = |case: &mut Case| {
                    for (index, post) in case.posts.iter_mut().enumerate() {
                        let rank = times.partition_point(|&time| time < post.time);
                        post.time =
                            start + 1001 + 1000 * if keeps_order { rank } else { index } as u64;
                    }
                };
                if self.attempt(retime)? {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    /// Gives each field the plainest example that fails. None has a new oddity, which could lead
    /// to another bug.
    fn simplify_values(&mut self, post: usize) -> Result<()> {
        let layout = self
            .case
            .layout(self.case.posts[post].tag)
            .expect("it is declared")
            .clone();
        for (index, value) in self.case.posts[post].values.clone().iter().enumerate() {
            let field = &layout.fields[index];
            let oddities = |value| oddities_of(value, field.wire.width().unwrap_or(8));
            let mut examples = examples::of_field(&layout, index);
            if self.case.format.enumerations.contains_key(&field.meaning) {
                examples.truncate(1);
            }
            let (had, mut tried) = (oddities(value), BTreeSet::new());
            for example in &examples {
                let has = oddities(example);
                let is_plainer = has.iter().all(|oddity| had.contains(oddity)) && tried.insert(has);
                let mut values = self.case.posts[post].values.clone();
                values[index] = example.clone();
                let fits = encode::field(field.wire, example).map(|it| it.len())
                    <= encode::field(field.wire, value).map(|it| it.len() + 16);
                if is_plainer && fits && self.attempt(|case| case.posts[post].values = values)? {
                    break;
                }
            }
        }
        Ok(())
    }
}
