//! Holds a profile against what Mercury's writer guarantees.

mod references;
mod values;
mod whole;

use std::ops::Range;

use super::figure;
use super::profile::Profile;
use super::read::Reader;
use super::record::{Counter, NodeKind, Numbered, Record, Version};
use super::scan::{Field, Value};
use crate::report::{Code, Diagnostic, Findings, Severity};

/// What checking a file has shown.
pub(crate) struct Verdict {
    /// `None` if the header could not be read.
    pub(crate) version: Option<Version>,
    pub(crate) nodes: u64,
    pub(crate) findings: Findings,
}

pub(crate) fn check(file: &[u8]) -> Verdict {
    check_within(file, 0..usize::MAX)
}

/// Checks all of `file`, but reports only what lies at these offsets or spoils the header.
pub(super) fn check_within(file: &[u8], offsets: Range<usize>) -> Verdict {
    match Profile::read(file) {
        Ok(profile) => Verdict {
            version: Some(profile.header.layout.version),
            nodes: profile.nodes(),
            findings: check_profile(&profile, offsets),
        },
        Err(fault) => {
            let mut findings = Findings::default();
            findings.add(*fault);
            Verdict {
                version: None,
                nodes: 0,
                findings,
            }
        }
    }
}

fn check_profile(profile: &Profile<'_>, offsets: Range<usize>) -> Findings {
    let mut checker = Checker {
        profile,
        findings: Findings::default(),
        offsets,
        has_errors: false,
        offset: 0,
        listed_css: vec![false; profile.css.len()],
        listed_csd: vec![false; profile.csd.len()],
        misnumbered: 0,
        quanta: 0,
        call_seqs: 0,
    };
    for item in Reader::new(profile.file) {
        checker.offset = item.span.start;
        checker.values(&item);
        checker.references(&item.record);
        if let Record::Csd(csd) = &item.record {
            // The runtime counts in C's `unsigned`.
            checker.quanta = checker
                .quanta
                .wrapping_add(csd.own.get(Counter::Quanta) as u32);
            checker.call_seqs = checker
                .call_seqs
                .wrapping_add(csd.own.get(Counter::CallSeqs) as u32);
        }
    }
    checker.whole();
    checker.findings
}

struct Checker<'a> {
    profile: &'a Profile<'a>,
    findings: Findings,
    /// Findings elsewhere are dropped.
    offsets: Range<usize>,
    has_errors: bool,
    /// Where the record in hand starts.
    offset: usize,
    /// For each call site, whether an owner has listed it so far.
    listed_css: Vec<bool>,
    listed_csd: Vec<bool>,
    /// The nodes whose id is bad or taken. Each stands in for one that seems to be missing.
    misnumbered: u64,
    quanta: u32,
    call_seqs: u32,
}

/// Picks the field to point at, among those of the record in hand.
#[derive(Clone, Copy)]
enum At<'a> {
    /// The first field of this name.
    Field(&'a str),
    /// The field of this name that so many others of the name precede.
    Nth(&'a str, usize),
    /// The last field that has one of these names and holds this number.
    Number(&'a [&'a str], u64),
    /// The variable-length number that is the first to have leading zeros.
    Padded,
}

impl At<'_> {
    fn find<'f>(self, file: &[u8], fields: &'f [Field<'f>]) -> Option<&'f Field<'f>> {
        let mut fields = fields.iter();
        match self {
            At::Field(name) => fields.find(|field| field.name == name),
            At::Nth(name, skip) => fields.filter(|field| field.name == name).nth(skip),
            At::Number(names, number) => fields
                .rfind(|field| names.contains(&field.name) && field.value == Value::Number(number)),
            At::Padded => fields.find(|field| {
                let fixed = NodeKind::SIZES.iter().any(|(_, size)| *size == field.name);
                let bytes = &file[field.span.clone()];
                !fixed && field.name != "flags" && matches!(bytes, [0x80, _, ..])
            }),
        }
    }
}

impl Checker<'_> {
    fn admit(&mut self, code: Code, offset: usize) -> bool {
        self.has_errors |= code.severity() == Severity::Error;
        self.offsets.contains(&offset)
    }

    fn add(&mut self, diagnostic: Diagnostic) {
        if self.admit(diagnostic.code, diagnostic.offset as usize) {
            self.findings.add(diagnostic);
        }
    }

    /// Reports a fault of the record in hand. Only the first of its code is described.
    fn report(&mut self, code: Code, at: At<'_>, message: impl FnOnce() -> String) {
        let (profile, offset) = (self.profile, self.offset);
        if !self.admit(code, offset) {
            return;
        }
        self.findings.add_with(code, offset as u64, |start| {
            let mut diagnostic = start(message());
            if let Some(item) = profile.reader_at(offset).with_fields().next() {
                diagnostic = diagnostic.in_event(item.record.name());
                if let Some(field) = at.find(profile.file, &item.fields) {
                    diagnostic = diagnostic.in_field(field.name).marking_from(
                        0,
                        profile.file,
                        field.span.clone(),
                        field.name,
                    );
                }
            }
            diagnostic
        });
    }
}

/// A node as messages name it: `csd115`.
fn node(kind: NodeKind, id: u64) -> String {
    format!("{}{}", kind.name(), figure(id, |id| id.to_string()))
}
