//! Names of writers, such as `ghc-9.6.6`, and ranges of them.

use std::fmt;
use std::str::FromStr;

use serde::Deserialize;

/// The program that wrote a log, apart from its version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Family {
    Ghc,
    /// A fork of GHC, which has every row of the GHC with the same version.
    Eden,
    Perf,
    Mercury2011,
    Mercury,
}

/// Two to four numbers. The missing ones are zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Version([u32; 4]);

/// A component this large is the date of a development build.
const FIRST_DATE: u32 = 20_000_000;

impl Version {
    /// The version, and how many of its components were given.
    fn parse(text: &str) -> Option<(Version, usize)> {
        let number = |part: &str| part.parse().ok().filter(|_| !part.starts_with('+'));
        let mut given: Vec<u32> = text.split('.').map(number).collect::<Option<_>>()?;
        // Development builds call themselves both 9.1.0.20201210 and 9.1.20210309.
        if matches!(given[..], [_, minor, 0, date] if minor % 2 == 1 && date >= FIRST_DATE) {
            given.remove(2);
        }
        let mut parts = [0; 4];
        parts.get_mut(..given.len())?.copy_from_slice(&given);
        (given.len() >= 2).then_some((Version(parts), given.len()))
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            [a, b, 0, 0] => write!(f, "{a}.{b}"),
            [a, b, c, 0] => write!(f, "{a}.{b}.{c}"),
            [a, b, c, d] => write!(f, "{a}.{b}.{c}.{d}"),
        }
    }
}

/// One version of one program that writes eventlogs. Ordered by family, then by version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Writer {
    family: Family,
    version: Version,
}

impl Writer {
    /// The writer, and how many numbers its name has. Only GHC and Eden have any.
    fn parse(name: &str) -> Option<(Writer, usize)> {
        let (family, (version, given)) = match name.split_once('-') {
            Some(("ghc" | "GHC", version)) => (Family::Ghc, Version::parse(version)?),
            Some(("eden", version)) => (Family::Eden, Version::parse(version)?),
            Some(("mercury", "2011")) => (Family::Mercury2011, Default::default()),
            None if name == "mercury" => (Family::Mercury, Default::default()),
            None if name == "perf" => (Family::Perf, Default::default()),
            _ => return None,
        };
        Some((Writer { family, version }, given))
    }

    pub(crate) fn family(self) -> Family {
        self.family
    }

    /// The newest of the sorted `writers` in the first of their families.
    #[cfg(feature = "cli")]
    pub(crate) fn newest_of_first_family(writers: &[Writer]) -> Option<Writer> {
        let family = writers.first()?.family;
        writers.iter().copied().rfind(|w| w.family == family)
    }

    /// Whether this is a dated development build.
    #[cfg(feature = "cli")]
    pub(crate) fn is_snapshot(self) -> bool {
        self.version.0.iter().any(|&part| part >= FIRST_DATE)
    }

    /// The name for prose: `GHC 9.6.6`.
    pub(crate) fn title(self) -> String {
        match self.family {
            Family::Ghc => format!("GHC {}", self.version),
            Family::Eden => format!("Eden {}", self.version),
            Family::Perf => "perf".to_owned(),
            Family::Mercury2011 => "Mercury (2011)".to_owned(),
            Family::Mercury => "Mercury".to_owned(),
        }
    }
}

impl FromStr for Writer {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let writer = Writer::parse(name).map(|(writer, _)| writer);
        writer.ok_or_else(|| {
            format!(
                "{name:?} names no writer; write ghc-VERSION (such as ghc-9.6.6), eden-VERSION, \
                 perf, mercury or mercury-2011"
            )
        })
    }
}

impl TryFrom<String> for Writer {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        name.parse()
    }
}

impl fmt::Display for Writer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = match self.family {
            Family::Ghc => &format!("ghc-{}", self.version),
            Family::Eden => &format!("eden-{}", self.version),
            Family::Perf => "perf",
            Family::Mercury2011 => "mercury-2011",
            Family::Mercury => "mercury",
        };
        f.pad(name)
    }
}

