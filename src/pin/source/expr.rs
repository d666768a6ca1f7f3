//! C expressions, both as written and as the symbolic values that they come to.

use std::fmt;

/// An expression without its parentheses, or its casts to pointers.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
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
    /// A cast to the named type. Only statements keep theirs.
    Cast(String, Box<Expr>),
    /// Any other expression, as text.
    Other(String),

    // The rest arise only as values.
    /// A parameter of the function under study.
    Parameter(Parameter),
    /// What a local variable holds when that cannot be followed. The number tells them apart.
    Unknown(String, usize),
    /// The low bytes of a value, as many as the number says.
    Narrowed(i64, Box<Expr>),
    /// How many times the enclosing loop has gone round.
    Counter,
    /// The sum of the second over as many rounds of a loop as the first says.
    Sum(Box<Expr>, Box<Expr>),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Parameter {
    pub(super) position: usize,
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

    /// What a condition tests for being non-zero: `p` for both `p` and `p != NULL`.
    pub(super) fn tested(&self) -> &Expr {
        match self.operation() {
            ("!=", [value, Expr::Number(0)]) => value,
            ("!=", [value, Expr::Name(name)]) if name == "NULL" => value,
            _ => self,
        }
    }

    /// Whether this reads the runtime's clock in nanoseconds, in the present way or the old one.
    pub(super) fn is_clock(&self) -> bool {
        let forms = [
            "TimeToNS(stat_getElapsedTime())",
            "stat_getElapsedTime() * (1000000000 / TICKS_PER_SECOND)",
        ];
        forms.contains(&&self.to_string()[..])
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
            Expr::Parameter(Parameter { name, .. }) | Expr::Unknown(name, _) => name.fmt(f),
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
