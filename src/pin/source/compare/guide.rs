//! Compares the user's guide, which the authors of readers work from, with the C.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::pin::source::names::{identifiers, swapped};
use crate::pin::source::payload::{Payload, Wire};
use crate::pin::source::program::{Declaration, Program};
use crate::pin::source::span::{Role, SourceFile, Span};
use crate::pin::{PinReport, Problem};
use crate::report::Severity;
use crate::spec::table::{Size, WireType};

pub(super) struct Guide<'p> {
    entries: Vec<Entry<'p>>,
    /// What each ``` ``ThreadId ~ Word32`` ``` says.
    synonyms: BTreeMap<&'p str, &'p str>,
}

/// An `.. event-type::` directive.
struct Entry<'p> {
    name: &'p str,
    span: Span,
    /// Each `:key: text` under it, and its line.
    options: Vec<(&'p str, &'p str, Span)>,
}

impl<'p> Guide<'p> {
    /// `None` if the tree has no guide, or one from before it had directives.
    pub(super) fn read(program: &'p Program) -> Option<Self> {
        let file: &Rc<SourceFile> = program.files.iter().find(|f| f.role == Role::Guide)?;
        let (mut entries, mut synonyms) = (Vec::<Entry<'_>>::new(), BTreeMap::new());
        let (mut end, mut is_inside) = (0, false);
        for line in file.text.split_inclusive('\n') {
            end += line.len();
            let (text, start) = (line.trim(), end - line.trim_start().len());
            let span = || Span::line_from(file, start);
            is_inside &= line.starts_with(char::is_whitespace);
            if let Some(name) = text.strip_prefix(".. event-type::") {
                is_inside = true;
                entries.push(Entry {
                    name: name.trim(),
                    span: span(),
                    options: Vec::new(),
                });
            } else if let Some((key, text)) = text.strip_prefix(':').and_then(|t| t.split_once(':'))
                && let Some(entry) = entries.last_mut().filter(|_| is_inside)
            {
                entry.options.push((key, text.trim(), span()));
            } else if let Some((name, meaning)) = text.split_once(" ~ ") {
                synonyms.extend(identifiers(name).last().zip(identifiers(meaning).next()));
            }
        }
        (!entries.is_empty()).then_some(Guide { entries, synonyms })
    }

    /// Reports the entries for events that the C does not have.
    pub(super) fn check_names(&self, program: &Program, report: &mut PinReport) {
        for Entry { name, span, .. } in &self.entries {
            if program.declaration(name).is_none() {
                warn(report, name, "is in the guide, but is not declared", span);
            }
        }
    }

    pub(super) fn check_event(
        &self,
        program: &Program,
        Declaration {
            name,
            tag,
            size,
            span,
            ..
        }: &Declaration,
        payload: Option<&Payload<'_>>,
        report: &mut PinReport,
    ) {
        let mut entries = self.entries.iter().filter(|e| e.name == name).peekable();
        if entries.peek().is_none() {
            warn(report, name, "is declared, but is not in the guide", span);
        }
        let length = size.as_ref().ok().map(|size| match size {
            Size::Variable => "variable".to_owned(),
            Size::Fixed(_) => "fixed".to_owned(),
        });
        for entry in entries {
            for (key, real) in [("tag", Some(tag.to_string())), ("length", length.clone())] {
                let stated = entry.options.iter().find(|option| option.0 == key);
                let (stated, span) = stated.map_or(("none", &entry.span), |o| (o.1, &o.2));
                if let Some(real) = real.filter(|real| real != stated) {
                    let text = format!("needs `:{key}: {real}` in the guide, which has {stated}");
                    warn(report, name, &text, span);
                }
            }
            if let Some(payload) = payload {
                self.check_fields(program, entry, payload, report);
            }
        }
    }

    fn check_fields(
        &self,
        program: &Program,
        entry: &Entry<'_>,
        payload: &Payload<'_>,
        report: &mut PinReport,
    ) {
        let (mut stated, mut texts, mut spans) = (Vec::new(), Vec::new(), Vec::new());
        for (key, text, span) in &entry.options {
            if let Some(name) = key.strip_prefix("field ") {
                stated.push(self.plain_type(program, name.trim()));
                texts.push(format!("{name} {text}"));
                spans.push(span);
            }
        }
        let (mut real, mut values) = (Vec::new(), Vec::new());
        for field in &payload.fields {
            real.extend(types(&field.wire));
            values.resize(real.len(), field.value.to_string());
        }
        let (text, place) = if stated != real {
            let same = stated.iter().zip(&real).take_while(|(a, b)| a == b).count();
            let [real, stated] = [real, stated].map(|types| match types.is_empty() {
                true => "no field".to_owned(),
                false => types.join(", "),
            });
            (format!("writes {real}, where the guide has {stated}"), same)
        } else if let Some((i, j)) = swapped(&texts, &values) {
            let (early, late) = (&values[i], &values[j]);
            (
                format!("writes `{early}` before `{late}`, where the guide has it after"),
                i,
            )
        } else {
            return;
        };
        warn(
            report,
            entry.name,
            &text,
            spans.get(place).unwrap_or(&&entry.span),
        );
    }

    /// `Word32` for `ThreadId`. A name that the guide does not define means the C type like it.
    fn plain_type(&self, program: &Program, name: &str) -> String {
        let c_type = format!("Event{name}");
        let mut typedefs = program.typedefs.keys();
        let typedef = typedefs.find(|other| other.eq_ignore_ascii_case(&c_type));
        match (
            self.synonyms.get(name),
            typedef.and_then(|t| program.size_of(t)),
        ) {
            (None, Some(bytes)) => format!("Word{}", 8 * bytes),
            (synonym, _) => synonym.unwrap_or(&name).to_string(),
        }
    }
}

/// A field in the guide's words, which do not say whether a string ends with a NUL.
fn types(wire: &Wire) -> Vec<String> {
    match wire {
        Wire::Known(WireType::Stack) => vec!["Word8".to_owned(), "Word32[]".to_owned()],
        Wire::Known(WireType::Cstrs) => vec!["[String]".to_owned()],
        Wire::Known(wire) => {
            vec![
                wire.width()
                    .map_or("String".to_owned(), |n| format!("Word{}", 8 * n)),
            ]
        }
        Wire::Other(description) => vec![description.clone()],
    }
}

fn warn(report: &mut PinReport, event: &str, text: &str, span: &Span) {
    let found = report.about(event, Problem::GuideDisagrees, text);
    found.at(span, "").severity = Severity::Warning;
}
