//! A cause as reports give it.

use std::collections::BTreeSet;
use std::io::{self, Write};

use serde::{Deserialize, Serialize};

use super::evidence::{Scope, Stage};
use super::group::Group;
use super::oddity::PHRASES;
use super::trigger::Trigger;
use crate::io::words::counted;
use crate::report::style::{EMPHASIS, ERROR, WARNING};
use crate::spec::vector::Role;
use crate::suite::conform::failure::{Failure, ORDER, Symptom};
use crate::suite::conform::text::{note, paragraph, safe};

#[derive(Deserialize, Serialize)]
pub(crate) struct Cause {
    pub(crate) role: Role,
    pub(crate) code: Symptom,
    /// Set if it is about just one.
    pub(crate) event: Option<String>,
    /// The first of `fields`, unless it is about several fields of several events.
    field: Option<String>,
    /// The oddity that it needs.
    with: Option<String>,
    events: BTreeSet<String>,
    fields: Vec<String>,
    /// How many logs show it.
    pub(crate) count: usize,
    /// One sentence.
    pub(crate) message: String,
    /// How the smallest log fails.
    pub(crate) failure: Failure,
}

impl<E> Group<'_, E> {
    /// The cause, with the `failure` of the log that shows it.
    pub(crate) fn cause(&self, role: Role, failure: Failure) -> Cause {
        let (mut events, mut fields) = (BTreeSet::new(), Vec::new());
        for (clue, _) in &self.members {
            let is_guilty =
                |it: &&Trigger| self.triggers.iter().any(|t| !t.is_empty() && t.covers(it));
            for guilty in clue.suspects.iter().filter(is_guilty) {
                events.extend(guilty.event.clone());
                let is_about_value = self.with().is_some_and(is_of_value);
                let field = guilty.field.clone();
                let field = field.filter(|_| self.scope == Scope::Field || is_about_value);
                fields.extend(field.filter(|field| !fields.contains(field)));
            }
        }
        let event = events.first().filter(|_| events.len() == 1).cloned();
        let mut cause = Cause {
            role,
            code: failure.code,
            field: fields
                .first()
                .filter(|_| event.is_some() || fields.len() == 1)
                .cloned(),
            event,
            with: self.with().map(Into::into),
            events,
            fields,
            count: self.count(),
            message: String::new(),
            failure,
        };
        cause.message = safe(&format!("The {role} {}.", self.predicate(&cause))).to_string();
        cause
    }

    fn without_trigger(&self, verb: &str) -> String {
        let (clue, seen) = self.members[0];
        match &*clue.topic {
            _ if self.scope == Scope::Unsupported => "prints no event that the logs have".into(),
            _ if self.is_certain => format!("{verb} every log"),
            "" => format!(
                "{verb} some logs, the smallest of {}",
                counted(seen.size.0, "event")
            ),
            "log" => format!("{verb} a log of yours; `evlog shrink` can find out why"),
            topic => format!("{verb} some of the vectors in {topic}/"),
        }
    }

    fn predicate(&self, cause: &Cause) -> String {
        let (trigger, clue) = (
            self.triggers.first().expect("it has one"),
            self.members[0].0,
        );
        let verb = match cause.code {
            Symptom::MissingEvent if clue.scope == Scope::Unsupported => "does not know",
            Symptom::MissingEvent
                if cause
                    .failure
                    .event
                    .iter()
                    .all(|it| cause.events.contains(it)) =>
            {
                "misses"
            }
            Symptom::MissingEvent if trigger.is_empty() => "misses events in",
            Symptom::MissingEvent => "loses its place after",
            Symptom::RejectsValid if cause.failure.has_crashed => "crashes on",
            Symptom::RejectsValid => "rejects",
            Symptom::AcceptsInvalid => "accepts",
            Symptom::NotJson => "prints something other than JSON for",
            Symptom::ExtraEvent => "makes up an event next to",
            Symptom::MissingField => "leaves out or misnames",
            Symptom::ExtraField => "makes up",
            Symptom::WrongValue => "misreads",
            Symptom::WrongBytes => "miswrites",
            Symptom::DamagedLog => "writes a damaged log for",
            Symptom::TimedOut => "hangs on",
            Symptom::AbnormalEnd => "crashes on",
        };
        let withs = Vec::from_iter(self.triggers.iter().flat_map(|it| it.with.as_deref()));
        let events = few(cause.events.iter().cloned(), "event");
        let object = match self.stage {
            Some(stage) => {
                let writers = match stage {
                    Stage::OldGhc => "GHC 7.0 and older",
                    _ => "Eden, Mercury or perf",
                };
                return format!("fails on logs of {writers}; --writers can leave those out");
            }
            _ if cause.fields == [ORDER] => return "changes the order of events".into(),
            _ if self.scope == Scope::Invalid && withs.len() == 1 => {
                return format!("{verb} a log that {}", phrase(withs[0]));
            }
            _ if self.scope == Scope::Invalid => return format!("{verb} invalid logs"),
            _ if trigger.is_empty() => return self.without_trigger(verb),
            _ if cause.events.is_empty() => {
                let writers = withs.into_iter().map(String::from);
                return format!("{verb} the header of {}", few(writers, "writer"));
            }
            _ if self.scope == Scope::Field => {
                let fields = cause.fields.iter().map(|field| format!("`{field}`"));
                format!("{} of {events}", few(fields, "field"))
            }
            _ if trigger.event.is_none() && self.with().is_some() => "an event".into(),
            _ => events,
        };
        let value = match (&cause.fields[..], trigger.kind.as_deref()) {
            ([_], _) if self.scope == Scope::Field => "it".into(),
            ([field], _) => format!("`{field}`"),
            (_, kind) => format!("a {}", kind.unwrap_or("value").replace('-', " ")),
        };
        let when = match self.with() {
            Some(with) if is_of_value(with) => format!(" when {value} {}", phrase(with)),
            Some(with) if self.scope == Scope::Field || self.triggers.len() > 1 => {
                format!(" when {}", phrase(with))
            }
            Some(with) => format!(" when {}", phrase(with).replace("the event", "it")),
            None if self.is_certain || self.scope == Scope::Field => String::new(),
            None => ", but not always".into(),
        };
        let hint = match self.scope {
            Scope::Unsupported => "; --partial allows that",
            _ => "",
        };
        format!("{verb} {object}{when}{hint}")
    }
}

