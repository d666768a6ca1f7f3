//! Every census and band of the log against the `.hp`, while both are being read.

use std::collections::{HashMap, VecDeque};

use anyhow::Result;

use crate::codec::event::Breakdown;
use crate::io::escape::Quoted;
use crate::io::words::{counted, grouped};
use crate::profile::comparison::Figure::Count;
use crate::profile::comparison::{Cases, Comparison};
use crate::profile::log::Log;
use crate::profile::read::hp::{Band, Census, HeapProfile};

/// How many bands of one size are tried as the partner of another.
const CANDIDATES: usize = 64;

pub(crate) struct Heap<'a> {
    file: HeapProfile<'a>,
    /// Why the file could not be read to its end.
    failure: Option<anyhow::Error>,
    /// The file's next censuses.
    ahead: VecDeque<Census>,
    /// The log's current census, and its offset.
    open: Option<(u64, Census)>,
    breakdown: Option<Breakdown>,
    /// Up to GHC 8.8, the censuses of `-hb` and `-hr` are empty in the log.
    lacks_bands: bool,
    /// In the log and in the file, as far as both go.
    censuses: [u64; 2],
    bands: [u64; 2],
    /// The log's censuses past the end of the file.
    surplus: u64,
    differences: Cases,
}

impl<'a> Heap<'a> {
    pub(crate) fn new(file: HeapProfile<'a>) -> Self {
        Heap {
            file,
            failure: None,
            ahead: VecDeque::new(),
            open: None,
            breakdown: None,
            lacks_bands: false,
            censuses: [0; 2],
            bands: [0; 2],
            surplus: 0,
            differences: Cases::default(),
        }
    }

    pub(crate) fn begin(&mut self, breakdown: Breakdown, is_recent: bool) {
        self.breakdown = Some(breakdown);
        self.lacks_bands =
            !is_recent && [Breakdown::BIOGRAPHY, Breakdown::RETAINER].contains(&breakdown);
    }

    pub(crate) fn begin_census(&mut self, offset: u64) {
        // Up to GHC 8.8, nothing marks the end of one.
        self.end_census();
        self.open = Some((offset, Census::default()));
    }

    pub(crate) fn band(&mut self, band: Band, offset: u64) -> Result<()> {
        self.open
            .get_or_insert_with(|| (offset, Census::default()))
            .1
            .add(band)
    }

    pub(crate) fn end_census(&mut self) {
        let Some((offset, logged)) = self.open.take() else {
            return;
        };
        self.read_ahead();
        let is_same = |census: &Census| self.common_start(&logged.bands, &census.bands).is_none();
        if self.ahead.len() == 2
            && !self.lacks_bands
            && !is_same(&self.ahead[0])
            && is_same(&self.ahead[1])
        {
            self.lose_census();
        }
        let Some(filed) = self.take_census() else {
            self.surplus += 1;
            return;
        };
        self.censuses[0] += 1;
        self.bands[0] += logged.bands.len() as u64;
        if let Some(start) = self
            .common_start(&logged.bands, &filed.bands)
            .filter(|_| !self.lacks_bands)
        {
            self.list_differences(offset, start, &logged.bands, &filed.bands);
        }
    }

    fn read_ahead(&mut self) {
        while self.ahead.len() < 2 && self.failure.is_none() {
            match self.file.next_census() {
                Ok(Some(mut census)) => {
                    // The runtime writes this retainer set to the file alone.
                    let is_retainer = self.breakdown == Some(Breakdown::RETAINER);
                    census
                        .bands
                        .retain(|band| !(is_retainer && band.name == b"MANY"));
                    self.ahead.push_back(census);
                }
                Ok(None) => break,
                Err(error) => self.failure = Some(error),
            }
        }
    }

    fn take_census(&mut self) -> Option<Census> {
        self.read_ahead();
        let census = self.ahead.pop_front()?;
        self.censuses[1] += 1;
        self.bands[1] += census.bands.len() as u64;
        Some(census)
    }

    /// Reports the file's next census as missing from the log, and says whether there is one.
    fn lose_census(&mut self) -> bool {
        let Some(census) = self.take_census() else {
            return false;
        };
        let (number, bands) = (self.censuses[1], counted(census.bands.len(), "band"));
        self.differences
            .add(|| format!("census {number}, with {bands}, is missing from the log"));
        true
    }

    /// How many bands two censuses start with in common, or `None` if they are the same.
    fn common_start(&self, logged: &[Band], filed: &[Band]) -> Option<usize> {
        let pairs = logged.iter().zip(filed);
        let same =
            pairs.take_while(|(one, two)| one.bytes == two.bytes && self.names_agree(one, two));
        Some(same.count()).filter(|&same| same < logged.len().max(filed.len()))
    }

