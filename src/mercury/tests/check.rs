//! Each rule, broken once in a profile from the real writer.

use super::super::check::check;
use super::super::read::Reader;
use super::super::record::{CallKind, Counter, Counters, Record};
use super::{bytes, corpus, normal, records, slot};

fn codes(file: &[u8]) -> Vec<&'static str> {
    let findings = check(file).findings;
    findings
        .iter()
        .map(|finding| finding.code.as_str())
        .collect()
}

/// Edits the records of `tiny-v9`, which are
/// header, pd1, csd1, pd2, csd2, pd3, ps1, css1, ps2, css2, ps3.
fn edited(edit: impl FnOnce(&mut Vec<Record<'_>>)) -> Vec<u8> {
    let file = corpus("tiny-v9");
    let mut records = records(&file);
    edit(&mut records);
    bytes(&records)
}

/// Edits one record, and expects exactly these codes, the first of them at the named field.
macro_rules! expect {
    ($($test:ident: $index:literal $variant:ident |$node:ident| $edit:expr => $field:literal $codes:expr;)*) => {$(
        #[test]
        fn $test() {
            let file = edited(|records| {
                let Record::$variant($node) = &mut records[$index] else { panic!("another record") };
                $edit;
            });
            assert_eq!(codes(&file), $codes);
            let findings = check(&file).findings;
            assert_eq!(findings.iter().next().unwrap().field, Some($field));
        }
    )*};
}

expect! {
    absurd_size: 0 Header |h| h.sizes[2] = 1 << 60 => "max_pd" ["deep-table-size"];
    sizes_not_filled_in: 0 Header |h| h.sizes = [0; 4] => "max_csd" ["deep-unfinished"];
    unknown_coverage: 0 Header |h| h.flags.0 |= 3 << 12 => "flags" ["deep-unknown-layout"];
    compressed: 0 Header |h| h.flags.0 |= 1 << 10 => "flags" ["deep-unknown-layout"];
    unused_flag: 0 Header |h| h.flags.0 |= 1 << 14 => "flags" ["deep-unusual-value"];
    wrong_quanta: 0 Header |h| h.user_quanta += 1 => "user_quanta" ["deep-wrong-total"];
    wrong_call_seqs: 0 Header |h| h.num_call_seqs += 1 => "num_call_seqs" ["deep-wrong-total"];
    root_out_of_range: 0 Header |h| h.root_pd = 4 => "root_pd" ["deep-bad-reference"];
    another_root: 0 Header |h| h.root_pd = 2 => "root_pd" ["deep-unusual-root", "deep-unreachable"];
    id_zero: 10 Ps |ps| ps.id = 0 => "id" ["deep-bad-id"];
    id_too_high: 10 Ps |ps| ps.id = 1 << 60 => "id" ["deep-bad-id"];
    id_twice: 10 Ps |ps| ps.id = 2 => "id" ["deep-duplicate-id"];
    callee_out_of_range: 4 Csd |csd| csd.callee_pd = 4 => "callee_pd" ["deep-bad-reference"];
    callee_zero: 4 Csd |csd| csd.callee_pd = 0 => "callee_pd" ["deep-bad-reference"];
    procedure_out_of_range: 5 Pd |pd| pd.ps = 9 => "ps" ["deep-bad-reference"];
    call_out_of_range: 3 Pd |pd| pd.slots[0] = normal(3) => "csd" ["deep-bad-reference"];
    site_out_of_range: 8 Ps |ps| ps.sites[0] = 3 => "sites" ["deep-bad-reference"];
    static_callee_out_of_range: 9 Css |css| css.callee_ps = 4 => "callee_ps" ["deep-bad-reference"];
    call_listed_twice: 1 Pd |pd| pd.slots[0] = slot(CallKind::Callback, 0, &[1, 1]) => "csds" ["deep-several-owners"];
    site_listed_twice: 10 Ps |ps| ps.sites.push(2) => "slots" ["deep-slot-mismatch", "deep-several-owners"];
    call_not_listed: 3 Pd |pd| pd.slots[0] = normal(0) => "id" ["deep-no-owner"];
    surplus_slot: 5 Pd |pd| pd.slots.push(normal(0)) => "slots" ["deep-slot-mismatch"];
    slot_of_another_kind: 7 Css |css| css.kind = CallKind::Method => "kind" ["deep-slot-mismatch"];
    wrong_callee: 9 Css |css| css.callee_ps = 2 => "csd" ["deep-wrong-callee"];
    surplus_coverage_count: 5 Pd |pd| pd.coverage_counts.push(1) => "coverage_counts" ["deep-coverage-mismatch"];
    stored_zero: 2 Csd |csd| csd.own.set(Counter::Fails, 0) => "fails" ["deep-unusual-value"];
    wide_counter: 2 Csd |csd| csd.own.set(Counter::Words, 1 << 32) => "words" ["deep-unusual-value"];
    unknown_mask_bit: 2 Csd |csd| { csd.own = Counters::default(); csd.own.mask = 0x200 } => "num_call_seqs" ["deep-wrong-total", "deep-unusual-value"];
    unknown_step: 9 Css |css| css.goal_path = b"c1;s2;".into() => "goal_path" ["deep-unusual-value"];
}

#[test]
fn the_real_writer_s_profiles_are_sound() {
    for (name, expected) in [
        ("tiny-v9", &[][..]),
        ("graph-v9", &[]),
        ("graph-no-coverage-v9", &[]),
        ("graph-explicit-calls-v9", &["deep-explicit-calls"]),
        ("tiny-v8", &["deep-no-file-names"]),
        ("graph-v8", &["deep-no-file-names"]),
        ("graph-static-coverage-v8", &["deep-no-file-names"]),
        // Its totals were made to differ.
        ("limits-v8", &["deep-no-file-names", "deep-wrong-total"]),
    ] {
        assert_eq!(codes(&corpus(name)), expected, "{name}");
    }
}

#[test]
fn a_clique_has_one_entry() {
    let file = corpus("graph-v9");
    let mut records = records(&file);
    for record in &mut records {
        // Both pd16 and pd17 are contexts of `string.length`.
        if let Record::Csd(csd) = record
            && csd.callee_pd == 17
        {
            csd.callee_pd = 16;
        }
    }
    assert_eq!(
        codes(&bytes(&records)),
        ["deep-several-entries", "deep-unreachable"]
    );
}

#[test]
fn totals_wrap_at_32_bits() {
    let file = edited(|records| match &mut records[..] {
        [Record::Header(header), _, Record::Csd(csd), ..] => {
            csd.own.set(Counter::Quanta, u32::MAX.into());
            header.user_quanta = 1;
        }
        _ => panic!("other records"),
    });
    assert_eq!(codes(&file), [""; 0]);
}

#[test]
fn a_site_needs_an_owner() {
    let file = edited(|records| match &mut records[..] {
        [Record::Header(header), .., Record::Css(css), _] => {
            header.sizes[1] = 3;
            let mut stray = css.clone();
            stray.id = 3;
            records.push(Record::Css(stray));
        }
        _ => panic!("other records"),
    });
    assert_eq!(codes(&file), ["deep-no-owner"]);
}

#[test]
fn every_cut_is_an_error() {
    let file = corpus("graph-v9");
    let ends: Vec<_> = Reader::new(&file).map(|item| item.span.end).collect();
    for cut in 0..file.len() {
        let expected = if ends.contains(&cut) {
            "deep-missing-nodes"
        } else {
            "deep-truncated"
        };
        assert_eq!(codes(&file[..cut]), [expected], "cut at {cut}");
    }
}

#[test]
fn wrong_bytes_are_pointed_at() {
    for (span, bytes, code, marked) in [
        (35..36, &b"7"[..], "deep-unknown-version", 35..36),
        (35..36, b"09", "deep-unknown-version", 35..37),
        (36..36, b"\r", "text-conversion", 36..37),
        (0x61..0x62, &[5], "deep-unknown-token", 0x61..0x62),
        (0x5e..0x5f, &[5], "deep-unknown-token", 0x5e..0x5f),
        (0x80..0x81, &[3], "deep-unknown-token", 0x80..0x81),
        (0x62..0x62, &[0xff; 9], "deep-overlong-number", 0x62..0x6b),
        (0x62..0x62, &[0x80], "deep-padded-number", 0x62..0x64),
        (0x5f..0x60, &[0x80, 0], "deep-bad-reference", 0x5f..0x61),
        (
            0x81..0x82,
            &[0xff, 0xff, 0xff, 0xff, 0x7f],
            "deep-truncated",
            0x81..0x86,
        ),
        (307..307, &[0], "deep-end-token", 307..308),
        (307..307, &[0, 1, 2], "deep-trailing-bytes", 308..310),
    ] {
        let mut file = corpus("tiny-v9");
        file.splice(span, bytes.iter().copied());
        let findings = check(&file).findings;
        let found = &findings.iter().last().unwrap();
        let excerpt = found.excerpt.as_ref().unwrap();
        assert_eq!(
            (found.code.as_str(), excerpt.marked.clone()),
            (code, marked)
        );
    }
}
