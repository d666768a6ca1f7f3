//! What each command does with a deep profile.

use std::io::{self, BufWriter, Read, Write};

use anyhow::{Context, Result, ensure};

use super::check::check;
use super::explain::explain;
use super::generate::generate;
use super::jsonl::{Encoded, decode, encode};
use super::record::{FORMAT, ID_PREFIX, Numbered, Version};
use super::show::show;
use super::words::too_large;
use crate::io::limits;
use crate::report::{Findings, Severity};
use crate::spec::generate::Random;
use crate::spec::table::Writer;
use crate::tools::check::Checked;
use crate::tools::explain::{Explanation, Focus};
use crate::tools::fault::compression_fault;
use crate::tools::format::{Format, Wish, WriteAndSeek};
use crate::tools::jsonl::source::{EncodeError, Source};
use crate::tools::show::Options;

/// Mercury's `Deep.data`.
pub(crate) struct DeepProfile;

impl Format for DeepProfile {
    fn name(&self) -> &'static str {
        FORMAT
    }

    fn title(&self) -> &'static str {
        "a Mercury deep profile"
    }

    /// Also accepts a file that is cut within its first line.
    fn recognises(&self, head: &[u8]) -> bool {
        let prefix = ID_PREFIX.as_bytes();
        head.starts_with(b"Mercury d") && (head.starts_with(prefix) || prefix.starts_with(head))
    }

    fn has_writer(&self, name: &str) -> bool {
        Version::named(name).is_some()
    }

    fn check(&self, input: &mut dyn Read) -> Result<Checked> {
        let (file, unpacking) = load(input)?;
        let mut checked = check(&file);
        checked.findings.absorb(unpacking);
        Ok(checked)
    }

    fn show(
        &self,
        input: &mut dyn Read,
        options: &Options,
        out: &mut dyn Write,
    ) -> Result<Findings> {
        ensure!(
            !options.is_about_events,
            "a deep profile has no events to choose or order; it takes --section and --restrict"
        );
        let (sections, restrict) = (&options.sections, options.restrict);
        print(input, out, |file, out| show(file, sections, restrict, out))
    }

    fn explain(
        &self,
        input: &mut dyn Read,
        name: &str,
        focus: Focus,
        writer: Option<Writer>,
    ) -> Result<Explanation> {
        ensure!(writer.is_none(), "a deep profile names its own writer");
        explain(&load(input)?.0, name, focus)
    }

    fn decode(&self, input: &mut dyn Read, out: &mut dyn Write) -> Result<Findings> {
        print(input, out, decode)
    }

    fn encode(
        &self,
        source: Source<'_>,
        writer: Option<&str>,
        out: &mut dyn WriteAndSeek,
    ) -> Result<Vec<String>, EncodeError> {
        let Encoded { bytes, mut losses } = encode(source, writer.and_then(Version::named))?;
        out.write_all(&bytes).map_err(EncodeError::Write)?;
        // The format has no end marker, so only a check shows that lines are missing.
        for error in errors(&bytes).iter() {
            let (message, code) = (&error.message, error.code);
            losses.push(format!("the output is faulty: {message} [{code}]"));
        }
        Ok(losses)
    }

    fn generate(&self, wish: &Wish<'_>, random: &mut Random<'_, '_>) -> Result<(Vec<u8>, String)> {
        ensure!(
            wish.fault.is_none() && wish.events.is_empty() && !wish.is_extreme,
            "--fault is for eventlogs, not deep profiles, and so are --event and --extreme"
        );
        let version = Version::named(wish.writer).context("this writer writes no deep profiles")?;
        Ok((generate(random, version, wish.count), String::new()))
    }
}

/// Reads as much of a profile as can be unpacked, with the fault in its compression if it has one.
fn load(input: &mut dyn Read) -> Result<(Vec<u8>, Findings)> {
    let (mut file, mut findings) = (Vec::new(), Findings::default());
    let limit = limits::DEEP_PROFILE;
    let read = input.take(limit as u64 + 1).read_to_end(&mut file);
    ensure!(file.len() <= limit, too_large());
    if let Err(error) = read {
        findings.add(compression_fault(error, file.len() as u64)?);
    }
    Ok((file, findings))
}

/// Prints a profile with `print`, and returns its errors.
fn print(
    input: &mut dyn Read,
    out: &mut dyn Write,
    print: impl FnOnce(&[u8], &mut dyn Write) -> io::Result<()>,
) -> Result<Findings> {
    let (file, unpacking) = load(input)?;
    let mut out = BufWriter::new(out);
    print(&file, &mut out)?;
    out.flush()?;
    let mut errors = errors(&file);
    errors.absorb(unpacking);
    Ok(errors)
}

fn errors(file: &[u8]) -> Findings {
    let mut findings = check(file).findings;
    findings.retain(|finding| finding.code.severity() == Severity::Error);
    findings
}
