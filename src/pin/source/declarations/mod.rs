//! Recovers the tags and sizes that the header will declare.

mod declaration;
mod event_list;
mod generator;
mod python;
mod switch;

pub(super) use self::declaration::{Declaration, Declarations};
use super::expr::Expr;
use super::program::Program;
use super::span::Role;
use super::tree::Tree;

/// Reads the Python list of events, whose tags become constants of `program`, or else the C.
pub(super) fn find(tree: &Tree, program: &mut Program) -> Declarations {
    let Some(list) = tree.files.iter().find(|file| file.role == Role::EventList) else {
        return switch::read(&tree.files[0], program);
    };
    let declarations = event_list::read(list, program);
    for event in &declarations.events {
        let (constant, tag) = (format!("EVENT_{}", event.name), event.tag.into());
        program.define(&constant, Expr::Number(tag), event.span.clone());
    }
    declarations
}
