//! Statements, in the few forms that the analysis knows.

use tree_sitter::Node;

use super::{Source, children, declares_pointer};
use crate::io::limits::SOURCE_NESTING;
use crate::pin::source::expr::Expr;
use crate::pin::source::tree::Span;

pub(in crate::pin::source) struct Statement {
    pub(in crate::pin::source) span: Span,
    pub(in crate::pin::source) form: Form,
}

pub(in crate::pin::source) enum Form {
    Evaluate(Expr),
    Declare {
        name: String,
        c_type: String,
        is_pointer: bool,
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

pub(in crate::pin::source) struct Case {
    /// `None` for `default`.
    pub(in crate::pin::source) label: Option<Expr>,
    pub(in crate::pin::source) body: Vec<Statement>,
}

/// The children of an `#if` or `#else` that are its contents.
fn contents(node: Node<'_>) -> Vec<Node<'_>> {
    let others = ["condition", "name", "alternative"].map(|field| node.child_by_field_name(field));
    children(node)
        .into_iter()
        .filter(|child| !others.contains(&Some(*child)))
        .collect()
}

impl Source<'_> {
    pub(in crate::pin::source) fn statements(
        self,
        nodes: &[Node<'_>],
        depth: usize,
    ) -> Vec<Statement> {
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
            "preproc_def" | "preproc_function_def" | "preproc_include" => Form::Unreadable,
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
                is_pointer: declares_pointer(declarator),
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
