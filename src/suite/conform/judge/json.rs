//! Reads the JSON that an implementation printed, in any of the spellings that it may use.

use std::io::Read;

use serde_json::{Deserializer, Value};

use crate::io::escape::shortened;
use crate::io::lines::as_utf8;
use crate::suite::conform::failure::{Failure, Symptom};
use crate::suite::conform::text::safe;

/// What `keep` makes of each object and its text.
pub(super) fn lines<T>(
    output: &[u8],
    mut keep: impl FnMut(Value, &[u8]) -> Option<T>,
) -> Result<Vec<T>, Failure> {
    let mut parse = || {
        let (mut text, mut lines, mut start) = (Vec::new(), Vec::new(), 0);
        (as_utf8(output).read_to_end(&mut text)).map_err(serde_json::Error::io)?;
        let mut objects = Deserializer::from_slice(&text).into_iter();
        while let Some(object) = objects.next().transpose()? {
            lines.extend(keep(
                Value::Object(object),
                &text[start..objects.byte_offset()],
            ));
            start = objects.byte_offset();
        }
        Ok(lines)
    };
    parse().map_err(|error: serde_json::Error| {
        let error = brief(&error);
        let message = format!("prints something other than JSON objects: {error}");
        Failure::new(Symptom::NotJson, message)
    })
}

/// Takes `5`, `5.0` or `"5"`.
pub(super) fn number(json: &Value) -> Option<u64> {
    let is_exact = |float: &f64| (0.0..2_f64.powi(53)).contains(float) && float.fract() == 0.0;
    let float = || Some(json.as_f64().filter(is_exact)? as u64);
    match json {
        Value::String(digits) => digits.parse().ok(),
        _ => json.as_u64().or_else(float),
    }
}

/// Takes `"21"`, `21` or `{"hex":"3231"}`.
pub(super) fn bytes(json: &Value) -> Option<Vec<u8>> {
    match json {
        Value::String(text) => Some(text.as_bytes().into()),
        Value::Number(number) => Some(number.to_string().into()),
        _ => hex::decode(json["hex"].as_str()?).ok(),
    }
}

/// The start of a value or a text from an implementation, safe for a terminal.
pub(super) fn brief(text: &impl ToString) -> String {
    safe(&shortened(&text.to_string(), 80)).to_string()
}
