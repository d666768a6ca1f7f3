//! Errors that a list of known failures can turn into warnings.

/// What stays the same about an error from one run to the next, and its message.
#[derive(Default)]
pub(crate) struct Identity<'a> {
    pub(crate) code: &'a str,
    pub(crate) event: Option<&'a str>,
    pub(crate) field: Option<&'a str>,
    pub(crate) function: Option<&'a str>,
    pub(crate) scenario: Option<&'a str>,
    pub(crate) message: &'a str,
}

pub(crate) trait Waivable {
    /// Makes a warning of each error for which `reason_for` has a reason.
    fn waive(&mut self, reason_for: impl FnMut(Identity<'_>) -> Option<String>);
}
