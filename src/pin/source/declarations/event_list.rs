//! Reads the list of events in `rts/gen_event_types.py` as text. The script is never run.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::generator;
use super::python::{Token, tokens, unquoted};
use crate::io::limits::SOURCE_NESTING;
use crate::pin::source::program::{Declaration, Program};
use crate::pin::source::span::{Obstacle, SourceFile, Span};
use crate::spec::table::Size;

/// Finds every `EventType(tag, 'NAME', fields, 'description')` in the script.
pub(super) fn read(
    script: &Rc<SourceFile>,
    program: &Program,
    obstacles: &mut Vec<Obstacle>,
) -> Vec<Declaration> {
    let all = tokens(&script.text);
    let mut types = BTreeMap::new();
    for window in all.windows(5) {
        if let [(name, _), ("=", _), ("FieldType", _), ("(", _), (c_type, _)] = *window {
            types.insert(name, unquoted(c_type).and_then(|t| program.size_of(t)));
        }
    }

    let mut found = Vec::new();
    obstacles.extend(generator::check(script, &all));
    for (index, window) in all.windows(2).enumerate() {
        if let [("EventType", start), ("(", _)] = *window
            && !matches!(all[..index], [.., ("class", _)])
        {
            let (tokens, types) = (&all[index + 2..], &types);
            let span = Span::line_from(script, start);
            let unreadable = Obstacle::at(&span, "this is not a tag and a name");
            match (Parser { tokens, types }).event(span) {
                Some(declaration) => found.push(declaration),
                None => obstacles.push(unreadable),
            }
        }
    }
    found
}

/// Reads the arguments of one `EventType`.
struct Parser<'a> {
    tokens: &'a [Token<'a>],
    /// The size of each kind of field.
    types: &'a BTreeMap<&'a str, Option<i64>>,
}

impl<'a> Parser<'a> {
    fn next(&mut self) -> Option<&'a str> {
        self.tokens.split_off_first().map(|(token, _)| *token)
    }

    fn eat(&mut self, wanted: &str) -> bool {
        matches!(self.tokens, [(token, _), ..] if *token == wanted) && self.next().is_some()
    }

    /// Skips the keyword of the next argument, if it has one.
    fn at(&mut self, keyword: &str) -> &mut Self {
        if matches!(self.tokens, [(word, _), ("=", _), ..] if *word == keyword) {
            self.tokens = &self.tokens[2..];
        }
        self
    }

    /// An argument of one token, and the comma after it.
    fn argument(&mut self, keyword: &str) -> Option<&'a str> {
        self.at(keyword).next().filter(|_| self.eat(","))
    }

    fn event(&mut self, span: Span) -> Option<Declaration> {
        let tag = self
            .argument("n")?
            .parse()
            .ok()
            .filter(|&n| n != u16::MAX)?;
        let name = unquoted(self.argument("name")?)?.to_owned();
        let size = self.at("fields").size().filter(|_| self.eat(","));
        let description = self.at("description").next().and_then(unquoted);
        Some(Declaration {
            name,
            tag,
            size: size.ok_or_else(|| Obstacle::at(&span, "the size of these fields is not known")),
            description: description.unwrap_or_default().into(),
            span,
        })
    }

    fn size(&mut self) -> Option<Size> {
        match self.eat("VariableLength") {
            true => Some(Size::Variable),
            false => self.sum(0)?.try_into().ok().map(Size::from_wire),
        }
    }

    /// The bytes of `[A, B] + 3*[C]`. Lists add and multiply as their sizes do.
    fn sum(&mut self, depth: usize) -> Option<i64> {
        let mut total = 0_i64;
        loop {
            let mut product = self.factor(depth)?;
            while self.eat("*") {
                product = product.checked_mul(self.factor(depth)?)?;
            }
            total = total.checked_add(product)?;
            if !self.eat("+") {
                return Some(total);
            }
        }
    }

    fn factor(&mut self, depth: usize) -> Option<i64> {
        match self.next()? {
            "(" if depth < SOURCE_NESTING => self.sum(depth + 1).filter(|_| self.eat(")")),
            "[" => {
                let mut total = 0;
                while !self.eat("]") {
                    total += (*self.types.get(self.next()?)?)?;
                    self.eat(",");
                }
                Some(total)
            }
            number => number.parse().ok(),
        }
    }
}
