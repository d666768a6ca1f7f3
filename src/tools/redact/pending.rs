//! Output that is not written yet. Damage can make text be read as the numbers of events, so it is
//! searched for such text first.

use std::io::{self, Write};
use std::ops::Range;

use crate::tools::harmless::{TEXT, reads_as_text};

/// What a byte of the output is taken for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// Nothing yet. No such byte reaches the output.
    Unknown,
    /// Masked, or known to be no secret.
    Safe,
    /// A tag or a length, which cannot change without changing the log's faults.
    Framing,
    /// A time that fits its block. The parser resumes by these, so they are masked last.
    Time,
    Number,
}

/// Bytes on their way out, each with its role.
pub(super) struct Piece<'a> {
    pub(super) bytes: &'a mut [u8],
    pub(super) roles: &'a mut [Role],
}

impl Piece<'_> {
    /// Gives a role to as much of `place` as there is, and returns those bytes.
    #[inline]
    pub(super) fn mark(&mut self, place: Range<usize>, role: Role) -> &mut [u8] {
        let len = self.bytes.len();
        let place = place.start.min(len)..place.end.min(len);
        self.roles[place.clone()].fill(role);
        &mut self.bytes[place]
    }

    pub(super) fn from(&mut self, start: usize) -> Piece<'_> {
        Piece {
            bytes: &mut self.bytes[start..],
            roles: &mut self.roles[start..],
        }
    }

    pub(super) fn rotate_left(&mut self, count: usize) {
        self.bytes.rotate_left(count);
        self.roles.rotate_left(count);
    }
}

#[derive(Default)]
pub(super) struct Pending {
    bytes: Vec<u8>,
    /// Filled ahead with [`Role::Number`], which saves a call for each event.
    roles: Vec<Role>,
    /// Whether there is any sign of damage in these bytes. Binary data is then masked as well.
    pub(super) may_be_misread: bool,
    /// How many bytes of numbers it has masked.
    pub(super) masked: u64,
}

impl Pending {
    pub(super) fn len(&self) -> usize {
        self.bytes.len()
    }

    #[inline]
    pub(super) fn push(&mut self, bytes: &[u8], role: Role) -> Piece<'_> {
        let place = self.len()..self.len() + bytes.len();
        self.bytes.extend_from_slice(bytes);
        if self.roles.len() < place.end {
            self.roles.resize(place.end + 512, Role::Number);
        }
        let (bytes, roles) = (&mut self.bytes[place.clone()], &mut self.roles[place]);
        if role != Role::Number {
            roles.fill(role);
        }
        Piece { bytes, roles }
    }

    /// Writes all but the last `kept` bytes.
    pub(super) fn release(&mut self, kept: usize, output: &mut impl Write) -> io::Result<()> {
        let runs = match self.may_be_misread {
            true => self.runs(|window| reads_as_text(window) | is_dense(window)),
            false => self.runs(reads_as_text),
        };
        runs.into_iter().for_each(|run| self.mask(run));
        let end = self.len() - kept;
        output.write_all(&self.bytes[..end])?;
        self.bytes.drain(..end);
        self.roles.drain(..end);
        Ok(())
    }

    /// The stretches in which every [`TEXT`] bytes in a row are suspect, and none is known to be safe.
    fn runs(&self, is_suspect: impl Fn(&[u8; TEXT]) -> bool) -> Vec<Range<usize>> {
        const BATCH: usize = 64;
        let is_suspect_at =
            |bytes: &[u8], at| bytes.split_at(at).1.first_chunk().is_some_and(&is_suspect);
        let mut runs: Vec<Range<usize>> = Vec::new();
        for start in (0..self.len()).step_by(BATCH) {
            // This test is vectorised, and clears nearly every batch.
            if let Some(batch) = self.bytes[start..].first_chunk::<{ BATCH + TEXT }>()
                && !(0..BATCH).fold(false, |any, at| any | is_suspect_at(batch, at))
            {
                continue;
            }
            for at in start..self.len().min(start + BATCH) {
                // A zero that ends a string, say, may also end a character of UTF-16.
                let is_safe = |at: usize| self.roles[at] == Role::Safe && self.bytes[at] != 0;
                if !is_safe(at) && is_suspect_at(&self.bytes, at) && !(at..at + TEXT).any(is_safe) {
                    match runs.last_mut() {
                        Some(run) if run.end >= at => run.end = at + TEXT,
                        _ => runs.push(at..at + TEXT),
                    }
                }
            }
        }
        runs
    }

    fn mask(&mut self, run: Range<usize>) {
        let (bytes, roles) = (&mut self.bytes[run.clone()], &mut self.roles[run]);
        // A tag or a length is often a zero and a letter, so with real numbers it may read as UTF-16.
        if !self.may_be_misread && bytes.len() < TEXT + 2 && roles.contains(&Role::Framing) {
            return;
        }
        let mut rest = roles.split(|&role| role == Role::Number);
        let masks_times = rest.any(|part| part.len() >= TEXT);
        let is_masked = |role| role == Role::Number || (role == Role::Time && masks_times);
        // The shortest runs are mostly chance, so they lose only their lowest digit.
        let lowest = (0..TEXT).rfind(|&at| is_masked(roles[at]) && bytes[at] != 0);
        let start = lowest.filter(|_| bytes.len() == TEXT).unwrap_or(0);
        for (byte, role) in bytes.iter_mut().zip(roles).skip(start) {
            if is_masked(*role) {
                // Zeros could add up to a run of them, which is a fault.
                (*byte, *role) = (1, Role::Safe);
                self.masked += 1;
            }
        }
    }
}

/// Whether bytes may be binary data. Real numbers are mostly padded with zeros, or all ones.
#[inline(always)]
fn is_dense(window: &[u8; TEXT]) -> bool {
    (window.iter()).fold(true, |dense, &byte| dense & (byte != 0) & (byte != 0xff))
}
