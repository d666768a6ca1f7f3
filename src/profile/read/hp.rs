//! A heap profile, read one census at a time.

use anyhow::{Result, bail};

use super::text::{TextLines, continue_command, decimal_comma, stale_tail};
use crate::io::limits;
use crate::profile::comparison::Figure::Seconds;
use crate::profile::comparison::{Cases, Comparison};
use crate::profile::rounded::Rounded;
use crate::profile::run::{Command, Date, Run};
use crate::report::Code;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Band {
    pub(crate) name: Vec<u8>,
    pub(crate) bytes: u64,
}

/// The bands of one census, within [`limits::CENSUS_MEMORY`].
#[derive(Debug)]
pub(crate) struct Census {
    pub(crate) bands: Vec<Band>,
    /// In seconds: of the program's own CPU time in a `.hp`, and of elapsed time in a log.
    pub(crate) time: f64,
    /// Where it begins: its line in a `.hp`, or its offset in a log.
    pub(crate) place: u64,
    memory: usize,
}

impl Census {
    pub(crate) fn new(time: f64, place: u64) -> Census {
        Census {
            bands: Vec::new(),
            time,
            place,
            memory: 0,
        }
    }

    pub(crate) fn add(&mut self, band: Band) -> Result<()> {
        self.memory += size_of::<Band>() + band.name.len();
        if self.memory > limits::CENSUS_MEMORY {
            let limit = limits::CENSUS_MEMORY >> 20;
            bail!("one census takes more than {limit} MiB");
        }
        self.bands.push(band);
        Ok(())
    }
}

pub(crate) struct HeapProfile {
    lines: TextLines,
    /// The sample after the one last handed out. It tells whether that one was the last.
    ahead: Option<Census>,
    /// The time of the last sample that was read.
    pub(crate) time: f64,
    /// Whether that sample was empty, as the one is that the runtime writes on exit. If the
    /// samples run out after any other, the file was cut short.
    pub(crate) is_whole: bool,
    /// How many samples were empty. The runtime starts with one too, and a filter can add any number.
    empty: u64,
    /// Whether that sample was earlier than the one before it.
    pub(crate) has_fallen: bool,
    pub(crate) out_of_order: Cases,
    /// The line of the first decimal comma.
    comma: Option<u64>,
    /// The line at which an older file's tail starts.
    tail: Option<u64>,
}

impl HeapProfile {
    pub(super) fn open(mut lines: TextLines) -> Result<(Self, Run)> {
        let run = header(&mut lines).map_err(|error| lines.locate(error))?;
        let mut profile = HeapProfile {
            lines,
            ahead: None,
            time: 0.0,
            is_whole: false,
            empty: 0,
            has_fallen: false,
            out_of_order: Cases::default(),
            comma: None,
            tail: None,
        };
        let first = profile.next_sample()?;
        profile.ahead = match std::mem::take(&mut profile.is_whole) {
            true => profile.next_sample()?,
            false => first,
        };
        Ok((profile, run))
    }

    /// The next whole census.
    pub(crate) fn next_census(&mut self) -> Result<Option<Census>> {
        let Some(census) = self.ahead.take() else {
            return Ok(None);
        };
        self.ahead = self.next_sample()?;
        Ok(Some(census).filter(|_| self.ahead.is_some() || !self.is_whole))
    }

    /// What is wrong with the text, once it has been read to its end.
    pub(crate) fn faults(&self) -> impl Iterator<Item = Comparison> {
        let cause = "the heap profile is cut short, before the empty sample that ends a run";
        let cut = || Comparison::fault(Code::UNFINISHED_TEXT, self.lines.number, cause);
        let (comma, tail) = (self.comma.map(decimal_comma), self.tail.map(stale_tail));
        [comma, tail, (!self.is_whole).then(cut)]
            .into_iter()
            .flatten()
    }

    fn next_sample(&mut self) -> Result<Option<Census>> {
        self.sample().map_err(|error| self.lines.locate(error))
    }

