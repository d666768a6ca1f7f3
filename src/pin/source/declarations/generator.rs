//! Checks that the code in `rts/gen_event_types.py` is the code that `event_list` assumes.
//!
//! That code turns the list of events into C. It is not interpreted but recognised, by a
//! fingerprint that leaves out comments, layout, the kind of quotes and the names of variables.

use std::rc::Rc;

use super::python::{Token, unquoted};
use crate::pin::source::span::{Obstacle, SourceFile, Span};

/// The generator of GHC 9.4 to 9.15. It gives each event its listed tag, and as its size the sum
/// of its fields' sizes, or 0xffff. Read a new generator before adding it here.
const KNOWN: [u64; 1] = [0xe5b5_64b0_7fb7_0c78];

/// Python's own words, which cannot be the names of variables.
const RESERVED: &str =
    "False None True and assert class def elif else for if in is lambda len not or print return";

/// A statement, or the head of a compound one.
struct Line<'a> {
    start: usize,
    indent: usize,
    /// Each token, and how many brackets are around it.
    tokens: Vec<(&'a str, usize)>,
}

pub(super) fn check(script: &Rc<SourceFile>, tokens: &[Token<'_>]) -> Option<Obstacle> {
    let mut code = lines(&script.text, tokens);
    code.retain(is_code);
    let span = Span::line_from(script, code.first()?.start);
    let hash = fingerprint(&code);
    let why = "the code that turns the list of events into C is not a known one";
    (!KNOWN.contains(&hash)).then(|| Obstacle::at(&span, format!("{why} ({hash:#x})")))
}

fn lines<'a>(text: &str, tokens: &[Token<'a>]) -> Vec<Line<'a>> {
    let mut lines: Vec<Line<'a>> = Vec::new();
    let (mut depth, mut previous_end) = (0_usize, 0);
    for &(token, start) in tokens {
        let line_break = text[previous_end..start].rsplit_once('\n');
        if lines.is_empty() || (depth == 0 && line_break.is_some()) {
            lines.push(Line {
                start,
                indent: line_break.map_or(0, |(_, blanks)| blanks.len()),
                tokens: Vec::new(),
            });
        }
        let line = &mut lines.last_mut().expect("one was pushed").tokens;
        if matches!(token, ")" | "]" | "}") {
            line.pop_if(|(last, _)| *last == ",");
            depth = depth.saturating_sub(1);
        }
        line.push((token, depth));
        depth += usize::from(matches!(token, "(" | "[" | "{"));
        previous_end = start + token.len();
    }
    lines
}

/// Whether a line is more than an import, a comment, a kind of field or the list of events.
fn is_code(line: &Line<'_>) -> bool {
    let words: Vec<_> = line.tokens.iter().map(|&(token, _)| token).collect();
    let is_entry = |&(token, depth): &(&str, usize)| {
        depth > 1 || matches!(token, "EventType" | "(" | ")" | ",")
    };
    match words[..] {
        ["import" | "from", ..] => words.contains(&";"),
        [_, "=", "FieldType", "(", _, ")"] => false,
        [_, "=", "[", "EventType", .., "]"] => {
            !line.tokens[3..words.len() - 1].iter().all(is_entry)
        }
        [docstring] => unquoted(docstring).is_none(),
        // A line of the comment at the top of the generated C.
        [_, "(", text, ")"] => {
            !unquoted(text).is_some_and(|text| text.starts_with(" * ") && !text.contains("*/"))
        }
        _ => true,
    }
}

/// The FNV-1a hash of the lines, with each definition's variables numbered as they appear.
fn fingerprint(lines: &[Line<'_>]) -> u64 {
    let (mut plain, mut names, mut indents) = (String::new(), Vec::new(), Vec::new());
    for line in lines {
        if line.indent == 0 {
            names.clear();
        }
        indents.retain(|&outer| outer < line.indent);
        indents.push(line.indent);
        plain += &format!("\n{}", indents.len());
        let mut previous = "";
        for &(token, _) in &line.tokens {
            let is_variable = token.starts_with(|c: char| c.is_alphabetic() || c == '_')
                && previous != "."
                && !RESERVED.split(' ').any(|word| word == token);
            if is_variable && !names.contains(&token) {
                names.push(token);
            }
            let number = names.iter().position(|name| *name == token);
            plain += &match (unquoted(token), number) {
                (Some(text), _) => format!(" '{text}'"),
                (None, Some(number)) if is_variable => format!(" ${number}"),
                _ => format!(" {token}"),
            };
            previous = token;
        }
    }
    plain.bytes().fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    })
}

#[cfg(test)]
mod tests {
    use super::super::python::tokens;
    use super::*;

    #[test]
    fn a_fingerprint_changes_with_the_meaning_only() {
        let of = |text: &str| fingerprint(&lines(text, &tokens(text)));
        let script =
            "def emit(all):\n  for one in all:\n    say('tag', one.n)\n    say('0xffff')\n";
        let restyled =
            "def put(xs): # all\n\tfor x in xs:\n\t\tsay(\n\"tag\",\nx.n,\n)\n\t\tsay('0xffff')";
        assert_eq!(of(script), of(restyled));
        for (from, to) in [
            ("ffff", "fffe"),
            (".n", ".n + 1"),
            (".n", ".size"),
            ("one.n", "all.n"),
            ("  say('0", "say('0"),
        ] {
            assert_ne!(of(script), of(&script.replace(from, to)), "{to}");
        }
    }
}
