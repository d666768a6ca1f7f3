//! Follows each event back from its writer, through `Trace.c` and `Trace.h`, to the runtime.

use std::collections::BTreeSet;

use crate::pin::source::events::{AllWrites, Written};
use crate::pin::source::expr::{Expr, Variable};
use crate::pin::source::names::swapped;
use crate::pin::source::program::{BUFFER_TYPE, Call, Caller, Program};
use crate::pin::source::span::Role;
use crate::pin::source::writes::values;
use crate::pin::{PinReport, Problem};
use crate::spec::table::{Status, Table};

/// A function on the way to a writer.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Hop<'p> {
    name: &'p str,
    parameters: &'p [Variable],
    /// The position of the parameter that becomes the tag.
    tag: Option<usize>,
    /// The positions of those that end up in the payload.
    carried: BTreeSet<usize>,
}

/// What going back from some hops found.
#[derive(Default)]
struct Search<'p> {
    seen: BTreeSet<Hop<'p>>,
    /// Whether the rest of the runtime calls one of them.
    is_called: bool,
    /// Those that nothing calls.
    dead_ends: BTreeSet<&'p str>,
}

pub(crate) fn check(table: &Table, program: &Program, all: &AllWrites<'_>, report: &mut PinReport) {
    let (mut writers, mut blamed) = (BTreeSet::new(), BTreeSet::new());
    let layouts = table.layouts_of(report.witness.writer);
    for layout in layouts.iter().filter(|layout| layout.is_event()) {
        let own = Vec::from_iter(all.events.iter().filter(|w| w.name == layout.name));
        let found = search(
            program,
            own.iter().map(|w| first_hop(w)).collect(),
            layout.name,
            report,
        );
        if layout.status != Status::Emitted {
            continue;
        }
        writers.extend(layout.functions.iter().map(|function| function.name));
        writers.extend(found.seen.iter().map(|hop| hop.name));
        if let (Some(Written { function, span, .. }), false) = (own.first(), found.is_called) {
            let text = format!("is never called to post {}", layout.name);
            if let Some(finding) =
                report.blame(&function.name, Some(layout.name), Problem::Uncalled, text)
            {
                finding.at(span, "").notes.extend(found.note());
            }
            blamed.extend(found.seen.iter().map(|hop| hop.name));
        }
    }
    for function in &all.idle {
        let text = "is called to post an event, but posts nothing";
        if let Some(finding) = report.blame(&function.name, None, Problem::Uncalled, text) {
            finding.at(&function.first_line(), "");
        }
    }
    // An event that has several writers outlives the loss of one, and a flush has no event.
    // Without the list of what programs may call, any flush may be meant for them.
    if !program.public.is_empty() {
        let has_event = |name: &&str| all.events.iter().any(|w| w.function.name == *name);
        let names = all.writers.iter().map(|function| &function.name[..]);
        writers.extend(names.filter(|name| !has_event(name)));
    }
    for function in writers
        .difference(&blamed)
        .filter_map(|name| program.function(name))
    {
        let hop = Hop {
            name: &function.name,
            parameters: &function.parameters,
            tag: None,
            carried: BTreeSet::new(),
        };
        let found = search(program, vec![hop], "", report);
        if !found.is_called
            && let Some(finding) =
                report.blame(&function.name, None, Problem::Uncalled, "is never called")
        {
            finding
                .at(&function.first_line(), "")
                .notes
                .extend(found.note());
        }
    }
}

impl Search<'_> {
    fn note(&self) -> Option<String> {
        let names = Vec::from_iter(self.dead_ends.iter().copied()).join("` or `");
        (!names.is_empty()).then(|| format!("the calls end at `{names}`"))
    }
}

fn first_hop<'p>(written: &Written<'p>) -> Hop<'p> {
    let values = values(written.writes.as_deref().unwrap_or_default());
    let position = |part: &Expr| match part {
        Expr::Parameter(position, p) if p.c_type != BUFFER_TYPE => Some(*position),
        _ => None,
    };
    let carried = values
        .into_iter()
        .flat_map(Expr::parts)
        .filter_map(position);
    let mut parameters = written.function.parameters.iter();
    let time = parameters.position(|p| p.c_type == "EventTimestamp");
    Hop {
        name: &written.function.name,
        parameters: &written.function.parameters,
        tag: written.chosen_by,
        carried: carried.chain(time).collect(),
    }
}

