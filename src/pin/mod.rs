//! `evlog pin`: compares the conformance table with the real writer.
//!
//! `source` reads GHC's C, `runtime` calls the functions of an installed GHC, and `witness` keeps
//! what they saw. It imports `io`, `report` and `spec`. It must not import `codec`, because the
//! table is there to test the codec.

mod discrepancy;
mod excess;
mod report;
pub(crate) mod runtime;
#[cfg(feature = "pin-source")]
pub(crate) mod source;
mod text;
pub(crate) mod witness;

use self::discrepancy::Problem;
use self::report::PinReport;
