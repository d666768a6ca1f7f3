//! The names that users' scripts may hold, and the files that they may have stored. What
//! `tests/released/` has of them is only ever added to.

use std::collections::BTreeSet;
use std::fs;

use regex::Regex;

use crate::support::{Run, corpus, read, root, run};

/// Every released name must still be among `current`, and every current one be listed.
fn assert_kept(list: &str, current: &BTreeSet<String>) {
    let path = root().join("tests/released").join(list);
    let text = fs::read_to_string(&path).unwrap();
    let listed: BTreeSet<_> = text.lines().map(String::from).collect();
    let lost: Vec<_> = listed.difference(current).collect();
    assert!(lost.is_empty(), "users rely on {lost:#?}");
    if std::env::var_os("EVLOG_REGENERATE").is_some() {
        let lines = current.iter().map(|name| format!("{name}\n"));
        return fs::write(path, lines.collect::<String>()).unwrap();
    }
    let new: Vec<_> = current.difference(&listed).collect();
    assert!(new.is_empty(), "EVLOG_REGENERATE=1 adds {new:#?} to {list}");
}

#[test]
fn the_list_of_vectors_is_current() {
    let all = run("conform --list --vector * --vector mercury-deep*", "");
    let names = all.text().lines().map(|line| line.split('\t').next());
    let mut names = BTreeSet::from_iter(names.map(|name| name.unwrap().to_owned()));
    // The logs of the probes can still be chosen by their first names.
    let probes = run("conform --list --vector real/*/probe-*", "");
    let first_name = |line: &str| {
        line.split('\t')
            .next()
            .unwrap()
            .replacen("probe/", "real/", 1)
    };
    names.extend(probes.text().lines().map(first_name));
    assert_kept("vectors.txt", &names);
}

#[test]
fn the_list_of_codes_is_current() {
    let page = fs::read_to_string(root().join("docs/diagnostics.md")).unwrap();
    let row = Regex::new(r"(?m)^\| `([\w-]+)` \| (?:error|warning|note) ").unwrap();
    let codes = row.captures_iter(&page).map(|row| row[1].into());
    assert_kept("codes.txt", &codes.collect());
}

#[test]
fn the_list_of_flags_is_current() {
    let help = |command: &str| run(format!("{command} -h").trim(), "").text().to_owned();
    let command = Regex::new(r"(?m)^  ([a-z]+)  ").unwrap();
    let flag = Regex::new(r"(?m)^ +((?:-\w, )?--[\w-]+)").unwrap();
    let mut flags = BTreeSet::new();
    for command in command
        .captures_iter(&help(""))
        .filter(|found| &found[1] != "help")
    {
        for flag in flag.captures_iter(&help(&command[1])) {
            flags.insert(format!("{} {}", &command[1], &flag[1]));
        }
    }
    assert_kept("flags.txt", &flags);
}

#[test]
#[cfg(feature = "pin-source")]
fn the_list_of_json_keys_is_current() {
    use serde_json::Value;

    use crate::support::json_lines;

    fn add_keys(path: &str, value: &Value, keys: &mut BTreeSet<String>) {
        for item in value.as_array().into_iter().flatten() {
            add_keys(path, item, keys);
        }
        for (key, item) in value.as_object().into_iter().flatten() {
            keys.insert(format!("{path}.{key}"));
            // Its keys are the names of an enumeration.
            if key != "values" {
                add_keys(&format!("{path}.{key}"), item, keys);
            }
        }
    }

    let log = fs::read(corpus("ghc-9.6.6/heap-hi.eventlog")).unwrap();
    let (mut keys, folder) = (BTreeSet::new(), tempfile::tempdir().unwrap());
    for (name, arguments) in [
        ("check", "check -"),
        ("info", "info -"),
        ("info", "info missing"),
        ("repair", "repair - -o -"),
        ("redact", "redact - -o -"),
        ("check", "check missing"),
        ("repair", "repair missing -o -"),
        ("redact", "redact missing -o -"),
        ("repair", "repair Cargo.toml -o -"),
        ("redact", "redact Cargo.toml -o -"),
        ("crosscheck", "crosscheck missing"),
        ("conform", "conform --table missing"),
        ("pin", "pin --source missing"),
        (
            "crosscheck",
            "crosscheck corpus/ghc-9.6.6/sched.eventlog corpus/ghc-9.6.6/sched.stats",
        ),
        ("repro", "repro ghc-events-84 --decoder false"),
        ("table", "table IPE"),
        ("table --since", "table --since ghc-9.6.4"),
        ("table of deep profiles", "table --writer mercury-deep-9"),
        ("conform", "conform --vector block/empty"),
        ("conform --list", "conform --list --vector block/empty"),
        (
            "conform --decoder",
            "conform --decoder false --vector block/empty",
        ),
        ("fuzz", "fuzz --decoder false --runs 1 --out OUT"),
        ("pin", "pin --source tests/toy-writer"),
    ] {
        let arguments = arguments.replace("OUT", folder.path().to_str().unwrap());
        let done = run(&format!("{arguments} --format json"), &log[..log.len() - 5]);
        let report = if arguments.ends_with("-o -") {
            done.stderr.as_bytes()
        } else {
            &done.stdout
        };
        let report = &json_lines(report)[0];
        assert_eq!(report["version"], 1, "{name}");
        add_keys(&format!("{name} "), report, &mut keys);
    }
    assert_kept("json-keys.txt", &keys);
}

/// Runs a command on the stored files in `tests/released/v1`, which stand for `@`.
fn run_on_samples(arguments: &str) -> Run {
    let done = run(&arguments.replace('@', "tests/released/v1"), "");
    assert_eq!(done.status, 0, "{arguments}: {}", done.stderr);
    done
}

#[test]
fn what_users_stored_in_version_1_still_opens() {
    let known =
        "conform --decoder false --vector block/empty --known-failures @/known-failures.toml";
    assert!(run_on_samples(known).text().contains("1 failed as known"));
    let renamed = "conform --decoder false --vector probe/* --known-failures @/known-probes.toml";
    assert!(run_on_samples(renamed).text().contains("4 failed as known"));
    let page = run_on_samples("conform --compare @/report.json --html -");
    assert!(page.text().contains("block/empty") && page.text().contains("rejects valid input"));
    let row = run_on_samples("table THREAD_STACK_SIZE --table @/table");
    assert!(row.text().contains("postThreadStackSize"));
    let profile = run_on_samples("encode @/deep.jsonl -o -");
    assert!(profile.stdout == read(corpus("mercury/tiny-v9.data")));
}
