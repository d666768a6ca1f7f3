//! `evlog encode`

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail};
use clap::Args;

use super::print::{Outcome, print_error, print_warning};
use super::writer::any_writer;
use crate::io::input::Input;
use crate::io::output::Output;
use crate::io::progress::Progress;
use crate::spec::table::Table;
use crate::suite::formats;
use crate::tools::fault::compression_fault;
use crate::tools::format::Format;
use crate::tools::jsonl::VERSION;
use crate::tools::jsonl::source::{EncodeError, Source};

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
    #[arg(long, value_name = "WRITER", value_parser = known_writer)]
    writer: Option<String>,

    /// Where to write the log, or - for standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
}

impl Encode {
    pub(super) fn run(self) -> Result<Outcome> {
        let progress = Progress::of_bytes();
        let input = Input::open_with_progress(&self.file, &progress)?;
        let name = input.name().to_owned();
        let mut output = Output::create(&self.output, &[&self.file])?;
        let source = match formats::find(|format| format.recognises(input.head())) {
            Some(format) => {
                let advice = "`evlog decode` makes JSON Lines of it";
                let message = format!("this is {} already; {advice}", format.title());
                let line = Some(1);
                Err(EncodeError::Invalid { line, message })
            }
            None => Source::new(input),
        };
        let result = match source {
            Ok(source) => {
                let format = self.format_of(&source, &name)?;
                format.encode(source, self.writer.as_deref(), output.file())
            }
            Err(error) => Err(error),
        };
        drop(progress);

        let fault = match result {
            Ok(warnings) => {
                warnings.iter().for_each(print_warning);
                return output.commit().map(|()| Outcome::Sound);
            }
            Err(EncodeError::Invalid { line, message }) => match line {
                Some(line) => anyhow!("{name}, line {line}: {message}"),
                None => anyhow!("{name}: {message}"),
            },
            Err(EncodeError::Newer(version)) => bail!(
                "{name} is in version {version} of the text form, and this evlog reads up to {VERSION}"
            ),
            Err(EncodeError::Read(error)) => {
                let fault = compression_fault(error, 0).context(format!("cannot read {name}"))?;
                anyhow!("{name}: {}", fault.message)
            }
            Err(EncodeError::Write(error)) => return Err(error).context(output.cannot_write()),
        };
        print_error(&fault);
        Ok(Outcome::Fault)
    }

    /// The format that the text names or, if it names none, that of `--writer`.
    fn format_of(&self, source: &Source<'_>, name: &str) -> Result<&'static dyn Format> {
        let named = formats::named(source.format());
        let Some(writer) = &self.writer else {
            return Ok(named);
        };
        let format = match source.format() {
            Some(_) => Some(named).filter(|format| format.has_writer(writer)),
            None => formats::find(|format| format.has_writer(writer)),
        };
        let title = named.title();
        format.with_context(|| format!("{name} describes {title}, which {writer} does not write"))
    }
}

fn known_writer(name: &str) -> Result<String, String> {
    let name = any_writer(name)?;
    if let Ok(writer) = name.parse() {
        Table::current().check_writer(writer)?;
    }
    Ok(name)
}
