//! `evlog pin --ghc` when the compiler is of no use, and the report of its scenarios.
//! `.ci/steps/pin-ghc` runs all of it on a real compiler.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use assert_cmd::Command;
use serde_json::json;

use crate::support::{evlog, json_lines, run};

/// What `pin --ghc program` says as it exits 2.
fn refusal(program: &str) -> String {
    let run = evlog()
        .args(["pin", "--ghc", program])
        .assert()
        .code(2)
        .stdout("");
    String::from_utf8_lossy(&run.get_output().stderr).into_owned()
}

/// As [`refusal`], for a shell script that claims `version` and otherwise runs `build`.
fn refusal_of_script(version: &str, build: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let ghc = folder.path().join("ghc");
    let script =
        format!("#!/bin/sh\n[ \"$1\" = --numeric-version ] && exec echo {version}\n{build}\n");
    fs::write(&ghc, script).unwrap();
    fs::set_permissions(&ghc, fs::Permissions::from_mode(0o755)).unwrap();
    refusal(ghc.to_str().unwrap())
}

#[test]
fn a_missing_compiler_is_told_what_to_install() {
    assert!(refusal("no-such-ghc").contains("apt-get install ghc ghc-prof"));
}

#[test]
fn a_folder_is_pointed_to_the_other_option() {
    assert!(refusal("./corpus").contains("use --source"));
}

#[test]
fn another_program_or_an_old_ghc_is_refused() {
    assert!(refusal_of_script("hello", "").contains("does not behave as GHC"));
    assert!(refusal_of_script("8.0.2", "").contains("needs 8.2 or later"));
}

#[test]
fn a_failed_build_quotes_the_compiler_harmlessly() {
    let message = refusal_of_script("9.6.6", r"printf 'no gcc\007' >&2; exit 1");
    assert!(message.contains("cannot build the probe for the plain runtime"));
    assert!(message.contains(r"no gcc\x07"), "{message}");
}

#[test]
fn a_crash_names_the_last_call() {
    let probe = r"printf 'call\tGC_END\t10\tpostEvent\n'; exit 134";
    let build = format!("cat >probe <<'END'\n#!/bin/sh\n{probe}\nEND\nchmod +x probe");
    let message = refusal_of_script("9.6.6", &build);
    assert!(message.contains("at or after GC_END"), "{message}");
}

#[test]
fn scenarios_need_a_compiler() {
    let done = run("pin --source tests/toy-writer --scenarios", "");
    assert!(done.status == 2 && done.stderr.contains("cannot be used with"));
}

#[test]
#[ignore = "needs GHC 9.0.2, with its profiling libraries"]
fn a_known_fault_is_an_error_in_another_release_and_can_be_run_again() {
    let out = tempfile::tempdir().unwrap();
    let pin = |more: &str| {
        let chosen = "pin --ghc ghc --scenarios fork flush trace-flags";
        run(
            &format!("{chosen} --out {} {more}", out.path().display()),
            "",
        )
    };
    let done = pin("--format json");
    let report = &json_lines(&done.stdout)[0];
    assert_eq!((done.status, &report["passed"]), (0, &json!(true)));
    let [fork, flush, flags] = &report["scenarios"].as_array().unwrap()[..] else {
        panic!("{report}");
    };
    let verdicts = json!([fork, flush, flags].map(|it| &it["verdict"]));
    assert_eq!(verdicts, json!(["passed", "known-fault", "skipped"]));
    assert_eq!(flush["diagnostics"][0]["deviation"], "buffers-not-flushed");

    let kept = Path::new(flush["kept"].as_str().unwrap());
    assert!(kept.starts_with(&out) && kept.join("strain.eventlog").exists());
    Command::new("sh")
        .arg(kept.join("run.sh"))
        .assert()
        .stdout("100\n100\n");
    assert!(kept.join("again/strain.eventlog").exists());

    let done = pin("--writer ghc-9.2.1 --format junit");
    assert_eq!(done.status, 1);
    assert!(
        done.text()
            .contains(r#"<failure message="200 bytes of messages were posted"#)
    );
    assert!(
        done.text()
            .contains(r#"<skipped message="the runtime has no setTraceFlag"#)
    );

    let list = out.path().join("known.toml");
    let listing = format!("--writer ghc-9.2.1 --known-failures {}", list.display());
    assert_eq!(pin(&format!("{listing} --update-known-failures")).status, 0);
    assert!(
        fs::read_to_string(&list)
            .unwrap()
            .contains(r#"scenario = "flush""#)
    );
    let done = pin(&listing);
    assert!(done.status == 0 && done.text().contains("warning[lost-messages]"));
}
