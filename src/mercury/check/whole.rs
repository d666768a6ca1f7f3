//! The rules for the profile as a whole.

use super::checker::{At, Checker};
use crate::io::words::{counted, grouped};
use crate::mercury::cliques::Cliques;
use crate::mercury::graph::Graph;
use crate::mercury::record::{CallKind, NodeKind, Numbered};
use crate::mercury::words::{node, unless_private};
use crate::report::{Code, Finding};

/// The runtime numbers nodes with C's `int`.
const MAX_ID: u64 = i32::MAX as u64;

impl Checker<'_> {
    pub(super) fn whole(&mut self) {
        self.offset = 0;
        let sizes_are_usable = self.sizes();
        if let Some(fault) = &self.profile.fault {
            self.add(*fault.clone());
        } else if sizes_are_usable {
            self.missing_nodes();
        }
        // After an error, the remaining rules would only report its consequences.
        if !self.has_errors {
            self.owners(NodeKind::Css);
            self.owners(NodeKind::Csd);
        }
        if !self.has_errors {
            self.offset = 0;
            let (header, sums) = (&self.profile.header, self.totals);
            let (quanta, call_seqs) = (header.user_quanta, header.num_call_seqs);
            self.total("user_quanta", quanta, "quanta", sums.quanta);
            self.total("num_call_seqs", call_seqs, "call_seqs", sums.call_seqs);
            self.root();
            self.cliques();
        }
    }

    fn sizes(&mut self) -> bool {
        if self.profile.header.is_unfinished() {
            self.report(Code::DEEP_UNFINISHED, At::Field("max_csd"), || {
                "the sizes of the tables were never filled in".into()
            });
            return false;
        }
        let sizes = self.profile.header.sizes;
        for ((kind, field), size) in NodeKind::SIZES.into_iter().zip(sizes) {
            if size > MAX_ID {
                self.report(Code::DEEP_TABLE_SIZE, At::Field(field), || {
                    let (size, most, kind) =
                        (unless_private(size, grouped), grouped(MAX_ID), kind.name());
                    format!("the header claims {size} {kind} nodes; ids end at {most}")
                });
            }
        }
        sizes.iter().all(|&size| size <= MAX_ID)
    }

    /// Checks that every node that the header counts is there.
    fn missing_nodes(&mut self) {
        let profile = self.profile;
        let (mut promised, mut present, mut notes) = (0, self.misnumbered, Vec::new());
        for (kind, field) in NodeKind::SIZES {
            let (size, table) = (profile.header.size(kind), profile.table(kind));
            let is_promised = |id: &u64| (1..=size).contains(id);
            let found = table.rows().map(|row| table[row].id).filter(is_promised);
            let found = found.count() as u64;
            promised += size;
            present += found;
            if found < size
                && let Some(missing) = (1..=size).find(|&id| table.find(id).is_none())
            {
                let (size, found, first) = (grouped(size), grouped(found), node(kind, missing));
                notes.push(format!(
                    "`{field}` is {size} and the file has {found}; the first to be missing is {first}"
                ));
            }
        }
        if present < promised {
            let end = profile.file.len();
            let (absent, all) = (grouped(promised - present), counted(promised, "node"));
            let message = format!("the file ends between nodes, without {absent} of its {all}");
            let missing = Finding::new(Code::DEEP_MISSING_NODES, end as u64, message);
            let missing = missing.marking(&[], 0..0, "the file ends here");
            self.add(notes.into_iter().fold(missing, Finding::note));
        }
    }

    fn owners(&mut self, kind: NodeKind) {
        let table = self.profile.table(kind);
        for row in table.rows() {
            if !self.listed(kind)[row] {
                self.offset = table[row].offset as usize;
                let message = || format!("no procedure lists {}", node(kind, table[row].id));
                self.report(Code::DEEP_NO_OWNER, At::Field("id"), message);
            }
        }
    }

    fn total(&mut self, field: &str, claimed: u64, counter: &str, sum: u32) {
        if claimed as u32 != sum {
            self.report(Code::DEEP_WRONG_TOTAL, At::Field(field), || {
                let (claimed, sum) = (unless_private(claimed, grouped), grouped(sum.into()));
                format!("`{field}` is {claimed}, but the calls' `{counter}` add up to {sum}")
            });
        }
    }

    fn root(&mut self) {
        let profile = self.profile;
        let id = profile.header.root_pd;
        let root = profile.pd.find(id).map(|row| profile.decode_pd(row));
        let usual = root.is_some_and(|root| {
            let kinds = root.slots.iter().map(|slot| slot.kind);
            (root.id, root.ps) == (1, 1) && kinds.eq([CallKind::Callback])
        });
        if !usual {
            self.report(Code::DEEP_UNUSUAL_ROOT, At::Field("root_pd"), || {
                let root = node(NodeKind::Pd, id);
                format!("the root is {root}, where the runtime writes pd1 of ps1 with one callback")
            });
        }
    }

    fn cliques(&mut self) {
        let profile = self.profile;
        let graph = Graph::new(profile);
        let cliques = Cliques::new(&graph);
        for pd in profile.pd.rows() {
            if cliques.of[pd].index() >= cliques.reachable {
                self.offset = profile.pd[pd].offset as usize;
                self.report(Code::DEEP_UNREACHABLE, At::Field("id"), || {
                    let pd = node(NodeKind::Pd, profile.pd[pd].id);
                    format!("no chain of calls leads from the root to {pd}")
                });
            }
        }
        for csd in profile.csd.rows() {
            let child = cliques.child(&graph, csd);
            if let Some(parent) = child.and_then(|clique| cliques.parent[clique])
                && parent != csd
            {
                self.offset = profile.csd[csd].offset as usize;
                self.report(Code::DEEP_SEVERAL_ENTRIES, At::Field("callee_pd"), || {
                    let [id, other] =
                        [csd, parent].map(|row| node(NodeKind::Csd, profile.csd[row].id));
                    format!("{id} enters the clique that {other} enters too")
                });
            }
        }
    }
}
