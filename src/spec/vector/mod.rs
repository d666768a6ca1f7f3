//! Test vectors: small logs, each with the events that a reader must find in it.
//!
//! Both come from the table or from `conformance/vectors/`. Nothing here may import the codec,
//! because the vectors test it.

mod build;
pub(crate) mod deep;
mod derived;
mod generated;
mod real;
pub(crate) mod sample;
mod script;
mod stream;
mod types;
pub(crate) mod written;

pub(crate) use self::types::{Expected, ExpectedField, Role, Validity, Vector};
use crate::spec::table::Table;

/// Every vector but those of the reported faults and of deep profiles.
pub(crate) fn suite(table: &Table) -> anyhow::Result<Vec<Vector>> {
    for row in table.rows() {
        anyhow::ensure!(
            !table.writers_in(&row.writers).is_empty(),
            "{} is for {}, which includes no writer that the table names, so no vector would test it",
            row.name,
            row.writers
        );
    }
    let mut vectors = derived::all(table)?;
    vectors.extend(written::all()?);
    vectors.extend(stream::all(table)?);
    vectors.extend(real::all()?);
    Ok(vectors)
}
