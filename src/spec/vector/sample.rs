//! Values for the fields of a table row.

use crate::spec::table::encode::Value;
use crate::spec::table::{Field, Layout, Table, WireType};

/// How to fill an event's fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fill {
    /// No two bytes of the numbers are equal, and each has its top bit set.
    Sentinels,
    /// 1, 2, 3 and so on, and plain ASCII.
    Small,
    Zeros,
    Maxima,
}

/// Longer than a one-byte length could count.
const LONG: usize = 300;

/// A value for each field. An enumeration always gets a named value, since its own vectors test
/// the others.
pub(crate) fn values(table: &Table, layout: &Layout<'_>, fill: Fill) -> Vec<Value> {
    let value = |(place, field): (usize, &Field<'_>)| {
        let named = table.enumeration(field.meaning, layout.writer);
        // After this status, the third field of STOP_THREAD may hold any number.
        let blocked = named.iter().find(|it| it.name == "BlockedOnBlackHole");
        match blocked.or(named.get(1)) {
            Some(value) => Value::Number(value.number.into()),
            None => filled(field, place, fill),
        }
    };
    layout.fields.iter().enumerate().map(value).collect()
}

fn filled(field: &Field<'_>, place: usize, fill: Fill) -> Value {
    let number = |width: usize, place: usize| {
        let byte = |index: usize| match fill {
            Fill::Sentinels => (0x81 + 8 * place + index) as u8,
            Fill::Small if index + 1 == width => place as u8 + 1,
            Fill::Small | Fill::Zeros => 0,
            Fill::Maxima => 0xff,
        };
        (0..width).fold(0, |number, index| number << 8 | u64::from(byte(index)))
    };
    let text = |suffix: &str| match fill {
        Fill::Sentinels => format!("{} λ{suffix}", field.name).into_bytes(),
        Fill::Small => format!("{}{suffix}", field.name).into_bytes(),
        Fill::Zeros => Vec::new(),
        Fill::Maxima => field.name.bytes().cycle().take(LONG).collect(),
    };
    let count = |few, most| match fill {
        Fill::Sentinels | Fill::Small => few,
        Fill::Zeros => 0,
        Fill::Maxima => most,
    };
    match (field.wire, field.wire.width()) {
        (_, Some(width)) => Value::Number(number(width, place)),
        (WireType::Stack, _) => {
            let frames = (0..count(3, 255)).map(|depth| number(4, place + depth) as u32);
            Value::Stack(frames.collect())
        }
        (WireType::Cstrs, _) => {
            Value::Texts((0..count(3, 4)).map(|i| text(&i.to_string())).collect())
        }
        // The runtime prints a number here.
        _ if field.name == "closure_type" => Value::Text(count(21, 64).to_string().into_bytes()),
        _ => Value::Text(text("")),
    }
}