/// Any other name is that of an enumeration's value.
fn phrase(with: &str) -> String {
    let listed = PHRASES.iter().find(|(name, _)| *name == with);
    listed.map_or_else(|| format!("is {with}"), |(_, phrase)| phrase.to_string())
}

fn is_of_value(with: &str) -> bool {
    !phrase(with).starts_with("the event")
}

/// The names, or else how many they are.
fn few(names: impl Iterator<Item = String>, noun: &str) -> String {
    match &Vec::from_iter(names)[..] {
        [one] => one.clone(),
        [first, second] => format!("{first} and {second}"),
        many => counted(many.len(), noun),
    }
}

impl Cause {
    /// The sentence under its `number`, and all that is known about the log that shows it.
    pub(crate) fn details(&self, number: usize) -> String {
        let Cause {
            message, failure, ..
        } = self;
        let mut text = format!("{ERROR}{number}.{ERROR:#} {EMPHASIS}{message}{EMPHASIS:#}\n");
        if self.events.len() > 1 {
            text += &paragraph("events", &list(&self.events));
        }
        if self.fields.len() > 2 {
            text += &paragraph("fields", &list(&self.fields));
        }
        text + &note("example", &failure.message) + &failure.to_string()
    }
}

fn list<'a>(names: impl IntoIterator<Item = &'a String>) -> String {
    Vec::from_iter(names.into_iter().map(|name| safe(name).to_string())).join(", ")
}

/// A line for each cause, with the number of its logs, which a report calls `noun`s.
pub(crate) fn write_summary<'c>(
    out: &mut dyn Write,
    causes: impl Iterator<Item = &'c Cause>,
    noun: &str,
) -> io::Result<()> {
    let mut lines = String::new();
    for (cause, number) in causes.zip(1..) {
        let count = counted(cause.count, noun);
        lines += &format!("{ERROR}{number:>2}.{ERROR:#} {} ({count})\n", cause.message);
    }
    write!(out, "{lines}{}", if lines.is_empty() { "" } else { "\n" })
}

/// Lists the events and fields that a partial implementation does not know.
pub(crate) fn write_unsupported(
    out: &mut dyn Write,
    role: Role,
    names: &[String],
) -> io::Result<()> {
    if names.is_empty() {
        return Ok(());
    }
    let title = format!("Not supported by the {role}:");
    writeln!(
        out,
        "{WARNING}{title}{WARNING:#}\n{}",
        paragraph("names", &list(names))
    )
}
