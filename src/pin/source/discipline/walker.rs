//! Where a walk through the writer is, and how it reports a fault there.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::rc::Rc;

use super::path::{Path, Place};
use crate::pin::discrepancy::Discrepancy;
use crate::pin::source::expr::Expr;
use crate::pin::source::interpret::{Effect, Interpreter};
use crate::pin::source::program::{Function, Program};
use crate::pin::source::span::Span;
use crate::pin::{PinReport, Problem};
use crate::report::Severity;

pub(super) struct Walker<'a, 'p> {
    pub(super) program: &'p Program,
    pub(super) interpreter: &'a mut Interpreter<'p>,
    pub(super) report: &'a mut PinReport,
    /// The effects of each call that has been run.
    pub(super) effects: BTreeMap<Expr, Rc<[Effect]>>,
    pub(super) stack: Vec<Frame<'p>>,
    pub(super) uses: Vec<Use<'p>>,
    /// Where buffers went to the log's writer, and whether their blocks had been closed.
    pub(super) sends: Vec<(Place<'p>, bool)>,
    /// The functions whose callers take a mutex for them.
    pub(super) locked_for: BTreeSet<&'p str>,
    /// How many more effects may be followed, on all paths together.
    pub(super) fuel: usize,
    /// How many are being followed inside one another.
    pub(super) depth: usize,
}

/// A call that has not returned on every path.
pub(super) struct Frame<'p> {
    pub(super) function: &'p Function,
    pub(super) is_helper: bool,
    pub(super) arguments: Vec<Expr>,
    /// The statement that is being run.
    pub(super) span: Span,
    pub(super) returned: Vec<(Path<'p>, Option<Expr>)>,
    /// The paths that wait for the end of a loop or switch.
    pub(super) broken: Vec<Path<'p>>,
    /// Those that wait for a label.
    pub(super) jumped: BTreeMap<String, Vec<Path<'p>>>,
}

/// A use of the global buffer, or else of the log's writer.
#[derive(PartialEq)]
pub(super) struct Use<'p> {
    pub(super) is_buffer: bool,
    pub(super) place: Place<'p>,
    /// Each mutex that is held, and whether it is in the non-threaded runtime too.
    pub(super) held: BTreeMap<Expr, bool>,
}

impl<'p> Walker<'_, 'p> {
    pub(super) fn frame(&mut self) -> &mut Frame<'p> {
        self.stack.last_mut().expect("a function is being run")
    }

    pub(super) fn here(&self) -> Place<'p> {
        self.innermost(|_| true)
    }

    /// The current statement of the function that writes the event, not of a helper.
    pub(super) fn writer(&self) -> Place<'p> {
        self.innermost(|frame| !frame.is_helper)
    }

    /// The buffer of which `value` reads a member.
    pub(super) fn member_in<'e>(&self, value: &'e Expr) -> Option<&'e Expr> {
        value.parts().into_iter().find_map(|part| match part {
            Expr::Member(buffer, _) if self.program.is_buffer(buffer) => Some(&**buffer),
            _ => None,
        })
    }

    /// The current statement of the innermost call that `is_wanted`, or else of the outermost.
    pub(super) fn innermost(&self, is_wanted: impl Fn(&Frame<'p>) -> bool) -> Place<'p> {
        let depth = self.stack.iter().rposition(is_wanted).unwrap_or(0);
        let name = |frame: &Frame<'p>| &frame.function.name[..];
        Place {
            function: name(&self.stack[depth]),
            span: self.stack[depth].span.clone(),
            callers: self.stack[..depth].iter().map(name).collect(),
        }
    }

    /// Reports a fault, unless it has been, or follows from an event's layout being at fault.
    pub(super) fn blame(
        &mut self,
        place: &Place<'_>,
        event: Option<&str>,
        problem: Problem,
        text: impl Display,
    ) -> Option<&mut Discrepancy> {
        use Problem::{DeclaredSize, NoRoom, NotUnderstood, PostedLength};
        let explains = |found: &Discrepancy| {
            let causes = (found.problem, problem);
            matches!(
                causes,
                (NotUnderstood, _) | (DeclaredSize | PostedLength, NoRoom)
            ) && found.severity == Severity::Error
                && event.is_some_and(|event| found.concerns(event))
        };
        if self.report.discrepancies.iter().any(explains) {
            return None;
        }
        let found = self.report.blame(place.function, event, problem, text)?;
        if event.is_none() && !place.callers.is_empty() {
            found.note(format!(
                "it is reached through `{}`",
                place.callers.join("`, `")
            ));
        }
        Some(found.at(&place.span, ""))
    }
}
