//! The links that the file stores in one direction only, such as from a call to its caller.

use std::ops::Index;

use super::profile::{Profile, Row};
use super::record::CallKind;

/// A list of rows for each row of some table, in one allocation.
#[derive(Default)]
pub(crate) struct Lists {
    ends: Vec<u32>,
    items: Vec<Row>,
}

impl Lists {
    pub(super) fn push(&mut self, list: impl IntoIterator<Item = Row>) {
        self.items.extend(list);
        self.ends.push(self.items.len() as u32);
    }
}

impl Index<Row> for Lists {
    type Output = [Row];

    fn index(&self, row: Row) -> &[Row] {
        let start = self.ends[..row.index()].last().map_or(0, |&end| end);
        &self.items[start as usize..self.ends[row] as usize]
    }
}

/// A node's place among the sites or slots of its owner.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Owner {
    pub(crate) row: Row,
    pub(crate) slot: u32,
}

/// References to nodes that are not there are left out. Of several owners, the lowest id counts.
pub(crate) struct Graph<'a> {
    pub(crate) profile: &'a Profile<'a>,
    /// For each CSS, its PS.
    pub(crate) container: Vec<Option<Owner>>,
    /// For each CSD, the PD that makes the call.
    pub(crate) caller: Vec<Option<Owner>>,
    /// For each PD, its CSDs by ascending callee.
    pub(crate) calls: Lists,
    /// For each PS, whether one of its PDs has a higher-order or method slot. Such a procedure
    /// can recur without closing a cycle, since the runtime forgets its context at those calls.
    pub(crate) zeroed: Vec<bool>,
}

impl<'a> Graph<'a> {
    pub(crate) fn new(profile: &'a Profile<'a>) -> Self {
        let mut graph = Graph {
            profile,
            container: vec![None; profile.css.len()],
            caller: vec![None; profile.csd.len()],
            calls: Lists::default(),
            zeroed: vec![false; profile.ps.len()],
        };
        for row in profile.ps.rows() {
            for (slot, &id) in (0..).zip(&profile.procedure(row).sites) {
                if let Some(css) = profile.css.find(id) {
                    graph.container[css].get_or_insert(Owner { row, slot });
                }
            }
        }
        let mut calls = Vec::new();
        for row in profile.pd.rows() {
            for (slot, content) in (0..).zip(profile.decode_pd(row).slots) {
                if let CallKind::HigherOrder | CallKind::Method = content.kind
                    && let Some(ps) = profile.ps_of(row)
                {
                    graph.zeroed[ps] = true;
                }
                for &id in content.calls() {
                    if let Some(csd) = profile.csd.find(id)
                        && graph.caller[csd].is_none()
                    {
                        graph.caller[csd] = Some(Owner { row, slot });
                        calls.push(csd);
                    }
                }
            }
            calls.sort_by_key(|&csd| profile.callee(csd));
            graph.calls.push(calls.drain(..));
        }
        graph
    }

    /// The CSS at which `csd` was made.
    pub(crate) fn site(&self, csd: Row) -> Option<Row> {
        let (profile, caller) = (self.profile, self.caller[csd]?);
        let sites = &profile.procedure(profile.ps_of(caller.row)?).sites;
        profile.css.find(*sites.get(caller.slot as usize)?)
    }
}
