//! How large a value can be, given C's integer types and clamps such as `MIN(depth, 255)`.

use super::expr::{Expr, Variable};
use super::program::Program;

/// The names under which the runtime takes the lesser of two numbers.
pub(super) const MINIMUM: [&str; 2] = ["MIN", "stg_min"];

impl Program {
    /// The size of a variable, unless it is a pointer or its type is not known.
    pub(super) fn width_of(&self, variable: &Variable) -> Option<i64> {
        let size = self.size_of(&variable.c_type);
        size.filter(|_| !variable.is_pointer)
    }

    /// The size that the type of a parameter confines it to.
    pub(super) fn declared_width(&self, value: &Expr) -> Option<i64> {
        match value {
            Expr::Parameter(_, parameter) => self.width_of(parameter),
            _ => None,
        }
    }

    /// What is left of `value` in an integer of `width` bytes.
    pub(super) fn narrow(&self, value: Expr, width: Option<i64>) -> Expr {
        let Some(width @ ..8) = width else {
            return value;
        };
        let range = -(1 << (8 * width - 1))..1 << (8 * width);
        let fits = match &value {
            Expr::Character(_) => true,
            Expr::Narrowed(own, _) => *own <= width,
            _ => self.declared_width(&value).is_some_and(|own| own <= width),
        };
        match fits || self.ceiling(&value).is_some_and(|n| range.contains(&n)) {
            true => value,
            false => Expr::Narrowed(width, Box::new(value)),
        }
    }

    /// The most that a count can be, if a constant or a clamp says so.
    pub(super) fn ceiling(&self, value: &Expr) -> Option<i64> {
        match (value, value.operation()) {
            (Expr::Narrowed(2.., inner), _) => self.ceiling(inner),
            (Expr::Call(name, operands), _) if MINIMUM.contains(&&name[..]) => {
                operands.iter().filter_map(|each| self.ceiling(each)).min()
            }
            (_, ("?:", [test, yes, no])) => {
                let (low, gap, high) = test.inequality()?;
                // An arm that is the tested value is limited by what it was compared with.
                let arm = |arm, tested, bound, slack| match self.constant(arm) {
                    None if arm == tested => self.constant(bound)?.checked_sub(slack),
                    constant => constant,
                };
                Some(arm(yes, low, high, gap)?.max(arm(no, high, low, 1 - gap)?))
            }
            _ => self.constant(value),
        }
    }
}
