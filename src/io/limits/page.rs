//! Makes `docs/limits.md` from the text of the files beside this one, so that no limit can be left out.

use crate::io::words::grouped;

const INTRODUCTION: &str = "\
# Limits

An eventlog may be of any size, and so may its blocks. Only `shrink` holds a log in memory. Compressed input is unpacked as
it is read, so a limit applies to the unpacked bytes. Temporary files go to `TMPDIR`. If the system allows less memory than a
limit needs, the command fails before it reaches that limit.

The format itself limits an event's payload to 65,535 bytes and a block to 4 GiB, and `encode` refuses more. It also refuses
JSON that nests 128 deep.

This page is generated from `src/io/limits/`.

| What is limited | Limit | Past it |
|---|--:|---|
";

fn page(source: &str) -> String {
    let mut page = INTRODUCTION.to_owned();
    let mut comment = String::new();
    for line in source.lines() {
        if let Some(topic) = line.strip_prefix("// ") {
            page += &format!("| **{topic}** | | |\n");
        } else if let Some(words) = line.strip_prefix("///") {
            comment += words;
        } else if line.starts_with("pub(crate) const") {
            let Some((what, past)) = comment.split_once(" Past it: ") else {
                panic!("the comment of `{line}` needs a line that starts with `Past it:`");
            };
            let (_, value) = line.trim_end_matches(';').split_once(" = ").unwrap();
            page += &format!("|{what} | {} | {past} |\n", amount(value));
            comment.clear();
        }
    }
    page
}

/// `4 * MIB` as "4 MiB".
fn amount(expression: &str) -> String {
    match expression.split(' ').collect::<Vec<_>>()[..] {
        ["KIB"] => "1 KiB".into(),
        ["MIB"] => "1 MiB".into(),
        [count] => grouped(count.replace('_', "").parse().unwrap()),
        [count, "*", "KIB"] => amount(count) + " KiB",
        [count, "*", "MIB"] => amount(count) + " MiB",
        [count, "*", "MIB", "-", "1"] => format!("under {} MiB", amount(count)),
        _ => panic!("`{expression}` is no number, nor a number of KIB or MIB"),
    }
}

#[test]
fn the_page_of_limits_is_current() {
    let source = concat!(
        include_str!("codec.rs"),
        include_str!("commands.rs"),
        include_str!("source.rs")
    );
    crate::io::generated::assert_current("docs/limits.md", &page(source));
}
