//! What the sections of a dump share.

use std::io::{self, Write};

use crate::mercury::graph::Graph;
use crate::mercury::profile::Profile;
use crate::mercury::propagate::Sum;
use crate::mercury::record::{Counter, Numbered};

pub(super) struct Dump<'a> {
    pub(super) out: &'a mut dyn Write,
    pub(super) profile: &'a Profile<'a>,
    pub(super) graph: &'a Graph<'a>,
    /// For each PS, whether to print it and its call sites.
    pub(super) shown: Vec<bool>,
}

/// Prints the counters that are not zero.
pub(super) fn counters<const N: usize>(out: &mut dyn Write, sum: Sum<N>) -> io::Result<()> {
    for (counter, value) in sum.counters().filter(|&(_, value)| value != 0) {
        match counter {
            Counter::CallSeqs => writeln!(out, "\tcallseqs:\t{value}")?,
            _ => writeln!(out, "\t{}:\t\t{value}", counter.name())?,
        }
    }
    Ok(())
}
