//! Finds a small log that still shows a failure, by leaving out ever finer parts.

pub(crate) mod command;
mod outline;

use anyhow::Result;

use self::outline::{Part, assemble, outline};
use crate::report::Code;
use crate::tools::fault::faults_of;

/// A large log's events are left out in this many runs at a time, to keep the outline small.
const RUNS: usize = 4096;
/// Below this size each event is a part of its own.
const SMALL: usize = 1 << 20;
/// Halving stops at this many pieces, once that has stopped helping.
const MOST_PIECES: usize = 128;

/// The judge of candidates.
pub(crate) trait Trial {
    /// Whether `log` still shows the failure. Each log for which it does is smaller than the last.
    fn still_fails(&mut self, log: &[u8]) -> Result<bool>;
}

/// Shrinks `log`, which shows the failure, until nothing more can go.
///
/// A candidate is tried only if it has no kind of error that `log` lacks, and has one of them if
/// `log` has any. So the failure cannot slip to damage that shrinking itself has done.
pub(crate) fn shrink(log: Vec<u8>, trial: &mut impl Trial) -> Result<Vec<u8>> {
    let mut search = Search {
        errors: errors_of(&log)?,
        best: log,
        trial,
    };
    loop {
        let before = search.best.len();
        search.leave_out(blocks)?;
        search.leave_out(events)?;
        search.shorten_parts()?;
        if search.best.len() == before {
            return Ok(search.best);
        }
    }
}

fn errors_of(log: &[u8]) -> Result<Vec<Code>> {
    Ok(faults_of(log)?
        .iter()
        .map(|finding| finding.first.code)
        .collect())
}

/// For each part, the group that it can be left out with.
type Grouping = fn(&[Part]) -> Vec<Option<usize>>;

fn blocks(parts: &[Part]) -> Vec<Option<usize>> {
    let (mut count, mut open) = (0, None);
    let group_of = |part: &Part| match part {
        Part::BlockStart { .. } => {
            count += 1;
            open = Some(count - 1);
            open
        }
        Part::BlockEnd { .. } => open.take(),
        Part::Header(_) | Part::End => None,
        _ => open,
    };
    parts.iter().map(group_of).collect()
}

fn events(parts: &[Part]) -> Vec<Option<usize>> {
    let mut numbers = 0..;
    let can_go = |part: &Part| {
        matches!(
            part,
            Part::Run(_) | Part::Event(_) | Part::Splice { .. } | Part::Damage(_)
        )
    };
    parts
        .iter()
        .map(|part| if can_go(part) { numbers.next() } else { None })
        .collect()
}

struct Search<'a, T> {
    best: Vec<u8>,
    errors: Vec<Code>,
    trial: &'a mut T,
}

impl<T: Trial> Search<'_, T> {
    fn leave_out(&mut self, grouping: Grouping) -> Result<()> {
        let log = self.best.clone();
        let parts = outline(&log, run_size(&log));
        let groups = grouping(&parts);
        let count = groups.iter().flatten().max().map_or(0, |last| last + 1);
        minimise(count, |kept| {
            let left = parts
                .iter()
                .zip(&groups)
                .filter(|(_, group)| group.is_none_or(|group| kept[group]));
            self.offer(&log, left.map(|(part, _)| part))
        })
        .map(drop)
    }

    fn shorten_parts(&mut self) -> Result<()> {
        let log = self.best.clone();
        let mut parts = outline(&log, run_size(&log));
        for index in (0..parts.len()).rev() {
            let whole = parts[index].clone();
            let kept = minimise(whole.units(), |kept| {
                parts[index] = whole.with_only(kept);
                self.offer(&log, &parts)
            })?;
            parts[index] = whole.with_only(&kept);
        }
        Ok(())
    }

    /// Makes the log of `parts` the best so far, if it is.
    fn offer<'p>(&mut self, log: &[u8], parts: impl IntoIterator<Item = &'p Part>) -> Result<bool> {
        // A choice of parts that cannot be written, such as blocks with no declaration, is no log.
        let Some(candidate) = assemble(log, parts)
            .ok()
            .filter(|candidate| candidate.len() < self.best.len())
        else {
            return Ok(false);
        };
        let errors = errors_of(&candidate)?;
        let has_same_faults = errors.is_empty() == self.errors.is_empty()
            && errors.iter().all(|code| self.errors.contains(code));
        let is_better = has_same_faults && self.trial.still_fails(&candidate)?;
        if is_better {
            self.best = candidate;
        }
        Ok(is_better)
    }
}

fn run_size(log: &[u8]) -> usize {
    if log.len() < SMALL {
        0
    } else {
        log.len() / RUNS
    }
}

/// Delta debugging: which of `count` units have to stay for `holds` to be true.
fn minimise(count: usize, mut holds: impl FnMut(&[bool]) -> Result<bool>) -> Result<Vec<bool>> {
    let mut kept = vec![true; count];
    let mut size = count;
    while size > 0 {
        let alive: Vec<usize> = (0..count).filter(|&unit| kept[unit]).collect();
        let mut has_helped = false;
        for piece in alive.chunks(size).rev() {
            piece.iter().for_each(|&unit| kept[unit] = false);
            if holds(&kept)? {
                has_helped = true;
            } else {
                piece.iter().for_each(|&unit| kept[unit] = true);
            }
        }
        let is_hopeless = !has_helped && alive.len() / size >= MOST_PIECES;
        size = if size == 1 || is_hopeless {
            0
        } else {
            size.div_ceil(2)
        };
    }
    Ok(kept)
}

#[cfg(test)]
mod tests {
    use super::minimise;

    #[test]
    fn minimising_keeps_just_what_is_needed() {
        let needed = [3, 500, 501, 9_999];
        let mut tries = 0;
        let kept = minimise(10_000, |kept| {
            tries += 1;
            Ok(needed.iter().all(|&unit| kept[unit]))
        });
        let kept: Vec<_> = kept
            .unwrap()
            .into_iter()
            .enumerate()
            .filter_map(|(unit, kept)| kept.then_some(unit))
            .collect();
        assert_eq!(kept, needed);
        assert!(tries < 120, "{tries} tries");
    }
}
