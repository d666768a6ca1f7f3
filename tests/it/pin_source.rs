//! `evlog pin --source`, on changed copies of the invented writer in `tests/toy-writer`.
#![cfg(feature = "pin-source")]

use std::fs;
use std::path::PathBuf;

use serde_json::Value;
use tempfile::TempDir;

use crate::support::{evlog, root};

const WRITER: &str = "rts/eventlog/EventLog.c";
const LIST: &str = "rts/gen_event_types.py";
const FORMAT: &str = "rts/include/rts/EventLogFormat.h";
const CONSTANTS: &str = "rts/include/rts/Constants.h";
const TABLE: &str = "table/toy.toml";

struct Toy(TempDir);

impl Toy {
    fn new() -> Toy {
        let (original, copy) = (root().join("tests/toy-writer"), TempDir::new().unwrap());
        for entry in walkdir::WalkDir::new(&original).min_depth(1) {
            let from = entry.unwrap().into_path();
            let to = copy.path().join(from.strip_prefix(&original).unwrap());
            if from.is_dir() {
                fs::create_dir(to).unwrap();
            } else {
                fs::copy(from, to).unwrap();
            }
        }
        Toy(copy)
    }

    fn path(&self, file: &str) -> PathBuf {
        self.0.path().join(file)
    }

    fn edit(self, file: &str, from: &str, to: &str) -> Toy {
        let text = fs::read_to_string(self.path(file)).unwrap();
        assert!(text.contains(from), "{file} has no {from:?}");
        fs::write(self.path(file), text.replace(from, to)).unwrap();
        self
    }

    /// The exit status, and all that was printed.
    fn run(&self, arguments: &[&str]) -> (i32, String) {
        let mut command = evlog();
        command.current_dir(self.0.path());
        let output = command
            .args(["pin", "--source", ".", "--table", "table"])
            .args(arguments)
            .output()
            .unwrap();
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        (output.status.code().unwrap(), printed)
    }

    fn report(&self) -> Value {
        let (status, printed) = self.run(&["--format", "json"]);
        let report: Value = serde_json::from_str(&printed).expect(&printed);
        assert_eq!(status, i32::from(report["passed"] == false));
        report
    }

    /// Each finding as `severity code EVENT`.
    fn findings(&self) -> Vec<String> {
        let line = |d: &Value| {
            ["severity", "code", "event"]
                .map(|key| d[key].as_str().unwrap_or("-"))
                .join(" ")
        };
        self.report()["diagnostics"]
            .as_array()
            .unwrap()
            .iter()
            .map(line)
            .collect()
    }

    fn assert_clean(&self) {
        assert_eq!(self.report()["diagnostics"], Value::Array(Vec::new()));
    }
}

/// Makes each change on its own, and expects exactly these errors, given as `code EVENT`.
fn assert_caught(file: &str, changes: &[(&str, &str, &[&str])]) {
    for (from, to, errors) in changes {
        let errors: Vec<_> = errors
            .iter()
            .map(|error| format!("error {error}"))
            .collect();
        assert_eq!(
            Toy::new().edit(file, from, to).findings(),
            errors,
            "{from} -> {to}"
        );
    }
}

#[test]
fn a_writer_that_agrees_passes_and_says_what_was_not_checked() {
    let (status, printed) = Toy::new().run(&[]);
    assert_eq!(status, 0, "{printed}");
    assert!(
        printed.starts_with(". agrees with the table for ghc-9.2.1: 8 events checked, 0 errors")
    );
    assert!(printed.contains("callers pass their arguments"));
}

