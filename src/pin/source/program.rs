//! The functions, constants, types and calls of a tree's C files.

use std::collections::{BTreeMap, BTreeSet};

use tree_sitter::Node;

use super::expr::{Expr, Parameter};
use super::syntax::{self, Place, Source, Statement};
use super::tree::{Role, Span, Tree};
use crate::io::limits::{SOURCE_DEFINITIONS, SOURCE_EXPRESSION};

/// A function, or a macro with parameters.
pub(super) struct Function {
    pub(super) name: String,
    pub(super) parameters: Vec<Parameter>,
    pub(super) body: Vec<Statement>,
    /// The name of the type that it returns, unless that is a pointer.
    pub(super) returns: String,
    pub(super) span: Span,
    /// The definition without its white space, to tell it from another of the same name.
    pub(super) text: String,
}

/// A macro that is not run as a function: it has no parameters, or is in a header.
pub(super) struct Macro {
    pub(super) name: String,
    /// `None` if it is empty or has parameters.
    pub(super) value: Option<Expr>,
    pub(super) span: Span,
}

pub(super) struct Call {
    /// The name and parameters of the function or macro that makes the call.
    caller: Option<(String, Vec<Parameter>)>,
    pub(super) callee: String,
    pub(super) arguments: Vec<Expr>,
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
    /// The constants and types with definitions that differ, and the second of those.
    pub(super) ambiguous: BTreeMap<String, Span>,
    /// The names in `functions`.
    pub(super) mentioned: BTreeSet<String>,
    /// The type of each global variable.
    pub(super) globals: BTreeMap<String, String>,
    /// Every call in every file.
    pub(super) calls: Vec<Call>,
    /// Text outside any function that does not parse, and may hide a writer.
    pub(super) unreadable: Vec<Span>,
}

impl Program {
    pub(super) fn parse(tree: &Tree) -> Program {
        let mut program = Program::default();
        for (index, file) in tree.files.iter().enumerate() {
            if file.role == Role::EventList {
                continue;
            }
            let source = Source {
                text: &file.text,
                place: Place::File(index),
                keeps_casts: false,
            };
            let parsed = syntax::parse(&file.text);
            let mut pending = vec![parsed.root_node()];
            while let Some(node) = pending.pop() {
                if !program.add(source, node, file.role) {
                    pending.extend(source.live_children(node).into_iter().rev());
                }
            }
        }
        program
    }

    /// Takes in a node outside functions. Returns whether that dealt with its children too.
    fn add(&mut self, source: Source<'_>, node: Node<'_>, role: Role) -> bool {
        let span = source.span(node);
        match node.kind() {
            "function_definition" => {
                if let Some(body) = node.child_by_field_name("body") {
                    let function = heading(source.declared_name(node), source, node);
                    if role == Role::Writer {
                        self.mention(source, node);
                    }
                    self.add_function(function, source, body, role);
                }
            }
            "preproc_function_def" => {
                let function = heading(source.field_text(node, "name"), source, node);
                if role == Role::Header {
                    let name = function.name.clone();
                    self.macros.push(Macro {
                        name,
                        value: None,
                        span,
                    });
                }
                syntax::with_fragment(source.field_text(node, "value"), span, |source, body| {
                    if role == Role::Writer {
                        self.mention(source, body);
                    }
                    self.add_function(function, source, body, role);
                });
            }
            // What is left of a function that does not parse.
            "call_expression" => self.add_calls(None, source, node),
            _ if role == Role::Caller => return false,
            "preproc_def" => {
                let name = source.field_text(node, "name").to_owned();
                let text = source.field_text(node, "value").trim();
                let value = syntax::expression(text);
                if let Some(value) = &value {
                    self.define(&name, value.clone(), span);
                }
                let value =
                    value.or_else(|| (!text.is_empty()).then(|| Expr::Other(text.to_owned())));
                self.macros.push(Macro { name, value, span });
            }
            "enumerator_list" => self.add_enumerators(source, node),
            "type_definition" | "declaration" => {
                let is_global = node.kind() == "declaration";
                let names = if is_global {
                    &mut self.globals
                } else {
                    &mut self.typedefs
                };
                let c_type = source.field_text(node, "type").to_owned();
                let name = source.declared_name(node).to_owned();
                let earlier = names.insert(name.clone(), c_type.clone());
                if !is_global && earlier.is_some_and(|earlier| earlier != c_type) {
                    self.ambiguous.insert(name, span);
                }
                return false;
            }
            "ERROR" if role == Role::Writer && source.text(node).contains("post") => {
                self.unreadable.push(span);
                return false;
            }
            _ => return false,
        }
        true
    }

    fn add_function(
        &mut self,
        mut function: Function,
        source: Source<'_>,
        body: Node<'_>,
        role: Role,
    ) {
        self.add_calls(
            Some((function.name.clone(), function.parameters.clone())),
            source,
            body,
        );
        if role == Role::Writer {
            function.body = Source {
                keeps_casts: true,
                ..source
            }
            .statements(&[body], 0);
            self.functions.push(function);
        }
    }

