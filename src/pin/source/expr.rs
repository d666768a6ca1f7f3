//! C expressions, both as written and as the symbolic values that they come to.

use std::fmt;

/// How the runtime reads its clock in nanoseconds, now and in old versions.
const CLOCKS: [&str; 2] = [
    "TimeToNS(stat_getElapsedTime())",
    "stat_getElapsedTime() * (1000000000 / TICKS_PER_SECOND)",
];

/// The C type of an event's tag.
pub(super) const TAG_TYPE: &str = "EventTypeNum";

/// An expression without its parentheses, or its casts to pointers.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Expr {
    Number(i64),
    /// A character literal, with its quotes.
    Character(String),
    Name(String),
    /// The operand of `sizeof`, as text.
    SizeOf(String),
    /// `base->field`. A dot is an arrow from the base's address.
    Member(Box<Expr>, String),
    /// A call of the named function or macro.
    Call(String, Vec<Expr>),
    /// A prefix or infix operator, `[]` or `?:`, with its operands. `x++` is `x += 1`.
    Operator(&'static str, Vec<Expr>),
    /// A cast to the named type.
    Cast(String, Box<Expr>),
    /// Any other expression, as text.
    Other(String),

    // The rest arise only as values.
    /// A parameter of the function that is being run, with its position from 0.
    Parameter(usize, Variable),
    /// The value of the named local variable, if it cannot be followed. Each has its own number.
    Unknown(String, usize),
    /// The low bytes of a value, as many as the number says.
    Narrowed(i64, Box<Expr>),
    /// How many times the enclosing loop has gone round.
    Counter,
    /// `Sum(count, term)` is the total of `term` over `count` rounds of a loop.
    Sum(Box<Expr>, Box<Expr>),
}

/// A name with its type, as in `const char *label`.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Variable {
    pub(super) name: String,
    /// The name of its type, without qualifiers or stars.
    pub(super) c_type: String,
    pub(super) is_pointer: bool,
}

impl Expr {
    pub(super) fn binary(operator: &'static str, left: Expr, right: Expr) -> Expr {
        Expr::Operator(operator, vec![left, right])
    }

    /// `&self`, where `&*p` is `p`.
    pub(super) fn address(self) -> Expr {
        match self {
            Expr::Operator("*", mut operands) if operands.len() == 1 => operands.remove(0),
            place => Expr::Operator("&", vec![place]),
        }
    }

    /// `*self`, where `*&x` is `x`.
    pub(super) fn pointee(self) -> Expr {
        match self {
            Expr::Operator("&", mut operands) if operands.len() == 1 => operands.remove(0),
            pointer => Expr::Operator("*", vec![pointer]),
        }
    }

    pub(super) fn without_casts(&self) -> Expr {
        self.replacing(&|part| match part {
            Expr::Cast(_, value) => Some(value.without_casts()),
            _ => None,
        })
    }

    /// This with each outermost part replaced for which `replacement` has one.
    pub(super) fn replacing(&self, replacement: &dyn Fn(&Expr) -> Option<Expr>) -> Expr {
        let one = |part: &Expr| Box::new(part.replacing(replacement));
        let all = |parts: &[Expr]| parts.iter().map(|p| p.replacing(replacement)).collect();
        replacement(self).unwrap_or_else(|| match self {
            Expr::Member(base, field) => Expr::Member(one(base), field.clone()),
            Expr::Call(name, arguments) => Expr::Call(name.clone(), all(arguments)),
            Expr::Operator(operator, operands) => Expr::Operator(operator, all(operands)),
            Expr::Cast(c_type, value) => Expr::Cast(c_type.clone(), one(value)),
            Expr::Narrowed(width, value) => Expr::Narrowed(*width, one(value)),
            Expr::Sum(count, term) => Expr::Sum(one(count), one(term)),
            other => other.clone(),
        })
    }

    /// This without the types that it has passed through last.
    pub(super) fn widened(&self) -> &Expr {
        match self {
            Expr::Narrowed(_, value) => value.widened(),
            value => value,
        }
    }

    /// An inequality as `low + gap <= high`.
    pub(super) fn inequality(&self) -> Option<(&Expr, i64, &Expr)> {
        match self.operation() {
            ("<", [low, high]) | (">", [high, low]) => Some((low, 1, high)),
            ("<=", [low, high]) | (">=", [high, low]) => Some((low, 0, high)),
            _ => None,
        }
    }

