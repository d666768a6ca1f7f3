//! What cannot be read, searched or written is named, in JSON too.

use serde_json::{Value, json};

use crate::support::{json_lines, read, root, run};

const LOG: &str = "corpus/ghc-9.6.6/sched.eventlog";
const DEEP: &str = "corpus/mercury/tiny-v9.data";

/// The only line of a command's JSON report, without its `error`, which must give the `cause`.
#[track_caller]
fn failure(arguments: &str, input: &[u8], status: i32, cause: &str) -> Value {
    let done = run(&format!("{arguments} --format json"), input);
    assert_eq!(done.status, status, "{arguments}: {}", done.stderr);
    let lines = if arguments.ends_with("-o -") {
        assert_eq!(done.text(), "");
        json_lines(done.stderr.as_bytes())
    } else {
        assert!(done.stderr.contains(cause), "{arguments}: {}", done.stderr);
        json_lines(&done.stdout)
    };
    let [mut line] = lines.try_into().unwrap();
    let error = line.as_object_mut().unwrap().remove("error").unwrap();
    assert!(
        error.as_str().unwrap().contains(cause),
        "{arguments}: {error}"
    );
    line
}

#[test]
fn check_gives_a_line_to_what_it_cannot_check() {
    for (file, cause) in [
        ("missing", "cannot open missing"),
        ("src/cli", "no log was found in src/cli"),
    ] {
        assert_eq!(
            failure(&format!("check {file}"), b"", 2, cause),
            json!({"version": 1, "file": file, "format": null, "passed": false, "writer": null,
                "writers": [], "events": 0, "diagnostics": []})
        );
    }
}

#[test]
fn repair_and_redact_give_a_line_when_they_write_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out");
    let log = read(root().join(LOG));
    let events = log.windows(4).position(|word| word == b"datb").unwrap() + 4;
    for (command, figure) in [("repair", "bytes_lost"), ("redact", "errors_changed")] {
        for output in ["-", path.to_str().unwrap()] {
            for (file, cause) in [
                ("missing", "cannot open"),
                ("src", "is a folder"),
                (DEEP, "deep profile"),
            ] {
                let line = failure(&format!("{command} {file} -o {output}"), b"", 2, cause);
                assert_eq!(line["file"], file);
                assert_eq!(line.get(figure), Some(&Value::Null));
            }
            let line = failure(
                &format!("{command} - -o {output}"),
                &log[events..],
                1,
                "header",
            );
            assert_eq!(line["diagnostics"][0]["code"], "missing-header");
        }
        failure(
            &format!("{command} {LOG} -o missing/out"),
            b"",
            2,
            "cannot write",
        );
    }
    failure(
        &format!("repair {LOG} --header-from missing -o -"),
        b"",
        2,
        "cannot open",
    );
    assert!(!path.exists());
}

#[test]
fn the_other_reports_give_a_line_when_they_cannot_be_made() {
    for (file, cause) in [
        ("missing", "cannot open"),
        (DEEP, "deep profile"),
        (LOG, "both eventlogs"),
    ] {
        assert_eq!(
            failure(&format!("crosscheck {LOG} {file}"), b"", 2, cause),
            json!({"version": 1, "contradictions": null, "comparisons": [], "tree": null,
                "files": [{"file": LOG, "format": null}, {"file": file, "format": null}]})
        );
    }
    for arguments in [
        "conform --decoder cat --known-failures missing",
        "pin --source . --table missing",
    ] {
        let line = failure(arguments, b"", 2, "missing");
        assert_eq!(line, json!({"version": 1, "passed": false}));
    }
}

#[cfg(unix)]
mod links {
    use std::fs;
    use std::os::unix::fs::symlink;
    use std::path::Path;

    use crate::support::bytes::log;
    use crate::support::{evlog, json_lines};

    /// The status, each line's `file` and `passed`, and standard error.
    fn check(folder: &Path, path: &str) -> (i32, Vec<String>, String) {
        let mut command = evlog();
        command
            .current_dir(folder)
            .args(["check", path, "--format", "json"]);
        let output = command.output().unwrap();
        let lines = json_lines(&output.stdout).into_iter();
        let lines =
            lines.map(|line| format!("{} {}", line["file"].as_str().unwrap(), line["passed"]));
        let errors = String::from_utf8(output.stderr).unwrap();
        (output.status.code().unwrap(), lines.collect(), errors)
    }

    #[test]
    fn a_walk_follows_links_and_names_the_bad_ones() {
        let folder = tempfile::tempdir().unwrap();
        let at = |name| folder.path().join(name);
        fs::create_dir(at("logs")).unwrap();
        fs::create_dir(at("other")).unwrap();
        fs::write(at("other/run"), log(&[])).unwrap();
        for (target, link) in [
            ("../other", "logs/linked"),
            (".", "logs/loop"),
            ("gone", "logs/.#lock"),
        ] {
            symlink(target, at(link)).unwrap();
        }
        let warning = "warning: logs/loop is the same folder as logs, and is searched once\n";
        assert_eq!(
            check(folder.path(), "logs"),
            (0, vec!["logs/linked/run true".into()], warning.into())
        );

        symlink("gone", at("logs/broken")).unwrap();
        symlink("circle", at("logs/circle")).unwrap();
        let (status, _, errors) = check(folder.path(), "logs");
        assert_eq!((status, errors.lines().count()), (0, 3));
        assert!(
            errors.starts_with("warning: cannot follow logs/broken: No such file"),
            "{errors}"
        );

        symlink("gone", at("logs/a.eventlog")).unwrap();
        let (status, lines, _) = check(folder.path(), "logs");
        assert_eq!(status, 2);
        assert_eq!(lines, ["logs/a.eventlog false", "logs/linked/run true"]);
    }

    #[test]
    fn a_folder_that_many_links_lead_to_is_searched_once() {
        let folder = tempfile::tempdir().unwrap();
        let at = |name: String| folder.path().join(name);
        // There are 2^30 ways down.
        for level in 0..=30 {
            fs::create_dir(at(level.to_string())).unwrap();
            for link in ["a", "b"].into_iter().filter(|_| level < 30) {
                symlink(format!("../{}", level + 1), at(format!("{level}/{link}"))).unwrap();
            }
        }
        fs::write(at("30/run".into()), log(&[])).unwrap();
        let (status, lines, errors) = check(folder.path(), "0");
        assert_eq!((status, lines.len(), errors.lines().count()), (0, 1, 30));
    }
}
