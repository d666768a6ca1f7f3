//! Knows the members of structures by what they do, so that they may be renamed.

use super::expr::Expr;
use super::names::identifiers;
use super::program::{BUFFER_TYPE, Function, Program};
use super::span::Role;
use super::syntax::{Form, Node, Parsed, flatten};

/// The member of a buffer that writing advances, and the one that emptying sets it back to.
pub(super) fn of_buffer(program: &Program) -> (String, String) {
    let changes: Vec<_> = program.functions.iter().flat_map(changes).collect();
    let advanced = changes.iter().find(|(_, operator, _)| *operator == "+=");
    let cursor = advanced.map_or("pos", |(member, ..)| member);
    let start = changes.iter().find_map(|change| match change {
        (member, "=", Expr::Member(_, start)) if *member == cursor => Some(&start[..]),
        _ => None,
    });
    (cursor.to_owned(), start.unwrap_or("begin").to_owned())
}

/// Each `buffer->member = value` and `buffer->member += value` in a function of a buffer.
fn changes(function: &Function) -> Vec<(&str, &str, &Expr)> {
    let buffer = function.parameters.iter().find(|p| p.c_type == BUFFER_TYPE);
    let buffer = buffer.map(|parameter| Expr::Name(parameter.name.clone()));
    let mut all = Vec::new();
    for statement in flatten(&function.body) {
        let Form::Evaluate(expr) = &statement.form else {
            continue;
        };
        for part in expr.parts() {
            if let (operator @ ("=" | "+="), [Expr::Member(base, member), value]) = part.operation()
                && Some(&**base) == buffer.as_ref()
            {
                all.push((&member[..], operator, value));
            }
        }
    }
    all
}

/// Whether the member `new` can be `old` under another name: no structure has both.
pub(super) fn is_renamed(program: &Program, old: &str, new: &str) -> bool {
    let mut has_old = Vec::new();
    for file in &program.files {
        if (file.role == Role::Writer || file.name.ends_with(".h"))
            && identifiers(&file.text).any(|word| word == new)
        {
            Parsed::file(file).root().walk(|node| {
                if node.kind() == "field_declaration_list" && declares(node, new) {
                    has_old.push(declares(node, old));
                }
                node.kind() != "compound_statement"
            });
        }
    }
    !has_old.is_empty() && !has_old.contains(&true)
}

fn declares(structure: Node<'_>, member: &str) -> bool {
    let mut is_found = false;
    structure.walk(|node| {
        is_found |= node.kind() == "field_identifier" && node.text() == member;
        true
    });
    is_found
}
