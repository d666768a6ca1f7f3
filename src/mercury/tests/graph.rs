//! Cliques and propagation against second implementations that follow the definitions.

use std::collections::{BTreeMap, BTreeSet};

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;

use super::super::check::check;
use super::super::cliques::Cliques;
use super::super::graph::Graph;
use super::super::profile::{Profile, Row};
use super::super::propagate::{Cost, Measurement, Measurements, Own};
use super::super::record::{CallKind, Counter, Counters, Csd, Pd, Record, Slot};
use super::super::show::show;
use super::{bytes, cases, corpus, normal, profiles, records};

/// A sound profile's nodes by id.
struct Naive<'a> {
    pds: BTreeMap<u64, &'a Pd>,
    csds: BTreeMap<u64, &'a Csd>,
    sites: BTreeMap<u64, &'a [u64]>,
    reach: BTreeMap<u64, BTreeSet<u64>>,
}

/// For each procedure, the cost that its lower contexts account for.
type Compensation = BTreeMap<u64, Cost>;

impl<'a> Naive<'a> {
    fn new(records: &'a [Record<'_>]) -> Self {
        let (pds, csds, sites, reach) = Default::default();
        let mut naive = Naive {
            pds,
            csds,
            sites,
            reach,
        };
        for record in records {
            match record {
                Record::Pd(pd) => drop(naive.pds.insert(pd.id, pd)),
                Record::Csd(csd) => drop(naive.csds.insert(csd.id, csd)),
                Record::Ps(ps) => drop(naive.sites.insert(ps.id, &ps.sites)),
                _ => {}
            }
        }
        naive.reach = naive
            .pds
            .keys()
            .map(|&pd| (pd, naive.reached_from(pd)))
            .collect();
        naive
    }

    fn calls(&self, pd: u64) -> impl Iterator<Item = &'a Csd> {
        self.pds[&pd]
            .slots
            .iter()
            .flat_map(Slot::calls)
            .map(|id| self.csds[id])
    }

    fn reached_from(&self, pd: u64) -> BTreeSet<u64> {
        let (mut reached, mut todo) = (BTreeSet::new(), vec![pd]);
        while let Some(pd) = todo.pop() {
            if reached.insert(pd) {
                todo.extend(self.calls(pd).map(|csd| csd.callee_pd));
            }
        }
        reached
    }

    fn clique(&self, pd: u64) -> Vec<u64> {
        let reached = self.reach[&pd].iter().copied();
        reached
            .filter(|other| self.reach[other].contains(&pd))
            .collect()
    }

    fn leaves(&self, pd: u64, csd: &Csd) -> bool {
        !self.reach[&csd.callee_pd].contains(&pd)
    }

    /// All calls that are made at or below the callee's clique.
    fn csd(&self, pd: u64, csd: &Csd) -> Measurement {
        let below = self.reach[&csd.callee_pd]
            .iter()
            .filter(|_| self.leaves(pd, csd));
        let costs = below
            .flat_map(|&pd| self.calls(pd))
            .map(|csd| Own::of(&csd.own).cost());
        Measurement {
            own: Own::of(&csd.own),
            inherited: costs.fold(Cost::ZERO, |sum, cost| sum + cost),
        }
    }

    fn pd(&self, pd: u64) -> Measurement {
        let mut sum = Measurement::ZERO;
        for csd in self.csds.values().filter(|csd| csd.callee_pd == pd) {
            sum.own += Own::of(&csd.own);
        }
        for csd in self.calls(pd).filter(|csd| self.leaves(pd, csd)) {
            sum.inherited += self.csd(pd, csd).total();
        }
        sum
    }

    fn is_zeroed(&self, ps: u64) -> bool {
        let mut slots = self
            .pds
            .values()
            .filter(|pd| pd.ps == ps)
            .flat_map(|pd| &pd.slots);
        slots.any(|slot| matches!(slot.kind, CallKind::HigherOrder | CallKind::Method))
    }

    fn compensation(&self, pd: u64, csd: &Csd) -> Compensation {
        let (mut sums, mut overrides) = (Compensation::new(), Compensation::new());
        for member in self
            .clique(csd.callee_pd)
            .into_iter()
            .filter(|_| self.leaves(pd, csd))
        {
            for (ps, cost) in self
                .calls(member)
                .flat_map(|csd| self.compensation(member, csd))
            {
                *sums.entry(ps).or_insert(Cost::ZERO) += cost;
            }
            if self.is_zeroed(self.pds[&member].ps) {
                *overrides.entry(self.pds[&member].ps).or_insert(Cost::ZERO) +=
                    self.pd(member).total();
            }
        }
        sums.extend(overrides);
        sums
    }

    fn measurements(&self) -> Measurements {
        let zeros = |count| vec![Measurement::ZERO; count];
        let row = |id: u64| Row::at(id as usize - 1);
        let mut all = Measurements {
            pd: self.pds.keys().map(|&pd| self.pd(pd)).collect(),
            csd: zeros(self.csds.len()),
            ps: zeros(self.sites.len()),
            css: zeros(self.sites.values().map(|sites| sites.len()).sum()),
        };
        for (&id, pd) in &self.pds {
            let mut inherited = all.pd[row(id)].inherited;
            for (slot, &css) in pd.slots.iter().zip(self.sites[&pd.ps]) {
                for csd in slot.calls().iter().map(|id| self.csds[id]) {
                    let twice = self
                        .compensation(id, csd)
                        .remove(&pd.ps)
                        .unwrap_or(Cost::ZERO);
                    let call = self.csd(id, csd);
                    all.csd[row(csd.id)] = call;
                    all.css[row(css)].own += call.own;
                    all.css[row(css)].inherited += call.inherited - twice;
                    inherited = inherited - twice;
                }
            }
            all.ps[row(pd.ps)].own += all.pd[row(id)].own;
            all.ps[row(pd.ps)].inherited += inherited;
        }
        all
    }
}

