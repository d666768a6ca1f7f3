//! The links that the file stores in one direction only, and the cliques of the call graph.

use std::ops::Index;

use super::profile::{Profile, Row};
use super::record::CallKind;

/// A list of rows for each row of some table, in one allocation.
pub(crate) struct Lists {
    starts: Vec<u32>,
    items: Vec<Row>,
}

impl Lists {
    fn new() -> Lists {
        Lists {
            starts: vec![0],
            items: Vec::new(),
        }
    }

    fn push(&mut self, list: impl IntoIterator<Item = Row>) {
        self.items.extend(list);
        self.starts.push(self.items.len() as u32);
    }
}

impl Index<Row> for Lists {
    type Output = [Row];

    fn index(&self, row: Row) -> &[Row] {
        &self.items[self.starts[row] as usize..self.starts[row.index() + 1] as usize]
    }
}

/// A node's place among the sites or slots of its owner.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Owner {
    pub(crate) row: Row,
    pub(crate) slot: u32,
}

/// References to nodes that are not there are left out. Of several owners, the lowest id counts.
pub(crate) struct Graph {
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

impl Graph {
    pub(crate) fn new(profile: &Profile<'_>) -> Graph {
        let mut graph = Graph {
            container: vec![None; profile.css.len()],
            caller: vec![None; profile.csd.len()],
            calls: Lists::new(),
            zeroed: vec![false; profile.ps.len()],
        };
        for row in profile.ps.rows() {
            for (slot, &id) in (0..).zip(profile.sites(row)) {
                if let Some(css) = profile.css.find(id) {
                    graph.container[css].get_or_insert(Owner { row, slot });
                }
            }
        }
        let mut calls = Vec::new();
        for row in profile.pd.rows() {
            for (slot, content) in (0..).zip(profile.decode_pd(row).slots) {
                if let CallKind::HigherOrder | CallKind::Method = content.kind
                    && let Some(ps) = profile.procedure(row)
                {
                    graph.zeroed[ps] = true;
                }
                for csd in content
                    .calls()
                    .iter()
                    .filter_map(|&id| profile.csd.find(id))
                {
                    if graph.caller[csd].is_none() {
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
    pub(crate) fn site(&self, profile: &Profile<'_>, csd: Row) -> Option<Row> {
        let caller = self.caller[csd]?;
        let sites = profile.sites(profile.procedure(caller.row)?);
        profile.css.find(*sites.get(caller.slot as usize)?)
    }
}

/// The strongly connected components of the PDs, numbered so that callees precede callers.
pub(crate) struct Cliques {
    /// For each PD, its clique.
    pub(crate) of: Vec<Row>,
    /// For each clique, its PDs by ascending id.
    pub(crate) members: Lists,
    /// For each clique, the CSD by which the search entered it.
    pub(crate) parent: Vec<Option<Row>>,
    /// How many cliques the root reaches. They come first.
    pub(crate) reachable: usize,
}

impl Cliques {
    pub(crate) fn new(profile: &Profile<'_>, graph: &Graph) -> Cliques {
        let mut search = Search {
            profile,
            graph,
            state: vec![State::Unseen; profile.pd.len()],
            open: Vec::new(),
            cliques: Cliques {
                of: vec![Row::at(0); profile.pd.len()],
                members: Lists::new(),
                parent: Vec::new(),
                reachable: 0,
            },
        };
        if let Some(root) = profile.pd.find(profile.header.root_pd) {
            search.run(root);
        }
        search.cliques.reachable = search.cliques.parent.len();
        profile.pd.rows().for_each(|pd| search.run(pd));
        search.cliques
    }

    pub(crate) fn rows(&self) -> impl DoubleEndedIterator<Item = Row> + use<> {
        Row::first(self.parent.len())
    }

    /// The clique that `csd` enters, if it leaves its caller's.
    pub(crate) fn child(&self, profile: &Profile<'_>, graph: &Graph, csd: Row) -> Option<Row> {
        let child = self.of[profile.callee(csd)?];
        (child != self.of[graph.caller[csd]?.row]).then_some(child)
    }
}

/// Tarjan's algorithm with a stack of its own, since call chains can be millions deep.
struct Search<'a> {
    profile: &'a Profile<'a>,
    graph: &'a Graph,
    state: Vec<State>,
    /// The PDs that have been seen and have no clique yet.
    open: Vec<Row>,
    cliques: Cliques,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Unseen,
    /// At this place in [`Search::open`].
    Open(u32),
    Done,
}

struct Frame {
    pd: Row,
    entered_by: Option<Row>,
    calls_followed: u32,
    /// The lowest place in [`Search::open`] that the PD is known to reach.
    lowest: u32,
}

impl Search<'_> {
    fn run(&mut self, start: Row) {
        if self.state[start] != State::Unseen {
            return;
        }
        let mut path = vec![self.enter(start, None)];
        while let Some(frame) = path.last_mut() {
            if let Some(&csd) = self.graph.calls[frame.pd].get(frame.calls_followed as usize) {
                frame.calls_followed += 1;
                match self.profile.callee(csd).map(|pd| (pd, self.state[pd])) {
                    Some((pd, State::Unseen)) => path.push(self.enter(pd, Some(csd))),
                    Some((_, State::Open(place))) => frame.lowest = frame.lowest.min(place),
                    Some((_, State::Done)) | None => {}
                }
                continue;
            }
            let lowest = frame.lowest;
            if self.state[frame.pd] == State::Open(lowest) {
                self.close(lowest as usize, frame.entered_by);
            }
            path.pop();
            if let Some(caller) = path.last_mut() {
                caller.lowest = caller.lowest.min(lowest);
            }
        }
    }

    fn enter(&mut self, pd: Row, entered_by: Option<Row>) -> Frame {
        let place = self.open.len() as u32;
        self.state[pd] = State::Open(place);
        self.open.push(pd);
        Frame {
            pd,
            entered_by,
            calls_followed: 0,
            lowest: place,
        }
    }

    /// Makes a clique of the open PDs from `place` on.
    fn close(&mut self, place: usize, parent: Option<Row>) {
        let clique = Row::at(self.cliques.parent.len());
        self.open[place..].sort_unstable();
        for &pd in &self.open[place..] {
            self.state[pd] = State::Done;
            self.cliques.of[pd] = clique;
        }
        self.cliques.members.push(self.open.drain(place..));
        self.cliques.parent.push(parent);
    }
}
