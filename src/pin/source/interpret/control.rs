//! Statements: branches, switches and loops.

use super::{Action, Flow, Frame, Interpreter, Step, Variable, is_format_constant, tag_parameter};
use crate::io::limits::SOURCE_NESTING;
use crate::pin::source::expr::Expr;
use crate::pin::source::linear::Linear;
use crate::pin::source::ranges::MINIMUM;
use crate::pin::source::syntax::{Case, Form, Statement};

const CONDITIONAL: &str = "whether its bytes are written depends on this condition";

impl Interpreter<'_> {
    pub(super) fn block(&mut self, statements: &[Statement]) -> Flow {
        for statement in statements {
            self.state.origin.statements.push(statement.span);
            let flow = self
                .nested(|this| this.statement(statement))
                .unwrap_or(Flow::Return);
            self.state.origin.statements.pop();
            if flow != Flow::Next {
                return flow;
            }
        }
        Flow::Next
    }

    /// Runs `body` one level deeper, unless that would pass a limit.
    pub(super) fn nested<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.fuel == 0 || self.depth > 2 * SOURCE_NESTING {
            self.record(Action::Unclear(
                "this is too long or too deeply nested to follow",
            ));
            return None;
        }
        self.fuel -= 1;
        self.depth += 1;
        let result = body(self);
        self.depth -= 1;
        Some(result)
    }

    /// Runs the statements inside the current one, in its place in the origin of steps.
    fn inner(&mut self, statements: &[Statement]) -> Flow {
        let outer = self.state.origin.statements.pop();
        let flow = self.block(statements);
        self.state.origin.statements.extend(outer);
        flow
    }

    fn statement(&mut self, statement: &Statement) -> Flow {
        match &statement.form {
            Form::Evaluate(Expr::Call(name, _)) if name == "barf" => return Flow::Abort,
            // Only a macro from elsewhere makes sense of a name on its own.
            Form::Evaluate(Expr::Name(name)) if !self.state.frame.contains_key(name) => {
                self.state.result = None;
                self.record(Action::Foreign);
            }
            Form::Evaluate(expr) => self.state.result = Some(self.evaluate(expr)),
            Form::Declare {
                name,
                c_type,
                is_pointer,
                value,
            } => {
                let value = match value {
                    Some(value) => self.evaluate(value),
                    None => self.unknown(name),
                };
                let variable = Variable {
                    value: Expr::Number(0),
                    c_type: c_type.clone(),
                    width: self.program.width_of(c_type, *is_pointer),
                    set_at: None,
                };
                self.state.frame.insert(name.clone(), variable);
                self.set(name, value);
            }
            Form::Block(statements) => return self.inner(statements),
            Form::If {
                condition,
                then,
                otherwise,
            } => return self.branch(condition, then, otherwise),
            Form::Switch { subject, cases } => return self.switch(subject, cases),
            Form::Loop { condition, body } => self.repeat(condition, body),
            Form::Break => return Flow::Break,
            Form::Return => return Flow::Return,
            Form::Unreadable => self.record(Action::Unclear("this does not parse as C")),
        }
        Flow::Next
    }

    /// Runs statements that may not run. Returns the variables after them, and changes none.
    fn attempt(&mut self, statements: &[Statement]) -> (Flow, Vec<Step>, Frame) {
        let before = self.state.frame.clone();
        let (flow, steps) = self.capture(|this| this.inner(statements));
        (
            flow,
            steps,
            std::mem::replace(&mut self.state.frame, before),
        )
    }

    /// The variables that have other values in `frame` than they have now.
    fn changed_in(&self, frame: &Frame) -> Vec<String> {
        let differs = |(name, now): &(&String, &Variable)| {
            frame
                .get(*name)
                .is_some_and(|other| other.value != now.value)
        };
        self.state
            .frame
            .iter()
            .filter(differs)
            .map(|(name, _)| name.clone())
            .collect()
    }

    fn branch(&mut self, condition: &Expr, then: &[Statement], otherwise: &[Statement]) -> Flow {
        let condition = self.evaluate(condition);
        if let Some(known) = self.program.constant(&condition) {
            return self.inner(if known != 0 { then } else { otherwise });
        }
        // A branch that leaves is a guard: what follows sees the variables of the other.
        let mut frames = Vec::new();
        for (branch, guards_copy) in [(then, true), (otherwise, false)] {
            let (flow, steps, frame) = self.attempt(branch);
            match &steps[..] {
                // A null string is copied as an empty one.
                [
                    Step {
                        action: Action::Copy { source, .. },
                        ..
                    },
                ] if guards_copy && source == condition.tested() => {
                    self.state.steps.extend(steps);
                }
                _ => self.record_uncertain(steps, CONDITIONAL),
            }
            match flow {
                Flow::Next => frames.push(frame),
                Flow::Abort => {}
                _ => self.record(Action::Leave {
                    returns: flow == Flow::Return,
                }),
            }
        }
        if let Some(frame) = frames.pop() {
            self.state.frame = frame;
        }
        let Some(taken) = frames.first() else {
            return Flow::Next;
        };
        for name in self.changed_in(taken) {
            let (yes, no) = (&taken[&name].value, &self.state.frame[&name].value);
            let either = Expr::Operator("?:", vec![condition.clone(), yes.clone(), no.clone()]);
            // Of a clamp, only its bound is remembered.
            match self.program.ceiling(&either) {
                Some(most) => {
                    let operands = vec![self.unknown(&name), Expr::Number(most)];
                    self.set(&name, Expr::Call(MINIMUM[0].to_owned(), operands));
                }
                None => self.forget(&name),
            }
        }
        Flow::Next
    }

    fn switch(&mut self, subject: &Expr, cases: &[Case]) -> Flow {
        let subject = self.evaluate(subject);
        let Some(known) = self.program.constant(&subject) else {
            for Case { label, body } in cases {
                self.state.labels.extend(label.clone());
                let (flow, steps, frame) = self.attempt(body);
                self.record_uncertain(steps, CONDITIONAL);
                if flow == Flow::Return {
                    self.record(Action::Leave { returns: true });
                }
                self.changed_in(&frame)
                    .iter()
                    .for_each(|name| self.forget(name));
            }
            return Flow::Next;
        };
        let value = |case: &Case| self.program.constant(case.label.as_ref()?);
        let start = (cases.iter().position(|case| value(case) == Some(known)))
            .or_else(|| cases.iter().position(|case| case.label.is_none()));
        for case in &cases[start.unwrap_or(cases.len())..] {
            match self.inner(&case.body) {
                Flow::Next => {}
                Flow::Break => break,
                flow => return flow,
            }
        }
        Flow::Next
    }

    fn repeat(&mut self, condition: &Expr, body: &[Statement]) {
        let entry = self.state.frame.clone();
        let (_, _, after_one) = self.attempt(body);
        let varying = self.changed_in(&after_one);
        let (count, counter) = match self.rounds(condition, &after_one) {
            Some(known) => known,
            None => (self.unknown("rounds"), None),
        };

        // Run one round that stands for any.
        varying.iter().for_each(|name| self.forget(name));
        if let Some((name, value)) = counter {
            self.state
                .frame
                .entry(name.clone())
                .and_modify(|counter| counter.value = value);
        }
        self.evaluate(condition);
        let (flow, mut steps, after) = self.attempt(body);

        for name in &varying {
            let before = match &self.state.frame[name].value {
                Expr::Narrowed(2.., before) => &**before,
                before => before,
            };
            let growth = Expr::binary("-", after[name].value.clone(), before.clone());
            let form = Linear::of(&growth, self.program);
            if form
                .unknowns()
                .any(|unknown| unknown.parts().contains(&before))
            {
                self.forget(name);
            } else {
                let total = Expr::Sum(Box::new(count.clone()), Box::new(growth));
                self.set(name, Expr::binary("+", entry[name].value.clone(), total));
            }
        }

        let opens_event = |value| is_format_constant(value) || tag_parameter(value).is_some();
        if !steps.iter().any(Step::may_write) {
            steps.retain(|step| !matches!(step.action, Action::Leave { returns: false }));
            self.state.steps.extend(steps);
        } else if flow != Flow::Next || steps.iter().filter_map(Step::number).any(opens_event) {
            self.record_uncertain(steps, "it goes on inside or after this loop");
        } else {
            self.record(Action::Repeat { count, steps });
        }
    }

    /// How often a loop goes round, and its counter with the value that stands for any round.
    ///
    /// Knows `i < n` where `i` rises by one, and `n > 0` where `n` falls by one.
    fn rounds<'e>(&mut self, condition: &'e Expr, after_one: &Frame) -> Option<Rounds<'e>> {
        let (operator, name, bound) = match condition.operation() {
            ("&&", [left, right]) => {
                return self
                    .rounds(left, after_one)
                    .or_else(|| self.rounds(right, after_one));
            }
            (operator, [Expr::Name(name), bound]) => (operator, name, bound),
            _ => return None,
        };
        let start = self.state.frame.get(name)?.value.clone();
        let stride = Expr::binary("-", after_one.get(name)?.value.clone(), start.clone());
        let stride = Linear::of(&stride, self.program).as_number()?;
        match (operator, stride, start, self.evaluate(bound)) {
            ("<" | "!=", 1, Expr::Number(0), bound) => Some((bound, Some((name, Expr::Counter)))),
            (">" | "!=", -1, start, Expr::Number(0)) => Some((start, None)),
            _ => None,
        }
    }
}

type Rounds<'e> = (Expr, Option<(&'e String, Expr)>);
