//! Finds every place that writes an event, and splits its bytes into numbers, copies and loops.

use super::definitions;
use super::expr::Expr;
use super::interpret::{
    Action, EVENT_HEAD, Interpreter, Kind, Origin, Step, is_format_constant, tag_parameter,
};
use super::linear::Linear;
use super::program::{Function, Program};
use super::tree::Span;

const FOREIGN: &str = "this runs code that is defined elsewhere, and may add to the event";

/// One number, copy or loop.
#[derive(Clone, Debug)]
pub(super) struct Write {
    pub(super) shape: Shape,
    pub(super) origin: Origin,
}

#[derive(Clone, Debug)]
pub(super) enum Shape {
    /// A big-endian number of `width` bytes.
    Number {
        value: Expr,
        width: i64,
    },
    Copy {
        source: Expr,
        length: Expr,
    },
    Repeat {
        count: Expr,
        writes: Vec<Write>,
    },
}

impl Write {
    pub(super) fn span(&self) -> Span {
        self.origin.statements[0]
    }
}

/// The bytes that `writes` come to.
pub(super) fn length(writes: &[Write], program: &Program) -> Linear {
    writes.iter().fold(Linear::default(), |total, write| {
        let bytes = match &write.shape {
            Shape::Number { width, .. } => Linear::number(*width),
            Shape::Copy { length, .. } => Linear::of(length, program),
            Shape::Repeat { count, writes } => length(writes, program).summed(count, program),
        };
        total.plus(1, &bytes)
    })
}

/// Something that could not be followed.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Obstacle {
    pub(super) why: String,
    /// From the function under study down to the helper at fault.
    pub(super) statements: Vec<Span>,
}

impl Obstacle {
    pub(super) fn at(span: Span, why: impl Into<String>) -> Self {
        Obstacle {
            why: why.into(),
            statements: vec![span],
        }
    }

    fn of(step: &Step, why: &str) -> Self {
        Obstacle {
            why: why.to_owned(),
            statements: step.origin.statements.clone(),
        }
    }
}

/// One function's way of writing one event.
pub(super) struct Written<'p> {
    pub(super) name: String,
    pub(super) tag: u16,
    pub(super) function: &'p Function,
    /// The statement that posts the tag.
    pub(super) span: Span,
    pub(super) buffer: Expr,
    /// All that follows the tag and the time.
    pub(super) writes: Result<Vec<Write>, Obstacle>,
}

/// Writes that go back over bytes already written.
pub(super) struct Patch {
    /// The address that they start at.
    pub(super) start: Expr,
    pub(super) buffer: Expr,
    pub(super) writes: Result<Vec<Write>, Obstacle>,
}

#[derive(Default)]
pub(super) struct Found<'p> {
    pub(super) events: Vec<Written<'p>>,
    pub(super) patches: Vec<Patch>,
    /// What each function writes of the header or the end marker. None is empty.
    pub(super) framing: Vec<Vec<Write>>,
    /// What could not be followed outside any event.
    pub(super) obstacles: Vec<Obstacle>,
    /// The innermost wrapper that is at fault even on its own, if any event fails.
    pub(super) broken_wrapper: Option<Obstacle>,
}

pub(super) fn find(program: &Program) -> Found<'_> {
    let mut interpreter = Interpreter::new(program);
    let mut found = Found::default();
    let unreadable = program.unreadable.iter();
    found
        .obstacles
        .extend(unreadable.map(|&span| Obstacle::at(span, "this does not parse as C")));
    found
        .obstacles
        .extend(definitions::doubts(program, &mut interpreter));
    for function in &program.functions {
        if interpreter.kind(function) != Kind::Apart {
            continue;
        }
        let trace = interpreter.run(function, None);
        let mut numbers = trace.steps.iter().filter_map(Step::number);
        let Some(parameter) = numbers.find_map(tag_parameter) else {
            found.add(program, function, &trace.steps);
            continue;
        };
        let mut tags = program.tags_passed_to(&function.name, parameter.position);
        tags.extend(
            trace
                .labels
                .iter()
                .filter(|label| program.tag(label).is_some())
                .cloned(),
        );
        for tag in &tags {
            let trace = interpreter.run(function, Some((parameter, tag)));
            if !trace.aborts {
                found.add(program, function, &trace.steps);
            }
        }
    }
    if found.events.iter().any(|event| event.writes.is_err()) {
        let faults = program
            .functions
            .iter()
            .filter_map(|function| wrapper_fault(function, &mut interpreter));
        found.broken_wrapper = faults
            .min_by_key(|(bytes, _)| *bytes)
            .map(|(_, obstacle)| obstacle);
    }
    found
}

