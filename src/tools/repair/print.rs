//! What `evlog repair` prints.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::{Value, json};

use super::changes::Repaired;
use crate::io::input::display_name;
use crate::io::words::{counted, grouped};
use crate::report::forms::Report;
use crate::report::style::EMPHASIS;
use crate::tools::rewritten::Rewritten;

impl Report for Rewritten<'_, Repaired> {
    fn passed(&self) -> bool {
        true
    }

    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let (repaired, output) = (&self.result, display_name(self.output));
        for change in repaired.changes() {
            let fault = change.finding();
            let (offset, cause, code) = (fault.offset(), fault.message(), fault.code());
            writeln!(out, "offset {offset}: {cause} [{code}]")?;
            write!(out, "    {EMPHASIS}{}{EMPHASIS:#}", change.action())?;
            if fault.count() > 1 {
                write!(out, " ({} times)", grouped(fault.count()))?;
            }
            writeln!(out)?;
        }
        if let count @ 1.. = repaired.unlisted_changes {
            writeln!(out, "and {}", counted(count, "more change"))?;
        }
        let events = counted(repaired.events, "event");
        if repaired.is_unchanged() {
            write!(out, "{} has nothing to mend: ", display_name(self.file))?;
            write!(out, "wrote its {events} to {output} unchanged")?;
        } else {
            let (lost, read) = (repaired.bytes_lost, repaired.bytes_read);
            let share = 100.0 * lost as f64 / read.max(1) as f64;
            let (lost, read) = (grouped(lost), counted(read, "byte"));
            write!(out, "wrote {events} to {output}; ")?;
            write!(out, "lost {lost} of {read} ({share:.2}%)")?;
        }
        if repaired.was_cut {
            write!(out, ", and whatever came after the cut")?;
        }
        if let logs @ 2.. = repaired.logs {
            write!(out, "\nit holds {logs} logs one after another, ")?;
            write!(out, "and most tools read only the first")?;
        }
        writeln!(out)
    }

    fn json(&self) -> impl Serialize {
        let repaired = &self.result;
        let changes = repaired.changes().iter().map(|change| {
            let fault = change.finding();
            json!({
                "code": fault.code().as_str(),
                "offset": fault.offset(),
                "count": fault.count(),
                "message": fault.message(),
                "action": change.action(),
                "bytes_lost": change.bytes_lost(),
            })
        });
        json!({
            "file": self.file.to_string_lossy(),
            "events": repaired.events,
            "logs": repaired.logs,
            "was_cut": repaired.was_cut,
            "bytes_read": repaired.bytes_read,
            "bytes_lost": repaired.bytes_lost,
            "bytes_written": repaired.bytes_written,
            "changes": changes.collect::<Value>(),
            "unlisted_changes": repaired.unlisted_changes,
        })
    }
}