#[test]
fn comments_white_space_and_names_change_nothing() {
    let toy = Toy::new()
        .edit(WRITER, "gross", "with_tin")
        .edit(WRITER, "Loaf *loaf = first", "Loaf *each = first")
        .edit(WRITER, "; loaf; ", "; each; ")
        .edit(WRITER, "loaf = loaf->next", "each = each->next")
        .edit(WRITER, "loaf->number", "(*each).number")
        .edit(WRITER, "putOven", "emitOven")
        .edit(WRITER, "postWeight", "postMass")
        .edit(WRITER, "put64(&shared, net);", "StgWord64 bare = (W_) (net);\nput64( /* , */ &shared,\nbare); // put8(")
        .edit(WRITER, "void finish", "#if 0\nvoid old(void) { begin(&shared, EVENT_LIGHT); }\n#endif\nvoid finish")
        .edit(WRITER, "typedef struct", "\u{feff}#define putCap(to, c) \\\n do { put16(to, (c)->no); } while (0)\ntypedef struct")
        .edit(WRITER, "put16(&shared, cap->no)", "putCap(&shared, cap)")
        .edit(WRITER, "\n", "\r\n")
        .edit(LIST, "\n", "\r\n");
    toy.assert_clean();
}

#[test]
#[rustfmt::skip]
fn changed_writes_are_caught() {
    let both = "put64(&shared, gross);\n    put64(&shared, net);";
    assert_caught(WRITER, &[
        ("put64(&shared, net)", "put32(&shared, net)", &["changed-width WEIGH", "declared-size WEIGH"]),
        (both, "put64(&shared, net); put64(&shared, gross);", &["reordered-fields WEIGH"]),
        ("StgWord64 gross, StgWord64 net", "StgWord64 net, StgWord64 gross", &["reordered-fields WEIGH"]),
        ("put64(&shared, gross);", "", &["removed-field WEIGH", "declared-size WEIGH"]),
        ("put64(&shared, net);", "put64(&shared, net); put8(&shared, 1);", &["added-field WEIGH", "declared-size WEIGH"]),
        ("put64(&shared, net)", "put64(&shared, gross - net)", &["changed-expression WEIGH"]),
        ("put16(to, reason);", "", &["removed-field PAUSE", "declared-size PAUSE"]),
        ("put32(&shared, loaf->number)", "put16(&shared, loaf->number)", &["changed-width TRAY", "posted-length TRAY"]),
        ("putText(&shared, loaf->flour)", "putBytes(&shared, loaf->flour, name_length + 1)", &["changed-width LABEL", "posted-length LABEL"]),
        ("&own[cap->no]", "&shared", &["changed-buffer LIGHT", "changed-buffer PAUSE"]),
        ("put32(to, end - to->mark)", "put16(to, end - to->mark)", &["changed-width BLOCK_MARKER"]),
        ("put32(&shared, EVENT_MARK_HDRE);", "", &["changed-framing -"; 2]),
        ("put16(&shared, kind->size)", "put32(&shared, kind->size)", &["changed-framing -"; 2]),
        ("put16(&shared, EVENT_DATA_END);", "", &["changed-framing -"]),
        ("to->mark + 10", "to->mark + 8", &["changed-width BLOCK_MARKER"]),
        ("{ put32(to, oven); }", "{ put16(to, oven); }", &[
            "changed-width LIGHT", "declared-size LIGHT", "changed-width PAUSE", "declared-size PAUSE",
            "changed-width LABEL", "posted-length LABEL",
        ]),
    ]);
}

#[test]
#[rustfmt::skip]
fn wrong_lengths_are_caught() {
    assert_caught(WRITER, &[
        ("name_length + 1", "name_length", &["posted-length LABEL"]),
        ("+ strlen(loaf->flour)", "+ name_length", &["posted-length LABEL"]),
        ("1 + 4 * loaves", "1 + 2 * loaves", &["posted-length TRAY"]),
        ("strlen(dishes[k]) + 1", "strlen(dishes[k])", &["posted-length MENU"]),
        ("int k = 0", "int k = 1", &["posted-length MENU"]),
        ("put16(&shared, total);", "", &["not-understood MENU"]),
    ]);
}

