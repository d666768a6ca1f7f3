//! The last records before the focus. Sections are slow to make, and few of these are shown.

use std::collections::VecDeque;
use std::rc::Rc;

use super::source::Sources;
use super::{Focus, sections};
use crate::codec::frame::{BlockStart, END, Event, Framing, Header, Record};
use crate::report::Diagnostic;
use crate::tools::explain::dump::Section;

pub(super) struct Passed {
    focus: Focus,
    held: VecDeque<(Held, Vec<Diagnostic>)>,
    /// How many sections they will make.
    sections: usize,
    /// The buffer of an event that is no longer held.
    spare: Vec<u8>,
}

enum Held {
    /// An event or a block marker, with a copy of its bytes.
    Event(Event<'static>, Vec<u8>, Rc<Sources>),
    /// A header and its offset.
    Header(Header, u64),
    /// What is quick to make.
    Made(Vec<Section>),
}

impl Held {
    fn sections(&self) -> usize {
        match self {
            Held::Header(header, _) => header.declarations.len() + 2,
            _ => 1,
        }
    }
}

impl Passed {
    pub(super) fn new(focus: Focus) -> Passed {
        Passed {
            focus,
            held: VecDeque::new(),
            sections: 0,
            spare: Vec::new(),
        }
    }

    pub(super) fn can_hold(&self, record: &Record<'_>, start: u64) -> bool {
        let Focus::Around { offset, .. } = self.focus else {
            return false;
        };
        let end = match record {
            Record::Event(event) | Record::BlockStart(BlockStart { event, .. }) => {
                event.offset + event.frame.len as u64
            }
            Record::Header(header) => start + header.len() as u64,
            Record::End(_) => start + END.len() as u64,
            Record::Undecodable(piece) => piece.offset + piece.bytes.len() as u64,
            Record::BlockEnd(_) => return false,
        };
        end <= offset
    }

    pub(super) fn hold(
        &mut self,
        record: &Record<'_>,
        start: u64,
        faults: Vec<Diagnostic>,
        framing: &Framing,
        sources: &Rc<Sources>,
    ) {
        let Focus::Around { context, .. } = self.focus else {
            return;
        };
        let held = match *record {
            Record::Event(event) | Record::BlockStart(BlockStart { event, .. }) => {
                let mut bytes = std::mem::take(&mut self.spare);
                event.bytes.clone_into(&mut bytes);
                let bare = Event {
                    bytes: &[],
                    frame: event.frame,
                    offset: event.offset,
                    block_cap: event.block_cap,
                    dialect: event.dialect,
                };
                Held::Event(bare, bytes, Rc::clone(sources))
            }
            Record::Header(header) => Held::Header(header.clone(), start),
            _ => Held::Made(sections::of(
                record,
                start,
                framing,
                !faults.is_empty(),
                sources,
            )),
        };
        self.sections += held.sections();
        self.held.push_back((held, faults));
        while self.sections - self.held[0].0.sections() > context {
            self.sections -= self.held[0].0.sections();
            if let Some((Held::Event(_, bytes, _), _)) = self.held.pop_front() {
                self.spare = bytes;
            }
        }
    }

    /// Hands out the errors and the sections of each record.
    pub(super) fn drain(&mut self, mut show: impl FnMut(&mut Vec<Diagnostic>, Vec<Section>)) {
        self.sections = 0;
        for (held, mut faults) in self.held.drain(..) {
            let sections = match held {
                Held::Event(event, bytes, sources) => {
                    vec![sections::event_section(
                        &Event {
                            bytes: &bytes,
                            ..event
                        },
                        &sources,
                    )]
                }
                Held::Header(header, start) => {
                    sections::header_sections(&header, start, &Framing::new(&header))
                }
                Held::Made(sections) => sections,
            };
            show(&mut faults, sections);
        }
    }
}
