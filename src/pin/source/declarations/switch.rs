//! Up to GHC 9.2, a `switch` over the tags in `EventLog.c` gives each event its size.

use crate::pin::source::expr::Expr;
use crate::pin::source::program::{Declaration, Program};
use crate::pin::source::span::{Obstacle, Span};
use crate::pin::source::syntax::{Case, Form, flatten};
use crate::spec::table::Size;

/// `c` is the text of `EventLog.c`. Returns `None` if there is no such switch.
pub(super) fn read(c: &str, program: &Program) -> Option<Vec<Declaration>> {
    let mut statements = program.functions.iter().flat_map(|f| flatten(&f.body));
    let (switch, cases) = statements.find_map(|statement| match &statement.form {
        Form::Switch(_, cases) => cases.iter().find_map(size_in).and(Some((statement, cases))),
        _ => None,
    })?;

    let mut found = Vec::new();
    let mut declare = |constant: &Expr, size: &Expr, span: &Span| {
        let Some((name, tag)) = program.tag(constant) else {
            return;
        };
        // The header has 16 bits for the size, so -1 means that it is variable.
        let size = program.constant(size).map(|n| Size::from_wire(n as u16));
        found.push(Declaration {
            name: name.to_owned(),
            tag,
            size: size.ok_or_else(|| Obstacle::at(span, "this size is not a known constant")),
            description: description(c, name).unwrap_or_default().into(),
            span: span.clone(),
        });
    };
    // A case falls through to the first that breaks, and the last assignment counts.
    for group in cases.split_inclusive(breaks) {
        for (index, case) in group.iter().enumerate() {
            let size = group[index..].iter().rev().find_map(size_in);
            if let (Some(label), Some((size, span))) = (&case.label, size) {
                declare(label, size, span);
            }
        }
    }
    // With no default to skip it, a tag without a case is declared empty.
    if let Some(labels) = Option::<Vec<_>>::from_iter(cases.iter().map(|c| c.label.as_ref())) {
        let constants = program.constants.keys().cloned().map(Expr::Name);
        for constant in constants.filter(|constant| !labels.contains(&constant)) {
            declare(&constant, &Expr::Number(0), &switch.span);
        }
    }
    Some(found)
}

fn breaks(case: &Case) -> bool {
    let mut statements = flatten(&case.body).into_iter();
    statements.any(|statement| matches!(statement.form, Form::Break | Form::Return(_)))
}

/// The value of the case's last `something.size = value`, and where that is.
fn size_in(case: &Case) -> Option<(&Expr, &Span)> {
    for statement in flatten(&case.body).into_iter().rev() {
        if let Form::Evaluate(expr) = &statement.form
            && let ("=", [Expr::Member(_, field), size]) = expr.operation()
            && field == "size"
        {
            return Some((size, &statement.span));
        }
    }
    None
}

/// The text of `[EVENT_NAME] = "text"`.
fn description<'a>(c: &'a str, name: &str) -> Option<&'a str> {
    let (_, after) = c.split_once(&format!("[EVENT_{name}]"))?;
    after.split('"').nth(1)
}
