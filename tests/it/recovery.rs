//! Seeded faults in real logs: how many events come back, and how many are made up.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use ghc_evlog::event::CapNo;
use ghc_evlog::{Reader, Record};

use crate::support::bytes::records_by_lengths;
use crate::support::{corpus, index, read, root, shared};

struct Seen {
    bytes: Range<usize>,
    cap: Option<CapNo>,
}

#[derive(Default)]
struct Found {
    events: Vec<Seen>,
    header_end: usize,
    /// Each as its code and its offset.
    errors: Vec<String>,
}

fn read_all(log: &[u8]) -> Found {
    let (mut reader, mut found) = (Reader::new(log), Found::default());
    while let Some(record) = reader.next_record().transpose() {
        match record {
            Ok(Record::Event(event)) => {
                let start = event.offset() as usize;
                found.events.push(Seen {
                    bytes: start..start + event.as_bytes().len(),
                    cap: event.cap(),
                });
            }
            Ok(Record::Header(_)) => found.header_end = reader.offset() as usize,
            Ok(_) => {}
            Err(error) => {
                (found.errors).push(format!("{}@{}", error.code().unwrap(), error.offset()))
            }
        }
    }
    found
}

#[derive(Debug, Default)]
struct Tally {
    untouched: usize,
    recovered: usize,
    /// Recovered, but no longer with their capability, because their block's marker was hit.
    without_cap: usize,
    /// Events that were never written, made of an event or marker that the fault hit.
    invented_inside: usize,
    /// Events that were never written, made wholly of untouched events.
    invented_outside: usize,
    /// Faults that left a well-formed log, in which nothing tells what is invented.
    undetectable: usize,
}

impl Tally {
    /// Replaces `removed` with `inserted`, and compares what is read with `original`.
    /// Returns the errors.
    fn add(
        &mut self,
        log: &[u8],
        original: &[Seen],
        removed: Range<usize>,
        inserted: &[u8],
    ) -> Vec<String> {
        let damaged = [&log[..removed.start], inserted, &log[removed.end..]].concat();
        let moved = |offset: usize| offset - removed.len() + inserted.len();
        let untouched: HashMap<_, _> = original
            .iter()
            .filter_map(|event| match event.bytes.clone() {
                bytes if bytes.end <= removed.start => Some((bytes, event.cap)),
                bytes if bytes.start >= removed.end => {
                    Some((moved(bytes.start)..moved(bytes.end), event.cap))
                }
                _ => None,
            })
            .collect();
        let hit_start = untouched
            .keys()
            .map(|bytes| bytes.end)
            .filter(|&end| end <= removed.start)
            .max();
        let hit_end = untouched
            .keys()
            .map(|bytes| bytes.start)
            .filter(|&start| start >= moved(removed.end))
            .min();
        let hit = hit_start.unwrap_or(0)..hit_end.unwrap_or(damaged.len());

        let is_detectable = records_by_lengths(&damaged).is_none();
        self.undetectable += usize::from(!is_detectable);
        self.untouched += untouched.len();
        let found = read_all(&damaged);
        for event in found.events {
            match untouched.get(&event.bytes) {
                Some(&cap) => {
                    self.recovered += 1;
                    self.without_cap += usize::from(cap != event.cap);
                }
                None if event.bytes.start < hit.end && hit.start < event.bytes.end => {
                    self.invented_inside += 1
                }
                None => self.invented_outside += usize::from(is_detectable),
            }
        }
        found.errors
    }
}

