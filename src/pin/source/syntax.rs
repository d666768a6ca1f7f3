//! Lowers tree-sitter's trees to the few forms that the analysis knows. Nothing is preprocessed.

use tree_sitter::Node;

use super::expr::{Expr, Parameter};
use super::tree::Span;
use crate::limits::SOURCE_NESTING;

pub(super) struct Statement {
    pub(super) span: Span,
    pub(super) form: Form,
}

pub(super) enum Form {
    Evaluate(Expr),
    Declare {
        name: String,
        c_type: String,
        value: Option<Expr>,
    },
    Block(Vec<Statement>),
    /// Also `#if`, with a condition that is never known.
    If {
        condition: Expr,
        then: Vec<Statement>,
        otherwise: Vec<Statement>,
    },
    Switch {
        subject: Expr,
        cases: Vec<Case>,
    },
    /// The body ends with the update of a `for`.
    Loop {
        condition: Expr,
        body: Vec<Statement>,
    },
    /// `break` or `continue`.
    Break,
    /// `return` or `goto`.
    Return,
    Unreadable,
}

pub(super) struct Case {
    /// `None` for `default`.
    pub(super) label: Option<Expr>,
    pub(super) body: Vec<Statement>,
}

/// Attribute macros, which the grammar cannot tell from types. Each is the start of a word.
const ATTRIBUTES: [&str; 6] = [
    "USED_IF_",
    "STG_UNUSED",
    "STG_WARN_",
    "STG_NORETURN",
    "INLINE_HEADER",
    "STATIC_INLINE",
];

/// Parses C. Offsets in the tree are offsets in `text`.
pub(super) fn parse(text: &str) -> tree_sitter::Tree {
    let mut bytes = text.as_bytes().to_vec();
    for word in bytes.split_mut(|&byte| !byte.is_ascii_alphanumeric() && byte != b'_') {
        if ATTRIBUTES
            .iter()
            .any(|attribute| word.starts_with(attribute.as_bytes()))
        {
            word.fill(b' ');
        }
    }
    let mut parser = tree_sitter::Parser::new();
    (parser.set_language(&tree_sitter_c::LANGUAGE.into())).expect("the grammar suits the parser");
    parser
        .parse(&bytes, None)
        .expect("parsing has a language and no time limit")
}

/// Parses statements that stand outside a function, and hands `read` the block that holds them.
pub(super) fn with_fragment<T>(
    code: &str,
    span: Span,
    read: impl FnOnce(Source<'_>, Node<'_>) -> T,
) -> Option<T> {
    let text = format!(
        "void fragment(void) {{ {}\n; }}",
        code.replace("\\\n", "\n")
    );
    let tree = parse(&text);
    let body = tree.root_node().child(0)?.child_by_field_name("body")?;
    Some(read(
        Source {
            text: &text,
            place: Place::Within(span),
        },
        body,
    ))
}

/// Parses an expression on its own.
pub(super) fn expression(code: &str) -> Option<Expr> {
    let nowhere = Span {
        file: 0,
        start: 0,
        end: 0,
    };
    // As a returned value, `a * b` cannot be taken for a declaration.
    with_fragment(&format!("return {code}"), nowhere, |source, body| {
        let value = *children(*children(body).first()?).first()?;
        (!body.has_error()).then(|| source.expr(value, 0))
    })?
}

