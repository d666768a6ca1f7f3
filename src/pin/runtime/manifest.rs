//! What the probe says that it passed to each writer. `probe.c` describes the lines.

use anyhow::{Context, Result};

use crate::io::escape::Quoted;
use crate::spec::table::WireType::{self, Cstr, Cstrs, Rest, Stack, U8, U16, U32, U64};

/// One call of a writer function, for one event.
#[derive(Clone)]
pub(super) struct Call {
    pub(super) event: String,
    pub(super) tag: u16,
    pub(super) function: String,
    /// False if this way of the runtime lacks the function, so that nothing was called.
    pub(super) made: bool,
    /// Each way in which each argument could be written.
    pub(super) sentinels: Vec<Sentinel>,
}

/// An argument as one wire type would have it. No other argument of the call has its value.
#[derive(Clone)]
pub(super) struct Sentinel {
    /// The field that is meant to get the argument.
    pub(super) field: String,
    pub(super) wire: WireType,
    pub(super) bytes: Vec<u8>,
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
    // C narrows an integer by dropping its high bytes.
    let number = |hex: &str, wire: WireType| {
        let bytes = u64::from_str_radix(hex, 16).ok()?.to_be_bytes();
        Some(bytes[8 - wire.width()?..].to_vec())
    };
    let terminated = |text: &&str| [text.as_bytes(), b"\0"].concat();
    let words: Vec<&str> = line.split('\t').collect();
    let forms = match &words[..] {
        [kind @ ("call" | "absent"), event, tag, function] => {
            calls.push(Call {
                event: event.to_string(),
                tag: tag.parse().ok()?,
                function: function.to_string(),
                made: *kind == "call",
                sentinels: Vec::new(),
            });
            return Some(());
        }
        ["number", _, hex] => {
            let form = |wire| Some((wire, number(hex, wire)?));
            Option::from_iter([U64, U32, U16, U8].map(form))?
        }
        ["text", _, text] => vec![(Rest, text.as_bytes().to_vec()), (Cstr, terminated(text))],
        ["texts", _, texts @ ..] => vec![(Cstrs, texts.iter().flat_map(terminated).collect())],
        ["stack", _, ids @ ..] => {
            let frames: Option<Vec<_>> = ids.iter().map(|id| number(id, U32)).collect();
            let depth = vec![u8::try_from(ids.len()).ok()?];
            vec![(Stack, [depth, frames?.concat()].concat())]
        }
        _ => return None,
    };
    for (wire, bytes) in forms {
        let field = words[1].to_owned();
        let sentinel = Sentinel { field, wire, bytes };
        calls.last_mut()?.sentinels.push(sentinel);
    }
    Some(())
}
