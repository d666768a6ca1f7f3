//! What `evlog redact` prints.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::{Value, json};

use super::Redacted;
use crate::io::input::display_name;
use crate::io::words::counted;
use crate::report::forms::Report;
use crate::report::style::WARNING;
use crate::tools::rewritten::Rewritten;

impl Report for Rewritten<'_, Redacted> {
    fn passed(&self) -> bool {
        true
    }

    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let (redacted, output) = (&self.result, display_name(self.output));
        let names = || (redacted.masked.keys()).map(|(event, field)| format!("{event}.{field}"));
        let width = names().map(|name| name.len()).max().unwrap_or(0);
        let which = if width > 0 {
            "these fields"
        } else {
            "no field"
        };
        writeln!(out, "wrote {output}, with {which} masked")?;
        for (name, &(values, bytes)) in names().zip(redacted.masked.values()) {
            let (values, bytes) = (counted(values, "value"), counted(bytes, "byte"));
            writeln!(out, "  {name:width$}  {values}, {bytes}")?;
        }
        if let count @ 1.. = redacted.masked_in_damage {
            write!(out, "and {} ", counted(count, "more byte"))?;
            writeln!(out, "in damaged stretches, or in numbers that may be text")?;
        }
        let mut warn = |warning: &str| writeln!(out, "{WARNING}warning{WARNING:#}: {warning}");
        if let Some(fault) = redacted.faults.iter().next() {
            let (offset, cause, code) = (fault.offset(), fault.message(), fault.code());
            warn(&format!(
                "the log is damaged at offset {offset}: {cause} [{code}]"
            ))?;
        }
        if redacted.faults_changed {
            warn("masking has changed the errors that `evlog check` finds")?;
        }
        Ok(())
    }

    fn json(&self) -> impl Serialize {
        let redacted = &self.result;
        let masked = redacted.masked.iter().map(|((event, field), (count, bytes))| {
            json!({ "event": event, "field": field, "count": count, "bytes": bytes })
        });
        let errors = redacted.faults.iter().map(|fault| fault.code().as_str());
        json!({
            "file": self.file.to_string_lossy(),
            "masked": masked.collect::<Value>(),
            "bytes_masked_in_damage": redacted.masked_in_damage,
            "errors": errors.collect::<Value>(),
            "errors_changed": redacted.faults_changed,
        })
    }
}
