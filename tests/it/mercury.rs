//! Mercury's deep profiles, through the commands.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Output;

use serde_json::{Value, json};

use crate::support::{corpus, evlog, json_lines, read, shared};

const REAL_V8: &str = "public/Mercury-Language-mercury/mandelbrot-real-v8.data";
const REAL_V9: &str = "public/Mercury-Language-mercury/mandelbrot-rewritten-v9.data";

fn run(arguments: &str, input: &[u8]) -> Output {
    evlog()
        .args(arguments.split(' '))
        .write_stdin(input)
        .output()
        .unwrap()
}

/// The standard output of a command that must succeed.
fn pipe(arguments: &str, input: &[u8]) -> Vec<u8> {
    let output = run(arguments, input);
    assert!(
        output.status.success(),
        "{arguments}: {}",
        text(&output.stderr)
    );
    output.stdout
}

fn text(bytes: &[u8]) -> &str {
    str::from_utf8(bytes).unwrap()
}

fn profile(name: &str) -> Vec<u8> {
    read(corpus(&format!("mercury/{name}.data")))
}

fn convert(file: &[u8], version: u8) -> Output {
    run(
        &format!("encode --writer mercury-deep-{version} -o -"),
        &pipe("decode -", file),
    )
}

/// The values beside a profile, as `decode` prints them.
fn answers(profile: &Path) -> Value {
    fn respell(value: &mut Value) {
        match value {
            Value::Number(number) if number.as_u64() >= Some(1 << 53) => {
                *value = json!(number.to_string())
            }
            Value::Array(items) => items.iter_mut().for_each(respell),
            Value::Object(keys) => keys.values_mut().for_each(respell),
            _ => {}
        }
    }
    let text = fs::read_to_string(profile.with_extension("json")).unwrap();
    let mut answers: Value =
        serde_json::from_str(&text.replace("\"node\":", "\"record\":")).unwrap();
    answers["header"]["record"] = json!("header");
    respell(&mut answers);
    answers
}

/// Decodes a profile, compares its header with the answers, and encodes it again.
fn nodes(path: &Path) -> Vec<Value> {
    let file = read(path);
    let decoded = pipe("decode -", &file);
    assert!(pipe("encode -o -", &decoded) == file, "{path:?}");
    let mut lines = json_lines(&decoded);
    assert_eq!(lines[0], json!({"version": 1, "format": "mercury-deep"}));
    assert_eq!(lines[1], answers(path)["header"], "{path:?}");
    lines.split_off(2)
}

fn check_folder(folder: PathBuf) {
    let paths = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let paths: Vec<_> = paths
        .filter(|path| path.extension().is_some_and(|it| it == "data"))
        .collect();
    assert!(paths.len() >= 8);
    for path in paths {
        assert_eq!(
            Value::from(nodes(&path)),
            answers(&path)["nodes"],
            "{path:?}"
        );
    }
}

#[test]
fn profiles_decode_to_what_the_writer_was_given_and_back() {
    check_folder(corpus("mercury"));
}

#[test]
fn converting_gives_the_bytes_of_the_older_writer_and_names_each_loss() {
    let output = convert(&profile("graph-v9"), 8);
    assert_eq!(output.stdout, profile("graph-v8"));
    let answers = answers(&corpus("mercury/graph-v8.data"));
    let lost = answers["css_files_not_stored"].as_object().unwrap();
    assert_eq!(text(&output.stderr).lines().count(), lost.len());
    for (css, name) in lost {
        assert!(
            text(&output.stderr).contains(&format!("loses the file name {name} of css{css}\n"))
        );
    }
}

#[test]
fn a_damaged_profile_fails_and_still_comes_back() {
    let file = profile("tiny-v9");
    for (cut, code) in [
        (20, "deep-truncated"),
        (0x61, "deep-missing-nodes"),
        (201, "deep-truncated"),
    ] {
        let report = run("check --format json -", &file[..cut]);
        assert_eq!(report.status.code(), Some(1));
        assert_eq!(
            json_lines(&report.stdout)[0]["diagnostics"][0]["code"],
            code
        );
        assert_eq!(run("show -", &file[..cut]).status.code(), Some(1));
        let decoded = run("decode -", &file[..cut]);
        assert_eq!(decoded.status.code(), Some(1));
        let encoded = run("encode -o -", &decoded.stdout);
        assert_eq!(encoded.stdout, file[..cut]);
        assert!(text(&encoded.stderr).contains(code));
    }
}

