//! The table as `evlog table` prints it.

use serde_json::{Value, json};

use super::table::{Field, Layout, Table};
use crate::spec::table::show::changes::{Change, Direction};
use crate::spec::table::show::json::enumeration;
use crate::spec::table::show::text::{columns, indented};

/// The layout that has this name or token, or all of them.
pub(crate) fn named(query: Option<&str>) -> Result<Vec<&'static Layout>, String> {
    let all = &Table::builtin().layouts;
    let Some(query) = query else {
        return Ok(all.iter().collect());
    };
    let found = all.iter().find(|layout| {
        layout.name.eq_ignore_ascii_case(query)
            || query.parse().is_ok_and(|token| layout.token == Some(token))
    });
    found.map(|layout| vec![layout]).ok_or_else(|| {
        let names: Vec<_> = all.iter().map(|layout| layout.name.as_str()).collect();
        format!("a deep profile has no {query:?}, only {}", names.join(", "))
    })
}

pub(crate) fn text(layouts: &[&Layout], version: u8) -> String {
    let describe = |layout: &&Layout| {
        let Layout { name, function, .. } = layout;
        let token = layout.token.map(|token| format!("token {token}, "));
        let rows: Vec<_> = fields(layout, version).map(row).collect();
        let (token, rows) = (token.unwrap_or_default(), indented(4, &columns(&rows)));
        format!("{name}  {token}written by {function}\n{rows}")
    };
    layouts.iter().map(describe).collect::<Vec<_>>().join("\n")
}

pub(crate) fn json(layouts: &[&Layout], version: u8) -> Value {
    let field = |field: &Field| {
        let mut object = json!(field);
        object["values"] = json!(enumeration(
            field.values.iter().map(String::as_str).zip(0..)
        ));
        object
    };
    let layout = |layout: &&Layout| {
        json!({
            "name": layout.name,
            "token": layout.token,
            "function": layout.function,
            "fields": Value::from_iter(fields(layout, version).map(field)),
        })
    };
    json!({"layouts": Value::from_iter(layouts.iter().map(layout))})
}

pub(crate) fn changes<'t>(layouts: &[&'t Layout], old: u8, new: u8) -> Vec<Change<'t>> {
    let mut changes = Vec::new();
    for layout in layouts {
        for field in &layout.fields {
            let verb = match (is_in(field, old), is_in(field, new)) {
                (false, true) => "gains",
                (true, false) => "loses",
                _ => continue,
            };
            changes.push(Change {
                direction: Direction::Changed,
                part: "node",
                name: &layout.name,
                detail: format!("{verb} {} {}", field.name, field.wire),
                events: Vec::new(),
            });
        }
    }
    changes
}

fn is_in(field: &Field, version: u8) -> bool {
    let versions = field.when.get("version");
    versions.is_none_or(|versions| versions.contains(&version.to_string()))
}

fn fields(layout: &Layout, version: u8) -> impl Iterator<Item = &Field> {
    layout.fields.iter().filter(move |it| is_in(it, version))
}

fn row(field: &Field) -> [String; 4] {
    let mut remarks = vec![field.c.clone()];
    remarks.extend(field.bit.map(|bit| format!("if bit {bit:#05x} is set")));
    for (key, allowed) in &field.when {
        remarks.push(format!("if {key} is {}", allowed.join(" or ")));
    }
    if !field.values.is_empty() {
        let values = field.values.iter().enumerate();
        let values = values.map(|(number, name)| format!("{number} {name}"));
        remarks.push(Vec::from_iter(values).join(", "));
    }
    let wire = match &field.of {
        Some(of) => format!("{}({of})", field.wire),
        None => field.wire.clone(),
    };
    let (name, meaning) = (field.name.clone(), field.meaning.clone());
    [name, wire, meaning, remarks.join("; ")]
}
