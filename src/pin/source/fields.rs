//! Lines the fields that a function writes up with those of a row, and reports how they differ.

use super::compare::{Comparison, Payload};
use super::expr::{Expr, Parameter};
use super::payload::{FoundField, Wire};
use super::syntax;
use crate::pin::{Finding, Problem};
use crate::spec::table::{Field, Layout, Meaning};

/// Decides whether a value found in the C is the one that a row's expression stands for.
struct Matcher<'a> {
    /// The row's names for the function's parameters.
    listed: &'a [&'a str],
    actual: &'a [Parameter],
    /// The row's expressions. A field without one matches anything in its place.
    expressions: Vec<Option<Expr>>,
}

impl Matcher<'_> {
    fn same(&self, listed: &Expr, found: &Expr) -> bool {
        let same_children = || {
            let (listed, found) = (listed.children(), found.children());
            listed.len() == found.len() && listed.iter().zip(found).all(|(a, b)| self.same(a, b))
        };
        match (listed, found) {
            (Expr::Name(name), _) => match (self.position(name), found) {
                (Some(position), Expr::Parameter(parameter)) => position == parameter.position,
                (Some(_), _) => false,
                // A local may be renamed, but not to the name of another in the row.
                (None, Expr::Unknown(local, _)) => local == name || !self.mentions(local),
                (None, _) => *found == Expr::Counter || found == listed,
            },
            (Expr::Member(_, a), Expr::Member(_, b)) | (Expr::Call(a, _), Expr::Call(b, _)) => {
                a == b && same_children()
            }
            (Expr::Operator(a, _), Expr::Operator(b, _)) => a == b && same_children(),
            _ => listed == found,
        }
    }

    /// Which parameter the row means by `name`.
    ///
    /// That goes by position, unless parameters came or went and this one kept its name.
    fn position(&self, name: &str) -> Option<usize> {
        let listed = self.listed.iter().position(|&listed| listed == name)?;
        let by_name = self
            .actual
            .iter()
            .position(|parameter| parameter.name == name);
        let taken = |p: &Parameter| self.listed.contains(&&p.name[..]);
        match by_name {
            _ if self.listed.len() == self.actual.len() => Some(listed),
            None if self.actual.get(listed).is_some_and(taken) => Some(usize::MAX),
            _ => by_name.or(Some(listed)),
        }
    }

    fn mentions(&self, name: &str) -> bool {
        let mut parts = self.expressions.iter().flatten().flat_map(Expr::parts);
        parts.any(|part| matches!(part, Expr::Name(other) if other == name))
            && !self.listed.contains(&name)
    }

    fn matches(&self, listed: usize, found: &FoundField) -> Option<bool> {
        self.expressions[listed]
            .as_ref()
            .map(|listed| self.same(listed, &found.value))
    }

    /// For each field of the row, the place of the write that stands for it.
    fn pair(&self, found: &[FoundField]) -> Vec<Option<usize>> {
        let mut pairs = vec![None; self.expressions.len()];
        let same_value = |i, j: usize| self.matches(i, &found[j]) == Some(true);
        let passes: [&dyn Fn(usize, usize) -> bool; 3] =
            [&|i, j| i == j && same_value(i, j), &same_value, &|i, j| {
                i == j
            }];
        for fits in passes {
            for i in 0..pairs.len() {
                let free = (0..found.len()).find(|&j| !pairs.contains(&Some(j)) && fits(i, j));
                pairs[i] = pairs[i].or(free);
            }
        }
        pairs
    }
}

impl Comparison<'_> {
    pub(super) fn fields(&self, layout: &Layout<'_>, payload: &Payload<'_>) -> Vec<Finding> {
        let (function, found) = (payload.written.function, &payload.fields);
        let signature = layout
            .functions
            .iter()
            .find(|signature| signature.name == function.name);
        let expression = |field: &Field<'_>| {
            let unparsed = || Expr::Other(field.c.to_owned());
            (!field.c.is_empty()).then(|| syntax::expression(field.c).unwrap_or_else(unparsed))
        };
        let matcher = Matcher {
            listed: signature
                .or(layout.functions.first())
                .map_or(&[], |s| &s.parameters),
            actual: &function.parameters,
            expressions: layout.fields.iter().map(expression).collect(),
        };
        let pairs = matcher.pair(found);

        let mut findings = Vec::new();
        for (i, (field, pair)) in layout.fields.iter().zip(&pairs).enumerate() {
            let about = |(problem, predicate): (Problem, String)| {
                Finding::about(layout.name, problem, predicate).in_field(field.name)
            };
            let Some(found) = pair.map(|j| &found[j]) else {
                let predicate = format!(
                    "does not write its field `{}`, a {}",
                    field.name, field.wire
                );
                let site = self
                    .tree
                    .site(payload.written.span, "the event starts here");
                findings.push(about((Problem::RemovedField, predicate)).at(site));
                continue;
            };
            for difference in differences(field, found, matcher.matches(i, found) != Some(false)) {
                let through = found.origin.statements[1..]
                    .last()
                    .filter(|_| difference.0 == Problem::ChangedWidth);
                let mut finding = about(difference).at(self.tree.site(found.span(), ""));
                finding
                    .sites
                    .extend(through.map(|&span| self.tree.site(span, "by way of this")));
                findings.push(finding);
            }
        }
        for (j, field) in found
            .iter()
            .enumerate()
            .filter(|(j, _)| !pairs.contains(&Some(*j)))
        {
            let predicate = format!(
                "writes a field that the table lacks: `{}`, a {}",
                field.value, field.wire
            );
            let site = self.tree.site(field.span(), format!("field {}", j + 1));
            findings.push(Finding::about(layout.name, Problem::AddedField, predicate).at(site));
        }

        let placed = layout
            .fields
            .iter()
            .zip(&pairs)
            .filter_map(|(field, j)| Some((field.name, (*j)?)));
        let placed: Vec<_> = placed.collect();
        let mut in_c = placed.clone();
        in_c.sort_by_key(|&(_, j)| j);
        if let Some(((first, i), (second, j))) = placed.into_iter().zip(in_c).find(|(a, b)| a != b)
        {
            let predicate =
                format!("writes `{second}` before `{first}`, where the table has it after");
            let site = |place: usize, name| {
                self.tree
                    .site(found[place].span(), format!("this is `{name}`"))
            };
            let finding = Finding::about(layout.name, Problem::ReorderedFields, predicate);
            findings.push(
                finding
                    .in_field(first)
                    .at(site(j, second))
                    .at(site(i, first)),
            );
        }
        findings
    }
}

fn differences(field: &Field<'_>, found: &FoundField, same_value: bool) -> Vec<(Problem, String)> {
    let Field {
        name,
        wire,
        meaning,
        c,
    } = *field;
    let value = &found.value;
    let mut differences = Vec::new();
    if found.wire != Wire::Known(wire) {
        let predicate = format!(
            "writes `{name}` as a {}, where the table has a {wire}",
            found.wire
        );
        differences.push((Problem::ChangedWidth, predicate));
    }
    if !same_value {
        let predicate = format!("writes `{value}` as `{name}`, where the table has `{c}`");
        differences.push((Problem::ChangedExpression, predicate));
    }
    // A plain number claims nothing that could be contradicted.
    if let Some(evident) = found
        .meaning()
        .filter(|&m| m != meaning && meaning != Meaning::Number)
    {
        let predicate = format!(
            "writes `{value}`, a {evident}, as `{name}`, which the table calls a {meaning}"
        );
        differences.push((Problem::ContradictedMeaning, predicate));
    }
    differences
}