#[test]
fn check_names_the_version_and_counts_the_nodes() {
    let report = json_lines(&pipe(
        "check --deny-warnings --format json -",
        &profile("tiny-v8"),
    ))
    .remove(0);
    assert_eq!(report["format"], "mercury-deep");
    assert_eq!(report["writer"], "mercury-deep-8");
    assert_eq!(report["events"], 10);
    assert_eq!(report["diagnostics"][0]["code"], "deep-no-file-names");
}

#[test]
fn encode_takes_text_as_people_save_it() {
    let file = profile("graph-v9");
    let decoded = pipe("decode -", &file);
    let saved = format!("\u{feff}{}", text(&decoded).replace('\n', "\r\n\r\n"));
    assert_eq!(pipe("encode -o -", saved.as_bytes()), file);
}

#[test]
fn encode_names_the_line_and_field_at_fault() {
    let decoded = pipe("decode -", &profile("tiny-v9"));
    for (from, to, complaint) in [
        (
            "\"line\":41",
            "\"line\":\"9223372036854775808\"",
            "line 11: field `line`: 9223372036854775808 does not fit in 63 bits",
        ),
        (
            "\"words\"",
            "\"wrods\"",
            "line 6: field `own`: field `wrods` is not known",
        ),
        (
            "\"csds\":[1]",
            "\"csds\":[0]",
            "line 3: field `slots`: field `csds`: 0 is no id",
        ),
        (
            "\"version\":9",
            "\"version\":8",
            "line 9: field `file`: the header says version 8",
        ),
        (
            "\"version\":9",
            "\"version\":7",
            "line 2: field `version`: expected 8 or 9",
        ),
        (
            "\"callback\"",
            "\"tail\"",
            "line 3: field `slots`: field `kind`: expected one of normal,",
        ),
    ] {
        let output = run(
            "encode -o -",
            text(&decoded).replacen(from, to, 1).as_bytes(),
        );
        assert_eq!((output.status.code(), output.stdout.len()), (Some(1), 0));
        assert!(
            text(&output.stderr).contains(complaint),
            "{}",
            text(&output.stderr)
        );
    }
}

#[test]
fn options_of_the_other_format_are_refused() {
    let (deep, log) = (
        profile("tiny-v9"),
        read(corpus("mercury/threadscope-all-tags.eventlog")),
    );
    for (arguments, input) in [
        ("show --cap 0 -", &deep),
        ("show --restrict -", &log),
        ("encode --writer ghc-9.6.6 -o -", &pipe("decode -", &deep)),
        (
            "encode --writer mercury-deep-9 -o -",
            &pipe("decode -", &log),
        ),
    ] {
        assert_eq!(run(arguments, input).status.code(), Some(2), "{arguments}");
    }
}

#[test]
fn a_call_site_has_its_own_file_or_else_its_procedure_s() {
    let site = |name| {
        text(&pipe("show -D css -", &profile(name)))
            .split("css2:\n")
            .nth(1)
            .unwrap()
            .to_owned()
    };
    assert!(site("tiny-v9").contains("\tcss_file_name\t= <greet.opt>\n"));
    assert!(site("tiny-v9").contains("\tlocation\t= greet.opt:41\n"));
    assert!(site("tiny-v8").contains("\tcss_file_name\t= <>\n"));
    assert!(site("tiny-v8").contains("\tlocation\t= tiny.m:41\n"));
}

