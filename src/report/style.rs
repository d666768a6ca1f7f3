//! The colours of all commands. Write them through `anstream`, which drops them off a terminal.

use annotate_snippets::renderer::{AnsiColor, Style};

use super::code::Severity;

pub(crate) const GOOD: Style = AnsiColor::Green.on_default().bold();
pub(crate) const WARNING: Style = AnsiColor::Yellow.on_default().bold();
pub(crate) const ERROR: Style = AnsiColor::BrightRed.on_default().bold();
pub(crate) const MARGIN: Style = AnsiColor::BrightBlue.on_default().bold();
pub(crate) const EMPHASIS: Style = Style::new().bold();

pub(crate) fn of(severity: Severity) -> Style {
    match severity {
        Severity::Note => GOOD,
        Severity::Warning => WARNING,
        Severity::Error => ERROR,
    }
}
