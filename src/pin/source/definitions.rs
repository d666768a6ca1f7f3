//! Refuses the names that the preprocessor could give another meaning than the one that is read.

use std::collections::BTreeSet;

use super::events::Obstacle;
use super::expr::Expr;
use super::interpret::{Interpreter, Kind};
use super::program::Program;

const TWICE: &str = "has two definitions that differ, and either may be compiled";

/// The functions of the C library whose meaning is taken for granted.
const LIBRARY: [&str; 2] = ["strlen", "memcpy"];

pub(super) fn doubts<'p>(program: &'p Program, interpreter: &mut Interpreter<'p>) -> Vec<Obstacle> {
    let mut doubts = Vec::new();
    let mut doubt =
        |span, name: &str, why| doubts.push(Obstacle::at(span, format!("`{name}` {why}")));

    for function in &program.functions {
        let first = program.function(&function.name).unwrap_or(function);
        if LIBRARY.contains(&&function.name[..]) {
            doubt(function.span, &function.name, "is not the C library's");
        } else if first.text != function.text {
            // Calls go to the first. Whole writers are each studied, and may have empty stand-ins.
            match (interpreter.kind(first), interpreter.kind(function)) {
                (Kind::Helper, _)
                | (_, Kind::Helper)
                | (Kind::Silent | Kind::Foreign, Kind::Apart) => {
                    doubt(function.span, &function.name, TWICE);
                }
                _ => {}
            }
        }
    }

    let used = used_names(program);
    for (name, &span) in program
        .ambiguous
        .iter()
        .filter(|(name, _)| used.contains(&name[..]))
    {
        doubt(span, name, TWICE);
    }
    for unread in program
        .macros
        .iter()
        .filter(|unread| used.contains(&unread.name[..]))
    {
        let name = &unread.name[..];
        if program.function(name).is_some()
            || program.size_of(name).is_some()
            || LIBRARY.contains(&name)
        {
            doubt(
                unread.span,
                name,
                "is a macro that hides a function or a type",
            );
        } else if !unread.value.as_ref().is_none_or(is_constant) {
            doubt(
                unread.span,
                name,
                "is a macro that stands for more than a constant",
            );
        }
    }
    doubts
}

/// The names in the writer's functions, and those in their definitions.
fn used_names(program: &Program) -> BTreeSet<&str> {
    let mut used = BTreeSet::new();
    let mut pending: Vec<_> = program.mentioned.iter().map(String::as_str).collect();
    while let Some(name) = pending.pop() {
        if used.insert(name) {
            pending.extend(program.typedefs.get(name).map(String::as_str));
            for part in program
                .constants
                .get(name)
                .iter()
                .flat_map(|(value, _)| value.parts())
            {
                if let Expr::Name(inner) | Expr::SizeOf(inner) = part {
                    pending.push(inner);
                }
            }
        }
    }
    used
}

/// Whether this is made of literals, and of names in capitals such as `STG_WORD16_MAX`.
fn is_constant(value: &Expr) -> bool {
    value.parts().into_iter().all(|part| match part {
        Expr::Number(_) | Expr::Character(_) | Expr::SizeOf(_) => true,
        Expr::Name(name) => !name.contains(char::is_lowercase),
        Expr::Other(text) => text.starts_with('"'),
        Expr::Operator(operator, _) => !operator.ends_with('='),
        _ => false,
    })
}
