//! JSON, token by token.
//!
//! `serde_json` refuses real profiles. The runtime leaves the quotes and backslashes of a command
//! line unescaped, passes bytes through that are not UTF-8, and nests as deeply as its stacks.

use anyhow::{Result, anyhow};

use super::text::count;
use crate::io::limits;
use crate::profile::rounded::Rounded;

pub(super) struct Json<'a> {
    text: &'a [u8],
    at: usize,
}

impl<'a> Json<'a> {
    pub(super) fn new(text: &'a [u8]) -> Self {
        Json { text, at: 0 }
    }

    pub(super) fn error(&self, expected: &str) -> anyhow::Error {
        let line = 1 + memchr::memchr_iter(b'\n', &self.text[..self.at]).count();
        match self.at < self.text.len() {
            true => anyhow!("line {line}: expected {expected}"),
            false => anyhow!("it is cut short at line {line}"),
        }
    }

    /// The first byte of the next token. Commas are skipped like spaces.
    fn peek(&mut self) -> Option<u8> {
        self.take_while(|byte| byte.is_ascii_whitespace() || byte == b',');
        self.text.get(self.at).copied()
    }

    fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'a [u8] {
        let rest = &self.text[self.at..];
        let taken = rest.iter().take_while(|&&byte| wanted(byte)).count();
        self.at += taken;
        &rest[..taken]
    }

    pub(super) fn eat(&mut self, sign: u8) -> bool {
        let is_next = self.peek() == Some(sign);
        self.at += usize::from(is_next);
        is_next
    }

    pub(super) fn expect(&mut self, sign: u8) -> Result<()> {
        match self.eat(sign) {
            true => Ok(()),
            false => Err(self.error(&format!("`{}`", char::from(sign)))),
        }
    }

    /// The next key of an object, or `None` at its end.
    pub(super) fn key(&mut self) -> Result<Option<Vec<u8>>> {
        if self.eat(b'}') {
            return Ok(None);
        }
        let key = self.string()?;
        self.expect(b':')?;
        Ok(Some(key))
    }

    pub(super) fn list<T>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.expect(b'[')?;
        let mut items = Vec::new();
        while !self.eat(b']') {
            if items.len() >= limits::PROFILE_STACKS {
                return Err(self.error("a shorter list"));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn word(&mut self) -> &'a str {
        self.peek();
        let word = self.take_while(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte));
        str::from_utf8(word).unwrap_or_default()
    }

    pub(super) fn count(&mut self) -> Result<u64> {
        count(self.word()).ok_or_else(|| self.error("a whole number"))
    }

    pub(super) fn decimal(&mut self) -> Result<Rounded> {
        Rounded::parse(self.word()).ok_or_else(|| self.error("a decimal number"))
    }

    /// The rest of the line as one value, if the key `next` starts the following line. The runtime
    /// does not escape the quotes in a command line, so only this layout shows where one ends.
    pub(super) fn rest_of_line(&mut self, next: &str) -> Option<&'a [u8]> {
        self.peek();
        let rest = &self.text[self.at..];
        let starts_key = |pair: &[u8]| matches!(pair, [b'\n' | b'\r', b'"']);
        let end = 1 + rest.windows(2).position(starts_key)?;
        rest[end..].strip_prefix(format!("\"{next}\":").as_bytes())?;
        let value = rest[..end].trim_ascii_end().strip_suffix(b",")?;
        self.at += end;
        Some(value)
    }

    /// The strings of a list of arguments before the key `next`, joined by spaces.
    pub(super) fn arguments(&mut self, next: &str) -> Result<Vec<u8>> {
        let Some(list) = self.rest_of_line(next) else {
            return Ok(self.list(Json::string)?.join(&b' '));
        };
        let [b'[', inside @ .., b']'] = list else {
            return Err(self.error("a list on the line before"));
        };
        let mut line = Vec::new();
        for piece in inside.split(|&byte| byte == b'"') {
            // The space keeps a last backslash from escaping the quote.
            line.extend(Json::new(&[b"\"", piece, b" \""].concat()).string()?);
            line.pop();
        }
        Ok(line)
    }

    pub(super) fn string(&mut self) -> Result<Vec<u8>> {
        self.expect(b'"')?;
        let mut string = Vec::new();
        loop {
            string.extend(self.take_while(|byte| byte != b'"' && byte != b'\\'));
            let (length, byte) = match self.text[self.at..] {
                [] => return Err(self.error("the end of a string")),
                [b'"', ..] => {
                    self.at += 1;
                    return Ok(string);
                }
                [_, byte @ (b'"' | b'\\' | b'/'), ..] => (2, byte),
                [_, b'b', ..] => (2, 8),
                [_, b'f', ..] => (2, 12),
                [_, b'n', ..] => (2, b'\n'),
                [_, b'r', ..] => (2, b'\r'),
                [_, b't', ..] => (2, b'\t'),
                _ => {
                    let units: Vec<_> = std::iter::from_fn(|| self.code_unit()).collect();
                    if !units.is_empty() {
                        string.extend(String::from_utf16_lossy(&units).bytes());
                        continue;
                    }
                    (1, b'\\')
                }
            };
            self.at += length;
            string.push(byte);
        }
    }

    fn code_unit(&mut self) -> Option<u16> {
        let digits = self.text[self.at..].strip_prefix(b"\\u")?.get(..4)?;
        let unit = u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()?;
        self.at += 6;
        Some(unit)
    }

    /// Skips a value of any kind.
    pub(super) fn skip(&mut self) -> Result<()> {
        let mut depth = 0usize;
        loop {
            if self.peek() == Some(b'"') {
                self.string()?;
            } else if self.eat(b'[') || self.eat(b'{') {
                depth += 1;
            } else if depth > 0 && (self.eat(b']') || self.eat(b'}')) {
                depth -= 1;
            } else if !(depth > 0 && self.eat(b':')) && self.word().is_empty() {
                return Err(self.error("a value"));
            }
            if depth == 0 {
                return Ok(());
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Json;

    #[test]
    fn strings_are_read_as_the_runtime_and_other_tools_write_them() {
        let string = |text: &str| String::from_utf8(Json::new(text.as_bytes()).string().unwrap());
        assert_eq!(string(r#""main.\\ \"\n""#).unwrap(), "main.\\ \"\n");
        assert_eq!(
            string(r#""\u00e9\ud83e\udd80""#).unwrap(),
            "\u{e9}\u{1f980}"
        );
        assert_eq!(string(r#""src\Main.hs""#).unwrap(), "src\\Main.hs");
        assert!(serde_json::from_str::<String>(r#""src\Main.hs""#).is_err());
    }
}
