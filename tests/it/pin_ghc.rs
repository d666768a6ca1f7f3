//! `evlog pin --ghc` when the compiler is of no use. `.ci/steps/pin-ghc` runs it on a real one.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::support::evlog;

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
