//! Runs the steps in the `log` of a written vector. `conformance/vectors/README.md` lists them.

use std::collections::BTreeMap;

use anyhow::{Context, Result, anyhow, ensure};

use super::build::{Builder, Draft};
use super::sample::Fill;
use crate::spec::table::encode::{GLOBAL, Value};
use crate::spec::table::{Layout, Size, WireType};

/// Adds a header and an end, unless the script has a `header` step or starts with `bytes`.
pub(super) fn run(log: &mut Builder<'_>, script: &str) -> Result<()> {
    let mut lines: Vec<_> = script.lines().map(str::trim).collect();
    lines.retain(|line| !line.is_empty() && !line.starts_with('#'));
    let frames_itself =
        lines.contains(&"header") || lines.first().is_none_or(|line| line.starts_with("bytes"));
    for line in lines {
        let (word, rest) = line.split_once(' ').unwrap_or((line, ""));
        let is_declaration = matches!(word, "declare" | "undeclare" | "describe");
        if !frames_itself && !is_declaration && log.bytes.is_empty() {
            log.header();
        }
        step(log, word, rest, frames_itself).with_context(|| format!("in `{line}`"))?;
    }
    if !frames_itself {
        log.ordinary()?;
        log.end()?;
    }
    log.close()
}

fn step(log: &mut Builder<'_>, word: &str, rest: &str, frames_itself: bool) -> Result<()> {
    let (first, others) = rest.split_once(' ').unwrap_or((rest, ""));
    match word {
        "declare" => {
            let size = match others {
                "variable" => Size::Variable,
                bytes => Size::Fixed(bytes.parse()?),
            };
            let named = |_| log.layout(first).map(|layout| layout.tag);
            log.declare(first.parse().or_else(named)?, size);
        }
        "undeclare" => {
            let tag = log.layout(first)?.tag;
            log.layouts.retain(|layout| layout.tag != tag);
        }
        "describe" => {
            let tag = log.layout(first)?.tag;
            let mut settings = Settings::parse(others)?;
            for layout in log.layouts.iter_mut().filter(|layout| layout.tag == tag) {
                // The table lends its text, and a script's has to live as long.
                layout.description = String::from_utf8(settings.bytes("description")?)?.leak();
                layout.extra_info = settings.bytes("extension")?.leak();
            }
            settings.finish()?;
        }
        "header" => log.header(),
        "block" => {
            let mut settings = Settings::parse(others)?;
            let cap = match first {
                "global" => GLOBAL,
                number => number.parse()?,
            };
            let times = settings.number("@start")?.zip(settings.number("@end")?);
            log.open(cap, times, settings.number("@size")?.unwrap_or(0))?;
            settings.finish()?;
        }
        "close" => log.close()?,
        "ordinary" => log.ordinary()?,
        "end" => log.end()?,
        "end-marker" => log.end_marker(),
        "bytes" => {
            let bytes = Settings::parse(&format!("bytes={rest}"))?.bytes("bytes")?;
            log.bytes.extend(bytes);
        }
        "cut" | "keep" => {
            log.close()?;
            log.bytes.truncate(match word {
                "keep" => rest.parse()?,
                _ => log.bytes.len().saturating_sub(rest.parse()?),
            });
        }
        "replace" => {
            log.close()?;
            let mut settings = Settings::parse(rest)?;
            let (old, new) = (settings.bytes("old")?, settings.bytes("new")?);
            settings.finish()?;
            let place =
                memchr::memmem::find(&log.bytes, &old).context("the log lacks these bytes")?;
            log.bytes.splice(place..place + old.len(), new);
        }
        event => {
            let layout = log.layout(event)?;
            if !frames_itself && log.cap().is_none() {
                log.open_for(&layout)?;
            }
            self::event(log, layout, Settings::parse(rest)?)?;
        }
    }
    Ok(())
}

fn event(log: &mut Builder<'_>, mut layout: Layout<'_>, mut settings: Settings<'_>) -> Result<()> {
    if let Some(count) = settings.number("@fields")? {
        layout.fields.truncate(count);
    }
    let mut draft = Draft::new(log.table, layout, Fill::Small);
    for (field, value) in draft.layout.fields.iter().zip(&mut draft.values) {
        let name = field.name;
        *value = match field.wire {
            _ if !settings.0.contains_key(name) => continue,
            WireType::Stack => Value::Stack(settings.list(name)?),
            WireType::Cstrs => {
                let texts = settings.list(name)?.into_iter();
                Value::Texts(texts.map(String::into_bytes).collect())
            }
            wire if wire.width().is_some() => Value::Number(settings.number(name)?.unwrap_or(0)),
            _ => Value::Text(settings.bytes(name)?),
        };
    }
    draft.time = settings.number("@time")?;
    draft.surplus = settings.bytes("@surplus")?;
    draft.length_error = settings.number("@length")?.unwrap_or(draft.length_error);
    draft.short = settings.number("@short")?.unwrap_or(0);
    log.event(draft);
    settings.finish()
}

/// The `key=value` pairs of a line, each value with how often it is repeated.
struct Settings<'s>(BTreeMap<&'s str, (&'s str, usize)>);

impl<'s> Settings<'s> {
    fn parse(mut text: &'s str) -> Result<Self> {
        let mut settings = BTreeMap::new();
        while !text.is_empty() {
            let (key, rest) = text.split_once('=').context("expected key=value")?;
            let length = match rest.chars().next() {
                Some('<') => rest.find('>').context("expected >")? + 1,
                Some('"' | '[') => {
                    let mut values =
                        serde_json::Deserializer::from_str(rest).into_iter::<serde_json::Value>();
                    values.next().transpose()?;
                    values.byte_offset()
                }
                _ => rest.find(' ').unwrap_or(rest.len()),
            };
            let (value, rest) = rest.split_at(length);
            let (repeat, rest) = rest.split_once(' ').unwrap_or((rest, ""));
            let repeat = repeat.strip_prefix('*').map_or(Ok(1), str::parse)?;
            settings.insert(key, (value, repeat));
            text = rest.trim_start();
        }
        Ok(Settings(settings))
    }

    fn number<T: std::str::FromStr>(&mut self, key: &str) -> Result<Option<T>> {
        let number = self.0.remove(key).map(|(text, _)| text.parse()).transpose();
        number.map_err(|_| anyhow!("{key} is no number"))
    }

    /// A JSON string, or hex digits in angle brackets. Nothing if the key is absent.
    fn bytes(&mut self, key: &str) -> Result<Vec<u8>> {
        let Some((text, repeat)) = self.0.remove(key) else {
            return Ok(Vec::new());
        };
        let bytes = match text.strip_prefix('<') {
            Some(digits) => hex::decode(digits.replace([' ', '>'], ""))?,
            None => serde_json::from_str::<String>(text)?.into(),
        };
        Ok(bytes.repeat(repeat))
    }

    fn list<T: serde::de::DeserializeOwned + Clone>(&mut self, key: &str) -> Result<Vec<T>> {
        let (text, repeat) = self.0.remove(key).context("a list is missing")?;
        Ok(vec![serde_json::from_str::<Vec<T>>(text)?; repeat].concat())
    }

    fn finish(self) -> Result<()> {
        ensure!(self.0.is_empty(), "{:?} has no meaning here", self.0.keys());
        Ok(())
    }
}