#[test]
#[rustfmt::skip]
fn what_cannot_be_followed_fails() {
    let net = "put64(&shared, net);";
    let weigh: &[&str] = &["not-understood WEIGH"];
    let deep = format!("{}{net}{}", "{".repeat(5000), "}".repeat(5000));
    assert_caught(WRITER, &[
        (net, "if (net) put64(&shared, net);", weigh),
        (net, "if (!net) return; put64(&shared, net);", weigh),
        (net, "\n#if defined(EXACT)\nput64(&shared, net);\n#endif\n", weigh),
        (net, "put64(&shared, net); putElsewhere(&shared);", weigh),
        (net, "flush(&shared); put64(&shared, net);", weigh),
        (net, "put64(&own[0], net);", weigh),
        (net, "shared.pos += 8;", weigh),
        (net, "put32(&shared, net); put32(&shared, net >> 32);", weigh),
        (net, "put64(&shared, net) put8 @;", weigh),
        (net, &deep, weigh),
        ("void finish", "void stray(void) { put8(&shared, 1); }\nvoid finish", &["not-understood -"]),
    ]);
    assert_caught(LIST, &[("2 * [Long]", "longs(2)", weigh)]);
    assert_caught("rts/Bakery.c", &[
        ("announce(EVENT_RING);", "", &["missing-event RING"]),
        ("baker->why_blocked + 6", "status(baker)", &["not-understood -"]),
    ]);
}

#[test]
#[rustfmt::skip]
fn changed_declarations_and_numbers_are_caught() {
    assert_caught(LIST, &[
        ("(4, 'RING'", "(14, 'RING'", &["changed-tag RING"]),
        ("2 * [Long]", "[Long] * 3", &["declared-size WEIGH"]),
        ("    EventType(4, 'RING', [], 'Ring the bell'),\n", "", &["missing-event RING"]),
        ("# EventType(5", "EventType(5", &["new-event RETIRED"]),
    ]);
    assert_caught(FORMAT, &[
        ("TAGS 40", "TAGS 9", &["missing-event BLOCK_MARKER"]),
        ("KITCHEN = 1", "KITCHEN", &["changed-enumeration -"]),
    ]);
    assert_caught(CONSTANTS, &[
        ("Dough + 1", "Dough + 2", &["changed-enumeration PAUSE"]),
        ("/* it has to rise */", "\n#define BlockedOnYeast 3", &["changed-enumeration PAUSE"]),
    ]);
    assert_caught("rts/Bakery.c", &[("+ 6", "+ 7", &["changed-enumeration PAUSE"; 2])]);
}

#[test]
#[rustfmt::skip]
fn names_that_the_preprocessor_may_change_are_refused() {
    let (top, refused): (_, &[&str]) = ("static EventsBuf shared;", &["not-understood -"]);
    let oven = "static void putOven(EventsBuf *to, OvenId oven) { put32(to, oven); }";
    let wider = oven.replace("put32", "put64");
    assert_caught(WRITER, &[
        (top, &format!("#define putOven put64\n{top}"), refused),
        (top, &format!("#define net gross\n{top}"), refused),
        (oven, &format!("{oven}\n#define putOven(to, n) put64(to, n)"), refused),
        (oven, &format!("#if SMALL\n{oven}\n#else\n{wider}\n#endif"), refused),
        (oven, &format!("#if SMALL\n{oven}\n#else\n{oven}\n#endif\n#define UNUSED put8"), &[]),
    ]);
    let padded = Toy::new()
        .edit(WRITER, top, &format!("#define PAD put8(&shared, 0)\n{top}"))
        .edit(WRITER, "put64(&shared, net);", "put64(&shared, net); PAD;");
    assert_eq!(padded.findings(), ["error not-understood -", "error not-understood WEIGH"]);
    let oven = "typedef StgWord32 OvenId;";
    for twice in [
        format!("#if BIG\ntypedef StgWord64 OvenId;\n#else\n{oven}\n#endif"),
        format!("{oven}\n#if BIG\n#define EVENT_DATA_END 0xfffe\n#endif"),
    ] {
        let (status, printed) = Toy::new().edit(FORMAT, oven, &twice).run(&[]);
        assert!(status == 1 && printed.contains("two definitions that differ"), "{printed}");
    }
}

