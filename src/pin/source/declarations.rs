//! Recovers what the header will declare.

use super::events::Obstacle;
use super::expr::Expr;
use super::program::Program;
use super::python;
use super::syntax::{Case, Form, Statement};
use super::tree::{Role, Span, Tree};
use crate::spec::table::Size;

pub(super) struct Declaration {
    pub(super) name: String,
    pub(super) tag: u16,
    pub(super) size: Result<Size, Obstacle>,
    pub(super) description: String,
    /// Where the size is given.
    pub(super) span: Span,
}

#[derive(Default)]
pub(super) struct Declarations {
    pub(super) events: Vec<Declaration>,
    pub(super) obstacles: Vec<Obstacle>,
}

/// Reads the event list, whose tags become constants of `program`, or else the C's switch.
pub(super) fn find(tree: &Tree, program: &mut Program) -> Declarations {
    let Some(list) = tree
        .files
        .iter()
        .position(|file| file.role == Role::EventList)
    else {
        return from_switch(tree, program);
    };
    let declarations = python::read(list, &tree.files[list].text, program);
    for Declaration {
        name, tag, span, ..
    } in &declarations.events
    {
        program.define(&format!("EVENT_{name}"), Expr::Number((*tag).into()), *span);
    }
    declarations
}

/// The header declares only the tags below this constant: its name and value.
pub(super) fn tag_limit(program: &Program) -> Option<(&'static str, i64)> {
    let mut names = ["NUM_GHC_EVENT_TAGS", "NUM_EVENT_TAGS"].into_iter();
    names.find_map(|name| Some((name, program.value_of(name)?)))
}

/// Up to GHC 9.2, a switch over the tags assigns each its size.
fn from_switch(tree: &Tree, program: &Program) -> Declarations {
    let mut declarations = Declarations::default();
    let statements = program
        .functions
        .iter()
        .flat_map(|function| flatten(&function.body));
    let mut switches = statements.filter_map(|statement| match &statement.form {
        Form::Switch { cases, .. } => Some((statement.span, cases)),
        _ => None,
    });
    let Some((switch, cases)) =
        switches.find(|(_, cases)| cases.iter().any(|c| size_in(c).is_some()))
    else {
        let why = "no switch gives the events their sizes, and there is no rts/gen_event_types.py";
        declarations.obstacles.push(Obstacle::at(
            Span {
                file: 0,
                start: 0,
                end: 0,
            },
            why,
        ));
        return declarations;
    };

    let declare = |constant: &Expr, size: &Expr, span| {
        let (name, tag) = program.tag(constant)?;
        // The header has 16 bits for it, so -1 is the variable size.
        let size = program
            .constant(size)
            .map(|bytes| Size::from_wire(bytes as u16));
        Some(Declaration {
            name: name.to_owned(),
            tag,
            size: size.ok_or_else(|| Obstacle::at(span, "this size is not a known constant")),
            description: description(&tree.files[0].text, name)
                .unwrap_or_default()
                .to_owned(),
            span,
        })
    };
    for (index, case) in cases.iter().enumerate() {
        // A case falls through to the first that breaks, and the last assignment counts.
        let length = cases[index..]
            .iter()
            .position(leaves)
            .map_or(cases.len() - index, |n| n + 1);
        let size = cases[index..index + length].iter().rev().find_map(size_in);
        if let (Some(label), Some((size, span))) = (&case.label, size) {
            declarations.events.extend(declare(label, size, span));
        }
    }
    // With no default to skip it, a tag without a case is declared empty.
    if cases.iter().all(|case| case.label.is_some()) {
        for constant in program
            .constants
            .keys()
            .map(|name| Expr::Name(name.clone()))
        {
            if cases
                .iter()
                .all(|case| case.label.as_ref() != Some(&constant))
            {
                declarations
                    .events
                    .extend(declare(&constant, &Expr::Number(0), switch));
            }
        }
    }
    declarations
}

/// The statements, with those inside their blocks and loops.
pub(super) fn flatten(statements: &[Statement]) -> Vec<&Statement> {
    let mut all = Vec::new();
    for statement in statements {
        match &statement.form {
            Form::Block(body) | Form::Loop { body, .. } => all.extend(flatten(body)),
            _ => all.push(statement),
        }
    }
    all
}

fn leaves(case: &Case) -> bool {
    flatten(&case.body)
        .iter()
        .any(|s| matches!(s.form, Form::Break | Form::Return))
}

/// The value of the case's last `something.size = value`.
fn size_in(case: &Case) -> Option<(&Expr, Span)> {
    flatten(&case.body)
        .into_iter()
        .rev()
        .find_map(|statement| match &statement.form {
            Form::Evaluate(expr) => match expr.operation() {
                ("=", [Expr::Member(_, field), size]) if field == "size" => {
                    Some((size, statement.span))
                }
                _ => None,
            },
            _ => None,
        })
}

/// The text of `[EVENT_NAME] = "text"`.
fn description<'a>(c: &'a str, name: &str) -> Option<&'a str> {
    let (_, after) = c.split_once(&format!("[EVENT_{name}]"))?;
    after.split('"').nth(1)
}
