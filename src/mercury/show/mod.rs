//! Prints a profile in the sections, and with the field names, of Mercury's own dump.

mod derived;
mod dump;
mod names;
mod tables;

use std::cell::LazyCell;
use std::io::{self, Write};

use clap::builder::PossibleValue;

use self::dump::Dump;
use super::cliques::Cliques;
use super::graph::Graph;
use super::profile::Profile;

/// The values of `--section`, which are those of `mdprof_dump -D`.
pub(crate) fn section_names() -> [PossibleValue; 9] {
    let sections = [
        ("stats", "The header's statistics and the root"),
        ("csd", "Call site dynamics"),
        ("pd", "Proc dynamics"),
        ("css", "Call site statics"),
        ("ps", "Proc statics"),
        ("clique", "Cliques of mutually recursive proc dynamics"),
        ("rev", "The calls of each procedure and call site"),
        ("prop", "Own and inherited measurements"),
        ("all", "All of these"),
    ];
    sections.map(|(name, help)| PossibleValue::new(name).help(help))
}

/// Prints the nodes that can be decoded, in the named `sections` or else in all of them.
/// `restrict` leaves out the procedures that never ran, and their call sites.
pub(super) fn show(
    file: &[u8],
    sections: &[String],
    restrict: bool,
    out: &mut dyn Write,
) -> io::Result<()> {
    let Ok(profile) = &Profile::read(file) else {
        return Ok(());
    };
    let graph = &Graph::new(profile);
    let cliques = LazyCell::new(|| Cliques::new(graph));
    let mut shown = vec![!restrict; profile.ps.len()];
    for ps in profile.pd.rows().filter_map(|pd| profile.ps_of(pd)) {
        shown[ps] = true;
    }
    let mut dump = Dump {
        out,
        profile,
        graph,
        shown,
    };
    for section in section_names() {
        let name = section.get_name();
        match name {
            _ if !sections.is_empty() && sections.iter().all(|it| it != name && it != "all") => {}
            "stats" => dump.statistics()?,
            "csd" => dump.call_site_dynamics()?,
            "pd" => dump.proc_dynamics()?,
            "css" => dump.call_site_statics(restrict)?,
            "ps" => dump.proc_statics()?,
            "clique" => dump.cliques(&cliques)?,
            "rev" => dump.reverse_links()?,
            "prop" => dump.measurements(&cliques)?,
            _ => {}
        }
    }
    Ok(())
}
