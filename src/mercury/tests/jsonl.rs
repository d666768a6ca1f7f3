//! The text form against the table, and conversion between versions.

use proptest::prelude::*;

use super::super::conform;
use super::super::jsonl::{decode, encode};
use super::super::record::Version;
use super::{bytes, cases, profiles, records};
use crate::spec::deep::Table;
use crate::tools::jsonl::source::Source;

fn convert(file: &[u8], target: Version) -> Vec<u8> {
    let mut text = Vec::new();
    decode(file, &mut text).unwrap();
    encode(Source::new(&text[..]).unwrap(), Some(target))
        .unwrap()
        .bytes
}

#[test]
fn the_codec_agrees_with_the_table() {
    for dialect in Table::builtin().dialects() {
        assert_eq!(conform::compare(Table::builtin(), dialect), Ok(()));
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
                .any(|dialect| conform::compare(&table, dialect).is_err());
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
                Record::Header(header) => header.version = Version::V9,
                Record::Css(css) => css.file = Default::default(),
                _ => {}
            }
        }
        prop_assert_eq!(records(&converted), profile);
    }
}
