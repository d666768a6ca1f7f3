//! Properties of every layout in the table, with values that proptest chooses and shrinks.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::commands::text_form;
use super::roundtrip;
use super::support::assert_same_bytes;
use super::target::Outcome;
use crate::codec::frame::Record;
use crate::codec::stream::{Reader, encode_values};
use crate::spec::format::Format;
use crate::spec::generate::Log;
use crate::spec::read;
use crate::spec::table::encode::{self, Block, Value};
use crate::spec::table::{Layout, Size, Table, WireType};

/// Runs `test` on each layout. A failure is shrunk, and saved under `proptest-regressions/`.
fn for_every_layout<S: Strategy>(
    strategy: impl Fn(&Layout<'static>) -> S,
    test: impl Fn(&Layout<'static>, S::Value),
) {
    for (layout, seed) in Table::builtin().revisions().iter().zip(1..) {
        if !layout.is_event() {
            continue;
        }
        let mut runner = TestRunner::new(Config {
            cases: if layout.size == Size::Variable { 24 } else { 6 },
            rng_seed: RngSeed::Fixed(seed),
            source_file: Some(file!()),
            ..Config::default()
        });
        let outcome = runner.run(&strategy(layout), |value| {
            test(layout, value);
            Ok(())
        });
        outcome.unwrap_or_else(|error| panic!("{} of {}: {error}", layout.name, layout.writer));
    }
}

fn number(width: usize) -> impl Strategy<Value = u64> {
    let max = u64::MAX >> (64 - 8 * width);
    prop_oneof![0..=max.min(20), 0..=max, Just(max)]
}

fn text(lowest: u8) -> impl Strategy<Value = Vec<u8>> {
    let unicode = vec(any::<char>().prop_filter("no NUL", |&c| c != '\0'), 0..12);
    prop_oneof![
        Just(Vec::new()),
        unicode.prop_map(|text| String::from_iter(text).into_bytes()),
        vec(lowest..=u8::MAX, 0..300),
    ]
}

fn value(wire: WireType) -> BoxedStrategy<Value> {
    let stack = |depth| vec(any::<u32>(), depth).prop_map(Value::Stack);
    match wire {
        WireType::Cstr => text(1).prop_map(Value::Text).boxed(),
        WireType::Rest | WireType::RestBut4 => text(0).prop_map(Value::Text).boxed(),
        WireType::Cstrs => vec(text(1), 0..4).prop_map(Value::Texts).boxed(),
        WireType::Stack => prop_oneof![stack(0..=2), stack(0..=255), stack(255..=255)].boxed(),
        _ => (number(wire.width().unwrap()).prop_map(Value::Number)).boxed(),
    }
}

/// A time, and a value for each field.
fn event(layout: &Layout<'static>) -> impl Strategy<Value = (u64, Vec<Value>)> + use<> {
    let values: Vec<_> = layout.fields.iter().map(|f| value(f.wire)).collect();
    (number(8), values)
}

/// A log of the layout's writer that holds these bytes in a block of capability 2.
fn log_of(layout: &Layout<'_>, time: u64, event: &[u8]) -> Vec<u8> {
    let mut log = encode::Log::new(Table::builtin(), layout.writer);
    let (cap, start, end) = (2, time, time);
    log.block(Block { cap, start, end }, event).unwrap();
    log.finish().unwrap()
}

fn log_with(layout: &Layout<'static>, (time, values): (u64, Vec<Value>)) -> Log {
    let format = Format::of(layout.writer).unwrap();
    let bytes = log_of(layout, time, &encode::event(layout, time, &values).unwrap());
    let contents = read::Reader::new(&format, &bytes)
        .unwrap()
        .contents()
        .unwrap();
    let names = layout.fields.iter().map(|field| field.name);
    assert_eq!(contents.events[0].fields, Vec::from_iter(names.zip(values)));
    let contents = contents.into();
    Log {
        format,
        bytes,
        contents,
    }
}

#[test]
fn the_tables_bytes_are_read_as_their_values_and_written_from_their_types() {
    for_every_layout(event, |layout, event| {
        assert_eq!(roundtrip::check(&log_with(layout, event)), Outcome::Judged);
    });
}

#[test]
fn values_come_back_from_json_lines() {
    for_every_layout(event, |layout, event| {
        text_form::comes_back(&log_with(layout, event).bytes);
    });
}

#[test]
fn any_payload_is_refused_or_comes_back_from_its_values() {
    // Zeros end strings and keep stacks shallow.
    let byte = || prop_oneof![0..2_u8, any::<u8>()];
    let payload = |layout: &Layout<'_>| match layout.size {
        Size::Fixed(size) => vec(byte(), usize::from(size)),
        Size::Variable => vec(byte(), 0..64),
    };
    for_every_layout(payload, |layout, payload| {
        const TIME: u64 = 0x1234_5678;
        let length = (payload.len() as u16).to_be_bytes();
        let length = &length[..if layout.size == Size::Variable { 2 } else { 0 }];
        let head = [&layout.tag.to_be_bytes()[..], &TIME.to_be_bytes(), length].concat();
        let log = log_of(layout, TIME, &[head, payload.clone()].concat());

        let mut reader = Reader::new(&log[..]);
        let mut again = Vec::new();
        loop {
            match reader.next_record() {
                Ok(Some(Record::Event(event))) => {
                    let mut values = event.fields().map(|(_, value)| value);
                    encode_values(event.layout(), &mut again, |_| values.next()).unwrap();
                    again.extend(event.surplus());
                    break assert_same_bytes(&again, &payload);
                }
                Ok(Some(_)) => {}
                Ok(None) => panic!("the event is lost"),
                Err(error) => break assert_eq!(layout.size, Size::Variable, "{error}"),
            }
        }
    });
}
