//! Says whether an implementation's answer to a vector is right and, if not, where it first errs.

#![expect(
    clippy::result_large_err,
    reason = "a failure is made once for a whole log, and goes into the report as it is"
)]

mod deep;
mod events;
mod json;
mod written;

use super::failure::{Cause, Failure};
use crate::spec::vector::{Role, Validity, Vector};

/// What an implementation printed, if it ended with status 0 or 1.
#[derive(Clone)]
pub(super) struct Answer {
    pub(super) accepted: bool,
    pub(super) output: Vec<u8>,
}

/// With `exact`, an encoder or a rewriter must write the vector's very bytes. Without it, any sound
/// log with the same events will do.
pub(super) fn judge(
    vector: &Vector,
    role: Role,
    answer: &Answer,
    exact: bool,
) -> Result<(), Failure> {
    let Answer { accepted, output } = answer;
    let is_unchanged = role != Role::Decoder && vector.bytes.as_ref() == Some(output);
    match (vector.validity, accepted) {
        (Validity::Valid, false) => Err(Failure::new(Cause::RejectsValid, "rejects valid input")),
        (Validity::Invalid | Validity::Either, false) => Ok(()),
        // A lossless rewriter passes damage on as it is.
        _ if is_unchanged => Ok(()),
        (Validity::Invalid, true) => {
            let message = match role {
                Role::Rewriter => "neither rejects invalid input nor gives it back unchanged",
                _ => "accepts invalid input",
            };
            Err(Failure::new(Cause::AcceptsInvalid, message))
        }
        _ if vector.is_deep() => deep::judge(vector, role, output),
        _ if role == Role::Decoder => events::compare(&vector.events, &events::parse(output)?),
        _ => written::judge(vector, output, exact || vector.exact),
    }
}
