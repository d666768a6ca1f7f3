//! A failing input in a form that a person can read.

pub(super) fn hex_dump(input: &[u8]) -> String {
    let line = |(row, bytes)| format!("{:5}  {}\n", 32 * row, hex::encode(bytes));
    input.chunks(32).enumerate().map(line).collect()
}

pub(super) fn text(input: &[u8]) -> String {
    let lines = input.split(|&byte| byte == b'\n');
    let line = |line| format!("{}\n", crate::io::escape::Escaped(line));
    lines.map(line).collect()
}
