//! One line of the result: two figures, their tolerance and a verdict.

use std::fmt;

use crate::io::limits;
use crate::io::words::{counted, grouped};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    Agrees,
    Contradicts,
    /// A writer or a flag does not record one of the figures.
    NotComparable,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Figure {
    Count(u64),
    Seconds(f64),
}

impl Figure {
    fn value(self) -> f64 {
        match self {
            Figure::Count(count) => count as f64,
            Figure::Seconds(seconds) => seconds,
        }
    }
}

impl fmt::Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Figure::Count(count) => f.write_str(&grouped(count)),
            Figure::Seconds(seconds) => {
                let digits = format!("{:.6}", seconds + 0.0);
                write!(f, "{} s", digits.strip_suffix("000").unwrap_or(&digits))
            }
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Comparison {
    /// The name that JSON gives it, which never changes.
    pub(super) code: &'static str,
    pub(super) what: &'static str,
    pub(super) verdict: Verdict,
    pub(super) figures: [Option<Figure>; 2],
    /// How far the first figure may lie below the second, and how far above.
    pub(super) tolerance: Option<[Figure; 2]>,
    pub(super) notes: Vec<String>,
}

impl Comparison {
    /// A comparison that has no figures yet.
    pub(super) fn of(code: &'static str, what: &'static str) -> Comparison {
        Comparison {
            code,
            what,
            verdict: Verdict::NotComparable,
            figures: [None; 2],
            tolerance: None,
            notes: Vec::new(),
        }
    }

    pub(super) fn exact(self, one: u64, two: u64) -> Comparison {
        self.showing(Figure::Count(one), Figure::Count(two))
            .holds(one == two)
    }

    pub(super) fn within(mut self, one: Figure, two: Figure, tolerance: [Figure; 2]) -> Comparison {
        // Less than any printed digit, and more than the error of adding decimals in binary.
        const SLACK: f64 = 1e-9;
        let [below, above] = tolerance.map(|bound| bound.value() + SLACK);
        self.tolerance = Some(tolerance);
        self.showing(one, two)
            .holds((-below..=above).contains(&(one.value() - two.value())))
    }

    pub(super) fn showing(mut self, one: Figure, two: Figure) -> Comparison {
        self.figures = [Some(one), Some(two)];
        self
    }

    pub(super) fn holds(mut self, holds: bool) -> Comparison {
        self.verdict = if holds {
            Verdict::Agrees
        } else {
            Verdict::Contradicts
        };
        self
    }

    /// Holds if there are no `cases`, and lists them otherwise.
    pub(super) fn without(mut self, cases: Cases) -> Comparison {
        self.figures[0].get_or_insert(Figure::Count(cases.count));
        self.holds(cases.count == 0).listing(cases)
    }

    pub(super) fn listing(mut self, cases: Cases) -> Comparison {
        let more = cases.count - cases.first.len() as u64;
        self.notes.extend(cases.first);
        self.notes
            .extend((more > 0).then(|| format!("and {}", counted(more, "other"))));
        self
    }

    pub(super) fn note(mut self, note: impl Into<String>) -> Comparison {
        self.notes.push(note.into());
        self
    }

    pub(super) fn fails(&self) -> bool {
        self.verdict == Verdict::Contradicts
    }
}

/// Counts the cases of a disagreement, and describes the first of them.
#[derive(Debug)]
pub(super) struct Cases {
    first: Vec<String>,
    room: usize,
    pub(super) count: u64,
}

impl Default for Cases {
    fn default() -> Cases {
        Cases::up_to(limits::CASES_LISTED)
    }
}

impl Cases {
    pub(super) fn up_to(room: usize) -> Cases {
        Cases {
            first: Vec::new(),
            room,
            count: 0,
        }
    }

    pub(super) fn add(&mut self, describe: impl FnOnce() -> String) {
        self.count += 1;
        if self.first.len() < self.room {
            self.first.push(describe());
        }
    }
}

/// The comparisons within one file, or between two.
#[derive(Debug)]
pub(super) struct Section {
    pub(super) topic: &'static str,
    pub(super) files: Vec<String>,
    /// What stands in the two columns of figures.
    pub(super) columns: [&'static str; 2],
    pub(super) comparisons: Vec<Comparison>,
}
