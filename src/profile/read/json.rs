//! JSON, value by value.
//!
//! `serde_json` cannot take a profile whole. It nests as deeply as its stacks, and the runtime
//! writes some strings and numbers that are no JSON. Those are read too, and noted as faults.

use anyhow::{Context, Error, Result, anyhow, bail, ensure};
use memchr::memmem;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Deserializer;

use super::text::{Line, decimal_comma, stale_tail};
use crate::io::limits;
use crate::profile::comparison::Comparison;
use crate::profile::rounded::Rounded;
use crate::report::Code;

const CUT: &str = "the file is cut short";

pub(super) struct Json<'a> {
    text: &'a [u8],
    at: usize,
    /// A place at or before `at`, and its line.
    counted: (usize, u64),
    /// Why the text is no JSON, if it is not.
    invalidity: Option<Error>,
    /// The first of each kind.
    faults: Vec<Comparison>,
}

impl<'a> Json<'a> {
    /// Fails if the text is no JSON, unless it is laid out as by the runtime, which may be at fault.
    pub(super) fn new(text: &'a [u8]) -> Result<Self> {
        let lossy = String::from_utf8_lossy(text);
        let first = Deserializer::from_str(&lossy)
            .into_iter::<IgnoredAny>()
            .next();
        let invalidity = match first.and_then(Result::err) {
            Some(error) => Some(describe(&error)),
            None => str::from_utf8(text)
                .err()
                .map(|_| anyhow!("it is not UTF-8")),
        };
        let is_unedited = lossy
            .split(['\n', '\r'])
            .any(|line| line.starts_with("\"program\": \""));
        match invalidity {
            Some(error) if !is_unedited => Err(error),
            invalidity => Ok(Json {
                text,
                at: 0,
                counted: (0, 1),
                invalidity,
                faults: Vec::new(),
            }),
        }
    }

    /// Ends the reading, whose result was `read`, and adds the runtime's faults to that.
    pub(super) fn finish<T>(mut self, read: Result<T>) -> Result<(T, Vec<Comparison>)> {
        if let Some(error) = self.invalidity.take().filter(|_| self.faults.is_empty()) {
            return Err(error);
        }
        let read = read.with_context(|| Line(self.line()))?;
        if !self.text[self.at..].trim_ascii().is_empty() {
            self.take_while(|byte| byte.is_ascii_whitespace());
            let line = self.line();
            self.faults.push(stale_tail(line));
        }
        Ok((read, self.faults))
    }

    pub(super) fn line(&mut self) -> u64 {
        let (from, line) = self.counted;
        let breaks = memchr::memchr_iter(b'\n', &self.text[from..self.at]).count();
        self.counted = (self.at, line + breaks as u64);
        self.counted.1
    }

    fn note(&mut self, fault: impl FnOnce(u64) -> Comparison) {
        let fault = fault(self.line());
        if self.faults.iter().all(|known| known.code != fault.code) {
            self.faults.push(fault);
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
        ensure!(self.peek().is_some(), CUT);
        ensure!(self.eat(sign), "expected `{}`", char::from(sign));
        Ok(())
    }

    /// The next value, which an error calls `what`. The parser's own errors would quote the file.
    pub(super) fn value<T: DeserializeOwned>(&mut self, what: &str) -> Result<T> {
        self.peek();
        let mut values = Deserializer::from_slice(&self.text[self.at..]).into_iter();
        let value = values
            .next()
            .context(CUT)?
            .map_err(|error| match error.is_eof() {
                true => anyhow!(CUT),
                false => anyhow!("expected {what}"),
            })?;
        self.at += values.byte_offset();
        Ok(value)
    }

    /// The next key of an object, or `None` at its end.
    pub(super) fn key(&mut self) -> Result<Option<String>> {
        if self.eat(b'}') {
            return Ok(None);
        }
        let key = self.value("a key")?;
        self.expect(b':')?;
        Ok(Some(key))
    }

    pub(super) fn list<T>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.expect(b'[')?;
        let (mut items, limit) = (Vec::new(), limits::PROFILE_STACKS);
        while !self.eat(b']') {
            ensure!(items.len() < limit, "a list has more than {limit} items");
            items.push(item(self)?);
        }
        Ok(items)
    }

