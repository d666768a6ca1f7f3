//! A heap profile, read one census at a time.

use anyhow::{Result, bail};

use super::text::TextLines;
use crate::io::limits;
use crate::profile::run::{Command, Date, Run};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Band {
    pub(crate) name: Vec<u8>,
    pub(crate) bytes: u64,
}

/// The bands of one census, within [`limits::CENSUS_MEMORY`].
#[derive(Debug, Default)]
pub(crate) struct Census {
    pub(crate) bands: Vec<Band>,
    memory: usize,
}

impl Census {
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
    /// Whether it has reached the empty sample that the runtime writes on exit. If the censuses
    /// run out before that, the file was cut short.
    pub(crate) is_whole: bool,
}

impl HeapProfile {
    pub(super) fn open(mut lines: TextLines) -> Result<(Self, Run)> {
        let mut run = Run::default();
        while let Some(line) = lines.next()? {
            let line = String::from_utf8_lossy(line);
            let line = line.trim();
            if let Some(job) = line.strip_prefix("JOB ") {
                run.command = Command::of_report(job).filter(|_| job.ends_with('"'));
            } else if let Some(date) = line.strip_prefix("DATE ") {
                let date = date.strip_suffix('"');
                run.date = date.and_then(Date::minutes_of).map(Date::LocalStart);
            } else if line.starts_with("VALUE_UNIT") {
                break;
            } else if line.starts_with("BEGIN_SAMPLE") {
                bail!("its header lacks VALUE_UNIT");
            }
        }
        let mut profile = HeapProfile {
            lines,
            ahead: None,
            is_whole: false,
        };
        // The runtime starts with an empty sample too.
        profile.ahead = match profile.sample()? {
            Some(first) if first.bands.is_empty() => profile.sample()?,
            first => first,
        };
        Ok((profile, run))
    }

    /// The next whole census.
    pub(crate) fn next_census(&mut self) -> Result<Option<Census>> {
        let Some(census) = self.ahead.take() else {
            return Ok(None);
        };
        self.ahead = self.sample()?;
        self.is_whole = self.ahead.is_none() && census.bands.is_empty();
        Ok(Some(census).filter(|_| !self.is_whole))
    }

    /// The next sample, or `None` if the file ends before that does.
    fn sample(&mut self) -> Result<Option<Census>> {
        let mut open: Option<Census> = None;
        while let Some(line) = self.lines.next()? {
            match (&mut open, band(line)) {
                (Some(census), Some(band)) => census.add(band)?,
                (Some(_), None) if line.starts_with(b"END_SAMPLE") => return Ok(open),
                (None, None) if line.starts_with(b"BEGIN_SAMPLE") => open = Some(Census::default()),
                _ if line.trim_ascii().is_empty() || line.starts_with(b"MARK") => {}
                _ => {
                    let number = self.lines.number;
                    if self.lines.next()?.is_some() {
                        bail!("line {number} is neither a band nor the start or end of a sample");
                    }
                }
            }
        }
        Ok(None)
    }
}

fn band(line: &[u8]) -> Option<Band> {
    let tab = memchr::memrchr(b'\t', line)?;
    let bytes = str::from_utf8(&line[tab..]).ok()?.trim().parse().ok()?;
    let name = line[..tab].to_vec();
    Some(Band { name, bytes })
}
