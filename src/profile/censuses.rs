//! Compares every census and band of the log with the `.hp`, while both are being read.

use std::collections::{HashMap, VecDeque};
use std::fmt;

use anyhow::Result;

use super::comparison::Cases;
use super::read::hp::{Band, Census, HeapProfile};
use crate::codec::event::{Breakdown, Nanos};
use crate::codec::frame::Event;
use crate::io::escape::Quoted;
use crate::io::words::{counted, grouped};

/// How many bands of one size are tried as the partner of another.
const CANDIDATES: usize = 64;

/// The most by which a clock of CPU time moves at once, in seconds. Windows has the coarsest.
pub(super) const CPU_CLOCK_STEP: f64 = 0.016;

/// The `.hp`, and what is known so far of how it differs from the log.
pub(super) struct Censuses {
    pub(super) file: HeapProfile,
    /// Why the file could not be read to its end.
    pub(super) failure: Option<anyhow::Error>,
    /// The file's next two censuses. The second shows when the log has lost one.
    ahead: VecDeque<Census>,
    /// The log's current census.
    open: Option<Census>,
    breakdown: Option<Breakdown>,
    /// Up to GHC 8.8, the censuses of `-hb` and `-hr` are empty in the log.
    pub(super) lacks_bands: bool,
    /// What the log has, as far as the file goes.
    pub(super) log_totals: Totals,
    pub(super) hp_totals: Totals,
    /// The log's censuses past the end of the file.
    pub(super) surplus: u64,
    pub(super) differences: Cases,
    /// The census with the most CPU time for each elapsed second.
    pub(super) busiest: Option<Moment>,
    /// The most CPU time that the file may count from before the log's clock started.
    pub(super) start_up: f64,
}

/// When a census was taken, in seconds: by the file, at this line, and by the log.
#[derive(Clone, Copy)]
pub(super) struct Moment {
    pub(super) cpu: f64,
    pub(super) line: u64,
    pub(super) elapsed: f64,
}

#[derive(Default)]
pub(super) struct Totals {
    pub(super) censuses: u64,
    pub(super) bands: u64,
}

impl fmt::Display for Totals {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let noun = if self.censuses == 1 {
            "census"
        } else {
            "censuses"
        };
        let (censuses, bands) = (grouped(self.censuses), counted(self.bands, "band"));
        write!(f, "{censuses} {noun} and {bands}")
    }
}

impl Totals {
    fn add(&mut self, census: &Census) {
        self.censuses += 1;
        self.bands += census.bands.len() as u64;
    }
}

impl Censuses {
    pub(super) fn new(file: HeapProfile) -> Self {
        Censuses {
            file,
            failure: None,
            ahead: VecDeque::new(),
            open: None,
            breakdown: None,
            lacks_bands: false,
            log_totals: Totals::default(),
            hp_totals: Totals::default(),
            surplus: 0,
            differences: Cases::default(),
            busiest: None,
            start_up: 0.0,
        }
    }

    /// Takes the writer's name for itself, and whether it is GHC 8.10 or later.
    pub(super) fn begin(&mut self, breakdown: Breakdown, writer: &str, is_recent: bool) {
        self.breakdown = Some(breakdown);
        self.lacks_bands =
            !is_recent && [Breakdown::BIOGRAPHY, Breakdown::RETAINER].contains(&breakdown);
        // These count from the start of the process, which may have been another program then.
        if writer.starts_with("GHC-8.") {
            self.read_ahead();
            self.start_up = self.ahead.front().map_or(0.0, |first| first.time.max(0.0));
        }
    }

    pub(super) fn begin_census(&mut self, time: Nanos, offset: u64) {
        // Up to GHC 8.8, nothing marks the end of one.
        self.end_census();
        self.open = Some(Census::new(time.0 as f64 / 1e9, offset));
    }

    pub(super) fn band(&mut self, name: Vec<u8>, bytes: u64, event: &Event<'_>) -> Result<()> {
        let unbegun = || Census::new(event.time().0 as f64 / 1e9, event.offset());
        self.open
            .get_or_insert_with(unbegun)
            .add(Band { name, bytes })
    }

    pub(super) fn end_census(&mut self) {
        let Some(in_log) = self.open.take() else {
            return;
        };
        self.read_ahead();
        let is_same = |ahead: usize| self.first_difference(&in_log, &self.ahead[ahead]).is_none();
        if self.ahead.len() == 2 && !self.lacks_bands && !is_same(0) && is_same(1) {
            self.report_lost_census();
        }
        let Some(in_hp) = self.take_census() else {
            self.surplus += 1;
            return;
        };
        self.log_totals.add(&in_log);
        let moment = Moment {
            cpu: in_hp.time,
            line: in_hp.place,
            elapsed: in_log.time,
        };
        let load = |at: Moment| (at.cpu - self.start_up - CPU_CLOCK_STEP) / at.elapsed;
        if self
            .busiest
            .is_none_or(|busiest| load(moment) > load(busiest))
        {
            self.busiest = Some(moment);
        }
        if let (false, Some(start)) = (self.lacks_bands, self.first_difference(&in_log, &in_hp)) {
            self.list_differences(
                in_log.place,
                start,
                &in_log.bands[start..],
                &in_hp.bands[start..],
            );
        }
    }

