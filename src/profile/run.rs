//! What a file tells about the run that wrote it, and whether two files can be of one run.

use super::pasted::plain;
use crate::tools::command_line::CommandLine;

const MONTHS: [&str; 12] = [
    "Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec",
];

#[derive(Clone, Debug, Default)]
pub(super) struct Run {
    pub(super) command: Option<Command>,
    /// What the command may be instead, where its escapes are in doubt.
    pub(super) other_reading: Option<Command>,
    pub(super) date: Option<Date>,
}

/// A moment in minutes since 1970.
#[derive(Clone, Copy, Debug)]
pub(super) enum Date {
    /// From a log: when the run started in UTC, and how many minutes it lasted.
    Span(i64, i64),
    /// When it started, in an unknown time zone.
    LocalStart(i64),
    /// When it ended, in an unknown time zone.
    LocalEnd(i64),
}

#[derive(Clone, Debug)]
pub(super) struct Command {
    program: String,
    /// `None` where the file gives the program's name alone.
    arguments: Option<Vec<String>>,
    pub(super) flags: Vec<String>,
    /// Whether `flags` include those from `GHCRTS` and `-with-rtsopts`, which a log's do not.
    has_all_flags: bool,
}

impl Command {
    /// Reads `PROGRAM ARGUMENTS +RTS FLAGS`. An argument may be `+RTS` too.
    pub(super) fn of_report(line: &str) -> Option<Command> {
        let words = split(line);
        let start = words.iter().rposition(|word| word == "+RTS");
        Command::with_flags_at(words, start)
    }

    /// Reads `PROGRAM +RTS FLAGS -RTS ARGUMENTS`.
    pub(super) fn of_text_profile(line: &str) -> Option<Command> {
        let words = split(line);
        let start = words.iter().position(|word| word == "+RTS");
        Command::with_flags_at(words, start)
    }

    fn with_flags_at(mut words: Vec<String>, start: Option<usize>) -> Option<Command> {
        let rest = words.split_off(start.unwrap_or(words.len()));
        let mut rest = rest.into_iter().skip(1);
        let flags: Vec<_> = rest.by_ref().take_while(|word| word != "-RTS").collect();
        let mut words = words.into_iter().chain(rest);
        Some(Command {
            program: words.next()?,
            arguments: (!flags.is_empty()).then(|| words.collect()),
            has_all_flags: !flags.is_empty(),
            flags,
        })
    }

    pub(super) fn of_log(line: &CommandLine) -> Option<Command> {
        let mut words = split(&line.arguments.join("\n")).into_iter();
        Some(Command {
            program: words.next()?,
            arguments: Some(words.collect()),
            flags: split(&line.flags.join(" ")),
            has_all_flags: false,
        })
    }

    /// The program and its arguments. A folder's name may contain spaces, and some files leave the
    /// folder out, so one command's words need only be the end of the other's.
    fn words(&self) -> Vec<&str> {
        let arguments = self.arguments.iter().flatten();
        let words = std::iter::once(&self.program).chain(arguments);
        let names = words.map(|word| word.rsplit('/').next().unwrap_or(word));
        names.map(|name| name.trim_end_matches(".exe")).collect()
    }

    fn fits_in(&self, other: &Command) -> bool {
        let (own, others) = (self.words(), other.words());
        match self.arguments {
            Some(_) => others.ends_with(&own),
            None => others.contains(&own[0]),
        }
    }

    /// Names the part in which the two differ. It does not quote it, since commands are private.
    fn difference(&self, other: &Command) -> Option<&'static str> {
        if self.fits_in(other) || other.fits_in(self) {
            let differ = self.lacks_a_flag_of(other) || other.lacks_a_flag_of(self);
            return differ.then_some("RTS flags");
        }
        let (own, others) = (self.words(), other.words());
        let is_one_program = own.contains(&others[0]) || others.contains(&own[0]);
        Some(if is_one_program {
            "arguments"
        } else {
            "programs"
        })
    }

    fn lacks_a_flag_of(&self, other: &Command) -> bool {
        let own: std::collections::HashSet<_> = self.flags.iter().collect();
        self.has_all_flags && other.flags.iter().any(|flag| !own.contains(flag))
    }
}

/// Splits a command into words. Each file quotes and separates them in its own way, and not as a
/// shell does, so quotes and commas are dropped.
fn split(line: &str) -> Vec<String> {
    let line = plain(line.as_bytes());
    let line = String::from_utf8_lossy(&line)
        .replace(['\'', '"'], "")
        .replace('\\', "/");
    let words = line.split_whitespace();
    let words = words.map(|word| word.trim_end_matches(',').to_owned());
    words.filter(|word| !word.is_empty()).collect()
}

