//! Runs every function, and sorts what it writes into events, the header and filled-in blocks.

use super::expr::Expr;
use super::interpret::{Action, EVENT_HEAD, Interpreter, Kind, Step};
use super::preprocessor::doubtful_names;
use super::program::{Function, Program};
use super::span::{Obstacle, Role, Span};
use super::writes::{Write, assemble, without_head};

/// One function's way of writing one event.
pub(super) struct Written<'p> {
    pub(super) name: String,
    pub(super) tag: u16,
    pub(super) function: &'p Function,
    /// The position of the parameter that gives the tag, if the caller chooses it.
    pub(super) chosen_by: Option<usize>,
    /// The statement that posts the tag.
    pub(super) span: Span,
    pub(super) buffer: Expr,
    /// All that follows the tag and the time.
    pub(super) writes: Result<Vec<Write>, Obstacle>,
}

/// Writes that go back over earlier bytes, as `closeBlockMarker` does to fill in a block's size.
pub(super) struct Patch {
    /// The address that they start at.
    pub(super) start: Expr,
    pub(super) buffer: Expr,
    pub(super) writes: Result<Vec<Write>, Obstacle>,
}

/// All that the C writes.
#[derive(Default)]
pub(super) struct AllWrites<'p> {
    pub(super) events: Vec<Written<'p>>,
    pub(super) patches: Vec<Patch>,
    /// What each function writes of the header or the end marker. None is empty.
    pub(super) framing: Vec<Vec<Write>>,
    /// The functions that pick a buffer, and write whole events or the header to it, or flush it.
    pub(super) writers: Vec<&'p Function>,
    /// The functions that are named and called like writers, but do nothing.
    pub(super) idle: Vec<&'p Function>,
    /// What could not be followed outside any event.
    pub(super) obstacles: Vec<Obstacle>,
}

/// Fails if an event cannot be followed and a wrapper is itself wrong, such as a little-endian
/// `postWord16`. The error is about the innermost such wrapper.
pub(super) fn find<'p>(interpreter: &mut Interpreter<'p>) -> Result<AllWrites<'p>, Obstacle> {
    let program = interpreter.program;
    let mut all = AllWrites::default();
    all.obstacles.extend_from_slice(&program.obstacles);
    all.obstacles.extend(doubtful_names(interpreter));
    for function in &program.functions {
        let mut namesakes = program.functions.iter().filter(|f| f.name == function.name);
        if function.name.starts_with("post")
            && program
                .calls_of(&function.name)
                .any(|call| call.span.file.role == Role::Trace)
            && namesakes.all(|each| interpreter.kind(each) == Kind::Silent)
        {
            all.idle.push(function);
        }
        if interpreter.kind(function) != Kind::Standalone {
            continue;
        }
        all.writers
            .extend((!function.takes_buffer()).then_some(function));
        let run = interpreter.run(function, None);
        let mut numbers = run.steps.iter().filter_map(Step::number);
        let Some(position) = numbers.find_map(Expr::tag_parameter) else {
            all.add(program, function, None, &run.steps);
            continue;
        };
        // The caller chooses the tag, so run the function again for each that it may get.
        let mut tags = program.tags_passed_to(&function.name, position);
        tags.extend(run.labels.into_iter().filter(|l| program.tag(l).is_some()));
        for tag in &tags {
            let run = interpreter.run(function, Some((position, tag)));
            if !run.aborts {
                all.add(program, function, Some(position), &run.steps);
            }
        }
    }
    if all.events.iter().any(|event| event.writes.is_err()) {
        let fault = |function| wrapper_fault(function, interpreter);
        let faults = program.functions.iter().filter_map(fault);
        if let Some((_, innermost)) = faults.min_by_key(|(bytes, _)| *bytes) {
            return Err(innermost);
        }
    }
    Ok(all)
}

/// How many bytes a helper writes and what is wrong with them, if it writes only numbers.
fn wrapper_fault(helper: &Function, interpreter: &mut Interpreter) -> Option<(usize, Obstacle)> {
    if interpreter.kind(helper) != Kind::Helper {
        return None;
    }
    let steps = interpreter.run(helper, None).steps;
    let numbers: Vec<_> = steps.iter().map(Step::number).collect::<Option<_>>()?;
    let mut writes = assemble(&steps, steps.first()?.buffer()?);
    // One that writes more than the two bytes of a tag opens an event.
    if numbers[0].tag_parameter().is_some() && (3..=EVENT_HEAD).contains(&steps.len()) {
        writes = writes.and_then(without_head);
    }
    Some((steps.len(), writes.err()?))
}

impl<'p> AllWrites<'p> {
    /// Splits the steps of one run at each tag, and wherever the cursor is moved back.
    fn add(
        &mut self,
        program: &Program,
        function: &'p Function,
        chosen_by: Option<usize>,
        steps: &[Step],
    ) {
        let is_tag = |step: &Step| step.number().is_some_and(|n| program.tag(n).is_some());
        let belong_together = |a: &Step, b: &Step| match (&a.action, &b.action) {
            (_, Action::Seek(_)) => false,
            (Action::Byte { shift: 1.., .. }, _) if a.number() == b.number() => true,
            _ => !is_tag(b),
        };
        let mut numbers = steps.iter().filter_map(Step::number);
        let writes_header = numbers.any(|n| n.is_format_constant() && program.tag(n).is_none());

        for part in steps.chunk_by(belong_together) {
            let Some(write) = part.iter().find(|step| step.may_write()) else {
                continue;
            };
            if let Action::Byte { buffer, value, .. } = &part[0].action
                && let Some((name, tag)) = program.tag(value)
            {
                self.events.push(Written {
                    name: name.to_owned(),
                    tag,
                    function,
                    chosen_by,
                    span: write.origin.span().clone(),
                    buffer: buffer.clone(),
                    writes: assemble(part, buffer).and_then(without_head),
                });
            } else if writes_header {
                self.add_framing(part);
            } else if let Action::Seek(start) = &part[0].action
                && let Action::Byte { buffer, .. } = &write.action
            {
                self.patches.push(Patch {
                    start: start.clone(),
                    buffer: buffer.clone(),
                    writes: assemble(&part[1..], buffer),
                });
            } else {
                self.obstacles.push(match write.action {
                    Action::Unclear(why) => write.origin.obstacle(why),
                    _ => Obstacle::at(write.origin.span(), "this writes outside any event"),
                });
            }
        }
    }

    fn add_framing(&mut self, steps: &[Step]) {
        // The calls that declare the events interrupt the header's own writes.
        let steps: Vec<_> = steps.iter().filter(|s| s.may_write()).cloned().collect();
        let first_byte = steps.iter().find(|step| step.number().is_some());
        if let Some(buffer) = first_byte.and_then(Step::buffer) {
            match assemble(&steps, buffer) {
                Ok(writes) => self.framing.push(writes),
                Err(obstacle) => self.obstacles.push(obstacle),
            }
        }
    }
}
