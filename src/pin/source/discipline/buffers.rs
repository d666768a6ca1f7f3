//! The life of a buffer: a block marker, events, a flush, and the next marker.

use super::path::{Path, Place, Stage, is_global, slack};
use super::walker::Walker;
use crate::pin::Problem;
use crate::pin::source::expr::Expr;
use crate::pin::source::interpret::EVENT_HEAD;
use crate::pin::source::linear::Linear;
use crate::spec::table::BLOCK_MARKER;

impl<'p> Walker<'_, 'p> {
    /// Follows a write, which may start an event or the header, or be an event's length.
    pub(super) fn write(
        &mut self,
        path: &mut Path<'p>,
        buffer: &Expr,
        bytes: &Expr,
        byte: Option<&(Expr, i64)>,
    ) {
        let (program, state) = (self.program, path.buffer(buffer));
        if state.is_patched {
            return;
        } else if let Stage::Sent(place) = state.stage.clone() {
            let text = "hands a buffer to the log's writer, but does not empty it";
            self.blame(&place, None, Problem::NoRoom, text);
            state.room = self.all_free();
        }
        // Each constant of the format is known by its second lowest byte.
        let constant = byte.filter(|(value, shift)| *shift == 8 && value.is_format_constant());
        if let Some((event, _)) = constant.and_then(|(value, _)| program.tag(value)) {
            let place = self.writer();
            // GHC 6.12 posts one event between the header and the first block.
            if event != BLOCK_MARKER && !state.has_header {
                self.check_marked(&state.stage);
            } else if event == BLOCK_MARKER && !state.is_noted {
                let text = "does not note where its block marker starts";
                self.blame(&place, None, Problem::NoBlockMarker, text);
            }
            (state.stage, state.is_closed) = (Stage::InBlock, false);
            state.event = Some((event.to_owned(), place.clone(), 1));
            self.check_asked(path, buffer, event, &place);
        } else if let Some((marker, _)) = constant {
            let is_header = program.constant(marker) != Some(0xffff);
            if is_header && !state.has_header && state.stage == Stage::InBlock && self.has_blocks()
            {
                let text = "writes the header to a buffer that may hold a block marker";
                self.blame(&self.writer(), None, Problem::MarkerBeforeHeader, text);
            }
            state.has_header |= is_header;
            (state.has_end, state.is_flushed) = (!is_header, false);
            state.event = None;
        } else if let Some((event, _, written)) = &mut state.event {
            *written += 1;
            if let (true, Some((length, _))) = (*written == EVENT_HEAD + 1, byte) {
                let event = event.clone();
                self.check_length(path, &event, length);
            }
        }
        let state = path.buffer(buffer);
        state.is_noted = false;
        state.is_posted_to |= !matches!(&state.event, Some((event, ..)) if event == BLOCK_MARKER);
        self.spend(path, buffer, &Linear::of(&path.resolve(bytes), program));
    }

    /// Follows the cursor back to the start of a buffer, or into its block marker and out again.
    pub(super) fn assign(&mut self, path: &mut Path<'p>, place: &Expr, value: &Expr) {
        let Some(buffer) = self.member_in(place) else {
            return;
        };
        let state = path.buffer(buffer);
        state.is_new |= matches!(value, Expr::Call(..)) && self.member_in(value).is_none();
        if self.program.buffer_of_cursor(place).is_none() {
            state.is_noted |= self.program.buffer_of_cursor(value).is_some();
            return;
        }
        let is_start = matches!(value, Expr::Member(_, member) if *member == self.program.start);
        if is_start || matches!(value, Expr::Call(..)) {
            state.stage = Stage::Bare(match &state.stage {
                Stage::Sent(place) => place.clone(),
                _ => self.here(),
            });
            (state.room, state.event) = (self.all_free(), None);
        } else {
            (state.is_patched, state.is_closed) = (value != place, true);
        }
    }

    /// A buffer is sent when a function gets an address in it, and a length up to its cursor.
    pub(super) fn pass_on(&mut self, path: &mut Path<'p>, arguments: &[Expr]) {
        let mut parts = arguments.iter().flat_map(Expr::parts);
        let is_address = |argument: &Expr| match argument {
            Expr::Member(_, member) => *member == self.program.start,
            _ => matches!(argument, Expr::Unknown(..)),
        };
        if let Some(buffer) = parts.find_map(|part| self.program.buffer_of_cursor(part))
            && arguments.iter().any(is_address)
            && let state = path.buffer(buffer)
            && !matches!(state.stage, Stage::Sent(_))
        {
            (state.stage, state.is_flushed) = (Stage::Sent(self.here()), true);
            self.sends.push((self.here(), state.is_closed));
        }
    }

    /// A buffer may have no block open, so it is enough that some flush closes one.
    pub(super) fn check_closed(&mut self) {
        let closes = self.sends.iter().any(|(_, is_closed)| *is_closed);
        if let Some((place, _)) = self.sends.pop().filter(|_| !closes && self.has_blocks()) {
            let text = "hands a buffer to the log's writer without filling in its block marker";
            self.blame(&place, None, Problem::NoBlockMarker, text);
        }
    }

    /// Notes the outcome of a test of a buffer's members, and returns whether to go on.
    pub(super) fn test_buffer(
        &mut self,
        path: &mut Path<'p>,
        buffer: &Expr,
        condition: &Expr,
        truth: bool,
    ) -> bool {
        let program = self.program;
        if let Some(test) = self.room_test(buffer, condition) {
            self.check_whole(path, condition);
            return self.test_room(path, buffer, test, truth);
        }
        let member = |name: &String| Expr::Member(buffer.clone().into(), name.clone());
        let (start, cursor) = (member(&program.start), member(&program.cursor));
        let unused = Linear::of(&start, program).minus(&Linear::of(&cursor, program));
        let difference = match condition.operation() {
            ("==", [a, b]) if truth => Some(Expr::binary("-", a.clone(), b.clone())),
            ("!=", [a, b]) if !truth => Some(Expr::binary("-", a.clone(), b.clone())),
            _ => (!truth).then(|| condition.clone()),
        };
        let zero = difference.map(|difference| Linear::of(&difference, program));
        let is_empty = slack(condition, truth, program).as_ref() == Some(&unused)
            || zero
                .is_some_and(|zero| zero == unused || zero.plus(1, &unused) == Linear::default());
        // A buffer that has been freed, or has nothing to flush, shows no more than a full one.
        !is_empty && (truth || *condition != start)
    }

    /// Reports a buffer that gets events, or is left to get them, outside any block.
    pub(super) fn check_marked(&mut self, stage: &Stage<'p>) {
        if let (Stage::Bare(place), true) = (stage, self.has_blocks()) {
            let text = "leaves an empty buffer without a block marker";
            self.blame(place, None, Problem::NoBlockMarker, text);
        }
    }

    fn has_blocks(&self) -> bool {
        self.program.declaration(BLOCK_MARKER).is_some()
    }

    /// Reports a flush that was asked for, and reached only one kind of buffer.
    pub(super) fn check_flushed(&mut self, path: &Path<'p>, place: &Place<'p>) {
        let flushed = || path.buffers.iter().filter(|(_, state)| state.is_flushed);
        let missed = if flushed().all(|(at, state)| is_global(at) && !state.is_posted_to) {
            "the global buffer, but not those of the capabilities"
        } else if self.program.public.contains(place.function)
            && flushed().all(|(at, state)| !is_global(at) && !state.is_posted_to)
        {
            "a capability's buffer, but not the global one"
        } else {
            return;
        };
        if flushed().next().is_some() {
            let mut text = format!("flushes {missed}");
            for (directive, holds) in path.runtime() {
                text += &format!(", where `{directive}` is {holds}");
            }
            self.blame(place, None, Problem::Unflushed, text);
        }
    }

    /// A function that ends the log must flush the end marker, and be able to flush the others.
    pub(super) fn check_end(&mut self, paths: &[Path<'p>], place: &Place<'p>) {
        let buffers = || paths.iter().flat_map(|path| &path.buffers);
        let text = if buffers().any(|(_, state)| state.has_end && !state.is_flushed) {
            "does not flush the end marker"
        } else if buffers().any(|(_, state)| state.has_end)
            && !buffers().any(|(at, state)| !is_global(at) && state.is_flushed)
        {
            "ends the log without flushing the buffers of the capabilities"
        } else {
            return;
        };
        self.blame(place, None, Problem::Unflushed, text);
    }
}