impl Run {
    /// Why the two cannot be one run, if the files tell.
    pub(super) fn differs_from(&self, other: &Run) -> Option<String> {
        if let (Some(one), Some(two)) = (&self.command, &other.command)
            && let Some(part) = one.difference(two)
            && (other.other_reading.iter()).all(|two| one.difference(two).is_some())
        {
            return Some(format!("their {part} differ"));
        }
        let (one, two) = (self.date?, other.date?);
        let minutes = one.conflict(two).or(two.conflict(one))?;
        Some(format!(
            "their dates are {minutes} minutes apart, which no time zone explains"
        ))
    }
}

impl Date {
    /// The minutes of a date such as `Fri Dec 25 10:09 2026`.
    pub(super) fn minutes_of(text: &str) -> Option<i64> {
        let mut words = text.split_whitespace().skip(1);
        let month = words.next()?;
        let month = MONTHS.iter().position(|&name| name == month)? as i64;
        let mut numbers = words.flat_map(|word| word.split(':'));
        let mut next = || numbers.next()?.parse::<u16>().ok().map(i64::from);
        let (day, hour, minute, year) = (next()?, next()?, next()?, next()?);
        // With years that start in March, the leap day comes last.
        let (year, month) = (year - i64::from(month < 2), (month + 10) % 12);
        let days = 365 * year + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + day;
        Some(((days - 719_469) * 24 + hour) * 60 + minute)
    }

    /// How many minutes the two are apart, unless a time zone explains it.
    fn conflict(self, other: Date) -> Option<i64> {
        let apart = match (self, other) {
            (Date::Span(start, _), Date::LocalStart(local)) => local - start,
            // A longer run may have slept, which the log's clock does not count.
            (Date::Span(start, 0), Date::LocalEnd(local)) => local - start,
            _ => return None,
        };
        // Zones are quarters of an hour apart, and the minute may turn between two readings.
        let is_zone = apart.abs() <= 15 * 60 && (apart + 1).rem_euclid(15) <= 3;
        (!is_zone).then_some(apart.abs())
    }
}

#[cfg(test)]
mod tests {
    use super::{Command, CommandLine, Date, Run};

    #[test]
    fn dates_count_from_1970() {
        // From `date -u -d DATE +%s`.
        assert_eq!(
            Date::minutes_of("Fri Dec 25 10:18 2026"),
            Some(1_798_193_880 / 60)
        );
        assert_eq!(
            Date::minutes_of("Thu Feb 29 00:00 2024"),
            Some(1_709_164_800 / 60)
        );
    }

    #[test]
    fn one_command_has_many_spellings() {
        let run = |command| Run {
            command,
            ..Run::default()
        };
        let given = ["/my files/app.exe", "a b", "+RTS", "-l", "-RTS", "c"];
        let log = run(Command::of_log(&CommandLine::of(given)));
        let differs = |line| log.differs_from(&run(Command::of_report(line))).is_some();
        assert!(!differs("app +RTS -N2 -l -RTS a b c"));
        assert!(!differs("'/my files/app.exe' 'a b' 'c' +RTS '-l'"));
        assert!(!differs("app"));
        assert!(differs("other"));
        assert!(differs("app a b d +RTS -l"));
        assert!(differs("app a b c +RTS -p"));
    }

    #[test]
    fn arguments_may_look_like_the_runtime_s() {
        let run = |command| Run {
            command,
            ..Run::default()
        };
        for (given, passed) in [
            ("--RTS +RTS y", "+RTS y"),
            ("--RTS +RTS y -RTS --RTS", "+RTS y -RTS --RTS"),
            ("-RTS -- +RTS y", "-- +RTS y"),
        ] {
            let given = CommandLine::of(format!("app +RTS -l {given}").split(' '));
            let log = run(Command::of_log(&given));
            let differs = |command| log.differs_from(&run(command)).is_some();
            assert!(!differs(Command::of_report(&format!(
                "app {passed} +RTS -l"
            ))));
            assert!(!differs(Command::of_text_profile(&format!(
                "app +RTS -l -RTS {passed}"
            ))));
            assert!(differs(Command::of_report(&format!(
                "app {passed} z +RTS -l"
            ))));
        }
    }
}
