//! `evlog repair`

use std::fs;
use std::process::Command;

use crate::support::bytes::*;
use crate::support::{corpus, errors, evlog, index, json_lines, read, run};

/// The repaired log, which must be sound and must need no second repair.
pub(crate) fn repaired(log: &[u8]) -> Vec<u8> {
    let first = run("repair - -o -", log);
    assert_eq!(first.status, 0, "{}", first.stderr);
    assert_eq!(errors(&first.stdout).1, []);
    let second = run("repair - -o -", &first.stdout);
    assert!(
        second.stdout == first.stdout && second.stderr.contains("nothing to mend"),
        "{}",
        second.stderr
    );
    first.stdout
}

/// The logs of the corpus that other readers cannot read, with the events that each should give.
fn unreadable_logs() -> Vec<(String, Vec<u8>, Option<u64>)> {
    let is_unreadable = |name: &str| {
        let has_stray_marker = ["8.10.7/restart-", "9.0.2/restart-"]
            .iter()
            .any(|part| name.contains(part));
        name.contains(".eventlog")
            && (name.starts_with("damaged/") || has_stray_marker || name.contains("heap-hi."))
    };
    let rows = index(&corpus(""))
        .into_iter()
        .filter(|row| is_unreadable(&row["file"]) && row["state"] != "empty");
    rows.map(|row| {
        (
            row["file"].clone(),
            read(corpus(&row["file"])),
            row["recoverable"].parse().ok(),
        )
    })
    .collect()
}

#[test]
fn every_damaged_log_of_the_corpus_gives_all_that_is_recoverable() {
    let logs = unreadable_logs();
    assert!(logs.len() > 30);
    for (name, log, recoverable) in logs {
        let records = records_by_lengths(&repaired(&log)).unwrap();
        let events = records.iter().filter(|&&(_, tag)| tag != 18).count() as u64;
        assert_eq!(
            events,
            recoverable.unwrap_or_else(|| errors(&log).0),
            "{name}"
        );
    }
}

#[test]
#[ignore = "needs ghc-events"]
fn ghc_events_reads_every_repaired_log() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for (name, log, _) in unreadable_logs() {
        let log = repaired(&log);
        fs::write(&file, &log).unwrap();
        let shown = Command::new("ghc-events")
            .arg("show")
            .arg(file.path())
            .output()
            .expect("ghc-events is installed");
        assert!(shown.status.success(), "{name}");
        let text = String::from_utf8_lossy(&shown.stdout);
        let lines = text.lines().skip_while(|&line| line != "Events:");
        let events = lines.filter(|line| {
            line.split_once(": ")
                .is_some_and(|(time, _)| time.trim().parse::<u64>().is_ok())
        });
        assert_eq!(events.count() as u64, errors(&log).0, "{name}");
    }
}

#[test]
fn lifted_splices_give_the_bands_of_the_heap_profile() {
    for name in [
        "9.6.6-splice-in-payload",
        "9.6.6-splice-after-tag",
        "9.6.6-splice-in-timestamp",
        "9.10.3-band-inside-tick",
    ] {
        let profile = String::from_utf8(read(corpus(&format!("damaged/ghc-{name}.hp")))).unwrap();
        let expected: Vec<u64> = profile
            .lines()
            .filter_map(|line| line.rsplit_once('\t')?.1.parse().ok())
            .collect();
        let log = repaired(&read(corpus(&format!("damaged/ghc-{name}.eventlog"))));
        let lines = json_lines(&run("decode -", log).stdout);
        let bands: Vec<u64> = lines
            .iter()
            .filter_map(|line| line["fields"]["residency"].as_u64())
            .collect();
        assert!(!bands.is_empty() && bands == expected, "{name}");
    }
}

#[test]
fn the_events_after_an_oversized_message_are_saved() {
    let shown = run(
        "show - --event USER_MSG",
        repaired(&read(corpus("damaged/ghc-8.2.2-user-over.eventlog.gz"))),
    );
    assert!(
        shown.text().ends_with("USER_MSG message=\"after\"\n"),
        "{}",
        shown.text()
    );
}

#[test]
fn a_log_with_nothing_to_mend_comes_out_identical() {
    for name in [
        "ghc-8.2.2/sched",
        "ghc-9.10.3/user-raw",
        "mercury/threadscope-all-tags",
    ] {
        let log = read(corpus(&format!("{name}.eventlog")));
        assert!(
            repaired(&log) == log && repaired(&log.repeat(2)) == log.repeat(2),
            "{name}"
        );
    }
}

