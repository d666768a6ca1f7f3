//! What each writer was seen to do, so that the table can be checked where no GHC is installed.

mod compare;
mod file;
#[cfg(test)]
mod page;
mod seen;
#[cfg(test)]
mod tests;

pub(crate) use self::compare::compare;
#[cfg(test)]
pub(crate) use self::file::render;
pub(crate) use self::file::{builtin, read, record};
#[cfg(feature = "pin-source")]
pub(crate) use self::seen::SeenValue;
pub(crate) use self::seen::{Method, SeenEvent, SeenField, Witness};
