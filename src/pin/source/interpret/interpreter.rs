//! The state of a run, and what a run shows about a function.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;

use super::effect::{Deed, Effect};
use super::step::{Action, Origin, Step};
use crate::io::limits::{SOURCE_EXPRESSION, SOURCE_NESTING, SOURCE_STEPS};
use crate::pin::source::expr::{Expr, Variable};
use crate::pin::source::program::{Function, Program};
use crate::pin::source::span::Span;

/// The bytes of a tag and a time.
pub(crate) const EVENT_HEAD: usize = 10;

/// What a function means to its callers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    /// It leaves the buffers alone.
    Silent,
    /// It leaves them alone itself, but calls code that is defined elsewhere.
    Foreign,
    /// It writes part of its caller's event, and is run as part of the caller.
    Helper,
    /// It writes whole events, writes the header or flushes, and is run on its own.
    Standalone,
}

/// A local variable or a parameter.
#[derive(Clone)]
pub(super) struct Local {
    pub(super) value: Expr,
    pub(super) c_type: String,
    /// Its bytes, if it is an integer of a known type.
    pub(super) width: Option<i64>,
    /// The statement that last set it.
    pub(super) set_at: Option<Span>,
}

/// The variables of one call.
pub(super) type Frame = BTreeMap<String, Local>;

/// How a statement ends.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Flow {
    Next,
    Break,
    Return,
    Abort,
}

/// One run of a function: what it has done so far, and where it is.
#[derive(Default)]
pub(crate) struct Run {
    pub(crate) steps: Vec<Step>,
    pub(crate) effects: Vec<Effect>,
    /// The labels of the switches whose subject was not known.
    pub(crate) labels: BTreeSet<Expr>,
    /// Whether it ended in `barf`, so that nothing of it reaches a log.
    pub(crate) aborts: bool,
    pub(super) frame: Frame,
    pub(super) origin: Origin,
    /// What was stored at the cursor. It counts as written once the cursor moves past it.
    pub(super) stored: Vec<Action>,
    /// The variables at each `break` under a condition.
    pub(super) breaks: Vec<Frame>,
    /// The value of the last expression that stood as a statement, or was returned.
    pub(crate) result: Option<Expr>,
}

pub(crate) struct Interpreter<'p> {
    pub(crate) program: &'p Program,
    pub(super) run: Run,
    /// By the file and offset of each definition.
    kinds: BTreeMap<(String, usize), Kind>,
    /// How many unknown values have been made.
    unknowns: usize,
    /// How many more statements and expressions may be run.
    fuel: usize,
    /// How many statements and expressions are being run inside one another.
    depth: usize,
}

impl<'p> Interpreter<'p> {
    pub(crate) fn new(program: &'p Program) -> Self {
        Interpreter {
            program,
            run: Run::default(),
            kinds: BTreeMap::new(),
            unknowns: 0,
            fuel: SOURCE_STEPS,
            depth: 0,
        }
    }

    /// Runs `function` with unknown arguments, except for a `tag` at the given position.
    pub(crate) fn run(&mut self, function: &Function, tag: Option<(usize, &Expr)>) -> Run {
        self.run_on(function, &function.arguments(tag))
    }

    pub(crate) fn run_on(&mut self, function: &Function, arguments: &[Expr]) -> Run {
        let outer = mem::take(&mut self.run);
        for (parameter, value) in function.parameters.iter().zip(arguments) {
            self.declare(parameter, value.clone());
        }
        self.run.aborts = self.block(&function.body) == Flow::Abort;
        mem::replace(&mut self.run, outer)
    }

    pub(crate) fn kind(&mut self, function: &Function) -> Kind {
        let key = (function.span.file.name.clone(), function.span.range.start);
        if let Some(&kind) = self.kinds.get(&key) {
            return kind;
        }
        // A first guess ends the recursion: a flush posts a block marker, which may flush.
        self.kinds.insert(key.clone(), Kind::Standalone);
        let steps = self.run(function, None).steps;
        let kind = self.classify(function, &steps);
        self.kinds.insert(key, kind);
        kind
    }

