//! Finds the names that the preprocessor could give another meaning than the one that is read.

use std::collections::BTreeSet;

use super::expr::Expr;
use super::interpret::{Interpreter, Kind};
use super::program::{Macro, Program};
use super::span::Obstacle;

const TWICE: &str = "has two definitions that differ, and either may be compiled";

/// The functions of the C library whose meaning is taken for granted.
const LIBRARY: [&str; 2] = ["strlen", "memcpy"];

pub(super) fn doubtful_names(interpreter: &mut Interpreter<'_>) -> Vec<Obstacle> {
    let program = interpreter.program;
    let mut found = Vec::new();
    let mut refuse = |span, name: &str, why| {
        found.push(Obstacle::at(span, format!("`{name}` {why}")));
    };

    for function in &program.functions {
        let first = program.function(&function.name).unwrap_or(function);
        if LIBRARY.contains(&&function.name[..]) {
            refuse(&function.span, &function.name, "is not the C library's");
        } else if first.text != function.text {
            // Calls go to the first definition. Each one of a whole writer is run on its own,
            // so those may differ, and an `#else` may give one an empty body.
            let kinds = [interpreter.kind(first), interpreter.kind(function)];
            let hides_writer = matches!(kinds, [Kind::Silent | Kind::Foreign, Kind::Standalone]);
            if kinds.contains(&Kind::Helper) || hides_writer {
                refuse(&function.span, &function.name, TWICE);
            }
        }
    }

    let used = used_names(program);
    for (name, span) in &program.ambiguous {
        if used.contains(name) {
            refuse(span, name, TWICE);
        }
    }
    let macros = program.macros.iter().filter(|m| used.contains(&m.name));
    for Macro { name, value, span } in macros {
        let is_function = program.function(name).is_some() || LIBRARY.contains(&&name[..]);
        if is_function || program.size_of(name).is_some() {
            refuse(span, name, "is a macro that hides a function or a type");
        } else if !value.as_ref().is_none_or(is_constant) {
            let why = "is a macro that stands for more than a constant";
            refuse(span, name, why);
        }
    }
    found
}

/// The names in the writer's functions, and those in the definitions of these names.
fn used_names(program: &Program) -> BTreeSet<&String> {
    let mut used = BTreeSet::new();
    let mut pending = Vec::from_iter(&program.mentioned);
    while let Some(name) = pending.pop() {
        if used.insert(name) {
            pending.extend(program.typedefs.get(name));
            let definition = program.constants.get(name);
            for part in definition.map_or(Vec::new(), |(value, _)| value.parts()) {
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
