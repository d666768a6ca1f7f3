//! Checks what the writer does around its events: room, bounds, mutexes, markers and flushes.
//!
//! Each function that the rest of the runtime can call is followed down every path, through its
//! callees. No function of the writer is known by name: a test of room is a comparison of a
//! buffer's cursor with its end, and a flush is whatever hands a buffer's bytes on.

mod buffers;
mod follow;
mod locks;
mod path;
mod room;
mod walker;

use std::collections::BTreeMap;

use self::locks::held_by_callers;
use self::path::{Path, Place, Stage, is_global};
use self::walker::Walker;
use super::events::AllWrites;
use super::expr::{Expr, TAG_TYPE};
use super::interpret::Interpreter;
use super::program::{Function, Program};
use crate::io::limits::SOURCE_STEPS;
use crate::pin::{PinReport, Problem};
use crate::spec::table::BLOCK_MARKER;

pub(super) fn check<'p>(
    interpreter: &mut Interpreter<'p>,
    all: &AllWrites<'p>,
    report: &mut PinReport,
) {
    let program = interpreter.program;
    // The writer of block markers must make room like any other, whoever calls it today.
    let is_entry = |function: &&Function| {
        let mut markers = all.events.iter().filter(|event| event.name == BLOCK_MARKER);
        !(function.takes_buffer() || function.is_macro() || program.is_private(&function.name))
            || markers.any(|marker| marker.function.name == function.name)
    };
    let entry = |function: &'p Function| (function, held_by_callers(program, &function.name));
    let entries = Vec::from_iter(program.functions.iter().filter(is_entry).map(entry));
    let locked_for = entries.iter().filter(|(_, held)| !held.is_empty());
    let mut walker = Walker {
        program,
        interpreter,
        report,
        effects: BTreeMap::new(),
        stack: Vec::new(),
        uses: Vec::new(),
        sends: Vec::new(),
        locked_for: locked_for.map(|(function, _)| &function.name[..]).collect(),
        fuel: SOURCE_STEPS,
        depth: 0,
    };
    let mut exits = Vec::new();
    for (function, held) in entries {
        for arguments in calls(program, all, function) {
            let start = Path {
                held: held.clone(),
                ..Path::default()
            };
            let paths = walker.enter(function, &arguments, vec![start]);
            if walker.fuel == 0 || walker.interpreter.is_exhausted() {
                let text = "has too many paths to follow, so room and mutexes are not checked";
                walker.blame(&top(function), None, Problem::NotUnderstood, text);
                return;
            }
            for path in &paths {
                walker.check_exit(function, path);
            }
            walker.check_end(&paths, &top(function));
            exits.push(paths);
        }
    }
    walker.check_new_buffers(&exits);
    walker.check_closed();
    walker.check_uses();
}

/// The arguments to run `function` on: one list for each tag that it may get.
fn calls(program: &Program, all: &AllWrites<'_>, function: &Function) -> Vec<Vec<Expr>> {
    let mut parameters = function.parameters.iter();
    let Some(position) = parameters.position(|p| p.c_type == TAG_TYPE) else {
        return vec![function.arguments(None)];
    };
    let mut tags = program.tags_passed_to(&function.name, position);
    let own = all
        .events
        .iter()
        .filter(|w| w.function.name == function.name);
    tags.extend(own.map(|written| Expr::Name(format!("EVENT_{}", written.name))));
    tags.iter()
        .map(|tag| function.arguments(Some((position, tag))))
        .collect()
}

fn top(function: &Function) -> Place<'_> {
    Place {
        function: &function.name,
        span: function.first_line(),
        callers: Vec::new(),
    }
}

impl<'p> Walker<'_, 'p> {
    /// Checks what a function leaves behind for the rest of the runtime.
    fn check_exit(&mut self, function: &'p Function, path: &Path<'p>) {
        for (mutex, held) in &path.held {
            self.never_released(mutex, held);
        }
        for buffer in path.buffers.values().filter(|buffer| !buffer.is_new) {
            self.check_marked(&buffer.stage);
        }
        self.check_flushed(path, &top(function));
    }

    /// A function that allocates a capability's buffer must be able to give it a block marker.
    ///
    /// At start-up, that may be left to the function that writes the header.
    fn check_new_buffers(&mut self, exits: &[Vec<Path<'p>>]) {
        let own = |path: &Path<'p>| {
            let mut buffers = path.buffers.iter();
            buffers.find_map(|(at, buffer)| (!is_global(at)).then(|| buffer.clone()))
        };
        let is_marked = |path: &Path<'p>| own(path).is_some_and(|b| b.stage == Stage::InBlock);
        let has_header = |path: &&Path<'p>| path.buffers.values().any(|buffer| buffer.has_header);
        let header_marks = exits.iter().flatten().filter(has_header).any(is_marked);
        for paths in exits.iter().filter(|paths| !paths.iter().any(is_marked)) {
            for path in paths {
                let is_start_up = path.buffers.iter().any(|(at, b)| is_global(at) && b.is_new);
                if let Some(buffer) = own(path).filter(|_| !(is_start_up && header_marks)) {
                    self.check_marked(&buffer.stage);
                }
            }
        }
    }
}
