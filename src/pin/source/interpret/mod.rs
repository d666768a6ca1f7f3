//! Runs a function on symbols, and lists what it does to the event buffers.
//!
//! No wrapper is known by name. All that counts as a write is a store through a buffer's cursor,
//! so widths come from the bodies of the wrappers and not from their names or types.

mod control;
mod evaluate;
mod step;

use std::collections::{BTreeMap, BTreeSet};

pub(super) use self::step::{Action, Origin, Step};
use super::expr::{Expr, Parameter};
use super::program::{Function, Program};
use super::tree::Span;

/// The C type of an event buffer.
const BUFFER_TYPE: &str = "EventsBuf";

/// The C type of a tag.
const TAG_TYPE: &str = "EventTypeNum";

/// The bytes of a tag and a time.
pub(super) const EVENT_HEAD: usize = 10;

/// The bytes of a marker in the header.
const MARKER: usize = 4;

/// What a function means to its callers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// It leaves the buffers alone.
    Silent,
    /// It leaves them alone itself, but calls code that is defined elsewhere.
    Foreign,
    /// It writes part of its caller's event, and is followed into.
    Helper,
    /// It writes whole events, writes the header or flushes, and is studied on its own.
    Apart,
}

/// What one run of a function did.
pub(super) struct Trace {
    pub(super) steps: Vec<Step>,
    /// The labels of the switches whose subject was not known.
    pub(super) labels: BTreeSet<Expr>,
    /// Whether it ended in `barf`, so that nothing of it reaches a log.
    pub(super) aborts: bool,
    result: Option<Expr>,
}

#[derive(Clone)]
struct Variable {
    value: Expr,
    c_type: String,
    /// Its bytes, if it is an integer of a known type.
    width: Option<i64>,
    /// The statement that last set it.
    set_at: Option<Span>,
}

/// The variables of one call.
type Frame = BTreeMap<String, Variable>;

/// How a statement ends.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Flow {
    Next,
    Break,
    Return,
    Abort,
}

/// The state of one run.
#[derive(Default)]
struct State {
    frame: Frame,
    steps: Vec<Step>,
    origin: Origin,
    /// What was stored at the cursor, and is written once the cursor moves past it.
    stored: Option<Action>,
    labels: BTreeSet<Expr>,
    /// The value of the last expression that stood as a statement, or was returned.
    result: Option<Expr>,
}

pub(super) struct Interpreter<'p> {
    program: &'p Program,
    /// By the file and offset of each definition.
    kinds: BTreeMap<(usize, usize), Kind>,
    state: State,
    unknowns: usize,
    /// How many more statements may be run.
    fuel: usize,
    /// How many statements and expressions are being run inside one another.
    depth: usize,
}

impl<'p> Interpreter<'p> {
    pub(super) fn new(program: &'p Program) -> Self {
        Interpreter {
            program,
            kinds: BTreeMap::new(),
            state: State::default(),
            unknowns: 0,
            fuel: crate::io::limits::SOURCE_STEPS,
            depth: 0,
        }
    }

    /// Runs `function` with unknown arguments, but for a tag that `tag` gives a parameter.
    pub(super) fn run(&mut self, function: &Function, tag: Option<(&Parameter, &Expr)>) -> Trace {
        let arguments = function.parameters.iter().map(|parameter| match tag {
            Some((bound, tag)) if bound == parameter => tag.clone(),
            _ => Expr::Parameter(parameter.clone()),
        });
        let frame = bind(self.program, function, arguments.collect());
        let outer = std::mem::replace(
            &mut self.state,
            State {
                frame,
                ..State::default()
            },
        );
        let flow = self.block(&function.body);
        let State {
            steps,
            labels,
            result,
            ..
        } = std::mem::replace(&mut self.state, outer);
        Trace {
            steps,
            labels,
            result,
            aborts: flow == Flow::Abort,
        }
    }

    pub(super) fn kind(&mut self, function: &'p Function) -> Kind {
        let key = (function.span.file, function.span.start);
        if let Some(&kind) = self.kinds.get(&key) {
            return kind;
        }
        // Flushing posts a block marker, which makes room by flushing.
        self.kinds.insert(key, Kind::Apart);
        let steps = self.run(function, None).steps;
        let kind = self.classify(function, &steps);
        self.kinds.insert(key, kind);
        kind
    }

