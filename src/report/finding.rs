//! What is wrong with a file, where, whose fault it is, and what to do.

use std::borrow::Cow;
use std::ops::Range;

use super::code::{Code, Severity};
use crate::io::limits;

/// A fault in a file. If it occurs several times, this describes the first and counts the rest.
// People paste these into tickets, so no text from a log may go in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub(crate) code: Code,
    /// Where the record at fault starts.
    pub(crate) offset: u64,
    /// Whether the file is text, so that its offsets count lines.
    pub(crate) is_in_text: bool,
    pub(crate) count: u64,
    /// The offsets of the next few occurrences.
    pub(crate) later_offsets: Vec<u64>,
    pub(crate) message: String,
    pub(crate) event: Option<&'static str>,
    pub(crate) field: Option<&'static str>,
    pub(crate) excerpt: Option<Excerpt>,
    pub(crate) notes: Vec<String>,
    pub(crate) blame: Cow<'static, str>,
    pub(crate) help: Cow<'static, str>,
}

/// The bytes at fault, copied because a pipe cannot be read again.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Excerpt {
    /// The marked bytes, or none if they are more than [`limits::EXCERPT`].
    pub(crate) bytes: Vec<u8>,
    /// The offsets of the bytes to point at. An empty range points at where bytes are missing.
    pub(crate) marked: Range<u64>,
    pub(crate) label: String,
}

impl Finding {
    /// The kind of fault.
    pub fn code(&self) -> Code {
        self.code
    }

    /// How much it matters.
    pub fn severity(&self) -> Severity {
        self.code.severity()
    }

    /// Where the first record at fault starts.
    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// How often it occurs.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// The first occurrence in a sentence, which has none of the log's text.
    pub fn message(&self) -> &str {
        &self.message
    }

    pub(crate) fn new(code: Code, offset: u64, message: impl Into<String>) -> Self {
        Finding {
            code,
            offset,
            is_in_text: false,
            count: 1,
            later_offsets: Vec::new(),
            message: message.into(),
            event: None,
            field: None,
            excerpt: None,
            notes: Vec::new(),
            blame: code.blame().into(),
            help: code.help().into(),
        }
    }

    #[cfg(feature = "cli")]
    pub(crate) fn at_line(code: Code, line: u64, message: &str) -> Self {
        Finding {
            is_in_text: true,
            ..Finding::new(code, line, message)
        }
    }

    pub(crate) fn in_event(mut self, event: &'static str) -> Self {
        self.event = Some(event);
        self
    }

    pub(crate) fn in_field(mut self, field: &'static str) -> Self {
        self.field = Some(field);
        self
    }

    /// Points at `marked`, a range within `bytes`, which start at the finding's offset.
    pub(crate) fn marking(
        self,
        bytes: &[u8],
        marked: Range<usize>,
        label: impl Into<String>,
    ) -> Self {
        let offset = self.offset;
        self.marking_from(offset, bytes, marked, label)
    }

    /// Points at `marked`, a range within `bytes`, which start at the offset `start`.
    pub(crate) fn marking_from(
        mut self,
        start: u64,
        bytes: &[u8],
        marked: Range<usize>,
        label: impl Into<String>,
    ) -> Self {
        let marked = marked.start.min(bytes.len())..marked.end.min(bytes.len());
        let shown = (bytes.get(marked.clone())).filter(|shown| shown.len() <= limits::EXCERPT);
        self.excerpt = Some(Excerpt {
            bytes: shown.unwrap_or_default().to_vec(),
            marked: start + marked.start as u64..start + marked.end as u64,
            label: label.into(),
        });
        self
    }

    pub(crate) fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    /// Says whose fault it is, where more is known than the code says.
    pub(crate) fn blaming(mut self, blame: impl Into<Cow<'static, str>>) -> Self {
        self.blame = blame.into();
        self
    }

    /// Says what to do, where more is known than the code says.
    pub(crate) fn helping(mut self, help: impl Into<Cow<'static, str>>) -> Self {
        self.help = help.into();
        self
    }
}
