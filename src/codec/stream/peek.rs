//! Reading ahead among plain events, for `check`'s short cut through the runs of threads.

use super::plain::{Place, follows};
use crate::codec::event::{Kind, Layout};
use crate::codec::frame::{Event, Frame, Framing, HEAD, Head, Slot};

impl<'a> Place<'a> {
    #[inline(always)]
    pub(crate) fn peek(self) -> Peek<'a> {
        Peek(self)
    }
}

/// A kind of event that has one size in its log.
#[derive(Clone, Copy)]
pub(crate) struct Expected {
    tag: u16,
    size: u16,
    layout: &'static Layout,
}

impl Expected {
    pub(crate) fn of(framing: &Framing, kind: Kind) -> Option<Expected> {
        let tag = framing.tag_of(kind)?;
        let &Slot { layout, size, .. } = framing.slot(tag).filter(|slot| slot.plain_len != 0)?;
        Some(Expected { tag, size, layout })
    }
}

/// Reads ahead for a caller that knows which events to expect. The processor can then guess their
/// sizes, where it would have to wait for each to be looked up.
pub(crate) struct Peek<'a>(Place<'a>);

impl<'a> Peek<'a> {
    /// Moves past the next event, if it is as `expected` and time rises a little or stays.
    #[inline(always)]
    pub(crate) fn next_if(&mut self, expected: Expected) -> Option<Event<'a>> {
        let len = HEAD + usize::from(expected.size);
        let head = Head::read(self.0.rest.get(..len)?)?;
        if head.tag != expected.tag || !rises_a_little(self.0.time, head.time) {
            return None;
        }
        let event = self.0.event(Frame::whole(head, expected.layout, HEAD, len));
        self.0.pass(&event.frame);
        Some(event)
    }

    /// The place that was reached, if the events up to it are plain. Each but the last has been
    /// confirmed by the next.
    #[inline(always)]
    pub(crate) fn confirm(self) -> Option<Place<'a>> {
        let Peek(place) = self;
        follows(place.framing, place.time, place.rest).then_some(place)
    }
}

/// Whether `next` is no earlier than `time`, and later by less than a 64th.
#[inline]
fn rises_a_little(time: u64, next: u64) -> bool {
    next.checked_sub(time).is_some_and(|step| step < time / 64)
}