    fn names_agree(&self, logged: &Band, filed: &Band) -> bool {
        if self.breakdown != Some(Breakdown::COST_CENTRE) {
            return logged.name == filed.name;
        }
        // The file puts the stack's number first, and either side may have shortened the name.
        let name = match &filed.name[..] {
            [b'(', rest @ ..] => rest.splitn(2, |&byte| byte == b')').last().unwrap_or(rest),
            name => name,
        };
        let shortens = |short: &[u8], long: &[u8]| {
            short
                .strip_suffix(b"...")
                .is_some_and(|start| long.starts_with(start))
        };
        name == logged.name || shortens(name, &logged.name) || shortens(&logged.name, name)
    }

    /// Describes the bands from `start` on. Only the file's are named, and the log's numbered.
    fn list_differences(&mut self, offset: u64, start: usize, logged: &[Band], filed: &[Band]) {
        let (logged, filed) = (&logged[start..], &filed[start..]);
        let mut by_size: HashMap<u64, VecDeque<usize>> = HashMap::new();
        for (index, band) in filed.iter().enumerate() {
            by_size.entry(band.bytes).or_default().push_back(index);
        }
        let mut extra = Vec::new();
        for (index, band) in logged.iter().enumerate() {
            let same_size = by_size.entry(band.bytes).or_default();
            let mut candidates = same_size.iter().take(CANDIDATES);
            match candidates.position(|&index| self.names_agree(band, &filed[index])) {
                Some(place) => drop(same_size.remove(place)),
                None => extra.push((start + index + 1, band)),
            }
        }
        let mut missing: Vec<_> = by_size.into_values().flatten().collect();
        missing.sort_unstable();

        let census = format!("census {} (offset {offset})", self.censuses[1]);
        if extra.is_empty() && missing.is_empty() {
            self.differences
                .add(|| format!("{census}: the bands come in another order"));
        }
        let mut extra = VecDeque::from(extra);
        let name = |band: &Band| Quoted(&band.name[..band.name.len().min(200)]).to_string();
        for band in missing.into_iter().map(|index| &filed[index]) {
            let namesake = extra
                .iter()
                .take(CANDIDATES)
                .position(|(_, other)| self.names_agree(other, band));
            let namesake = namesake.and_then(|place| extra.remove(place));
            self.differences.add(|| {
                let (name, size) = (name(band), counted(band.bytes, "byte"));
                match namesake.map(|(_, other)| grouped(other.bytes)) {
                    Some(logged) => format!(
                        "{census}: band {name} has {size} in the .hp, but {logged} in the log"
                    ),
                    None => format!("{census}: band {name} of {size} is missing from the log"),
                }
            });
        }
        for (number, band) in extra {
            self.differences.add(|| {
                format!(
                    "{census}: band {number} of the log, of {}, is missing from the .hp",
                    counted(band.bytes, "byte")
                )
            });
        }
    }

    /// Reads the file to its end, for want of a log, and says how many censuses it has.
    pub(crate) fn alone(mut self) -> Result<Vec<Comparison>> {
        while self.take_census().is_some() {}
        let [censuses, bands] = [self.censuses[1], self.bands[1]].map(grouped);
        let cut = if self.file.is_whole() {
            ""
        } else {
            ", and is cut short"
        };
        let note = format!(
            "there is no log of this run; the file has {censuses} censuses and {bands} bands{cut}"
        );
        self.failure.map_or(
            Ok(vec![Comparison::of("censuses", "censuses").note(note)]),
            Err,
        )
    }

    /// The log has ended. This fails if the file is malformed.
    pub(crate) fn finish(mut self, log: &Log) -> Result<Vec<Comparison>> {
        let mut censuses = Comparison::of("censuses", "censuses");
        if log.breakdown.is_none() {
            self.alone()?;
            return Ok(vec![if !log.can_take_census {
                censuses.note("the log's writer records no censuses")
            } else if log.has_start && !log.ends_early() {
                censuses
                    .holds(false)
                    .note("the log covers the whole run, but lacks HEAP_PROF_BEGIN")
            } else {
                censuses
                    .note("the log covers part of the run, and did not see the heap profile begin")
            }]);
        }
        if log.ends_early() {
            censuses =
                censuses.note("the log ends before the run does, so only its whole censuses count");
        } else {
            self.end_census();
            while self.lose_census() {}
        }
        if self.surplus > 0 && !self.file.is_whole() {
            censuses = censuses.note(format!(
                "the .hp is cut short; the log has {} more",
                grouped(self.surplus)
            ));
        } else {
            self.censuses[0] += self.surplus;
        }
        let bands =
            Comparison::of("bands", "bands").showing(Count(self.bands[0]), Count(self.bands[1]));
        let bands = match self.lacks_bands {
            true => bands.note("GHC writes no bands of -hb and -hr to the log up to 8.8"),
            false => bands.without(self.differences),
        };
        let censuses = censuses.exact(self.censuses[0], self.censuses[1]);
        self.failure.map_or(Ok(vec![censuses, bands]), Err)
    }
}
