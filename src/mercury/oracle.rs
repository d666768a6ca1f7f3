//! What must be true of every input. The fuzz targets and the tests both call these.

use std::io;
use std::ops::Range;

use super::check::check;
use super::explain::explain;
use super::generate::generate;
use super::jsonl::{decode, encode};
use super::read::{Item, Reader};
use super::record::{MAX_NUMBER, NodeKind, Numbered, Record, Version};
use super::scan::{Field, Value};
use super::show::show;
use crate::report::{Code, Findings};
use crate::spec::generate::Random;
use crate::tools::explain::Focus;
use crate::tools::jsonl::source::Source;

/// Checking may take this many bytes of memory, and this many more for each byte of the input,
/// whatever its lengths and sizes claim. A long list of references of one byte comes nearest.
const MEMORY: u64 = 32 * 1024;
const MEMORY_PER_BYTE: u64 = 256;

/// Any bytes: they come back from JSON Lines, the fields cover each record exactly, and nothing is
/// undecodable without an error.
pub(crate) fn any_bytes(file: &[u8]) {
    let mut findings = Findings::default();
    let used = allocation_counter::measure(|| findings = check(file).findings).bytes_max;
    let allowed = MEMORY + MEMORY_PER_BYTE * file.len() as u64;
    assert!(used <= allowed, "{used} bytes were allocated");
    let focus = Focus::Around {
        offset: file.len() as u64 / 2,
        context: 1,
    };
    explain(file, "-", focus).expect("the offset is in the file");
    for item in Reader::new(file).with_fields() {
        let covered = item.fields.iter().flat_map(|field| field.span.clone());
        match item.record {
            Record::Undecodable(_) => assert!(findings.has_errors()),
            _ => assert!(covered.eq(item.span.clone()), "{item:?}"),
        }
    }
    if !file.is_empty() {
        let mut text = Vec::new();
        decode(file, &mut text).expect("a vector takes everything");
        assert_eq!(encoded(&text).as_deref(), Some(file));
    }
    show(file, &[], false, &mut io::sink()).expect("a sink takes everything");
}

/// The profile that `encode` makes of a text, if it takes it.
pub(crate) fn encoded(text: &[u8]) -> Option<Vec<u8>> {
    let encoded = Source::new(text).and_then(|source| encode(source, None));
    encoded.ok().map(|encoded| encoded.bytes)
}

/// A valid profile, chosen by `choices`, with one number, length or table size made wrong.
/// The records before it come out exactly, and the fault is reported.
pub(crate) fn one_fault(choices: &[u8]) {
    let (valid, fault) = plan(choices);
    let notes = [Code::DEEP_NO_FILE_NAMES, Code::DEEP_EXPLICIT_CALLS];
    for finding in check(&valid).findings.iter() {
        assert!(notes.contains(&finding.code), "{finding:?}");
    }

    let Some(Fault { span, bytes, codes }) = fault else {
        return;
    };
    let mut file = valid.clone();
    file.splice(span.clone(), bytes);
    any_bytes(&file);

    let mut damaged = Reader::new(&file).with_fields();
    let items = Reader::new(&valid).with_fields();
    for item in items.take_while(|item| item.span.end <= span.start) {
        assert_eq!(damaged.next(), Some(item));
    }
    let findings = check(&file).findings;
    let found = codes.iter().any(|&code| findings.get(code).is_some());
    assert!(found, "{codes:?} at {span:?} is missed: {findings:?}");
    if codes == [Code::DEEP_PADDED_NUMBER] {
        let records = |file| Reader::new(file).map(|item| item.record);
        assert!(records(&file).eq(records(&valid)));
    }
}

pub(crate) fn describe_fault(choices: &[u8]) -> String {
    let (valid, fault) = plan(choices);
    format!("{fault:?} in\n{}", hex::encode(valid))
}

fn plan(choices: &[u8]) -> (Vec<u8>, Option<Fault>) {
    let mut choices = arbitrary::Unstructured::new(choices);
    let mut random = Random::Bytes(&mut choices);
    let (kind, place, size) = (random.below(5), random.bits(2) as usize, random.bits(2));
    let (version, calls) = (Version::ALL[random.below(2) as usize], random.below(40));
    let valid = generate(&mut random, version, calls);
    let items: Vec<_> = Reader::new(&valid).with_fields().collect();
    let fault = Fault::plan(&valid, &items, kind, place, size);
    (valid, fault)
}

/// Replaces `span` with `bytes`, which `check` must report under one of `codes`.
#[derive(Debug)]
struct Fault {
    span: Range<usize>,
    bytes: Vec<u8>,
    codes: &'static [Code],
}

impl Fault {
    fn plan(file: &[u8], items: &[Item<'_>], kind: u64, place: usize, size: u64) -> Option<Fault> {
        let is_size = |field: &Field<'_>| NodeKind::SIZES.iter().any(|size| size.1 == field.name);
        let is_length = |field: &Field<'_>| matches!(field.value, Value::Count(_) | Value::Text(_));
        let is_number =
            |field: &Field<'_>| field.is_varint && !matches!(field.value, Value::Name(_));
        let choose = |wanted: &dyn Fn(&Field<'_>) -> bool| {
            let fields = items.iter().flat_map(|item| &item.fields);
            let fields: Vec<_> = fields.filter(|field| wanted(field)).collect();
            fields[place % fields.len()].clone()
        };
        // The bytes of the number with which a field starts.
        let number = |field: Field<'_>| {
            let more = file[field.span.clone()]
                .iter()
                .take_while(|&&byte| byte >= 0x80);
            field.span.start..field.span.start + more.count() + 1
        };
        let (span, bytes, codes): (_, _, &'static [Code]) = match kind {
            0 => {
                let Range { start, end } = number(choose(&is_number));
                let zeros = vec![0x80; 1 + (size as usize).checked_rem(9 - (end - start))?];
                (start..start, zeros, &[Code::DEEP_PADDED_NUMBER])
            }
            1 => {
                let span = number(choose(&is_number));
                let bytes = vec![0x80 | size as u8; 10 - span.len() + size as usize % 3];
                (span.start..span.start, bytes, &[Code::DEEP_OVERLONG_NUMBER])
            }
            2 => {
                let length = (MAX_NUMBER >> (size % 63)).max(file.len() as u64 + size);
                let byte =
                    |group: u8| (length >> (7 * group)) as u8 & 0x7f | u8::from(group > 0) << 7;
                let bytes = (0..9).rev().map(byte).collect();
                (number(choose(&is_length)), bytes, &[Code::DEEP_TRUNCATED])
            }
            3 => {
                let span = choose(&is_size).span;
                let mut bytes = file[span.clone()].to_vec();
                bytes[size as usize / 8 % 8] ^= 1 << (size % 8);
                let codes = &[
                    Code::DEEP_TABLE_SIZE,
                    Code::DEEP_MISSING_NODES,
                    Code::DEEP_BAD_ID,
                ];
                (span, bytes, codes)
            }
            _ => {
                let codes = &[Code::DEEP_TRUNCATED, Code::DEEP_MISSING_NODES];
                (place % file.len()..file.len(), Vec::new(), codes)
            }
        };
        Some(Fault { span, bytes, codes })
    }
}
