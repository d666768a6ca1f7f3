//! The sections that are computed: cliques, reverse links and propagated measurements.

use std::cmp::Reverse;
use std::io::{self, Write};

use super::dump::{Dump, counters};
use crate::mercury::cliques::Cliques;
use crate::mercury::profile::{Row, Table};
use crate::mercury::propagate::{Cost, Measurement, Measurements, Own};

impl Dump<'_> {
    pub(super) fn cliques(&mut self, cliques: &Cliques) -> io::Result<()> {
        let (out, profile) = (&mut *self.out, self.profile);
        let (pds, csds) = (&profile.pd, &profile.csd);
        writeln!(out, "SECTION MAP FROM PROC DYNAMIC TO CLIQUE:\n")?;
        for pd in pds.rows() {
            writeln!(out, "pd{} is in clique{}", pds[pd].id, cliques.of[pd])?;
        }
        writeln!(out, "\nSECTION MAP FROM CLIQUE TO PROC DYNAMICS:\n")?;
        for clique in cliques.rows() {
            write!(out, "clique{clique} members:")?;
            let members = cliques.members[clique].iter();
            list(out, "pd", members.map(|&pd| pds[pd].id))?;
        }
        writeln!(out, "\nSECTION MAP FROM CLIQUE TO PARENT CSD:\n")?;
        for clique in cliques.rows() {
            match cliques.parent[clique] {
                Some(csd) => writeln!(out, "clique{clique} parent: csd{}", csds[csd].id)?,
                None => writeln!(out, "clique{clique} parent: none")?,
            }
        }
        writeln!(out, "\nSECTION MAP FROM CSD TO MAYBE CHILD CLIQUE:\n")?;
        for csd in csds.rows() {
            if let Some(child) = cliques.child(self.graph, csd) {
                writeln!(out, "csd{} child: clique{child}", csds[csd].id)?;
            }
        }
        writeln!(out)
    }

    pub(super) fn reverse_links(&mut self) -> io::Result<()> {
        let (out, profile, graph) = (&mut *self.out, self.profile, self.graph);
        let (csds, sites) = (&profile.csd, &profile.css);
        let callee = |csd: Row| profile.ps_of(profile.callee(csd)?);

        writeln!(out, "SECTION MAP FROM PROC STATIC TO CALLER CSDs:\n")?;
        let by_callee = |csd| Some((callee(csd)?, Reverse(csd)));
        for calls in sorted(csds.rows().filter_map(by_callee)).chunk_by(|a, b| a.0 == b.0) {
            write!(out, "ps{} callers:", profile.ps[calls[0].0].id)?;
            let ids = calls.iter().map(|&(_, Reverse(csd))| csds[csd].id);
            list(out, "csd", ids)?;
        }

        writeln!(out, "\nSECTION MAP FROM CALL SITE DYNAMICS TO STATICS:\n")?;
        for csd in csds.rows() {
            if let Some(css) = graph.site(csd) {
                writeln!(out, "csd{} is at css{}", csds[csd].id, sites[css].id)?;
            }
        }

        writeln!(out, "\nSECTION MAP FROM CALL SITE STATICS TO CALLS:\n")?;
        let by_site = |csd: Row| {
            let caller = Reverse(graph.caller[csd]?.row);
            Some((graph.site(csd)?, callee(csd)?, caller, csd))
        };
        for calls in sorted(csds.rows().filter_map(by_site)).chunk_by(|a, b| a.0 == b.0) {
            let (what, indent) = match calls.iter().any(|call| call.1 != calls[0].1) {
                true => ("several procedures:\n", "\t"),
                false => ("one procedure: ", ""),
            };
            write!(out, "css{} calls {what}", sites[calls[0].0].id)?;
            for calls in calls.chunk_by(|a, b| a.1 == b.1) {
                write!(out, "{indent}ps{}:", profile.ps[calls[0].1].id)?;
                list(out, "csd", calls.iter().map(|call| csds[call.3].id))?;
            }
        }
        writeln!(out)
    }

    pub(super) fn measurements(&mut self, cliques: &Cliques) -> io::Result<()> {
        let (out, profile) = (&mut *self.out, self.profile);
        let all = Measurements::new(self.graph, cliques);
        measured(out, "PROC DYNAMIC", "pd", &profile.pd, &all.pd)?;
        measured(out, "CALL SITE DYNAMIC", "csd", &profile.csd, &all.csd)?;
        measured(out, "PROC STATIC", "ps", &profile.ps, &all.ps)?;
        measured(out, "CALL SITE STATIC", "css", &profile.css, &all.css)
    }
}

fn measured(
    out: &mut dyn Write,
    title: &str,
    prefix: &str,
    table: &Table,
    measurements: &[Measurement],
) -> io::Result<()> {
    writeln!(out, "SECTION {title} MEASUREMENTS:\n")?;
    for (row, &measurement) in table.rows().zip(measurements) {
        if measurement.own != Own::ZERO {
            writeln!(out, "{prefix}{} own:", table[row].id)?;
            counters(out, measurement.own)?;
        }
        if measurement.inherited != Cost::ZERO {
            writeln!(out, "{prefix}{} inherit:", table[row].id)?;
            counters(out, measurement.inherited)?;
        }
        if measurement != Measurement::ZERO {
            writeln!(out)?;
        }
    }
    Ok(())
}

/// Ends a line with a list of nodes.
fn list(out: &mut dyn Write, prefix: &str, mut ids: impl Iterator<Item = u64>) -> io::Result<()> {
    ids.try_for_each(|id| write!(out, " {prefix}{id}"))?;
    writeln!(out)
}

fn sorted<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.collect();
    items.sort_unstable();
    items
}
