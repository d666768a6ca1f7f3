//! Tests that use the library and the `evlog` command as their users do.

mod architecture;
mod check;
mod conform;
mod crosscheck;
mod examples;
mod explain;
mod family;
mod generate;
mod jsonl;
mod limits;
mod live;
mod mercury;
mod order;
mod pin_ghc;
mod pin_source;
mod probe;
mod real_logs;
mod recovery;
mod reduce;
mod reference;
mod released;
mod repair;
mod show;
mod support;
mod table;
mod unreadable;