/// What is wrong with a helper that writes only numbers, and how many bytes it writes.
fn wrapper_fault<'p>(
    function: &'p Function,
    interpreter: &mut Interpreter<'p>,
) -> Option<(usize, Obstacle)> {
    if interpreter.kind(function) != Kind::Helper {
        return None;
    }
    let steps = interpreter.run(function, None).steps;
    let Action::Byte { buffer, value, .. } = &steps.first()?.action else {
        return None;
    };
    let mut writes = assemble(&steps, buffer);
    // One that writes more than the tag's two bytes opens an event.
    if tag_parameter(value).is_some() && (3..=EVENT_HEAD).contains(&steps.len()) {
        writes = writes.and_then(without_head);
    }
    let only_numbers = steps.iter().all(|step| step.number().is_some());
    Some((steps.len(), writes.err().filter(|_| only_numbers)?))
}

impl<'p> Found<'p> {
    fn add_framing(&mut self, steps: &[Step]) {
        // The declarations interrupt the header's own writes.
        let steps: Vec<_> = steps
            .iter()
            .filter(|step| step.may_write())
            .cloned()
            .collect();
        let buffer = steps.iter().find_map(|step| match &step.action {
            Action::Byte { buffer, .. } => Some(buffer),
            _ => None,
        });
        match buffer.map(|buffer| assemble(&steps, buffer)) {
            Some(Ok(writes)) => self.framing.push(writes),
            Some(Err(obstacle)) => self.obstacles.push(obstacle),
            None => {}
        }
    }

    fn add(&mut self, program: &Program, function: &'p Function, steps: &[Step]) {
        let tag = |step: &Step| {
            program
                .tag(step.number()?)
                .map(|(name, tag)| (name.to_owned(), tag))
        };
        let is_seek = |step: &Step| matches!(step.action, Action::Seek(_));
        let continues_number = |a: &Step, b: &Step| {
            matches!(a.action, Action::Byte { shift: 1.., .. }) && a.number() == b.number()
        };
        let writes_header = (steps.iter())
            .any(|step| step.number().is_some_and(is_format_constant) && tag(step).is_none());

        for run in
            steps.chunk_by(|a, b| !is_seek(b) && (tag(b).is_none() || continues_number(a, b)))
        {
            let first = &run[0];
            let stray = run.iter().find(|step| step.may_write());
            match (&first.action, tag(first), stray) {
                (Action::Byte { buffer, .. }, Some((name, tag)), _) => self.events.push(Written {
                    name,
                    tag,
                    function,
                    span: first.origin.statements[0],
                    buffer: buffer.clone(),
                    writes: assemble(run, buffer).and_then(without_head),
                }),
                (_, _, None) => {}
                _ if writes_header => self.add_framing(run),
                (
                    Action::Seek(start),
                    _,
                    Some(Step {
                        action: Action::Byte { buffer, .. },
                        ..
                    }),
                ) => {
                    let writes = assemble(&run[1..], buffer);
                    self.patches.push(Patch {
                        start: start.clone(),
                        buffer: buffer.clone(),
                        writes,
                    });
                }
                (_, _, Some(step)) => {
                    let obstacle = match step.action {
                        Action::Unclear(why) => Obstacle::of(step, why),
                        _ => {
                            Obstacle::at(step.origin.statements[0], "this writes outside any event")
                        }
                    };
                    if !self.obstacles.contains(&obstacle) {
                        self.obstacles.push(obstacle);
                    }
                }
            }
        }
    }
}

