//! The functions, constants, types and calls of a tree's C files, and questions about them.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::expr::{Expr, Variable};
use super::span::{Obstacle, Role, SourceFile, Span};
use super::syntax::Statement;
use crate::io::limits::{SOURCE_DEFINITIONS, SOURCE_EXPRESSION};
use crate::spec::table::Size;

/// The C type of an event buffer.
pub(super) const BUFFER_TYPE: &str = "EventsBuf";

/// A function, or a macro with parameters.
pub(super) struct Function {
    pub(super) name: String,
    pub(super) parameters: Vec<Variable>,
    pub(super) body: Vec<Statement>,
    pub(super) returns: Variable,
    pub(super) span: Span,
    /// The definition without its white space, to tell it from another of the same name.
    pub(super) text: String,
}

impl Function {
    /// An unknown for each parameter, except for a `tag` at the given position.
    pub(super) fn arguments(&self, tag: Option<(usize, &Expr)>) -> Vec<Expr> {
        let argument = |(position, parameter): (usize, &Variable)| match tag {
            Some((at, tag)) if at == position => tag.clone(),
            _ => Expr::Parameter(position, parameter.clone()),
        };
        self.parameters.iter().enumerate().map(argument).collect()
    }

    pub(super) fn first_line(&self) -> Span {
        let name = self.span.text().find(&self.name).unwrap_or(0);
        Span::line_from(&self.span.file, self.span.range.start + name)
    }

    pub(super) fn is_macro(&self) -> bool {
        self.text.starts_with('#')
    }

    pub(super) fn takes_buffer(&self) -> bool {
        self.parameters.iter().any(|p| p.c_type == BUFFER_TYPE)
    }
}

/// A macro that is not run as a function, because it has no parameters or is in a header.
pub(super) struct Macro {
    pub(super) name: String,
    /// `None` if it is empty or has parameters.
    pub(super) value: Option<Expr>,
    pub(super) span: Span,
}

/// A function or macro that makes a call.
pub(super) struct Caller {
    pub(super) name: String,
    pub(super) parameters: Vec<Variable>,
    /// Each value that it gives to a variable.
    pub(super) assignments: Vec<(String, Expr)>,
}

impl Caller {
    pub(super) fn position(&self, parameter: &str) -> Option<usize> {
        self.parameters.iter().position(|p| p.name == parameter)
    }

    pub(super) fn values_of(&self, variable: &str) -> impl Iterator<Item = &Expr> {
        let own = self
            .assignments
            .iter()
            .filter(move |(name, _)| name == variable);
        own.map(|(_, value)| value)
    }
}

/// A call of a function, or a use of its address, which has no arguments.
pub(super) struct Call {
    /// `None` in code that does not parse as C.
    pub(super) caller: Option<Rc<Caller>>,
    pub(super) arguments: Vec<Expr>,
    pub(super) span: Span,
}

/// What the header will say about an event.
pub(super) struct Declaration {
    pub(super) name: String,
    pub(super) tag: u16,
    pub(super) size: Result<Size, Obstacle>,
    pub(super) description: String,
    /// Where the size is given.
    pub(super) span: Span,
}

#[derive(Default)]
pub(super) struct Program {
    /// Those of the files that write events.
    pub(super) functions: Vec<Function>,
    /// Macros without parameters, and enumerators.
    pub(super) constants: BTreeMap<String, (Expr, Span)>,
    pub(super) typedefs: BTreeMap<String, String>,
    pub(super) macros: Vec<Macro>,
    /// The constants and types that have two different definitions, with the place of the second.
    pub(super) ambiguous: BTreeMap<String, Span>,
    /// Every name that `functions` use.
    pub(super) mentioned: BTreeSet<String>,
    /// The type of each global variable.
    pub(super) globals: BTreeMap<String, String>,
    /// The calls in the files that bear on the log, by callee.
    pub(super) calls: BTreeMap<String, Vec<Call>>,
    /// The functions and macros of the writer and of `Trace.c` and `Trace.h`.
    pub(super) tracing: BTreeSet<String>,
    /// The functions that a program may call itself, from any thread.
    pub(super) public: BTreeSet<String>,
    /// The member of a buffer that points at its next byte.
    pub(super) cursor: String,
    /// The member that points at its first byte.
    pub(super) start: String,
    pub(super) files: Vec<Rc<SourceFile>>,
    pub(super) declarations: Vec<Declaration>,
    /// What could not be read, and may hide a declaration or a writer.
    pub(super) obstacles: Vec<Obstacle>,
}

