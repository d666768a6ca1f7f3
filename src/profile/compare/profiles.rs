//! Two profiles of one program: optimisation should change neither its stacks nor their entries.

use std::collections::HashMap;

use crate::io::limits;
use crate::io::words::{counted, grouped};
use crate::profile::comparison::Figure::Count;
use crate::profile::comparison::{Cases, Comparison};
use crate::profile::prof::Profile;
use crate::profile::tree::digest;

/// A profile's stacks, each known by a digest of its names.
#[derive(Default)]
struct Entries {
    /// Each stack with its first node, in the file's order.
    stacks: Vec<(u64, usize)>,
    /// How often each stack was entered.
    counts: HashMap<u64, u64>,
}

impl Entries {
    /// Leaves out what depends on the format or on the timer: the runtime's own cost centres,
    /// and stacks under which nothing was entered or allocated.
    fn of(profile: &Profile) -> Entries {
        let (tree, names) = (&profile.tree, profile.tree.names());
        let used = tree.inherited(|node| tree.nodes[node].entries | tree.nodes[node].bytes);
        let lists_only_used = !profile.has_counts;
        let (mut keys, mut entries) = (vec![0; tree.nodes.len()], Entries::default());
        for (index, node) in tree.nodes.iter().enumerate().skip(1) {
            keys[index] = digest((keys[node.parent], names[node.centre]));
            if !tree.is_hidden(index) && (lists_only_used || used[index] > 0) {
                let count = entries.counts.entry(keys[index]).or_insert_with(|| {
                    entries.stacks.push((keys[index], index));
                    0
                });
                *count = count.saturating_add(node.entries);
            }
        }
        entries
    }
}

/// Takes each profile with the name of its file.
pub(crate) fn between(profiles: [(&str, &Profile); 2]) -> Vec<Comparison> {
    let entries = profiles.map(|(_, profile)| Entries::of(profile));
    let mut alone = Cases::up_to(limits::STACKS_LISTED);
    let mut entered = Cases::up_to(limits::STACKS_LISTED);
    let mut only_in = [0; 2];
    for (side, (name, profile)) in profiles.into_iter().enumerate() {
        for &(key, node) in &entries[side].stacks {
            let (own, path) = (entries[side].counts[&key], || profile.tree.path(node));
            match entries[1 - side].counts.get(&key) {
                None => {
                    only_in[side] += 1;
                    let times = || counted(own, "time");
                    alone.add(|| format!("only in {name}: {}, entered {}", path(), times()));
                }
                Some(&other) if side == 0 && other != own => entered
                    .add(|| format!("{}: {} against {}", path(), grouped(own), grouped(other))),
                Some(_) => {}
            }
        }
    }
    let stacks = Comparison::of("stacks-in-one", "stacks in only one");
    let stacks = stacks.showing(Count(only_in[0]), Count(only_in[1]));
    let counts = Comparison::of("entries", "entry counts that differ");
    vec![stacks.expect_none(alone), counts.expect_none(entered)]
}
