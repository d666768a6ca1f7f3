//! Prints a profile in the sections, and with the field names, of Mercury's own dump.

mod derived;
mod names;
mod tables;

use std::io::{self, Write};

use clap::ValueEnum;

use super::graph::{Cliques, Graph};
use super::profile::Profile;
use super::propagate::Sum;
use super::record::{Counter, Numbered};

/// A part of the dump, named as `mdprof_dump -D` names it. They are printed in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(crate) enum Section {
    /// The header's statistics and the root
    Stats,
    /// Call site dynamics
    Csd,
    /// Proc dynamics
    Pd,
    /// Call site statics
    Css,
    /// Proc statics
    Ps,
    /// Cliques of mutually recursive proc dynamics
    Clique,
    /// Reverse links, from procedures and call sites to calls
    Rev,
    /// Own and inherited measurements
    Prop,
    /// All of these
    All,
}

/// What to print.
#[derive(Clone, Copy, Default)]
pub(crate) struct Selection<'a> {
    /// All sections, if empty.
    pub(crate) sections: &'a [Section],
    /// Leaves out the procedures that never ran, and their call sites.
    pub(crate) restrict: bool,
}

impl Selection<'_> {
    fn has(self, section: Section) -> bool {
        let mut chosen = self.sections.iter();
        self.sections.is_empty() || chosen.any(|&one| one == section || one == Section::All)
    }
}

/// Prints the nodes that can be decoded, whatever is wrong with them. Without a header there are none.
pub(crate) fn show(out: &mut dyn Write, file: &[u8], selection: Selection<'_>) -> io::Result<()> {
    let Ok(profile) = &Profile::read(file) else {
        return Ok(());
    };
    let graph = Graph::new(profile);
    let cliques = std::cell::LazyCell::new(|| Cliques::new(profile, &graph));
    let mut shown = vec![!selection.restrict; profile.ps.len()];
    for ps in profile.pd.rows().filter_map(|pd| profile.procedure(pd)) {
        shown[ps] = true;
    }
    let mut dump = Dump {
        out,
        profile,
        graph: &graph,
        shown,
    };
    for &section in Section::value_variants() {
        match section {
            _ if !selection.has(section) => {}
            Section::Stats => dump.statistics()?,
            Section::Csd => dump.call_site_dynamics()?,
            Section::Pd => dump.proc_dynamics()?,
            Section::Css => dump.call_site_statics(selection.restrict)?,
            Section::Ps => dump.proc_statics()?,
            Section::Clique => dump.cliques(&cliques)?,
            Section::Rev => dump.reverse_links()?,
            Section::Prop => dump.measurements(&cliques)?,
            Section::All => {}
        }
    }
    Ok(())
}

struct Dump<'a> {
    out: &'a mut dyn Write,
    profile: &'a Profile<'a>,
    graph: &'a Graph,
    /// For each PS, whether to print it and its call sites.
    shown: Vec<bool>,
}

impl Dump<'_> {
    fn heading(&mut self, title: &str) -> io::Result<()> {
        writeln!(self.out, "SECTION {title}:\n")
    }

    /// Prints the counters that are not zero.
    fn counters<const N: usize>(&mut self, sum: Sum<N>) -> io::Result<()> {
        for (counter, value) in sum.counters().filter(|&(_, value)| value != 0) {
            match counter {
                Counter::CallSeqs => writeln!(self.out, "\tcallseqs:\t{value}")?,
                _ => writeln!(self.out, "\t{}:\t\t{value}", counter.name())?,
            }
        }
        Ok(())
    }
}
