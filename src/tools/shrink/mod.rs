//! Finds a small log that still shows a failure, by leaving out ever finer parts.

pub(crate) mod command;
mod outline;

use anyhow::Result;

use self::outline::{Part, assemble, outline};
use crate::report::Code;
use crate::tools::fault::faults_of;

/// Once there are this many pieces and none of them can go, they are not halved again.
const MOST_PIECES: usize = 128;

/// Shrinks `log`, which shows the failure, until nothing more can go. Each candidate for which
/// `still_fails` is true is smaller than the one before.
///
/// A candidate is tried only if it has no kind of error that `log` lacks, and has one of them if
/// `log` has any. So the command cannot start to fail on damage that shrinking itself has done.
pub(crate) fn shrink(
    log: Vec<u8>,
    still_fails: impl FnMut(&[u8]) -> Result<bool>,
) -> Result<Vec<u8>> {
    let mut search = Search {
        errors: errors_of(&log)?,
        best: log,
        still_fails,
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
    let faults = faults_of(log)?;
    Ok(faults.iter().map(|finding| finding.code).collect())
}

/// For each part, the group that it can be left out with.
type Grouping = fn(&[Part]) -> Vec<Option<usize>>;

fn blocks(parts: &[Part]) -> Vec<Option<usize>> {
    let (mut count, mut open) = (0, None);
    let group_of = |part: &Part| match part {
        Part::BlockStart(..) => {
            count += 1;
            open = Some(count - 1);
            open
        }
        Part::BlockEnd(_) => open.take(),
        Part::Header(_) | Part::End => None,
        _ => open,
    };
    parts.iter().map(group_of).collect()
}

fn events(parts: &[Part]) -> Vec<Option<usize>> {
    let mut numbers = 0..;
    let group_of = |part: &Part| match part {
        Part::Events(_) | Part::Bytes(..) => numbers.next(),
        _ => None,
    };
    parts.iter().map(group_of).collect()
}

struct Search<F> {
    best: Vec<u8>,
    errors: Vec<Code>,
    still_fails: F,
}

impl<F: FnMut(&[u8]) -> Result<bool>> Search<F> {
    fn leave_out(&mut self, grouping: Grouping) -> Result<()> {
        let log = self.best.clone();
        let parts = outline(&log);
        let groups = grouping(&parts);
        let count = groups.iter().flatten().max().map_or(0, |last| last + 1);
        minimise(count, |kept| {
            let grouped = parts.iter().zip(&groups);
            let left = grouped.filter(|(_, group)| group.is_none_or(|group| kept[group]));
            self.try_candidate(&log, left.map(|(part, _)| part))
        })?;
        Ok(())
    }

    fn shorten_parts(&mut self) -> Result<()> {
        let log = self.best.clone();
        let mut parts = outline(&log);
        for index in (0..parts.len()).rev() {
            let whole = parts[index].clone();
            let kept = minimise(whole.units(), |kept| {
                parts[index] = whole.with_only(kept);
                self.try_candidate(&log, &parts)
            })?;
            parts[index] = whole.with_only(&kept);
        }
        Ok(())
    }

    /// Keeps the log of `parts` if it is smaller than the best so far and still fails, and says so.
    fn try_candidate<'p>(
        &mut self,
        log: &[u8],
        parts: impl IntoIterator<Item = &'p Part>,
    ) -> Result<bool> {
        let candidate = match assemble(log, parts) {
            Ok(candidate) if candidate.len() < self.best.len() => candidate,
            // Some choices cannot be written, such as blocks without their marker's declaration.
            _ => return Ok(false),
        };
        let errors = errors_of(&candidate)?;
        let has_same_faults = errors.is_empty() == self.errors.is_empty()
            && errors.iter().all(|code| self.errors.contains(code));
        let is_better = has_same_faults && (self.still_fails)(&candidate)?;
        if is_better {
            self.best = candidate;
        }
        Ok(is_better)
    }
}

/// Delta debugging: which of `count` units have to stay for `still_fails` to be true.
pub(crate) fn minimise(
    count: usize,
    mut still_fails: impl FnMut(&[bool]) -> Result<bool>,
) -> Result<Vec<bool>> {
    let mut kept = vec![true; count];
    let mut size = count;
    while size > 0 {
        let alive: Vec<usize> = (0..count).filter(|&unit| kept[unit]).collect();
        let mut has_helped = false;
        for piece in alive.chunks(size).rev() {
            piece.iter().for_each(|&unit| kept[unit] = false);
            if still_fails(&kept)? {
                has_helped = true;
            } else {
                piece.iter().for_each(|&unit| kept[unit] = true);
            }
        }
        if size == 1 || (!has_helped && alive.len() / size >= MOST_PIECES) {
            break;
        }
        size = size.div_ceil(2);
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
