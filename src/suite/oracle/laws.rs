//! The laws of framing, on whole logs that quickcheck chooses and shrinks.

use arbitrary::Unstructured;
use quickcheck::{Gen, QuickCheck, Testable};

use super::chunked::{SMALL, assert_same, plainly};
use super::target::{Outcome, Target};
use super::transcript::Transcript;
use super::{payload_length, roundtrip, writer};
use crate::codec::scale::Scale;
use crate::codec::stream::Parser;
use crate::spec::format::Format;
use crate::spec::generate::{FaultyLog, Log, Random, Shape};
use crate::spec::read::Reader;

/// The generator's choices. Fewer and smaller bytes make a shorter and plainer log.
type Choices = Vec<u8>;

fn check(law: impl Testable) {
    let seeded = Gen::from_size_and_seed(300, 1);
    QuickCheck::new().rng(seeded).tests(300).quickcheck(law);
}

fn faulty_log_of(choices: &[u8]) -> FaultyLog {
    Unstructured::new(choices).arbitrary().unwrap()
}

#[test]
fn any_chunking_gives_the_same_events_and_diagnostics() {
    fn law(choices: Choices, sizes: Vec<u8>, is_small: bool) {
        let (faulty, scale) = (
            faulty_log_of(&choices),
            [Scale(0), SMALL][usize::from(is_small)],
        );
        for log in [faulty.as_bytes(), faulty.sound.as_bytes()] {
            let sizes = sizes.iter().map(|&size| size.into()).chain([1]).cycle();
            let read = Transcript::of_parser(log, Parser::new().scaled(scale), sizes);
            assert_same(&read, &plainly(log, scale));
        }
    }
    check(law as fn(_, _, _));
}

#[test]
fn a_cut_gives_a_prefix_and_says_so() {
    fn law(choices: Choices, lost: u16) {
        roundtrip::a_cut_gives_a_prefix(&roundtrip::case(&choices), lost.into());
    }
    check(law as fn(_, _));
}

#[test]
fn the_tables_reader_finds_what_the_generator_put_in() {
    fn law(choices: Choices) {
        let log = roundtrip::case(&choices);
        let found = Reader::new(&log.format, &log.bytes).unwrap().contents();
        assert_eq!(found.as_ref(), Some(&*log.contents));
    }
    check(law as fn(_));
}

#[test]
fn choices_keep_their_meaning_when_the_table_gains_a_row() {
    let format = Format::of("ghc-9.6.6".parse().unwrap()).unwrap();
    let mut fewer = format.declared.clone();
    fewer.retain(|layout| layout.name != "STOP_THREAD");
    let events = |format| {
        // RUN_THREAD and USER_MSG, each with the choices that it takes.
        let choices = [0, 9, 0, 0, 2, 1, 1, 7, 0, 20, 1, 1, 1, 0, 0];
        let random = &mut Random::Bytes(&mut Unstructured::new(&choices));
        let log = Log::of_format(format, Shape::Orderly, random);
        Vec::from_iter((log.events().iter()).map(|it| (it.name, it.time, it.fields.clone())))
    };
    let before = events(Format::declaring(format.writer, fewer).into());
    assert_eq!((before[0].0, before[1].0), ("RUN_THREAD", "USER_MSG"));
    assert_eq!(events(format), before);
}

/// Runs a target on random choices, of which it may excuse under one in a hundred.
fn passes(target: &Target, runs: usize) {
    let mut random = Gen::from_size_and_seed(target.max_len, 1);
    let outcomes = (0..runs).map(|_| {
        let choices: Choices = quickcheck::Arbitrary::arbitrary(&mut random);
        let outcome = std::panic::catch_unwind(|| (target.check)(&choices));
        outcome.unwrap_or_else(|_| panic!("{}", (target.describe)(&choices)))
    });
    let excused = outcomes.filter(|&it| it == Outcome::Excused).count();
    assert!(excused * 100 < runs, "{excused} of {runs} are excused");
}

#[test]
fn no_time_text_grown_event_or_unknown_tag_changes_the_framing() {
    passes(&roundtrip::TARGET, 1000);
}

#[test]
fn a_length_fault_is_reported_and_stays_in_its_block() {
    passes(&payload_length::TARGET, 3000);
}

#[test]
fn any_calls_on_a_writer_give_the_tables_bytes() {
    passes(&writer::TARGET, 500);
}

#[test]
#[cfg(feature = "cli")]
fn a_log_with_a_fault_comes_back_from_json_lines() {
    use super::commands::text_form::comes_back;
    check((|choices: Choices| comes_back(faulty_log_of(&choices).as_bytes())) as fn(_));
}