    fn classify(&self, function: &Function, steps: &[Step]) -> Kind {
        let any = |test: &dyn Fn(&Step) -> bool| steps.iter().any(test);
        let takes_buffer = function.parameters.iter().any(|p| p.c_type == BUFFER_TYPE);
        let is_macro = function.parameters.iter().any(|p| p.c_type.is_empty());
        let posts_given_tag = any(&|step| step.number().and_then(tag_parameter).is_some());
        let posts_constant = any(&|step| step.number().is_some_and(is_format_constant));
        let only_opens_event = takes_buffer && steps.len() <= EVENT_HEAD;
        let only_posts_marker = takes_buffer && steps.len() <= MARKER;
        let stands_apart = (posts_given_tag && !only_opens_event)
            || (posts_constant && !only_posts_marker)
            || any(&|step| matches!(step.action, Action::Seek(_)));
        if !any(&|step| !matches!(step.action, Action::Leave { .. })) {
            Kind::Silent
        } else if !any(&|step| !matches!(step.action, Action::Leave { .. } | Action::Foreign)) {
            Kind::Foreign
        } else if stands_apart || !any(&Step::may_write) {
            Kind::Apart
        } else if takes_buffer || is_macro || self.is_called(function) {
            Kind::Helper
        } else {
            Kind::Apart
        }
    }

    /// Whether only the writer's own files call `function`, so that all its uses are seen.
    fn is_called(&self, function: &Function) -> bool {
        let mut calls = self
            .program
            .calls
            .iter()
            .filter(|call| call.callee == function.name);
        calls.clone().next().is_some() && calls.all(|call| call.span.file == 0)
    }

    fn unknown(&mut self, name: &str) -> Expr {
        self.unknowns += 1;
        Expr::Unknown(name.to_owned(), self.unknowns)
    }

    /// Gives up on following a variable.
    fn forget(&mut self, name: &str) {
        let value = self.unknown(name);
        if let Some(variable) = self.state.frame.get_mut(name) {
            variable.value = self.program.narrow(value, variable.width);
        }
    }

    fn record(&mut self, action: Action) {
        let origin = self.state.origin.clone();
        self.state.steps.push(Step { action, origin });
    }

    /// Runs `body`, and returns its steps instead of recording them.
    fn capture<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> (T, Vec<Step>) {
        let outer = std::mem::take(&mut self.state.steps);
        let result = body(self);
        (result, std::mem::replace(&mut self.state.steps, outer))
    }

    /// Records steps that may not happen. Writes among them must be whole events.
    fn record_uncertain(&mut self, steps: Vec<Step>, why: &'static str) {
        let writes = steps.iter().any(Step::may_write);
        if writes {
            self.record(Action::Gap(why));
        }
        self.state.steps.extend(steps);
        if writes {
            self.record(Action::Gap(why));
        }
    }
}

fn bind(program: &Program, function: &Function, arguments: Vec<Expr>) -> Frame {
    let variable = |(parameter, value): (&Parameter, Expr)| {
        let c_type = parameter.c_type.clone();
        let width = program.width_of(&c_type, parameter.is_pointer);
        (
            parameter.name.clone(),
            Variable {
                value: program.narrow(value, width),
                c_type,
                width,
                set_at: None,
            },
        )
    };
    function
        .parameters
        .iter()
        .zip(arguments)
        .map(variable)
        .collect()
}

/// The parameter that `value` is, if it is one that holds a tag.
pub(super) fn tag_parameter(value: &Expr) -> Option<&Parameter> {
    match value {
        Expr::Parameter(parameter) if parameter.c_type == TAG_TYPE => Some(parameter),
        _ => None,
    }
}

/// Whether `value` is a tag, or one of the markers around the header and the data.
pub(super) fn is_format_constant(value: &Expr) -> bool {
    matches!(value, Expr::Name(name) if name.starts_with("EVENT_"))
}
