//! `evlog encode`

use std::path::PathBuf;

use anyhow::{Error, Result, anyhow};
use clap::Args;

use super::{Outcome, print_aside, print_error};
use crate::frame::{Declaration, Header};
use crate::jsonl::source::{EncodeError, Source};
use crate::jsonl::{self, Encoded};
use crate::render::style::WARNING;
use crate::system::input::{Input, compression_fault};
use crate::system::output::Output;
use crate::system::progress::Progress;
use crate::table::{Table, Writer};

const EXAMPLES: &str = "\
Examples:
  evlog decode big.eventlog | jq -c 'select(.event != \"GC_WORK\")' | evlog encode -o small.eventlog
  echo '{\"event\":\"USER_MSG\",\"time\":1,\"cap\":0,\"fields\":{\"message\":\"hi\"}}' |
    evlog encode --writer ghc-9.6.6 -o hi.eventlog";

/// Turn JSON Lines back into a log
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Encode {
    /// The JSON Lines, or - for standard input
    #[arg(default_value = "-")]
    file: PathBuf,

    /// Write this writer's header, such as that of ghc-9.6.6, so that event lines alone are enough
    #[arg(long, value_name = "WRITER")]
    writer: Option<Writer>,

    /// Where to write the log, or - for standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
}

impl Encode {
    pub(super) fn run(self) -> Result<Outcome> {
        let header = self.writer.map(header_of).transpose()?;
        let progress = Progress::of_bytes();
        let input = Input::open_with_progress(&self.file, &progress)?;
        let name = input.name().to_owned();
        let mut output = Output::create(&self.output, &[&self.file])?;
        let result = Source::new(input)
            .and_then(|source| jsonl::encode(source, header.as_ref(), output.file()));
        drop(progress);

        let fault = match result {
            Ok(Encoded { added_end }) => {
                if added_end {
                    print_aside(format_args!(
                        "{WARNING}warning{WARNING:#}: {name} has no `end` line, and may be cut short; an end marker was added\n"
                    ));
                }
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

fn header_of(writer: Writer) -> Result<Header> {
    let table = Table::builtin();
    table.check_writer(writer).map_err(Error::msg)?;
    let declarations = table
        .layouts_of(writer)
        .into_iter()
        .map(|layout| Declaration {
            tag: layout.tag,
            size: Some(layout.declared_size.to_wire())
                .filter(|&size| size != crate::dialect::VARIABLE),
            description: layout.description.into(),
            extension: layout.extra_info.into(),
        });
    Ok(Header::new(declarations.collect()))
}
