//! Sets the bytes of a file beside what they mean, and beside the C that wrote them.
//!
//! `dump` and `window` serve every format. The rest is for eventlogs.

mod dump;
mod log;
mod sections;
mod window;
mod writer;

pub(crate) use self::dump::{Explanation, Row, Section};
pub(crate) use self::log::explain;
pub(crate) use self::window::{Focus, Window};
