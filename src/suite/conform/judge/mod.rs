//! Says whether an implementation's answer to a vector is right and, if not, all that is wrong.

#![expect(
    clippy::result_large_err,
    reason = "a failure is made once for a whole log, and goes into the report as it is"
)]

mod deep;
mod events;
mod json;
mod written;

use super::failure::{Failure, Symptom};
use crate::spec::vector::{Role, Validity, Vector};

/// What an implementation printed, if it ended with status 0 or 1.
#[derive(Clone)]
pub(super) struct Answer {
    pub(super) accepted: bool,
    pub(super) output: Vec<u8>,
}

/// With `exact`, an encoder or a rewriter must write the vector's very bytes. Without it, any sound
/// log with the same events will do.
pub(super) fn judge(vector: &Vector, role: Role, answer: &Answer, exact: bool) -> Vec<Failure> {
    let Answer { accepted, output } = answer;
    let is_unchanged = role != Role::Decoder && vector.bytes.as_ref() == Some(output);
    match (vector.validity, accepted) {
        (Validity::Valid, false) => {
            vec![Failure::new(Symptom::RejectsValid, "rejects valid input")]
        }
        (Validity::Invalid | Validity::Either, false) => Vec::new(),
        // A lossless rewriter passes damage on as it is, and a consumer may make the best of it.
        _ if is_unchanged || role == Role::Consumer => Vec::new(),
        (Validity::Invalid, true) => {
            let message = match role {
                Role::Rewriter => "neither rejects invalid input nor gives it back unchanged",
                _ => "accepts invalid input",
            };
            vec![Failure::new(Symptom::AcceptsInvalid, message)]
        }
        _ if vector.is_deep() => Vec::from_iter(deep::judge(vector, role, output).err()),
        _ if role == Role::Decoder => match events::parse(output) {
            Ok(lines) => events::compare(&vector.events, lines),
            Err(failure) => vec![failure],
        },
        _ => written::judge(vector, output, exact || vector.exact),
    }
}
