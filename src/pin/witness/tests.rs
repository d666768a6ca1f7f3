use super::file::{FILES, parse};
use super::*;
use crate::spec::table::Table;

#[test]
fn the_table_agrees_with_every_witness() {
    let agreement = compare(Table::builtin(), &builtin());
    assert_eq!(agreement.disagreements, [""; 0]);
    assert!(agreement.writers > 80);
}

#[test]
fn each_file_is_as_recording_writes_it() {
    for text in FILES {
        let witnesses = parse(text).unwrap();
        let method = witnesses[0].method;
        assert!(render(method, &witnesses) == text, "{method}");
    }
}

#[test]
fn a_table_that_is_wrong_is_refuted() {
    let witnesses = builtin();
    for (from, to, refutation) in [
        (
            r#"type = "u32", meaning = "capability""#,
            r#"type = "u32", meaning = "capset""#,
            "PROF_SAMPLE_COST_CENTRE.cap is a capset, but a capability was seen (source of GHC 8.10.1 to",
        ),
        (
            r#""tick", type = "u64""#,
            r#""tick", type = "u32""#,
            "tick is a u32, but a u64 was seen",
        ),
        (
            "ghc-9.6.5..9.6",
            "ghc-9.6.6..9.6",
            "but 1 was seen (source of GHC 9.6.5)",
        ),
        (
            "name = \"RUN_THREAD\"",
            "name = \"RUN_THREAD\"\nstatus = \"declared\"",
            "RUN_THREAD is said never to be written",
        ),
        ("tag = 208", "tag = 209", "tag 208 was seen, but has no row"),
        (
            "number = 18,",
            "number = 15,",
            "BlockedOnMsgThrowTo was seen to be 18",
        ),
    ] {
        let files: Vec<_> = Table::FILES
            .iter()
            .map(|(name, text)| (*name, text.replace(from, to)))
            .collect();
        let table = Table::parse(files.iter().map(|(name, text)| (*name, &text[..]))).unwrap();
        let found = compare(&table, &witnesses).disagreements;
        assert!(
            found.iter().any(|line| line.contains(refutation)),
            "{found:#?}"
        );
    }
}

#[test]
fn a_file_of_version_1_still_opens() {
    let witnesses = parse(include_str!("../../../tests/released/v1/witness.toml")).unwrap();
    let stop = &witnesses[0].events[0];
    assert_eq!((stop.tag, stop.fields.as_ref().map(Vec::len)), (2, Some(3)));
    assert_eq!(witnesses.len(), 2);
}

#[test]
fn a_line_with_a_wrong_key_or_word_is_refused() {
    let file = include_str!("../../../tests/released/v1/witness.toml");
    for (from, to, cause) in [
        ("written =", "writen =", "unknown field `writen`"),
        ("tag = 2,", "", "missing field `tag`"),
        ("u32", "u33", "unknown variant `u33`"),
    ] {
        let error = parse(&file.replace(from, to)).err().unwrap();
        assert!(error.contains(cause), "{error}");
    }
}
