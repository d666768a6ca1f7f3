//! What the rules share: their running totals, and a way to point at a field.

use std::ops::Range;

use crate::mercury::profile::Profile;
use crate::mercury::record::{NodeKind, Totals};
use crate::mercury::scan::{Field, Value};
use crate::report::{Code, Finding, Findings, Severity};

pub(super) struct Checker<'a> {
    pub(super) profile: &'a Profile<'a>,
    pub(super) findings: Findings,
    /// Findings elsewhere are dropped.
    offsets: Range<usize>,
    pub(super) has_errors: bool,
    /// Where the current record starts.
    pub(super) offset: usize,
    /// For each call site, whether an owner has listed it so far.
    listed_css: Vec<bool>,
    listed_csd: Vec<bool>,
    /// How many nodes have a bad or duplicate id. Each explains one that seems to be missing.
    pub(super) misnumbered: u64,
    pub(super) totals: Totals,
}

/// Which field of the current record to point at.
#[derive(Clone, Copy)]
pub(super) enum At<'a> {
    /// The first field of this name.
    Field(&'a str),
    /// One of several fields of this name, counted from 0.
    Nth(&'a str, usize),
    /// The last field that has one of these names and this value.
    Number(&'a [&'a str], u64),
    /// The first variable-length number that has leading zeros.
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
            At::Padded => fields.find(|field| field.is_varint && file[field.span.start] == 0x80),
        }
    }
}

impl<'a> Checker<'a> {
    pub(super) fn new(profile: &'a Profile<'a>, offsets: Range<usize>) -> Self {
        Checker {
            profile,
            findings: Findings::default(),
            offsets,
            has_errors: false,
            offset: 0,
            listed_css: vec![false; profile.css.len()],
            listed_csd: vec![false; profile.csd.len()],
            misnumbered: 0,
            totals: Totals::default(),
        }
    }

    /// For each CSS, or each CSD, whether an owner has listed it so far.
    pub(super) fn listed(&mut self, kind: NodeKind) -> &mut Vec<bool> {
        match kind {
            NodeKind::Css => &mut self.listed_css,
            _ => &mut self.listed_csd,
        }
    }

    /// Notes whether a fault is an error, and returns whether to report it.
    fn is_wanted(&mut self, code: Code, offset: usize) -> bool {
        self.has_errors |= code.severity() == Severity::Error;
        self.offsets.contains(&offset)
    }

    pub(super) fn add(&mut self, finding: Finding) {
        if self.is_wanted(finding.code, finding.offset as usize) {
            self.findings.add(finding);
        }
    }

    /// Reports a fault of the current record. `message` is called only for the first of its code.
    pub(super) fn report(&mut self, code: Code, at: At<'_>, message: impl FnOnce() -> String) {
        let (profile, offset) = (self.profile, self.offset);
        if !self.is_wanted(code, offset) {
            return;
        }
        self.findings.add_with(code, offset as u64, |start| {
            let Some(item) = profile.reader_at(offset).with_fields().next() else {
                return start(message());
            };
            let fault = start(message()).in_event(item.record.name());
            let Some(Field { name, span, .. }) = at.find(profile.file, &item.fields) else {
                return fault;
            };
            let fault = fault.in_field(name);
            fault.marking_from(0, profile.file, span.clone(), *name)
        });
    }
}
