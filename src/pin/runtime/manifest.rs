//! What the probe says that it passed to each writer. `probe.c` describes the lines.

use anyhow::{Context, Result};

use crate::io::escape::Quoted;

/// One call of a writer function, for one event.
#[derive(Clone)]
pub(super) struct Call {
    pub(super) event: String,
    pub(super) tag: u16,
    pub(super) function: String,
    /// False if this way of the runtime lacks the function, so that nothing was called.
    pub(super) made: bool,
    /// Each under the name of the field that is meant to have it.
    pub(super) arguments: Vec<(String, Sentinel)>,
}

/// The value of an argument, which no other argument of the call has.
#[derive(Clone)]
pub(super) enum Sentinel {
    Number(u64),
    Text(String),
    Texts(Vec<String>),
    Stack(Vec<u64>),
}

pub(super) fn parse(manifest: &str) -> Result<Vec<Call>> {
    let mut calls = Vec::new();
    for line in manifest.lines() {
        let quoted = Quoted(line.as_bytes());
        let stray = || format!("the probe printed the stray line {quoted}");
        add_line(&mut calls, line).with_context(stray)?;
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
    let call = calls.last_mut()?;
    call.arguments.push((words[1].to_owned(), sentinel));
    Some(())
}
