//! Keeps just enough of a damaged stretch for `check` to report the same fault afterwards.

use super::fields::Fields;
use super::mask::FILL;
use super::pending::{Piece, Role};
use crate::codec::dialect::{IpeLength, TICK, ZERO_RUN, starts_tick};
use crate::codec::event::{Kind, Layout, Wire};
use crate::codec::frame::{Framing, HEAD, Miss};
use crate::io::cursor::Cursor;
use crate::tools::harmless::is_absurd;

/// Keeps the tag that `piece` starts with and, if that is declared, the event's time and lengths.
pub(super) fn claimed_event(piece: &mut Piece<'_>, framing: &Framing) {
    piece.mark(0..2, Role::Framing);
    let Some(slot) = framing.slot_at(piece.bytes) else {
        return;
    };
    piece.mark(HEAD..slot.payload_start(), Role::Framing);
    let time = (2..HEAD).map(|at| piece.bytes.get(at).copied().unwrap_or(0));
    if is_absurd(time.fold(0, |time, byte| time << 8 | u64::from(byte))) {
        // It may be text. With `FILL` it would equal the next time, and so look like a real one.
        piece.mark(2..HEAD, Role::Safe).fill(1);
    } else {
        piece.mark(2..HEAD, Role::Number);
    }
    let end = match framing.frame(piece.bytes, IpeLength::OneTooLarge) {
        Ok(frame) | Err(Miss::TooShort { frame, .. }) => frame.len,
        Err(_) => piece.bytes.len(),
    };
    let payload = slot.payload_start().min(end)..end;
    let roles = &mut piece.roles[payload.clone()];
    inner_lengths(slot.layout, &piece.bytes[payload], roles);
}

/// Keeps what gives the fields of a payload their extent: the ends of strings, and depths.
fn inner_lengths(layout: &Layout, payload: &[u8], roles: &mut [Role]) {
    let mut cursor = Cursor::new(payload);
    for field in layout.fields {
        let start = cursor.position();
        let fits = field.wire.read(&mut cursor).is_some();
        match field.wire {
            Wire::Stack if start < payload.len() => roles[start] = Role::Framing,
            _ if !fits => break,
            Wire::CStr => roles[cursor.position() - 1] = Role::Framing,
            _ => {}
        }
    }
    if layout.kind == Kind::HeapProfSampleCostCentre
        && let Some(at) = payload.windows(TICK).position(starts_tick)
    {
        roles[at..at + TICK].fill(Role::Number);
    }
}

/// Masks an event, and the others that lie in its middle from `start` to `end`, each as usual.
pub(super) fn splice(
    piece: &mut Piece<'_>,
    (start, end): (usize, usize),
    framing: &Framing,
    fields: &mut Fields,
) {
    let rest_of_host = piece.bytes.len() - end;
    piece.from(start).rotate_left(end - start);
    let mut at = 0;
    while let Ok(frame) = framing.frame(&piece.bytes[at..], IpeLength::OneTooLarge) {
        piece.mark(at..at + frame.len, Role::Number);
        fields.event(&frame, &mut piece.from(at));
        at += frame.len;
    }
    piece.from(start).rotate_left(rest_of_host);
}

/// Overwrites the bytes that have no role, but for runs of zeros, and returns how many.
pub(super) fn fill(piece: &mut Piece<'_>) -> u64 {
    let shortest = ZERO_RUN.len().min(piece.bytes.len());
    let mut roles = piece.roles.iter_mut();
    let mut filled = 0;
    let are_alike = |one: &u8, two: &u8| (*one == 0) == (*two == 0);
    for run in piece.bytes.chunk_by_mut(are_alike) {
        let is_zero_run = run[0] == 0 && run.len() >= shortest;
        for (byte, role) in run.iter_mut().zip(&mut roles) {
            if *role == Role::Unknown {
                *role = Role::Safe;
                *byte = if is_zero_run { 0 } else { FILL };
                filled += u64::from(!is_zero_run);
            }
        }
    }
    filled
}
