//! The sections that are computed: cliques, reverse links and propagated measurements.

use std::cmp::Reverse;
use std::io;

use super::super::graph::Cliques;
use super::super::profile::{Row, Table};
use super::super::propagate::{Cost, Measurement, Measurements, Own};
use super::Dump;

impl Dump<'_> {
    pub(super) fn cliques(&mut self, cliques: &Cliques) -> io::Result<()> {
        let profile = self.profile;
        self.heading("MAP FROM PROC DYNAMIC TO CLIQUE")?;
        for pd in profile.pd.rows() {
            writeln!(
                self.out,
                "pd{} is in clique{}",
                profile.pd[pd].id,
                cliques.of[pd].number()
            )?;
        }
        self.next_heading("MAP FROM CLIQUE TO PROC DYNAMICS")?;
        for clique in cliques.rows() {
            write!(self.out, "clique{} members:", clique.number())?;
            self.list(
                "pd",
                cliques.members[clique].iter().map(|&pd| profile.pd[pd].id),
            )?;
        }
        self.next_heading("MAP FROM CLIQUE TO PARENT CSD")?;
        for clique in cliques.rows() {
            write!(self.out, "clique{} parent: ", clique.number())?;
            match cliques.parent[clique] {
                Some(csd) => writeln!(self.out, "csd{}", profile.csd[csd].id)?,
                None => writeln!(self.out, "none")?,
            }
        }
        self.next_heading("MAP FROM CSD TO MAYBE CHILD CLIQUE")?;
        for csd in profile.csd.rows() {
            if let Some(child) = cliques.child(profile, self.graph, csd) {
                writeln!(
                    self.out,
                    "csd{} child: clique{}",
                    profile.csd[csd].id,
                    child.number()
                )?;
            }
        }
        writeln!(self.out)
    }

    pub(super) fn reverse_links(&mut self) -> io::Result<()> {
        let (profile, graph) = (self.profile, self.graph);
        let callee = |csd: Row| profile.procedure(profile.callee(csd)?);

        self.heading("MAP FROM PROC STATIC TO CALLER CSDs")?;
        let callers = profile
            .csd
            .rows()
            .filter_map(|csd| Some((callee(csd)?, Reverse(csd))));
        for callers in sorted(callers).chunk_by(|a, b| a.0 == b.0) {
            write!(self.out, "ps{} callers:", profile.ps[callers[0].0].id)?;
            self.list(
                "csd",
                callers.iter().map(|&(_, Reverse(csd))| profile.csd[csd].id),
            )?;
        }

        self.next_heading("MAP FROM CALL SITE DYNAMICS TO STATICS")?;
        for csd in profile.csd.rows() {
            if let Some(css) = graph.site(profile, csd) {
                writeln!(
                    self.out,
                    "csd{} is at css{}",
                    profile.csd[csd].id, profile.css[css].id
                )?;
            }
        }

        self.next_heading("MAP FROM CALL SITE STATICS TO CALLS")?;
        let calls = profile.csd.rows().filter_map(|csd| {
            Some((
                graph.site(profile, csd)?,
                callee(csd)?,
                Reverse(graph.caller[csd]?.row),
                csd,
            ))
        });
        for calls in sorted(calls).chunk_by(|a, b| a.0 == b.0) {
            let several = calls.iter().any(|call| call.1 != calls[0].1);
            let (what, indent) = if several {
                ("several procedures:\n", "\t")
            } else {
                ("one procedure: ", "")
            };
            write!(self.out, "css{} calls {what}", profile.css[calls[0].0].id)?;
            for calls in calls.chunk_by(|a, b| a.1 == b.1) {
                write!(self.out, "{indent}ps{}:", profile.ps[calls[0].1].id)?;
                self.list("csd", calls.iter().map(|call| profile.csd[call.3].id))?;
            }
        }
        writeln!(self.out)
    }

    pub(super) fn measurements(&mut self, cliques: &Cliques) -> io::Result<()> {
        let profile = self.profile;
        let all = Measurements::new(profile, self.graph, cliques);
        self.measured("PROC DYNAMIC", "pd", &profile.pd, &all.pd)?;
        self.measured("CALL SITE DYNAMIC", "csd", &profile.csd, &all.csd)?;
        self.measured("PROC STATIC", "ps", &profile.ps, &all.ps)?;
        self.measured("CALL SITE STATIC", "css", &profile.css, &all.css)
    }

    fn measured<T>(
        &mut self,
        title: &str,
        prefix: &str,
        table: &Table<T>,
        measurements: &[Measurement],
    ) -> io::Result<()> {
        self.heading(&format!("{title} MEASUREMENTS"))?;
        for (row, &measurement) in table.rows().zip(measurements) {
            if measurement.own != Own::ZERO {
                writeln!(self.out, "{prefix}{} own:", table[row].id)?;
                self.counters(measurement.own)?;
            }
            if measurement.inherited != Cost::ZERO {
                writeln!(self.out, "{prefix}{} inherit:", table[row].id)?;
                self.counters(measurement.inherited)?;
            }
            if measurement != Measurement::ZERO {
                writeln!(self.out)?;
            }
        }
        Ok(())
    }

    fn next_heading(&mut self, title: &str) -> io::Result<()> {
        writeln!(self.out)?;
        self.heading(title)
    }

    /// Ends a line with a list of nodes.
    fn list(&mut self, prefix: &str, mut ids: impl Iterator<Item = u64>) -> io::Result<()> {
        ids.try_for_each(|id| write!(self.out, " {prefix}{id}"))?;
        writeln!(self.out)
    }
}

fn sorted<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.collect();
    items.sort_unstable();
    items
}
