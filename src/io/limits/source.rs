//! The limits on reading C.

use super::units::MIB;

// pin --source

/// A file that `pin --source` reads.
/// Past it: The file is refused.
pub(crate) const SOURCE_FILE: usize = 8 * MIB;

/// The nesting of a C function's statements and expressions.
/// Past it: The finding `not-understood`.
pub(crate) const SOURCE_NESTING: usize = 100;

/// The definitions that a constant or a type is followed through.
/// Past it: Its value or width counts as unknown.
pub(crate) const SOURCE_DEFINITIONS: usize = 8;

/// The operators and operands in the value of a C variable or constant.
/// Past it: The value counts as unknown.
pub(crate) const SOURCE_EXPRESSION: usize = 1000;

/// The paths through a C function that differ in their mutexes, buffers or results.
/// Past it: The finding `not-understood`.
pub(crate) const SOURCE_PATHS: usize = 256;

/// The statements and expressions that are run in following the C.
/// Past it: The finding `not-understood`.
pub(crate) const SOURCE_STEPS: usize = 4_000_000;
