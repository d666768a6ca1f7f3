//! Pipes and growing files. The tests wait for output, never for a time.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

use ghc_evlog::{Reader, Record};
use tempfile::TempDir;

use crate::support::bytes::{END, fixed, usual_header};
use crate::support::{corpus, evlog, read};

const LOG: &str = "ghc-9.6.6/sched.eventlog";

/// An `evlog` whose output is read while it runs.
struct Running {
    child: Child,
    output: BufReader<ChildStdout>,
    printed: String,
}

impl Running {
    fn start(arguments: &[&str], file: &Path) -> Running {
        let mut child = Command::new(env!("CARGO_BIN_EXE_evlog"))
            .args(arguments)
            .arg(file)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        Running {
            output: BufReader::new(child.stdout.take().unwrap()),
            child,
            printed: String::new(),
        }
    }

    /// Reads the lines of `count` events of `show` or `decode`.
    fn await_events(&mut self, mut count: usize) {
        while count > 0 {
            let start = self.printed.len();
            let len = self.output.read_line(&mut self.printed).unwrap();
            assert_ne!(len, 0, "evlog ended {count} events early");
            let line = &self.printed[start..];
            count -= usize::from(line.starts_with("{\"event\"") || !line.starts_with('{'));
        }
    }

    /// The exit status, all of standard output, and standard error.
    fn finish(mut self) -> (i32, String, String) {
        drop(self.child.stdin.take());
        self.output.read_to_string(&mut self.printed).unwrap();
        let rest = self.child.wait_with_output().unwrap();
        let errors = String::from_utf8(rest.stderr).unwrap();
        (rest.status.code().unwrap(), self.printed, errors)
    }
}

/// The log as its writer flushed it: each block's bytes, and how many events are in it.
fn flushes(log: &[u8]) -> Vec<(&[u8], usize)> {
    let mut reader = Reader::new(log);
    let (mut flushes, mut start, mut events) = (Vec::new(), 0, 0);
    while let Some(record) = reader.next_record().unwrap() {
        match record {
            Record::Event(_) => events += 1,
            Record::BlockEnd(end) => {
                flushes.push((&log[start..end.offset as usize], events));
                (start, events) = (end.offset as usize, 0);
            }
            _ => {}
        }
    }
    assert!(flushes.len() > 2 && start == log.len());
    flushes
}

fn printed_by(arguments: &[&str], log: &str) -> String {
    let output = evlog().args(arguments).arg(corpus(log)).output().unwrap();
    String::from_utf8(output.stdout).unwrap()
}

/// Writes no block until all the events before it have come out.
fn assert_keeps_up(start: impl Fn(&str) -> (Running, Box<dyn Write>)) {
    let log = read(corpus(LOG));
    for whole in [&["decode"][..], &["show", "--file-order"]] {
        let (mut running, mut sink) = start(whole[0]);
        for (bytes, events) in flushes(&log) {
            sink.write_all(bytes).unwrap();
            running.await_events(events);
        }
        drop(sink);
        assert_eq!(running.finish(), (0, printed_by(whole, LOG), String::new()));
    }
}

fn scratch() -> (TempDir, PathBuf) {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("live.eventlog");
    (folder, path)
}

#[test]
fn events_on_standard_input_come_out_as_they_arrive() {
    assert_keeps_up(|command| {
        let mut running = Running::start(&[command], "-".as_ref());
        let input = running.child.stdin.take().unwrap();
        (running, Box::new(input))
    });
}

#[cfg(unix)]
#[test]
fn events_in_a_fifo_come_out_as_they_arrive() {
    let (_folder, path) = scratch();
    assert!(
        Command::new("mkfifo")
            .arg(&path)
            .status()
            .unwrap()
            .success()
    );
    assert_keeps_up(|command| {
        let running = Running::start(&[command], &path);
        (running, Box::new(File::create(&path).unwrap()))
    });
}

#[test]
fn a_file_is_followed_from_empty_to_its_end_marker() {
    let (_folder, path) = scratch();
    assert_keeps_up(|command| {
        let file = File::create(&path).unwrap();
        let running = Running::start(&[command, "--follow"], &path);
        (running, Box::new(file))
    });
}

#[test]
fn events_come_out_after_an_idle_day() {
    let mut running = Running::start(&["show"], "-".as_ref());
    let mut input = running.child.stdin.take().unwrap();
    input.write_all(&usual_header()).unwrap();
    for time in [1_000_000, 1_500_000_000_000, 86_400_000_000_000] {
        // A marker's time is that of the flush before it.
        let marker = [&[0, 0, 0, 38][..], &u64::to_be_bytes(time), &[0, 0]].concat();
        let block = [fixed(18, 1000, &marker), fixed(0, time, &[0, 0, 0, 1])];
        input.write_all(&block.concat()).unwrap();
        running.await_events(1);
    }
    input.write_all(END).unwrap();
    drop(input);
    assert_eq!(running.finish().0, 0);
}

#[test]
fn a_pipe_is_sorted_on_request() {
    let sorted = printed_by(&["show"], LOG);
    assert_ne!(sorted, printed_by(&["show", "--file-order"], LOG));
    let mut command = evlog();
    command.args(["show", "--time-order", "-"]);
    let run = command.write_stdin(read(corpus(LOG))).assert();
    run.success().stdout(sorted);
}

#[test]
fn following_ends_on_what_is_finished_or_no_log() {
    for file in [
        "ghc-8.2.2/sched.eventlog",
        "damaged/ghc-9.6.6-splice-in-payload.eventlog",
        "damaged/ghc-9.6.6-killed-fill.eventlog.gz",
        "README.md",
    ] {
        let followed = printed_by(&["decode", "--follow"], file);
        assert!(followed == printed_by(&["decode"], file), "{file}");
    }
}

#[test]
fn losing_the_followed_file_is_reported() {
    let log = read(corpus(LOG));
    let (first, events) = flushes(&log)[0];
    let after = |change: &dyn Fn(&Path)| {
        let (_folder, path) = scratch();
        fs::write(&path, first).unwrap();
        let mut running = Running::start(&["show", "--follow"], &path);
        running.await_events(events);
        change(&path);
        let (status, printed, errors) = running.finish();
        assert_eq!((status, printed.lines().count()), (2, events));
        errors
    };
    assert!(after(&|path| fs::write(path, "").unwrap()).contains("was truncated"));
    assert!(after(&|path| fs::write(path, vec![1; log.len()]).unwrap()).contains("written over"));
    assert!(after(&|path| fs::remove_file(path).unwrap()).contains("removed"));
    let replace = |path: &Path| {
        fs::write(path.with_extension("new"), &log).unwrap();
        fs::rename(path.with_extension("new"), path).unwrap();
    };
    assert!(after(&replace).contains("was replaced"));
}
