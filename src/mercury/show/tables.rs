//! The sections that show what is in the file.

use std::collections::HashMap;
use std::io::{self, Write};

use super::dump::{Dump, counters};
use super::names;
use crate::io::escape::{Escaped, Quoted};
use crate::mercury::propagate::Own;
use crate::mercury::record::{CallKind, Coverage, CoveragePoint, NodeKind, Numbered, PointType};

impl Dump<'_> {
    pub(super) fn statistics(&mut self) -> io::Result<()> {
        let (out, header) = (&mut *self.out, &self.profile.header);
        writeln!(out, "SECTION PROFILING STATS:\n")?;
        writeln!(out, "\tversion = {}", header.version.number())?;
        writeln!(out, "\tprogram_name = {}", Escaped(&header.program_name))?;
        for (kind, name) in NodeKind::SIZES {
            writeln!(out, "\t{name:7} = {}", header.size(kind))?;
        }
        writeln!(out, "\tticks_per_sec = {}", header.ticks_per_sec)?;
        writeln!(out, "\tinstrument_quanta = {}", header.instrument_quanta)?;
        writeln!(out, "\tuser_quanta = {}", header.user_quanta)?;
        writeln!(out, "\tnum_callseqs = {}", header.num_call_seqs)?;
        writeln!(out, "\tword_size   = {}", header.flags.word_size())?;
        match header.flags.canonical() {
            0 => writeln!(out, "\tcanonical = no")?,
            1 => writeln!(out, "\tcanonical = yes")?,
            unknown => writeln!(out, "\tcanonical = {unknown}")?,
        }
        writeln!(out, "\tcompression = none")?;
        let coverage = match self.profile.header.layout().coverage {
            Coverage::None => "no",
            coverage => coverage.name(),
        };
        writeln!(out, "\tcoverage_data_type = {coverage}_coverage_data\n")?;
        writeln!(out, "INITIAL ROOT:\n\tinitial root = {}\n", header.root_pd)
    }

    pub(super) fn call_site_dynamics(&mut self) -> io::Result<()> {
        let (out, profile) = (&mut *self.out, self.profile);
        writeln!(out, "SECTION CALL SITE DYNAMICS:\n")?;
        for row in profile.csd.rows() {
            let csd = profile.decode_csd(row);
            writeln!(out, "csd{}:", csd.id)?;
            match self.graph.caller[row] {
                Some(pd) => writeln!(out, "\tcsd_caller = pd{}", profile.pd[pd.row].id)?,
                None => writeln!(out, "\tcsd_caller = none")?,
            }
            writeln!(out, "\tcsd_callee = pd{}", csd.callee_pd)?;
            counters(out, Own::of(&csd.own))?;
            writeln!(out)?;
        }
        Ok(())
    }

    pub(super) fn proc_dynamics(&mut self) -> io::Result<()> {
        let (out, profile) = (&mut *self.out, self.profile);
        writeln!(out, "SECTION PROC DYNAMICS:\n")?;
        let mut procedures = HashMap::new();
        for row in profile.pd.rows() {
            let pd = profile.decode_pd(row);
            let (name, points) = &*procedures.entry(pd.ps).or_insert_with(|| {
                match profile.ps_of(row).map(|ps| profile.decode_ps(ps)) {
                    Some(ps) => (names::refined(&ps.label), ps.coverage_points),
                    None => ("UNKNOWN_PS".into(), Vec::new()),
                }
            });
            writeln!(out, "pd{}:\n\tpd_proc_static = {} ({name})", pd.id, pd.ps)?;
            for (index, slot) in pd.slots.iter().enumerate() {
                let (kind, csds) = match slot.kind {
                    CallKind::Normal => ("normal", &[slot.csd][..]),
                    _ => ("multi", &slot.csds[..]),
                };
                let csds: Vec<_> = csds.iter().map(|csd| format!("csd{csd}")).collect();
                writeln!(out, "\tpd_site[{index}] = {kind}({})", csds.join(", "))?;
            }
            if profile.header.layout().coverage == Coverage::Dynamic {
                writeln!(out, "Coverage points:")?;
            }
            for (index, &count) in pd.coverage_counts.iter().enumerate() {
                coverage_point(out, index, points.get(index), Some(count))?;
            }
            writeln!(out)?;
        }
        Ok(())
    }

    pub(super) fn call_site_statics(&mut self, restrict: bool) -> io::Result<()> {
        let (out, profile) = (&mut *self.out, self.profile);
        writeln!(out, "SECTION CALL SITE STATICS:\n")?;
        let mut files = HashMap::new();
        for row in profile.css.rows() {
            let owner = self.graph.container[row];
            if !owner.map_or(!restrict, |owner| self.shown[owner.row]) {
                continue;
            }
            let css = profile.decode_css(row);
            writeln!(out, "css{}:", css.id)?;
            match owner {
                Some(owner) => {
                    writeln!(out, "\tcss_container\t= ps{}", profile.ps[owner.row].id)?;
                    writeln!(out, "\tcss_slot_num\t= <{}>", owner.slot)?;
                }
                None => writeln!(out, "\tcss_container\t= none")?,
            }
            writeln!(out, "\tcss_file_name\t= <{}>", Escaped(&css.file))?;
            writeln!(out, "\tcss_line_num\t= <{}>", css.line)?;
            writeln!(out, "\tcss_goal_path\t= <{}>", Escaped(&css.goal_path))?;
            write!(out, "\tcss_kind\t= ")?;
            let (callee, subst) = (css.callee_ps, Quoted(&css.type_subst));
            match css.kind {
                CallKind::Normal => writeln!(out, "normal_call({callee}, {subst})")?,
                CallKind::Callback => writeln!(out, "callback")?,
                kind => writeln!(out, "{}_call", kind.name())?,
            }
            if let Some(ps) = owner.map(|owner| owner.row) {
                let file = match &*css.file {
                    b"" => &**files
                        .entry(ps)
                        .or_insert_with(|| profile.decode_ps(ps).file),
                    file => file,
                };
                writeln!(out, "\tlocation\t= {}:{}", Escaped(file), css.line)?;
            }
            writeln!(out)?;
        }
        Ok(())
    }

    pub(super) fn proc_statics(&mut self) -> io::Result<()> {
        let (out, profile) = (&mut *self.out, self.profile);
        writeln!(out, "SECTION PROC STATICS:\n")?;
        for row in profile.ps.rows().filter(|&row| self.shown[row]) {
            let ps = profile.decode_ps(row);
            let (short, module) = (names::short(&ps.label), Escaped(&ps.label.module));
            let (refined, raw) = (names::refined(&ps.label), names::raw(&ps.label));
            writeln!(out, "ps{}:\n\tps_id\t\t= {short}", ps.id)?;
            writeln!(out, "\tps_decl_module\t= {module}")?;
            if refined != format!("{module}.{short}") {
                writeln!(out, "\tps_q_refined_id\t= {refined}")?;
            }
            if raw != refined {
                writeln!(out, "\tps_raw_id\t= {raw}")?;
            }
            writeln!(out, "\tlocation\t= {}:{}", Escaped(&ps.file), ps.line)?;
            if ps.in_interface != 0 {
                writeln!(out, "\tin_interface")?;
            }
            let not = if self.graph.zeroed[row] { "" } else { "not_" };
            writeln!(out, "\t{not}zeroed")?;
            for (index, css) in ps.sites.iter().enumerate() {
                writeln!(out, "\tps_site[{index}]: css{css}")?;
            }
            let has_counts = profile.header.layout().coverage == Coverage::Static;
            if !has_counts {
                writeln!(out, "\tCoverage counts not present in proc static")?;
            }
            for (index, point) in ps.coverage_points.iter().enumerate() {
                coverage_point(out, index, Some(point), has_counts.then_some(point.count))?;
            }
            writeln!(out)?;
        }
        writeln!(out)
    }
}

fn coverage_point(
    out: &mut dyn Write,
    index: usize,
    point: Option<&CoveragePoint<'_>>,
    count: Option<u64>,
) -> io::Result<()> {
    write!(out, "\tcoverage_point[{index}]: ")?;
    match point {
        Some(point) => {
            match PointType::from_number(point.point_type) {
                Some(known) => write!(out, "cp_type_{}", known.name())?,
                None => write!(out, "cp_type_{}", point.point_type)?,
            }
            write!(out, ", {}", Escaped(&point.goal_path))?;
        }
        None => write!(out, "unknown")?,
    }
    match count {
        Some(count) => writeln!(out, ": {count}"),
        None => writeln!(out),
    }
}