/// The expected lines were worked out from `graph-v9.json`.
#[test]
fn show_prints_the_tables_and_what_follows_from_them() {
    let dump = pipe("show -", &profile("graph-v9"));
    for expected in [
        "\tmax_pd  = 21\n",
        "INITIAL ROOT:\n\tinitial root = 1\n",
        // Five exits, a failure and an exception, less three redos.
        "csd3:\n\tcsd_caller = pd2\n\tcsd_callee = pd10\n\tcalls:\t\t4\n",
        "\tpd_site[1] = multi(csd10, csd11)\nCoverage points:\n\tcoverage_point[0]: cp_type_branch_arm, s1-3;: 3\n",
        "\tps_q_refined_id\t= shop.main lambda line 31/2\n",
        "\tps_q_refined_id\t= list.sort/2-0 [T = int]\n",
        "\tps_q_refined_id\t= Index for shop.parse.tree/1 mode 1\n",
        "\tps_id\t\t= prix_€/1+1-0\n",
        "list.m:2100\n\tin_interface\n\tzeroed\n",
        "clique5 members: pd3 pd4 pd5\n",
        "clique5 parent: csd2\n",
        "ps11 callers: csd23 csd20 csd18 csd4\n",
        "css23 calls several procedures:\n\tps12: csd17\n\tps13: csd21\n\tps14: csd22\n",
        "css24 calls one procedure: ps11: csd23 csd18\n",
        // All 60 quanta and 631 call sequence numbers, less its own.
        "csd1 inherit:\n\tquanta:\t\t59\n\tcallseqs:\t630\n",
    ] {
        assert!(text(&dump).contains(expected), "{expected}");
    }
}

#[test]
fn show_can_keep_to_some_tables_and_to_code_that_ran() {
    let file = profile("graph-v9");
    let (all, ran) = (
        pipe("show -D ps,css -", &file),
        pipe("show -D ps,css --restrict -", &file),
    );
    assert_eq!(text(&ran).matches("SECTION").count(), 2);
    for never_ran in ["\nps19:", "\ncss13:"] {
        assert!(text(&all).contains(never_ran) && !text(&ran).contains(never_ran));
    }
    assert!(text(&ran).contains("\nps18:") && text(&ran).contains("\ncss6:"));
}

#[test]
fn explain_sets_bytes_beside_the_writer_s_c() {
    let mut file = profile("tiny-v9");
    let explained = pipe("explain - --at 0x104 --context 0", &file);
    assert!(
        text(&explained).starts_with("offset 253: css2, written by MR_write_out_call_site_static")
    );
    let row = text(&explained)
        .lines()
        .find(|line| line.contains("greet.opt"))
        .unwrap();
    assert!(row.contains("09 67 72 65") && row.ends_with("css->MR_css_file_name"));

    // Both calls now lead nowhere. The second is reported when it is the one that is shown.
    (file[0x63], file[0x70]) = (9, 8);
    let faulty = run("explain - --at 0x70 --context 0", &file);
    assert_eq!(faulty.status.code(), Some(1));
    assert!(text(&faulty.stdout).contains("pd8 is referred to"));
    pipe("explain -", &file);
    assert_eq!(run("explain - --at 97", &file[..97]).status.code(), Some(1));
    assert_eq!(run("explain - --at 98", &file[..97]).status.code(), Some(2));
}

#[cfg(unix)]
#[test]
fn the_vectors_pass_our_codec_and_fail_a_careless_one() {
    let ours = env!("CARGO_BIN_EXE_evlog");
    let conform = |vectors: &str, role: &str, command: String| {
        let mut conform = evlog();
        conform
            .args(["conform", "--vector", vectors, role, &command])
            .output()
            .unwrap()
    };
    for (role, command) in [("--decoder", "decode -"), ("--encoder", "encode -o -")] {
        let output = conform("mercury-deep*", role, format!("'{ours}' {command}"));
        assert!(output.status.success(), "{}", text(&output.stdout));
    }
    for (vectors, fault, complaint) in [
        (
            "mercury-deep-9/real/tiny-v9",
            "| sed s/greet.opt/tiny.m/",
            "css2: field `file` is \"tiny.m\"",
        ),
        (
            "mercury-deep-8/cut/after-pd1",
            "|| true",
            "accepts invalid input",
        ),
    ] {
        let output = conform(vectors, "--decoder", format!("'{ours}' decode - {fault}"));
        assert_eq!(output.status.code(), Some(1));
        assert!(
            text(&output.stdout).contains(complaint),
            "{}",
            text(&output.stdout)
        );
    }
    assert!(!text(&pipe("conform --list --vector *", b"")).contains("mercury-deep"));
}