#[test]
fn each_mend_gives_the_log_that_was_meant() {
    let (first, second) = (block(0, &threads(1..=3)), block(1, &threads(4..=6)));
    let meant = log(&[&first, &second]);
    let mut wrong_size = first.clone();
    wrong_size[13] -= 24;
    let damaged = [
        meant[..meant.len() - 2].to_vec(),
        [&meant[..meant.len() - 2], &[0; 5000]].concat(),
        [&meant[..], b"junk"].concat(),
        [b"program output\n", &meant[..]].concat(),
        log(&[&wrong_size, &second]),
        [&meant[..], &first, END].concat(),
        log(&[
            &first,
            &block(1, &[&thread(4)[..], b"noise", &threads(5..=6)].concat()),
        ]),
    ];
    for (number, log) in damaged.iter().enumerate() {
        assert!(repaired(log) == meant, "case {number}");
    }
    assert_eq!(
        repaired(&log(&[&first, &first, &second])),
        log(&[&first, &block(0, &[]), &second])
    );

    let holed = block(0, &[&thread(1)[..], &[0xee; 14], &thread(3)].concat());
    assert_eq!(
        errors(&repaired(&log(&[&holed, &block(0, &threads(1..=4))]))).0,
        6,
        "blocks that only start alike are both kept"
    );

    let with_size = |size| [&header(&[(0, size)])[..], &thread(1), END].concat();
    assert_eq!(repaired(&with_size(8)), with_size(4));
}

#[test]
fn converted_line_ends_are_restored() {
    let restarted = read(corpus("ghc-9.0.2/restart-second.eventlog"));
    let lines: Vec<_> = restarted.split(|&byte| byte == b'\n').collect();
    assert!(repaired(&lines.join(&b"\r\n"[..])) == repaired(&restarted));

    let log = read(corpus("ghc-9.6.6/heap-hc.eventlog"));
    for (byte, became) in [(b'\n', b"\r\n"), (b'\r', b"\n\r")] {
        let converted: Vec<u8> = log
            .iter()
            .flat_map(|other| {
                if *other == byte {
                    became
                } else {
                    std::slice::from_ref(other)
                }
            })
            .copied()
            .collect();
        assert!(repaired(&converted) == log);
    }
}

#[test]
fn a_headless_stream_gets_another_logs_header() {
    let log = read(corpus("ghc-9.6.6/heap-hc.eventlog"));
    let data = log.windows(4).position(|marker| marker == b"datb").unwrap() + 4;
    let with_header = |stream: &[u8]| {
        run(
            "repair - -o - --header-from corpus/ghc-9.6.6/caps.eventlog",
            stream,
        )
    };

    let refused = run("repair - -o -", &log[data..]);
    assert!(
        refused.status == 1
            && refused.stdout.is_empty()
            && refused.stderr.contains("--header-from")
    );
    assert!(with_header(&log[data..]).stdout == log);
    for (noise, is_dropped) in [(&b""[..], false), (b"noise", true)] {
        let report = with_header(&[noise, &log[data..]].concat()).stderr;
        assert_eq!(
            report.contains("does not start with a whole event"),
            is_dropped,
            "{report}"
        );
    }
    assert!(with_header(&log).stdout == log);
    for at in [0, 9, 98, 1500, data - 1] {
        let mut damaged = log.clone();
        damaged[at] ^= 0x80;
        let is_harmless = errors(&damaged).1.is_empty();
        assert!(
            is_harmless || with_header(&damaged).stdout == log,
            "damage at {at}"
        );
    }
    assert_eq!(with_header(b"no events at all").status, 1);

    // Joined in the middle of an event, it gives the events from the next one on and no others.
    let fields = |log: &[u8]| -> Vec<_> {
        let lines = json_lines(&run("decode -", log).stdout)
            .into_iter()
            .filter(|line| line.get("event").is_some());
        lines
            .map(|line| (line["time"].clone(), line["fields"].clone()))
            .collect()
    };
    let (all, late) = (
        fields(&log),
        fields(&with_header(&log[data + 5001..]).stdout),
    );
    assert!(
        all.ends_with(&late) && late.len() > all.len() - 500,
        "{} of {}",
        late.len(),
        all.len()
    );
}

#[test]
fn the_report_says_what_was_lost_and_where() {
    let output = tempfile::NamedTempFile::new().unwrap();
    let mut command = evlog();
    command
        .args([
            "repair",
            "--format",
            "json",
            "corpus/damaged/ghc-9.10.3-overwritten.eventlog",
            "-o",
        ])
        .arg(output.path());
    let report = &json_lines(&command.output().unwrap().stdout)[0];
    // By the notes on this log, 27 bytes remain of two events, from offset 42426.
    assert_eq!(
        (&report["events"], &report["bytes_lost"]),
        (&1572.into(), &27.into())
    );
    assert_eq!(
        (
            &report["changes"][0]["offset"],
            &report["changes"][0]["bytes_lost"]
        ),
        (&42426.into(), &27.into())
    );
}
