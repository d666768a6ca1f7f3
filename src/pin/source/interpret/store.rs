//! Assignments, and above all the stores through a buffer's cursor.

use std::mem;

use super::effect::Deed;
use super::interpreter::Interpreter;
use super::library::Known;
use super::step::{Action, length};
use crate::pin::source::expr::Expr;
use crate::pin::source::linear::Linear;

impl Interpreter<'_> {
    pub(super) fn assign(&mut self, place: &Expr, value: Expr) -> Expr {
        match (place, place.operation()) {
            (Expr::Name(name), _) if self.run.frame.contains_key(name) => {
                self.set(name, value.clone());
            }
            (_, ("*", [pointer])) => match pointer.operation() {
                // In `*(eb->pos++) = value`, the store comes before the move.
                ("+=", [address, _]) => {
                    self.store(address, &Expr::Number(0), &value);
                    self.evaluate(pointer);
                }
                _ => self.store(pointer, &Expr::Number(0), &value),
            },
            (_, ("[]", [array, index])) => self.store(array, index, &value),
            _ => {
                let place = self.evaluate(place);
                match (self.program.buffer_of_cursor(&place), value.operation()) {
                    (Some(buffer), ("+", [cursor, distance])) if *cursor == place => {
                        self.advance(buffer, distance);
                    }
                    (buffer, _) => {
                        if buffer.is_some() {
                            self.record(Action::Seek(value.clone()));
                        }
                        self.emit(Deed::Assign(place, value.clone()));
                    }
                }
            }
        }
        value
    }

    /// Runs `array[index] = value`. In a buffer, that must be the next byte from the cursor.
    fn store(&mut self, array: &Expr, index: &Expr, value: &Expr) {
        let (program, array, index) = (self.program, self.evaluate(array), self.evaluate(index));
        let is_inside = |part: &Expr| {
            program.buffer_of_cursor(part).is_some()
                || matches!(part, Expr::Member(base, _) if program.is_buffer(base))
        };
        let index = program.constant(&index).and_then(|n| n.try_into().ok());
        match (program.buffer_of_cursor(&array), index) {
            (Some(buffer), Some(index)) if index <= self.run.stored.len() => {
                self.run.stored.truncate(index);
                self.run.stored.extend(bytes(buffer, value));
            }
            _ if array.parts().into_iter().any(is_inside) => {
                self.unclear("this stores into the buffer, but not at its cursor");
            }
            _ => {}
        }
    }

    /// Runs `memcpy` to the cursor. `memcpy(pos, &value, n)` stores a number.
    pub(super) fn copy(&mut self, buffer: &Expr, source: &Expr, length: &Expr) {
        self.run.stored = vec![Action::Copy {
            buffer: buffer.clone(),
            source: source.clone(),
            length: length.clone(),
        }];
        if let (("&", [value]), Some(width)) = (source.operation(), self.program.constant(length))
            && value.operation().0 != "[]"
        {
            match bytes(buffer, value) {
                bytes if bytes.len() as i64 == width => self.run.stored = bytes,
                _ => self.unclear("this copies a number that is not known to be big-endian"),
            }
        }
    }

    /// Moves the cursor, which must pass over exactly what was stored at it.
    fn advance(&mut self, buffer: &Expr, distance: &Expr) {
        let stored = mem::take(&mut self.run.stored);
        let form = |length: &Expr| Linear::of(length, self.program);
        if form(&length(&stored)) != form(distance) {
            return self.unclear("the cursor moves over bytes that were not seen being stored");
        }
        for action in stored {
            self.record_write(buffer, action);
        }
    }

    /// Records a step that writes, and its effect.
    pub(super) fn record_write(&mut self, buffer: &Expr, action: Action) {
        let byte = match &action {
            Action::Byte { value, shift, .. } => Some((value.clone(), *shift)),
            _ => None,
        };
        self.emit(Deed::Write(buffer.clone(), length([&action]), byte));
        self.record(action);
    }
}

/// The steps that store `value`: all its bytes if it is a call such as `htobe32(n)`, else one.
fn bytes(buffer: &Expr, value: &Expr) -> Vec<Action> {
    if let Expr::Call(name, arguments) = value.widened()
        && let (Some(Known::BigEndian(width)), [number]) = (Known::of(name), &arguments[..])
        && !matches!(value, Expr::Narrowed(kept, _) if *kept < width)
    {
        let places = (0..width).rev();
        return places.map(|n| byte(buffer, number, 8 * n)).collect();
    }
    vec![byte(buffer, value, 0)]
}

/// The step that writes the low byte of `value >> shift`, without the masks and casts that pick it.
fn byte(buffer: &Expr, mut value: &Expr, mut shift: i64) -> Action {
    loop {
        value = match (value, value.operation()) {
            (Expr::Narrowed(width, inner), _) if (0..=8 * (width - 1)).contains(&shift) => inner,
            (_, ("&", [inner, Expr::Number(mask @ (0xff | 0xffff | 0xffff_ffff))]))
                if (0..64).contains(&shift) && (mask >> shift) & 0xff == 0xff =>
            {
                inner
            }
            (_, (">>", [inner, Expr::Number(bits)])) => {
                shift = shift.saturating_add(*bits);
                inner
            }
            _ => break,
        };
    }
    Action::Byte {
        buffer: buffer.clone(),
        value: value.clone(),
        shift,
    }
}
