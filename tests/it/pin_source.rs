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
const BAKERY: &str = "rts/Bakery.c";
const GUIDE: &str = "docs/users_guide/eventlog-formats.rst";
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

    /// Adds the text of `from` to the end of `to`, which need not exist.
    fn append(self, from: &str, to: &str) -> Toy {
        let read = |file| fs::read_to_string(self.path(file)).unwrap_or_default();
        fs::create_dir_all(self.path(to).parent().unwrap()).unwrap();
        fs::write(self.path(to), read(to) + &read(from)).unwrap();
        self
    }

    /// Adds a writer that makes room for `length` and holds the mutex, and a call of it.
    fn with_writer(self, name: &str, parameters: &str, length: &str, body: &str) -> Toy {
        let writer = format!(
            "void {name}({parameters}) {{ if ({length} > 0xffff) return; ACQUIRE_LOCK_ALWAYS(&door);
            CHECK(reserveText(&shared, {length})); {body} RELEASE_LOCK_ALWAYS(&door); }}\nvoid finish"
        );
        let call = format!("{name}(); postTray(");
        self.edit(WRITER, "void finish", &writer)
            .edit(BAKERY, "postTray(", &call)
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
        self.listed(["severity", "code", "event"])
    }

    fn listed<const N: usize>(&self, keys: [&str; N]) -> Vec<String> {
        let line = |d: &Value| keys.map(|key| d[key].as_str().unwrap_or("-")).join(" ");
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

/// Makes each change on its own, and expects exactly these errors, given as `code function`.
fn assert_blamed(file: &str, changes: &[(&str, &str, &[&str])]) {
    for (from, to, errors) in changes {
        let found = Toy::new()
            .edit(file, from, to)
            .listed(["severity", "code", "function"]);
        let errors = Vec::from_iter(errors.iter().map(|error| format!("error {error}")));
        assert_eq!(found, errors, "{from} -> {to}");
    }
}

#[test]
fn a_writer_that_agrees_passes_and_says_what_was_not_checked() {
    let (status, printed) = Toy::new().run(&[]);
    assert_eq!(status, 0, "{printed}");
    assert!(
        printed.starts_with(". agrees with the table for ghc-9.2.1: 8 events checked, 0 errors")
    );
    assert!(printed.contains("when the runtime posts its events"));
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
        .edit("rts/Trace.c", "postWeight", "postMass")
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
        ("StgWord64 gross, StgWord64 net", "StgWord64 net, StgWord64 gross", &["reordered-fields WEIGH", "wrong-argument -"]),
        ("put64(&shared, gross);", "", &["removed-field WEIGH", "declared-size WEIGH"]),
        ("put64(&shared, net);", "put64(&shared, net); put8(&shared, 1);", &["added-field WEIGH", "declared-size WEIGH"]),
        ("put64(&shared, net)", "put64(&shared, gross - net)", &["changed-expression WEIGH"]),
        ("put16(to, reason);", "", &["removed-field PAUSE", "declared-size PAUSE"]),
        ("put32(&shared, loaf->number)", "put16(&shared, loaf->number)", &["changed-width TRAY", "posted-length TRAY"]),
        ("putText(&shared, loaf->flour)", "putBytes(&shared, loaf->flour, name_length + 1)", &["changed-width LABEL", "posted-length LABEL"]),
        ("&own[cap->no]", "&shared", &["changed-buffer LIGHT", "changed-buffer PAUSE", "unlocked -"]),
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
        ("count = k; ", "", &["posted-length MENU"]),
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
        (net, "if (!net) return; put64(&shared, net);", &["not-understood WEIGH", "unlocked -"]),
        (net, "\n#if defined(EXACT)\nput64(&shared, net);\n#endif\n", weigh),
        (net, "put64(&shared, net); putElsewhere(&shared);", weigh),
        (net, "flush(&shared); put64(&shared, net);", weigh),
        (net, "put64(&own[0], net);", weigh),
        (net, "shared.pos += 8;", weigh),
        (net, "put32(&shared, net); put32(&shared, net >> 32);", weigh),
        (net, "put64(&shared, net) put8 @;", weigh),
        (net, &deep, weigh),
        ("void finish", "void stray(void) { put8(&shared, 1); }\nvoid finish", &["not-understood -", "uncalled -", "unlocked -"]),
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
    let row =
        "format = 1\n[[event]]\nname = 'BELL'\nsummary = 'Bell'\nwriters = 'ghc-9.2.1..'\ntag = 5
        size = 0\ndescription = 'Bell'\nbuffer = 'global'\nfunction = 'postBell()'\nfields = []";
    let toy = Toy::new()
        .edit(LIST, "# EventType(5, 'RETIRED'", "EventType(5, 'BELL'")
        .with_writer("postBell", "void", "0", "begin(&shared, EVENT_BELL);");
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
        ("size_t length", "StgWord8 length", &["not-understood LABEL", "wrong-room -"]),
        ("put16(&shared, total)", "put16(&shared, (unsigned char) total)", &["not-understood MENU"]),
        ("&shared, net)", "&shared, (StgWord32) net)", &["not-understood WEIGH"]),
        ("StgWord64 net", "int net", &["changed-width WEIGH"]),
        ("*to, OvenId oven)", "*to, StgWord16 oven)", &["not-understood LIGHT", "not-understood LABEL"]),
        (clamp, "", &["changed-width TRAY", "unbounded-payload TRAY"]),
        (clamp, "if (loaves > 256) loaves = 255;", &["changed-width TRAY"]),
        (clamp, "if (loaves > 255) loaves = 256;", &["changed-width TRAY"]),
        (clamp, "loaves = 256 <= loaves ? 255 : loaves;", &[]),
        ("size_t length", "StgWord16 length", &["wrong-room -", "unbounded-payload LABEL"]),
        ("size_t length", "StgWord32 length", &[]),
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
        ("/* to weigh */);\n}", "); cleanUp();\n}", &[]),
        (net, "debugTrace(1); put64(&shared, net);", weigh),
        (net, "put64(&shared, net); debugTrace(1);", &[]),
        (net, "int done = putMore(); put64(&shared, net);", weigh),
        (net, "ASSERT(isSane(net)); put64(&shared, net);", &[]),
    ]);
    assert_caught(LIST, &[("\n]", "\n]\nevent_types.pop()", &["not-understood -"])]);
}

