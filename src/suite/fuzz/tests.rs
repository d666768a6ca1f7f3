//! What is generated is what it is said to be.

use super::case::Case;
use super::menu::Menu;
use crate::report::Code;
use crate::spec::format::Format;
use crate::spec::generate::{Generator, Log, Random};
use crate::spec::table::{Status, Table, WriterSet};
use crate::spec::vector::Role;
use crate::suite::conform::builtin::test_codec;
use crate::tools::check::check;

#[test]
fn the_codec_reads_each_case_as_it_was_written_and_rejects_each_fault() {
    for (writers, count) in [
        ("ghc-8.0..", 300),
        ("ghc-6.12..7.10", 60),
        ("ghc-6.11", 30),
        ("eden-7.4.., mercury, mercury-2011, perf", 60),
    ] {
        let writers = WriterSet::try_from(writers.to_owned()).unwrap();
        let mut menu = Menu::new(&writers, &[], true, 1).unwrap();
        for _ in 0..count {
            let (case, fault) = menu.draw(60);
            let faulty = Case {
                fault,
                ..case.clone()
            };
            let faulty = faulty.vector().filter(|_| !faulty.has_subtle_fault());
            for vector in case.vector().into_iter().chain(faulty) {
                let failures = test_codec(&vector, &[Role::Decoder]);
                assert!(failures.is_empty(), "{}: {failures:?}", case.format.writer);
            }
        }
    }
}

/// The findings that are not known deviations of a writer.
fn warnings(log: &Log) -> Vec<String> {
    let findings = check(log.as_bytes()).unwrap().findings;
    let is_known = |code| [Code::IPE_LENGTH, Code::FALSE_DECLARED_SIZE].contains(&code);
    let others = findings.iter().filter(|finding| !is_known(finding.code));
    others.map(|finding| finding.message.clone()).collect()
}

#[test]
fn a_realistic_log_of_any_writer_has_its_events_and_no_warning() {
    for writer in Table::builtin().distinct_writers() {
        let generator = Generator::new(Format::of(writer).unwrap(), false);
        for (seed, count) in [0, 1, 7, 40, 200, 200, 1000].into_iter().enumerate() {
            let log = generator.draw(count, &mut Random::seeded(seed as u64));
            assert_eq!(
                (log.events().len(), warnings(&log)),
                (count, vec![]),
                "{log:?}"
            );
            for layout in log
                .format
                .declared
                .iter()
                .filter(|it| it.is_event() && count >= 200)
            {
                let is_there = log.events().iter().any(|event| event.tag == layout.tag);
                assert_eq!(
                    is_there,
                    layout.status == Status::Emitted,
                    "{} of {writer}",
                    layout.name
                );
            }
        }
    }
}

#[test]
fn any_choice_of_events_gives_a_log_without_warnings() {
    let all = Generator::realistic("ghc-9.10.3").unwrap();
    let random = &mut Random::seeded(1);
    for round in 0..400 {
        let first = all.events[round % all.events.len()].name;
        let others = all
            .events
            .iter()
            .filter(|_| random.below(80) < round as u64 / 10);
        let names = Vec::from_iter(others.map(|layout| layout.name).chain([first]));
        let log = all.clone().only(&names).unwrap().draw(120, random);
        assert_eq!(warnings(&log), [""; 0], "{names:?}");
    }
}
