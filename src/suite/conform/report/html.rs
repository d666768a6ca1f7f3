//! One self-contained page that sets several implementations' results side by side.

use std::collections::BTreeMap;
use std::fmt::{self, Write};

use super::{Run, Trial, Verdict};
use crate::io::escape::Escaped;
use crate::io::words::{counted, grouped};
use crate::spec::vector::Role;

const HEAD: &str = r#"<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Eventlog conformance</title>
"#;

/// Text that stays text in a page.
struct Text<'a>(&'a str);

impl fmt::Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let safe = Escaped(self.0.as_bytes()).to_string();
        safe.chars().try_for_each(|character| match character {
            '<' | '>' | '&' | '"' | '\'' => write!(f, "&#{};", u32::from(character)),
            _ => f.write_char(character),
        })
    }
}

/// One implementation in one role.
type Column<'a> = (&'a Run, Role);

/// For each column, its trials.
type Row<'a> = Vec<Vec<&'a Trial>>;

pub(crate) struct Page<'a>(pub(crate) &'a [Run]);

impl fmt::Display for Page<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let in_role = |role| {
            self.0
                .iter()
                .filter(move |run| run.commands.contains_key(&role))
                .map(move |run| (run, role))
        };
        let columns: Vec<Column<'_>> = Role::ALL.into_iter().flat_map(in_role).collect();
        let blank: Row<'_> = vec![Vec::new(); columns.len()];
        let (mut all, mut events, mut topics) = (blank.clone(), BTreeMap::new(), BTreeMap::new());
        for (place, &(run, role)) in columns.iter().enumerate() {
            for trial in run.results.iter().filter(|trial| trial.role == role) {
                let row = match &trial.event {
                    Some(event) => events.entry(event.as_str()),
                    None => topics.entry(trial.vector.split('/').next().unwrap_or_default()),
                };
                row.or_insert_with(|| blank.clone())[place].push(trial);
                all[place].push(trial);
            }
        }

        write!(f, "{HEAD}<style>\n{}</style>\n", include_str!("page.css"))?;
        writeln!(
            f,
            r#"<body style="--columns: {}"><h1>Eventlog conformance</h1>"#,
            columns.len()
        )?;
        f.write_str(concat!(
            "<p>Each cell gives the vectors passed, of those run: <span class=passed>all pass</span> ",
            "<span class=known>known failures</span> <span class=failed>new failures</span> ",
            "Open a row for the bytes and the difference behind each failure.</p>\n",
        ))?;
        f.write_str("<div class='row head'><span></span>")?;
        for (run, role) in &columns {
            write!(f, "<span>{}<small>{role}</small></span>", Text(&run.name))?;
        }
        f.write_str("</div>\n<div class='row total'>")?;
        write_cells(f, "All vectors", &all)?;
        f.write_str("</div>\n")?;
        for (title, rows) in [("Whole logs and framing", topics), ("Events", events)] {
            if !rows.is_empty() {
                writeln!(f, "<h2>{title}</h2>")?;
            }
            rows.iter()
                .try_for_each(|(name, row)| write_row(f, name, row, &columns))?;
        }
        writeln!(
            f,
            "<footer>evlog {}</footer></body></html>",
            env!("CARGO_PKG_VERSION")
        )
    }
}

fn class<'a>(trials: impl Iterator<Item = &'a Trial> + Clone) -> &'static str {
    if !trials.clone().all(Trial::is_as_expected) {
        "failed"
    } else if trials
        .into_iter()
        .any(|trial| trial.verdict == Verdict::Known)
    {
        "known"
    } else {
        "passed"
    }
}

fn write_cells(f: &mut fmt::Formatter<'_>, name: &str, row: &Row<'_>) -> fmt::Result {
    write!(f, "<span>{}</span>", Text(name))?;
    row.iter().try_for_each(|trials| {
        if trials.is_empty() {
            return f.write_str("<span>–</span>");
        }
        let passed = trials
            .iter()
            .filter(|trial| matches!(trial.verdict, Verdict::Passed | Verdict::NowPasses));
        let (passed, run) = (grouped(passed.count() as u64), grouped(trials.len() as u64));
        write!(
            f,
            "<span class={}>{passed} / {run}</span>",
            class(trials.iter().copied())
        )
    })
}

fn write_row(
    f: &mut fmt::Formatter<'_>,
    name: &str,
    row: &Row<'_>,
    columns: &[Column<'_>],
) -> fmt::Result {
    let mut failures: BTreeMap<&str, Vec<(&Run, &Trial)>> = BTreeMap::new();
    for (trials, &(run, _)) in row.iter().zip(columns) {
        for trial in trials
            .iter()
            .filter(|trial| trial.verdict != Verdict::Passed)
        {
            failures
                .entry(&trial.vector)
                .or_default()
                .push((run, trial));
        }
    }
    if failures.is_empty() {
        f.write_str("<div class=row>")?;
        write_cells(f, name, row)?;
        return f.write_str("</div>\n");
    }
    f.write_str("<details><summary class=row>")?;
    write_cells(f, name, row)?;
    f.write_str("</summary>\n")?;
    for (vector, trials) in failures {
        let (vector, catches, count) = (
            Text(vector),
            Text(&trials[0].1.catches),
            counted(trials.len(), "failure"),
        );
        write!(
            f,
            "<section><h3>{vector} <small>{count}; catches {catches}</small></h3><div class=cards>"
        )?;
        trials
            .iter()
            .try_for_each(|(run, trial)| write_card(f, run, trial))?;
        f.write_str("</div></section>\n")?;
    }
    f.write_str("</details>\n")
}

fn write_card(f: &mut fmt::Formatter<'_>, run: &Run, trial: &Trial) -> fmt::Result {
    let (class, name, role) = (class([trial].into_iter()), Text(&run.name), trial.role);
    write!(
        f,
        "<article><h4 class={class}>{name}, {role}</h4><p><b>{}</b></p>",
        Text(trial.message())
    )?;
    if let Some(failure) = &trial.failure {
        f.write_str("<pre>")?;
        let width = failure
            .bytes
            .iter()
            .map(|piece| piece.name.len())
            .max()
            .unwrap_or(0)
            .min(40);
        for piece in &failure.bytes {
            let line = format!("{:width$}  {}", piece.name, piece.hex);
            if failure.field.as_ref() == Some(&piece.name) {
                writeln!(f, "<mark>{}</mark>", Text(&line))?;
            } else {
                writeln!(f, "{}", Text(&line))?;
            }
        }
        f.write_str("</pre>")?;
        failure
            .origin()
            .iter()
            .try_for_each(|origin| write!(f, "<p>{}</p>", Text(origin)))?;
        failure
            .stderr
            .lines()
            .try_for_each(|line| write!(f, "<p><samp>{}</samp></p>", Text(line)))?;
    }
    trial
        .reason
        .iter()
        .try_for_each(|reason| write!(f, "<p><i>{}</i></p>", Text(reason)))?;
    write!(f, "<code>{}</code></article>", Text(&run.rerun(trial)))
}
