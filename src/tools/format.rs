//! What the commands need from a file format, and how the eventlog provides it.
//!
//! To add a format, implement [`Format`] and list it in `suite/formats.rs`.

use std::io::{Read, Seek, Write};

use anyhow::{Error, Result, bail, ensure};

use super::check::{Checked, check};
use super::explain::{Explanation, Focus, explain};
use super::header::header_of;
use super::jsonl::object::Invalid;
use super::jsonl::source::{EncodeError, Source};
use super::jsonl::{EVENTLOG, decode, encode};
use super::show::{Options, show};
use crate::codec::frame::MAGIC;
use crate::io::limits;
use crate::report::Findings;
use crate::spec;
use crate::spec::generate::{Fault, Generator, Random};
use crate::spec::table::Writer;

/// A kind of file. A fault in a file is a result; a method fails only if it could not do its work.
pub(crate) trait Format: Sync {
    /// Its name in JSON, such as `eventlog`.
    fn name(&self) -> &'static str;

    /// Its name in a sentence, such as "an eventlog".
    fn title(&self) -> &'static str;

    /// Whether a file that starts with `head` is of this format.
    fn recognises(&self, head: &[u8]) -> bool;

    /// Whether the writer of this name, such as `ghc-9.6.6`, writes this format.
    fn has_writer(&self, name: &str) -> bool;

    /// Finds all that is wrong with a file.
    fn check(&self, input: &mut dyn Read) -> Result<Checked>;

    /// Prints all that can be decoded for a person, and returns the errors.
    fn show(
        &self,
        input: &mut dyn Read,
        options: &Options,
        out: &mut dyn Write,
    ) -> Result<Findings>;

    /// Sets bytes of the file `name` beside their fields, and beside the C of its `writer`.
    fn explain(
        &self,
        input: &mut dyn Read,
        name: &str,
        focus: Focus,
        writer: Option<Writer>,
    ) -> Result<Explanation>;

    /// Prints a file as JSON Lines, and returns the errors.
    fn decode(&self, input: &mut dyn Read, out: &mut dyn Write) -> Result<Findings>;

    /// Turns JSON Lines back into a file, as `writer` would write it. Returns the warnings.
    fn encode(
        &self,
        source: Source<'_>,
        writer: Option<&str>,
        out: &mut dyn WriteAndSeek,
    ) -> Result<Vec<String>, EncodeError>;

    /// Makes up a file. Returns it, and the lines that say where its fault is.
    fn generate(&self, wish: &Wish<'_>, random: &mut Random<'_, '_>) -> Result<(Vec<u8>, String)>;
}

/// What a generated file should be like.
pub(crate) struct Wish<'a> {
    pub(crate) writer: &'a str,
    pub(crate) count: u64,
    /// The names or tags of its events. If there are none, it has all.
    pub(crate) events: &'a [String],
    pub(crate) is_extreme: bool,
    pub(crate) fault: Option<Fault>,
}

/// An output in which a size can be filled in afterwards.
pub(crate) trait WriteAndSeek: Write + Seek {}

impl<T: Write + Seek> WriteAndSeek for T {}

/// GHC's eventlog.
pub(crate) struct Eventlog;

impl Format for Eventlog {
    fn name(&self) -> &'static str {
        EVENTLOG
    }

    fn title(&self) -> &'static str {
        "an eventlog"
    }

    fn recognises(&self, head: &[u8]) -> bool {
        head.starts_with(MAGIC)
    }

    fn has_writer(&self, name: &str) -> bool {
        name.parse::<Writer>().is_ok()
    }

    fn check(&self, input: &mut dyn Read) -> Result<Checked> {
        Ok(check(input)?)
    }

    fn show(
        &self,
        input: &mut dyn Read,
        options: &Options,
        out: &mut dyn Write,
    ) -> Result<Findings> {
        ensure!(
            options.sections.is_empty() && !options.restrict,
            "--section and --restrict are for deep profiles, and this is none"
        );
        show(input, &options.filter, options.order, out)
    }

    fn explain(
        &self,
        input: &mut dyn Read,
        name: &str,
        focus: Focus,
        writer: Option<Writer>,
    ) -> Result<Explanation> {
        explain(input, name, focus, writer)
    }

    fn decode(&self, input: &mut dyn Read, out: &mut dyn Write) -> Result<Findings> {
        decode(input, out)
    }

    fn encode(
        &self,
        source: Source<'_>,
        writer: Option<&str>,
        out: &mut dyn WriteAndSeek,
    ) -> Result<Vec<String>, EncodeError> {
        let header = writer.map(|name| header_of(name.parse()?));
        encode(source, header.transpose().map_err(Invalid)?.as_ref(), out)
    }

    fn generate(&self, wish: &Wish<'_>, random: &mut Random<'_, '_>) -> Result<(Vec<u8>, String)> {
        let most = limits::GENERATED_EVENTS;
        ensure!(
            wish.count <= most,
            "--events is at most {most} for an eventlog"
        );
        let writer: Writer = wish.writer.parse().map_err(Error::msg)?;
        let format = spec::format::Format::of(writer).map_err(Error::msg)?;
        let mut generator = Generator::new(format, wish.is_extreme);
        for event in wish.events {
            ensure!(
                generator.events.iter().any(|it| it.is_called(event)),
                "{writer} posts no event {event:?}; `evlog table --writer {writer}` shows its events, and --extreme allows those that it only declares"
            );
        }
        if !wish.events.is_empty() {
            (generator.events).retain(|it| wish.events.iter().any(|event| it.is_called(event)));
        }
        let log = generator.draw(wish.count as usize, random);
        let Some(fault) = wish.fault else {
            return Ok((log.as_bytes().into(), String::new()));
        };
        let Some(faulty) = log.broken_by(fault, random) else {
            let (name, advice) = (fault.name(), "try more --events, or another writer");
            bail!("nothing in this log of {writer} can be broken by {name}; {advice}");
        };
        Ok((faulty.as_bytes().into(), format!("{faulty:?}\n")))
    }
}
