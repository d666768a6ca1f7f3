//! Expressions: variables, calls, and stores through a buffer's cursor.

use std::mem;

use super::interpreter::{BUFFER_TYPE, Flow, Interpreter, Kind};
use super::step::Action;
use crate::pin::source::expr::Expr;
use crate::pin::source::linear::Linear;
use crate::pin::source::program::Function;
use crate::pin::source::ranges::MINIMUM;
use crate::pin::source::syntax::{Form, flatten};

/// The runtime's and the C library's functions that are known to post nothing.
const HARMLESS: [&str; 14] = [
    "ACQUIRE_LOCK",
    "RELEASE_LOCK",
    "initMutex",
    "ASSERT",
    "CHECK",
    "barf",
    "debugBelch",
    "errorBelch",
    "stgFree",
    "va_end",
    "strlen",
    "TimeToNS",
    "stat_getElapsedTime",
    "INFO_PTR_TO_STRUCT",
];

/// The buffer whose cursor `value` is.
fn buffer_of_cursor(value: &Expr) -> Option<&Expr> {
    match value {
        Expr::Member(buffer, field) if field == "pos" => Some(buffer),
        _ => None,
    }
}

/// The step that writes the low byte of `value`, without the shifts, masks and casts that pick it.
fn byte(buffer: &Expr, mut value: &Expr) -> Action {
    let mut shift = 0_i64;
    loop {
        value = match (value, value.operation()) {
            (Expr::Narrowed(width, inner), _) if (0..=8 * (width - 1)).contains(&shift) => inner,
            (_, ("&", [inner, Expr::Number(mask @ (0xff | 0xffff | 0xffff_ffff))]))
                if (0..64).contains(&shift) && (mask >> shift) & 0xff == 0xff =>
            {
                inner
            }
            (_, (">>", [inner, Expr::Number(bits)])) => {
                shift = shift.saturating_add(*bits);
                inner
            }
            _ => break,
        };
    }
    Action::Byte {
        buffer: buffer.clone(),
        value: value.clone(),
        shift,
    }
}

