//! Works out who wrote a log, and whether its damage is that writer's known fault.

use crate::codec::event::{Kind, Payload};
use crate::codec::frame::{Event, Header};
use crate::report::{Code, Finding};
use crate::tools::harmless::runtime_name;

/// The damage that two events written over each other can look like.
const OVERWRITTEN: [Code; 5] = [
    Code::UNDECLARED_TAG,
    Code::EVENT_OVERRUNS_BLOCK,
    Code::PAYLOAD_TOO_SHORT,
    Code::WRONG_LENGTH,
    Code::IMPLAUSIBLE_EVENT,
];

#[derive(Default)]
pub(super) struct Identity {
    pub(super) identifier: Option<String>,
    /// The tags and sizes of the first header.
    pub(super) sizes: Option<Vec<(u16, u16)>>,
    has_time_profile: bool,
    has_heap_profile: bool,
    /// The kind and offset of the last event.
    pub(super) last: Option<(Kind, u64)>,
}

impl Identity {
    pub(super) fn header(&mut self, header: &Header) {
        self.sizes.get_or_insert_with(|| header.sizes());
        self.last = None;
    }

    #[inline(always)]
    pub(super) fn event(&mut self, event: &Event<'_>) {
        self.last = Some((event.kind(), event.offset()));
        match event.kind() {
            Kind::ProfBegin => self.has_time_profile = true,
            Kind::HeapProfBegin => self.has_heap_profile = true,
            Kind::RtsIdentifier if self.identifier.is_none() => {
                if let Payload::RtsIdentifier(named) = event.payload() {
                    self.identifier = runtime_name(named.identifier.as_bytes()).map(String::from);
                }
            }
            _ => {}
        }
    }

    /// Adds to a fault the event before it, and its likely cause if the events so far suggest one.
    pub(super) fn attribute(&self, mut finding: Finding) -> Finding {
        let Some((last, offset)) = self.last.filter(|&(_, offset)| offset < finding.offset) else {
            return finding;
        };
        let name = last.name();
        let note = format!("the last whole event before it is {name} at offset {offset}");
        finding.notes.insert(0, note);
        if OVERWRITTEN.contains(&finding.code) && self.can_race() && is_profile_sample(last) {
            let race = Code::SPLICED_EVENT;
            return finding
                .note("this is what the tick race leaves: a time sample and a heap sample written over each other")
                .blaming(format!("probably {}", race.blame()))
                .helping("link with `-threaded`, or use `-p` and `-h` in separate runs; `evlog repair` saves the rest");
        }
        finding
    }

    /// Whether the timer can interrupt a heap census. The threaded runtime prevents that with a lock.
    fn can_race(&self) -> bool {
        let is_threaded = self.identifier.iter().any(|name| name.contains("_thr"));
        self.has_time_profile && self.has_heap_profile && !is_threaded
    }
}

fn is_profile_sample(kind: Kind) -> bool {
    matches!(
        kind,
        Kind::ProfSampleCostCentre
            | Kind::HeapProfSampleBegin
            | Kind::HeapProfSampleCostCentre
            | Kind::HeapProfSampleString
            | Kind::HeapProfSampleEnd
    )
}
