//! Writes records in the version of their header, or in another.

use std::collections::BTreeMap;

use super::record::{Layout, Padding, Record, Version};
use super::write::write;
use crate::io::escape::Quoted;
use crate::io::words::counted;

/// Writes one profile's records in the version `target`, if there is one, and keeps track of what that loses.
pub(crate) struct Converter {
    target: Option<Version>,
    /// For each file name that is left out: the first call site that has it, and how many do.
    lost: BTreeMap<Vec<u8>, (u64, u64)>,
}

/// Bytes that could not be decoded would be wrong in any other version.
#[derive(Debug)]
pub(crate) struct Unconvertible;

impl Converter {
    pub(crate) fn new(target: Option<Version>) -> Converter {
        Converter {
            target,
            lost: BTreeMap::new(),
        }
    }

    /// Appends a record that was read with the layout `source`, which only undecodable bytes lack.
    pub(crate) fn write(
        &mut self,
        out: &mut Vec<u8>,
        source: Option<Layout>,
        record: &Record<'_>,
        mut padding: &[Padding],
    ) -> Result<(), Unconvertible> {
        let Some(source) = source else {
            return match (record, self.target) {
                (Record::Undecodable(bytes), None) => {
                    out.extend_from_slice(bytes);
                    Ok(())
                }
                _ => Err(Unconvertible),
            };
        };
        let version = self.target.unwrap_or(source.version);
        match record {
            _ if source.version == version => {}
            Record::Undecodable(_) => return Err(Unconvertible),
            Record::Css(css) => {
                // The name's length is one of the numbers by which padding is placed.
                padding = &[];
                if !css.file.is_empty() {
                    self.lost.entry(css.file.to_vec()).or_insert((css.id, 0)).1 += 1;
                }
            }
            _ => {}
        }
        write(out, Layout { version, ..source }, record, padding);
        Ok(())
    }

    /// A warning for each file name that was left out.
    pub(crate) fn losses(&self) -> impl Iterator<Item = String> {
        self.lost.iter().map(|(name, &(first, count))| {
            let others = match count - 1 {
                0 => String::new(),
                others => format!(" and {}", counted(others, "more call site")),
            };
            format!(
                "version 8 loses the file name {} of css{first}{others}",
                Quoted(name)
            )
        })
    }
}