/// The step that `memcpy` takes at the cursor. `memcpy(pos, &value, 1)` is a single byte.
fn copy(buffer: &Expr, source: &Expr, length: &Expr) -> Action {
    match (source.operation(), length) {
        (("&", [value]), Expr::Number(1)) => byte(buffer, value),
        _ => Action::Copy {
            buffer: buffer.clone(),
            source: source.clone(),
            length: length.clone(),
        },
    }
}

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
                let (values, steps) = self.capture(|this| this.evaluate_all(rest));
                self.record_uncertain(steps, "whether its bytes are written depends on this");
                operands.extend(values);
                match &operands[..] {
                    // A null string counts as an empty one.
                    [test, length, Expr::Number(0)] if *length == Expr::strlen(test.tested()) => {
                        length.clone()
                    }
                    _ => Expr::Operator(operator, operands),
                }
            }
            (Expr::Operator(operator, operands), _) => {
                Expr::Operator(operator, self.evaluate_all(operands))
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

    fn assign(&mut self, place: &Expr, value: Expr) -> Expr {
        match (place, place.operation()) {
            (Expr::Name(name), _) => self.set(name, value.clone()),
            (_, ("*", [pointer])) => {
                // In `*(eb->pos++) = value`, the store comes before the move.
                let (address, moves) = match pointer.operation() {
                    ("+=", [address, _]) => (address, true),
                    _ => (pointer, false),
                };
                let address = self.evaluate(address);
                match buffer_of_cursor(&address) {
                    Some(buffer) => self.run.stored = Some(byte(buffer, &value)),
                    None => self.store_elsewhere(&address),
                }
                if moves {
                    self.evaluate(pointer);
                }
            }
            (_, ("[]", [array, index])) => {
                let address = Expr::binary("+", self.evaluate(array), self.evaluate(index));
                self.store_elsewhere(&address);
            }
            _ => {
                let place = self.evaluate(place);
                match (buffer_of_cursor(&place), value.operation()) {
                    (None, _) => {}
                    (Some(_), ("+", [cursor, distance])) if *cursor == place => {
                        self.advance(distance)
                    }
                    (Some(_), _) => self.record(Action::Seek(value.clone())),
                }
            }
        }
        value
    }

    /// Refuses a store into a buffer that does not go through its cursor.
    fn store_elsewhere(&mut self, address: &Expr) {
        let is_inside = |part: &Expr| {
            buffer_of_cursor(part).is_some()
                || matches!(part, Expr::Member(base, _) if self.is_buffer(base))
        };
        if address.parts().into_iter().any(is_inside) {
            self.unclear("this stores into the buffer, but not at its cursor");
        }
    }

    /// Moves the cursor, which must pass over exactly what was stored at it.
    fn advance(&mut self, distance: &Expr) {
        let form = |length: &Expr| Linear::of(length, self.program);
        let action = self.run.stored.take().filter(|stored| match stored {
            Action::Copy { length, .. } => form(length) == form(distance),
            _ => form(distance).as_number() == Some(1),
        });
        let why = "the cursor moves over bytes that were not seen being stored";
        self.record(action.unwrap_or(Action::Unclear(why)));
    }

    fn call(&mut self, name: &str, arguments: &[Expr]) -> Expr {
        let function = self.program.function(name);
        let callee = function.map(|function| (function, self.kind(function)));
        let is_harmless = HARMLESS.contains(&name) || MINIMUM.contains(&name);
        let (values, mut steps) = self.capture(|this| this.evaluate_all(arguments));
        // A foreign call that gives a field its value is compared with the table instead.
        if is_harmless || matches!(callee, Some((_, Kind::Helper))) {
            steps.retain(|step| !matches!(step.action, Action::Foreign));
        }
        self.run.steps.extend(steps);
        match (callee, name, &values[..]) {
            (Some((helper, Kind::Helper)), ..) => self.follow(helper, arguments, &values),
            (Some((_, Kind::Standalone)), ..) | (None, "debugTrace", _) => {
                let why = "this may flush the buffer or post another event";
                self.record(Action::Gap(why));
            }
            (None, "memcpy", [Expr::Member(buffer, field), source, length]) if field == "pos" => {
                self.run.stored = Some(copy(buffer, source, length));
            }
            (None, ..) if values.iter().any(|value| self.is_buffer(value)) => {
                self.unclear("the buffer goes to a function that is defined elsewhere");
            }
            _ => {
                if callee.map_or(!is_harmless, |(_, kind)| kind == Kind::Foreign) {
                    self.record(Action::Foreign);
                }
                for argument in arguments {
                    if let ("&", [Expr::Name(filled_in)]) = argument.operation() {
                        self.forget(filled_in);
                    }
                }
                if let Some(clock) = function.and_then(|function| self.clock_read_by(function)) {
                    return clock;
                }
            }
        }
        Expr::Call(name.to_owned(), values)
    }

    /// What a function returns, if it has one definition and does nothing but read the clock.
    fn clock_read_by(&mut self, function: &Function) -> Option<Expr> {
        let is_simple =
            |form: &Form| matches!(form, Form::Evaluate(_) | Form::Declare(..) | Form::Return);
        let differs = |other: &Function| other.name == function.name && other.text != function.text;
        if !function.parameters.is_empty()
            || !flatten(&function.body).iter().all(|s| is_simple(&s.form))
            || self.program.functions.iter().any(differs)
        {
            return None;
        }
        let clock = self.run(function, None).result.filter(Expr::is_clock)?;
        let width = self.program.width_of(&function.returns);
        Some(self.program.narrow(clock, width))
    }

    /// Whether `value` points at a buffer: a parameter, `&global` or `&globals[i]`.
    fn is_buffer(&self, value: &Expr) -> bool {
        let c_type = match (value, value.operation()) {
            (Expr::Parameter(_, parameter), _) => Some(&parameter.c_type),
            (_, ("&", [place])) => match place.operation().1.first().unwrap_or(place) {
                Expr::Name(name) => self.program.globals.get(name),
                _ => None,
            },
            _ => None,
        };
        c_type.is_some_and(|c_type| c_type == BUFFER_TYPE)
    }

    /// Runs a helper as part of its caller.
    fn follow(&mut self, helper: &Function, arguments: &[Expr], values: &[Expr]) {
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
        if self.block(&helper.body) == Flow::Abort {
            self.unclear("this stops the program");
        }
        self.run.frame = caller;
        self.run.origin = origin;
    }
}

/// Whether this is an operator such as `+=`.
fn is_update(operator: &str) -> bool {
    operator.ends_with('=') && !["==", "!=", "<=", ">="].contains(&operator)
}