/// Goes back through the calls that can post `event`, and checks their arguments.
fn search<'p>(
    program: &'p Program,
    mut pending: Vec<Hop<'p>>,
    event: &str,
    report: &mut PinReport,
) -> Search<'p> {
    let (mut found, writers) = (Search::default(), pending.clone());
    while let Some(hop) = pending.pop() {
        if !found.seen.insert(hop.clone()) {
            continue;
        }
        let tag_of = |call: &'p Call| call.arguments.get(hop.tag?);
        let is_ours = |tag: &Expr| program.tag(tag).is_some_and(|(name, _)| name == event);
        let can_post = |call: &&'p Call| {
            let tags = tag_of(call).map(|tag| program.tags_in(vec![(call, tag)]));
            tags.is_none_or(|tags| tags.iter().any(is_ours))
        };
        let calls = Vec::from_iter(program.calls_of(hop.name).filter(can_post));
        found.is_called |= program.public.contains(hop.name);
        if calls.is_empty() && found.seen.len() > 1 {
            found.dead_ends.insert(hop.name);
        }
        for call in calls {
            let is_tracing = matches!(call.span.file.role, Role::Writer | Role::Trace);
            let Some(caller) = &call.caller else {
                found.is_called = true;
                continue;
            };
            if !is_tracing && !found.is_called {
                found.is_called = program.files.iter().any(|file| file.uses(&caller.name));
                found.dead_ends.insert(&caller.name);
            }
            let chooses_event = tag_of(call).map_or_else(|| writers.contains(&hop), is_ours);
            let fault = is_tracing.then(|| misplaced(&hop, call, caller)).flatten();
            if let Some(text) = fault
                .or_else(|| exchanged(&hop, call))
                .or_else(|| misnamed(program, event, call).filter(|_| chooses_event))
                && let Some(finding) =
                    report.blame(&caller.name, None, Problem::WrongArgument, text)
            {
                finding.at(&call.span, "");
            }
            if is_tracing {
                let carried = hop.carried.iter().filter_map(|&p| call.arguments.get(p));
                pending.push(Hop {
                    name: &caller.name,
                    parameters: &caller.parameters,
                    tag: tag_of(call).and_then(|tag| sources(caller, tag).pop_first()),
                    carried: carried.flat_map(|value| sources(caller, value)).collect(),
                });
            }
        }
    }
    found
}

/// The positions of the caller's parameters that `value` is made from.
fn sources(caller: &Caller, value: &Expr) -> BTreeSet<usize> {
    let (mut names, mut pending) = (BTreeSet::new(), value.parts());
    while let Some(part) = pending.pop() {
        if let Expr::Name(name) = part
            && names.insert(name)
        {
            pending.extend(caller.values_of(name).flat_map(Expr::parts));
        }
    }
    names.iter().filter_map(|n| caller.position(n)).collect()
}

/// What is wrong with a call in a function that only hands its parameters on.
///
/// Each must go unchanged to the parameter of its name. Those that have none keep their order,
/// and none takes the place of another.
fn misplaced(hop: &Hop<'_>, call: &Call, caller: &Caller) -> Option<String> {
    let is_arithmetic = |part: &&Expr| match part.operation() {
        (operator, [_, _]) => ["+", "-", "*", "/", "%", "<<", ">>", "&", "|"].contains(&operator),
        _ => false,
    };
    let all_sources = Vec::from_iter(
        call.arguments
            .iter()
            .flat_map(|value| sources(caller, value)),
    );
    let drops_one = (0..caller.parameters.len()).any(|own| !all_sources.contains(&own));
    let is_doubled = |own: &usize| all_sources.iter().filter(|other| *other == own).count() > 1;
    let (mut previous, mut given) = (None, BTreeSet::new());
    for &position in &hop.carried {
        let (value, name) = (
            call.arguments.get(position)?,
            &hop.parameters.get(position)?.name,
        );
        let (sources, callee) = (sources(caller, value), hop.name);
        let is_right = match caller.position(name) {
            _ if matches!(value, Expr::Number(_)) || !given.insert(value) => false,
            Some(own) => sources == [own].into() && !value.parts().iter().any(is_arithmetic),
            None if sources.is_empty() => true,
            None if drops_one && sources.iter().all(is_doubled) => false,
            None => {
                let is_taken = |&own: &usize| {
                    let namesake = hop
                        .parameters
                        .iter()
                        .position(|p| p.name == caller.parameters[own].name);
                    namesake.is_some_and(|other| hop.carried.contains(&other))
                        && *value == Expr::Name(caller.parameters[own].name.clone())
                };
                let earlier = previous.replace(sources.clone());
                !sources.iter().any(is_taken) && earlier.is_none_or(|earlier| earlier <= sources)
            }
        };
        if !is_right {
            return Some(format!("passes `{value}` to `{callee}` as its `{name}`"));
        }
    }
    None
}

/// What is wrong if a tracing function that posts `event` is named after another.
fn misnamed(program: &Program, event: &str, call: &Call) -> Option<String> {
    let bare = |name: &str| name.replace('_', "").to_lowercase();
    let name = bare(&call.caller.as_ref()?.name);
    if call.span.file.role != Role::Trace || name.contains(&bare(event)) {
        return None;
    }
    let mut others = program.declarations.iter().map(|other| &other.name);
    let other = others.find(|other| other.contains('_') && name.ends_with(&bare(other)))?;
    Some(format!("is named after {other}, but posts {event}"))
}

/// What is wrong with a call in which two arguments are each named like the other's parameter.
fn exchanged(hop: &Hop<'_>, call: &Call) -> Option<String> {
    let pair = |&position: &usize| {
        let (value, parameter) = (call.arguments.get(position)?, hop.parameters.get(position)?);
        Some((value.to_string(), parameter.name.clone()))
    };
    let (values, names): (Vec<_>, Vec<_>) = hop.carried.iter().filter_map(pair).unzip();
    let (i, j) = swapped(&values, &names)?;
    Some(format!(
        "passes `{}` to `{}` as its `{}`, and `{}` as its `{}`",
        values[i], hop.name, names[i], values[j], names[j]
    ))
}
