//! Expressions.

use super::node::{Node, Parsed};
use crate::io::limits::SOURCE_NESTING;
use crate::pin::source::expr::Expr;
use crate::pin::source::span::Span;

/// How the names of the runtime's atomic accesses start, as in `RELAXED_LOAD`.
const ORDERS: [&str; 5] = ["RELAXED", "ACQUIRE", "RELEASE", "SEQ", "VOLATILE"];

/// Parses an expression on its own, such as the value of a `#define`, and drops its casts.
pub(crate) fn parse_expression(code: &str) -> Option<Expr> {
    // As a returned value, `a * b` cannot be taken for a declaration.
    let parsed = Parsed::macro_body(&format!("return {code}"), Span::default());
    let body = parsed.body().filter(|body| !body.raw.has_error())?;
    let value = *body.children().first()?.children().first()?;
    Some(value.expr(0).without_casts())
}

impl Node<'_> {
    /// This node as an expression, inside `depth` statements and expressions.
    pub(crate) fn expr(self, depth: usize) -> Expr {
        let other = || Expr::Other(self.text().to_owned());
        let inner = |child: Self| child.expr(depth + 1);
        let field = |name| self.field(name).map_or_else(other, inner);
        let operator = self.field("operator").map_or("", Node::kind);
        let operation = |operator, names: &[&'static str]| {
            Expr::Operator(operator, names.iter().copied().map(field).collect())
        };
        match self.kind() {
            _ if depth > SOURCE_NESTING => Expr::Other("...".to_owned()),
            "identifier" | "null" => Expr::Name(self.text().to_owned()),
            "number_literal" => number(self.text()).map_or_else(other, Expr::Number),
            "true" | "false" => Expr::Number((self.kind() == "true").into()),
            "char_literal" if self.text() == r"'\0'" => Expr::Number(0),
            "char_literal" => Expr::Character(self.text().to_owned()),
            "parenthesized_expression" => self.children().pop().map_or_else(other, inner),
            "cast_expression" => match self.field("type") {
                Some(target) if target.field("declarator").is_none() => {
                    Expr::Cast(target.field_text("type").to_owned(), field("value").into())
                }
                _ => field("value"),
            },
            "sizeof_expression" => {
                let operand = self.text().trim_start_matches("sizeof");
                Expr::SizeOf(operand.trim_matches(['(', ')', ' ', '\t', '\n']).into())
            }
            "field_expression" => {
                let pointer = match operator {
                    "." => field("argument").address(),
                    _ => field("argument"),
                };
                Expr::Member(pointer.into(), self.field_text("field").to_owned())
            }
            "call_expression" => {
                let arguments = self.field("arguments").into_iter().flat_map(Node::children);
                call(self.field_text("function"), arguments.map(inner).collect())
            }
            "pointer_expression" if operator == "&" => field("argument").address(),
            "pointer_expression" | "unary_expression" => operation(operator, &["argument"]),
            "update_expression" => {
                let operator = if operator == "++" { "+=" } else { "-=" };
                Expr::binary(operator, field("argument"), Expr::Number(1))
            }
            "binary_expression" | "assignment_expression" => {
                operation(operator, &["left", "right"])
            }
            "comma_expression" => operation(",", &["left", "right"]),
            "subscript_expression" => operation("[]", &["argument", "index"]),
            "conditional_expression" => {
                operation("?:", &["condition", "consequence", "alternative"])
            }
            _ => other(),
        }
    }
}

/// A call, or what only parses as one: a cast such as `(W_) (x)`, an atomic access or a hint.
fn call(callee: &str, mut arguments: Vec<Expr>) -> Expr {
    let is_word = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let bracketed = callee.strip_prefix('(').and_then(|c| c.strip_suffix(')'));
    let atomic = callee.trim_end_matches("_ALWAYS").split_once('_');
    let atomic = atomic.filter(|(order, _)| ORDERS.contains(order));
    let access = atomic.map(|(_, access)| access.trim_start_matches("CST_"));
    match (bracketed.map(str::trim), access, arguments.len()) {
        (Some(c_type), _, 1) if is_word(c_type) => {
            Expr::Cast(c_type.to_owned(), arguments.remove(0).into())
        }
        (_, Some("LOAD"), 1) => arguments.remove(0).pointee(),
        (_, Some("STORE"), 2) => {
            Expr::binary("=", arguments.remove(0).pointee(), arguments.remove(0))
        }
        (_, _, 1) if matches!(callee, "RTS_LIKELY" | "RTS_UNLIKELY") => arguments.remove(0),
        _ => Expr::Call(callee.to_owned(), arguments),
    }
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
