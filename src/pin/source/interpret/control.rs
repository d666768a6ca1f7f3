//! Statements: branches, switches and loops.

use std::mem;

use super::effect::{Deed, Effect};
use super::interpreter::{Flow, Frame, Interpreter};
use super::library::Known;
use super::step::{Action, Step};
use crate::pin::source::expr::Expr;
use crate::pin::source::linear::Linear;
use crate::pin::source::ranges::MINIMUM;
use crate::pin::source::syntax::{Case, Form, Statement};

const CONDITIONAL: &str = "whether its bytes are written depends on this condition";

/// What some statements would do.
struct Attempt {
    flow: Flow,
    steps: Vec<Step>,
    effects: Vec<Effect>,
    /// The variables after them.
    frame: Frame,
}

impl Interpreter<'_> {
    pub(super) fn block(&mut self, statements: &[Statement]) -> Flow {
        for statement in statements {
            self.run.origin.statements.push(statement.span.clone());
            let flow = self.nested(|this| this.statement(statement));
            self.run.origin.statements.pop();
            if flow != Some(Flow::Next) {
                return flow.unwrap_or(Flow::Return);
            }
        }
        Flow::Next
    }

    /// Runs the statements inside the current one. Their steps point at them, and not at it.
    fn inner(&mut self, statements: &[Statement]) -> Flow {
        let outer = self.run.origin.statements.pop();
        let flow = self.block(statements);
        self.run.origin.statements.extend(outer);
        flow
    }

    fn statement(&mut self, statement: &Statement) -> Flow {
        match &statement.form {
            Form::Evaluate(Expr::Call(name, _)) if Known::of(name) == Some(Known::Abort) => {
                return self.leave(Deed::Abort, Flow::Abort);
            }
            // A name on its own, as in `PAD;`, must be a macro that is defined elsewhere.
            Form::Evaluate(Expr::Name(name)) if !self.run.frame.contains_key(name) => {
                self.run.result = None;
                self.record(Action::Foreign);
            }
            Form::Evaluate(expr) => self.run.result = Some(self.evaluate(expr)),
            Form::Declare(variable, value) => {
                let value = match value {
                    Some(value) => self.evaluate(value),
                    None => self.unknown(&variable.name),
                };
                self.declare(variable, Expr::Number(0));
                self.set(&variable.name, value);
            }
            Form::Block(statements) => return self.inner(statements),
            Form::If(condition, branches) => return self.branch(condition, branches),
            Form::Switch(subject, cases) => return self.switch(subject, cases),
            Form::Loop(condition, body) => self.repeat(condition, body),
            Form::Break => return self.leave(Deed::Break, Flow::Break),
            Form::Return(value) => {
                self.run.result = value.as_ref().map(|value| self.evaluate(value));
                return self.leave(Deed::Return(self.run.result.clone()), Flow::Return);
            }
            Form::Goto(label) => return self.leave(Deed::Goto(label.clone()), Flow::Return),
            Form::Label(label) => self.emit(Deed::Label(label.clone())),
            Form::Unreadable => self.unclear("this does not parse as C"),
        }
        Flow::Next
    }

    fn leave(&mut self, deed: Deed, flow: Flow) -> Flow {
        self.emit(deed);
        flow
    }

    /// Runs statements that may not run, and changes no variable.
    fn attempt(&mut self, statements: &[Statement]) -> Attempt {
        let before = self.run.frame.clone();
        let (flow, steps, effects) = self.capture(|this| this.inner(statements));
        let frame = mem::replace(&mut self.run.frame, before);
        Attempt {
            flow,
            steps,
            effects,
            frame,
        }
    }

    /// The variables that have other values in `frame` than they have now.
    fn changed_in(&self, frame: &Frame) -> Vec<String> {
        let now = &self.run.frame;
        let mut names: Vec<_> = frame.keys().cloned().collect();
        names.retain(|name| now.get(name).is_some_and(|n| n.value != frame[name].value));
        names
    }

    fn branch(&mut self, condition: &Expr, [then, otherwise]: &[Vec<Statement>; 2]) -> Flow {
        let condition = self.evaluate(condition);
        let is_address = matches!(condition.tested().operation(), ("&", [_]));
        if let Some(known) = self
            .program
            .constant(&condition)
            .or(is_address.then_some(1))
        {
            return self.inner(if known != 0 { then } else { otherwise });
        }
        // What follows sees only the variables of the branches that do not leave.
        let (mut frames, mut arms) = (Vec::new(), [Vec::new(), Vec::new()]);
        for (index, branch) in [then, otherwise].into_iter().enumerate() {
            let attempt = self.attempt(branch);
            // `if (s) memcpy(.., s, ..)` copies a null string as an empty one.
            if let (0, [only]) = (index, &attempt.steps[..])
                && let Action::Copy { source, .. } = &only.action
                && source == condition.tested()
            {
                self.run.steps.extend(attempt.steps);
                self.run.effects.extend(attempt.effects);
            } else {
                self.record_uncertain(attempt.steps, CONDITIONAL);
                arms[index] = attempt.effects;
            }
            match attempt.flow {
                Flow::Next => frames.push(attempt.frame),
                Flow::Abort => {}
                Flow::Break => {
                    self.run.breaks.push(attempt.frame);
                    self.record(Action::Leave { returns: false });
                }
                Flow::Return => self.record(Action::Leave { returns: true }),
            }
        }
        if let Some(frame) = frames.pop() {
            self.run.frame = frame;
        }
        if let Some(taken) = frames.first() {
            self.join(&condition, taken, &mut arms);
        }
        self.emit(Deed::If(condition, arms));
        Flow::Next
    }

    /// Gives each variable a value that holds whether or not the branch to `taken` was taken.
    fn join(&mut self, condition: &Expr, taken: &Frame, arms: &mut [Vec<Effect>; 2]) {
        for name in self.changed_in(taken) {
            let [yes, no] = [taken, &self.run.frame].map(|frame| frame[&name].value.clone());
            let either = Expr::Operator("?:", vec![condition.clone(), yes.clone(), no.clone()]);
            // After `if (n > 255) n = 255;`, all that is known of `n` is its bound.
            match self.program.ceiling(&either) {
                Some(most) => {
                    let operands = vec![self.unknown(&name), Expr::Number(most)];
                    self.set(&name, Expr::Call(MINIMUM[0].to_owned(), operands));
                }
                None => self.forget(&name),
            }
            // But a variable such as `ok` tells what follows which way it went.
            let is_answer = |value: &Expr| match value.widened() {
                Expr::Call(function, _) => self.program.function(function).is_some(),
                value => matches!(value, Expr::Number(0 | 1)),
            };
            if is_answer(&yes) && is_answer(&no) {
                for (arm, value) in arms.iter_mut().zip([yes, no]) {
                    let deed = Deed::Let(self.run.frame[&name].value.clone(), value);
                    let span = self.run.origin.span().clone();
                    arm.push(Effect { deed, span });
                }
            }
        }
    }

    fn switch(&mut self, subject: &Expr, cases: &[Case]) -> Flow {
        let subject = self.evaluate(subject);
        let Some(known) = self.program.constant(&subject) else {
            let mut arms = Vec::new();
            for Case { label, body } in cases {
                self.run.labels.extend(label.clone());
                let attempt = self.attempt(body);
                self.record_uncertain(attempt.steps, CONDITIONAL);
                if attempt.flow == Flow::Return {
                    self.record(Action::Leave { returns: true });
                }
                for name in self.changed_in(&attempt.frame) {
                    self.forget(&name);
                }
                arms.extend((!body.is_empty()).then_some(attempt.effects));
            }
            arms.extend(cases.iter().all(|c| c.label.is_some()).then(Vec::new));
            return self.leave(Deed::Switch(arms), Flow::Next);
        };
        let value = |case: &Case| self.program.constant(case.label.as_ref()?);
        let matching = cases.iter().position(|case| value(case) == Some(known));
        let start = matching.or_else(|| cases.iter().position(|case| case.label.is_none()));
        let first = self.run.effects.len();
        let cases = cases[start.unwrap_or(cases.len())..].iter();
        let mut flows = cases.map(|case| self.inner(&case.body));
        let flow = flows.find(|&flow| flow != Flow::Next);
        let arm = self.run.effects.split_off(first);
        self.emit(Deed::Switch(vec![arm]));
        flow.filter(|&f| f != Flow::Break).unwrap_or(Flow::Next)
    }

    fn repeat(&mut self, condition: &Expr, body: &[Statement]) {
        let (entry, outer) = (self.run.frame.clone(), self.run.breaks.len());
        let after_one = self.attempt(body).frame;
        let varying = self.changed_in(&after_one);
        let rounds = self.rounds(condition, &after_one);
        let (mut count, counter) = rounds.unwrap_or_else(|| (self.unknown("rounds"), None));

        // Run one round that stands for any.
        varying.iter().for_each(|name| self.forget(name));
        if let Some(counter) = counter.and_then(|name| self.run.frame.get_mut(&name)) {
            counter.value = Expr::Counter;
        }
        self.evaluate(condition);
        self.run.breaks.truncate(outer);
        let Attempt {
            flow,
            mut steps,
            effects,
            frame: after,
        } = self.attempt(body);

        // A loop that stops early still goes round `n` times if it first says `n = i`.
        let sets_count = |frame: &Frame| {
            let mut counts = entry.iter().filter(|(_, local)| local.value == count);
            counts.any(|(name, _)| *frame[name].value.widened() == Expr::Counter)
        };
        if !self.run.breaks.split_off(outer).iter().all(sets_count) {
            count = self.unknown("rounds");
        }

        // A variable that grows by a term in each round ends as its start plus the sum of those.
        let mut totals = Vec::new();
        for name in &varying {
            let before = match &self.run.frame[name].value {
                Expr::Narrowed(2.., before) => &**before,
                before => before,
            };
            let growth = Expr::binary("-", after[name].value.clone(), before.clone());
            let form = Linear::of(&growth, self.program);
            if form.unknowns().any(|term| term.parts().contains(&before)) {
                self.forget(name);
            } else {
                let total = Expr::Sum(Box::new(count.clone()), Box::new(growth));
                self.set(name, Expr::binary("+", entry[name].value.clone(), total));
                totals.push((
                    after[name].value.clone(),
                    self.run.frame[name].value.clone(),
                ));
            }
        }

        if !steps.iter().any(Step::may_write) {
            steps.retain(|step| !matches!(step.action, Action::Leave { returns: false }));
            self.run.steps.extend(steps);
        } else if flow != Flow::Next || steps.iter().filter_map(Step::number).any(Expr::opens_event)
        {
            self.record_uncertain(steps, "it goes on inside or after this loop");
        } else {
            let buffer = steps.iter().find_map(Step::buffer).cloned();
            let action = Action::Repeat { count, steps };
            return match buffer {
                Some(buffer) => self.record_write(&buffer, action),
                None => self.record(action),
            };
        }
        self.emit(Deed::Loop(effects, totals));
    }

    /// How often a loop goes round, and the name of its counter if that starts at zero.
    ///
    /// Knows `i < n` where `i` rises by one, and `n > 0` where `n` falls by one.
    fn rounds(&mut self, condition: &Expr, after_one: &Frame) -> Option<(Expr, Option<String>)> {
        let (operator, name, bound) = match condition.operation() {
            ("&&", both) => return both.iter().find_map(|part| self.rounds(part, after_one)),
            (operator, [Expr::Name(name), bound]) => (operator, name, bound),
            _ => return None,
        };
        let start = self.run.frame.get(name)?.value.clone();
        let stride = Expr::binary("-", after_one.get(name)?.value.clone(), start.clone());
        let stride = Linear::of(&stride, self.program).as_number()?;
        match (operator, stride, start, self.evaluate(bound)) {
            ("<" | "!=", 1, Expr::Number(0), bound) => Some((bound, Some(name.clone()))),
            (">" | "!=", -1, start, Expr::Number(0)) => Some((start, None)),
            _ => None,
        }
    }
}
