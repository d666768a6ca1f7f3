//! `evlog show`

use anyhow::{Result, anyhow, ensure};
use clap::Args;

use super::print::Outcome;
use super::source::Source;
use crate::codec::event::{CapNo, Layout};
use crate::mercury::section_names;
use crate::spec::table::{BLOCK_MARKER, event_name};
use crate::tools::show::{Filter, Options, Order, Selector};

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
    #[arg(long, value_delimiter = ',')]
    event: Vec<String>,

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
    #[arg(short = 'D', long, value_parser = section_names(), value_delimiter = ',', help_heading = DEEP)]
    section: Vec<String>,

    /// Leave out the procedures that never ran, and their call sites
    #[arg(short, long, help_heading = DEEP)]
    restrict: bool,
}

#[derive(Clone, Copy)]
struct Cap(Option<CapNo>);

impl Show {
    pub(super) fn run(self) -> Result<Outcome> {
        let is_about_events = !self.event.is_empty()
            || !self.cap.is_empty()
            || self.from.or(self.to).is_some()
            || self.file_order
            || self.time_order;
        let selector =
            |text: &String| parse_event(text).map_err(|why| anyhow!("--event {text:?}: {why}"));
        let filter = Filter {
            events: self.event.iter().map(selector).collect::<Result<_>>()?,
            caps: self.cap.iter().map(|cap| cap.0).collect(),
            times: self.from.unwrap_or(0)..=self.to.unwrap_or(u64::MAX),
        };
        self.source.print("show", |format, input, out| {
            ensure!(!filter.times.is_empty(), "--from is later than --to");
            let as_read = self.file_order || (input.is_live() && !self.time_order);
            let options = Options {
                filter,
                order: if as_read { Order::File } else { Order::Time },
                is_about_events,
                sections: self.section,
                restrict: self.restrict,
            };
            format.show(input, &options, out)
        })
    }
}

fn parse_event(text: &str) -> Result<Selector, String> {
    if let Ok(tag) = text.parse() {
        return Ok(Selector::Tag(tag));
    }
    let name = event_name(text);
    let layouts = Layout::all()
        .chain(Layout::added())
        .chain([Layout::UNKNOWN]);
    let mut similar = Vec::from_iter(layouts.map(|it| it.name).filter(|it| it.contains(&name)));
    let found = similar.iter().copied().find(|it| *it == name);
    similar.dedup();
    similar.truncate(8);
    Err(match found {
        Some(BLOCK_MARKER) => "block markers are not shown; `evlog decode` prints them".into(),
        Some(name) => return Ok(Selector::Name(name)),
        None if similar.is_empty() => "no event has this name; `evlog table` lists them".into(),
        None => format!("no event has this name; try {}", similar.join(", ")),
    })
}

fn parse_cap(text: &str) -> Result<Cap, &'static str> {
    match text.parse() {
        Ok(number) => Ok(Cap(Some(CapNo(number)))),
        Err(_) if text == "none" => Ok(Cap(None)),
        Err(_) => Err("expected a number, or `none`"),
    }
}

/// Works on digits, because a float would round a time in nanoseconds.
fn parse_time(text: &str) -> Result<u64, &'static str> {
    const EXPECTED: &str = "expected a whole number of nanoseconds, such as 250000, 1.5ms or 2s";
    let number = text.trim_end_matches(char::is_alphabetic);
    let places = match &text[number.len()..] {
        "" | "ns" => 0,
        "us" | "\u{b5}s" => 3,
        "ms" => 6,
        "s" => 9,
        _ => return Err(EXPECTED),
    };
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
