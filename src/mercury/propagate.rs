//! Charges the cost of each call to its ancestors, as Mercury's profiler does.

use std::array;
use std::collections::BTreeMap;
use std::ops::{Add, AddAssign, Sub};

use super::cliques::Cliques;
use super::graph::Graph;
use super::profile::{Row, Table};
use super::record::{Counter, Counters, Numbered};

/// A sum of `N` counters. It saturates, though the runtime's 32-bit counters cannot make it.
///
/// It is signed because Mercury's discount for recurrence can exceed what a call site inherits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Sum<const N: usize>([i64; N]);

/// Every counter, in the order of [`Counter::ALL`].
pub(crate) type Own = Sum<9>;

/// The counters that ancestors inherit: the last four.
pub(crate) type Cost = Sum<4>;

impl<const N: usize> Sum<N> {
    pub(crate) const ZERO: Self = Sum([0; N]);

    pub(crate) fn counters(self) -> impl Iterator<Item = (Counter, i64)> {
        let last = &Counter::ALL[Counter::ALL.len() - N..];
        last.iter().copied().zip(self.0)
    }
}

impl Own {
    pub(crate) fn of(counters: &Counters) -> Own {
        Sum(array::from_fn(|index| match Counter::ALL[index] {
            Counter::Calls => counters.calls().try_into().unwrap_or(i64::MAX),
            counter => counters.get(counter).try_into().unwrap_or(i64::MAX),
        }))
    }

    pub(crate) fn cost(self) -> Cost {
        let [.., quanta, call_seqs, allocs, words] = self.0;
        Sum([quanta, call_seqs, allocs, words])
    }
}

impl<const N: usize> Add for Sum<N> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Sum(array::from_fn(|i| self.0[i].saturating_add(other.0[i])))
    }
}

impl<const N: usize> Sub for Sum<N> {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Sum(array::from_fn(|i| self.0[i].saturating_sub(other.0[i])))
    }
}

impl<const N: usize> AddAssign for Sum<N> {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Measurement {
    pub(crate) own: Own,
    pub(crate) inherited: Cost,
}

impl Measurement {
    pub(crate) const ZERO: Measurement = Measurement {
        own: Own::ZERO,
        inherited: Cost::ZERO,
    };

    pub(crate) fn total(self) -> Cost {
        self.own.cost() + self.inherited
    }
}

/// A measurement for each row of each table.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Measurements {
    pub(crate) pd: Vec<Measurement>,
    pub(crate) csd: Vec<Measurement>,
    pub(crate) ps: Vec<Measurement>,
    pub(crate) css: Vec<Measurement>,
}

impl Measurements {
    pub(crate) fn new(graph: &Graph<'_>, cliques: &Cliques) -> Measurements {
        let zeros = |table: &Table| vec![Measurement::ZERO; table.len()];
        let mut all = Measurements {
            pd: zeros(&graph.profile.pd),
            csd: zeros(&graph.profile.csd),
            ps: zeros(&graph.profile.ps),
            css: zeros(&graph.profile.css),
        };
        all.propagate(graph, cliques);
        all.sum_statics(graph);
        all.discount_recurrence(graph, cliques);
        all
    }

    fn propagate(&mut self, graph: &Graph<'_>, cliques: &Cliques) {
        let profile = graph.profile;
        for csd in profile.csd.rows() {
            self.csd[csd].own = Own::of(&profile.decode_csd(csd).own);
            if let Some(pd) = profile.callee(csd) {
                self.pd[pd].own += self.csd[csd].own;
            }
        }
        for clique in cliques.rows() {
            let mut total = Cost::ZERO;
            for &pd in &cliques.members[clique] {
                for &csd in &graph.calls[pd] {
                    if cliques.child(graph, csd).is_some() {
                        self.pd[pd].inherited += self.csd[csd].total();
                    }
                }
                total += self.pd[pd].total();
            }
            if let Some(parent) = cliques.parent[clique] {
                self.csd[parent].inherited = total - self.csd[parent].own.cost();
            }
        }
    }

    fn sum_statics(&mut self, graph: &Graph<'_>) {
        let add = |sum: &mut Measurement, part: Measurement| {
            sum.own += part.own;
            sum.inherited += part.inherited;
        };
        for pd in graph.profile.pd.rows() {
            if let Some(ps) = graph.profile.ps_of(pd) {
                add(&mut self.ps[ps], self.pd[pd]);
            }
        }
        for csd in graph.profile.csd.rows() {
            if let Some(css) = graph.site(csd) {
                add(&mut self.css[css], self.csd[csd]);
            }
        }
    }

    /// Where a zeroed procedure recurs in a lower clique, its sums count the lower contexts twice:
    /// once as themselves, and once as inherited by the nearest clique above that has the
    /// procedure too. Subtracts the second, in one walk down the tree of cliques.
    fn discount_recurrence(&mut self, graph: &Graph<'_>, cliques: &Cliques) {
        let profile = graph.profile;
        // The cliques from the root down to the current one.
        let mut path: Vec<Row> = Vec::new();
        // For each procedure, the cliques that have it, each with the place that it had on `path`.
        let mut seen_in = vec![Vec::new(); profile.ps.len()];

        // Backwards, each clique is directly followed by all that lie below it.
        for clique in cliques.rows().rev() {
            let caller = cliques.parent[clique].and_then(|csd| graph.caller[csd]);
            let above = caller.map(|pd| cliques.of[pd.row]);
            while path.pop_if(|last| Some(*last) != above).is_some() {}
            path.push(clique);

            let mut totals = BTreeMap::new();
            for &pd in &cliques.members[clique] {
                if let Some(ps) = profile.ps_of(pd).filter(|&ps| graph.zeroed[ps]) {
                    *totals.entry(ps).or_insert(Cost::ZERO) += self.pd[pd].total();
                }
            }
            for (ps, total) in totals {
                let is_off_path = |(place, it): &mut (usize, Row)| path.get(*place) != Some(it);
                while seen_in[ps].pop_if(is_off_path).is_some() {}
                if let Some(&(nearest, _)) = seen_in[ps].last()
                    && let Some(csd) = cliques.parent[path[nearest + 1]]
                    && graph.caller[csd].and_then(|pd| profile.ps_of(pd.row)) == Some(ps)
                {
                    self.ps[ps].inherited = self.ps[ps].inherited - total;
                    if let Some(css) = graph.site(csd) {
                        self.css[css].inherited = self.css[css].inherited - total;
                    }
                }
                seen_in[ps].push((path.len() - 1, clique));
            }
        }
    }
}
