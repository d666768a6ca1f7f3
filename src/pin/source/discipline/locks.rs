//! The global buffer and the log's writer are each used under their mutex, which is then released.

use std::collections::{BTreeMap, BTreeSet};

use super::path::{Held, Path, Room, is_global};
use super::walker::{Use, Walker};
use crate::pin::Problem;
use crate::pin::source::expr::Expr;
use crate::pin::source::interpret::Known;
use crate::pin::source::program::{Call, Program};
use crate::pin::source::span::Role;

/// The C type of the functions that take the log's bytes, which starting and stopping replace.
const WRITER_TYPE: &str = "EventLogWriter";

impl<'p> Walker<'_, 'p> {
    pub(super) fn lock(&mut self, path: &mut Path<'p>, mutex: &Expr, always: bool) {
        let place = self.here();
        match path
            .held
            .insert(mutex.clone(), Held::new(always, Some(place.clone())))
        {
            Some(earlier @ Held { left: Some(_), .. }) => self.never_released(mutex, &earlier),
            Some(_) => {
                let text = format!("takes `{}`, which it already holds", name(mutex));
                self.blame(&place, None, Problem::Unlocked, text);
            }
            None => {}
        }
    }

    pub(super) fn unlock(&mut self, path: &mut Path<'p>, mutex: &Expr, always: bool) {
        // Another thread may now fill the buffer.
        for (_, buffer) in path.buffers.iter_mut().filter(|(at, _)| is_global(at)) {
            buffer.room = Room::Untested;
        }
        let (mutex, held) = (name(mutex), path.held.remove(mutex));
        let text = match held.map(|held| (held.always, always)) {
            None => format!("releases `{mutex}`, which it may not hold"),
            Some((true, false)) => format!("releases `{mutex}` only in the threaded runtime"),
            Some((false, true)) => {
                format!("takes `{mutex}` only in the threaded runtime, but releases it in all")
            }
            Some(_) => return,
        };
        self.blame(&self.here(), None, Problem::Unlocked, text);
    }

    pub(super) fn note_return(&mut self, path: &mut Path<'p>) {
        let depth = self.stack.len() - 1;
        for held in path.held.values_mut() {
            if held
                .taken
                .as_ref()
                .is_some_and(|at| at.callers.len() == depth)
            {
                held.left.get_or_insert_with(|| self.frame().span.clone());
            }
        }
    }

    pub(super) fn never_released(&mut self, mutex: &Expr, held: &Held<'p>) {
        let text = format!("can return with `{}` held", name(mutex));
        if let Some((taken, left)) = held.taken.as_ref().zip(held.left.as_ref())
            && let Some(found) = self.blame(taken, None, Problem::Unlocked, text)
        {
            found.at(left, "it returns here");
        }
    }

    /// Notes the mutexes under which `value` is read or written, if threads share it.
    pub(super) fn note_uses(&mut self, path: &mut Path<'p>, value: &Expr) {
        let program = self.program;
        let is_public = program.public.contains(&self.stack[0].function.name);
        for part in value.parts() {
            let is_buffer = is_global(part) && program.is_buffer(part) && !path.buffer(part).is_new;
            let place = match part {
                // The function to blame is the one that chose the buffer.
                _ if is_buffer => self.innermost(|frame| {
                    !frame.arguments.contains(part)
                        && !self.locked_for.contains(&frame.function.name[..])
                }),
                Expr::Name(name)
                    if is_public && program.globals.get(name).is_some_and(|t| t == WRITER_TYPE) =>
                {
                    self.innermost(|_| false)
                }
                _ => continue,
            };
            let held = path
                .held
                .iter()
                .map(|(mutex, held)| (mutex.clone(), held.always))
                .collect();
            let is_same = |other: &Use<'p>| {
                (
                    other.is_buffer,
                    other.place.function,
                    &other.place.callers,
                    &other.held,
                ) == (is_buffer, place.function, &place.callers, &held)
            };
            if !self.uses.iter().rev().any(is_same) {
                self.uses.push(Use {
                    is_buffer,
                    place,
                    held,
                });
            }
        }
    }

    /// Judges all the uses. A buffer's mutex is the one that most of them hold.
    pub(super) fn check_uses(&mut self) {
        let uses = std::mem::take(&mut self.uses);
        let mut votes = BTreeMap::<&Expr, usize>::new();
        for mutex in uses
            .iter()
            .filter(|u| u.is_buffer)
            .flat_map(|u| u.held.keys())
        {
            *votes.entry(mutex).or_default() += 1;
        }
        let guard = votes
            .into_iter()
            .max_by_key(|(_, n)| *n)
            .map(|(mutex, _)| mutex);
        let always = |each: &Use<'_>| each.held.get(guard?).copied();
        let mutex = guard.map_or("a mutex".to_owned(), |mutex| format!("`{}`", name(mutex)));

        let reached = reached_by_timer(self.program);
        let is_timed = |each: &&Use<'_>| {
            let entry = each.place.callers.first().unwrap_or(&each.place.function);
            each.is_buffer && reached.contains(entry)
        };
        let timed = Vec::from_iter(uses.iter().filter(is_timed));
        // While the timer's own writers take no mutex, it would not help if the others did.
        let timer_locks = timed.iter().any(|each| always(each) == Some(true));
        let (program, mut judged) = (self.program, BTreeSet::new());
        for each in &uses {
            for (held, &always) in each.held.iter().filter(|&held| judged.insert(held)) {
                let mut calls = program.calls_of("initMutex");
                let initialises = |call: &Call| {
                    call.arguments.first() == Some(held)
                        && !(always && call.span.is_threaded_only())
                };
                if program.globals.contains_key(&name(held).to_string()) && !calls.any(initialises)
                {
                    let text = format!("takes `{}` where nothing has initialised it", name(held));
                    self.blame(&each.place, None, Problem::Unlocked, text);
                }
            }
            let text = match (each.is_buffer, always(each)) {
                (true, None) => format!("uses the global buffer without holding {mutex}"),
                (true, Some(false)) if timer_locks || timed.contains(&each) => format!(
                    "holds {mutex} only in the threaded runtime, but the timer posts in the others too"
                ),
                (false, _) if each.held.keys().all(|held| Some(held) == guard) => {
                    "uses the log's writer with no mutex to keep it from being started or stopped"
                        .to_owned()
                }
                _ => continue,
            };
            self.blame(&each.place, None, Problem::Unlocked, text);
        }
    }
}

