//! Output for people and for CI systems.

pub(crate) mod dump;
pub(crate) mod finding;
pub(crate) mod junit;
pub(crate) mod line;
pub(crate) mod report;
pub(crate) mod show;
