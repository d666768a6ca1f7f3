//! Calls on a `Writer`, as a fuzzer's input chooses them.

use std::sync::Arc;

use crate::spec::format::Format;
use crate::spec::generate::{Random, Value, values};
use crate::spec::table::Layout;
use crate::spec::table::encode::{self, Block, GLOBAL};
use crate::suite::fields::Fields;
use crate::suite::oracle::roundtrip::any_format;

#[derive(Debug)]
pub(super) enum Call {
    Header(Arc<Format>),
    /// `write_event`. The event need not suit the header, nor its values their fields.
    Event {
        name: &'static str,
        tag: u16,
        time: u64,
        cap: Option<u32>,
        fields: Fields,
    },
    /// `write_record`, with an event that was read in a block of this capability.
    Record(Option<u32>, Vec<u8>),
    /// `write_event`, with a tag and bytes. They are all of a payload, or none of it.
    Bytes {
        tag: u16,
        time: u64,
        cap: Option<u32>,
        payload: Vec<u8>,
    },
    BlockStart(Block),
    /// With the error that its size is to have.
    BlockEnd(i64),
    End,
    Flush,
}

/// The log's format, and calls until a choice is 0. Nearly always, the first writes that header.
pub(super) fn choose(random: &mut Random<'_, '_>) -> (Arc<Format>, Vec<Call>) {
    let first = any_format(random);
    let mut calls = Vec::from_iter((random.below(16) < 15).then(|| Call::Header(first.clone())));
    let mut cap = Some(0);
    loop {
        let choice = random.below(64);
        let call = match choice {
            0 => return (first, calls),
            1..25 => event(&first, cap, random),
            25..28 => bytes(&first, cap, random),
            28..30 => event(&any_format(random), cap, random),
            30..38 => record(&first, cap, random),
            38..46 => {
                let caps = [0, 1, 256, 0xfffe, 0xffff, 0x1_0000].map(Some);
                cap = caps.get(choice as usize - 38).copied().flatten();
                None
            }
            46..52 => Some(Call::BlockStart(Block {
                cap: cap.map_or(GLOBAL, |cap| cap as u16),
                start: time(random),
                end: time(random),
            })),
            52..57 => Some(Call::BlockEnd(0)),
            57 => random
                .pick([1, -24, -100, (1 << 32) - 25, 1 << 32, i64::MAX])
                .map(Call::BlockEnd),
            58..61 => Some(Call::Flush),
            61 => Some(Call::End),
            62 => Some(Call::Header(first.clone())),
            _ => Some(Call::Header(any_format(random))),
        };
        calls.extend(call);
    }
}

fn time(random: &mut Random<'_, '_>) -> u64 {
    match random.bits(1) {
        255 => u64::MAX,
        choice => (choice % 16) << (choice / 16 * 4),
    }
}

fn record(format: &Format, cap: Option<u32>, random: &mut Random<'_, '_>) -> Option<Call> {
    let layout = random.event_of(format)?;
    let values = values::any(random, format, layout, 4);
    let bytes = encode::event(layout, time(random), &values).unwrap();
    Some(Call::Record(cap, bytes))
}

fn bytes(format: &Format, cap: Option<u32>, random: &mut Random<'_, '_>) -> Option<Call> {
    let (choice, time) = (random.below(8), time(random));
    let layout = match choice {
        7 => format.marker.as_ref()?,
        _ => random.event_of(format)?,
    };
    let mut payload = encode::payload(layout, &values::any(random, format, layout, 4)).unwrap();
    if choice == 6 {
        payload.clear();
    }
    let tag = layout.tag;
    Some(Call::Bytes {
        tag,
        time,
        cap,
        payload,
    })
}

fn event(format: &Format, cap: Option<u32>, random: &mut Random<'_, '_>) -> Option<Call> {
    let layout = random.event_of(format)?;
    let mut values = values::any(random, format, layout, 4);
    if random.below(4) == 3 && !values.is_empty() {
        go_to_a_limit(layout, &mut values, random);
    }
    let names = layout.fields.iter().map(|field| field.name);
    let mut fields = Vec::from_iter(names.zip(values));
    let absent = random.below(64) as usize;
    if (1..fields.len()).contains(&absent) {
        fields.remove(absent);
    }
    Some(Call::Event {
        name: layout.name,
        tag: layout.tag,
        time: time(random),
        cap,
        fields,
    })
}

/// Makes one value the largest that some field can hold, or just too large.
fn go_to_a_limit(layout: &Layout<'_>, values: &mut [Value], random: &mut Random<'_, '_>) {
    let (index, choice) = (random.below(values.len() as u64) as usize, random.bits(1));
    if choice >= 224 && layout.size.to_wire() == u16::MAX {
        values::fill(layout, values);
    }
    let more = choice % 2;
    match &mut values[index] {
        Value::Number(number) => *number = (1 << (8 << (choice / 2 % 3))) - 1 + more,
        Value::Text(text) => text.extend(&b"x\0"[..choice as usize % 3]),
        Value::Texts(texts) => texts.resize(texts.len() + more as usize, Vec::new()),
        Value::Stack(frames) => frames.resize(255 + more as usize, 7),
    }
}