    fn mention(&mut self, source: Source<'_>, node: Node<'_>) {
        let mut pending = vec![node];
        while let Some(node) = pending.pop() {
            if node.kind().ends_with("identifier") || node.kind() == "primitive_type" {
                self.mentioned.insert(source.text(node).to_owned());
            }
            pending.extend(source.live_children(node));
        }
    }

    fn add_calls(
        &mut self,
        caller: Option<(String, Vec<Parameter>)>,
        source: Source<'_>,
        body: Node<'_>,
    ) {
        let mut pending = vec![body];
        while let Some(node) = pending.pop() {
            if node.kind() == "call_expression"
                && let Expr::Call(callee, arguments) = source.expr(node, 0)
            {
                let (caller, span) = (caller.clone(), source.span(node));
                self.calls.push(Call {
                    caller,
                    callee,
                    arguments,
                    span,
                });
            }
            pending.extend(source.live_children(node).into_iter().rev());
        }
    }

    fn add_enumerators(&mut self, source: Source<'_>, list: Node<'_>) {
        let mut next = Expr::Number(0);
        for node in syntax::children(list) {
            let value = node
                .child_by_field_name("value")
                .map_or(next, |v| source.expr(v, 0));
            next = match self
                .constant(&value)
                .and_then(|number| number.checked_add(1))
            {
                Some(number) => Expr::Number(number),
                None => Expr::Other("an unknown enumerator".to_owned()),
            };
            self.define(source.field_text(node, "name"), value, source.span(node));
        }
    }

    /// Defines a constant, which has no value if another branch of an `#if` gave it another.
    pub(super) fn define(&mut self, name: &str, value: Expr, span: Span) {
        if let Some((earlier, _)) = self.constants.get(name)
            && *earlier != value
            && self
                .constant(earlier)
                .is_none_or(|number| Some(number) != self.constant(&value))
        {
            self.ambiguous.insert(name.to_owned(), span);
        }
        self.constants
            .entry(name.to_owned())
            .or_insert((value, span));
    }

    pub(super) fn function(&self, name: &str) -> Option<&Function> {
        self.functions.iter().find(|function| function.name == name)
    }

    /// The value of a named constant.
    pub(super) fn value_of(&self, name: &str) -> Option<i64> {
        self.constant(&Expr::Name(name.to_owned()))
    }

    pub(super) fn constant(&self, expr: &Expr) -> Option<i64> {
        let mut terms = SOURCE_EXPRESSION;
        self.evaluate(expr, SOURCE_DEFINITIONS, &mut terms)
    }

    /// `terms` bounds the work, which definitions that use each other many times would multiply.
    fn evaluate(&self, expr: &Expr, depth: usize, terms: &mut usize) -> Option<i64> {
        *terms = terms.checked_sub(1)?;
        let mut value = |operand| self.evaluate(operand, depth, terms);
        match expr {
            Expr::Number(number) => Some(*number),
            Expr::Cast(_, operand) => value(operand),
            Expr::Name(name) if self.ambiguous.contains_key(name) => None,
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
        let chain =
            std::iter::successors(Some(c_type), |name| Some(&self.typedefs.get(*name)?[..]));
        let chain = chain.take_while(|name| !self.ambiguous.contains_key(*name));
        chain.take(SOURCE_DEFINITIONS).find_map(|name| {
            let prefixes = ["StgWord", "StgInt", "uint", "int"];
            let bits = prefixes.iter().find_map(|prefix| name.strip_prefix(prefix));
            let name = name
                .trim_start_matches("unsigned ")
                .trim_start_matches("signed ");
            match (name, bits.map(|bits| bits.trim_end_matches("_t"))) {
                ("char" | "bool", _) | (_, Some("8")) => Some(1),
                ("short" | "short int", _) | (_, Some("16")) => Some(2),
                ("int" | "unsigned" | "nat", _) | (_, Some("32")) => Some(4),
                (_, Some("64")) => Some(8),
                _ => None,
            }
        })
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
        let mut tags = BTreeSet::new();
        let mut seen = BTreeSet::new();
        let mut pending = vec![(function, position)];
        while let Some(parameter @ (function, position)) = pending.pop() {
            if !seen.insert(parameter) {
                continue;
            }
            for call in self.calls.iter().filter(|call| call.callee == function) {
                for part in call
                    .arguments
                    .get(position)
                    .map(Expr::parts)
                    .unwrap_or_default()
                {
                    if self.tag(part).is_some() {
                        tags.insert(part.clone());
                    } else if let (Expr::Name(name), Some((caller, parameters))) =
                        (part, &call.caller)
                    {
                        let passed_on = parameters.iter().find(|p| p.name == *name);
                        pending.extend(passed_on.map(|p| (&caller[..], p.position)));
                    }
                }
            }
        }
        tags
    }
}

/// A function or macro, as yet without its body.
fn heading(name: &str, source: Source<'_>, node: Node<'_>) -> Function {
    let returns = match syntax::declares_pointer(node) {
        true => "",
        false => source.field_text(node, "type"),
    };
    Function {
        name: name.to_owned(),
        parameters: source.parameters(node),
        body: Vec::new(),
        returns: returns.to_owned(),
        span: source.span(node),
        text: source.text(node).split_whitespace().collect(),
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
        "&&" => Some((left != 0 && right != 0).into()),
        "||" => Some((left != 0 || right != 0).into()),
        _ => None,
    }
}
