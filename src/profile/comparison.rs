//! One line of the result: two figures, their tolerance, and whether they agree.

use std::fmt;

use serde::{Serialize, Serializer};

use crate::io::limits;
use crate::io::words::{counted, grouped};
use crate::report::{Code, Finding, Severity};
use crate::tools::jsonl::write::MAX_SAFE;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Agreement {
    Ok,
    /// Something deviates or is unlikely, but no figure is lost or known to be wrong.
    Warning,
    Contradiction,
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

impl Serialize for Figure {
    fn serialize<S: Serializer>(&self, json: S) -> Result<S::Ok, S::Error> {
        match *self {
            // Such integers are strings everywhere, so that jq and JavaScript keep them.
            Figure::Count(count) if count > MAX_SAFE => json.collect_str(&count),
            Figure::Count(count) => json.serialize_u64(count),
            Figure::Seconds(seconds) => json.serialize_f64((seconds * 1e9).round() / 1e9),
        }
    }
}

/// A sentence about a comparison, and the line of a text file that it is about.
#[derive(Clone, Debug)]
pub(super) struct Note(Option<u64>, String);

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Note(Some(line), text) => write!(f, "line {line}: {text}"),
            Note(None, text) => f.write_str(text),
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Comparison {
    /// The name that JSON gives it, which never changes.
    pub(super) code: &'static str,
    /// The name that a person sees.
    pub(super) what: &'static str,
    pub(super) agreement: Agreement,
    pub(super) figures: [Option<Figure>; 2],
    /// How far the first figure may lie below the second, and how far above.
    pub(super) tolerance: Option<[Figure; 2]>,
    pub(super) notes: Vec<Note>,
    /// What `check` calls its failure, if it is within one file.
    fault: Option<Code>,
}

impl Comparison {
    /// A comparison without figures. It is "not comparable" until another method decides.
    pub(super) fn of(code: &'static str, what: &'static str) -> Comparison {
        Comparison {
            code,
            what,
            agreement: Agreement::NotComparable,
            figures: [None; 2],
            tolerance: None,
            notes: Vec::new(),
            fault: None,
        }
    }

    /// A comparison within one file, which `check` makes too.
    pub(super) fn checking(code: Code, what: &'static str) -> Comparison {
        Comparison {
            fault: Some(code),
            ..Comparison::of(code.as_str(), what)
        }
    }

    /// A fault in a file's text, which has no figures.
    pub(super) fn fault(code: Code, line: u64, cause: &str) -> Comparison {
        Comparison::of(code.as_str(), "text").has_fault(code, Some(line), cause.into())
    }

    /// Lets the severity of a known fault decide.
    pub(super) fn has_fault(mut self, code: Code, line: Option<u64>, cause: String) -> Comparison {
        self.fault = Some(code);
        self.agreement = match code.severity() {
            Severity::Error => Agreement::Contradiction,
            _ => Agreement::Warning,
        };
        self.notes.push(Note(line, cause));
        self
    }

    /// If it fails, says what is wrong at `line`.
    pub(super) fn or_else(mut self, line: Option<u64>, cause: impl Fn() -> String) -> Comparison {
        self.notes.extend(self.fails().then(|| Note(line, cause())));
        self
    }

    /// What `check` reports for it.
    pub(super) fn finding(&self) -> Option<Finding> {
        let code = self
            .fault
            .filter(|_| self.fails() || self.agreement == Agreement::Warning)?;
        let (Note(line, message), others) = self.notes.split_first()?;
        let finding = Finding::at_line(code, line.unwrap_or(1), message);
        Some(
            others
                .iter()
                .map(Note::to_string)
                .fold(finding, Finding::note),
        )
    }

    pub(super) fn exact(self, one: u64, two: u64) -> Comparison {
        let shown = self.showing(Figure::Count(one), Figure::Count(two));
        shown.agrees_if(one == two)
    }

    pub(super) fn within(mut self, one: Figure, two: Figure, tolerance: [Figure; 2]) -> Comparison {
        // Less than any printed digit, and more than the error of adding decimals in binary.
        const SLACK: f64 = 1e-9;
        let [below, above] = tolerance.map(|bound| bound.value() + SLACK);
        self.tolerance = Some(tolerance);
        let is_within = (-below..=above).contains(&(one.value() - two.value()));
        self.showing(one, two).agrees_if(is_within)
    }

    pub(super) fn showing(mut self, one: Figure, two: Figure) -> Comparison {
        self.figures = [Some(one), Some(two)];
        self
    }

    fn agrees_if(mut self, agrees: bool) -> Comparison {
        self.agreement = match agrees {
            true => Agreement::Ok,
            false => Agreement::Contradiction,
        };
        self
    }

    pub(super) fn contradicts(self, reason: impl Into<String>) -> Comparison {
        self.agrees_if(false).note(reason)
    }

    /// Adds a doubt, which leaves a contradiction as it is.
    pub(super) fn warns(mut self, doubt: String) -> Comparison {
        if !self.fails() {
            self.agreement = Agreement::Warning;
        }
        self.note(doubt)
    }

    /// Agrees if there are no `cases`, and lists them otherwise.
    pub(super) fn expect_none(mut self, cases: Cases) -> Comparison {
        self.figures[0].get_or_insert(Figure::Count(cases.count));
        self.agrees_if(cases.count == 0).listing(cases)
    }

    pub(super) fn listing(mut self, cases: Cases) -> Comparison {
        let more = cases.count - cases.first.len() as u64;
        self.notes.extend(cases.first);
        match more {
            0 => self,
            _ => self.note(format!("and {}", counted(more, "other"))),
        }
    }

    pub(super) fn note(mut self, note: impl Into<String>) -> Comparison {
        self.notes.push(Note(None, note.into()));
        self
    }

    pub(super) fn fails(&self) -> bool {
        self.agreement == Agreement::Contradiction
    }
}

/// Counts the cases of a disagreement, and describes the first of them.
#[derive(Debug)]
pub(super) struct Cases {
    first: Vec<Note>,
    /// How many to describe.
    limit: usize,
    pub(super) count: u64,
}

impl Default for Cases {
    fn default() -> Cases {
        Cases::up_to(limits::CASES_LISTED)
    }
}

impl Cases {
    pub(super) fn up_to(limit: usize) -> Cases {
        Cases {
            first: Vec::new(),
            limit,
            count: 0,
        }
    }

    pub(super) fn add(&mut self, describe: impl FnOnce() -> String) {
        self.add_at(None, describe);
    }

    pub(super) fn add_at(
        &mut self,
        line: impl Into<Option<u64>>,
        describe: impl FnOnce() -> String,
    ) {
        self.count += 1;
        if self.first.len() < self.limit {
            self.first.push(Note(line.into(), describe()));
        }
    }
}