/// The named children of a node, without comments.
pub(super) fn children(node: Node<'_>) -> Vec<Node<'_>> {
    let mut cursor = node.walk();
    node.named_children(&mut cursor)
        .filter(|child| child.kind() != "comment")
        .collect()
}

/// The children of an `#if` or `#else` that are its contents.
fn contents(node: Node<'_>) -> Vec<Node<'_>> {
    let others = ["condition", "name", "alternative"].map(|field| node.child_by_field_name(field));
    children(node)
        .into_iter()
        .filter(|child| !others.contains(&Some(*child)))
        .collect()
}

/// Where the nodes of a tree are in the source.
#[derive(Clone, Copy)]
pub(super) enum Place {
    File(usize),
    /// All are put down to one span, that of a macro.
    Within(Span),
}

/// The text behind a tree.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub(super) text: &'a str,
    pub(super) place: Place,
}

impl<'a> Source<'a> {
    pub(super) fn text(self, node: Node<'_>) -> &'a str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }

    pub(super) fn field_text(self, node: Node<'_>, field: &str) -> &'a str {
        node.child_by_field_name(field)
            .map_or("", |child| self.text(child))
    }

    pub(super) fn span(self, node: Node<'_>) -> Span {
        match self.place {
            Place::File(file) => Span {
                file,
                start: node.start_byte(),
                end: node.end_byte(),
            },
            Place::Within(span) => span,
        }
    }

    /// The children that a compiler might see: all but the first branch of an `#if 0`.
    pub(super) fn live_children(self, node: Node<'_>) -> Vec<Node<'_>> {
        if node.kind() == "preproc_if" && self.field_text(node, "condition") == "0" {
            return Vec::from_iter(node.child_by_field_name("alternative"));
        }
        children(node)
    }

    /// The name that a declaration or declarator declares.
    pub(super) fn declared_name(self, mut node: Node<'_>) -> &'a str {
        while let Some(inner) = node.child_by_field_name("declarator") {
            node = inner;
        }
        self.text(node)
    }

    pub(super) fn parameters(self, function: Node<'_>) -> Vec<Parameter> {
        let mut declarators = std::iter::successors(Some(function), |node| {
            node.child_by_field_name("declarator")
        });
        let list = declarators.find_map(|node| node.child_by_field_name("parameters"));
        let list = list.map(children).unwrap_or_default();
        let named = list.into_iter().filter(|&node| {
            node.kind() == "identifier" || node.child_by_field_name("declarator").is_some()
        });
        let parameter = |(position, node)| Parameter {
            position,
            name: self.declared_name(node).to_owned(),
            c_type: self.field_text(node, "type").to_owned(),
        };
        named.enumerate().map(parameter).collect()
    }

    pub(super) fn expr(self, node: Node<'_>, depth: usize) -> Expr {
        let other = || Expr::Other(self.text(node).to_owned());
        let lower = |child| self.expr(child, depth + 1);
        let field = |name| node.child_by_field_name(name).map_or_else(other, lower);
        let operator = node
            .child_by_field_name("operator")
            .map_or("", |token| token.kind());
        match node.kind() {
            _ if depth > SOURCE_NESTING => Expr::Other("...".to_owned()),
            "identifier" | "null" => Expr::Name(self.text(node).to_owned()),
            "number_literal" => number(self.text(node)).map_or_else(other, Expr::Number),
            "char_literal" if self.text(node) == r"'\0'" => Expr::Number(0),
            "char_literal" => Expr::Character(self.text(node).to_owned()),
            "parenthesized_expression" => children(node).pop().map_or_else(other, lower),
            "cast_expression" => field("value"),
            "sizeof_expression" => {
                let operand = self.text(node).trim_start_matches("sizeof");
                Expr::SizeOf(
                    operand
                        .trim_matches(|c: char| "() \t\n".contains(c))
                        .to_owned(),
                )
            }
            "field_expression" => {
                let base = field("argument");
                let pointer = if operator == "." {
                    base.address()
                } else {
                    base
                };
                Expr::Member(Box::new(pointer), self.field_text(node, "field").to_owned())
            }
            "call_expression" => {
                let arguments = node.child_by_field_name("arguments").map(children);
                let mut arguments: Vec<_> = arguments.into_iter().flatten().map(lower).collect();
                match self.field_text(node, "function") {
                    // Without the typedefs, `(W_) (x)` parses as a call.
                    name if is_cast(name) && arguments.len() == 1 => arguments.remove(0),
                    name => Expr::Call(name.to_owned(), arguments),
                }
            }
            "pointer_expression" if operator == "&" => field("argument").address(),
            "pointer_expression" | "unary_expression" => {
                Expr::Operator(operator, vec![field("argument")])
            }
            "update_expression" => {
                let operator = if operator == "++" { "+=" } else { "-=" };
                Expr::binary(operator, field("argument"), Expr::Number(1))
            }
            "binary_expression" | "assignment_expression" => {
                Expr::binary(operator, field("left"), field("right"))
            }
            "comma_expression" => Expr::binary(",", field("left"), field("right")),
            "subscript_expression" => Expr::binary("[]", field("argument"), field("index")),
            "conditional_expression" => Expr::Operator(
                "?:",
                ["condition", "consequence", "alternative"]
                    .map(field)
                    .into(),
            ),
            _ => other(),
        }
    }

    pub(super) fn statements(self, nodes: &[Node<'_>], depth: usize) -> Vec<Statement> {
        let statement = |&node: &Node<'_>| Statement {
            span: self.span(node),
            form: self.form(node, depth + 1),
        };
        nodes.iter().map(statement).collect()
    }

    fn form(self, node: Node<'_>, depth: usize) -> Form {
        let expr = |name| {
            node.child_by_field_name(name)
                .map(|child| self.expr(child, depth))
        };
        let part = |name| self.statements(node.child_by_field_name(name).as_slice(), depth);
        let condition = || expr("condition").unwrap_or(Expr::Number(1));
        let statement = |form| Statement {
            span: self.span(node),
            form,
        };
        let is_flawed = |child: Node<'_>| child.is_error() || child.is_missing();
        match node.kind() {
            _ if depth > SOURCE_NESTING || node.is_error() => Form::Unreadable,
            "compound_statement" | "else_clause" | "preproc_else" | "expression_statement"
                if !node
                    .children(&mut node.walk())
                    .any(|child| child.is_missing()) =>
            {
                Form::Block(self.statements(&children(node), depth))
            }
            _ if node.children(&mut node.walk()).any(is_flawed) => Form::Unreadable,
            "labeled_statement" => Form::Block(self.statements(&children(node)[1..], depth)),
            "declaration" if !node.has_error() => Form::Block(self.declarations(node, depth)),
            "if_statement" => Form::If {
                condition: condition(),
                then: part("consequence"),
                otherwise: part("alternative"),
            },
            "preproc_if" | "preproc_ifdef" | "preproc_elif" => Form::If {
                condition: match expr("condition") {
                    Some(literal @ Expr::Number(_)) => literal,
                    _ => Expr::Other("#if".to_owned()),
                },
                then: self.statements(&contents(node), depth),
                otherwise: part("alternative"),
            },
            "switch_statement" => {
                let body = node
                    .child_by_field_name("body")
                    .map(children)
                    .unwrap_or_default();
                match self.cases(&body, depth) {
                    Some(cases) => Form::Switch {
                        subject: condition(),
                        cases,
                    },
                    None => Form::Unreadable,
                }
            }
            "do_statement" if condition() == Expr::Number(0) => Form::Block(part("body")),
            "for_statement" | "while_statement" | "do_statement" => {
                let (mut before, mut body) = (part("initializer"), part("body"));
                body.extend(part("update"));
                before.push(statement(Form::Loop {
                    condition: condition(),
                    body,
                }));
                Form::Block(before)
            }
            "break_statement" | "continue_statement" => Form::Break,
            "return_statement" | "goto_statement" => {
                let value = children(node)
                    .pop()
                    .filter(|_| node.kind() == "return_statement");
                let mut steps = self.statements(value.as_slice(), depth);
                steps.push(statement(Form::Return));
                Form::Block(steps)
            }
            kind if kind.starts_with("preproc_") => Form::Block(Vec::new()),
            kind if node.has_error() || kind.ends_with("_statement") => Form::Unreadable,
            _ => Form::Evaluate(self.expr(node, depth)),
        }
    }

    fn declarations(self, node: Node<'_>, depth: usize) -> Vec<Statement> {
        let declare = |declarator: Node<'_>| {
            let is_array = (declarator.child_by_field_name("declarator"))
                .is_some_and(|inner| inner.kind() == "array_declarator");
            let value = declarator
                .child_by_field_name("value")
                .filter(|_| !is_array);
            let form = Form::Declare {
                name: self.declared_name(declarator).to_owned(),
                c_type: self.field_text(node, "type").to_owned(),
                value: value.map(|value| self.expr(value, depth)),
            };
            Statement {
                span: self.span(node),
                form,
            }
        };
        node.children_by_field_name("declarator", &mut node.walk())
            .map(declare)
            .collect()
    }

    /// The cases of a switch. Those under an `#if` count as present.
    fn cases(self, nodes: &[Node<'_>], depth: usize) -> Option<Vec<Case>> {
        let mut cases: Vec<Case> = Vec::new();
        for &node in nodes {
            let has_cases = || {
                contents(node)
                    .iter()
                    .any(|child| child.kind() == "case_statement")
            };
            if node.kind() == "case_statement" {
                let label = node.child_by_field_name("value");
                let body: Vec<_> = children(node)
                    .into_iter()
                    .filter(|&n| Some(n) != label)
                    .collect();
                cases.push(Case {
                    label: label.map(|label| self.expr(label, depth)),
                    body: self.statements(&body, depth),
                });
            } else if node.kind().starts_with("preproc_if") && has_cases() && depth < SOURCE_NESTING
            {
                if self.field_text(node, "condition") != "0" {
                    cases.extend(self.cases(&contents(node), depth + 1)?);
                }
            } else {
                cases
                    .last_mut()?
                    .body
                    .extend(self.statements(&[node], depth));
            }
        }
        Some(cases)
    }
}

fn is_cast(callee: &str) -> bool {
    let inside = callee
        .strip_prefix('(')
        .and_then(|rest| rest.strip_suffix(')'));
    inside.is_some_and(|name| {
        name.trim()
            .bytes()
            .all(|b| b.is_ascii_alphanumeric() || b == b'_')
    })
}

fn number(literal: &str) -> Option<i64> {
    let literal = literal.to_ascii_lowercase();
    let digits = literal.trim_end_matches(['u', 'l']);
    match (digits.strip_prefix("0x"), digits.strip_prefix('0')) {
        (Some(hex), _) => i64::from_str_radix(hex, 16).ok(),
        (None, Some(octal)) if !octal.is_empty() => i64::from_str_radix(octal, 8).ok(),
        _ => digits.parse().ok(),
    }
}
