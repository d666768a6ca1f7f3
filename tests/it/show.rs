//! `evlog show` and `evlog explain`.

use crate::support::bytes::*;
use crate::support::run;

/// Two capabilities and the global buffer, whose times interleave.
fn sample() -> Vec<u8> {
    let tick = variable(
        167,
        time(2),
        b"\0\0\0\x01\0\0\0\0\0\0\0\x05\x02\0\0\0\x03\0\0\0\x02",
    );
    log(&[
        &block(
            1,
            &[thread(2), variable(19, time(4), b"two\nlines \xff")].concat(),
        ),
        &block(
            0,
            &[thread(1), fixed(2, time(3), b"\0\0\0\x01\0\x05\0\0\0\0")].concat(),
        ),
        &block(0xffff, &tick),
    ])
}

const SORTED: [&str; 5] = [
    "  1000001000  cap 0  CREATE_THREAD thread=1",
    "  1000002000  cap 1  CREATE_THREAD thread=2",
    "  1000002000  -      PROF_SAMPLE_COST_CENTRE cap=1 tick=5 stack=[3,2]",
    "  1000003000  cap 0  STOP_THREAD thread=1 status=ThreadFinished info=0",
    r#"  1000004000  cap 1  USER_MSG message="two\nlines \xff""#,
];

#[test]
fn events_come_in_time_order_and_can_be_filtered() {
    let choices: [(&str, &[usize]); 7] = [
        ("", &[0, 1, 2, 3, 4]),
        (" --file-order", &[1, 4, 0, 3, 2]),
        (" --event create_thread,19", &[0, 1, 4]),
        (" --cap 0 --cap none", &[0, 2, 3]),
        (" --from 1.000002s --to 1000003000", &[1, 2, 3]),
        (" --cap 1 --event EVENT_USER_MSG", &[4]),
        (" --cap 9", &[]),
    ];
    for (options, lines) in choices {
        let is_sorted = options != " --file-order";
        let order = if is_sorted { " --time-order" } else { "" };
        let shown = run(&format!("show -{options}{order}"), sample());
        assert_eq!(
            shown.text().lines().collect::<Vec<_>>(),
            lines.iter().map(|&line| SORTED[line]).collect::<Vec<_>>()
        );
        assert_eq!(shown.status, 0);
    }
    assert_eq!(run("show - --event NO_SUCH", "").status, 2);
}

#[test]
fn a_cut_log_is_shown_as_far_as_it_goes_and_then_fails() {
    let log = sample();
    let shown = run("show -", &log[..log.len() - 5]);
    assert_eq!((shown.status, shown.text().lines().count()), (1, 4));
    assert!(shown.stderr.starts_with("error[truncated-event]"));
}

#[test]
fn explain_sets_bytes_beside_fields_and_their_c() {
    let log = sample();
    let explained = run(
        &format!(
            "explain - --at {} --context 0 --writer ghc-9.6.6",
            log.len() - 20
        ),
        &log,
    );
    let expected = "\
offset 307: PROF_SAMPLE_COST_CENTRE, as postProfSampleCostCentre writes it in GHC 9.6.6
     133  00 a7                    tag           u16    167
     135  00 00 00 00 3b 9a d1 d0  time          u64    1000002000
     13d  00 15                    length        u16    21
     13f  00 00 00 01              cap           u32    1                       cap->no
                   ^^ offset 322
     143  00 00 00 00 00 00 00 05  tick          u64    5                       tick
     14b  02 00 00 00 03 00 00 00  stack         stack  [3,2]                   ccs->cc->ccID
     153  02

";
    assert_eq!((explained.status, explained.text()), (0, expected));
}

#[test]
fn explain_works_on_headers_and_on_damage() {
    let log = sample();
    let header = run("explain -", &log);
    assert_eq!(
        (
            header.status,
            header.text().matches("the declaration of").count()
        ),
        (0, 6)
    );

    for cut in [50, log.len() - 5, log.len() - 2] {
        let explained = run(&format!("explain - --at {}", cut - 1), &log[..cut]);
        assert!(
            explained.status == 1 && explained.text().contains(&format!("^^ offset {}", cut - 1)),
            "{}",
            explained.text()
        );
    }
    assert_eq!(
        run(&format!("explain - --at {}", log.len() + 1), &log).status,
        2
    );
}

#[test]
fn explain_shows_the_nearest_events_however_long_they_are() {
    let long = |n| variable(19, time(n), &[b'x'; 50_000]);
    let events = [long(1), thread(2), long(3), long(4), long(5), thread(6)];
    let log = log(&[&block(0, &events.concat())]);
    let explained = run(
        &format!("explain - --at {} --context 4", log.len() - 3),
        &log,
    );
    let titles = explained
        .text()
        .lines()
        .filter(|line| line.starts_with("offset "));
    let is_long: Vec<_> = titles
        .take(5)
        .map(|title| title.contains("USER_MSG"))
        .collect();
    assert_eq!(is_long, [false, true, true, true, false]);
    assert!(!explained.text().contains("BLOCK_MARKER"));
}