#[test]
#[rustfmt::skip]
fn a_broken_wrapper_is_reported_once_and_in_its_own_line() {
    for (from, to, line) in [
        ("put8(to, n >> 8); put8(to, n & 0xff);", "put8(to, n); put8(to, n >> 8);", 7),
        ("now());", "now() / 1000);", 31),
        ("Time()); }", "Time()) / 1000; }", 31),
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
            "put16(&shared, length)",
            &format!("put16(&shared, length + {excess})"),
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
   --> ./rts/eventlog/EventLog.c:137:5
    |
137 |     put16(&shared, cap->no);
";
    assert!(printed.starts_with(expected), "{printed}");
}

#[test]
fn the_drafts_of_new_events_and_fields_paste_into_a_file_that_makes_the_pin_pass() {
    let sale = "begin(&shared, EVENT_SALE); put16(&shared, 7 + strlen(buyer));
        put16(&shared, cap->no); put32(&shared, loaf->price * 2); putText(&shared, buyer);";
    let events = "EventType(5, 'SALE', VariableLength, 'Sell'), EventType(10, 'SHUT', []";
    let toy = Toy::new()
        .edit(LIST, "# EventType(5, 'RETIRED', []", events)
        .with_writer(
            "postSale",
            "Capability *cap, Loaf *loaf, char *buyer",
            "7 + strlen(buyer)",
            sale,
        )
        .with_writer("postShut", "void", "0", "begin(&shared, EVENT_SHUT);")
        .edit(LIST, "[Short] + 2 * [Long]", "[Short, Short] + 2 * [Long]")
        .edit(
            WRITER,
            "put64(&shared, gross);",
            "put16(&shared, cap->shelf); put64(&shared, gross);",
        );
    let expected = ["added-field WEIGH", "new-event SALE", "new-event SHUT"];
    assert_eq!(toy.listed(["code", "event"]), expected);
    let (drafts, printed) = (toy.listed(["draft"]), toy.run(&[]).1);
    assert!(drafts.iter().all(|draft| printed.contains(draft)));
    assert!(
        drafts[0]
            .contains(r#"{ name = "shelf", type = "u16", meaning = "number", c = "cap->shelf" }"#)
    );
    assert!(
        drafts[1]
            .contains(r#"{ name = "cap", type = "u16", meaning = "capability", c = "cap->no" }"#)
    );

    // The toy's is a whole table, so the row that a draft stands in for has to make way.
    let toy = toy.edit(
        TABLE,
        "WEIGH\"\nwriters = \"ghc-9.2..",
        "WEIGH\"\nwriters = \"ghc-9.0",
    );
    fs::write(toy.path("table/drafts.toml"), drafts.concat()).unwrap();
    toy.assert_clean();
    let toy = toy.edit("table/drafts.toml", "]\nformat = 1", "]\nformat = 2");
    assert!(toy.run(&[]).1.contains("the file is in format 2"));
}

#[test]
#[rustfmt::skip]
fn other_ways_to_say_the_same_pass() {
    let put32 = "put16(to, n >> 16); put16(to, n);";
    let leave = "{ RELEASE_LOCK_ALWAYS(&door /* to label */); return; }";
    assert_blamed(WRITER, &[
        ("cap->no", "RELAXED_LOAD(&cap->no)", &[]),
        ("length > 60000", "RTS_UNLIKELY(!(length <= STG_WORD16_MAX))", &[]),
        ("put64(&shared, net);", "TSAN_ANNOTATE_BENIGN_RACE(&shared, \"\"); put64(&shared, net);", &[]),
        (put32, "StgWord32 big = htobe32(n); memcpy(to->pos, &big, sizeof big); to->pos += 4;", &[]),
        (put32, "n = htonl(n); putBytes(to, (char *) &n, sizeof(n));", &[]),
        (put32, "to->pos[0] = n >> 24; to->pos[1] = n >> 16; to->pos += 2; put16(to, n);", &[]),
        ("*(to->pos++) = n;", "ASSERT(to->pos < to->last); *(to->pos++) = n;", &[]),
        ("    empty(to);", "empty(to); count(to->pos - to->first);", &[]),
        ("->pos", "->next_byte", &[]),
        ("to->first", "to->base", &[]),
        ("&own[cap->no]", "own + cap->no", &[]),
        ("return to->pos + bytes <= to->last;", "if (bytes > to->last - to->pos) return 0; return 1;", &[]),
        ("if (!fits(to, 12 + bytes)) flush(to);\n    return fits(to, 12 + bytes);",
         "bool ok = fits(to, 12 + bytes); if (!ok) { flush(to); ok = fits(to, 12 + bytes); } return ok;", &[]),
    ]);
    let helpers = "static void lock(void) { ACQUIRE_LOCK_ALWAYS(&door); }
        static EventsBuf *of(Capability *c) { return &own[c->no]; }
        static void enter(EventsBuf *b, EventTypeNum t) { reserve(b, t); begin(b, t); }\nvoid finish";
    Toy::new()
        .edit(WRITER, "ACQUIRE_LOCK_ALWAYS(&door);", "lock();")
        .edit(WRITER, "&own[cap->no]", "of(cap)")
        .edit(WRITER, "reserve(to, what);\n    begin(to, what);", "enter(to, what);")
        .edit(WRITER, leave, "goto out;")
        .edit(WRITER, "loaf->oven);", "loaf->oven); out:")
        .edit(WRITER, "void finish", helpers)
        .assert_clean();
}

#[test]
#[rustfmt::skip]
fn code_may_move_into_a_helper() {
    let weigh = "ACQUIRE_LOCK_ALWAYS(&door /* to weigh */);\n    reserve(&shared, EVENT_WEIGH);\n    begin(&shared, EVENT_WEIGH);";
    let oven = "EventsBuf *to = &own[cap->no];\n    reserve(to, what);\n    begin(to, what);\n    putOven(to, oven);";
    for (from, to, helper) in [
        (weigh, "enter(EVENT_WEIGH);", "static void enter(EventTypeNum t) { ACQUIRE_LOCK_ALWAYS(&door); reserve(&shared, t); begin(&shared, t); }"),
        (weigh, "begin(lock(), EVENT_WEIGH);", "static EventsBuf *lock(void) { ACQUIRE_LOCK_ALWAYS(&door); reserve(&shared, EVENT_WEIGH); return &shared; }"),
        (oven, "EventsBuf *to = enter(cap, what, oven);", "static EventsBuf *enter(Capability *c, EventTypeNum t, OvenId o) { EventsBuf *b = &own[c->no]; reserve(b, t); begin(b, t); putOven(b, o); return b; }"),
        ("begin(&shared, EVENT_MENU);\n    put16(&shared, total);", "enter(&shared, total);", "static void enter(EventsBuf *b, int n) { begin(b, EVENT_MENU); put16(b, n); }"),
        ("put16(&shared, cap->no);", "put16(&shared, number(cap));", "static StgWord16 number(Capability *c) { return c->no; }"),
        ("1 + 4 * loaves", "bytes(loaves)", "static int bytes(int n) { return 1 + 4 * n; }"),
        ("if (loaves > 255) loaves = 255;", "loaves = few(loaves);", "static int few(int n) { if (n > UINT8_MAX) n = UINT8_MAX; return n; }"),
        ("length > 60000", "length > most", "static const size_t most = 60000;"),
    ] {
        Toy::new().edit(WRITER, from, to).edit(WRITER, "void finish", &format!("{helper}\nvoid finish")).assert_clean();
    }
}

#[test]
#[rustfmt::skip]
fn guards_counters_and_new_names_pass() {
    let flags = String::from_iter((0..12).map(|n| format!("bool b{n} = false; if (wants[{n}]) b{n} = true;")));
    assert_blamed(WRITER, &[
        ("static void flushOvens(void)\n{", "static void flushOvens(void) { if (!own) return;", &[]),
        ("put64(&shared, net);", "put64(&shared, net); atomic_inc(&weighed, 1);", &[]),
        ("put16(to, reason);", "put16(to, reason); FALLTHROUGH;", &[]),
        ("put16(to, reason);", "if (what >= EVENT_PAUSE && what <= EVENT_PAUSE) put16(to, reason);", &[]),
        ("ACQUIRE_LOCK_ALWAYS(&door /* to weigh */);", "\n#if defined(HAVE_PREEMPTION)\nACQUIRE_LOCK_ALWAYS(&door);\n#endif\n", &[]),
        ("reserve(&shared, EVENT_WEIGH);", &(flags + "reserve(&shared, EVENT_WEIGH);"), &[]),
    ]);
    assert_blamed("rts/Trace.h", &[("postOven(cap, EVENT_PAUSE,", "EventTypeNum t = EVENT_PAUSE; postOven(cap, t,", &[])]);
    let renamed = |toy: Toy, file| toy.edit(file, "traceEventStopThread", "tracePause");
    renamed(renamed(Toy::new(), BAKERY), "rts/Trace.h").assert_clean();
}

#[test]
#[rustfmt::skip]
fn a_call_counts_only_if_it_can_be_reached() {
    assert_blamed(BAKERY, &[
        ("postTray(loaf);", "if (0) postTray(loaf);", &["uncalled postTray"]),
        ("initTicker(10, tick);", "/* tick */ // tick\n#define tick\n", &["uncalled postWeight"]),
        ("finish();", "", &["uncalled finish"]),
    ]);
    let call = "postWeight(cap, gross, net);";
    let idle = Toy::new()
        .edit("rts/Trace.c", call, &format!("{{ {call} postTare(cap); }}"))
        .edit(WRITER, "void finish", "void postTare(Capability *cap) {}\nvoid finish");
    assert_eq!(idle.listed(["code", "function"]), ["uncalled postTare"]);
    let renamed = |toy: Toy, file| toy.edit(file, "traceLight", "traceBlockMarker");
    let misnamed = renamed(renamed(Toy::new(), BAKERY), "rts/Trace.h");
    assert_eq!(misnamed.listed(["code", "function"]), ["wrong-argument traceBlockMarker"]);
}

#[test]
fn a_member_may_be_renamed_but_not_replaced_by_another() {
    let changed = |member| Toy::new().edit(WRITER, "->flour", &format!("->{member}"));
    changed("grain")
        .edit("rts/Bakery.h", "flour", "grain")
        .assert_clean();
    for member in ["crust", "undeclared"] {
        assert_eq!(
            changed(member).findings(),
            ["error changed-expression LABEL"]
        );
    }
}

#[test]
fn one_obstacle_is_one_finding_and_fails_each_event_that_it_hides() {
    let toy = Toy::new().edit(
        WRITER,
        "{ put32(to, oven); }",
        "{ weigh(); put32(to, oven); }",
    );
    assert_eq!(toy.findings(), ["error not-understood LIGHT"]);
    let others = &toy.report()["diagnostics"][0]["other_events"];
    assert_eq!(*others, serde_json::json!(["PAUSE", "LABEL"]));
    assert_eq!(
        toy.run(&["--format", "junit"])
            .1
            .matches("<failure")
            .count(),
        3
    );

    let put32 = "put16(to, n >> 16); put16(to, n);";
    let native = Toy::new().edit(WRITER, put32, "memcpy(to->pos, &n, 4); to->pos += 4;");
    assert_eq!(native.findings(), ["error not-understood -"]);
}

#[test]
#[rustfmt::skip]
fn the_generator_may_be_rearranged_but_not_changed() {
    for (from, to, passes) in [
        ("def sizes():", "def main(): print(sys.argv[1:], indent=4)\n\ndef rows() -> str:", true),
        ("'sizeof(%s)' % field.c_type", "f'sizeof({field.c_type})'", true),
        ("self.n = n", "self.n = n; assert 0 <= self.n < 0xffff", true),
        ("event_types = [", "event_types: List[EventType] = [", true),
        ("0xffff", "0xfffe", false),
        ("or '0'", "or '1'", false),
        ("' + '", "' * '", false),
        ("{event.n}", "{event.n + 1}", false),
        ("{size}", "{size} - 2", false),
        ("in event.fields", "in event.fields[1:]", false),
        ("parts =", "if event.name == 'RING': continue\n        parts =", false),
        ("class Event", "for event in event_types: event.n += 1\nclass Event", false),
    ] {
        let found = Toy::new().append("generator.py", LIST).edit(LIST, from, to).findings();
        assert_eq!(found, ["error not-understood -"][..usize::from(!passes)], "{to}");
    }
}

#[test]
#[rustfmt::skip]
fn an_event_needs_room_in_its_own_buffer() {
    let weigh = "reserve(&shared, EVENT_WEIGH);";
    assert_blamed(WRITER, &[
        (weigh, "", &["no-room postWeight"]),
        (weigh, "if (net) reserve(&shared, EVENT_WEIGH);", &["no-room postWeight"]),
        (weigh, "reserve(&own[0], EVENT_WEIGH);", &["no-room postWeight"]),
        (weigh, "reserve(&shared, EVENT_RING);", &["wrong-room postWeight", "no-room postWeight"]),
        (weigh, "reserve(&shared, EVENT_WEIGH); RELEASE_LOCK_ALWAYS(&door); ACQUIRE_LOCK_ALWAYS(&door);", &["no-room postWeight"]),
        ("reserve(to, what);", "reserve(to, EVENT_WEIGH);", &["wrong-room postOven"; 2]),
        ("reserve(to, EVENT_BLOCK_MARKER);", "", &["no-room openBlock"]),
        ("reserveText(&shared, 1 + 4 * loaves)", "reserveText(&shared, 4 * loaves)", &["no-room postTray"]),
        ("CHECK(reserveText(&shared, total))", "ASSERT(reserveText(&shared, total))", &["no-room postMenu"]),
        ("> strlen(text))", "> strlen(text) + 1)", &["wrong-room putText"]),
        ("> strlen(text))", ">= strlen(text))", &["wrong-room putText"]),
        ("    empty(to);\n", "", &["no-room flush"]),
        ("if (!fits(to, 10 + kinds[what].size)) flush(to);", "if (!fits(to, 10 + kinds[what].size)) errorBelch(\"full\");", &["no-room reserve"]),
        ("&own[cap->no]", "&own[0]", &["changed-buffer postOven"; 2]),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_payload_needs_a_bound() {
    let (label, menu) = ("if (length > 60000) return;", "total + more > 0xffff");
    assert_blamed(WRITER, &[
        (label, "", &["unbounded-payload postLabel"]),
        (label, "if (length > 0x10000) return;", &["unbounded-payload postLabel"]),
        (label, "if (length >= 0x10000) return;", &[]),
        (label, "if (name_length > 60000) return;", &["unbounded-payload postLabel"]),
        (label, "if (length > 60000) errorBelch(\"too long\");", &["unbounded-payload postLabel"]),
        (menu, "0", &["unbounded-payload postMenu"]),
        (menu, "total > 0xffff", &["unbounded-payload postMenu"]),
        // A bounded payload fits in a buffer that has been flushed, so the answer is not needed.
        ("CHECK(reserveText(&shared, total))", "reserveText(&shared, total)", &[]),
    ]);
    let unbounded = |from, to| Toy::new().edit(WRITER, menu, "0").edit(WRITER, from, to).listed(["code", "function"]);
    let ignored = unbounded("CHECK(reserveText(&shared, total))", "reserveText(&shared, total)");
    assert_eq!(ignored, ["no-room postMenu", "unbounded-payload postMenu"]);
    let cut = unbounded("reserveText(EventsBuf *to, size_t", "reserveText(EventsBuf *to, StgWord16");
    assert_eq!(cut, ["wrong-room reserveText", "unbounded-payload postMenu"]);
}

#[test]
#[rustfmt::skip]
fn what_threads_share_needs_its_mutex() {
    let (weigh, label): (&[&str], &[&str]) = (&["unlocked postWeight"], &["unlocked postLabel"]);
    assert_blamed(WRITER, &[
        ("_LOCK_ALWAYS(&door /* to weigh */)", "_LOCK_ALWAYS(&switchboard)", weigh),
        ("RELEASE_LOCK_ALWAYS(&door /* to weigh */);", "", weigh),
        ("RELEASE_LOCK_ALWAYS(&door /* to weigh */);", "RELEASE_LOCK(&door);", weigh),
        ("ACQUIRE_LOCK_ALWAYS(&door /* to weigh */);", "", &["unlocked postWeight"; 2]),
        ("{ RELEASE_LOCK_ALWAYS(&door /* to label */); return; }", "return;", label),
        // The timer posts WEIGH, so every writer needs the mutex in every runtime.
        ("_ALWAYS(&door /* to label */)", "(&door)", label),
        ("_ALWAYS(&door /* to weigh */)", "(&door)", weigh),
        ("    reserve(&shared, what);", "ACQUIRE_LOCK_ALWAYS(&door); reserve(&shared, what);", &["unlocked postBare"; 2]),
        ("initMutex(&door);", "", &["unlocked flushEventLog"]),
        ("initMutex(&switchboard);", "", &["unlocked flushEventLog"]),
        ("initMutex(&door);", "\n#if defined(THREADED_RTS)\ninitMutex(&door);\n#endif", &["unlocked flushEventLog"]),
    ]);
    assert_blamed(BAKERY, &[("ACQUIRE_LOCK_ALWAYS(&door);", "", &["unlocked postBare"])]);
    let tries = |call| Toy::new().edit(WRITER, "ACQUIRE_LOCK(&switchboard);", call).listed(["code", "function"]);
    assert_eq!(tries("if (TRY_ACQUIRE_LOCK(&switchboard) != 0) return;"), [""; 0]);
    assert_eq!(tries("TRY_ACQUIRE_LOCK(&switchboard);"), ["unlocked flushEventLog"; 2]);
    let unserialised = Toy::new().edit(WRITER, "ACQUIRE_LOCK(&switchboard);", "").edit(WRITER, "RELEASE_LOCK(&switchboard);", "");
    assert_eq!(unserialised.listed(["code", "function"]), ["unlocked flushEventLog"]);

    let threaded_only = || Toy::new().edit(WRITER, "_ALWAYS", "").edit(BAKERY, "_ALWAYS", "");
    assert_eq!(threaded_only().listed(["code", "function"]), weigh);
    threaded_only().edit(BAKERY, "initTicker(10, tick)", "tick()").assert_clean();
}

#[test]
#[rustfmt::skip]
fn buffers_need_their_markers_and_flushes() {
    assert_blamed(WRITER, &[
        ("openBlock(to); // after a flush", "", &["no-block-marker flush"]),
        ("openBlock(to); // after a flush", "if (isBusy()) openBlock(to);", &["no-block-marker flush"]),
        ("openBlock(&own[number]);", "", &["no-block-marker addOven"]),
        ("closeBlock(to);", "", &["no-block-marker flush"]),
        ("to->mark = to->pos;", "", &["no-block-marker openBlock"]),
        ("flush(&shared);\n    flushOvens();", "flushOvens();", &["unflushed flushEventLog"; 2]),
        ("empty(&shared);", "", &["marker-before-header start"]),
        ("flush(&own[0]);", "", &["unflushed flushEventLog"]),
        ("flushOvens(); // for the last time", "", &["unflushed finish"]),
        ("flush(&shared); // the end", "", &["unflushed finish"]),
    ]);
}

#[test]
#[rustfmt::skip]
fn arguments_are_followed_through_the_tracing_functions() {
    let (call, wrong): (_, &[&str]) = ("postWeight(cap, gross, net);", &["wrong-argument traceWeight_"]);
    assert_blamed("rts/Trace.c", &[
        (call, "postWeight(cap, net, gross);", wrong),
        (call, "postWeight(cap, net, net);", wrong),
        (call, "postWeight(cap, gross, 0);", wrong),
        (call, "postWeight(cap, gross, net * 8);", wrong),
        (call, "{ W_ bare = net; postWeight(cap, (W_) gross, bare); }", &[]),
        ("gross", "with_tin", &[]),
        (call, ";", &["uncalled postWeight"]),
    ]);
    assert_blamed("rts/Trace.h", &[
        ("traceWeight_(cap, gross, net)", "traceWeight_(cap, net, gross)", &["wrong-argument traceWeight"]),
        ("paused, why);", "why, paused);", &["wrong-argument traceEventStopThread"]),
        ("paused, why);", "cap->no, why);", &["wrong-argument traceEventStopThread"]),
        ("paused, why);", "last_oven, last_oven);", &["wrong-argument traceEventStopThread"]),
        ("which, 0)", "0, which)", &["wrong-argument traceOven"]),
    ]);
    assert_blamed(BAKERY, &[
        ("gross_grams, scales.net_grams", "net_grams, scales.gross_grams", &["wrong-argument tick"]),
        ("traceLight(cap, loaf->oven);", "// traceLight(cap, loaf->oven);", &["uncalled postOven"]),
        ("postTray(loaf);", "", &["uncalled postTray"]),
        ("postTray(loaf);", "later(postTray);", &[]),
    ]);
    let from_cmm = Toy::new().edit(BAKERY, "postTray(loaf);", "");
    fs::write(from_cmm.path("rts/Ops.cmm"), "stg_tray (p) { ccall postTray(p \"ptr\"); }").unwrap();
    from_cmm.assert_clean();
}

#[test]
fn a_known_fault_warns_in_its_own_releases_and_function() {
    let faults = "format = 1
        [[deviation]]\nname = 'a'\nsummary = ''\nwriters = 'ghc-9.2'\nkind = 'no-room'\nevents = ['PAUSE']
        [[deviation]]\nname = 'b'\nsummary = ''\nwriters = 'ghc-9.2'\nkind = 'unflushed'\nfunctions = ['finish']";
    let toy = Toy::new().edit(WRITER, "reserve(to, what);", "").edit(
        WRITER,
        "flush(&shared); // the end",
        "",
    );
    fs::write(toy.path("table/faults.toml"), faults).unwrap();
    let expected = [
        "warning unflushed -",
        "warning no-room PAUSE",
        "error no-room LIGHT",
    ];
    assert_eq!(toy.findings(), expected);
    let later = toy.edit("configure.ac", "9.2.1", "9.3");
    assert_eq!(later.listed(["severity"]), ["error"; 3]);
}

#[test]
#[rustfmt::skip]
fn the_guide_is_compared_with_the_writer() {
    let guide = || Toy::new().append("guide.rst", GUIDE);
    guide().edit(GUIDE, "\n", "\r\n").assert_clean();
    for (from, to, expected) in [
        (":tag: 3", ":tag: 5", &["WEIGH needs `:tag: 3` in the guide, which has 5"][..]),
        ("8\n   :length: variable", "8", &["MENU needs `:length: variable` in the guide, which has none"]),
        ("Word16: why", "Word8: why", &["PAUSE writes Word32, Word16, where the guide has Word32, Word8"]),
        ("   :field Word32: size\n", "", &["BLOCK_MARKER writes Word32, where the guide has no field"]),
        ("gross weight\n   :field Word64: net", "net weight\n   :field Word64: gross", &["WEIGH writes `gross` before `net`, where the guide has it after"]),
        (":: RING", ":: BELL", &["RING is declared, but is not in the guide", "BELL is in the guide, but is not declared"]),
    ] {
        let expected = Vec::from_iter(expected.iter().map(|text| format!("warning guide-disagrees {text}")));
        assert_eq!(guide().edit(GUIDE, from, to).listed(["severity", "code", "message"]), expected);
    }
    assert_eq!(guide().edit(GUIDE, "Oven ~ Word32", "Oven ~ Word16").findings().len(), 3);
}

#[test]
fn too_many_paths_or_calls_are_given_up_on() {
    let lock = |n| format!("if (wants({n})) ACQUIRE_LOCK(&locks[{n}]);");
    let paths = format!(
        "void many(void) {{ {} }}",
        String::from_iter((0..40).map(lock))
    );
    let level = |n| format!("void f{n}(int x) {{ f{}(x + x); }}\n", n + 1);
    let mut calls = Vec::from_iter((0..150).map(level));
    calls.reverse();
    for code in [paths, calls.concat()] {
        let found = Toy::new()
            .edit(WRITER, "void finish", &(code + "\nvoid finish"))
            .findings();
        assert_eq!(found, ["error not-understood -"]);
    }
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

#[test]
fn a_known_failure_passes_until_it_is_fixed_and_excuses_no_other() {
    let (room, no_room) = ("reserve(&shared, EVENT_WEIGH);", "/* no room */");
    let list = ["--known-failures", "known.toml"];
    let update = [list[0], list[1], "--update-known-failures"];
    let toy = Toy::new().edit(WRITER, room, no_room);
    assert_eq!((toy.run(&[]).0, toy.run(&update).0), (1, 0));
    let (status, printed) = toy.run(&list);
    assert!(
        status == 0 && printed.contains("warning[no-room]"),
        "{printed}"
    );

    let marker = "reserve(to, EVENT_BLOCK_MARKER);";
    let toy = toy.edit(WRITER, marker, "/* nor here */");
    let (status, printed) = toy.run(&list);
    assert!(
        status == 1 && printed.contains("error[no-room]: `openBlock`"),
        "{printed}"
    );

    let toy = toy
        .edit(WRITER, "/* nor here */", marker)
        .edit(WRITER, no_room, room);
    let (status, printed) = toy.run(&list);
    assert!(
        status == 1 && printed.contains("error[now-passes]"),
        "{printed}"
    );
    assert_eq!((toy.run(&update).0, toy.run(&list).0), (0, 0));
}
