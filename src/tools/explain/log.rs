//! Reads a log up to the part to explain.

use std::io::Read;
use std::rc::Rc;

use anyhow::Result;

use super::dump::{Explanation, Section};
use super::sections;
use super::window::{Focus, Window};
use super::writer::{WriterClues, release_named_by};
use crate::codec::frame::{BlockStart, Declaration, Event, Framing, HEADER_END, Header, Record};
use crate::codec::stream::Reader;
use crate::report::Finding;
use crate::spec::table::Writer;
use crate::tools::fault::fault_of;

/// What a section is made from. Sections are slow to make, and few of a log's are shown.
enum Part {
    Event(Box<SavedEvent>),
    /// A declaration, and its offset.
    Declaration(Box<Declaration>, u64, Rc<Framing>),
    Section(Box<Section>),
}

/// An event or a block marker, with a copy of its bytes. Unlike an `OwnedEvent`, it can be reused.
struct SavedEvent {
    event: Event<'static>,
    bytes: Vec<u8>,
    clues: Rc<WriterClues>,
}

/// Explains `log`, named `file`, with the C of `writer` or else of the writer that it seems from.
pub(crate) fn explain(
    log: impl Read,
    file: &str,
    focus: Focus,
    writer: Option<Writer>,
) -> Result<Explanation> {
    let mut reader = Reader::new(log);
    let mut parts = Parts {
        window: Window::new(focus),
        fault: None,
        spare: None,
        clues: Rc::new(WriterClues::new(writer, &Header::default())),
        framing: Rc::default(),
    };
    while !parts.window.is_full() {
        let offset = reader.offset();
        let record = match reader.next_record() {
            Ok(Some(record)) => record,
            Ok(None) => break,
            Err(error) => {
                parts.set_fault(Some(fault_of(error)?));
                continue;
            }
        };
        match record {
            Record::Header(header) => {
                parts.framing = Rc::new(Framing::new(header));
                parts.clues = Rc::new(WriterClues::new(writer, header));
                match focus {
                    Focus::Records => parts.set_fault(None),
                    _ => parts.header(header, offset),
                }
            }
            Record::Event(event) | Record::BlockStart(BlockStart { event, .. }) => {
                parts.event(event, focus);
            }
            Record::End(_) => parts.section(sections::end(offset)),
            Record::Undecodable(piece) => {
                let framing = parts.fault.is_some().then_some(&*parts.framing);
                parts.section(sections::undecodable(&piece, framing));
            }
            Record::BlockEnd(_) => {}
        }
        // Up to GHC 9.0, a block marker may come before the header.
        if focus == Focus::Header && !matches!(record, Record::BlockStart(_) | Record::BlockEnd(_))
        {
            break;
        }
    }
    parts.set_fault(None);

    let mut explanation = Explanation::default();
    for (fault, part) in parts.window.finish(reader.offset())? {
        let pointed = focus.offset().or(fault.as_ref().map(|fault| fault.offset));
        if let Some(fault) = fault {
            explanation.add_finding(file, &fault);
        }
        let section = match part {
            Some(Part::Event(saved)) => {
                let (event, bytes) = (saved.event, &saved.bytes);
                sections::event(&Event { bytes, ..event }, &saved.clues)
            }
            Some(Part::Declaration(it, at, framing)) => sections::declaration(&it, at, &framing),
            Some(Part::Section(section)) => *section,
            None => continue,
        };
        explanation.add_section(&section, pointed);
    }
    Ok(explanation)
}

/// The parts of a log that may be shown, each with the fault that came just before it.
struct Parts {
    window: Window<(Option<Box<Finding>>, Option<Part>)>,
    /// The fault that goes with the next part.
    fault: Option<Box<Finding>>,
    /// An event that has left the window, whose memory the next one takes.
    spare: Option<Box<SavedEvent>>,
    clues: Rc<WriterClues>,
    framing: Rc<Framing>,
}

impl Parts {
    /// A fault that is still waiting for a part is shown on its own.
    fn set_fault(&mut self, fault: Option<Finding>) {
        if let Some(earlier) = std::mem::replace(&mut self.fault, fault.map(Box::new)) {
            self.window.push(None, (Some(earlier), None));
        }
    }

    #[inline]
    fn push(&mut self, end: u64, part: Part) {
        let dropped = self.window.push(Some(end), (self.fault.take(), Some(part)));
        if let Some((_, Some(Part::Event(saved)))) = dropped {
            self.spare = Some(saved);
        }
    }

    fn section(&mut self, section: Section) {
        self.push(section.end(), Part::Section(Box::new(section)));
    }

    fn header(&mut self, header: &Header, start: u64) {
        self.section(sections::header_start(header, start));
        let closing = header.len() - HEADER_END.len();
        let ends = header.located().skip(1).map(|(at, _)| at).chain([closing]);
        for ((at, declaration), end) in header.located().zip(ends) {
            let (offset, framing) = (start + at as u64, Rc::clone(&self.framing));
            let part = Part::Declaration(Box::new(declaration.clone()), offset, framing);
            self.push(start + end as u64, part);
        }
        self.section(sections::header_end(start + closing as u64));
    }

    fn event(&mut self, event: Event<'_>, focus: Focus) {
        let end = event.offset + event.bytes.len() as u64;
        if let Some(release) = release_named_by(&event) {
            // A name that comes after the focus applies only to the events from there on, so
            // those before it keep their own copy of the clues.
            if focus.offset().is_none_or(|offset| end > offset) {
                Rc::make_mut(&mut self.clues);
            }
            self.clues.named.set(release);
        }
        let bare = event.without_bytes();
        let mut saved = self.spare.take().unwrap_or_else(|| {
            Box::new(SavedEvent {
                event: bare,
                bytes: Vec::new(),
                clues: Rc::clone(&self.clues),
            })
        });
        (saved.event, saved.clues) = (bare, Rc::clone(&self.clues));
        event.bytes.clone_into(&mut saved.bytes);
        self.push(end, Part::Event(saved));
    }
}
