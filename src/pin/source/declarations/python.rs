//! Splits Python into tokens.

use regex::Regex;

/// A word, a number, a string with its quotes or one other character, and its offset.
pub(super) type Token<'a> = (&'a str, usize);

/// A comment, a string in any of four kinds of quotes, a word or a symbol.
const TOKEN: &str = r#"(?sx) \#[^\n]*
    | ''' (\\.|.)*? ('''|\z) | ' (\\.|.)*? ('|\z)
    | """ (\\.|.)*? ("""|\z) | " (\\.|.)*? ("|\z)
    | \w+ | \S"#;

/// The tokens of `text`, without its comments.
pub(super) fn tokens(text: &str) -> Vec<Token<'_>> {
    let token = Regex::new(TOKEN).expect("the pattern is valid");
    let all = token.find_iter(text).map(|t| (t.as_str(), t.start()));
    all.filter(|(token, _)| !token.starts_with('#')).collect()
}

/// The text of a token, if it is a string.
pub(super) fn unquoted(token: &str) -> Option<&str> {
    let quote = token.chars().next()?;
    matches!(quote, '"' | '\'').then(|| token.trim_matches(quote))
}
