//! Lowers tree-sitter's trees to the few forms that the analysis knows. Nothing is preprocessed.

mod statement;

use tree_sitter::Node;

pub(super) use self::statement::{Case, Form, Statement};
use super::expr::{Expr, Parameter};
use super::tree::Span;
use crate::io::limits::SOURCE_NESTING;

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
            keeps_casts: false,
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
    pub(super) keeps_casts: bool,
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
            is_pointer: declares_pointer(node),
        };
        named.enumerate().map(parameter).collect()
    }

    fn cast(self, c_type: &str, value: Expr) -> Expr {
        match self.keeps_casts {
            true => Expr::Cast(c_type.to_owned(), Box::new(value)),
            false => value,
        }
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
            "cast_expression" => match node.child_by_field_name("type") {
                Some(target) if target.child_by_field_name("declarator").is_none() => {
                    self.cast(self.field_text(target, "type"), field("value"))
                }
                _ => field("value"),
            },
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
                    name if is_cast(name) && arguments.len() == 1 => {
                        self.cast(name.trim_matches(['(', ')', ' ']), arguments.remove(0))
                    }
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
}

/// Whether a declaration or declarator is that of a pointer or an array.
pub(super) fn declares_pointer(node: Node<'_>) -> bool {
    std::iter::successors(Some(node), |node| node.child_by_field_name("declarator"))
        .any(|node| matches!(node.kind(), "pointer_declarator" | "array_declarator"))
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