    fn classify(&self, function: &Function, steps: &[Step]) -> Kind {
        let actions = || steps.iter().map(|step| &step.action);
        let numbers = || steps.iter().filter_map(Step::number);
        let is_private = self.program.is_private(&function.name);
        let written = steps.iter().filter(|step| step.may_write()).count();
        // One that is given its tag, or gets no further than the length, may only start an event.
        let is_long = written > EVENT_HEAD + 2;
        let copies = actions().any(|action| matches!(action, Action::Copy { .. }));
        let stands_alone = (numbers().any(Expr::is_format_constant) && (is_long || copies))
            || (numbers().any(Expr::opens_event) && is_long && copies)
            || actions().any(|action| matches!(action, Action::Seek(_)))
            || !steps.iter().any(Step::may_write);
        if actions().all(|action| matches!(action, Action::Leave { .. })) {
            Kind::Silent
        } else if actions().all(|action| matches!(action, Action::Leave { .. } | Action::Foreign)) {
            Kind::Foreign
        } else if !stands_alone && (function.takes_buffer() || function.is_macro() || is_private) {
            Kind::Helper
        } else {
            Kind::Standalone
        }
    }

    pub(super) fn declare(&mut self, variable: &Variable, value: Expr) {
        let (width, value) = (
            self.program.width_of(variable),
            self.kept(&variable.name, value),
        );
        let local = Local {
            value: self.program.narrow(value, width),
            c_type: variable.c_type.clone(),
            width,
            set_at: None,
        };
        self.run.frame.insert(variable.name.clone(), local);
    }

    /// Gives a local variable a value.
    pub(super) fn set(&mut self, name: &str, value: Expr) {
        let value = self.kept(name, value);
        if let Some(local) = self.run.frame.get_mut(name) {
            local.value = self.program.narrow(value, local.width);
            local.set_at = self.run.origin.statements.last().cloned();
        }
    }

    /// `value`, unless it is too large to follow.
    fn kept(&mut self, name: &str, value: Expr) -> Expr {
        let is_huge = value.parts().len() > SOURCE_EXPRESSION;
        if is_huge { self.unknown(name) } else { value }
    }

    /// Gives up on following a variable.
    pub(super) fn forget(&mut self, name: &str) {
        let value = self.unknown(name);
        if let Some(local) = self.run.frame.get_mut(name) {
            local.value = self.program.narrow(value, local.width);
        }
    }

    pub(super) fn unknown(&mut self, name: &str) -> Expr {
        self.unknowns += 1;
        Expr::Unknown(name.to_owned(), self.unknowns)
    }

    /// Runs `body` one level deeper, unless that would pass a limit.
    pub(super) fn nested<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.fuel == 0 || self.depth > 2 * SOURCE_NESTING {
            self.unclear("this is too long or too deeply nested to follow");
            return None;
        }
        self.fuel -= 1;
        self.depth += 1;
        let result = body(self);
        self.depth -= 1;
        Some(result)
    }

    pub(super) fn record(&mut self, action: Action) {
        let origin = self.run.origin.clone();
        self.run.steps.push(Step { action, origin });
    }

    pub(super) fn emit(&mut self, deed: Deed) {
        let span = self.run.origin.span().clone();
        self.run.effects.push(Effect { deed, span });
    }

    pub(crate) fn is_exhausted(&self) -> bool {
        self.fuel == 0
    }

    pub(super) fn unclear(&mut self, why: &'static str) {
        self.record(Action::Unclear(why));
    }

    /// Runs `body`, and returns its steps and effects instead of recording them.
    pub(super) fn capture<T>(
        &mut self,
        body: impl FnOnce(&mut Self) -> T,
    ) -> (T, Vec<Step>, Vec<Effect>) {
        let (step, effect) = (self.run.steps.len(), self.run.effects.len());
        let result = body(self);
        (
            result,
            self.run.steps.split_off(step),
            self.run.effects.split_off(effect),
        )
    }

    /// Records steps that may not happen. Writes among them must be whole events.
    pub(super) fn record_uncertain(&mut self, steps: Vec<Step>, why: &'static str) {
        if steps.iter().any(Step::may_write) {
            self.record(Action::Gap(why));
            self.run.steps.extend(steps);
            self.record(Action::Gap(why));
        } else {
            self.run.steps.extend(steps);
        }
    }
}
