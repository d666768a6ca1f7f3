//! Parses C with tree-sitter, into the few forms that the analysis knows. Nothing is preprocessed.

mod expression;
mod node;
mod statement;

pub(super) use self::expression::parse_expression;
pub(super) use self::node::{Node, Parsed};
pub(super) use self::statement::{Case, Form, Statement, flatten, statements};
