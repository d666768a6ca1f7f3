//! Output for people and for CI systems.

pub(crate) mod finding;
pub(crate) mod junit;
pub(crate) mod style;
