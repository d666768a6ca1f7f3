//! Sets the bytes of a log beside what they mean, and beside the C that wrote them.

mod sections;
mod source;

use std::collections::VecDeque;
use std::fmt::Write;
use std::io::Read;

use anyhow::{Result, bail};

use self::source::Sources;
use crate::diagnostic::{Diagnostic, Finding, counted};
use crate::frame::{Framing, Header, Record};
use crate::render::dump::Section;
use crate::render::finding;
use crate::stream::Reader;
use crate::system::input::fault_of;
use crate::table::Writer;

/// No event is longer, so one that starts earlier than this before an offset does not reach it.
const LONGEST_EVENT: u64 = 12 + 65_535;

/// The part of a log to explain.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Focus {
    Header,
    /// The record that holds `offset`, and `context` records on either side.
    Around {
        offset: u64,
        context: usize,
    },
    /// All that follows the header. This is for small logs.
    Records,
}

/// A part of a log, explained.
pub(crate) struct Explanation {
    /// In colour.
    pub(crate) text: String,
    /// Whether that part has an error.
    pub(crate) is_damaged: bool,
}

/// A section, and the error that comes before it if it was skipped.
struct Entry {
    fault: Option<Diagnostic>,
    section: Option<Section>,
}

/// Explains `log`, named `file`, with the C of `writer` or else of the writer that it seems from.
pub(crate) fn explain(
    log: impl Read,
    file: &str,
    focus: Focus,
    writer: Option<Writer>,
) -> Result<Explanation> {
    let mut reader = Reader::new(log);
    let mut window = Window {
        focus,
        entries: VecDeque::new(),
        after: 0,
    };
    let mut sources = Sources::new(writer);
    let mut framing = Framing::new(&Header::default());
    let mut fault = None;
    while !window.is_full() {
        let offset = reader.offset();
        let record = match reader.next_record() {
            Ok(Some(record)) => record,
            Ok(None) => break,
            Err(error) => {
                window.extend(fault.replace(fault_of(error)?).map(|fault| Entry {
                    fault: Some(fault),
                    section: None,
                }));
                continue;
            }
        };
        sources.observe(&record);
        if let Record::Header(header) = record {
            framing = Framing::new(header);
        }
        let sections = match record {
            Record::BlockEnd(_) => continue,
            _ if !window.wants(&record, offset) => Vec::new(),
            _ => sections::of(&record, offset, &framing, fault.is_some(), &sources),
        };
        let mut fault = fault.take();
        window.extend(sections.into_iter().map(|section| Entry {
            fault: fault.take(),
            section: Some(section),
        }));
        if matches!(focus, Focus::Header) && !matches!(record, Record::BlockStart(_)) {
            break;
        }
    }
    window.extend(fault.map(|fault| Entry {
        fault: Some(fault),
        section: None,
    }));
    if let Focus::Around { offset, .. } = focus
        && offset > reader.offset()
    {
        bail!(
            "offset {offset} is past the end: there are {}",
            counted(reader.offset(), "byte")
        );
    }
    Ok(window.render(file))
}

struct Window {
    focus: Focus,
    entries: VecDeque<Entry>,
    /// How many entries reach past the offset in focus.
    after: usize,
}

impl Window {
    fn is_full(&self) -> bool {
        matches!(self.focus, Focus::Around { context, .. } if self.after > context)
    }

    /// Whether a record that starts at `start` may end up being shown.
    fn wants(&self, record: &Record<'_>, start: u64) -> bool {
        match (self.focus, record) {
            (Focus::Records, Record::Header(_)) => false,
            (Focus::Around { offset, context }, Record::Event(event)) => {
                // Sections are slow to make, and most events are as short as their neighbours.
                let reach = (context as u64)
                    .saturating_mul(1024)
                    .saturating_add(LONGEST_EVENT);
                start.saturating_add(reach) + event.as_bytes().len() as u64 > offset
            }
            _ => true,
        }
    }

    fn extend(&mut self, entries: impl IntoIterator<Item = Entry>) {
        for entry in entries {
            if let Focus::Around { offset, context } = self.focus {
                if self.is_full() {
                    return;
                }
                let reaches = entry
                    .section
                    .as_ref()
                    .is_some_and(|section| section.end() > offset);
                self.after += usize::from(reaches);
                self.entries.push_back(entry);
                if self.after == 0 && self.entries.len() > context.max(1) {
                    self.entries.pop_front();
                } else if self.after == 1 && reaches && context == 0 {
                    self.entries.drain(..self.entries.len() - 1);
                }
            } else {
                self.entries.push_back(entry);
            }
        }
    }

    fn render(self, file: &str) -> Explanation {
        let focus = match self.focus {
            Focus::Around { offset, .. } => Some(offset),
            _ => None,
        };
        let mut explanation = Explanation {
            text: String::new(),
            is_damaged: false,
        };
        for Entry { fault, section } in self.entries {
            let place = fault.as_ref().map(|fault| fault.offset);
            if let Some(first) = fault {
                explanation.is_damaged = true;
                let _ = write!(
                    explanation.text,
                    "{}",
                    finding::Human {
                        file,
                        finding: &Finding::once(first)
                    }
                );
            }
            if let Some(section) = section {
                let _ = writeln!(explanation.text, "{}", section.display(focus.or(place)));
            }
        }
        explanation
    }
}
