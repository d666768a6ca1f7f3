//! The rules for ids, and for what a node says about another.

use super::checker::{At, Checker};
use crate::io::words::{counted, grouped};
use crate::mercury::profile::Row;
use crate::mercury::record::{CallKind, Coverage, NodeKind, Numbered, Pd, Record, Slot};
use crate::mercury::words::{node, unless_private};
use crate::report::Code;

impl Checker<'_> {
    pub(super) fn references(&mut self, record: &Record<'_>) {
        if let Some((kind, id)) = record.node()
            && !self.own_id(kind, id)
        {
            return;
        }
        match record {
            Record::Header(header) => self.reference(&["root_pd"], NodeKind::Pd, header.root_pd),
            Record::Css(css) if css.kind == CallKind::Normal => {
                self.reference(&["callee_ps"], NodeKind::Ps, css.callee_ps);
            }
            Record::Csd(csd) => self.reference(&["callee_pd"], NodeKind::Pd, csd.callee_pd),
            Record::Ps(ps) => {
                for &css in &ps.sites {
                    self.owned(&["sites"], NodeKind::Css, css);
                }
            }
            Record::Pd(pd) => {
                self.reference(&["ps"], NodeKind::Ps, pd.ps);
                for &csd in pd.slots.iter().flat_map(Slot::calls) {
                    self.owned(&["csd", "csds"], NodeKind::Csd, csd);
                }
                if let Some(ps) = self.profile.ps.find(pd.ps) {
                    self.compare_with_procedure(pd, ps);
                }
            }
            Record::Css(_) | Record::End | Record::Undecodable(_) => {}
        }
    }

    /// Checks a node's own id, and returns whether it is the first node with that id.
    fn own_id(&mut self, kind: NodeKind, id: u64) -> bool {
        let fits = self.in_range(Code::DEEP_BAD_ID, At::Field("id"), kind, id, "defined");
        let table = self.profile.table(kind);
        let first = (table.find(id)).map_or(self.offset, |row| table[row].offset as usize);
        if first != self.offset {
            let message = || format!("{} was already defined at offset {first}", node(kind, id));
            self.report(Code::DEEP_DUPLICATE_ID, At::Field("id"), message);
        }
        self.misnumbered += u64::from(!fits || first != self.offset);
        first == self.offset
    }

    /// Checks that `id` lies within its table, unless the header lacks the tables' sizes.
    fn in_range(&mut self, code: Code, at: At<'_>, kind: NodeKind, id: u64, verb: &str) -> bool {
        let max = self.profile.header.size(kind);
        let fits = (1..=max).contains(&id) || self.profile.header.is_unfinished();
        if !fits {
            self.report(code, at, || {
                let (node, max) = (node(kind, id), unless_private(max, grouped));
                format!("{node} is {verb}, but its table runs from 1 to {max}")
            });
        }
        fits
    }

    fn reference(&mut self, fields: &[&str], kind: NodeKind, id: u64) {
        let at = At::Number(fields, id);
        self.in_range(Code::DEEP_BAD_REFERENCE, at, kind, id, "referred to");
    }

    /// Checks an owner's reference to its call site, which no other may list.
    fn owned(&mut self, fields: &[&str], kind: NodeKind, id: u64) {
        self.reference(fields, kind, id);
        if let Some(row) = self.profile.table(kind).find(id)
            && std::mem::replace(&mut self.listed(kind)[row], true)
        {
            let message = || format!("{} is listed a second time", node(kind, id));
            self.report(Code::DEEP_SEVERAL_OWNERS, At::Number(fields, id), message);
        }
    }

    fn compare_with_procedure(&mut self, pd: &Pd, ps: Row) {
        let (profile, procedure) = (self.profile, self.profile.procedure(ps));
        let disagree = |found: String, expected: String| {
            let (pd, ps) = (node(NodeKind::Pd, pd.id), node(NodeKind::Ps, pd.ps));
            format!("{pd} has {found}, but its procedure {ps} has {expected}")
        };
        let counts = pd.coverage_counts.len();
        let points = procedure.coverage_points;
        if profile.header.layout().coverage == Coverage::Dynamic && counts != points {
            let at = At::Field("coverage_counts");
            self.report(Code::DEEP_COVERAGE_MISMATCH, at, || {
                let found = counted(counts, "coverage count");
                disagree(found, counted(points, "coverage point"))
            });
        }
        let (slots, sites) = (&pd.slots, &procedure.sites);
        if slots.len() != sites.len() {
            return self.report(Code::DEEP_SLOT_MISMATCH, At::Field("slots"), || {
                let found = counted(slots.len(), "slot");
                disagree(found, counted(sites.len(), "call site"))
            });
        }
        for (index, (slot, &css)) in slots.iter().zip(sites).enumerate() {
            let Some(site) = profile.css.find(css).map(|row| &profile.css[row]) else {
                continue;
            };
            if slot.kind != site.call_kind {
                self.report(Code::DEEP_SLOT_MISMATCH, At::Nth("kind", index), || {
                    let (kind, css) = (site.call_kind.name(), node(NodeKind::Css, css));
                    let found = format!("a {} call in slot {index}", slot.kind.name());
                    disagree(found, format!("a {kind} call there, {css}"))
                });
            } else if slot.csd != 0 {
                self.callee(slot.csd, css, site.link);
            }
        }
    }

    /// Checks that a normal call leads to the procedure that its call site names.
    fn callee(&mut self, csd: u64, css: u64, expected: u64) {
        let profile = self.profile;
        let callee = profile.csd.find(csd).and_then(|row| profile.callee(row));
        if let Some(found) = callee.and_then(|pd| profile.ps_of(pd))
            && profile.ps.find(expected).is_some_and(|row| row != found)
        {
            self.report(Code::DEEP_WRONG_CALLEE, At::Number(&["csd"], csd), || {
                let found = node(NodeKind::Ps, profile.ps[found].id);
                let expected = node(NodeKind::Ps, expected);
                let (csd, css) = (node(NodeKind::Csd, csd), node(NodeKind::Css, css));
                format!("{csd} calls {found}, but its call site {css} names {expected}")
            });
        }
    }
}
