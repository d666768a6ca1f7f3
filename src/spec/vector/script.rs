//! The few words in which a vector's log is written. `conformance/vectors/README.md` lists them.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};

use super::build::{BlockTwist, Builder, Twist};
use super::sample::Fill;
use crate::spec::table::encode::{GLOBAL, Value};
use crate::spec::table::{Layout, Size, WireType};

/// Runs a script. One that has no `header` and no `bytes` at its start is framed for it.
pub(super) fn run(log: &mut Builder<'_>, script: &str) -> Result<()> {
    let lines = script
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with('#'));
    let frames_itself = lines.clone().any(|line| line == "header")
        || lines
            .clone()
            .next()
            .is_none_or(|line| line.starts_with("bytes"));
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
            let size = if others == "variable" {
                Size::Variable
            } else {
                Size::Fixed(others.parse()?)
            };
            let tag = first
                .parse()
                .or_else(|_| log.layout(first).map(|layout| layout.tag))?;
            log.declare(tag, size);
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
            let twist = BlockTwist {
                times: settings.number("@start")?.zip(settings.number("@end")?),
                size_error: settings.number("@size")?.unwrap_or(0),
            };
            settings.finish()?;
            log.open(
                if first == "global" {
                    GLOBAL
                } else {
                    first.parse()?
                },
                twist,
            )?;
        }
        "close" => log.close()?,
        "ordinary" => log.ordinary()?,
        "end" => log.end()?,
        "end-marker" => log.end_marker(),
        "bytes" => log
            .bytes
            .extend(Settings::parse(&format!("bytes={rest}"))?.bytes("bytes")?),
        "cut" | "keep" => {
            log.close()?;
            let count = rest.parse()?;
            log.bytes.truncate(if word == "keep" {
                count
            } else {
                log.bytes.len().saturating_sub(count)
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
            if !frames_itself && !log.in_block() {
                log.place(&layout)?;
            }
            self::event(log, layout, Settings::parse(rest)?)?;
        }
    }
    Ok(())
}

fn event(log: &mut Builder<'_>, mut layout: Layout<'_>, mut settings: Settings<'_>) -> Result<()> {
    layout
        .fields
        .truncate(settings.number("@fields")?.unwrap_or(usize::MAX));
    let mut values = log.values(&layout, Fill::Small);
    for (field, value) in layout.fields.iter().zip(&mut values) {
        let name = field.name;
        *value = match field.wire {
            _ if !settings.0.contains_key(name) => continue,
            WireType::Stack => Value::Stack(settings.list(name)?),
            WireType::Cstrs => Value::Texts(
                settings
                    .list::<String>(name)?
                    .into_iter()
                    .map(Into::into)
                    .collect(),
            ),
            wire if wire.width().is_some() => Value::Number(settings.number(name)?.unwrap_or(0)),
            _ => Value::Text(settings.bytes(name)?),
        };
    }
    let twist = Twist {
        time: settings.number("@time")?,
        surplus: settings.bytes("@surplus")?,
        length_error: settings.number("@length")?,
        short: settings.number("@short")?.unwrap_or(0),
    };
    log.event(&layout, values, twist);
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
            settings.insert(
                key,
                (value, repeat.strip_prefix('*').map_or(Ok(1), str::parse)?),
            );
            text = rest.trim_start();
        }
        Ok(Settings(settings))
    }

    fn number<T: std::str::FromStr>(&mut self, key: &str) -> Result<Option<T>> {
        let parse = |(text, _): (&str, _)| {
            text.parse()
                .ok()
                .with_context(|| format!("{key} is no number"))
        };
        self.0.remove(key).map(parse).transpose()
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
        let Some((text, repeat)) = self.0.remove(key) else {
            bail!("{key} is missing")
        };
        Ok(vec![serde_json::from_str::<Vec<T>>(text)?; repeat].concat())
    }

    fn finish(self) -> Result<()> {
        ensure!(self.0.is_empty(), "{:?} has no meaning here", self.0.keys());
        Ok(())
    }
}
