//! A secret in a log, however that is damaged, is in no output of `redact`, `check` or `repair`.

use std::collections::HashSet;
use std::io::Cursor;
use std::sync::LazyLock;

use arbitrary::Unstructured;

use super::secret_log::{self, FORMS};
use super::support::refusal_of;
use crate::io::escape::Escaped;
use crate::report::print::AllFindings;
use crate::report::{Findings, print as finding};
use crate::spec::generate::Random;
use crate::suite::formats;
use crate::suite::oracle::support::hex_dump;
use crate::suite::oracle::target::{Outcome, Target};
use crate::tools::redact::redact;
use crate::tools::repair::repair_into;

/// Every six bytes of the secret, in each of its forms.
static PIECES: LazyLock<HashSet<&[u8]>> =
    LazyLock::new(|| FORMS.iter().flat_map(|form| form.windows(6)).collect());

pub(super) const TARGET: Target = Target {
    name: "secret",
    max_len: 64,
    check,
    describe: |input| hex_dump(&damaged_log(input)),
};

fn check(input: &[u8]) -> Outcome {
    keeps_the_secret(&damaged_log(input));
    Outcome::Judged
}

fn keeps_the_secret(log: &[u8]) {
    let checked = formats::of_file(log).check(&mut &log[..]).unwrap();
    let mut words = printed(&checked.findings);
    words.extend(checked.writer);

    let mut masked = Cursor::new(Vec::new());
    match refusal_of(redact(log, &mut masked)) {
        Ok(report) => {
            assert_eq!(leak_in(masked.get_ref()), None, "in the redacted log");
            words += &printed(&report.faults);
        }
        Err(fault) => words += &format!("{fault:?}"),
    }
    match refusal_of(repair_into(log, None, &mut Cursor::new(Vec::new()))) {
        Ok(report) => words += &format!("{report:?}"),
        Err(fault) => words += &format!("{fault:?}"),
    }
    assert!(!spells_secret(&words), "{words}");
}

fn damaged_log(input: &[u8]) -> Vec<u8> {
    secret_log::damaged(&mut Random::Bytes(&mut Unstructured::new(input)))
}

/// Findings for a person, which is also what JUnit holds, and as JSON.
fn printed(findings: &Findings) -> String {
    let file = "-";
    let human = AllFindings { file, findings }.to_string();
    let mut text = anstream::adapter::strip_str(&human).to_string();
    text.extend(findings.iter().map(|one| finding::json(one).to_string()));
    text
}

/// The offset of the first piece of the secret.
fn leak_in(bytes: &[u8]) -> Option<usize> {
    // Of any two bytes of the secret, one is no control character.
    (bytes.windows(6)).position(|six| six[0] | six[1] >= b' ' && PIECES.contains(six))
}

/// Whether text has a piece as it is, escaped, in hex, or in the bytes or base-128 digits of a number.
fn spells_secret(text: &str) -> bool {
    let packed = text.replace([' ', ','], "");
    let is_in_text = |piece: &&[u8]| {
        packed.contains(&hex::encode(piece)) || text.contains(&Escaped(piece).to_string())
    };
    let holds_piece = |number: u64| {
        let digit = |place| (number >> (7 * place)) as u8 | 0x80;
        let digits: Vec<u8> = (0..10).rev().map(digit).collect();
        let forms = [&number.to_be_bytes()[..], &number.to_le_bytes(), &digits];
        forms.iter().any(|bytes| leak_in(bytes).is_some())
    };
    let mut numbers = (packed.split(|letter: char| !letter.is_ascii_digit())).flat_map(str::parse);
    PIECES.iter().any(is_in_text) || numbers.any(holds_piece)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::spells_secret;

    #[test]
    fn a_planted_leak_is_seen_in_every_spelling() {
        let number = crate::io::words::grouped(u64::from_be_bytes(*b"\0\0sword\x66"));
        for leak in [
            "r23757",
            "68 00 75 00 6e 00",
            "0xe8f5eef4e5f2",
            "h\\x00u\\x00n\\x00",
            &number,
        ] {
            assert!(spells_secret(&format!("tag 7 has {leak} in it")), "{leak}");
        }
        assert!(!spells_secret("hunte 68 75 6e 74"));
    }

    #[test]
    fn logs_that_once_leaked_do_not() {
        let logs: [&[u8]; 3] = [
            include_bytes!("../../../../tests/defaults/private-text-across-framing.eventlog"),
            include_bytes!("../../../../tests/defaults/private-text-as-a-printed-number.eventlog"),
            include_bytes!("../../../../tests/defaults/private-text-as-numbers.eventlog"),
        ];
        for log in logs {
            assert!(super::leak_in(log).is_some());
            super::keeps_the_secret(log);
        }
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), ..Config::default() })]

        #[test]
        fn no_damage_lets_a_secret_out(choices in any::<[u64; 8]>()) {
            super::check(choices.map(u64::to_be_bytes).as_flattened());
        }
    }
}
