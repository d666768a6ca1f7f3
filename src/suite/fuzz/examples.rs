//! Values that have one oddity each.

use crate::spec::format::is_posted;
use crate::spec::generate::Value;
use crate::spec::table::{Layout, Size, Table, WireType};

/// Values for the field of `layout` at `index`. The first is plain, and the rest ever more odd.
pub(super) fn of_field(layout: &Layout<'_>, index: usize) -> Vec<Value> {
    let field = &layout.fields[index];
    let named = Table::current().enumeration(field.meaning, layout.writer);
    let is_binary = matches!(layout.name, "USER_BINARY_MSG" | "UNKNOWN");
    match field.wire {
        // The runtime prints a number here, and an unknown event may have to keep its size.
        _ if field.name == "closure_type" => Vec::new(),
        WireType::Rest if layout.size != Size::Variable => Vec::new(),
        _ if !named.is_empty() => {
            let posted = named.iter().filter(|it| is_posted(&it.name));
            // A later runtime may add the last.
            let all = posted.map(|it| it.number.into()).chain([200]);
            all.map(Value::Number).collect()
        }
        WireType::Cstrs => {
            let lists = texts(false).into_iter().map(|text| vec![b"a".into(), text]);
            let few = [vec![b"a".into()], Vec::new(), vec![Vec::new()]];
            few.into_iter().chain(lists).map(Value::Texts).collect()
        }
        WireType::Stack => {
            let deep = [1, 0, 2, 64, 128, 255].map(|depth| Vec::from_iter(1..=depth));
            let wide = numbers(4, 2).map(|id| vec![id as u32, 1]);
            deep.into_iter().chain(wide).map(Value::Stack).collect()
        }
        wire => match wire.width() {
            Some(width) => numbers(width, index as u64 + 1)
                .map(Value::Number)
                .collect(),
            None => texts(is_binary).into_iter().map(Value::Text).collect(),
        },
    }
}

fn numbers(width: usize, plain: u64) -> impl Iterator<Item = u64> {
    let max = u64::MAX >> (64 - 8 * width);
    let wide = [8, 16, 32, 53].map(|bits| (1 << bits) + 2 * plain + 1);
    let all = [plain, 0]
        .into_iter()
        .chain(wide)
        .filter(move |&it| it <= max);
    all.chain([max / 2 + 2 * plain, max])
}

fn texts(is_binary: bool) -> Vec<Vec<u8>> {
    let short: [&[u8]; 6] = [
        b"a",
        b"",
        b"ab",
        "\u{3bb}x \u{2192} \u{1f600}".as_bytes(),
        b"caf\xe9 \xff\xff",
        b"\"a\\b\" \r\n\x1b[0m",
    ];
    let short = short.into_iter().chain(is_binary.then_some(&b"a\0b\0"[..]));
    let long = [64, 128, 256, 1 << 15].map(|length| vec![b'a'; length]);
    short.map(Vec::from).chain(long).collect()
}
