//! What a function does, with its branches, but with its variables replaced by their values.

use crate::pin::source::expr::Expr;
use crate::pin::source::span::Span;

pub(crate) struct Effect {
    pub(crate) deed: Deed,
    pub(crate) span: Span,
}

pub(crate) enum Deed {
    /// Writes so many bytes to a buffer. If it is one, it is the low byte of `value >> shift`.
    Write(Expr, Expr, Option<(Expr, i64)>),
    /// Gives a value to a global variable or to a member.
    Assign(Expr, Expr),
    /// On this path, an unknown is this value.
    Let(Expr, Expr),
    Call(String, Vec<Expr>),
    If(Expr, [Vec<Effect>; 2]),
    /// Does one of these.
    Switch(Vec<Vec<Effect>>),
    /// One round, and for each variable that grows, its value after that round and after all.
    Loop(Vec<Effect>, Vec<(Expr, Expr)>),
    Break,
    Goto(String),
    Label(String),
    Return(Option<Expr>),
    Abort,
}
