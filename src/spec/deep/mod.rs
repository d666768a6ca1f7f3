//! The format as Mercury's C source states it, with an encoder that works from that alone.
//!
//! The facts are in `conformance/mercury-deep/table.toml`. Nothing here may import the codec,
//! which is compared with them. Records are JSON objects, as `evlog decode` prints them.

mod encode;
mod sentinels;
pub(crate) mod show;
mod table;

pub(crate) use self::table::{Dialect, Layout, Table};
