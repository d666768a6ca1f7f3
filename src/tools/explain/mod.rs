//! Sets the bytes of a log beside what they mean, and beside the C that wrote them.

pub(crate) mod dump;
mod passed;
mod sections;
mod source;

use std::collections::VecDeque;
use std::fmt::Write;
use std::io::Read;
use std::mem::take;
use std::rc::Rc;

use anyhow::{Result, bail};

use self::passed::Passed;
use self::source::Sources;
use crate::codec::frame::{Framing, Header, Record};
use crate::codec::stream::Reader;
use crate::io::words::counted;
use crate::report::{Diagnostic, Finding, print as finding};
use crate::spec::table::Writer;
use crate::tools::explain::dump::Section;
use crate::tools::fault::fault_of;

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
    let mut sources = Rc::new(Sources::new(writer, &Header::default()));
    let mut framing = Framing::default();
    let mut passed = Passed::new(focus);
    let mut faults = Vec::new();
    while !window.is_full() {
        let offset = reader.offset();
        let record = match reader.next_record() {
            Ok(Some(record)) => record,
            Ok(None) => break,
            Err(error) => {
                faults.push(fault_of(error)?);
                continue;
            }
        };
        if matches!(record, Record::BlockEnd(_)) {
            continue;
        }
        let can_wait = passed.can_hold(&record, offset);
        if !can_wait {
            passed.drain(|faults, sections| window.show(faults, sections));
        }
        if let Record::Header(header) = record {
            framing = Framing::new(header);
            sources = Rc::new(Sources::new(writer, header));
        }
        sources.observe(&record);
        if can_wait {
            passed.hold(&record, offset, take(&mut faults), &framing, &sources);
            continue;
        }
        let sections = match (focus, record) {
            (Focus::Records, Record::Header(_)) => Vec::new(),
            _ => sections::of(&record, offset, &framing, !faults.is_empty(), &sources),
        };
        window.show(&mut faults, sections);
        if matches!(focus, Focus::Header) && !matches!(record, Record::BlockStart(_)) {
            break;
        }
    }
    passed.drain(|faults, sections| window.show(faults, sections));
    window.show(&mut faults, Vec::new());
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

    /// Adds the `faults` and the `sections` of the record after them, which go with the last.
    fn show(&mut self, faults: &mut Vec<Diagnostic>, sections: Vec<Section>) {
        let mut last = faults.pop_if(|_| !sections.is_empty());
        self.extend(faults.drain(..).map(|fault| Entry {
            fault: Some(fault),
            section: None,
        }));
        self.extend(sections.into_iter().map(|section| Entry {
            fault: last.take(),
            section: Some(section),
        }));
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
