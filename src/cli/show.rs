//! `evlog show`

use std::io::Write;

use anyhow::{Context, Result, bail};
use clap::Args;

use super::print::{Outcome, conclude, print_profile};
use super::source::Source;
use crate::codec::event::{CapNo, Kind};
use crate::io::input::Input;
use crate::io::progress::Progress;
use crate::mercury::{self, Section, Selection};
use crate::report::Findings;
use crate::tools::show::{self, Filter, Order, Selector};

const EXAMPLES: &str = "\
Each line has the time in nanoseconds, the capability, the event and its fields.

A file is sorted by time. From standard input, from a FIFO and with --follow, events are printed \
as they arrive, in file order: block after block, each of one capability.

Examples:
  evlog show program.eventlog
  evlog show program.eventlog --event GC_START,GC_END --cap 0 --from 1.5s --to 2s
  evlog show --follow running.eventlog --event USER_MSG
  xzcat program.eventlog.xz | evlog show --time-order -
  evlog show Deep.data --section ps,css --restrict";

const DEEP: &str = "Options for Mercury's deep profiles";

/// Print one line for each event, in order of time, or the tables of a deep profile
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Show {
    #[command(flatten)]
    source: Source,

    /// Show only these events, by name or tag
    #[arg(long, value_delimiter = ',', value_parser = parse_event)]
    event: Vec<Selector>,

    /// Show only the events of these capabilities; `none` is for those that have none
    #[arg(long, value_delimiter = ',', value_parser = parse_cap)]
    cap: Vec<Cap>,

    /// Show only events from this time on: nanoseconds, or a number with s, ms, us or ns
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    from: Option<u64>,

    /// Show only events up to this time
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    to: Option<u64>,

    /// Do not sort: print each event as it arrives
    #[arg(long)]
    file_order: bool,

    /// Sort by time, and so print nothing until the log has ended
    #[arg(long, conflicts_with_all = ["file_order", "follow"])]
    time_order: bool,

    /// Show only these sections
    #[arg(short = 'D', long, value_enum, value_delimiter = ',', help_heading = DEEP)]
    section: Vec<Section>,

    /// Leave out the procedures that never ran, and their call sites
    #[arg(short, long, help_heading = DEEP)]
    restrict: bool,
}

#[derive(Clone, Copy)]
struct Cap(Option<CapNo>);

impl Show {
    pub(super) fn run(self) -> Result<Outcome> {
        let progress = Progress::of_bytes();
        let input = self.source.open(&progress)?;
        let name = input.name().to_owned();
        let findings = if mercury::is_profile(input.head()) {
            self.profile(input, progress.stdout())
        } else {
            self.eventlog(input, progress.stdout())
        };
        let findings = findings.with_context(|| format!("cannot show {name}"))?;
        drop(progress);
        Ok(conclude(&name, &findings))
    }

    fn profile(self, input: Input, output: impl Write) -> Result<Findings> {
        if !self.event.is_empty()
            || !self.cap.is_empty()
            || self.from.or(self.to).is_some()
            || self.file_order
            || self.time_order
        {
            bail!(
                "a deep profile has no events to choose or order; it takes --section and --restrict"
            );
        }
        let selection = Selection {
            sections: &self.section,
            restrict: self.restrict,
        };
        print_profile(input, output, |file, out| {
            mercury::show(out, file, selection)
        })
    }

    fn eventlog(self, input: Input, output: impl Write + Send) -> Result<Findings> {
        if !self.section.is_empty() || self.restrict {
            bail!("--section and --restrict are for deep profiles, and this is none");
        }
        let times = self.from.unwrap_or(0)..=self.to.unwrap_or(u64::MAX);
        if times.is_empty() {
            bail!("--from is later than --to");
        }
        let filter = Filter {
            events: self.event,
            caps: self.cap.iter().map(|cap| cap.0).collect(),
            times,
        };
        let order = if self.file_order || (input.is_live() && !self.time_order) {
            Order::File
        } else {
            Order::Time
        };
        show::show(input, &filter, order, output)
    }
}

fn parse_event(text: &str) -> Result<Selector, String> {
    if let Ok(tag) = text.parse() {
        return Ok(Selector::Tag(tag));
    }
    let name = crate::spec::table::event_name(text);
    match Kind::named(&name) {
        Some(Kind::BlockMarker) => {
            Err("block markers are not shown; `evlog decode` prints them".into())
        }
        Some(kind) => Ok(Selector::Kind(kind)),
        None => {
            let similar: Vec<_> = Kind::ALL
                .iter()
                .map(|kind| kind.name())
                .filter(|known| known.contains(&name))
                .take(8)
                .collect();
            let hint = if similar.is_empty() {
                "`evlog table` lists them".into()
            } else {
                format!("try {}", similar.join(", "))
            };
            Err(format!("no event has this name; {hint}"))
        }
    }
}

fn parse_cap(text: &str) -> Result<Cap, &'static str> {
    match text {
        "none" => Ok(Cap(None)),
        _ => text
            .parse()
            .map(|number| Cap(Some(CapNo(number))))
            .map_err(|_| "expected a number, or `none`"),
    }
}

/// Works on digits, because a float would round a time in nanoseconds.
fn parse_time(text: &str) -> Result<u64, &'static str> {
    const EXPECTED: &str = "expected a whole number of nanoseconds, such as 250000, 1.5ms or 2s";
    let units = [
        ("ns", 0),
        ("us", 3),
        ("\u{b5}s", 3),
        ("ms", 6),
        ("s", 9),
        ("", 0),
    ];
    let (number, places) = units
        .iter()
        .find_map(|&(unit, places)| Some((text.strip_suffix(unit)?, places)))
        .ok_or(EXPECTED)?;
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let fraction = fraction.trim_end_matches('0');
    if fraction.len() > places || !number.contains(|digit: char| digit.is_ascii_digit()) {
        return Err(EXPECTED);
    }
    format!("0{whole}{fraction:0<places$}")
        .parse()
        .map_err(|_| EXPECTED)
}

#[cfg(test)]
mod tests {
    use super::parse_time;

    #[test]
    fn times_are_exact() {
        assert_eq!(parse_time("250"), Ok(250));
        assert_eq!(parse_time("1.5ms"), Ok(1_500_000));
        assert_eq!(parse_time(".25us"), Ok(250));
        assert_eq!(parse_time("9007199.254740993s"), Ok((1 << 53) + 1));
        for bad in ["", "s", "1.5", "-1s", "1h", "1e3", "99999999999s"] {
            assert!(parse_time(bad).is_err(), "{bad}");
        }
    }
}
