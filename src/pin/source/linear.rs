//! Lengths as linear forms: a constant plus multiples of unknowns such as `strlen(label)`.

use std::collections::BTreeMap;
use std::fmt;

use super::expr::Expr;
use super::program::Program;

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Linear {
    pub(super) constant: i64,
    /// No coefficient is zero.
    pub(super) terms: BTreeMap<Expr, i64>,
}

impl Linear {
    pub(super) fn number(constant: i64) -> Linear {
        let terms = BTreeMap::new();
        Linear { constant, terms }
    }

    fn term(unknown: Expr) -> Linear {
        let terms = BTreeMap::from([(unknown, 1)]);
        Linear { constant: 0, terms }
    }

    pub(super) fn of(expr: &Expr, program: &Program) -> Linear {
        if let Some(constant) = program.constant(expr) {
            return Linear::number(constant);
        }
        let of = |operand| Linear::of(operand, program);
        let times =
            |factor, operand| Some(Linear::default().plus(program.constant(factor)?, &of(operand)));
        let form = match (expr, expr.operation()) {
            (Expr::Sum(count, term), _) => Some(of(term).summed(count, program)),
            // A payload that fits loses nothing in 16 bits.
            (Expr::Narrowed(2.., length), _) => Some(of(length)),
            (_, ("+", [left, right])) => Some(of(left).plus(1, &of(right))),
            (_, ("-", [left, right])) => Some(of(left).minus(&of(right))),
            (_, ("*", [left, right])) => times(left, right).or_else(|| times(right, left)),
            _ => None,
        };
        form.unwrap_or_else(|| Linear::term(expr.clone()))
    }

    /// This plus `factor` times `other`.
    pub(super) fn plus(mut self, factor: i64, other: &Linear) -> Linear {
        let add = |sum: &mut i64, n: i64| *sum = sum.saturating_add(factor.saturating_mul(n));
        add(&mut self.constant, other.constant);
        for (unknown, &coefficient) in &other.terms {
            add(self.terms.entry(unknown.clone()).or_default(), coefficient);
        }
        self.terms.retain(|_, coefficient| *coefficient != 0);
        self
    }

    pub(super) fn minus(self, other: &Linear) -> Linear {
        self.plus(-1, other)
    }

    /// The total of this over `count` rounds of a loop.
    pub(super) fn summed(&self, count: &Expr, program: &Program) -> Linear {
        let mut total = Linear::default().plus(self.constant, &Linear::of(count, program));
        for (unknown, &coefficient) in &self.terms {
            let sum = Expr::Sum(Box::new(count.clone()), Box::new(unknown.clone()));
            total = total.plus(coefficient, &Linear::term(sum));
        }
        total
    }

    pub(super) fn as_number(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    pub(super) fn unknowns(&self) -> impl Iterator<Item = &Expr> {
        self.terms.keys()
    }
}

impl fmt::Display for Linear {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.constant.fmt(f)?;
        for (unknown, coefficient) in &self.terms {
            let sign = if *coefficient < 0 { '-' } else { '+' };
            match coefficient.unsigned_abs() {
                1 => write!(f, " {sign} {unknown}")?,
                factor => write!(f, " {sign} {factor} * {unknown}")?,
            }
        }
        Ok(())
    }
}
