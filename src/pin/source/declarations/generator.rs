//! Checks that the code in `rts/gen_event_types.py` does what `event_list` assumes.
//!
//! That code must give each event its listed tag, and as its size 0xffff or the sum of its fields'
//! sizes. It is not interpreted. It must have the pieces of C that such sizes are made of, and must
//! not compute with the events, change them or leave any out. How it is arranged does not matter.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::python::{Token, tokens, unquoted};
use crate::pin::source::span::{Obstacle, SourceFile, Span};

/// The ways to write the size of an event whose length varies.
const VARIABLE: [&str; 3] = ["0xffff", "65535", "event_size_dynamic"];

pub(super) fn check(script: &Rc<SourceFile>, all: &[Token<'_>]) -> Option<Obstacle> {
    let data = data_names(all);
    let refuse = |start, why: String| Some(Obstacle::at(&Span::line_from(script, start), why));
    let is_nested = |_: &Token<'_>, next: &Token<'_>| !script.text[..next.1].ends_with('\n');
    for statement in all.chunk_by(is_nested) {
        let strings = Vec::from_iter(statement.iter().filter_map(|t| Some((unquoted(t.0)?, t.1))));
        let is_c = |text: &str| text.contains("EVENT_") || text.contains("sizeof(");
        let writes_c = statement[0].0 == "def" && strings.iter().any(|(text, _)| is_c(text));
        let skips = |token: &&Token<'_>| ["continue", "break", "filter"].contains(&token.0);
        let skip = statement.iter().find(skips).filter(|_| writes_c);
        if let Some(start) = alteration(statement, &data).or(skip.map(|token| token.1)) {
            return refuse(
                start,
                "this may change the events, or leave some out".into(),
            );
        }
        for (text, start) in strings.into_iter().filter(|_| writes_c) {
            let inner = tokens(text.trim_start_matches('#'));
            let is_odd = matches!(inner[..], [(only, _)] if is_number(only) && !is_variable(only));
            let computes = |pair: &[Token<'_>]| is_operator(pair[0].0) && is_number(pair[1].0);
            let is_comment = text.trim_start().starts_with(['/', '*']);
            if is_odd
                || (!is_comment && inner.windows(2).any(computes))
                || alteration(&inner, &data).is_some()
            {
                return refuse(start, "this may give an event another tag or size".into());
            }
        }
    }

    // A script without a function is only the list, for a generator that is elsewhere.
    let &(_, start) = all.iter().find(|token| token.0 == "def")?;
    let strings = || all.iter().filter_map(|token| unquoted(token.0));
    let words = all.iter().map(|token| unquoted(token.0).unwrap_or(token.0));
    let pieces = [
        (
            "`sizeof` for a field",
            strings().any(|text| text.contains("sizeof(")),
        ),
        (
            "`+` between the fields",
            strings().any(|text| text.trim() == "+"),
        ),
        (
            "0xffff for a variable size",
            words.into_iter().any(is_variable),
        ),
    ];
    let (missing, _) = pieces.into_iter().find(|(_, is_there)| !is_there)?;
    refuse(start, format!("nothing in this script writes {missing}"))
}

/// The names of the classes' attributes, and that of the list of events.
fn data_names<'a>(all: &[Token<'a>]) -> BTreeSet<&'a str> {
    let name = |window: &[Token<'a>]| match [0, 1, 2, 3].map(|i| window[i].0) {
        ["self", ".", name, _] | [name, ":", "int" | "Union" | "Optional", _] => Some(name),
        [name, "=", "[", "EventType"] if name != "]" => Some(name),
        [name, ":", "List" | "list", "["] => Some(name),
        _ => None,
    };
    all.windows(4).filter_map(name).collect()
}

/// Where `code` first computes with one of the `data`, assigns to it or takes a part of it.
fn alteration(code: &[Token<'_>], data: &BTreeSet<&str>) -> Option<usize> {
    let words = Vec::from_iter(code.iter().map(|token| token.0));
    let alters = |&at: &usize| match (&words[..at], &words[at + 1..]) {
        ([.., "self", "."], ["=", ..]) | (_, ["=", "=", ..]) => false,
        ([.., "."], ["=", ..]) | (_, ["[", ..] | [".", "pop" | "remove" | "clear", ..]) => true,
        ([.., number, operator, _, "."], _) if is_number(number) && is_operator(operator) => true,
        (_, [operator, "=", number, ..] | [operator, number, ..]) if is_number(number) => {
            is_operator(operator)
        }
        _ => false,
    };
    let mut uses = (0..words.len()).filter(|&at| data.contains(words[at]));
    uses.find(alters).map(|at| code[at].1)
}

fn is_operator(token: &str) -> bool {
    ["+", "-", "*", "/", "%", "&", "|", "^"].contains(&token)
}

/// Whether this is a number other than zero.
fn is_number(token: &str) -> bool {
    token != "0" && token.starts_with(|c: char| c.is_ascii_digit())
}

fn is_variable(word: &str) -> bool {
    VARIABLE.iter().any(|form| word.eq_ignore_ascii_case(form))
}
