//! The oracles of the commands.

mod crosscheck;
mod repair;
mod secret;
mod secret_log;
#[cfg(test)]
mod short_cuts;
mod support;
pub(super) mod text_form;

use super::support::hex_dump;
use super::target::{Outcome, Target};
use crate::mercury::oracle as deep;

pub(super) const TARGETS: &[Target] = &[
    text_form::TARGET,
    repair::TARGET,
    secret::TARGET,
    crosscheck::TARGET,
    Target {
        name: "deep_length",
        max_len: 1024,
        check: |choices| {
            deep::one_fault(choices);
            Outcome::Judged
        },
        describe: deep::describe_fault,
    },
    Target {
        name: "deep_decode",
        max_len: 4096,
        check: |input| {
            deep::any_bytes(&deep::encoded(input).unwrap_or_else(|| input.into()));
            Outcome::Judged
        },
        describe: hex_dump,
    },
];
