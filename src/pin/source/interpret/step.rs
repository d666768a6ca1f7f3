//! What a function does to the event buffers, one byte or copy at a time.

use crate::pin::source::expr::Expr;
use crate::pin::source::span::{Obstacle, Span};

#[derive(Clone)]
pub(crate) struct Step {
    pub(crate) action: Action,
    pub(crate) origin: Origin,
}

#[derive(Clone)]
pub(crate) enum Action {
    /// Writes the low byte of `value >> shift`.
    Byte {
        buffer: Expr,
        value: Expr,
        shift: i64,
    },
    /// Writes `length` bytes from `source`.
    Copy {
        buffer: Expr,
        source: Expr,
        length: Expr,
    },
    /// Takes the steps `count` times.
    Repeat { count: Expr, steps: Vec<Step> },
    /// Moves the cursor to this address.
    Seek(Expr),
    /// No event can continue past this, for the given reason.
    Gap(&'static str),
    /// May skip what follows: the rest of the function if it `returns`, else of a loop or switch.
    Leave { returns: bool },
    /// Runs code that is defined elsewhere, and might post to a global buffer.
    Foreign,
    /// May write, in a way that cannot be followed.
    Unclear(&'static str),
}

/// Where a step comes from.
#[derive(Clone, Default)]
pub(crate) struct Origin {
    /// The statement in the function that is run, then the one in each helper that it calls.
    pub(crate) statements: Vec<Span>,
    /// For `postPayloadSize(eb, len)`, the statement that last set `len`.
    pub(crate) value_set_at: Option<Span>,
    /// The type of the outermost wrapper's parameter, such as `EventCapNo` for `postCapNo`.
    pub(crate) wrapper_type: Option<String>,
}

impl Origin {
    pub(crate) fn span(&self) -> &Span {
        &self.statements[0]
    }

    pub(crate) fn obstacle(&self, why: &str) -> Obstacle {
        let (why, statements) = (why.to_owned(), self.statements.clone());
        Obstacle { why, statements }
    }
}

impl Step {
    /// The buffer that this writes to.
    pub(crate) fn buffer(&self) -> Option<&Expr> {
        match &self.action {
            Action::Byte { buffer, .. } | Action::Copy { buffer, .. } => Some(buffer),
            _ => None,
        }
    }

    /// The number that this writes a byte of.
    pub(crate) fn number(&self) -> Option<&Expr> {
        match &self.action {
            Action::Byte { value, .. } => Some(value),
            _ => None,
        }
    }

    pub(crate) fn may_write(&self) -> bool {
        !matches!(
            self.action,
            Action::Seek(_) | Action::Gap(_) | Action::Leave { .. } | Action::Foreign
        )
    }
}

/// The number of bytes that `actions` write.
pub(super) fn length<'a>(actions: impl IntoIterator<Item = &'a Action>) -> Expr {
    let (mut bytes, mut terms) = (0, Vec::new());
    for action in actions {
        match action {
            Action::Byte { .. } => bytes += 1,
            Action::Copy { length, .. } => terms.push(length.clone()),
            Action::Repeat { count, steps } => {
                let round = length(Vec::from_iter(steps.iter().map(|step| &step.action)));
                terms.push(Expr::Sum(count.clone().into(), round.into()));
            }
            _ => {}
        }
    }
    let add = |sum, term| Expr::binary("+", sum, term);
    terms.into_iter().fold(Expr::Number(bytes), add)
}