    pub(super) fn strlen(text: &Expr) -> Expr {
        Expr::Call("strlen".to_owned(), vec![text.clone()])
    }

    /// The operator and its operands, in a form that patterns can match. `""` for anything else.
    pub(super) fn operation(&self) -> (&'static str, &[Expr]) {
        match self {
            Expr::Operator(operator, operands) => (operator, operands),
            _ => ("", &[]),
        }
    }

    pub(super) fn is_null(&self) -> bool {
        matches!(self, Expr::Number(0)) || matches!(self, Expr::Name(name) if name == "NULL")
    }

    /// What a condition tests for being non-zero: `p` for both `p` and `p != NULL`.
    pub(super) fn tested(&self) -> &Expr {
        match self.operation() {
            ("!=", [value, zero] | [zero, value]) if zero.is_null() => value,
            _ => self,
        }
    }

    /// Whether this reads the runtime's clock in nanoseconds.
    pub(super) fn is_clock(&self) -> bool {
        CLOCKS.contains(&&self.to_string()[..])
    }

    /// The position of this parameter, if it is one that takes a tag.
    pub(super) fn tag_parameter(&self) -> Option<usize> {
        match self {
            Expr::Parameter(position, p) if p.c_type == TAG_TYPE => Some(*position),
            _ => None,
        }
    }

    /// Whether this is a tag, or one of the markers around the header and the data.
    pub(super) fn is_format_constant(&self) -> bool {
        matches!(self, Expr::Name(name) if name.starts_with("EVENT_"))
    }

    /// Whether writing this starts an event or a part of the framing.
    pub(super) fn opens_event(&self) -> bool {
        self.is_format_constant() || self.tag_parameter().is_some()
    }

    /// Whether this is true or false, and not a number.
    pub(super) fn is_test(&self) -> bool {
        let value = self.widened();
        matches!(value.operation().0, "!" | "&&" | "||" | "==" | "!=")
            || value.inequality().is_some()
    }

    pub(super) fn children(&self) -> Vec<&Expr> {
        match self {
            Expr::Member(base, _) | Expr::Cast(_, base) | Expr::Narrowed(_, base) => vec![base],
            Expr::Call(_, operands) | Expr::Operator(_, operands) => operands.iter().collect(),
            Expr::Sum(count, term) => vec![count, term],
            _ => Vec::new(),
        }
    }

    /// This expression and all those inside it.
    pub(super) fn parts(&self) -> Vec<&Expr> {
        let mut parts = vec![self];
        let mut next = 0;
        while let Some(part) = parts.get(next) {
            parts.extend(part.children());
            next += 1;
        }
        parts
    }
}

impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let nested = |expr: &Expr| match expr.operation() {
            ("" | "[]", _) => expr.to_string(),
            _ => format!("({expr})"),
        };
        match self {
            Expr::Number(number) => number.fmt(f),
            Expr::Character(text) | Expr::Name(text) | Expr::Other(text) => text.fmt(f),
            Expr::Parameter(_, Variable { name, .. }) | Expr::Unknown(name, _) => name.fmt(f),
            Expr::SizeOf(operand) => write!(f, "sizeof({operand})"),
            Expr::Member(base, field) => match base.operation() {
                ("&", [place]) => write!(f, "{}.{field}", nested(place)),
                _ => write!(f, "{}->{field}", nested(base)),
            },
            Expr::Call(name, arguments) => {
                let arguments: Vec<_> = arguments.iter().map(Expr::to_string).collect();
                write!(f, "{name}({})", arguments.join(", "))
            }
            Expr::Operator(operator, operands) => match (*operator, &operands[..]) {
                ("[]", [array, index]) => write!(f, "{}[{index}]", nested(array)),
                (",", [first, second]) => write!(f, "{first}, {second}"),
                (_, [operand]) => write!(f, "{operator}{}", nested(operand)),
                (_, [test, yes, no]) => write!(f, "{} ? {yes} : {}", nested(test), nested(no)),
                _ => {
                    let operands: Vec<_> = operands.iter().map(nested).collect();
                    operands.join(&format!(" {operator} ")).fmt(f)
                }
            },
            Expr::Cast(c_type, value) => write!(f, "({c_type}){}", nested(value)),
            Expr::Narrowed(width, value) => write!(f, "(StgWord{}){}", 8 * width, nested(value)),
            Expr::Counter => f.write_str("i"),
            Expr::Sum(count, term) => write!(f, "(the sum of {term} for i < {count})"),
        }
    }
}