#[test]
fn writers_that_post_each_others_tag_are_caught() {
    let twin = "void postBell(void) { begin(&shared, EVENT_BELL); }\nvoid finish";
    let row =
        "format = 1\n[[event]]\nname = 'BELL'\nsummary = 'Bell'\nwriters = 'ghc-9.2.1..'\ntag = 5
        size = 0\ndescription = 'Bell'\nbuffer = 'global'\nfunction = 'postBell()'\nfields = []";
    let toy = Toy::new()
        .edit(LIST, "# EventType(5, 'RETIRED'", "EventType(5, 'BELL'")
        .edit(WRITER, "void finish", twin);
    fs::write(toy.path("table/bell.toml"), row).unwrap();
    toy.assert_clean();
    let toy = toy.edit(WRITER, "EVENT_BELL", "EVENT_RING").edit(
        "rts/Bakery.c",
        "EVENT_RING",
        "EVENT_BELL",
    );
    assert_eq!(
        toy.findings(),
        ["error changed-tag RING", "error changed-tag BELL"]
    );
}

#[test]
#[rustfmt::skip]
fn a_block_must_be_closed_with_its_size_and_the_time() {
    let changed = ["error changed-expression BLOCK_MARKER"];
    assert_eq!(Toy::new().edit(WRITER, "end - to->mark", "end - to->mark + 1").findings(), changed);
    let timed = |time| Toy::new()
        .edit(LIST, "'BLOCK_MARKER', [Oven]", "'BLOCK_MARKER', [Oven, Long]")
        .edit(TABLE, "tag = 9\nsize = 4", "tag = 9\nsize = 12")
        .edit(TABLE, r#"c = "0" },"#, r#"c = "0" }, { name = "end", type = "u64", meaning = "nanoseconds", c = "0" },"#)
        .edit(WRITER, "put32(to, 0);", "put32(to, 0); put64(to, 0);")
        .edit(WRITER, "end - to->mark);", &format!("end - to->mark); put64(to, {time});"));
    timed("now()").assert_clean();
    assert_eq!(timed("0").findings(), changed);
}

#[test]
#[rustfmt::skip]
fn bits_lost_on_the_way_to_a_write_are_caught() {
    let clamp = "if (loaves > 255) loaves = 255;";
    assert_caught(WRITER, &[
        ("size_t length", "StgWord8 length", &["not-understood LABEL"]),
        ("&shared, total)", "&shared, (unsigned char) total)", &["not-understood MENU"]),
        ("&shared, net)", "&shared, (StgWord32) net)", &["not-understood WEIGH"]),
        ("StgWord64 net", "int net", &["changed-width WEIGH"]),
        ("*to, OvenId oven)", "*to, StgWord16 oven)", &["not-understood LIGHT", "not-understood PAUSE", "not-understood LABEL"]),
        (clamp, "", &["changed-width TRAY"]),
        (clamp, "if (loaves > 256) loaves = 255;", &["changed-width TRAY"]),
        (clamp, "if (loaves > 255) loaves = 256;", &["changed-width TRAY"]),
        (clamp, "loaves = 256 <= loaves ? 255 : loaves;", &[]),
        ("size_t length", "StgWord16 length", &[]),
    ]);
}

#[test]
#[rustfmt::skip]
fn code_that_may_change_an_event_unseen_is_refused() {
    let (net, weigh): (_, &[&str]) = ("put64(&shared, net);", &["not-understood WEIGH"]);
    assert_caught(WRITER, &[
        (net, "put64(&shared, net); shared.pos[-1] = 0;", weigh),
        (net, "put64(&shared, net); *(shared.mark + 1) = 0;", weigh),
        (net, "put64(&shared, net); putMore();", weigh),
        (net, "debugTrace(1); put64(&shared, net);", weigh),
        (net, "put64(&shared, net); debugTrace(1);", &[]),
        (net, "int done = putMore(); put64(&shared, net);", weigh),
        (net, "ASSERT(isSane(net)); put64(&shared, net); RELEASE_LOCK(&lock);", &[]),
    ]);
    assert_caught(LIST, &[("\n]", "\n]\nfor event in event_types: event.n += 1", &["not-understood -"])]);
}

#[test]
#[rustfmt::skip]
fn a_broken_wrapper_is_reported_once_and_in_its_own_line() {
    for (from, to, line) in [
        ("put8(to, n >> 8); put8(to, n & 0xff);", "put8(to, n); put8(to, n >> 8);", 7),
        ("now());", "now() / 1000);", 30),
        ("Time()); }", "Time()) / 1000; }", 30),
    ] {
        let toy = Toy::new().edit(WRITER, from, to);
        assert_eq!(toy.findings(), ["error not-understood -"]);
        assert_eq!(toy.report()["diagnostics"][0]["line"], line, "{to}");
    }
}

#[test]
fn sizes_may_come_from_a_switch() {
    let old = |weigh: &str| {
        let tags = [
            "LIGHT 1",
            "PAUSE 2",
            "WEIGH 3",
            "RING 4",
            "LABEL 6",
            "TRAY 7",
            "MENU 8",
            "BLOCK_MARKER 9",
        ];
        let defines = tags.map(|tag| format!("#define EVENT_{tag}\n")).concat();
        let switch = format!(
            "void declare(void) {{ for (int t = 0; t < 40; t++) switch (t) {{
                case EVENT_LIGHT: case EVENT_BLOCK_MARKER: kinds[t].size = sizeof(OvenId); break;
                case EVENT_PAUSE: kinds[t].size = sizeof(OvenId) + 2; break;
                case EVENT_WEIGH: kinds[t].size = {weigh}; break;
                case EVENT_RING: kinds[t].size = 0; break;
                case EVENT_LABEL: case EVENT_TRAY: kinds[t].size = 0xffff; break;
                case EVENT_MENU: kinds[t].size = -1; break;
                default: continue; }} }}\nvoid finish"
        );
        let toy = Toy::new().edit(FORMAT, "#define NUM", &(defines + "#define NUM"));
        fs::remove_file(toy.path(LIST)).unwrap();
        toy.edit(WRITER, "void finish", &switch)
    };
    old("2 + 2 * sizeof(StgWord64)").assert_clean();
    assert_eq!(old("20").findings(), ["error declared-size WEIGH"]);
}

