//! Values for an event's fields, like those that a real runtime writes.

use super::random::Random;
use crate::spec::format::{Format, is_posted};
use crate::spec::table::encode::Value;
use crate::spec::table::{Field, Layout, Meaning, Table, WireType};

/// How many cost centres a program has. Their ids count from 1.
pub(super) const COST_CENTRES: u64 = 4;

const MEBIBYTE: u64 = 1 << 20;

/// What an event is about, and how far the run has got.
#[derive(Default)]
pub(super) struct Context {
    pub(super) now: u64,
    pub(super) cap: u16,
    pub(super) caps: u16,
    /// Which capset or cost centre, counted from 0.
    pub(super) subject: u64,
    pub(super) thread: u64,
    pub(super) threads: u64,
    /// Whether the thread will not run again, if it stops now.
    pub(super) finishes: bool,
    pub(super) task: u64,
    pub(super) tick: u64,
}

/// One value for each field of `layout`.
pub(super) fn values(
    format: &Format,
    layout: &Layout<'_>,
    context: &Context,
    random: &mut Random<'_, '_>,
) -> Vec<Value> {
    let value = |field: &Field<'_>| match field.wire {
        WireType::Stack => {
            let depth = 1 + random.below(COST_CENTRES) as u32;
            Value::Stack((1..=depth).rev().collect())
        }
        WireType::Cstrs => Value::Texts(texts(field.name).iter().map(|&it| it.into()).collect()),
        _ if field.name == "identifier" => {
            let name = format.writer.title().replace(' ', "-");
            Value::Text(format!("{name} rts_thr_l").into())
        }
        wire => match wire.width() {
            None => Value::Text(random.pick(texts(field.name)).map_or("", |it| it).into()),
            Some(width) => {
                let named = named(format, field, context, random);
                let number = named.unwrap_or_else(|| number(layout, field, context, random));
                Value::Number(number & u64::MAX >> (64 - 8 * width))
            }
        },
    };
    layout.fields.iter().map(value).collect()
}

/// A value of the field's enumeration, if it has one.
fn named(
    format: &Format,
    field: &Field<'_>,
    context: &Context,
    random: &mut Random<'_, '_>,
) -> Option<u64> {
    format.enumerations.get(&field.meaning)?;
    let mut variants = Table::current().enumeration(field.meaning, format.writer);
    variants.retain(|variant| match field.meaning {
        Meaning::StopStatus => context.finishes == (variant.name == "ThreadFinished"),
        Meaning::CapsetType => u64::from(variant.number) == 2 + context.subject,
        _ => true,
    });
    variants.retain(|variant| is_posted(&variant.name));
    Some(random.pick(variants)?.number.into())
}

fn number(
    layout: &Layout<'_>,
    field: &Field<'_>,
    context: &Context,
    random: &mut Random<'_, '_>,
) -> u64 {
    match (field.name, field.meaning) {
        ("cap", _) => context.cap.into(),
        ("capabilities" | "par_threads", _) => context.caps.into(),
        ("profile" | "era" | "info" | "max_heap_size", _) => 0,
        ("generation", _) => random.below(2),
        ("generations" | "arity", _) => 2,
        ("flags", _) => [0, b'c'.into()][random.index(2)],
        ("mblock_size" | "alloc_area_size", _) => MEBIBYTE,
        ("block_size", _) if layout.name == "HEAP_INFO_GHC" => 4096,
        ("block_size", _) => 8 << random.below(9),
        ("log_block_size", _) => 3 + random.below(9),
        ("tick", _) => context.tick,
        ("census_time", _) => context.now,
        ("seconds", _) => 1_700_000_000 + random.below(100_000_000),
        ("nanoseconds", _) => 1000 * random.below(1_000_000),
        // A capability's allocation never falls.
        ("bytes", _) if layout.name == "HEAP_ALLOCATED" => context.now / 8 * 8,
        (_, Meaning::Capset) if layout.name == "WALL_CLOCK_TIME" => 1,
        (_, Meaning::Capset) => context.subject,
        (_, Meaning::CostCentre) => 1 + context.subject,
        (_, Meaning::Capability) => random.below(context.caps.into()),
        (_, Meaning::Thread) => context.thread,
        (_, Meaning::Task) => context.task,
        (_, Meaning::KernelThread | Meaning::OsProcess) => 10_000 + random.below(20_000),
        (_, Meaning::InfoTable | Meaning::TickyCounter) => 0x40_0000 + 8 * random.bits(2),
        (_, Meaning::Bytes) => 8 * (2 + (random.bits(2) << random.below(6))),
        (_, Meaning::Nanoseconds) => 1_000_000,
        _ => 1 + random.below(200),
    }
}

/// What a text may be, or all the items of a list.
fn texts(field: &str) -> &'static [&'static str] {
    match field {
        "args" => &["./Main", "input.txt", "+RTS", "-l", "-N4"],
        "env" => &["LANG=C.UTF-8", "TERM=xterm"],
        "command_line" => &["./Main +RTS -l"],
        "version" => &["8.2.2"],
        "message" => &["START parse", "STOP parse", "request 17 done", "checkpoint"],
        "module" => &["Main", "Data.Map.Internal", "GHC.Conc.Sync"],
        "location" => &["src/Main.hs:12:1-30", "Parser.hs:(40,1)-(52,18)"],
        "table_name" => &["sat_s3bi_info", "Main_zdwgo_info"],
        // The number of a constructor, a function and a thunk.
        "closure_type" => &["1", "8", "15"],
        "type_desc" => &["Int", "Tree", "[Char]"],
        "arg_kinds" => &["i", "Li"],
        "json" => &[r#"{"type":"entCntr","subTy":"fun","fvs_c":0,"fvs":"","args":"i"}"#],
        _ if field.ends_with("_filter") => &[""],
        _ => &["main", "go", "parse", "worker", "insertWith"],
    }
}