fn measurements(file: &[u8]) -> Measurements {
    let profile = Profile::read(file).unwrap();
    let graph = Graph::new(&profile);
    Measurements::new(&graph, &Cliques::new(&graph))
}

proptest! {
    #![proptest_config(cases(150))]

    /// Calls are redirected at random, so that the graph need not be a tree of cliques.
    #[test]
    fn cliques_are_the_pds_that_reach_each_other(
        mut records in profiles(),
        redirections in vec((any::<Index>(), any::<Index>()), 0..30),
    ) {
        let pds = records.iter().filter(|record| matches!(record, Record::Pd(_))).count();
        for (place, callee) in redirections {
            if let Record::Csd(csd) = place.get_mut(&mut records) {
                csd.callee_pd = callee.index(pds) as u64 + 1;
            }
        }
        let (file, naive) = (bytes(&records), Naive::new(&records));
        let profile = Profile::read(&file).unwrap();
        let cliques = Cliques::new(&Graph::new(&profile));
        for pd in profile.pd.rows() {
            let (id, clique) = (profile.pd[pd].id, cliques.of[pd]);
            let members = cliques.members[clique].iter().map(|&pd| profile.pd[pd].id);
            prop_assert_eq!(members.collect::<Vec<_>>(), naive.clique(id));
            prop_assert_eq!(clique.index() < cliques.reachable, naive.reach[&1].contains(&id));
            for csd in naive.calls(id) {
                prop_assert!(cliques.of[profile.pd.find(csd.callee_pd).unwrap()] <= clique);
            }
        }
    }

    #[test]
    fn propagation_follows_its_definition(records in profiles()) {
        prop_assert_eq!(measurements(&bytes(&records)), Naive::new(&records).measurements());
    }
}

/// `list.map` (ps11) runs as pd11 and, under its own higher-order call, again as pd14.
#[test]
fn a_procedure_that_recurs_in_a_lower_clique_is_counted_once() {
    let file = corpus("graph-v9");
    let all = measurements(&file);
    assert_eq!(all, Naive::new(&records(&file)).measurements());
    let quanta = |cost: Cost| cost.counters().next();
    // The quanta of csd17, csd19, csd21 and csd23, which are all at or below pd11.
    assert_eq!(
        quanta(all.ps[10].total()),
        Some((Counter::Quanta, 4 + 5 + 8 + 2))
    );
}

#[test]
fn a_long_chain_of_calls_needs_no_stack() {
    const DEPTH: u64 = 20_000;
    let tiny = corpus("tiny-v9");
    let mut chain = records(&tiny);
    chain.retain(|record| {
        !matches!(record.node(), Some((_, 2..))) || matches!(record, Record::Ps(_) | Record::Css(_))
    });
    for record in &mut chain {
        match record {
            Record::Header(header) => {
                (header.sizes, header.user_quanta, header.num_call_seqs) =
                    ([DEPTH, 2, DEPTH + 1, 3], 0, 1)
            }
            Record::Css(css) => css.callee_ps = 2,
            _ => {}
        }
    }
    for id in 2..=DEPTH + 1 {
        let csd = if id <= DEPTH { id } else { 0 };
        let (coverage_counts, slots) = (Vec::new(), vec![normal(csd)]);
        chain.push(Record::Pd(Pd {
            id,
            ps: 2,
            coverage_counts,
            slots,
        }));
        let own = Counters::default();
        chain.extend((csd > 0).then_some(Record::Csd(Csd {
            id,
            callee_pd: id + 1,
            own,
        })));
    }
    let file = bytes(&chain);
    // Less than 7 bytes for each call, which no recursion could do with.
    let thread = std::thread::Builder::new().stack_size(128 * 1024);
    let walk = move || {
        assert_eq!(check(&file).findings.iter().next(), None);
        show(&file, &[], false, &mut std::io::sink()).unwrap();
    };
    thread.spawn(walk).unwrap().join().unwrap();
}