fn name(mutex: &Expr) -> Expr {
    mutex.clone().pointee()
}

/// The writer's mutexes that every caller in another file has taken before it calls `function`.
pub(super) fn held_by_callers<'p>(program: &Program, function: &str) -> BTreeMap<Expr, Held<'p>> {
    let outside = program
        .calls_of(function)
        .filter(|call| call.span.file.role != Role::Writer);
    let common = outside
        .map(|call| held_at(program, call))
        .reduce(|mut common, other| {
            common.retain(|mutex, held| other.get(mutex) == Some(held));
            common
        });
    common.unwrap_or_default()
}

/// Goes by the order of the text, because the rest of the runtime is not run.
fn held_at<'p>(program: &Program, call: &Call) -> BTreeMap<Expr, Held<'p>> {
    let caller = |call: &Call| call.caller.as_ref().map(|caller| caller.name.clone());
    let mut earlier = BTreeMap::new();
    for (callee, calls) in program
        .calls
        .iter()
        .filter(|(name, _)| name.contains("_LOCK"))
    {
        for other in calls
            .iter()
            .filter(|other| other.span.file.name == call.span.file.name)
        {
            if let [mutex] = &other.arguments[..]
                && other.span.range.start < call.span.range.start
                && caller(other) == caller(call)
                && program.globals.contains_key(&name(mutex).to_string())
            {
                earlier.insert(other.span.range.start, (Known::of(callee), mutex));
            }
        }
    }
    let mut held = BTreeMap::new();
    for (known, mutex) in earlier.into_values() {
        match known {
            Some(Known::Lock { always, .. }) => held.insert(mutex.clone(), Held::new(always, None)),
            Some(Known::Unlock { .. }) => held.remove(mutex),
            _ => None,
        };
    }
    held
}

/// The functions that the timer's thread can reach in the non-threaded runtime.
fn reached_by_timer(program: &Program) -> BTreeSet<&str> {
    let mut callees = BTreeMap::<&str, Vec<_>>::new();
    for (callee, calls) in &program.calls {
        for (call, caller) in calls.iter().filter_map(|c| Some((c, c.caller.as_ref()?))) {
            callees
                .entry(&caller.name)
                .or_default()
                .push((&callee[..], &call.span));
        }
    }
    let (mut reached, mut pending) = (BTreeSet::new(), Vec::new());
    for argument in program.calls_of("initTicker").flat_map(|c| &c.arguments) {
        if let Expr::Name(handler) = argument {
            pending.push(&handler[..]);
        }
    }
    while let Some(function) = pending.pop() {
        reached.insert(function);
        let mut calls = callees.remove(function).unwrap_or_default();
        calls.retain(|(_, span)| !span.is_threaded_only());
        pending.extend(calls.into_iter().map(|(callee, _)| callee));
    }
    reached
}
