//! `evlog encode`

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Error, Result, anyhow, bail, ensure};
use clap::Args;

use super::print::{Outcome, print_error, print_warning};
use super::writer::AnyWriter;
use crate::codec::frame::{Declaration, Header};
use crate::io::input::Input;
use crate::io::output::Output;
use crate::io::progress::Progress;
use crate::mercury::{self, Version};
use crate::report::Severity;
use crate::spec::table::{Table, Writer};
use crate::tools::fault::compression_fault;
use crate::tools::jsonl::source::{EncodeError, Source};
use crate::tools::jsonl::{self, Encoded};

const EXAMPLES: &str = "\
Examples:
  evlog decode big.eventlog | jq -c 'select(.event != \"GC_WORK\")' | evlog encode -o small.eventlog
  echo '{\"event\":\"USER_MSG\",\"time\":1,\"cap\":0,\"fields\":{\"message\":\"hi\"}}' |
    evlog encode --writer ghc-9.6.6 -o hi.eventlog
  evlog decode Deep.data | evlog encode --writer mercury-deep-9 -o Deep9.data";

/// Turn JSON Lines back into a log or a deep profile
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Encode {
    /// The JSON Lines, or - for standard input
    #[arg(default_value = "-")]
    file: PathBuf,

    /// Write this writer's header, such as that of ghc-9.6.6, so that event lines alone are enough.
    /// mercury-deep-8 and mercury-deep-9 convert a deep profile
    #[arg(long, value_name = "WRITER")]
    writer: Option<AnyWriter>,

    /// Where to write the log, or - for standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
}

impl Encode {
    pub(super) fn run(self) -> Result<Outcome> {
        let header = self
            .writer
            .and_then(AnyWriter::eventlog)
            .map(header_of)
            .transpose()?;
        let progress = Progress::of_bytes();
        let input = Input::open_with_progress(&self.file, &progress)?;
        let name = input.name().to_owned();
        let mut output = Output::create(&self.output, &[&self.file])?;
        let version = self.writer.and_then(AnyWriter::deep);
        let result = match Source::new(input) {
            Ok(source)
                if source
                    .format()
                    .map_or(version.is_some(), |format| format == mercury::FORMAT) =>
            {
                ensure!(
                    header.is_none(),
                    "{name} describes a deep profile, whose writers are mercury-deep-8 and mercury-deep-9"
                );
                profile(source, version, output.file())
            }
            Ok(source) => {
                ensure!(version.is_none(), "{name} does not describe a deep profile");
                eventlog(source, header.as_ref(), output.file(), &name)
            }
            Err(error) => Err(error),
        };
        drop(progress);

        let fault = match result {
            Ok(warnings) => {
                warnings.iter().for_each(print_warning);
                return output.commit().map(|()| Outcome::Sound);
            }
            Err(EncodeError::Invalid {
                line: Some(line),
                message,
            }) => anyhow!("{name}, line {line}: {message}"),
            Err(EncodeError::Invalid {
                line: None,
                message,
            }) => anyhow!("{name}: {message}"),
            Err(EncodeError::Newer(version)) => bail!(
                "{name} is in version {version} of the text form, and this evlog reads up to {}",
                jsonl::VERSION
            ),
            Err(EncodeError::Read(error)) => match compression_fault(error, 0) {
                Ok(fault) => anyhow!("{name}: {}", fault.message),
                Err(error) => return Err(Error::new(error).context(format!("cannot read {name}"))),
            },
            Err(EncodeError::Write(error)) => {
                return Err(Error::new(error).context(output.cannot_write()));
            }
        };
        print_error(&fault);
        Ok(Outcome::Fault)
    }
}

/// Writes a log, and returns what to warn of.
fn eventlog(
    source: Source<'_>,
    header: Option<&Header>,
    output: &mut File,
    name: &str,
) -> Result<Vec<String>, EncodeError> {
    let Encoded { added_end } = jsonl::encode(source, header, output)?;
    let warning =
        format!("{name} lacks an `end` line, and may be cut short; an end marker was added");
    Ok(Vec::from_iter(added_end.then_some(warning)))
}

/// Writes a deep profile, and returns what to warn of.
fn profile(
    source: Source<'_>,
    version: Option<Version>,
    output: &mut File,
) -> Result<Vec<String>, EncodeError> {
    let encoded = mercury::encode(source, version)?;
    output
        .write_all(&encoded.bytes)
        .map_err(EncodeError::Write)?;
    // The format has no end marker, so only this shows that lines are missing.
    let findings = mercury::check(&encoded.bytes).findings;
    let errors = findings
        .iter()
        .map(|finding| &finding.first)
        .filter(|fault| fault.code.severity() == Severity::Error);
    let errors =
        errors.map(|fault| format!("the output is faulty: {} [{}]", fault.message, fault.code));
    Ok(encoded.losses.into_iter().chain(errors).collect())
}

fn header_of(writer: Writer) -> Result<Header> {
    let table = Table::builtin();
    table.check_writer(writer).map_err(Error::msg)?;
    let declarations = table
        .layouts_of(writer)
        .into_iter()
        .map(|layout| Declaration {
            tag: layout.tag,
            size: Some(layout.declared_size.to_wire())
                .filter(|&size| size != crate::codec::dialect::VARIABLE),
            description: layout.description.into(),
            extension: layout.extra_info.into(),
        });
    Ok(Header::new(declarations.collect()))
}
