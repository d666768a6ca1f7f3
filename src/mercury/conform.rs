//! Holds the codec against the table.

use serde_json::Value;

use super::{FORMAT, decode, encode};
use crate::spec::deep::{Dialect, Table};
use crate::tools::jsonl::source::Source;
use crate::tools::jsonl::write::version_line;

/// Decodes and encodes every variant of every layout, with a different sentinel in each field.
pub(crate) fn hold(table: &Table, dialect: Dialect<'_>) -> Result<(), String> {
    let records = table.sentinels(dialect);
    let bytes = table
        .encode(&records)
        .ok_or("the table cannot encode its own sentinels")?;

    let mut text = Vec::new();
    decode(&bytes, &mut text).map_err(|error| error.to_string())?;
    let mut decoded = serde_json::Deserializer::from_slice(&text)
        .into_iter::<Value>()
        .skip(1);
    for expected in &records {
        let found = decoded.next().and_then(Result::ok).unwrap_or_default();
        let mut fields = expected.as_object().into_iter().flatten();
        if let Some((key, value)) = fields.find(|&(key, value)| found[key] != *value) {
            let record = &expected["record"];
            return Err(format!(
                "in {record}, `{key}` is decoded as {}, not {value}",
                found[key]
            ));
        }
    }

    text.clear();
    version_line(&mut text, FORMAT);
    text.extend(
        records
            .iter()
            .flat_map(|record| format!("{record}\n").into_bytes()),
    );
    match Source::new(&text[..]).and_then(|source| encode(source, None)) {
        Ok(encoded) if encoded.bytes == bytes => Ok(()),
        Ok(_) => Err("the encoder's bytes are not the table's".into()),
        Err(error) => Err(format!("the encoder refuses the table's fields: {error:?}")),
    }
}