    pub(super) fn count(&mut self) -> Result<u64> {
        self.value("a whole number")
    }

    /// A time, which the runtime rounds to two decimals.
    pub(super) fn seconds(&mut self) -> Result<Rounded> {
        self.peek();
        let word = self.take_while(|byte| byte.is_ascii_digit() || b"+-.,eE".contains(&byte));
        let word = str::from_utf8(word)?.trim_end_matches(',');
        if word.contains(',') {
            self.note(decimal_comma);
        }
        let value = word
            .replace(',', ".")
            .parse()
            .ok()
            .filter(|value: &f64| value.abs() < 1e30);
        let (value, rounding) = (value.context("expected a number of seconds")?, 0.005);
        Ok(Rounded { value, rounding })
    }

    pub(super) fn skip(&mut self) -> Result<()> {
        self.value("a value").map(|IgnoredAny| ())
    }

    /// A string that the runtime writes before the key `next`.
    pub(super) fn string(&mut self, next: &str) -> Result<Vec<u8>> {
        match self.invalid(next)? {
            Some(string) => Ok(string),
            None => Ok(self.value::<String>("a string")?.into()),
        }
    }

    /// The strings of a list that the runtime writes before the key `next`, on one line: with their
    /// escapes undone, and as they stand. Before GHC 9.0, `C:\new` is a path and has no line break.
    pub(super) fn arguments(&mut self, next: &str) -> Result<[String; 2]> {
        self.peek();
        let start = self.at;
        let strings = match self.invalid(next)? {
            Some(strings) => String::from_utf8_lossy(&strings).into(),
            None => self
                .list(|json| json.value::<String>("a string"))?
                .join(" "),
        };
        let written = String::from_utf8_lossy(&self.text[start + 1..self.at]);
        let written = written.rsplit_once(']').unwrap_or_default().0;
        Ok([strings, written.into()])
    }

    /// If what comes before the key `next` is no JSON, takes it without its quotes or brackets.
    fn invalid(&mut self, next: &str) -> Result<Option<Vec<u8>>> {
        if self.invalidity.is_none() {
            return Ok(None);
        }
        self.peek();
        let rest = &self.text[self.at..];
        let end = memmem::find(rest, format!("\"{next}\": ").as_bytes()).context(CUT)?;
        let ([b'"', inside @ .., b'"', b','] | [b'[', inside @ .., b']', b',']) =
            rest[..end].trim_ascii_end()
        else {
            bail!("expected \"{next}\" after a string or a list");
        };
        let cause = match str::from_utf8(&rest[..inside.len() + 2]) {
            Ok(value) if serde_json::from_str::<IgnoredAny>(value).is_ok() => return Ok(None),
            Ok(_) => {
                "GHC wrote invalid JSON: a quote, backslash or control character is not escaped"
            }
            Err(_) => "GHC wrote invalid JSON: a string is not UTF-8",
        };
        self.note(|line| Comparison::fault(Code::INVALID_JSON, line, cause));
        self.at += end;
        Ok(Some(unescaped(inside).unwrap_or_else(|| inside.into())))
    }
}

/// Undoes the only two escapes of GHC 9.0 to 9.8. Any other backslash shows that the string is an
/// argument or a path of an older GHC, which has none.
fn unescaped(string: &[u8]) -> Option<Vec<u8>> {
    let (mut bytes, mut plain) = (string.iter(), Vec::new());
    while let Some(&byte) = bytes.next() {
        plain.push(match (byte == b'\\').then(|| bytes.next()) {
            None | Some(Some(b'\\')) => byte,
            Some(Some(b'n')) => b'\n',
            Some(_) => return None,
        });
    }
    Some(plain)
}

fn describe(error: &serde_json::Error) -> Error {
    let cause = match error.is_eof() {
        true => anyhow!(CUT),
        false => anyhow!("this is no JSON, and not by a known fault of GHC: {error}"),
    };
    cause.context(Line(error.line() as u64))
}
