//! The text form, against the table and against the values that went into Mercury's writer.

use proptest::prelude::*;
use serde_json::Value;

use super::super::record::Version;
use super::super::table::Table;
use super::super::{conform, decode, encode};
use super::{bytes, cases, corpus, profiles, records};
use crate::jsonl::source::Source;

fn convert(file: &[u8], target: Version) -> Vec<u8> {
    let mut text = Vec::new();
    decode(file, &mut text).unwrap();
    encode(Source::new(&text[..]).unwrap(), Some(target))
        .unwrap()
        .bytes
}

/// The values beside a profile of the corpus, as records.
fn inputs(name: &str) -> Vec<Value> {
    let path = format!("{}/corpus/mercury/{name}.json", env!("CARGO_MANIFEST_DIR"));
    let text = std::fs::read_to_string(path)
        .unwrap()
        .replace("{\"node\":", "{\"record\":");
    let mut all: Value = serde_json::from_str(&text).unwrap();
    all["header"]["record"] = "header".into();
    [
        &[all["header"].take()],
        &all["nodes"].as_array().unwrap()[..],
    ]
    .concat()
}

#[test]
fn the_table_gives_the_bytes_of_the_real_writer() {
    for name in [
        "tiny-v8",
        "tiny-v9",
        "graph-v8",
        "graph-v9",
        "graph-explicit-calls-v9",
        "graph-no-coverage-v9",
        "graph-static-coverage-v8",
        "limits-v8",
    ] {
        assert_eq!(
            Table::builtin().encode(&inputs(name)),
            Some(corpus(name)),
            "{name}"
        );
    }
}

#[test]
fn the_codec_agrees_with_the_table() {
    for dialect in Table::builtin().dialects() {
        assert_eq!(conform::hold(Table::builtin(), dialect), Ok(()));
    }
}

#[test]
fn any_two_fields_swapped_in_the_table_are_noticed() {
    for (row, layout) in Table::builtin().layouts.iter().enumerate() {
        for (index, pair) in layout.fields.windows(2).enumerate() {
            let exclusive = |(key, values): (&String, &Vec<String>)| {
                pair[1]
                    .when
                    .get(key)
                    .is_some_and(|others| others.iter().all(|other| !values.contains(other)))
            };
            if pair[0].when.iter().any(exclusive) {
                continue;
            }
            let mut table = Table::builtin().clone();
            table.layouts[row].fields.swap(index, index + 1);
            let noticed = table
                .dialects()
                .any(|dialect| conform::hold(&table, dialect).is_err());
            assert!(noticed, "{}.{}", layout.name, pair[0].name);
        }
    }
}

proptest! {
    #![proptest_config(cases(60))]

    #[test]
    fn version_8_loses_the_file_names_and_nothing_else(mut profile in profiles()) {
        use super::super::record::Record;

        let converted = convert(&convert(&bytes(&profile), Version::V8), Version::V9);
        for record in &mut profile {
            match record {
                Record::Header(header) => header.layout.version = Version::V9,
                Record::Css(css) => css.file = Default::default(),
                _ => {}
            }
        }
        prop_assert_eq!(records(&converted), profile);
    }
}
