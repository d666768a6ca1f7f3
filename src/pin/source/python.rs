//! Reads the list of events in `rts/gen_event_types.py` as text. The script is never run.

use std::collections::BTreeMap;

use super::declarations::{Declaration, Declarations};
use super::events::Obstacle;
use super::generator;
use super::program::Program;
use super::tree::Span;
use crate::io::limits::SOURCE_NESTING;
use crate::spec::table::Size;

/// A word, a number, a string with its quotes or one other character, and its offset.
pub(super) type Token<'a> = (&'a str, usize);

pub(super) fn tokens(text: &str) -> Vec<Token<'_>> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '#' => rest.find('\n'),
            '"' | '\'' => string_length(rest),
            _ if is_word(first) => rest.find(|c| !is_word(c)),
            _ => Some(first.len_utf8()),
        };
        let (token, after) = rest.split_at(length.unwrap_or(rest.len()));
        if first != '#' {
            tokens.push((token, text.len() - rest.len()));
        }
        rest = after.trim_start();
    }
    tokens
}

fn string_length(text: &str) -> Option<usize> {
    let triple = ["'''", "\"\"\""]
        .into_iter()
        .find(|quotes| text.starts_with(quotes));
    let (bytes, quotes) = (text.as_bytes(), triple.unwrap_or(&text[..1]).as_bytes());
    let mut at = quotes.len();
    while !bytes.get(at..)?.starts_with(quotes) {
        at += if *bytes.get(at)? == b'\\' { 2 } else { 1 };
    }
    Some(at + quotes.len())
}

pub(super) fn unquoted(token: &str) -> Option<&str> {
    let quote = token
        .chars()
        .next()
        .filter(|first| matches!(first, '"' | '\''))?;
    Some(token.trim_matches(quote))
}

/// Finds every `EventType(tag, 'NAME', fields, 'description')` in the script, which is `file`.
pub(super) fn read(file: usize, text: &str, program: &Program) -> Declarations {
    let tokens = tokens(text);
    let mut types = BTreeMap::new();
    for window in tokens.windows(5) {
        if let [(name, _), ("=", _), ("FieldType", _), ("(", _), (c_type, _)] = *window {
            types.insert(
                name,
                unquoted(c_type).and_then(|c_type| program.size_of(c_type)),
            );
        }
    }

    let mut declarations = Declarations::default();
    declarations
        .obstacles
        .extend(generator::check(file, text, &tokens));
    for (index, window) in tokens.windows(2).enumerate() {
        let [("EventType", start), ("(", _)] = *window else {
            continue;
        };
        if index > 0 && tokens[index - 1].0 == "class" {
            continue;
        }
        let mut parser = Parser {
            tokens: &tokens[index + 2..],
            types: &types,
        };
        let end = text[start..]
            .find('\n')
            .map_or(text.len(), |length| start + length);
        let span = Span { file, start, end };
        match parser.event(span) {
            Some(declaration) => declarations.events.push(declaration),
            None => {
                (declarations.obstacles).push(Obstacle::at(span, "this is not a tag and a name"))
            }
        }
    }
    declarations
}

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
        self.tokens
            .first()
            .is_some_and(|(token, _)| *token == wanted)
            && self.next().is_some()
    }

    fn expect(&mut self, wanted: &str) -> Option<()> {
        self.eat(wanted).then_some(())
    }

    fn event(&mut self, span: Span) -> Option<Declaration> {
        let tag = self.next()?.parse().ok().filter(|&tag| tag != u16::MAX)?;
        self.expect(",")?;
        let name = unquoted(self.next()?)?.to_owned();
        self.expect(",")?;
        let size = match self.eat("VariableLength") {
            true => Some(Size::Variable),
            false => self
                .sum(0)
                .and_then(|bytes| u16::try_from(bytes).ok())
                .map(Size::from_wire),
        };
        let size = size.filter(|_| self.eat(","));
        Some(Declaration {
            name,
            tag,
            size: size.ok_or_else(|| Obstacle::at(span, "the size of these fields is not known")),
            description: self
                .next()
                .and_then(unquoted)
                .unwrap_or_default()
                .to_owned(),
            span,
        })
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
