//! Expressions: variables and calls.

use std::mem;

use super::effect::{Deed, Effect};
use super::interpreter::{Flow, Interpreter, Kind, Run};
use super::library::Known;
use super::step::{Action, Step};
use crate::pin::source::expr::Expr;
use crate::pin::source::program::{BUFFER_TYPE, Function};
use crate::pin::source::syntax::{Form, flatten};

const OTHER_EVENT: &str = "this may flush the buffer or post another event";

impl Interpreter<'_> {
    /// The value of `expr` with local variables replaced by theirs. Records its effects.
    pub(super) fn evaluate(&mut self, expr: &Expr) -> Expr {
        self.nested(|this| this.value_of(expr))
            .unwrap_or_else(|| self.unknown("..."))
    }

    fn value_of(&mut self, expr: &Expr) -> Expr {
        let variable = |name| self.run.frame.get(name);
        match (expr, expr.operation()) {
            (Expr::Name(name), _) => variable(name).map_or(expr, |v| &v.value).clone(),
            (Expr::SizeOf(name), _) => {
                Expr::SizeOf(variable(name).map_or(name, |v| &v.c_type).clone())
            }
            (Expr::Member(base, field), _) => {
                Expr::Member(Box::new(self.evaluate(base)), field.clone())
            }
            (Expr::Cast(c_type, operand), _) => {
                let value = self.evaluate(operand);
                self.program.narrow(value, self.program.size_of(c_type))
            }
            (Expr::Call(name, arguments), _) => self.call(name, arguments),
            (_, ("&", [place])) => self.evaluate(place).address(),
            (_, ("=", [place, value])) => {
                let value = self.evaluate(value);
                self.assign(place, value)
            }
            (_, (operator, [place, operand])) if is_update(operator) => {
                let (old, operand) = (self.evaluate(place), self.evaluate(operand));
                let operator = operator.trim_end_matches('=');
                self.assign(place, Expr::binary(operator, old, operand))
            }
            (_, (operator @ ("&&" | "||" | "?:"), [first, rest @ ..])) => {
                let mut operands = vec![self.evaluate(first)];
                let mut arms = [Vec::new(), Vec::new()];
                for (operand, arm) in rest.iter().zip(&mut arms[usize::from(operator == "||")..]) {
                    let (value, steps, effects) = self.capture(|this| this.evaluate(operand));
                    self.record_uncertain(steps, "whether its bytes are written depends on this");
                    operands.push(value);
                    *arm = effects;
                }
                if arms.iter().any(|arm| !arm.is_empty()) {
                    self.emit(Deed::If(operands[0].clone(), arms));
                }
                match &operands[..] {
                    // A null string counts as an empty one.
                    [test, length, Expr::Number(0)] if *length == Expr::strlen(test.tested()) => {
                        length.clone()
                    }
                    _ => Expr::Operator(operator, operands),
                }
            }
            (Expr::Operator(operator, operands), _) => {
                let operands = self.evaluate_all(operands);
                // `buffers + i` is `&buffers[i]`.
                let element =
                    (*operator == "+").then(|| Expr::Operator("[]", operands.clone()).address());
                let buffer = element.filter(|element| self.program.is_buffer(element));
                buffer.unwrap_or(Expr::Operator(operator, operands))
            }
            (Expr::Other(text), _) if text.contains("post") && !text.contains('"') => {
                self.unclear("this expression is of a form that is not known");
                expr.clone()
            }
            _ => expr.clone(),
        }
    }

    fn evaluate_all(&mut self, exprs: &[Expr]) -> Vec<Expr> {
        exprs.iter().map(|expr| self.evaluate(expr)).collect()
    }

    fn call(&mut self, name: &str, arguments: &[Expr]) -> Expr {
        let (program, known) = (self.program, Known::of(name));
        let function = program.function(name);
        let callee = function.map(|function| (function, self.kind(function)));
        let (values, mut steps, effects) = self.capture(|this| this.evaluate_all(arguments));
        // A foreign call that gives a field its value is compared with the table instead.
        if known.is_some() || matches!(callee, Some((_, Kind::Helper))) {
            steps.retain(|step| !matches!(step.action, Action::Foreign));
        }
        self.run.steps.extend(steps);
        if known != Some(Known::Assert) {
            self.run.effects.extend(effects);
        }
        let target = values.first().and_then(|to| program.buffer_of_cursor(to));
        let mut effects = None;
        match (callee, known, target, &values[..]) {
            (Some((helper, Kind::Helper)), ..) => {
                // Most helpers only write, which needs no second look.
                let is_write = |effect: &Effect| matches!(effect.deed, Deed::Write(..));
                let own = self.follow(helper, arguments, &values);
                effects = own.iter().all(is_write).then_some(own);
            }
            (Some((_, Kind::Standalone)), ..) => self.record(Action::Gap(OTHER_EVENT)),
            (None, ..) if name == "debugTrace" => self.record(Action::Gap(OTHER_EVENT)),
            (_, Some(Known::Unlock { .. }), ..) => {
                self.record(Action::Gap("this lets another thread post an event"));
            }
            (_, Some(Known::Harmless | Known::BigEndian(_)), ..) => effects = Some(Vec::new()),
            (_, Some(_), ..) => {}
            (None, _, Some(buffer), [_, source, length]) if name.ends_with("memcpy") => {
                self.copy(buffer, source, length);
                effects = Some(Vec::new());
            }
            (None, ..) if values.iter().any(|value| program.is_buffer(value)) => {
                self.unclear("the buffer goes to a function that is defined elsewhere");
            }
            _ => {
                if callee.is_none_or(|(_, kind)| kind == Kind::Foreign) {
                    self.record(Action::Foreign);
                }
                for argument in arguments {
                    if let ("&", [Expr::Name(filled_in)]) = argument.operation() {
                        self.forget(filled_in);
                    }
                }
            }
        }
        match effects {
            Some(effects) => self.run.effects.extend(effects),
            None => self.emit(Deed::Call(name.to_owned(), values.clone())),
        }
        let callee = callee.filter(|_| known.is_none());
        let result = callee.and_then(|(function, kind)| self.plain_result(function, kind, &values));
        result.unwrap_or_else(|| Expr::Call(name.to_owned(), values))
    }

    /// What a function returns, if that is a buffer or a number that is the same on every path.
    fn plain_result(
        &mut self,
        function: &Function,
        kind: Kind,
        arguments: &[Expr],
    ) -> Option<Expr> {
        let program = self.program;
        let differs = |other: &Function| other.name == function.name && other.text != function.text;
        let last = &flatten(&function.body).pop()?.form;
        if !(kind == Kind::Silent || function.returns.c_type == BUFFER_TYPE)
            || !(function.is_macro() || matches!(last, Form::Return(Some(_))))
            || program.functions.iter().any(differs)
        {
            return None;
        }
        let Run { steps, result, .. } = self.run_on(function, arguments);
        let returns_early = |step: &Step| matches!(step.action, Action::Leave { returns: true });
        // Tests, and the state of a buffer, are left to the walk through each path.
        let is_state = |part: &Expr| match part {
            Expr::Member(base, _) => program.is_buffer(base),
            Expr::Call(name, _) => Known::of(name).is_none() && program.function(name).is_some(),
            _ => false,
        };
        let result = result.filter(|value| {
            let varies = value.is_test() || matches!(value.widened(), Expr::Unknown(..));
            !(varies || value.parts().into_iter().any(is_state) || steps.iter().any(returns_early))
        })?;
        Some(program.narrow(result, program.width_of(&function.returns)))
    }

    /// Runs a helper as part of its caller, and returns its effects.
    fn follow(&mut self, helper: &Function, arguments: &[Expr], values: &[Expr]) -> Vec<Effect> {
        let origin = self.run.origin.clone();
        if let ([_, parameter], None) = (&helper.parameters[..], &origin.wrapper_type) {
            self.run.origin.wrapper_type = Some(parameter.c_type.clone());
            if let Some(Expr::Name(name)) = arguments.get(1) {
                let local = self.run.frame.get(name);
                self.run.origin.value_set_at = local.and_then(|local| local.set_at.clone());
            }
        }
        let caller = mem::take(&mut self.run.frame);
        for (parameter, value) in helper.parameters.iter().zip(values) {
            self.declare(parameter, value.clone());
        }
        let first = self.run.effects.len();
        if self.block(&helper.body) == Flow::Abort {
            self.unclear("this stops the program");
        }
        self.run.frame = caller;
        self.run.origin = origin;
        self.run.effects.split_off(first)
    }
}

/// Whether this is an operator such as `+=`.
fn is_update(operator: &str) -> bool {
    operator.ends_with('=') && !["==", "!=", "<=", ">="].contains(&operator)
}