    /// The next sample, or `None` if the file ends before that does.
    fn sample(&mut self) -> Result<Option<Census>> {
        let mut open: Option<Census> = None;
        while let Some(line) = self.lines.next()? {
            let (item, has_comma) = (Item::of(line), line.contains(&b','));
            // After an empty sample, only the start of another can have been cut.
            let may_be_cut = !self.is_whole || line.starts_with(b"B");
            let (number, is_cut) = (self.lines.number, self.lines.is_cut() && may_be_cut);
            match (&mut open, item) {
                (_, Some(Item::Nothing)) => {}
                (Some(census), Some(Item::Band(band))) => census.add(band)?,
                (None, Some(Item::Begin(time))) if !self.starts_tail(time) => {
                    self.comma = self.comma.or(has_comma.then_some(number));
                    self.is_whole = false;
                    open = Some(Census::new(time, number));
                }
                (Some(census), Some(Item::End(time))) if time == census.time || !is_cut => {
                    self.end(census, time);
                    return Ok(open);
                }
                _ if is_cut => self.is_whole = false,
                _ if self.is_whole => {
                    self.tail = Some(number);
                    break;
                }
                _ => bail!("this is neither a band of a sample nor the start or end of one"),
            }
        }
        Ok(None)
    }

    /// Whether a sample at this time is an older file's, which happens to be whole.
    fn starts_tail(&self, time: f64) -> bool {
        self.is_whole && self.empty <= 2 && time < self.time
    }

    fn end(&mut self, sample: &Census, time: f64) {
        let [before, begin, end] = [self.time, sample.time, time].map(Seconds);
        self.is_whole = sample.bands.is_empty();
        self.empty += u64::from(self.is_whole);
        self.has_fallen = sample.time < self.time;
        self.time = sample.time;
        if self.has_fallen {
            let describe = || format!("time falls from {before} to {begin}");
            self.out_of_order.add_at(sample.place, describe);
        } else if begin != end {
            let describe = || format!("the sample that begins at {begin} ends at {end}");
            self.out_of_order.add_at(self.lines.number, describe);
        }
    }
}

fn header(lines: &mut TextLines) -> Result<Run> {
    let (mut job, mut date) = (String::new(), None);
    while let Some(line) = lines.next()? {
        let line = String::from_utf8_lossy(line);
        let line = line.trim();
        if let Some(text) = line.strip_prefix("DATE \"") {
            date = text.strip_suffix('"').and_then(Date::minutes_of);
        } else if line.starts_with("VALUE_UNIT \"") {
            break;
        } else if line.starts_with("BEGIN_SAMPLE 0") {
            bail!("the header lacks VALUE_UNIT");
        } else if date.is_none() {
            continue_command(&mut job, line)?;
        }
    }
    // Only the date shows that the command line is whole.
    let command = date.and(job.trim_start().strip_prefix("JOB "));
    Ok(Run {
        command: command.and_then(Command::of_report),
        date: date.map(Date::LocalStart),
        ..Run::default()
    })
}

/// A line after the header.
enum Item {
    Begin(f64),
    End(f64),
    Band(Band),
    /// A blank line, or the `MARK` of old releases.
    Nothing,
}

impl Item {
    fn of(line: &[u8]) -> Option<Item> {
        if line.is_empty() {
            return Some(Item::Nothing);
        }
        // A name may end in a space, and an editor may have replaced the tab.
        let gap = memchr::memrchr(b'\t', line).or_else(|| memchr::memrchr(b' ', line))?;
        let number = str::from_utf8(&line[gap..]).ok()?.trim();
        let name = match line[gap] {
            b' ' => line[..gap].trim_ascii_end(),
            _ => &line[..gap],
        };
        Some(match name {
            b"BEGIN_SAMPLE" => Item::Begin(Rounded::parse(number)?.value),
            b"END_SAMPLE" => Item::End(Rounded::parse(number)?.value),
            b"MARK" if number.contains(['.', ',']) => Item::Nothing,
            _ => Item::Band(Band {
                name: name.into(),
                bytes: number.parse().ok()?,
            }),
        })
    }
}