#[test]
fn a_deviation_excuses_its_exact_amount_in_its_own_releases() {
    let findings = |version, excess| {
        let toy = Toy::new().edit("configure.ac", "9.2.1", version);
        toy.edit(
            WRITER,
            "&shared, length)",
            &format!("&shared, length + {excess})"),
        )
        .findings()
    };
    assert_eq!(findings("9.4.1", 0), ["note posted-length LABEL"]);
    assert_eq!(findings("9.4.1", 1), ["warning posted-length LABEL"]);
    assert_eq!(findings("9.4.1", 2), ["error posted-length LABEL"]);
    assert_eq!(findings("9.2.1", 1), ["error posted-length LABEL"]);
}

#[test]
fn a_contradicted_meaning_shows_the_line() {
    let (status, printed) = Toy::new()
        .edit(TABLE, r#"meaning = "capability""#, r#"meaning = "capset""#)
        .run(&[]);
    assert_eq!(status, 1);
    let expected = "\
error[contradicted-meaning]: WEIGH writes `cap->no`, a capability, as `cap`, which the table calls a capset
  --> ./rts/eventlog/EventLog.c:75:5
   |
75 |     put16(&shared, cap->no);
";
    assert!(printed.starts_with(expected), "{printed}");
}

#[test]
fn the_draft_of_a_new_row_makes_the_pin_pass() {
    let writer = "void postSale(Capability *cap, Loaf *loaf, char *buyer) {
        begin(&shared, EVENT_SALE); put16(&shared, 7 + strlen(buyer)); put16(&shared, cap->no);
        put32(&shared, loaf->price * 2); putText(&shared, buyer); }\nvoid finish";
    let toy = Toy::new()
        .edit(
            LIST,
            "# EventType(5, 'RETIRED', []",
            "EventType(5, 'SALE', VariableLength",
        )
        .edit(WRITER, "void finish", writer);
    assert_eq!(toy.findings(), ["error new-event SALE"]);
    let report = toy.report();
    let draft = report["diagnostics"][0]["draft"].as_str().unwrap();
    assert!(
        draft.contains(r#"{ name = "cap", type = "u16", meaning = "capability", c = "cap->no" }"#)
    );
    assert!(toy.run(&[]).1.contains(draft));
    fs::write(toy.path("table/sale.toml"), draft).unwrap();
    toy.assert_clean();
}

#[test]
fn junit_has_a_case_for_each_event_and_source_cannot_control_a_terminal() {
    let toy = Toy::new().edit(
        WRITER,
        "put64(&shared, net);",
        "put32(&shared, net); /* \x1b[2J <é> */",
    );
    let (status, xml) = toy.run(&["--format", "junit"]);
    assert_eq!(
        (
            status,
            xml.matches("<testcase").count(),
            xml.matches("<failure").count()
        ),
        (1, 9, 1)
    );
    assert!(toy.run(&[]).1.contains("/* ?[2J <é> */"));
}

#[test]
fn a_witness_is_recorded_once_for_each_writer() {
    let toy = Toy::new();
    for writer in ["ghc-9.2.1", "ghc-9.4.1", "ghc-9.2.1"] {
        assert_eq!(toy.run(&["--writer", writer, "--record", "seen.toml"]).0, 0);
    }
    let seen = fs::read_to_string(toy.path("seen.toml")).unwrap();
    let fact = r#"fields = "u16:capability u64 u64", seen_in = "ghc-9.2.1 to ghc-9.4.1" }"#;
    assert_eq!(seen.matches(fact).count(), 1, "{seen}");
    assert_eq!(toy.run(&["--record", TABLE]).0, 2);
    toy.assert_clean();
}

#[test]
fn a_folder_that_is_no_whole_tree_cannot_be_pinned() {
    for (missing, message) in [
        (
            WRITER,
            "is not a GHC source tree: it has no rts/eventlog/EventLog.c",
        ),
        (CONSTANTS, "it has no rts/include/rts/Constants.h"),
        ("configure.ac", "--writer ghc-9.6.6"),
    ] {
        let toy = Toy::new();
        fs::remove_file(toy.path(missing)).unwrap();
        let (status, printed) = toy.run(&[]);
        assert!(status == 2 && printed.contains(message), "{printed}");
    }
}

#[test]
fn constants_that_multiply_each_other_are_given_up_on() {
    let level = |n| {
        format!(
            "#define M{n} ({})\n",
            vec![format!("M{}", n - 1); 30].join(" + ")
        )
    };
    let levels: String = (1..=6).map(level).collect();
    let first = "#define BlockedOnDough 1";
    let toy = Toy::new().edit(
        CONSTANTS,
        first,
        &format!("#define M0 0\n{levels}#define BlockedOnDough (M6 + 1)"),
    );
    // The value is right, but would take 30 to the sixth steps to find.
    assert_eq!(toy.run(&[]).0, 1);
}

#[test]
fn a_very_long_note_in_the_table_is_shown() {
    let note = format!("note = '{}', meaning = ", "x".repeat(70_000));
    let toy = Toy::new().edit(TABLE, "meaning = \"number\"", &format!("{note}'number'"));
    let shown = evlog()
        .args(["table", "--table"])
        .arg(toy.path("table"))
        .output()
        .unwrap();
    assert!(shown.status.success() && shown.stdout.len() > 70_000);
}

#[test]
#[cfg(unix)]
fn linked_folders_are_read_and_bad_links_named() {
    use std::os::unix::fs::symlink;

    let toy = Toy::new().edit("rts/Bakery.c", "+ 6", "+ 7");
    let usual = toy.findings();
    fs::create_dir(toy.path("elsewhere")).unwrap();
    fs::rename(toy.path("rts/Bakery.c"), toy.path("elsewhere/Bakery.c")).unwrap();
    assert_ne!(toy.findings(), usual);
    for (target, link) in [("../elsewhere", "linked"), (".", "loop"), ("gone", "stale")] {
        symlink(target, toy.path("rts").join(link)).unwrap();
    }
    assert_eq!(toy.findings(), usual);
    let report = toy.report();
    let caveat = |index: usize| report["caveats"][index].as_str().unwrap();
    assert!(caveat(0).starts_with("./rts/loop is the same folder as ./rts"));
    assert!(caveat(1).starts_with("cannot follow ./rts/stale"));
}
