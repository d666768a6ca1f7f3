use std::fs;
use std::path::{Path, PathBuf};

use super::encode::{self, Block, Log, Value};
use super::*;

fn writer(name: &str) -> Writer {
    name.parse().unwrap()
}

fn table() -> &'static Table {
    Table::builtin()
}

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

#[test]
fn the_built_in_table_is_valid_and_is_the_whole_folder() {
    table().validate().unwrap();
    let folder = root().join("conformance/table");
    assert_eq!(
        Table::load(&folder).unwrap().rows().len(),
        table().rows().len()
    );
    assert_eq!(fs::read_dir(folder).unwrap().count(), Table::FILES.len());
    for row in table().rows() {
        assert!(!table().writers_in(&row.writers).is_empty(), "{row:?}");
        assert!(table().summary(&row.name).is_some(), "{row:?}");
    }
}

#[test]
fn writers_are_ordered_by_number_and_keep_their_names() {
    let names = [
        "ghc-6.11.20090317",
        "ghc-9.8.4",
        "ghc-9.10.1",
        "ghc-9.15",
        "eden-7.8.2",
    ];
    let names = [&names[..], &["perf", "mercury-2011", "mercury"]].concat();
    assert!(names.iter().map(|name| writer(name)).is_sorted());
    for name in names {
        assert_eq!(writer(name).to_string(), name);
    }
    assert_eq!(writer("ghc-8.9.0.20190612"), writer("ghc-8.9.20190612"));
    for name in [
        "",
        "ghc",
        "ghc-9",
        "9.6.6",
        "ghc-9.x",
        "ghc-1.2.3.4.5",
        "perf-1.0",
    ] {
        assert!(name.parse::<Writer>().is_err(), "{name}");
    }
    assert!(table().check_writer(writer("ghc-6.10.4")).is_err());
    assert!(table().check_writer(writer("ghc-10.2.1")).is_ok());
}

#[test]
fn deviations_follow_patch_releases() {
    let excess = |name| table().layout("IPE", writer(name)).unwrap().length_excess;
    let names = [
        "ghc-9.6.4",
        "ghc-9.6.5",
        "ghc-9.6.99",
        "ghc-9.8.1",
        "ghc-9.8.2",
        "ghc-10.0",
    ];
    assert_eq!(names.map(excess), [0, 1, 1, 0, 1, 1]);
    let affected = table().writers_in(&table().deviations[0].writers);
    assert_eq!(
        table().describe(&affected),
        "GHC 9.6.5 to 9.6.7, 9.8.2 to 10.1"
    );
}

#[test]
fn eden_has_the_rows_of_its_ghc() {
    let black_hole = |name| {
        let statuses = table().enumeration(Meaning::StopStatus, writer(name));
        statuses
            .iter()
            .find(|v| v.name == "BlockedOnBlackHole")
            .unwrap()
            .number
    };
    assert_eq!(
        ["eden-7.6.3", "eden-7.8.2", "ghc-7.8.3"].map(black_hole),
        [8, 9, 8]
    );
    assert!(
        table()
            .layout("SEND_MESSAGE", writer("ghc-7.8.2"))
            .is_none()
    );
}

#[test]
fn distinct_writers_cover_every_row_and_deviation() {
    let distinct = table().distinct_writers();
    let sets = table().rows().iter().map(|row| &row.writers);
    for set in sets.chain(table().deviations.iter().map(|d| &d.writers)) {
        assert!(distinct.iter().any(|&w| set.contains(w)), "{set}");
    }
    assert!(!distinct.contains(&writer("ghc-8.10.3")));
}

const NEW_EVENT: &str = r#"format = 1
[[event]]
name = "NEW"
writers = "ghc-9.15.."
tag = 300
size = 4
description = "New"
buffer = "global"
fields = [{ name = "n", type = "u32", meaning = "number" }]
"#;

#[test]
fn a_folder_without_writers_amends_the_built_in_table() {
    let amended = Table::from_files([("new.toml", NEW_EVENT)]).unwrap();
    assert_eq!(amended.rows().len(), table().rows().len() + 1);
    assert_eq!(
        amended.layout("NEW", writer("ghc-9.16.1")).unwrap().tag,
        300
    );
}

#[test]
fn an_amendment_takes_a_tag_from_the_built_in_table_but_not_from_itself() {
    let taken = NEW_EVENT.replace("tag = 300", "tag = 169");
    let amended = Table::from_files([("new.toml", &taken[..])]).unwrap();
    let names = amended.layouts_of(writer("ghc-9.16.1")).into_iter();
    let names: Vec<_> = names
        .filter(|row| row.tag == 169)
        .map(|row| row.name)
        .collect();
    assert_eq!(names, ["NEW"]);
    assert_eq!(amended.layout("IPE", writer("ghc-9.6.6")).unwrap().tag, 169);
    assert_eq!(
        amended.warnings,
        ["NEW takes tag 169 from IPE for ghc-9.15.."]
    );
    let always = taken.replace("ghc-9.15..", "ghc-6.0..");
    let amended = Table::from_files([("new.toml", &always[..])]).unwrap();
    assert!(amended.rows_named("IPE").is_empty());

    let twin = taken.replace("\"NEW\"", "\"TWIN\"");
    let error = Table::from_files([("a", &taken[..]), ("b", &twin[..])]).unwrap_err();
    assert!(
        format!("{error:#}").contains("NEW and TWIN both have tag 169"),
        "{error}"
    );
}

