//! Logs that real runtimes wrote, read by the table alone.

use anyhow::{Context, Error, Result, ensure};

use super::build::{Builder, Draft};
use super::sample::Fill;
use super::types::{Validity, Vector};
use crate::io::cursor::Cursor;
use crate::spec::table::encode::{self, END_MARKER, Value};
use crate::spec::table::{BLOCK_MARKER, Size, Table, WireType};

macro_rules! corpus {
    ($($name:literal),*) => {
        &[$(($name, include_bytes!(concat!("../../../corpus/", $name, ".eventlog")))),*]
    };
}

/// By their path in `corpus/`, which starts with their writer.
const LOGS: &[(&str, &[u8])] = corpus!(
    "ghc-8.2.2/probe-prof",
    "ghc-8.8.4/probe-threaded",
    "ghc-8.10.7/restart-second",
    "ghc-9.0.2/probe-prof",
    "ghc-9.6.6/sched",
    "ghc-9.6.6/user-raw",
    "ghc-9.6.6/heap-hi",
    "ghc-9.10.3/probe-prof",
    "ghc-9.10.3/ticky"
);

pub(super) fn all() -> Result<Vec<Vector>> {
    let vector = |&(path, bytes)| read(path, bytes).context(path);
    LOGS.iter().map(vector).collect()
}

/// Builds the log again from what the table reads in it, which must give the same bytes.
fn read(path: &str, bytes: &[u8]) -> Result<Vector> {
    let (writer, _) = path.split_once('/').context("no writer")?;
    let mut log = Builder::new(Table::builtin(), writer.parse().map_err(Error::msg)?);
    let header = encode::header(&log.layouts);
    let mut block_end = 0;
    while let Some(rest @ [_, ..]) = bytes.get(log.bytes.len()..) {
        let offset = log.bytes.len();
        if rest.starts_with(&header) {
            log.header();
        } else if rest.starts_with(&END_MARKER) {
            log.end_marker();
        } else {
            let size = event(&mut log, rest).with_context(|| format!("no event at {offset}"))?;
            block_end = size.map_or(block_end, |size| offset + size);
        }
        if log.bytes.len() == block_end {
            log.close()?;
        }
    }
    ensure!(log.bytes == bytes, "the table gives other bytes");
    let (group, catches) = match path.contains("/probe") {
        true => (
            "probe",
            "a reader that fails on what this runtime wrote for a probe's sentinels",
        ),
        false => (
            "real",
            "a reader that fails on what this runtime really wrote",
        ),
    };
    let mut vector = log.finish(format!("{group}/{path}"), catches);
    if !bytes.starts_with(&header) {
        vector.validity = Validity::Either;
    }
    Ok(vector)
}

/// Adds the event that `bytes` start with. If it opens a block, returns the block's size.
fn event(log: &mut Builder<'_>, bytes: &[u8]) -> Option<Option<usize>> {
    let mut cursor = Cursor::new(bytes);
    let layout = log.layout(&cursor.u16()?.to_string()).ok()?;
    let time = cursor.u64()?;
    let size = match layout.size {
        Size::Fixed(size) => size,
        Size::Variable => cursor.u16()?.checked_add_signed(-layout.length_excess)?,
    };
    let mut payload = Cursor::new(cursor.bytes(size.into())?);
    if layout.name == BLOCK_MARKER {
        let (size, end, cap) = (payload.u32()?, payload.u64()?, payload.u16()?);
        log.open(cap, Some((time, end)), 0).ok()?;
        return Some(Some(size as usize));
    }
    let mut draft = Draft::new(log.table, layout, Fill::Zeros);
    draft.time = Some(time);
    for (field, value) in draft.layout.fields.iter().zip(&mut draft.values) {
        *value = read_value(field.wire, &mut payload)?;
    }
    log.event(draft);
    Some(None)
}

fn read_value(wire: WireType, payload: &mut Cursor<'_>) -> Option<Value> {
    Some(match wire {
        WireType::Cstr => Value::Text(payload.terminated()?.into()),
        WireType::Rest => Value::Text(payload.rest().into()),
        WireType::Cstrs => {
            Value::Texts(std::iter::from_fn(|| payload.terminated().map(Vec::from)).collect())
        }
        WireType::Stack => {
            let frames = (0..payload.u8()?).map(|_| payload.u32());
            Value::Stack(frames.collect::<Option<_>>()?)
        }
        _ => {
            let bytes = payload.bytes(wire.width()?)?.iter();
            Value::Number(bytes.fold(0, |number, &byte| number << 8 | u64::from(byte)))
        }
    })
}