impl Program {
    /// Defines a constant. It is ambiguous if another branch of an `#if` gave it another value.
    pub(super) fn define(&mut self, name: &str, value: Expr, span: Span) {
        let Some((earlier, _)) = self.constants.get(name) else {
            self.constants.insert(name.to_owned(), (value, span));
            return;
        };
        let number = self.constant(earlier);
        if *earlier != value && (number.is_none() || number != self.constant(&value)) {
            self.ambiguous.insert(name.to_owned(), span);
        }
    }

    pub(super) fn function(&self, name: &str) -> Option<&Function> {
        self.functions.iter().find(|function| function.name == name)
    }

    pub(super) fn calls_of(&self, callee: &str) -> impl Iterator<Item = &Call> {
        self.calls.get(callee).into_iter().flatten()
    }

    /// Whether `EventLog.c` calls `function` and no other file does, so that all its uses are seen.
    pub(super) fn is_private(&self, function: &str) -> bool {
        let is_writer = |file: &SourceFile| file.role == Role::Writer && file.name.ends_with(".c");
        self.calls.contains_key(function)
            && !self.public.contains(function)
            && self.calls_of(function).all(|c| is_writer(&c.span.file))
    }

    /// Whether `value` points at a buffer: a parameter, `&global` or `&globals[i]`.
    pub(super) fn is_buffer(&self, value: &Expr) -> bool {
        let c_type = match (value, value.operation()) {
            (Expr::Parameter(_, parameter), _) => Some(&parameter.c_type),
            (_, ("&", [place])) => match place.operation().1.first().unwrap_or(place) {
                Expr::Name(name) => self.globals.get(name),
                _ => None,
            },
            _ => None,
        };
        c_type.is_some_and(|c_type| c_type == BUFFER_TYPE)
    }

