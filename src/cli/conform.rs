//! `evlog conform`

use anyhow::Result;
use clap::Args;

use super::table::TableOption;
use super::{Outcome, ReportFormat, print_json, print_report};
use crate::conform::builtin;
use crate::conform::report::parts;
use crate::render::junit;

const EXAMPLES: &str = "\
Examples:
  evlog conform
  evlog conform --table my-events --format junit > conform.xml";

/// Run the conformance suite
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Conform {
    #[command(flatten)]
    table: TableOption,

    /// How to print the report
    #[arg(long, value_enum, default_value_t)]
    format: ReportFormat,
}

impl Conform {
    pub(super) fn run(self) -> Result<Outcome> {
        let parts = builtin::run(&*self.table.load()?);
        match self.format {
            ReportFormat::Human => print_report(parts::Human(&parts).to_string())?,
            ReportFormat::Json => print_json(&parts::json(&parts))?,
            ReportFormat::Junit => {
                let mut xml = Vec::new();
                junit::write(&mut xml, "conform", parts::cases(&parts))?;
                print_report(xml)?;
            }
        }
        Ok(Outcome::fault_if(parts::failures(&parts) > 0))
    }
}