#[test]
fn repro_shows_the_file_name_that_version_8_lost() {
    assert!(text(&pipe("repro mercury-1eb4f55", b"")).contains("css_file_name"));
}

#[test]
fn generated_profiles_are_sound() {
    let file = pipe(
        "generate --writer mercury-deep-9 --seed 1 --events 500 -o -",
        b"",
    );
    pipe("check --deny-warnings -", &file);
    assert_eq!(json_lines(&pipe("decode -", &file))[1]["max_csd"], 500);
}

#[test]
fn the_table_tells_the_versions_apart() {
    let row = |version| pipe(&format!("table css --writer mercury-deep-{version}"), b"");
    assert!(text(&row(9)).contains("css->MR_css_file_name"));
    assert!(
        text(&row(8)).contains("MR_write_out_call_site_static") && !text(&row(8)).contains("file")
    );
    assert!(text(&pipe("table --since mercury-deep-8", b"")).contains("css  gains file"));
}

#[test]
fn the_table_numbers_an_enumeration_as_it_does_for_events() {
    let table = pipe("table css --writer mercury-deep-9 --format json", b"");
    let fields = &json_lines(&table)[0]["layouts"][0]["fields"];
    assert_eq!(fields[0]["values"], Value::Null);
    assert_eq!(
        fields[1]["values"],
        json!({"normal": 0, "special": 1, "higher_order": 2, "method": 3, "callback": 4})
    );
}

#[test]
#[ignore = "needs ../shared"]
fn the_shared_profiles_decode_to_their_answers() {
    check_folder(shared("mercury"));
    for path in [shared(REAL_V8), shared(REAL_V9)] {
        let (nodes, answers) = (nodes(&path), answers(&path));
        for sample in answers["sample_nodes"].as_array().unwrap() {
            assert!(nodes.contains(sample), "{sample}");
        }
        for (counter, sum) in answers["csd_sums"].as_object().unwrap() {
            let values = nodes
                .iter()
                .filter_map(|node| node["own"][counter].as_u64());
            assert_eq!(*sum, values.sum::<u64>(), "{counter}");
        }
        for (kind, count) in answers["css_kinds"].as_object().unwrap() {
            assert_eq!(
                *count,
                nodes.iter().filter(|node| node["kind"] == *kind).count()
            );
        }
        for (kind, count) in answers["ps_label_kinds"].as_object().unwrap() {
            assert_eq!(
                *count,
                nodes
                    .iter()
                    .filter(|node| node["label"]["kind"] == *kind)
                    .count()
            );
        }
        let points = nodes
            .iter()
            .filter_map(|node| node["coverage_points"].as_array());
        assert_eq!(answers["ps_coverage_points"], points.flatten().count());
        pipe("check --deny-warnings -", &read(path));
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_real_profile_converts_as_mercury_s_writers_do() {
    let (old, new) = (read(shared(REAL_V8)), read(shared(REAL_V9)));
    let converted = convert(&old, 9).stdout;
    let with_root = text(&pipe("decode -", &converted)).replacen(
        "\"file\":\"\"",
        "\"file\":\"Mercury runtime\"",
        1,
    );
    assert!(pipe("encode -o -", with_root.as_bytes()) == new);
    assert!(convert(&converted, 8).stdout == old);
    assert!(convert(&new, 8).stdout == old);
}

#[test]
#[ignore = "needs ../shared"]
fn propagation_gives_the_figure_in_mercury_s_own_tests() {
    let dump = pipe("show --section prop -", &read(shared(REAL_V8)));
    let block = text(&dump)
        .split("\n\n")
        .find(|block| block.starts_with("csd115 own:"))
        .unwrap();
    let sum = |counter| {
        let values = block.lines().filter_map(|line| line.strip_prefix(counter));
        values
            .map(|value| value.trim().parse::<f64>().unwrap())
            .sum::<f64>()
    };
    assert_eq!(
        format!("{:.2}", sum("\tcallseqs:") / sum("\tcalls:")),
        "1011764.36"
    );
}
