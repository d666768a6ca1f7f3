//! The rules for ids, and for what a node says about another.

use super::super::figure;
use super::super::profile::Row;
use super::super::record::{CallKind, Coverage, NodeKind, Numbered, Pd, Record, Slot};
use super::{At, Checker, node};
use crate::io::words::{counted, grouped};
use crate::report::Code;

impl Checker<'_> {
    pub(super) fn references(&mut self, record: &Record<'_>) {
        if let Some((kind, id)) = record.node()
            && !self.define(kind, id)
        {
            return;
        }
        match record {
            Record::Header(header) => self.refer(&["root_pd"], NodeKind::Pd, header.root_pd),
            Record::Css(css) => {
                if let Some(callee) = &css.callee {
                    self.refer(&["callee_ps"], NodeKind::Ps, callee.ps);
                }
            }
            Record::Csd(csd) => self.refer(&["callee_pd"], NodeKind::Pd, csd.callee_pd),
            Record::Ps(ps) => {
                for &css in &ps.sites {
                    self.list(&["sites"], NodeKind::Css, css);
                }
            }
            Record::Pd(pd) => {
                self.refer(&["ps"], NodeKind::Ps, pd.ps);
                for &csd in pd.slots.iter().flat_map(Slot::csds) {
                    self.list(&["csd", "csds"], NodeKind::Csd, csd);
                }
                if let Some(ps) = self.profile.ps.find(pd.ps) {
                    self.against_procedure(pd, ps);
                }
            }
            Record::End | Record::Undecodable(_) => {}
        }
    }

    /// Returns whether this is the node that the id stands for.
    fn define(&mut self, kind: NodeKind, id: u64) -> bool {
        let exceeded = self.out_of_range(kind, id);
        if let Some(max) = &exceeded {
            self.report(Code::DEEP_BAD_ID, At::Field("id"), || {
                format!(
                    "{} is defined, but its table runs from 1 to {max}",
                    node(kind, id)
                )
            });
        }
        let first = self.profile.offset_of(kind, id).unwrap_or(self.offset);
        if first != self.offset {
            self.report(Code::DEEP_DUPLICATE_ID, At::Field("id"), || {
                format!("{} was already defined at offset {first}", node(kind, id))
            });
        }
        self.misnumbered += u64::from(exceeded.is_some() || first != self.offset);
        first == self.offset
    }

    /// The size of the table, if `id` lies outside it. An unfinished header has no sizes.
    fn out_of_range(&self, kind: NodeKind, id: u64) -> Option<String> {
        let max = self.profile.header.size(kind);
        (!self.is_unfinished() && !(1..=max).contains(&id)).then(|| figure(max, grouped))
    }

    fn refer(&mut self, fields: &[&str], kind: NodeKind, id: u64) {
        if let Some(max) = self.out_of_range(kind, id) {
            self.report(Code::DEEP_BAD_REFERENCE, At::Number(fields, id), || {
                format!(
                    "{} is referred to, but its table runs from 1 to {max}",
                    node(kind, id)
                )
            });
        }
    }

    /// As `refer`, for an owner's reference to its call site.
    fn list(&mut self, fields: &[&str], kind: NodeKind, id: u64) {
        self.refer(fields, kind, id);
        let listed = match kind {
            NodeKind::Css => self
                .profile
                .css
                .find(id)
                .map(|row| &mut self.listed_css[row]),
            _ => self
                .profile
                .csd
                .find(id)
                .map(|row| &mut self.listed_csd[row]),
        };
        if listed.is_some_and(|listed| std::mem::replace(listed, true)) {
            self.report(Code::DEEP_SEVERAL_OWNERS, At::Number(fields, id), || {
                format!("{} is listed a second time", node(kind, id))
            });
        }
    }

    fn against_procedure(&mut self, pd: &Pd, ps: Row) {
        let profile = self.profile;
        let disagree = |found: String, expected: String| {
            format!(
                "{} has {found}, but its procedure {} has {expected}",
                node(NodeKind::Pd, pd.id),
                node(NodeKind::Ps, pd.ps)
            )
        };
        let (counts, points) = (
            pd.coverage_counts.len(),
            profile.ps[ps].links.coverage_points,
        );
        if profile.header.layout.coverage == Coverage::Dynamic && counts != points as usize {
            self.report(
                Code::DEEP_COVERAGE_MISMATCH,
                At::Field("coverage_counts"),
                || {
                    disagree(
                        counted(counts, "coverage count"),
                        counted(points, "coverage point"),
                    )
                },
            );
        }
        let sites = profile.sites(ps);
        if pd.slots.len() != sites.len() {
            self.report(Code::DEEP_SLOT_MISMATCH, At::Field("slots"), || {
                disagree(
                    counted(pd.slots.len(), "slot"),
                    counted(sites.len(), "call site"),
                )
            });
            return;
        }
        for (index, (slot, &css)) in pd.slots.iter().zip(sites).enumerate() {
            let Some(site) = profile.css.find(css).map(|row| &profile.css[row].links) else {
                continue;
            };
            if slot.kind() != site.kind {
                self.report(Code::DEEP_SLOT_MISMATCH, At::Nth("kind", index), || {
                    let call = |kind: CallKind| format!("a {} call", kind.name());
                    disagree(
                        format!("{} in slot {index}", call(slot.kind())),
                        format!("{} there, {}", call(site.kind), node(NodeKind::Css, css)),
                    )
                });
            } else if let (Some(expected), &[csd]) = (site.callee_ps, slot.csds()) {
                self.callee(csd, css, expected);
            }
        }
    }

    fn callee(&mut self, csd: u64, css: u64, expected: u64) {
        let profile = self.profile;
        let callee = profile.csd.find(csd).and_then(|row| profile.callee(row));
        if let Some(found) = callee.and_then(|pd| profile.procedure(pd))
            && profile.ps.find(expected).is_some_and(|row| row != found)
        {
            self.report(Code::DEEP_WRONG_CALLEE, At::Number(&["csd"], csd), || {
                let [found, expected] =
                    [profile.ps[found].id, expected].map(|id| node(NodeKind::Ps, id));
                let (csd, css) = (node(NodeKind::Csd, csd), node(NodeKind::Css, css));
                format!("{csd} calls {found}, but its call site {css} names {expected}")
            });
        }
    }
}