    fn read_ahead(&mut self) {
        while self.ahead.len() < 2 && self.failure.is_none() {
            match self.file.next_census() {
                Ok(Some(mut census)) => {
                    // The runtime writes this retainer set to the file alone.
                    if self.breakdown == Some(Breakdown::RETAINER) {
                        census.bands.retain(|band| band.name != b"MANY");
                    }
                    self.ahead.push_back(census);
                }
                Ok(None) => break,
                Err(error) => self.failure = Some(error),
            }
        }
    }

    /// The file's next census.
    pub(super) fn take_census(&mut self) -> Option<Census> {
        self.read_ahead();
        let census = self.ahead.pop_front();
        census.inspect(|census| self.hp_totals.add(census))
    }

    /// Reports the file's next census as missing from the log, and says whether there is one.
    pub(super) fn report_lost_census(&mut self) -> bool {
        let Some(census) = self.take_census() else {
            return false;
        };
        let (number, bands) = (self.hp_totals.censuses, counted(census.bands.len(), "band"));
        self.differences
            .add(|| format!("census {number}, with {bands}, is missing from the log"));
        true
    }

    /// The place of the first band at which two censuses differ, if they do.
    fn first_difference(&self, in_log: &Census, in_hp: &Census) -> Option<usize> {
        let pairs = in_log.bands.iter().zip(&in_hp.bands);
        let agree =
            |(one, two): &(&Band, &Band)| one.bytes == two.bytes && self.names_agree(one, two);
        let same = pairs.take_while(agree).count();
        (same < in_log.bands.len().max(in_hp.bands.len())).then_some(same)
    }

    fn names_agree(&self, in_log: &Band, in_hp: &Band) -> bool {
        if self.breakdown != Some(Breakdown::COST_CENTRE) {
            return in_log.name == in_hp.name;
        }
        // The file puts the stack's number first, and either side may have shortened the name.
        let name = match &in_hp.name[..] {
            [b'(', rest @ ..] => rest.splitn(2, |&byte| byte == b')').last().unwrap_or(rest),
            name => name,
        };
        let shortens = |short: &[u8], long: &[u8]| {
            let start = short.strip_suffix(b"...");
            start.is_some_and(|start| long.starts_with(start))
        };
        name == in_log.name || shortens(name, &in_log.name) || shortens(&in_log.name, name)
    }

    /// Describes how the bands differ that follow the first `start`. A log's text is private, so
    /// names come from the file alone, and a band that only the log has gets a number.
    fn list_differences(&mut self, offset: u64, start: usize, in_log: &[Band], in_hp: &[Band]) {
        let mut by_size: HashMap<u64, VecDeque<usize>> = HashMap::new();
        for (index, band) in in_hp.iter().enumerate() {
            by_size.entry(band.bytes).or_default().push_back(index);
        }
        let mut extra = VecDeque::new();
        for (index, band) in in_log.iter().enumerate() {
            let same_size = by_size.entry(band.bytes).or_default();
            let mut candidates = same_size.iter().take(CANDIDATES);
            match candidates.position(|&index| self.names_agree(band, &in_hp[index])) {
                Some(place) => drop(same_size.remove(place)),
                None => extra.push_back((start + index + 1, band)),
            }
        }
        let mut missing: Vec<_> = by_size.into_values().flatten().collect();
        missing.sort_unstable();

        let census = format!("census {} (offset {offset})", self.hp_totals.censuses);
        if extra.is_empty() && missing.is_empty() {
            self.differences
                .add(|| format!("{census}: the bands come in another order"));
        }
        for band in missing.into_iter().map(|index| &in_hp[index]) {
            let mut candidates = extra.iter().take(CANDIDATES);
            let same_name = candidates.position(|(_, other)| self.names_agree(other, band));
            let same_name = same_name.and_then(|place| extra.remove(place));
            self.differences.add(|| {
                let name = Quoted(&band.name[..band.name.len().min(200)]);
                let size = counted(band.bytes, "byte");
                match same_name.map(|(_, other)| grouped(other.bytes)) {
                    Some(in_log) => format!(
                        "{census}: band {name} has {size} in the .hp, but {in_log} in the log"
                    ),
                    None => format!("{census}: band {name} of {size} is missing from the log"),
                }
            });
        }
        for (number, band) in extra {
            self.differences.add(|| {
                let size = counted(band.bytes, "byte");
                format!("{census}: band {number} of the log, of {size}, is missing from the .hp")
            });
        }
    }
}
