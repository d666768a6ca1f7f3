//! The `evlog` command.

fn main() {}
