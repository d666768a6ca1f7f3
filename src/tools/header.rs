//! The header of a writer that the table knows.

use crate::codec::dialect::VARIABLE;
use crate::codec::frame::{Declaration, Header};
use crate::spec::table::{Table, Writer};

impl Header {
    /// The header that a runtime such as `ghc-9.6.6` or `mercury` writes, or `None` if there is no
    /// such writer. With it, a [`Writer`](crate::Writer) takes every event that the runtime has.
    ///
    /// ```
    /// let header = ghc_evlog::Header::of_writer("ghc-9.6.6").unwrap();
    /// assert_eq!(header.declarations[0].description, b"Create thread");
    /// ```
    pub fn of_writer(name: &str) -> Option<Header> {
        header_of(name.parse().ok()?).ok()
    }
}

/// Fails, with a message for the user, if `writer` is older than the format.
pub(crate) fn header_of(writer: Writer) -> Result<Header, String> {
    let table = Table::current();
    table.check_writer(writer)?;
    let layouts = table.layouts_of(writer).into_iter();
    let declarations = layouts.map(|layout| Declaration {
        tag: layout.tag,
        size: Some(layout.declared_size.to_wire()).filter(|&size| size != VARIABLE),
        description: layout.description.into(),
        extension: layout.extra_info.into(),
    });
    Ok(Header::new(declarations.collect()))
}
