//! Values for an event's fields: mostly ordinary ones, and often those at a boundary.

use super::random::Random;
use crate::spec::format::Format;
use crate::spec::table::encode::{self, Value};
use crate::spec::table::{Field, Layout, Meaning, Size, WireType};

const TEXTS: [&[u8]; 8] = [
    b"",
    b"main",
    b"Data.Map.Internal",
    b"src/Main.hs:12:1-30",
    "\u{3bb}x \u{2192} \u{1f600}".as_bytes(),
    b"\"quoted\\\" \r\n\x1b[0m",
    b"caf\xe9 \xed\xa0\x80",
    // What a reader might take for the end marker, or for the end of a header.
    b"\xff\xffhdredatb",
];

/// One value for each field of `layout`, in a run on `caps` capabilities.
pub(crate) fn any(
    random: &mut Random<'_, '_>,
    format: &Format,
    layout: &Layout<'_>,
    caps: u16,
) -> Vec<Value> {
    let value = |field: &Field<'_>| match field.wire {
        WireType::Rest if layout.name == "RTS_IDENTIFIER" => {
            let name = format.writer.title().replace(' ', "-");
            Value::Text(format!("{name} generated").into())
        }
        WireType::Rest if layout.size != Size::Variable => Value::Text(
            (0..layout.size.to_wire())
                .map(|_| random.bits(1) as u8)
                .collect(),
        ),
        WireType::Rest | WireType::RestBut4 => Value::Text(text(random)),
        WireType::Cstr => Value::Text(c_string(random)),
        WireType::Cstrs => Value::Texts((0..random.below(4)).map(|_| c_string(random)).collect()),
        WireType::Stack => Value::Stack(stack(random)),
        _ if field.meaning == Meaning::Capability => Value::Number(random.below(caps.into())),
        wire => Value::Number(match format.enumerations.get(&field.meaning) {
            Some(known) if !known.is_empty() => {
                known[random.below(known.len() as u64) as usize].into()
            }
            _ => number(
                random,
                wire.width().expect("every other type is an integer"),
            ),
        }),
    };
    layout.fields.iter().map(value).collect()
}

/// Lengthens the first text until the event's length is 65,535. Returns false if there is no text.
pub(crate) fn fill(layout: &Layout<'_>, values: &mut [Value]) -> bool {
    let payload = encode::payload(layout, values).expect("the values suit their fields");
    let posted = payload.len() + usize::from(layout.length_excess.unsigned_abs());
    let text = values.iter_mut().find_map(|value| match value {
        Value::Text(text) => Some(text),
        Value::Texts(texts) => texts.first_mut(),
        _ => None,
    });
    text.map(|text| text.extend(filler(usize::from(u16::MAX) - posted)))
        .is_some()
}

pub(super) fn filler(len: usize) -> Vec<u8> {
    let mut letters = b"abcdefghijklmnopqrstuvwxyz".repeat(len / 26 + 1);
    letters.truncate(len);
    letters
}

fn number(random: &mut Random<'_, '_>, width: usize) -> u64 {
    let max = u64::MAX >> (64 - 8 * width);
    match random.below(256) {
        small @ 0..160 => small % 16,
        160..176 => max,
        176..184 => max / 2 + 1,
        // The first that a double cannot hold.
        184..192 => max.min((1 << 53) + 1),
        _ => random.bits(width),
    }
}

fn text(random: &mut Random<'_, '_>) -> Vec<u8> {
    match random.below(256) as usize {
        known @ 0..192 => TEXTS[known % TEXTS.len()].into(),
        // On both sides of what one byte can count.
        long @ 192..200 => filler(long + 60),
        len => (199..len).map(|_| random.bits(1) as u8).collect(),
    }
}

fn c_string(random: &mut Random<'_, '_>) -> Vec<u8> {
    text(random).into_iter().filter(|&byte| byte != 0).collect()
}

fn stack(random: &mut Random<'_, '_>) -> Vec<u32> {
    match random.below(256) as u32 {
        depth @ 0..224 => (0..depth % 8).map(|_| number(random, 4) as u32).collect(),
        depth @ 224..240 => (1..depth - 200).collect(),
        _ => (1..=255).collect(),
    }
}
