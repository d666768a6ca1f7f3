//! Statements.

use super::node::Node;
use crate::io::limits::SOURCE_NESTING;
use crate::pin::source::expr::{Expr, Variable};
use crate::pin::source::span::Span;

pub(crate) struct Statement {
    pub(crate) span: Span,
    pub(crate) form: Form,
}

pub(crate) enum Form {
    Evaluate(Expr),
    /// A local variable, and its initial value.
    Declare(Variable, Option<Expr>),
    Block(Vec<Statement>),
    /// A condition, and the branches for true and false. That of an `#if` is never known.
    If(Expr, [Vec<Statement>; 2]),
    Switch(Expr, Vec<Case>),
    /// A condition and a body, which ends with the update of a `for`.
    Loop(Expr, Vec<Statement>),
    /// `break` or `continue`.
    Break,
    Return(Option<Expr>),
    Goto(String),
    Label(String),
    Unreadable,
}

pub(crate) struct Case {
    /// `None` for `default`.
    pub(crate) label: Option<Expr>,
    pub(crate) body: Vec<Statement>,
}

/// The statements, with each block and loop replaced by those inside it.
pub(crate) fn flatten(statements: &[Statement]) -> Vec<&Statement> {
    let mut all = Vec::new();
    for statement in statements {
        match &statement.form {
            Form::Block(body) | Form::Loop(_, body) => all.extend(flatten(body)),
            _ => all.push(statement),
        }
    }
    all
}

/// The nodes as statements, inside `depth` others.
pub(crate) fn statements(nodes: &[Node<'_>], depth: usize) -> Vec<Statement> {
    let read = |&node| statement(node, form(node, depth + 1));
    nodes.iter().map(read).collect()
}

fn statement(node: Node<'_>, form: Form) -> Statement {
    let span = node.span();
    Statement { span, form }
}

fn form(node: Node<'_>, depth: usize) -> Form {
    let part = |name| statements(node.field(name).as_slice(), depth);
    let condition = || {
        node.field("condition")
            .map_or(Expr::Number(1), |c| c.expr(depth))
    };
    let tokens: Vec<_> = node.raw.children(&mut node.raw.walk()).collect();
    match node.kind() {
        _ if depth > SOURCE_NESTING || node.raw.is_error() => Form::Unreadable,
        _ if tokens.iter().any(|token| token.is_missing()) => Form::Unreadable,
        "compound_statement" | "else_clause" | "preproc_else" | "expression_statement" => {
            Form::Block(statements(&node.children(), depth))
        }
        _ if tokens.iter().any(|token| token.is_error()) => Form::Unreadable,
        "labeled_statement" => Form::Block(statements(&node.children(), depth)),
        "statement_identifier" => Form::Label(node.text().to_owned()),
        "declaration" if !node.raw.has_error() => Form::Block(declarations(node, depth)),
        "if_statement" => Form::If(condition(), ["consequence", "alternative"].map(part)),
        "preproc_if" | "preproc_ifdef" | "preproc_elif" => {
            let line = String::from_iter(node.text().lines().take(1));
            let condition = match node.field("condition").map(|c| c.expr(depth)) {
                Some(literal @ Expr::Number(_)) => literal,
                // A runtime without it has no second thread, and so no need of mutexes.
                _ if line == "#if defined(HAVE_PREEMPTION)" => Expr::Number(1),
                _ => Expr::Other(line),
            };
            let then = statements(&contents(node), depth);
            Form::If(condition, [then, part("alternative")])
        }
        "switch_statement" => {
            let body = node.field("body").map(Node::children).unwrap_or_default();
            cases(&body, depth).map_or(Form::Unreadable, |cases| Form::Switch(condition(), cases))
        }
        "do_statement" if condition() == Expr::Number(0) => Form::Block(part("body")),
        "for_statement" | "while_statement" | "do_statement" => {
            let (mut before, mut body) = (part("initializer"), part("body"));
            body.extend(part("update"));
            before.push(statement(node, Form::Loop(condition(), body)));
            Form::Block(before)
        }
        "break_statement" | "continue_statement" => Form::Break,
        "goto_statement" => Form::Goto(node.field_text("label").to_owned()),
        "return_statement" if !node.raw.has_error() => {
            Form::Return(node.children().pop().map(|value| value.expr(depth)))
        }
        "preproc_def" | "preproc_function_def" | "preproc_include" => Form::Unreadable,
        kind if kind.starts_with("preproc_") => Form::Block(Vec::new()),
        kind if node.raw.has_error() || kind.ends_with("_statement") => Form::Unreadable,
        _ => Form::Evaluate(node.expr(depth)),
    }
}

/// One statement for each variable of `int a = 1, *b;`.
fn declarations(node: Node<'_>, depth: usize) -> Vec<Statement> {
    let declare = |declarator: Node<'_>| {
        let mut variable = declarator.declared();
        variable.c_type = node.field_text("type").to_owned();
        let is_array = declarator.field("declarator").map(Node::kind) == Some("array_declarator");
        let value = declarator.field("value").filter(|_| !is_array);
        statement(node, Form::Declare(variable, value.map(|v| v.expr(depth))))
    };
    node.fields("declarator").into_iter().map(declare).collect()
}

/// The statements under an `#if` or a `case`.
fn contents(node: Node<'_>) -> Vec<Node<'_>> {
    let others = ["condition", "name", "alternative", "value"].map(|name| node.field(name));
    let mut children = node.children();
    children.retain(|child| others.iter().flatten().all(|other| other.raw != child.raw));
    children
}

/// The cases of a switch. Those under an `#if` count as present.
fn cases(nodes: &[Node<'_>], depth: usize) -> Option<Vec<Case>> {
    let is_case = |node: &Node<'_>| node.kind() == "case_statement";
    let mut all: Vec<Case> = Vec::new();
    for &node in nodes {
        let inside = contents(node);
        let guards_cases = node.kind().starts_with("preproc_if") && inside.iter().any(is_case);
        if is_case(&node) {
            let label = node.field("value").map(|label| label.expr(depth));
            let body = statements(&inside, depth);
            all.push(Case { label, body });
        } else if !guards_cases || depth >= SOURCE_NESTING {
            all.last_mut()?.body.extend(statements(&[node], depth));
        } else if node.field_text("condition") != "0" {
            all.extend(cases(&inside, depth + 1)?);
        }
    }
    Some(all)
}
