//! Compares the numbers of stop statuses, capset types and the like with the table's.

use super::compare::Comparison;
use super::expr::Expr;
use super::tree::Span;
use crate::pin::witness::SeenValue;
use crate::pin::{Finding, Problem, Report};
use crate::spec::table::{Enumeration, Meaning};

impl Comparison<'_> {
    pub(super) fn enumerations(&self, report: &mut Report) {
        for enumeration in self.table.enumerations_of(self.writer) {
            // The statuses of blocked threads are the ones with a prefix.
            let offsets = match (enumeration.meaning, &enumeration.c_prefix) {
                (Meaning::StopStatus, Some(_)) => self.blocked_offsets(),
                _ => vec![(0, None)],
            };
            if offsets.is_empty() {
                let message =
                    "cannot find where the scheduler makes a stop status of `why_blocked`";
                report
                    .findings
                    .push(Finding::new(Problem::NotUnderstood, message));
            }
            for (offset, added_at) in offsets {
                self.values(enumeration, offset, added_at, report);
            }
            self.unlisted(enumeration, report);
        }
    }

    /// Each different number that is added to `why_blocked` to give a stop status.
    fn blocked_offsets(&self) -> Vec<(i64, Option<Span>)> {
        let is_reason = |expr: &Expr| matches!(expr, Expr::Member(_, name) | Expr::Name(name) if name == "why_blocked");
        let offset = |argument: &Expr| match argument.operation() {
            _ if is_reason(argument) => Some(0),
            ("+", [a, b] | [b, a]) if a.parts().into_iter().any(is_reason) => {
                self.program.constant(b)
            }
            _ => None,
        };
        let calls = self
            .program
            .calls
            .iter()
            .filter(|call| call.callee == "traceEventStopThread");
        let mut offsets: Vec<_> = calls
            .filter_map(|call| Some((call.arguments.iter().find_map(offset)?, Some(call.span))))
            .collect();
        offsets.sort_by_key(|&(offset, _)| offset);
        offsets.dedup_by_key(|&mut (offset, _)| offset);
        offsets
    }

    fn values(
        &self,
        enumeration: &Enumeration,
        offset: i64,
        added_at: Option<Span>,
        report: &mut Report,
    ) {
        let meaning = enumeration.meaning;
        for value in enumeration.values_of(self.writer) {
            let (name, listed) = (&value.name, value.number);
            let Some(constant) = &value.c else {
                continue;
            };
            let Some(number) = self
                .program
                .value_of(constant)
                .map(|n| n.saturating_add(offset))
            else {
                let message = format!(
                    "{meaning} {name} is {listed} in the table, but {constant} has no value"
                );
                report.findings.push(self.changed(meaning, message));
                continue;
            };
            if let Ok(number) = number.try_into() {
                report.witness.values.push(SeenValue {
                    meaning,
                    number,
                    name: name.clone(),
                });
            }
            if number != i64::from(listed) {
                let message = format!("{meaning} {name} is {number}, where the table has {listed}");
                let mut finding = self.changed(meaning, message);
                finding
                    .sites
                    .push(self.tree.site(self.program.constants[constant].1, ""));
                finding.sites.extend(
                    added_at.map(|span| self.tree.site(span, format!("this adds {offset}"))),
                );
                report.findings.push(finding);
            }
        }
    }

    /// Reports the constants that look like values of the enumeration, but are not in the table.
    fn unlisted(&self, enumeration: &Enumeration, report: &mut Report) {
        let Enumeration {
            meaning,
            c_prefix: Some(prefix),
            unused,
            ..
        } = enumeration
        else {
            return;
        };
        let listed = self.table.enumeration(*meaning, self.writer);
        for (constant, (_, span)) in &self.program.constants {
            let is_listed = listed
                .iter()
                .any(|value| value.c.as_ref() == Some(constant));
            if constant.starts_with(prefix) && !is_listed && !unused.contains(constant) {
                let message = format!(
                    "{meaning} {constant} is not in the table for {}",
                    self.writer
                );
                report.findings.push(
                    self.changed(*meaning, message)
                        .at(self.tree.site(*span, "")),
                );
            }
        }
    }

    /// A finding about a meaning, put down to the first field that has it.
    fn changed(&self, meaning: Meaning, message: String) -> Finding {
        let layouts = self.table.layouts_of(self.writer);
        let user = layouts.iter().find_map(|layout| {
            Some((
                layout.name,
                layout.fields.iter().find(|f| f.meaning == meaning)?.name,
            ))
        });
        match user {
            Some((event, field)) => {
                let predicate = format!("has changed numbers: {message}");
                Finding::about(event, Problem::ChangedEnumeration, predicate).in_field(field)
            }
            None => Finding::new(Problem::ChangedEnumeration, message),
        }
    }
}
