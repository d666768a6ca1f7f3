//! Joins the single bytes of a run into numbers, copies and loops.

use super::expr::Expr;
use super::interpret::{Action, Origin, Step};
use super::linear::Linear;
use super::program::Program;
use super::span::Obstacle;

const FOREIGN: &str = "this runs code that is defined elsewhere, and may add to the event";

pub(super) struct Write {
    pub(super) shape: Shape,
    pub(super) origin: Origin,
}

pub(super) enum Shape {
    /// A big-endian number, and its width in bytes.
    Number(Expr, i64),
    /// The address that is copied from, and the number of bytes.
    Copy(Expr, Expr),
    /// The number of rounds of a loop, and what each writes.
    Repeat(Expr, Vec<Write>),
}

/// The bytes that `writes` come to.
pub(super) fn length(writes: &[Write], program: &Program) -> Linear {
    writes.iter().fold(Linear::default(), |total, write| {
        let bytes = match &write.shape {
            Shape::Number(_, width) => Linear::number(*width),
            Shape::Copy(_, length) => Linear::of(length, program),
            Shape::Repeat(count, writes) => length(writes, program).summed(count, program),
        };
        total.plus(1, &bytes)
    })
}

/// The numbers, addresses and lengths that `writes` are made from.
pub(super) fn values(writes: &[Write]) -> Vec<&Expr> {
    let mut all = Vec::new();
    for write in writes {
        match &write.shape {
            Shape::Number(value, _) => all.push(value),
            Shape::Copy(source, length) => all.extend([source, length]),
            Shape::Repeat(count, writes) => all.extend(values(writes).into_iter().chain([count])),
        }
    }
    all
}

/// The writes that `steps` make. Nothing may interrupt them, and all must go to `buffer`.
pub(super) fn assemble(steps: &[Step], buffer: &Expr) -> Result<Vec<Write>, Obstacle> {
    let last = steps.iter().rposition(Step::may_write);
    let (mut rest, after) = steps.split_at(last.map_or(0, |last| last + 1));
    for step in after {
        match step.action {
            Action::Gap(_) => break,
            Action::Foreign => return Err(step.origin.obstacle(FOREIGN)),
            _ => {}
        }
    }
    let mut writes = Vec::new();
    while let [step, ..] = rest {
        let refuse = |why| Err(step.origin.obstacle(why));
        let (shape, taken) = match &step.action {
            _ if step.buffer().is_some_and(|other| other != buffer) => {
                let why = "this writes to another buffer";
                return Err(Obstacle::at(step.origin.span(), why));
            }
            Action::Byte { value, shift, .. } => {
                let width = shift / 8 + 1;
                check_big_endian(rest, value, width)?;
                (Shape::Number(value.clone(), width), width as usize)
            }
            Action::Copy { source, length, .. } => (Shape::Copy(source.clone(), length.clone()), 1),
            Action::Repeat { count, steps } => {
                if let Some(exit) = steps.iter().find(|step| !step.may_write()) {
                    return Err(exit.origin.obstacle("this may cut a loop of writes short"));
                }
                (Shape::Repeat(count.clone(), assemble(steps, buffer)?), 1)
            }
            Action::Gap(why) | Action::Unclear(why) => return refuse(*why),
            Action::Foreign => return refuse(FOREIGN),
            Action::Leave { .. } | Action::Seek(_) => {
                return refuse("this may leave the event half written");
            }
        };
        // A number comes from the statements that all its bytes share.
        let (mut origin, last) = (step.origin.clone(), &rest[taken - 1].origin);
        let pairs = origin.statements.iter().zip(&last.statements);
        let shared = pairs.take_while(|(a, b)| a == b).count();
        origin.statements.truncate(shared.max(1));
        writes.push(Write { shape, origin });
        rest = &rest[taken..];
    }
    Ok(writes)
}

/// Checks that `steps` start with the low `width` bytes of `value`, the highest first.
fn check_big_endian(steps: &[Step], value: &Expr, width: i64) -> Result<(), Obstacle> {
    let is_byte = |&(step, place): &(&Step, i64)| {
        matches!(step.action, Action::Byte { shift, .. } if shift == 8 * place)
            && step.number() == Some(value)
    };
    let places = steps.iter().zip((0..width).rev());
    let right = places.take_while(is_byte).count();
    if right > 0 && right as i64 == width {
        return Ok(());
    }
    let origin = &steps[right.saturating_sub(1)].origin;
    Err(match value {
        Expr::Narrowed(..) => origin.obstacle(&format!(
            "a type or a cast cuts the value to `{value}` before it is written"
        )),
        _ => origin.obstacle("these bytes do not make a big-endian number"),
    })
}

/// Drops an event's tag and time. The time must be the clock's, or come from the caller.
pub(super) fn without_head(mut writes: Vec<Write>) -> Result<Vec<Write>, Obstacle> {
    let refuse = |write: &Write, why: &str| Err(write.origin.obstacle(why));
    if !matches!(writes[0].shape, Shape::Number(_, 2)) {
        return refuse(&writes[0], "every event needs a 16-bit tag here");
    }
    let time = writes.get(1).unwrap_or(&writes[0]);
    let Shape::Number(value, 8) = &time.shape else {
        return refuse(time, "every event needs a 64-bit time here");
    };
    if !value.is_clock() && !matches!(value, Expr::Parameter(..)) {
        let why = "which is not known to be the clock in nanoseconds";
        return refuse(time, &format!("its time is `{value}`, {why}"));
    }
    Ok(writes.split_off(2))
}
