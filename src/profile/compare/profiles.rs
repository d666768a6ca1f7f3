//! Two profiles of one program: optimisation should change neither its stacks nor their entries.

use std::collections::HashMap;

use crate::io::limits;
use crate::io::words::{counted, grouped};
use crate::profile::comparison::Figure::Count;
use crate::profile::comparison::{Cases, Comparison};
use crate::profile::prof::Profile;
use crate::profile::tree::digest;

/// The stacks of a profile by the digest of their names, in the file's order.
struct Stacks {
    order: Vec<(u64, usize)>,
    entries: HashMap<u64, u64>,
}

impl Stacks {
    /// Leaves out what depends on the format or on the timer: the runtime's own cost centres,
    /// and stacks under which nothing was entered or allocated.
    fn of(profile: &Profile) -> Stacks {
        let tree = &profile.tree;
        let used = tree.inherited(|node| tree.nodes[node].entries | tree.nodes[node].bytes);
        let lists_only_used = !profile.has_counts;
        let names = tree.names();
        let mut keys = vec![0; tree.nodes.len()];
        let (mut order, mut entries) = (Vec::new(), HashMap::new());
        for (index, node) in tree.nodes.iter().enumerate().skip(1) {
            keys[index] = digest((keys[node.parent], names[node.centre]));
            if !tree.is_hidden(index) && (lists_only_used || used[index] > 0) {
                let sum: &mut u64 = entries.entry(keys[index]).or_insert_with(|| {
                    order.push((keys[index], index));
                    0
                });
                *sum = sum.saturating_add(node.entries);
            }
        }
        Stacks { order, entries }
    }
}

pub(crate) fn between(profiles: [(&str, &Profile); 2]) -> Vec<Comparison> {
    let stacks = profiles.map(|(_, profile)| Stacks::of(profile));
    let mut alone = Cases::up_to(limits::STACKS_LISTED);
    let mut entered = Cases::up_to(limits::STACKS_LISTED);
    let mut counts = [0; 2];
    for (side, (name, profile)) in profiles.into_iter().enumerate() {
        for &(key, node) in &stacks[side].order {
            let (own, path) = (stacks[side].entries[&key], || profile.tree.path(node));
            match stacks[1 - side].entries.get(&key) {
                None => {
                    counts[side] += 1;
                    alone.add(|| {
                        format!(
                            "only in {name}: {}, entered {}",
                            path(),
                            counted(own, "time")
                        )
                    });
                }
                Some(&other) if side == 0 && other != own => {
                    entered
                        .add(|| format!("{}: {} against {}", path(), grouped(own), grouped(other)));
                }
                Some(_) => {}
            }
        }
    }
    let only = Comparison::of("stacks-in-one", "stacks in only one");
    vec![
        only.showing(Count(counts[0]), Count(counts[1]))
            .without(alone),
        Comparison::of("entries", "entry counts that differ").without(entered),
    ]
}
