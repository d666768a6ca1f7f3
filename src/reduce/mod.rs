//! Makes a log fit for a bug report: small, and with nothing private in it.

mod mask;
pub(crate) mod redact;
