//! Vectors about how a log arrives: larger than a reader's buffer, or in pieces through a pipe.

use anyhow::Result;

use super::build::{Builder, Draft};
use super::sample::Fill;
use super::types::Vector;
use crate::spec::table::encode::Value;
use crate::spec::table::{Family, Table};

/// The size of the buffer that GHC has for each capability.
const BUFFER: usize = 2 << 20;

pub(super) fn all(table: &Table) -> Result<Vec<Vector>> {
    let mut writers = table.writers().to_vec();
    writers.retain(|&it| it.family() == Family::Ghc && table.layout("USER_MSG", it).is_some());
    let Some(&newest) = writers.last() else {
        return Ok(Vec::new());
    };
    // Blocks of about `size` bytes, in which every other event is a message of about `length`.
    let vector = |name: &str, blocks: u16, size: usize, length: usize, catches| {
        let mut log = Builder::new(table, newest);
        log.header();
        let data = log.bytes.len();
        for cap in 0..blocks {
            log.open(cap, None, 0)?;
            let end = log.bytes.len() + size;
            while log.bytes.len() + length + 64 < end {
                let mut message = Draft::new(table, log.layout("USER_MSG")?, Fill::Small);
                let text = format!("{:x<length$}", log.bytes.len());
                message.values = vec![Value::Text(text.into())];
                log.event(message);
                log.ordinary()?;
            }
        }
        log.end()?;
        let pauses = match name {
            "pieces/header" => Vec::from_iter((3..data).step_by(37)),
            "pieces/events" => Vec::from_iter(data..log.bytes.len()),
            _ => Vec::new(),
        };
        Ok(Vector {
            writers: writers.clone(),
            pauses,
            ..log.finish(name.into(), catches)
        })
    };
    let refill = "a reader that loses its place when it fills its buffer again";
    let whole = "a reader that stops after the first full buffer of the runtime";
    let block = "a reader with no room for a block that a tool has merged from several";
    let pieces = "a reader that takes a short read from a pipe for the end, or for a full one";
    [
        vector("large/many-events", 3, 50_000, 101, refill),
        vector("large/full-buffers", 2, BUFFER, 16_001, whole),
        vector("large/one-block", 1, BUFFER + 200_000, 16_001, block),
        vector("pieces/header", 1, 100, 5, pieces),
        vector("pieces/events", 2, 100, 5, pieces),
    ]
    .into_iter()
    .collect()
}
