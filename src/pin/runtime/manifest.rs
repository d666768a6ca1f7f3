//! What the probe says that it passed to each writer. `probe.c` describes the lines.

use anyhow::{Context, Result};

use crate::io::escape::Quoted;

/// One call of a writer function, for one event.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Call {
    pub(super) event: String,
    pub(super) tag: u16,
    pub(super) function: String,
    /// False if this way of the runtime lacks the function, so that nothing was called.
    pub(super) made: bool,
    pub(super) arguments: Vec<Argument>,
}

/// A sentinel, under the name of the field that is meant to hold it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Argument {
    pub(super) field: String,
    pub(super) sentinel: Sentinel,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Sentinel {
    Number(u64),
    Text(String),
    Texts(Vec<String>),
    Stack(Vec<u64>),
}

pub(super) fn parse(manifest: &str) -> Result<Vec<Call>> {
    let mut calls = Vec::new();
    for line in manifest.lines() {
        add_line(&mut calls, line).with_context(|| {
            format!(
                "the probe printed the stray line {}",
                Quoted(line.as_bytes())
            )
        })?;
    }
    Ok(calls)
}

fn add_line(calls: &mut Vec<Call>, line: &str) -> Option<()> {
    let hex = |word: &&str| u64::from_str_radix(word, 16).ok();
    let words: Vec<&str> = line.split('\t').collect();
    let sentinel = match &words[..] {
        [kind @ ("call" | "absent"), event, tag, function] => {
            calls.push(Call {
                event: event.to_string(),
                tag: tag.parse().ok()?,
                function: function.to_string(),
                made: *kind == "call",
                arguments: Vec::new(),
            });
            return Some(());
        }
        ["number", _, number] => Sentinel::Number(hex(number)?),
        ["text", _, text] => Sentinel::Text(text.to_string()),
        ["texts", _, texts @ ..] => Sentinel::Texts(texts.iter().map(|t| t.to_string()).collect()),
        ["stack", _, ids @ ..] => Sentinel::Stack(ids.iter().map(hex).collect::<Option<_>>()?),
        _ => return None,
    };
    let field = words[1].to_owned();
    calls
        .last_mut()?
        .arguments
        .push(Argument { field, sentinel });
    Some(())
}