    /// The buffer whose cursor `value` is.
    pub(super) fn buffer_of_cursor<'e>(&self, value: &'e Expr) -> Option<&'e Expr> {
        match value {
            Expr::Member(buffer, field) if *field == self.cursor => Some(buffer),
            _ => None,
        }
    }

    /// Of two declarations of one name, C keeps the later.
    pub(super) fn declaration(&self, event: &str) -> Option<&Declaration> {
        self.declarations.iter().rfind(|each| each.name == event)
    }

    /// The value of a named constant, and where it is defined.
    pub(super) fn value_of(&self, name: &str) -> Option<(i64, &Span)> {
        let value = self.constant(&Expr::Name(name.to_owned()))?;
        Some((value, &self.constants[name].1))
    }

    pub(super) fn constant(&self, expr: &Expr) -> Option<i64> {
        let mut terms = SOURCE_EXPRESSION;
        self.evaluate(expr, SOURCE_DEFINITIONS, &mut terms)
    }

    /// `terms` limits the work, which is exponential if each definition uses another many times.
    fn evaluate(&self, expr: &Expr, depth: usize, terms: &mut usize) -> Option<i64> {
        *terms = terms.checked_sub(1)?;
        let mut value = |operand| self.evaluate(operand, depth, terms);
        match expr {
            Expr::Number(number) => Some(*number),
            Expr::Cast(_, operand) => value(operand),
            Expr::Name(name) if self.ambiguous.contains_key(name) => None,
            Expr::Name(name) if name == "STG_WORD8_MAX" || name == "UINT8_MAX" => Some(0xff),
            Expr::Name(name) if name == "STG_WORD16_MAX" || name == "UINT16_MAX" => Some(0xffff),
            Expr::Name(name) => {
                self.evaluate(&self.constants.get(name)?.0, depth.checked_sub(1)?, terms)
            }
            Expr::SizeOf(c_type) => self.size_of(c_type),
            _ => match expr.operation() {
                ("-", [operand]) => value(operand)?.checked_neg(),
                ("!", [operand]) => Some((value(operand)? == 0).into()),
                (operator, [left, right]) => arithmetic(operator, value(left)?, value(right)?),
                _ => None,
            },
        }
    }

    /// The size of a type, if it comes down to an integer of a stated width.
    pub(super) fn size_of(&self, c_type: &str) -> Option<i64> {
        let mut name = c_type;
        for _ in 0..SOURCE_DEFINITIONS {
            if self.ambiguous.contains_key(name) {
                break;
            } else if let Some(size) = integer_size(name) {
                return Some(size);
            }
            name = self.typedefs.get(name)?;
        }
        None
    }

    /// The event's name and tag, if `expr` is a constant such as `EVENT_GC_START`.
    pub(super) fn tag<'e>(&self, expr: &'e Expr) -> Option<(&'e str, u16)> {
        let Expr::Name(constant) = expr else {
            return None;
        };
        let name = constant.strip_prefix("EVENT_")?;
        let tag = u16::try_from(self.constant(expr)?).ok()?;
        (tag != u16::MAX).then_some((name, tag))
    }

    /// The tags that reach a function's parameter, through any chain of functions and macros.
    pub(super) fn tags_passed_to(&self, function: &str, position: usize) -> BTreeSet<Expr> {
        self.tags_in(self.arguments_of(function, position).collect())
    }

    fn arguments_of(
        &self,
        function: &str,
        position: usize,
    ) -> impl Iterator<Item = (&Call, &Expr)> {
        let calls = self.calls_of(function);
        calls.filter_map(move |call| Some((call, call.arguments.get(position)?)))
    }

    /// The tags that these arguments of these calls can be.
    pub(super) fn tags_in<'a>(&'a self, mut pending: Vec<(&'a Call, &'a Expr)>) -> BTreeSet<Expr> {
        let (mut tags, mut seen) = (BTreeSet::new(), BTreeSet::new());
        while let Some((call, argument)) = pending.pop() {
            for part in argument.parts() {
                if self.tag(part).is_some() {
                    tags.insert(part.clone());
                } else if let Expr::Name(name) = part
                    && let Some(caller) = &call.caller
                    && seen.insert((Rc::as_ptr(caller), name))
                {
                    pending.extend(caller.values_of(name).map(|value| (call, value)));
                    if let Some(position) = caller.position(name) {
                        pending.extend(self.arguments_of(&caller.name, position));
                    }
                }
            }
        }
        tags
    }
}

/// The size of a type such as `unsigned short`, `StgWord32` or `uint8_t`.
fn integer_size(name: &str) -> Option<i64> {
    let prefixes = ["StgWord", "StgInt", "uint", "int"];
    let bits = prefixes.iter().find_map(|prefix| name.strip_prefix(prefix));
    let bare = name.strip_prefix("unsigned ");
    let name = bare.or(name.strip_prefix("signed ")).unwrap_or(name);
    match (name, bits.map(|bits| bits.trim_end_matches("_t"))) {
        ("char" | "bool", _) | (_, Some("8")) => Some(1),
        ("short" | "short int", _) | (_, Some("16")) => Some(2),
        ("int" | "unsigned" | "nat", _) | (_, Some("32")) => Some(4),
        (_, Some("64")) => Some(8),
        _ => None,
    }
}

fn arithmetic(operator: &str, left: i64, right: i64) -> Option<i64> {
    match operator {
        "+" => left.checked_add(right),
        "-" => left.checked_sub(right),
        "*" => left.checked_mul(right),
        "/" => left.checked_div(right),
        "<<" => left.checked_shl(right.try_into().ok()?),
        "|" => Some(left | right),
        "==" => Some((left == right).into()),
        "!=" => Some((left != right).into()),
        "<" => Some((left < right).into()),
        ">" => Some((left > right).into()),
        "<=" => Some((left <= right).into()),
        ">=" => Some((left >= right).into()),
        "&&" => Some((left != 0 && right != 0).into()),
        "||" => Some((left != 0 || right != 0).into()),
        _ => None,
    }
}
