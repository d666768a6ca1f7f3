//! What the tests of deep profiles share.

mod check;
mod codec;
mod graph;
mod jsonl;

use std::fs;
use std::path::Path;

use proptest::prelude::any;
use proptest::strategy::Strategy;
use proptest::test_runner::{Config, RngSeed};

use super::read::Reader;
use super::record::{CallKind, Numbered, Record, Slot, Version};
use super::write::write;
use crate::spec::generate::Random;

/// A profile from Mercury's own writer.
fn corpus(name: &str) -> Vec<u8> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus/mercury");
    fs::read(folder.join(format!("{name}.data"))).unwrap()
}

fn records(file: &[u8]) -> Vec<Record<'_>> {
    Reader::new(file).map(|item| item.record).collect()
}

fn bytes(records: &[Record<'_>]) -> Vec<u8> {
    let Record::Header(header) = &records[0] else {
        panic!("no header");
    };
    let mut file = Vec::new();
    for record in records {
        write(&mut file, header.layout(), record.clone(), &[]);
    }
    file
}

fn slot(kind: CallKind, csd: u64, csds: &[u64]) -> Slot {
    let csds = csds.to_vec();
    Slot { kind, csd, csds }
}

fn normal(csd: u64) -> Slot {
    slot(CallKind::Normal, csd, &[])
}

fn cases(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        ..Config::default()
    }
}

/// The records of a valid profile.
fn profiles() -> impl Strategy<Value = Vec<Record<'static>>> {
    (any::<u64>(), 0..2_usize, 0..60_u64).prop_map(|(seed, version, calls)| {
        let mut random = Random::seeded(seed);
        let mut records = Vec::new();
        let header = super::generate::generate_nodes(
            &mut random,
            Version::ALL[version],
            calls,
            &mut |_, node| records.push(node),
        );
        records.insert(0, Record::Header(header));
        records
    })
}
