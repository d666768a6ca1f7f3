//! Recovers the tags and sizes that the header will declare.

mod event_list;
mod generator;
mod python;
mod switch;

use super::expr::Expr;
use super::program::Program;
use super::span::{Obstacle, Role, Span};
use super::tree::Tree;

/// Reads the Python list of events, whose tags become constants of `program`, or else the C.
pub(super) fn add(tree: &Tree, program: &mut Program) {
    let mut obstacles = Vec::new();
    if let Some(list) = tree.files.iter().find(|file| file.role == Role::EventList) {
        for event in event_list::read(list, program, &mut obstacles) {
            let (constant, tag) = (format!("EVENT_{}", event.name), event.tag.into());
            program.define(&constant, Expr::Number(tag), event.span.clone());
            program.declarations.push(event);
        }
    } else if let Some(events) = switch::read(&tree.files[0].text, program) {
        program.declarations = events;
    } else {
        let why = "no switch gives the events their sizes, and there is no rts/gen_event_types.py";
        obstacles.push(Obstacle::at(&Span::new(&tree.files[0], 0..0), why));
    }
    program.obstacles.splice(..0, obstacles);
}
