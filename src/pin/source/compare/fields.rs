//! Pairs the fields that a function writes with those of a row, and reports how they differ.

use crate::pin::source::expr::{Expr, Variable};
use crate::pin::source::members::is_renamed;
use crate::pin::source::payload::{Payload, Wire, WrittenField};
use crate::pin::source::program::Program;
use crate::pin::source::syntax::parse_expression;
use crate::pin::{PinReport, Problem};
use crate::spec::table::{Field, Layout};

/// Decides whether a value found in the C is the one that a row's expression stands for.
struct Matcher<'a> {
    program: &'a Program,
    /// The row's names for the function's parameters.
    listed: &'a [&'a str],
    actual: &'a [Variable],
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
                (Some(position), Expr::Parameter(actual, _)) => position == *actual,
                (Some(_), _) => false,
                // A local may be renamed, but not to the name of another in the row.
                (None, Expr::Unknown(local, _)) => local == name || !self.mentions(local),
                (None, _) => *found == Expr::Counter || found == listed,
            },
            (Expr::Member(_, a), Expr::Member(_, b)) => {
                same_children() && (a == b || !self.mentions(b) && is_renamed(self.program, a, b))
            }
            (Expr::Call(a, _), Expr::Call(b, _)) => {
                let is_renamed =
                    !self.program.mentioned.contains(a) && self.program.function(b).is_some();
                (a == b || is_renamed) && same_children()
            }
            (Expr::Operator(a, _), Expr::Operator(b, _)) => a == b && same_children(),
            _ => listed == found,
        }
    }

    /// Which parameter the row means by `name`.
    ///
    /// Parameters match by position, so that they may be renamed. If the C has more or fewer than
    /// the row, they match by name, and `usize::MAX` stands for one that has been removed.
    fn position(&self, name: &str) -> Option<usize> {
        let listed = self.listed.iter().position(|&listed| listed == name)?;
        let by_name = self.actual.iter().position(|p| p.name == name);
        let taken = |p: &Variable| self.listed.contains(&&p.name[..]);
        match by_name {
            _ if self.listed.len() == self.actual.len() => Some(listed),
            None if self.actual.get(listed).is_some_and(taken) => Some(usize::MAX),
            _ => by_name.or(Some(listed)),
        }
    }

    /// Whether the row's expressions use `name` for something other than a parameter.
    fn mentions(&self, name: &str) -> bool {
        let mut parts = self.expressions.iter().flatten().flat_map(Expr::parts);
        parts.any(|part| match part {
            Expr::Name(other) => other == name && !self.listed.contains(&name),
            Expr::Member(_, other) => other == name,
            _ => false,
        })
    }

    /// Whether `found` has the value of the row's field `i`. `None` if the row gives no value.
    fn matches(&self, i: usize, found: &WrittenField) -> Option<bool> {
        Some(self.same(self.expressions[i].as_ref()?, &found.value))
    }

    /// For each field of the row, the index of the write that stands for it.
    ///
    /// The best match has the same value and place, the next the same value, the last the place.
    fn pair(&self, found: &[WrittenField]) -> Vec<Option<usize>> {
        let mut pairs = vec![None; self.expressions.len()];
        for (by_value, by_place) in [(true, true), (true, false), (false, true)] {
            for i in 0..pairs.len() {
                let fits = |&j: &usize| {
                    !pairs.contains(&Some(j))
                        && (!by_place || i == j)
                        && (!by_value || self.matches(i, &found[j]) == Some(true))
                };
                pairs[i] = pairs[i].or_else(|| (0..found.len()).find(fits));
            }
        }
        pairs
    }
}

/// Returns the row's field for each written one, where it has one.
pub(super) fn check<'t>(
    program: &Program,
    layout: &Layout<'t>,
    payload: &Payload<'_>,
    report: &mut PinReport,
) -> Vec<Option<Field<'t>>> {
    let (event, function, written) = (layout.name, payload.written.function, &payload.fields);
    let signature = layout.function(&function.name).or(layout.functions.first());
    let expression = |field: &Field<'_>| {
        let unparsed = || Expr::Other(field.c.to_owned());
        (!field.c.is_empty()).then(|| parse_expression(field.c).unwrap_or_else(unparsed))
    };
    let matcher = Matcher {
        program,
        listed: signature.map_or(&[], |signature| &signature.parameters),
        actual: &function.parameters,
        expressions: layout.fields.iter().map(expression).collect(),
    };
    let pairs = matcher.pair(written);

    // The index of the write and the name of each field that both sides have, in the row's order.
    let mut listed = Vec::new();
    for (i, field @ &Field { name, wire, .. }) in layout.fields.iter().enumerate() {
        if let Some(j) = pairs[i] {
            let same_value = matcher.matches(i, &written[j]) != Some(false);
            check_field(event, field, &written[j], same_value, report);
            listed.push((j, name));
        } else {
            let text = format!("does not write its field `{name}`, a {wire}");
            let found = report.about(event, Problem::RemovedField, text).field(name);
            found.at(&payload.written.span, "the event starts here");
        }
    }
    for (j, field @ WrittenField { wire, value, .. }) in written.iter().enumerate() {
        if !pairs.contains(&Some(j)) {
            let text = format!("writes a field that the table lacks: `{value}`, a {wire}");
            let found = report.about(event, Problem::AddedField, text);
            found.at(field.origin.span(), format!("field {}", j + 1));
        }
    }

    let mut sorted = listed.clone();
    sorted.sort_unstable();
    if let Some(((i, late), (j, early))) = listed.into_iter().zip(sorted).find(|(a, b)| a != b) {
        let text = format!("writes `{early}` before `{late}`, where the table has it after");
        report
            .about(event, Problem::ReorderedFields, text)
            .field(late)
            .at(written[j].origin.span(), format!("this is `{early}`"))
            .at(written[i].origin.span(), format!("this is `{late}`"));
    }
    let field_of = |j| Some(layout.fields[pairs.iter().position(|&pair| pair == Some(j))?]);
    (0..written.len()).map(field_of).collect()
}

/// Compares one field's type, value and meaning.
fn check_field(
    event: &str,
    listed: &Field<'_>,
    written: &WrittenField<'_>,
    same_value: bool,
    report: &mut PinReport,
) {
    let (name, value, span) = (listed.name, &written.value, written.origin.span());
    let mut differs = |problem, text: String| {
        let found = report.about(event, problem, text).field(name).at(span, "");
        if let (Problem::ChangedWidth, [_, .., inner]) = (problem, &written.origin.statements[..]) {
            found.at(inner, "by way of this");
        }
    };
    if written.wire != Wire::Known(listed.wire) {
        let (wire, listed) = (&written.wire, listed.wire);
        let text = format!("writes `{name}` as a {wire}, where the table has a {listed}");
        differs(Problem::ChangedWidth, text);
    }
    if !same_value {
        let c = listed.c;
        let text = format!("writes `{value}` as `{name}`, where the table has `{c}`");
        differs(Problem::ChangedExpression, text);
    }
    if let Some(evident) = written.meaning().filter(|&m| !listed.meaning.allows(m)) {
        let text = format!(
            "writes `{value}`, a {evident}, as `{name}`, which the table calls a {}",
            listed.meaning
        );
        differs(Problem::ContradictedMeaning, text);
    }
}
