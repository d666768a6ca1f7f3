//! Brings a profile into memory.

use std::io::{self, Read};

use super::check::{Verdict, check};
use crate::io::limits;
use crate::report::{Diagnostic, Findings, Severity};
use crate::tools::fault::compression_fault;

/// The bytes of a profile, as far as they could be unpacked.
pub(crate) struct Loaded {
    pub(crate) bytes: Vec<u8>,
    bad_compression: Option<Diagnostic>,
}

impl Loaded {
    pub(crate) fn read(input: impl Read) -> io::Result<Loaded> {
        let mut bytes = Vec::new();
        let result = input
            .take(limits::DEEP_PROFILE as u64 + 1)
            .read_to_end(&mut bytes);
        if bytes.len() > limits::DEEP_PROFILE {
            return Err(io::Error::other(super::too_large()));
        }
        let fault = result
            .err()
            .map(|error| compression_fault(error, bytes.len() as u64));
        Ok(Loaded {
            bad_compression: fault.transpose()?,
            bytes,
        })
    }

    pub(crate) fn check(&self) -> Verdict {
        let mut verdict = check(&self.bytes);
        if let Some(fault) = &self.bad_compression {
            verdict.findings.add(fault.clone());
        }
        verdict
    }

    /// What a command that prints the profile says after it.
    pub(crate) fn errors(&self) -> Findings {
        let mut findings = self.check().findings;
        findings.retain(|finding| finding.first.code.severity() == Severity::Error);
        findings
    }
}
