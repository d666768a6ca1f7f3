//! What `evlog info` prints.

use std::cmp::Reverse;
use std::io::{self, Write};

use serde::Serialize;
use serde_json::{Value, json};

use super::lacks::Lack;
use super::{Amount, Summary};
use crate::codec::event::{Kind, Layout};
use crate::io::escape::{Escaped, Quoted, shortened};
use crate::io::words::{counted, grouped};
use crate::report::forms::Report;
use crate::report::print::{self, AllFindings};
use crate::report::style::EMPHASIS;
use crate::spec::table::{Table, Writer};
use crate::tools::harmless::rts_flag;

/// A longer name is no program's, but text that damage has put there.
const PROGRAM_NAME: usize = 64;

pub(crate) struct Described<'a> {
    pub(crate) file: &'a str,
    pub(crate) summary: Summary,
    /// Whether to print the command line and the environment as they are.
    pub(crate) private: bool,
}

impl Described<'_> {
    /// The table's writers that have exactly this header.
    fn writers(&self) -> Vec<Writer> {
        let headers = self.summary.header.iter();
        headers
            .flat_map(|header| Table::current().writers_fitting(&header.sizes()))
            .collect()
    }

    /// Without its folder, which often names the user.
    fn program(&self) -> Option<String> {
        let path = self.summary.command.as_ref()?.arguments.first()?;
        // Damage can put a variable of the environment here.
        let name = path
            .rsplit(['/', '\\'])
            .next()
            .filter(|_| !path.contains('='))?;
        Some(shortened(name, PROGRAM_NAME).into())
    }

    fn flags(&self) -> Option<Vec<String>> {
        let flags = &self.summary.command.as_ref()?.flags;
        Some(match self.private {
            true => flags.clone(),
            false => flags.iter().map(|flag| rts_flag(flag)).collect(),
        })
    }

    /// The program's path and arguments, and its environment.
    fn private_lists(&self) -> [Option<&Vec<String>>; 2] {
        let arguments = self.summary.command.as_ref().map(|line| &line.arguments);
        [arguments, self.summary.environment.as_ref()].map(|list| list.filter(|_| self.private))
    }

    fn duration(&self) -> Option<u64> {
        self.summary.span.map(|(first, last)| last - first)
    }

    /// The kinds that occur, those with the most bytes first.
    fn kinds(&self) -> Vec<(&'static str, Amount)> {
        let names = Kind::ALL.iter().map(|kind| kind.name());
        let names = names.chain(Layout::added().iter().map(|layout| layout.name));
        let mut kinds = Vec::from_iter(names.zip(self.summary.amounts.iter().copied()));
        kinds.retain(|(_, amount)| amount.events > 0);
        kinds.sort_by_key(|(_, amount)| Reverse(amount.bytes));
        kinds
    }

    fn events(&self) -> u64 {
        self.summary
            .amounts
            .iter()
            .map(|amount| amount.events)
            .sum()
    }

    /// Each fact with its title.
    fn facts(&self) -> Vec<(&'static str, Option<String>)> {
        let summary = &self.summary;
        let writers = Some(self.writers()).filter(|writers| !writers.is_empty());
        let by_header = || Some(Table::current().describe(&writers?) + ", by its header");
        let escaped = |text: String| Escaped(text.as_bytes()).to_string();
        let flags = self.flags().map(|flags| match flags.is_empty() {
            true => "none on the command line".into(),
            false => escaped(flags.join(" ")),
        });
        let seconds = |time: u64| format!("{:.6} s", time as f64 / 1e9);
        let capabilities = Some(summary.capabilities.len()).filter(|&count| count > 0);
        let ended = match summary.has_ended {
            true => "yes",
            false => "no: the program was killed or is still running, or the file is cut",
        };
        let (events, bytes) = (
            counted(self.events(), "event"),
            counted(summary.bytes, "byte"),
        );
        let mut facts = vec![
            ("writer", summary.writer.clone().or_else(by_header)),
            ("program", self.program().map(escaped)),
            ("RTS flags", flags),
            ("duration", self.duration().map(seconds)),
            ("capabilities", capabilities.map(|count| count.to_string())),
            ("ended", Some(ended.into())),
            ("size", Some(format!("{events} in {bytes}"))),
        ];
        if self.private {
            let quoted = |word: &String| Quoted(word.as_bytes()).to_string();
            let line = |words: &Vec<_>| Vec::from_iter(words.iter().map(quoted)).join(" ");
            let lists = self.private_lists().map(|list| list.map(line));
            facts.extend(["arguments", "environment"].into_iter().zip(lists));
        }
        facts
    }
}

impl Lack {
    fn advice(&self) -> String {
        let steps = [
            self.ghc.map(|ghc| format!("use GHC {ghc} or later")),
            self.build_flags
                .map(|flags| format!("build with `{flags}`")),
            self.rts_flags
                .map(|flags| format!("run with `+RTS {flags}`")),
        ];
        let steps = Vec::from_iter(steps.into_iter().flatten()).join(", ");
        let mut parts = Vec::from_iter(self.cause);
        parts.extend((!steps.is_empty()).then_some(&steps[..]));
        parts.join("; ")
    }
}

impl Report for Described<'_> {
    fn passed(&self) -> bool {
        !self.summary.errors.has_errors()
    }

    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let (file, findings) = (self.file, &self.summary.errors);
        write!(out, "{}", AllFindings { file, findings })?;
        if self.summary.header.is_none() {
            return Ok(());
        }
        writeln!(out, "{EMPHASIS}{file}{EMPHASIS:#}")?;
        for (title, fact) in self.facts() {
            writeln!(
                out,
                "  {title:<16}  {}",
                fact.as_deref().unwrap_or("not in the log")
            )?;
        }
        let (kinds, lacks) = (self.kinds(), self.summary.lacks());
        if !kinds.is_empty() {
            writeln!(
                out,
                "\n{EMPHASIS}holds{EMPHASIS:#} {:>42} {:>15}",
                "events", "bytes"
            )?;
        }
        for (name, Amount { events, bytes }) in kinds {
            writeln!(
                out,
                "  {name:<30} {:>15} {:>15}",
                grouped(events),
                grouped(bytes)
            )?;
        }
        if !lacks.is_empty() {
            writeln!(out, "\n{EMPHASIS}lacks{EMPHASIS:#}")?;
        }
        (lacks.iter()).try_for_each(|lack| writeln!(out, "  {:<16}  {}", lack.what, lack.advice()))
    }

    fn json(&self) -> impl Serialize {
        let (summary, [arguments, environment]) = (&self.summary, self.private_lists());
        let kind = |(name, Amount { events, bytes })| json!({"event": name, "events": events, "bytes": bytes});
        json!({
            "file": self.file,
            "writer": summary.writer,
            "writers": self.writers().iter().map(ToString::to_string).collect::<Value>(),
            "program": self.program(),
            "rts_flags": self.flags(),
            "arguments": arguments,
            "environment": environment,
            "duration": self.duration(),
            "capabilities": summary.capabilities.len(),
            "ended": summary.has_ended,
            "events": self.events(),
            "bytes": summary.bytes,
            "kinds": self.kinds().into_iter().map(kind).collect::<Value>(),
            "lacks": summary.lacks(),
            "diagnostics": summary.errors.iter().map(print::json).collect::<Value>(),
        })
    }
}