#[test]
fn a_deviation_is_checked_for_writers_that_only_it_names() {
    let text = "format = 1\n[[deviation]]\nname = 'late'\nsummary = ''\nkind = 'posted-length'\n\
                writers = 'ghc-9.16..'\nevents = ['RUN_THREAD']\nexcess = 1";
    let error = Table::from_files([("late.toml", text)]).unwrap_err();
    assert!(
        format!("{error:#}").contains("RUN_THREAD has a fixed size"),
        "{error}"
    );
}

#[test]
fn a_faulty_table_is_refused_with_its_cause() {
    for (from, to, message) in [
        (
            "format = 1",
            "format = 2\nnovel = 1",
            "new.toml: the file is in format 2",
        ),
        (
            "size = 4",
            "size = 2",
            "its size is 2, but its fields (n u32) take 4 bytes",
        ),
        ("\"number\"", "\"numbre\"", "line 9"),
        ("ghc-9.15..", "ghc-9.15..9.2", "is no range of writers"),
        (
            "description",
            "description.\"ghc-9.16..\"",
            "in `description` of NEW",
        ),
        ("buffer", "bufer", "unknown field `bufer`"),
    ] {
        let text = NEW_EVENT.replace(from, to);
        let error = Table::from_files([("new.toml", &text[..])]).unwrap_err();
        assert!(format!("{error:#}").contains(message), "{error:#}");
    }
}

#[test]
fn a_deviation_needs_the_keys_of_its_kind() {
    for (keys, message) in [
        ("kind = 'no-room'", "needs `events` or `functions`"),
        (
            "kind = 'no-room'\nevents = ['IPE']\nexcess = 1",
            "`excess` go with",
        ),
        (
            "kind = 'no-blocks'\nfunctions = ['f']",
            "has no `functions`",
        ),
    ] {
        let head = "format = 1\n[[deviation]]\nname = 'd'\nsummary = ''\nwriters = 'ghc-10.1'";
        let error = Table::from_files([("d.toml", &format!("{head}\n{keys}")[..])]).unwrap_err();
        assert!(format!("{error:#}").contains(message), "{error:#}");
    }
}

#[test]
fn the_encoder_applies_the_writers_deviations() {
    let ghc = writer("ghc-9.6.6");
    let mut values = vec![Value::Text(Vec::new()); 7];
    values[0] = Value::Number(7);
    let ipe = encode::event(&table().layout("IPE", ghc).unwrap(), 1, &values).unwrap();
    assert_eq!((ipe.len() - 12, &ipe[10..12]), (14, &[0, 15][..]));

    let mut log = Log::new(table(), ghc);
    let start = log.bytes().len();
    log.block(
        Block {
            cap: 2,
            start: 1,
            end: 3,
        },
        &[],
    )
    .unwrap();
    let expected = [
        &b"\0\x12\0\0\0\0\0\0\0\x01\0\0\0\x18\0\0\0\0\0\0\0\x03\0\x02"[..],
        b"\0\x12\0\0\0\0\0\0\0\x03\0\0\0\x1a\0\0\0\0\0\0\0\x03\xff\xff\xff\xff",
    ];
    assert_eq!(log.finish().unwrap()[start..], expected.concat());

    let restarted = Log::restarted(table(), writer("ghc-9.0.2")).unwrap();
    assert_eq!(&restarted.bytes()[24..28], b"hdrb");
}

#[test]
fn the_encoder_refuses_what_does_not_fit() {
    assert_eq!(encode::field(WireType::U16, &Value::Number(65536)), None);
    assert_eq!(encode::field(WireType::Cstr, &Value::Text(vec![0])), None);
    assert_eq!(
        encode::field(WireType::Stack, &Value::Stack(vec![1; 256])),
        None
    );
    let message = table().layout("USER_MSG", writer("ghc-9.6.6")).unwrap();
    assert!(encode::event(&message, 0, &[Value::Text(vec![1; 65536])]).is_err());
}

fn logs_under(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let found = entries.flat_map(|path| match path.extension() {
        _ if path.is_dir() => logs_under(&path),
        Some(extension) if extension == "eventlog" => vec![path],
        _ => Vec::new(),
    });
    found.collect()
}

/// Each header must be, byte for byte, that of a writer whose tags and sizes it has.
fn assert_headers_are_known(logs: Vec<PathBuf>) {
    assert!(logs.len() > 10);
    for path in logs {
        let bytes = fs::read(&path).unwrap();
        let find = |marker: &[u8]| bytes.windows(4).position(|w| w == marker);
        let (Some(start), Some(end)) = (find(b"hdrb"), find(b"datb")) else {
            assert!(bytes.is_empty(), "{path:?} has no header");
            continue;
        };
        let header = &bytes[start..end + 4];
        let declarations: Vec<_> = (header.windows(8).filter(|w| w.starts_with(b"etb\0")))
            .map(|w| {
                (
                    u16::from_be_bytes([w[4], w[5]]),
                    u16::from_be_bytes([w[6], w[7]]),
                )
            })
            .collect();
        let fitting = table().writers_fitting(&declarations);
        assert!(!fitting.is_empty(), "no writer fits {path:?}");
        let exact = fitting
            .iter()
            .any(|&w| encode::header(&table().layouts_of(w)) == header);
        assert!(
            exact,
            "{path:?} words its header unlike {}",
            table().describe(&fitting)
        );
    }
}

#[test]
fn the_table_gives_the_headers_of_the_corpus() {
    assert_headers_are_known(logs_under(&root().join("corpus")));
}

#[test]
#[ignore = "needs ../shared/data"]
fn the_table_gives_the_headers_of_all_real_logs() {
    let data = root().join("../shared/data");
    let mut logs = logs_under(&data);
    // These were made up for tests, and so were most of their headers.
    logs.retain(|log| !log.starts_with(data.join("defaults")));
    assert_headers_are_known(logs);
}
