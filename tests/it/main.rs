//! Tests that use the library and the `evlog` command as their users do.

mod generate;
mod mercury;
mod order;
mod pin_ghc;
mod pin_source;
mod recovery;
mod support;
mod table;
