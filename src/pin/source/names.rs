//! What can be told from names alone.

use std::collections::BTreeSet;

/// The identifiers and numbers of a text, whatever its language.
pub(super) fn identifiers(text: &str) -> impl Iterator<Item = &str> {
    let all = text.split(|c: char| !matches!(c, 'a'..='z' | 'A'..='Z' | '0'..='9' | '_'));
    all.filter(|word| !word.is_empty())
}

/// Two places at which each of `given` is more like the other's `wanted` than like its own.
pub(super) fn swapped(given: &[String], wanted: &[String]) -> Option<(usize, usize)> {
    let [given, wanted] = [given, wanted].map(|all| Vec::from_iter(all.iter().map(|n| words(n))));
    let likeness = |i: usize, j: usize| {
        let shared = given[i].intersection(&wanted[j]).count();
        100 * shared / wanted[j].len().max(1) + shared
    };
    let prefers = |i, j| likeness(i, j) > likeness(j, j) && likeness(i, j) > likeness(i, i);
    let places = 0..given.len().min(wanted.len());
    let mut pairs = places.flat_map(|j| (0..j).map(move |i| (i, j)));
    pairs.find(|&(i, j)| prefers(i, j) && prefers(j, i))
}

/// The words of a phrase or of a name such as `par_max_copied`, in lower case.
fn words(name: &str) -> BTreeSet<String> {
    let all = identifiers(name).flat_map(|identifier| identifier.split('_'));
    all.map(str::to_lowercase).collect()
}