/// Cuts out, inserts or overwrites 1 to 256 bytes after the header, in each log in turn.
fn damage(logs: &[Vec<u8>], faults: usize) -> Tally {
    let originals: Vec<_> = logs.iter().map(|log| read_all(log)).collect();
    let mut random = fastrand::Rng::with_seed(2009);
    let mut tally = Tally::default();
    for (
        fault,
        (
            log,
            Found {
                events, header_end, ..
            },
        ),
    ) in logs.iter().zip(&originals).cycle().take(faults).enumerate()
    {
        let most = 1 << random.u32(..9);
        let len = 1 + random.u32(..most) as usize;
        let start = random.u64(*header_end as u64..(log.len() - len) as u64) as usize;
        let noise: Vec<u8> = (0..len).map(|_| random.u8(..)).collect();
        match (fault + fault / logs.len()) % 3 {
            0 => tally.add(log, events, start..start + len, &[]),
            1 => tally.add(log, events, start..start, &noise),
            _ => tally.add(log, events, start..start + len, &noise),
        };
    }
    println!("{faults} faults in {} logs: {tally:?}", logs.len());
    tally
}

/// The logs of an index that have `state` in the column `state_column`, and 1,000 to 10,000 events.
fn logs_of(
    folder: &Path,
    (state_column, state): (&str, &str),
    events_column: &str,
) -> Vec<Vec<u8>> {
    let is_wanted = |row: &HashMap<String, String>| {
        row[state_column] == state
            && row[events_column]
                .parse()
                .is_ok_and(|events| (1000..10_000).contains(&events))
    };
    index(folder)
        .into_iter()
        .filter(is_wanted)
        .map(|row| read(folder.join(&row["file"])))
        .collect()
}

#[test]
fn untouched_events_come_back_and_none_is_made_up() {
    let tally = damage(&logs_of(&corpus(""), ("state", "sound"), "events"), 1000);
    assert!(tally.recovered * 1000 >= tally.untouched * 999, "{tally:?}");
    assert_eq!(tally.invented_outside, 0);
}

/// The log of the same run, had it been slower by `factor`.
fn slowed(log: &[u8], factor: u64) -> Vec<u8> {
    let mut slow = log.to_vec();
    for (at, tag) in records_by_lengths(log).unwrap() {
        let end_time = (tag == 18).then_some(at + 14);
        for at in [at + 2].into_iter().chain(end_time) {
            let time = u64::from_be_bytes(log[at..at + 8].try_into().unwrap());
            slow[at..at + 8].copy_from_slice(&(time * factor).to_be_bytes());
        }
    }
    slow
}

#[test]
fn the_pace_of_a_log_does_not_matter() {
    let mut logs = logs_of(&corpus(""), ("state", "sound"), "events");
    logs.retain(|log| records_by_lengths(log).is_some());
    for factor in [1_009, 1_000_003] {
        let slow: Vec<_> = logs.iter().map(|log| slowed(log, factor)).collect();
        let tally = damage(&slow, 500);
        assert!(tally.recovered * 1000 >= tally.untouched * 999, "{tally:?}");
        assert_eq!(tally.invented_outside, 0);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn untouched_events_of_older_writers_come_back() {
    let tally = damage(
        &logs_of(&shared("public"), ("ending", "clean"), "events"),
        300,
    );
    assert!(tally.recovered * 1000 >= tally.untouched * 999, "{tally:?}");
    assert_eq!(tally.invented_outside, 0);
}

/// Each row of the file gives one change to a sound log, with what that may cost.
#[test]
fn no_saved_damage_costs_more_than_it_did() {
    let folder = root().join("tests/damage");
    for row in index(&folder) {
        let log = read(folder.join(&row["log"]));
        let number = |column: &str| row[column].parse::<usize>().unwrap();
        let removed = number("offset")..number("offset") + number("removed");
        let inserted = hex::decode(&row["inserted"]).unwrap();
        let mut tally = Tally::default();
        let errors = tally.add(&log, &read_all(&log).events, removed, &inserted);

        let lost = tally.untouched - tally.recovered + tally.without_cap;
        let invented = tally.invented_inside + tally.invented_outside;
        let is_as_good = lost <= number("lost") && invented <= number("invented");
        assert!(is_as_good, "{row:?}: {tally:?}");
        assert_eq!(errors.join(" "), row["errors"], "{row:?}");
    }
}
