//! An event must fit in its buffer, and its payload in 65,535 bytes.

use std::collections::BTreeSet;

use super::path::{Path, Place, Room, narrow_parts, slack};
use super::walker::Walker;
use crate::io::words::counted;
use crate::pin::Problem;
use crate::pin::source::expr::Expr;
use crate::pin::source::linear::Linear;
use crate::spec::table::{BLOCK_MARKER, Size};

/// The bytes of a buffer, in a tree that does not define `EVENT_LOG_SIZE`.
const USUAL_SIZE: i64 = 2 << 20;

/// A comparison of a buffer's cursor with its end.
pub(super) struct RoomTest {
    /// The bytes that it asks for.
    wanted: Linear,
    /// Which outcome means that they are free.
    when: bool,
    /// The events whose declared sizes are among them.
    events: BTreeSet<String>,
}

impl<'p> Walker<'_, 'p> {
    pub(super) fn all_free(&self) -> Room<'p> {
        let size = self.program.value_of("EVENT_LOG_SIZE");
        Room::Free(Linear::number(size.map_or(USUAL_SIZE, |(n, _)| n)), None)
    }

    pub(super) fn room_test(&self, buffer: &Expr, condition: &Expr) -> Option<RoomTest> {
        let program = self.program;
        let cursor = Expr::Member(buffer.clone().into(), program.cursor.clone());
        let (when, spare) = [true, false].into_iter().find_map(|truth| {
            let spare = slack(condition, truth, program)?;
            (spare.terms.get(&cursor) == Some(&-1)).then_some((truth, spare))
        })?;
        let (mut wanted, mut events) = (Linear::number(0).minus(&spare), BTreeSet::new());
        let mut has_end = false;
        for (term, &factor) in &spare.terms {
            let Expr::Member(base, member) = term else {
                continue;
            };
            let declared = base.parts().into_iter().find_map(|part| program.tag(part));
            if **base == *buffer && (factor == 1 || *term == cursor) {
                has_end |= *member != program.cursor && *member != program.start;
            } else if let Some((event, _)) = declared {
                let size = program.declaration(event)?.size.as_ref().ok()?.to_wire();
                wanted = wanted.plus(-factor, &Linear::number(size.into()));
                events.insert(event.to_owned());
            } else {
                continue;
            }
            wanted.terms.remove(term);
        }
        has_end.then_some(RoomTest {
            wanted,
            when,
            events,
        })
    }

    /// Notes the outcome of a test of room, and returns whether to go on.
    pub(super) fn test_room(
        &mut self,
        path: &mut Path<'p>,
        buffer: &Expr,
        test: RoomTest,
        truth: bool,
    ) -> bool {
        let room = path.buffer(buffer).room.clone();
        let is_sure =
            matches!(&room, Room::Free(free, _) if path.fits(&test.wanted, free, self.program));
        // The way out for lack of room must release its mutex, even if it cannot be taken yet.
        // But to take it for a block marker would start flush upon flush.
        let is_followed = truth == test.when || !is_sure || !test.events.contains(BLOCK_MARKER);
        let buffer = path.buffer(buffer);
        buffer.asked.extend(test.events);
        buffer.is_posted_to |= truth != test.when;
        buffer.room = match truth == test.when {
            _ if is_sure => room,
            true => Room::Free(test.wanted, Some(self.here())),
            false => Room::Lacking(self.here()),
        };
        is_followed
    }

    /// A function that finds a buffer full must flush it, unless it has an answer to return.
    pub(super) fn check_lacking(&mut self, path: &mut Path<'p>) {
        let place = self.here();
        for buffer in path.buffers.values_mut().filter(|b| !b.is_flushed) {
            if matches!(&buffer.room, Room::Lacking(test)
                if test.function == place.function || test.callers.contains(&place.function))
            {
                let text = "finds a buffer full, but does not flush it";
                self.blame(&place, None, Problem::NoRoom, text);
                buffer.room = self.all_free();
            }
        }
    }

    /// Reports a test of room that sees only the low bytes of a length.
    pub(super) fn check_whole(&mut self, path: &Path<'p>, condition: &Expr) {
        for part in narrow_parts(condition) {
            let Expr::Narrowed(width, length) = part else {
                continue;
            };
            let (length, limit) = (Linear::of(length, self.program), (1 << (8 * width)) - 1);
            if !path.fits(&length, &Linear::number(limit), self.program) {
                let has_it = |argument: &Expr| argument.parts().contains(&part);
                let place = self.innermost(|frame| !frame.arguments.iter().any(has_it));
                let text = format!(
                    "cuts a length to {} bits before it asks for room",
                    8 * width
                );
                self.blame(&place, None, Problem::WrongRoom, text);
            }
        }
    }

    /// Reports an event for which the room of another was asked.
    pub(super) fn check_asked(
        &mut self,
        path: &mut Path<'p>,
        buffer: &Expr,
        event: &str,
        place: &Place<'p>,
    ) {
        let asked = &mut path.buffer(buffer).asked;
        // A flush posts a marker while its caller's event is still to come.
        if !asked.remove(event)
            && (event != BLOCK_MARKER || place.callers.is_empty())
            && let Some(other) = asked.pop_first()
        {
            let text = format!("asks for room for {other}, but posts {event}");
            self.blame(place, Some(event), Problem::WrongRoom, text);
        }
    }

    /// Takes `bytes` from the room of the event that is being written.
    pub(super) fn spend(&mut self, path: &mut Path<'p>, buffer: &Expr, bytes: &Linear) {
        let state = path.buffer(buffer);
        if let Some((_, written, _)) = &mut state.asserted {
            *written = written.clone().plus(1, bytes);
        }
        let (room, event) = (state.room.clone(), state.event.clone());
        let (how, test) = match room {
            Room::Free(free, test) if path.fits(bytes, &free, self.program) => {
                path.buffer(buffer).room = Room::Free(free.minus(bytes), test);
                return;
            }
            Room::Free(_, Some(test)) => (
                format!("in more bytes than `{}` finds room for", test.function),
                Some(test),
            ),
            Room::Free(_, None) => ("without making room for all of it".to_owned(), None),
            Room::Lacking(_) => (
                "although it has found that there is no room".to_owned(),
                None,
            ),
            Room::Untested => ("without making room for it".to_owned(), None),
        };
        if let Some((event, place, _)) = event
            && let Some(found) = self.blame(
                &place,
                Some(&event),
                Problem::NoRoom,
                format!("writes {event} {how}"),
            )
            && let Some(test) = test
        {
            found.at(&test.span, "room is tested here");
        }
    }

    /// Checks the number that follows the tag and the time, if that is the payload's length.
    pub(super) fn check_length(&mut self, path: &Path<'p>, event: &str, length: &Expr) {
        let program = self.program;
        let size = program.declaration(event).map(|declared| &declared.size);
        let text = match path.most(&Linear::of(&path.resolve(length), program), program) {
            _ if !matches!(size, Some(Ok(Size::Variable))) => return,
            Some(..=0xffff) => return,
            Some(most) => format!("lets the payload of {event} be {}", counted(most, "byte")),
            None => format!("does not bound the payload of {event}"),
        };
        let text = format!("{text}, but its length has 16 bits");
        self.blame(&self.writer(), Some(event), Problem::UnboundedPayload, text);
    }

    pub(super) fn assert(&mut self, path: &mut Path<'p>, condition: &Expr) {
        if let Some(buffer) = self.member_in(condition)
            && let Some(test) = self.room_test(buffer, condition).filter(|test| test.when)
        {
            path.buffer(buffer).asserted = Some((test.wanted, Linear::default(), self.here()));
        }
    }

    /// Compares the assertions of a function that returns with the bytes that followed them.
    pub(super) fn check_assertions(&mut self, path: &mut Path<'p>) {
        let depth = self.stack.len() - 1;
        for buffer in path.buffers.values_mut() {
            let own = buffer
                .asserted
                .take_if(|(_, _, at)| at.callers.len() == depth);
            // One that asks for far less may be meant as a mere sanity check.
            if let Some((wanted, written, place)) = own
                && written != Linear::default()
                && let Some(excess @ (-1 | 1..)) = wanted.minus(&written).as_number()
            {
                let bytes = counted(excess.abs(), "byte");
                let side = if excess > 0 { "more" } else { "less" };
                let text = format!("asserts that there is room for {bytes} {side} than it writes");
                self.blame(&place, None, Problem::WrongRoom, text);
            }
        }
    }
}
