//! Makes a log fit for a bug report: small, and with nothing private in it.

pub(crate) mod command;
mod outline;
pub(crate) mod redact;
pub(crate) mod shrink;
