//! What every command owes its surroundings: pipes, colours, full disks and interrupts.

use std::io::pipe;
use std::process::{Command, Stdio};

use crate::support::{root, run};

const LOG: &str = "corpus/ghc-9.6.6/sched.eventlog";

/// A way to make each command print. `LOG` stands for that log.
const PRINTING: [&str; 15] = [
    "conform --list",
    "repro",
    "check LOG",
    "info LOG",
    "show LOG",
    "decode LOG",
    "explain LOG",
    "crosscheck LOG corpus/ghc-9.6.6/sched.stats",
    "repair LOG -o -",
    "redact LOG -o -",
    "generate --writer ghc-9.6.6 -o -",
    "show corpus/mercury/tiny-v9.data",
    "table",
    "completions bash",
    "man",
];

fn command(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_evlog"));
    command.args(arguments.replace("LOG", LOG).split(' '));
    command.current_dir(root()).stdin(Stdio::null());
    command
}

#[test]
fn a_closed_pipe_ends_a_command_quietly() {
    for arguments in PRINTING {
        let (_, closed) = pipe().unwrap();
        let output = command(arguments).stdout(closed).output().unwrap();
        assert_eq!(output.status.code(), Some(0), "{arguments}");
        assert_eq!(String::from_utf8_lossy(&output.stderr), "", "{arguments}");
    }
}

#[test]
fn the_manual_and_the_completions_cover_commands_and_flags() {
    let manual = run("man", "");
    assert!(manual.text().contains(".SH \"EVLOG REPAIR\""));
    assert!(manual.text().contains(r"\-\-header\-from"));
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = run(&format!("completions {shell}"), "");
        assert!(script.text().contains("header-from"), "{shell}");
    }
}

#[cfg(target_os = "linux")]
mod linux {
    use std::fs::{self, File};
    use std::io::Write;
    use std::path::Path;
    use std::process::{Child, Command, Stdio};

    use process_wrap::std::ChildWrapper;
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
    use tempfile::TempDir;

    use super::{LOG, PRINTING, command};
    use crate::support::{read, root, run};

    const EARLIER: &[u8] = b"an earlier file";

    /// Starts `evlog ARGUMENTS -o out` in a folder that has an `out`, after `setup` in its shell.
    fn start_writing(setup: &str, arguments: &str) -> (TempDir, Child) {
        let folder = TempDir::new().unwrap();
        fs::write(folder.path().join("out"), EARLIER).unwrap();
        let child = Command::new("sh")
            .args(["-c", &format!("{setup}; exec \"$0\" {arguments} -o out")])
            .arg(env!("CARGO_BIN_EXE_evlog"))
            .current_dir(folder.path())
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        (folder, child)
    }