/// Joins bytes into numbers. Nothing may interrupt the writes, and all must go to `buffer`.
fn assemble(steps: &[Step], buffer: &Expr) -> Result<Vec<Write>, Obstacle> {
    let end = steps
        .iter()
        .rposition(Step::may_write)
        .map_or(0, |last| last + 1);
    let is_open = |step: &&Step| !matches!(step.action, Action::Gap(_));
    let mut after = steps[end..].iter().take_while(is_open);
    if let Some(call) = after.find(|step| matches!(step.action, Action::Foreign)) {
        return Err(Obstacle::of(call, FOREIGN));
    }
    let mut rest = &steps[..end];
    let mut writes = Vec::new();
    while let [step, ..] = rest {
        let (shape, taken) = match &step.action {
            Action::Byte { buffer: other, .. } | Action::Copy { buffer: other, .. }
                if other != buffer =>
            {
                return Err(Obstacle::at(
                    step.origin.statements[0],
                    "this writes to another buffer",
                ));
            }
            Action::Byte { value, shift, .. } => {
                let width = shift / 8 + 1;
                let is_next = |(step, place): (&Step, i64)| {
                    matches!(step.action, Action::Byte { shift, .. } if shift == 8 * place)
                        && step.number() == Some(value)
                };
                let taken = rest
                    .iter()
                    .zip((0..width).rev())
                    .take_while(|&pair| is_next(pair))
                    .count();
                if taken as i64 != width || taken == 0 {
                    let why = match value {
                        Expr::Narrowed(..) => &format!(
                            "a type or a cast cuts the value to `{value}` before it is written"
                        ),
                        _ => "these bytes do not make a big-endian number",
                    };
                    return Err(Obstacle::of(&rest[taken.saturating_sub(1)], why));
                }
                (
                    Shape::Number {
                        value: value.clone(),
                        width,
                    },
                    taken,
                )
            }
            Action::Copy { source, length, .. } => (
                Shape::Copy {
                    source: source.clone(),
                    length: length.clone(),
                },
                1,
            ),
            Action::Repeat { count, steps } => {
                if let Some(exit) = steps.iter().find(|step| !step.may_write()) {
                    return Err(Obstacle::of(exit, "this may cut a loop of writes short"));
                }
                (
                    Shape::Repeat {
                        count: count.clone(),
                        writes: assemble(steps, buffer)?,
                    },
                    1,
                )
            }
            Action::Gap(why) | Action::Unclear(why) => return Err(Obstacle::of(step, why)),
            Action::Foreign => return Err(Obstacle::of(step, FOREIGN)),
            Action::Leave { .. } | Action::Seek(_) => {
                return Err(Obstacle::of(step, "this may leave the event half written"));
            }
        };
        // A number comes from the statements that all its bytes share.
        let mut origin = step.origin.clone();
        let shared = origin
            .statements
            .iter()
            .zip(&rest[taken - 1].origin.statements);
        origin
            .statements
            .truncate(shared.take_while(|(a, b)| a == b).count().max(1));
        writes.push(Write { shape, origin });
        rest = &rest[taken..];
    }
    Ok(writes)
}

/// Drops the tag and the time, which must have their usual widths. The time is the clock's or the
/// caller's.
fn without_head(mut writes: Vec<Write>) -> Result<Vec<Write>, Obstacle> {
    for (index, wanted, what) in [(0, 2, "a 16-bit tag"), (1, 8, "a 64-bit time")] {
        let write = writes.get(index);
        if !write.is_some_and(|w| matches!(w.shape, Shape::Number { width, .. } if width == wanted))
        {
            let statements = write.unwrap_or(&writes[0]).origin.statements.clone();
            return Err(Obstacle {
                why: format!("every event needs {what} here"),
                statements,
            });
        }
    }
    if let Shape::Number { value, .. } = &writes[1].shape
        && !value.is_clock()
        && !matches!(value, Expr::Parameter(_))
    {
        return Err(Obstacle {
            why: format!(
                "its time is `{value}`, which is not known to be the clock in nanoseconds"
            ),
            statements: writes[1].origin.statements.clone(),
        });
    }
    Ok(writes.split_off(2))
}
