//! Compares the codec with the table.

use serde_json::Value;

use super::jsonl::{decode, encode};
use crate::spec::deep::{Dialect, Table};
use crate::tools::jsonl::source::Source;

/// Decodes and encodes every variant of every layout, with a different value in each field.
pub(crate) fn compare(table: &Table, dialect: Dialect<'_>) -> Result<(), String> {
    let records = table.sentinels(dialect);
    let bytes = table.encode(&records);
    let bytes = bytes.ok_or("the table cannot encode its own sentinels")?;

    let mut text = Vec::new();
    decode(&bytes, &mut text).map_err(|error| error.to_string())?;
    let lines = serde_json::Deserializer::from_slice(&text).into_iter::<Value>();
    let mut decoded = lines.skip(1);
    for expected in &records {
        let line = decoded.next().and_then(Result::ok).unwrap_or_default();
        let mut fields = expected.as_object().into_iter().flatten();
        if let Some((key, value)) = fields.find(|&(key, value)| line[key] != *value) {
            let (record, found) = (&expected["record"], &line[key]);
            let message = format!("in {record}, `{key}` is decoded as {found}, not {value}");
            return Err(message);
        }
    }

    let text: String = records.iter().map(|line| format!("{line}\n")).collect();
    match Source::new(text.as_bytes()).and_then(|source| encode(source, None)) {
        Ok(encoded) if encoded.bytes == bytes => Ok(()),
        Ok(_) => Err("the encoder's bytes are not the table's".into()),
        Err(error) => Err(format!("the encoder refuses the table's fields: {error:?}")),
    }
}