    /// Each command that writes a file from its standard input, with that input.
    fn writers() -> [(&'static str, Vec<u8>); 3] {
        let log = read(root().join(LOG));
        [
            ("encode -", run("decode -", &log).stdout),
            ("repair -", log.clone()),
            ("redact -", log),
        ]
    }

    fn files_in(folder: &Path) -> Vec<Vec<u8>> {
        let entries = fs::read_dir(folder).unwrap();
        entries.map(|entry| read(entry.unwrap().path())).collect()
    }

    /// Sends `signal` once the draft exists. The input stays open, so the work cannot be done.
    fn signal_midway(folder: &Path, child: &mut Child, input: &[u8], signal: i32) {
        child.stdin.as_mut().unwrap().write_all(input).unwrap();
        while files_in(folder).len() < 2 {
            assert_eq!(child.try_wait().unwrap(), None);
            std::thread::yield_now();
        }
        child.signal(signal).unwrap();
    }

    /// Whether the tests run under `nohup`, which `evlog` inherits.
    fn ignores_hangups() -> bool {
        let shell = Command::new("sh").args(["-c", "kill -HUP $$"]).status();
        shell.unwrap().success()
    }

    #[test]
    fn an_interrupt_leaves_only_the_earlier_file() {
        let signals = [(SIGINT, 130), (SIGTERM, 143), (SIGHUP, 129)];
        for ((arguments, input), (signal, status)) in writers().into_iter().zip(signals) {
            if signal == SIGHUP && ignores_hangups() {
                continue;
            }
            let (folder, mut child) = start_writing("true", arguments);
            signal_midway(folder.path(), &mut child, &input, signal);
            let _still_open = child.stdin.take();
            assert_eq!(child.wait().unwrap().code(), Some(status), "{arguments}");
            assert_eq!(files_in(folder.path()), [EARLIER], "{arguments}");
        }
    }

    #[test]
    fn work_under_nohup_survives_a_hangup() {
        let log = read(root().join(LOG));
        let (folder, mut child) = start_writing("trap '' HUP", "repair -");
        signal_midway(folder.path(), &mut child, &log, SIGHUP);
        assert!(child.wait().unwrap().success());
        assert!(files_in(folder.path()) == [log]);
    }

    #[test]
    fn a_write_that_fails_leaves_only_the_earlier_file() {
        let generate = ("generate --writer ghc-9.6.6", Vec::new());
        for (arguments, input) in writers().into_iter().chain([generate]) {
            let (folder, mut child) = start_writing("ulimit -f 2", arguments);
            // It may fail before it has read everything.
            drop(child.stdin.take().unwrap().write_all(&input));
            let output = child.wait_with_output().unwrap();
            let errors = String::from_utf8_lossy(&output.stderr);
            assert_eq!(output.status.code(), Some(2), "{arguments}: {errors}");
            assert!(errors.contains("File too large"), "{errors}");
            assert_eq!(files_in(folder.path()), [EARLIER], "{arguments}");
        }
    }

    #[test]
    fn a_size_limit_on_standard_output_or_its_spool_is_an_error() {
        for arguments in PRINTING {
            let script = format!("ulimit -f 0; exec \"$0\" {}", arguments.replace("LOG", LOG));
            let mut shell = Command::new("sh");
            shell.args(["-c", &script, env!("CARGO_BIN_EXE_evlog")]);
            shell
                .current_dir(root())
                .stdout(tempfile::tempfile().unwrap());
            let output = shell.output().unwrap();
            let errors = String::from_utf8_lossy(&output.stderr);
            assert_eq!(output.status.code(), Some(2), "{arguments}: {errors}");
            assert!(errors.contains("File too large"), "{arguments}: {errors}");
        }
    }

    #[test]
    fn standard_output_is_the_same_under_another_name() {
        let log = read(root().join(LOG));
        let piped = command("repair LOG -o /dev/stdout").output().unwrap();
        assert!(piped.stdout == log && piped.stderr.ends_with(b"unchanged\n"));

        let folder = TempDir::new().unwrap();
        let path = folder.path().join("appended");
        fs::write(&path, EARLIER).unwrap();
        let appended = File::options().append(true).open(&path).unwrap();
        let done = command("repair LOG -o /dev/stdout")
            .stdout(appended)
            .output();
        assert!(done.unwrap().status.success());
        assert!(read(path) == [EARLIER, &log].concat());
    }

    #[test]
    fn a_link_is_followed_even_to_a_file_that_is_not_there_yet() {
        let folder = TempDir::new().unwrap();
        let (link, circle) = (folder.path().join("link"), folder.path().join("circle"));
        std::os::unix::fs::symlink("target", &link).unwrap();
        std::os::unix::fs::symlink("circle", &circle).unwrap();
        let repair = |output| {
            command("repair LOG -o")
                .arg(output)
                .output()
                .unwrap()
                .status
        };
        assert_eq!(
            [repair(&link).code(), repair(&circle).code()],
            [Some(0), Some(2)]
        );
        assert!(link.is_symlink() && read(folder.path().join("target")) == read(root().join(LOG)));
    }

    #[test]
    fn an_open_file_that_has_no_name_is_written_in_place() {
        let nameless = tempfile::tempfile().unwrap();
        let mut repair = command("repair LOG -o /dev/stderr");
        let done = repair.stderr(nameless.try_clone().unwrap()).output();
        assert!(done.unwrap().status.success());
        assert_eq!(
            nameless.metadata().unwrap().len(),
            read(root().join(LOG)).len() as u64
        );
    }

    #[test]
    fn a_named_pipe_that_is_closed_early_is_an_error() {
        let script = "mkfifo pipe; head -c 1 pipe & exec \"$0\" generate --writer ghc-9.6.6 --events 20000 -o pipe";
        let folder = TempDir::new().unwrap();
        let mut shell = Command::new("sh");
        shell.args(["-c", script, env!("CARGO_BIN_EXE_evlog")]);
        let done = shell.current_dir(folder.path()).output().unwrap();
        let errors = String::from_utf8_lossy(&done.stderr);
        assert!(
            done.status.code() == Some(2) && errors.contains("stopped before the end"),
            "{errors}"
        );
    }

    #[test]
    fn a_full_standard_output_is_an_error() {
        for arguments in PRINTING {
            let full = File::options().write(true).open("/dev/full").unwrap();
            let output = command(arguments).stdout(full).output().unwrap();
            let errors = String::from_utf8_lossy(&output.stderr);
            assert_eq!(output.status.code(), Some(2), "{arguments}");
            assert!(errors.contains("No space left"), "{arguments}: {errors}");
        }
    }
}

#[test]
fn what_cannot_be_done_as_asked_exits_with_2() {
    for (arguments, input, message) in [
        ("table --writer ghc-9.6", "", "name one, such as ghc-9.6.7"),
        ("generate --writer ghc-9.6 -o -", "", "a series of releases"),
        (
            "pin --source . --writer ghc-9.6",
            "",
            "a series of releases",
        ),
        (
            "encode -o -",
            r#"{"version":2}"#,
            "version 2 of the text form",
        ),
        ("repair - --header-from - -o -", "", "only once"),
        (
            "conform --decoder cat --known-failures - --update-known-failures",
            "",
            "name a file",
        ),
        (
            "crosscheck corpus/mercury/tiny-v9.data",
            "",
            "is a Mercury deep profile",
        ),
        ("conform --export -", "", "name a folder"),
        (
            "crosscheck corpus/ghc-9.6.6/caps.eventlog",
            "",
            "nothing to compare",
        ),
    ] {
        let done = run(arguments, input);
        assert!(
            done.status == 2 && done.stderr.contains(message),
            "{arguments}: {}",
            done.stderr
        );
    }
}

#[test]
fn events_and_writers_are_chosen_alike_everywhere() {
    let listed = |options: &str| {
        let done = run(&format!("conform --list {options}"), "");
        assert_eq!(done.status, 0, "{options}: {}", done.stderr);
        done.stdout
    };
    assert!(listed("--event 19 --writers ghc-9.6") == listed("--event USER_MSG --writers ghc-9.6"));
    assert!(listed("--event event-gc-start") == listed("--event GC_START"));
    for command in ["table".into(), format!("show {LOG} --event")] {
        let shown = |event| run(&format!("{command} {event}"), "").stdout;
        assert!(!shown("gc-start").is_empty() && shown("gc-start") == shown("GC_START"));
    }
    // A release that the table does not name has the rows of the last before it.
    assert!(listed("--writers ghc-9.6.99") == listed("--writers ghc-9.6.7"));
    assert!(listed("--writers ghc-99.0..") == listed("--writers ghc-9.15"));
}