/// The versions of one family from `first` to `last`.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Range {
    first: Writer,
    last: Version,
    /// How many numbers of `last` count. A `last` of 9.6 has two, and takes in every 9.6.x.
    /// A range without an end has none.
    given: usize,
}

impl Range {
    fn parse(text: &str) -> Option<Range> {
        let (start, end) = text.split_once("..").unzip();
        let (first, given) = Writer::parse(start.unwrap_or(text))?;
        let (last, given) = match end {
            None => (first.version, given),
            Some(_) if given == 0 => return None,
            Some("") => Default::default(),
            Some(version) => Version::parse(version)?,
        };
        Some(Range { first, last, given }).filter(|range| range.contains(first))
    }

    fn contains(&self, Writer { family, version }: Writer) -> bool {
        let inherited = (self.first.family, family) == (Family::Ghc, Family::Eden);
        (self.first.family == family || inherited)
            && self.first.version <= version
            && version.0[..self.given] <= self.last.0[..self.given]
    }
}

/// Ranges of writers, written like `ghc-9.6.5..9.6, ghc-9.8.2.., mercury`.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct WriterSet {
    text: String,
    ranges: Vec<Range>,
    /// The writers for which a row from `--table` has taken the tag.
    excluded: Vec<Range>,
}

impl WriterSet {
    pub(crate) fn contains(&self, writer: Writer) -> bool {
        let has_it = |range: &Range| range.contains(writer);
        self.ranges.iter().any(has_it) && !self.excluded.iter().any(has_it)
    }

    /// The first writer of each range.
    pub(crate) fn starts(&self) -> impl Iterator<Item = Writer> {
        self.ranges.iter().map(|range| range.first)
    }

    /// Leaves out the writers of `other`, and says whether that changes anything.
    #[cfg(feature = "cli")]
    pub(super) fn exclude(&mut self, other: &WriterSet) -> bool {
        let is_shared = |start| self.contains(start) && other.contains(start);
        let overlaps = self.starts().chain(other.starts()).any(is_shared);
        self.excluded.extend_from_slice(&other.ranges);
        overlaps
    }
}

impl TryFrom<String> for WriterSet {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let ranges = text.split(',').map(str::trim).map(|part| {
            Range::parse(part).ok_or_else(|| {
                format!("{part:?} is no range of writers, such as ghc-9.2..9.6.4 or ghc-9.8..")
            })
        });
        let ranges = ranges.collect::<Result<_, _>>()?;
        Ok(WriterSet {
            excluded: Vec::new(),
            text,
            ranges,
        })
    }
}

impl fmt::Display for WriterSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.text)
    }
}

/// Puts `chosen` in prose, as runs of neighbours in the sorted list `known`.
///
/// Snapshots are left out where a release of their family is chosen too.
#[cfg(feature = "cli")]
pub(super) fn describe(chosen: &[Writer], known: &[Writer]) -> String {
    let mut all: Vec<Writer> = known.iter().chain(chosen).copied().collect();
    all.sort();
    all.dedup();
    let has_release = |family| {
        chosen
            .iter()
            .any(|w| w.family == family && !w.is_snapshot())
    };
    all.retain(|w| !w.is_snapshot() || !has_release(w.family));

    let mut previous = None;
    let runs = all
        .chunk_by(|a, b| a.family == b.family && chosen.contains(a) == chosen.contains(b))
        .filter(|run| chosen.contains(&run[0]))
        .map(|run| {
            let (first, last) = (run[0], run[run.len() - 1]);
            let start = match previous.replace(first.family) {
                Some(family) if family == first.family => first.version.to_string(),
                _ => first.title(),
            };
            match run.len() {
                1 => start,
                _ => format!("{start} to {}", last.version),
            }
        });
    runs.collect::<Vec<_>>().join(", ")
}
