//! Finds the cliques of the call graph: the groups of PDs that call each other, directly or not.

use super::graph::{Graph, Lists};
use super::profile::Row;

/// The strongly connected components of the PDs, numbered so that callees precede callers.
#[derive(Default)]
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

/// How far the search has come with a PD.
#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Unseen,
    /// At this place among the PDs that have been seen and have no clique yet.
    Open(u32),
    Done,
}

/// A PD on the path of the search.
struct Frame<'g> {
    pd: Row,
    entered_by: Option<Row>,
    calls_left: &'g [Row],
    /// The lowest place of an open PD that this one is known to reach.
    lowest: u32,
}

impl Cliques {
    pub(crate) fn new(graph: &Graph<'_>) -> Cliques {
        let (profile, mut cliques) = (graph.profile, Cliques::default());
        cliques.of.resize(profile.pd.len(), Row::at(0));
        let mut state = vec![State::Unseen; profile.pd.len()];
        if let Some(root) = profile.pd.find(profile.header.root_pd) {
            cliques.search(graph, &mut state, root);
        }
        cliques.reachable = cliques.parent.len();
        for pd in profile.pd.rows() {
            if state[pd] == State::Unseen {
                cliques.search(graph, &mut state, pd);
            }
        }
        cliques
    }

    pub(crate) fn rows(&self) -> impl DoubleEndedIterator<Item = Row> + use<> {
        Row::first(self.parent.len())
    }

    /// The clique that `csd` enters, if it leaves its caller's.
    pub(crate) fn child(&self, graph: &Graph<'_>, csd: Row) -> Option<Row> {
        let child = self.of[graph.profile.callee(csd)?];
        (child != self.of[graph.caller[csd]?.row]).then_some(child)
    }

    /// Tarjan's algorithm with a stack of its own, since call chains can be millions deep.
    fn search(&mut self, graph: &Graph<'_>, state: &mut [State], start: Row) {
        let frame = |pd, entered_by, lowest| Frame {
            pd,
            entered_by,
            calls_left: &graph.calls[pd],
            lowest,
        };
        let (mut path, mut open) = (vec![frame(start, None, 0)], Vec::new());
        while let Some(top) = path.last_mut() {
            if state[top.pd.index()] == State::Unseen {
                state[top.pd.index()] = State::Open(top.lowest);
                open.push(top.pd);
            }
            if let Some(&csd) = top.calls_left.split_off_first() {
                match graph.profile.callee(csd).map(|pd| (pd, state[pd.index()])) {
                    Some((pd, State::Unseen)) => path.push(frame(pd, Some(csd), open.len() as u32)),
                    Some((_, State::Open(place))) => top.lowest = top.lowest.min(place),
                    Some((_, State::Done)) | None => {}
                }
                continue;
            }
            let lowest = top.lowest;
            // It reaches no earlier PD, so it makes a clique with those that were opened after it.
            if state[top.pd.index()] == State::Open(lowest) {
                open[lowest as usize..].sort_unstable();
                for &pd in &open[lowest as usize..] {
                    state[pd.index()] = State::Done;
                    self.of[pd] = Row::at(self.parent.len());
                }
                self.members.push(open.drain(lowest as usize..));
                self.parent.push(top.entered_by);
            }
            path.pop();
            if let Some(caller) = path.last_mut() {
                caller.lowest = caller.lowest.min(lowest);
            }
        }
    }
}
