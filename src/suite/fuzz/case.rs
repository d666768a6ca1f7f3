//! A log to try, in a form that can be changed and still says what a reader should find.

use std::sync::Arc;

use crate::spec::format::Format;
use crate::spec::generate::{Event, Fault, Log, Post, Random, Value};
use crate::spec::table::{Layout, Table};
use crate::spec::vector::{Validity, Vector};

#[derive(Clone)]
pub(super) struct Case {
    pub(super) format: Arc<Format>,
    /// What a later runtime would declare: unknown events, and known ones that have grown.
    pub(super) later: Vec<Layout<'static>>,
    /// In file order. They have no values for what their events have grown by.
    pub(super) posts: Vec<Post>,
    /// A fault, and the seed that places it.
    pub(super) fault: Option<(Fault, u64)>,
}

impl Case {
    pub(super) fn layout(&self, tag: u16) -> Option<&Layout<'static>> {
        let later = self.later.iter().find(|layout| layout.tag == tag);
        later.or(self.format.layout(tag))
    }

    /// Returns `None` if the log has no place for its fault.
    pub(super) fn vector(&self) -> Option<Vector> {
        let log = self.log();
        let mut vector = Vector::of_log(&log);
        let mut subject = log.events().first().filter(|_| self.posts.len() <= 2);
        if let Some((fault, seed)) = self.fault {
            let faulty = log.broken_by(fault, &mut Random::seeded(seed))?;
            // Anyone can see a cut, whichever event it is in.
            let spoiled = log.events().get(faulty.events_before().len());
            let is_inside = |it: &&Event| it.place == faulty.damaged[0];
            subject = spoiled.filter(is_inside).filter(|_| fault != Fault::Cut);
            (vector.validity, vector.bytes) = (Validity::Invalid, Some(faulty.bytes));
        }
        vector.event = subject.map(|event| event.name.into());
        Some(vector)
    }

    /// Whether a reader may overlook its fault, as it has no need of a block's size, or of what
    /// follows the end marker.
    pub(super) fn has_subtle_fault(&self) -> bool {
        let faulty = |(fault, seed)| self.log().broken_by(fault, &mut Random::seeded(seed));
        (self.fault.and_then(faulty)).is_some_and(|it| it.has_lengths_that_end())
    }

    fn log(&self) -> Log {
        let mut declared = self.format.declared.clone();
        for later in &self.later {
            match declared.iter_mut().find(|own| own.tag == later.tag) {
                Some(own) => *own = later.clone(),
                None => declared.push(later.clone()),
            }
        }
        let format = Arc::new(Format::declaring(self.format.writer, declared));
        let post = |post: &Post| {
            let (layout, mut post) = (self.layout(post.tag)?, post.clone());
            post.values
                .resize(layout.fields.len(), Value::Number(0xeeee));
            // The runtime has something to add to only one stop status in all its versions.
            if let ("STOP_THREAD", [_, Value::Number(status), info, ..]) =
                (layout.name, &mut post.values[..])
                && layout.fields[2].name == "info"
            {
                let all = Table::current().enumeration(layout.fields[1].meaning, layout.writer);
                let mut named = all.iter().filter(|it| u64::from(it.number) == *status);
                if !named.any(|it| it.name == "BlockedOnBlackHole") {
                    *info = Value::Number(0);
                }
            }
            Some(post)
        };
        Log::of_posts(&format, self.posts.iter().filter_map(post))
    }
}
