//! A task is created before it migrates or is deleted. All three go to the global buffer.

use std::collections::HashMap;

use super::event_ref::{EventRef, report_incomplete};
use crate::codec::event::{Kind, Payload, TaskId};
use crate::codec::frame::Event;
use crate::io::limits;
use crate::report::{Code, Findings};

#[derive(Default)]
pub(super) struct Tasks {
    /// The last event of each task. An id is used again once its task is deleted.
    last: HashMap<TaskId, EventRef>,
    /// Whether the rule has given up, because there are too many tasks.
    is_stopped: bool,
}

impl Tasks {
    pub(super) fn event(&mut self, event: &Event<'_>, is_whole: bool, findings: &mut Findings) {
        let (task, verb) = match event.payload() {
            _ if self.is_stopped => return,
            Payload::TaskCreate(create) => (create.task, None),
            Payload::TaskMigrate(migrate) => (migrate.task, Some("migrates")),
            Payload::TaskDelete(delete) => (delete.task, Some("is deleted")),
            _ => return,
        };
        let here = EventRef::of(event);
        let earlier = self.last.insert(task, here);
        let problem = match earlier {
            Some(earlier) if earlier.kind() == Kind::TaskDelete => Some("has been deleted"),
            None if is_whole => Some("was not created"),
            _ => None,
        };
        if let (Some(verb), Some(problem)) = (verb, problem) {
            let message = format_args!("a task {verb}, but {problem}");
            here.report(Code::UNKNOWN_TASK, message, earlier, findings);
        }
        if self.last.len() >= 2 * limits::ORDERED_NAMES {
            self.last.retain(|_, last| last.kind() != Kind::TaskDelete);
            if self.last.len() > limits::ORDERED_NAMES {
                self.is_stopped = true;
                let what = format_args!("tasks, since over {} are alive", limits::ORDERED_NAMES);
                report_incomplete(here.offset, what, findings);
            }
        }
    }
}
