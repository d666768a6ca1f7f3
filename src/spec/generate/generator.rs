//! The choice between realistic and extreme logs, and of their events.

use std::sync::Arc;

use arbitrary::Unstructured;

use super::log::Log;
use super::program;
use super::random::Random;
use crate::spec::format::Format;
use crate::spec::table::{Layout, Status};

/// Makes logs of one writer, as `evlog generate` does.
///
/// ```
/// use ghc_evlog::generate::{Generator, arbitrary::Unstructured};
///
/// let generator = Generator::realistic("ghc-9.6.6").expect("a known writer");
/// let generator = generator.only(&["USER_MSG"]).expect("an event that it posts");
/// let log = generator.log(10, &mut Unstructured::new(b"any bytes"));
/// assert_eq!(log.events().len(), 10);
/// assert!(log.events().iter().all(|event| event.name == "USER_MSG"));
/// ```
#[derive(Clone, Debug)]
pub struct Generator {
    format: Arc<Format>,
    pub(crate) events: Vec<Layout<'static>>,
    is_extreme: bool,
}

impl Generator {
    /// Makes logs like those of a real run: only events that the writer posts, with ordinary values
    /// and in an order that makes sense.
    ///
    /// A writer is named like `ghc-9.6.6`, `eden-8.2.2`, `perf` or `mercury`. Returns `None` if
    /// there is no such writer.
    pub fn realistic(writer: &str) -> Option<Generator> {
        Some(Generator::new(
            Format::of(writer.parse().ok()?).ok()?,
            false,
        ))
    }

    /// Makes logs that are valid but strain a reader: every event that the writer declares, in any
    /// order, with values at their boundaries and text that need not be UTF-8.
    pub fn extreme(writer: &str) -> Option<Generator> {
        Some(Generator::new(Format::of(writer.parse().ok()?).ok()?, true))
    }

    pub(crate) fn new(format: Arc<Format>, is_extreme: bool) -> Generator {
        let mut events = format.declared.clone();
        events.retain(|it| it.is_event() && (is_extreme || it.status == Status::Emitted));
        Generator {
            format,
            events,
            is_extreme,
        }
    }

    /// Chooses events by name. A realistic log also has those that they cannot do without, such as
    /// a `RUN_THREAD` before each `STOP_THREAD`.
    ///
    /// Returns `None` if there are no names, or if the generator has no event of one of them.
    pub fn only(mut self, names: &[&str]) -> Option<Generator> {
        self.events.retain(|event| names.contains(&event.name));
        let is_there = |name: &&str| self.events.iter().any(|event| event.name == *name);
        (!names.is_empty() && names.iter().all(is_there)).then_some(self)
    }

    /// A log of `count` events. Each kind of event has its turn before most come again.
    pub fn log(&self, count: usize, choices: &mut Unstructured<'_>) -> Log {
        self.draw(count, &mut Random::Bytes(choices))
    }

    pub(crate) fn draw(&self, count: usize, random: &mut Random<'_, '_>) -> Log {
        let (format, events) = (&self.format, Vec::from_iter(&self.events));
        match self.is_extreme {
            true => Log::of_length(format, &events, count, random),
            false => Log::of_posts(format, program::run(format, &events, count, random)),
        }
    }
}
