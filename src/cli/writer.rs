//! The value of `--writer`.

use crate::spec::table::{Table, Writer, WriterSet};
use crate::suite::formats;
use crate::tools::format::{Eventlog, Format};

/// Reads the name of one writer of eventlogs. Refuses one like `ghc-9.6`, whose releases may differ.
pub(super) fn one_writer(name: &str) -> Result<Writer, String> {
    let (writer, known) = (name.parse()?, Table::builtin().writers());
    let series = WriterSet::try_from(name.to_owned())?;
    let is_release = |w: &Writer| w.family() == Writer::family(writer) && !w.is_snapshot();
    let last = known
        .iter()
        .rfind(|&w| is_release(w) && series.contains(*w));
    match last {
        Some(last) if name.matches('.').count() == 1 && !known.contains(&writer) => Err(format!(
            "this is a series of releases; name one, such as {last}"
        )),
        _ => Ok(writer),
    }
}

/// Checks the name of a writer of any format.
pub(super) fn any_writer(name: &str) -> Result<String, String> {
    if format_of(name).name() == Eventlog.name() {
        let others = "for a deep profile, mercury-deep-8 or mercury-deep-9";
        one_writer(name).map_err(|error| format!("{error}; {others}"))?;
    }
    Ok(name.into())
}

/// The format that `writer` writes, or the eventlog if no format knows the name.
pub(super) fn format_of(writer: &str) -> &'static dyn Format {
    formats::find(|format| format.has_writer(writer)).unwrap_or(&Eventlog)
}
