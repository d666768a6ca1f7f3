//! Drafts the row of an event that the table lacks.

use super::compare::Payload;
use super::declarations::Declaration;
use super::expr::Expr;
use super::payload::{FoundField, Wire};
use crate::spec::table::{Buffer, Meaning, Size, WireType, Writer};

/// A file of the table, in TOML, that holds the row.
pub(super) fn row(
    writer: Writer,
    declaration: &Declaration,
    payload: Option<&Payload<'_>>,
) -> String {
    let Declaration {
        name,
        tag,
        description,
        ..
    } = declaration;
    let written = payload.and_then(|payload| payload.length.as_number()?.try_into().ok());
    let size = match (&declaration.size, written) {
        (Ok(Size::Variable), _) | (Err(_), None) => Size::Variable,
        (_, Some(bytes)) | (&Ok(Size::Fixed(bytes)), None) => Size::Fixed(bytes),
    };
    let mut lines = vec![
        "format = 1\n\n[[event]]".to_owned(),
        format!("name = {}", quoted(name)),
        format!("summary = {}", quoted(description)),
        format!("writers = \"{writer}..\""),
        format!("tag = {tag}"),
        format!("size = {}", serde_json::json!(size)),
        format!("description = {}", quoted(description)),
        format!(
            "buffer = \"{}\"",
            payload.and_then(Payload::buffer).unwrap_or(Buffer::Either)
        ),
    ];
    match payload {
        None => lines.push("status = \"declared\" # nothing was found that writes it".to_owned()),
        Some(payload) => {
            let function = payload.written.function;
            let parameters: Vec<_> = function.parameters.iter().map(|p| &p.name[..]).collect();
            let signature = format!("{}({})", function.name, parameters.join(", "));
            lines.push(format!("function = {}\nfields = [", quoted(&signature)));
            let mut names = Vec::new();
            lines.extend(payload.fields.iter().map(|found| field(found, &mut names)));
            lines.push("]".to_owned());
        }
    }
    lines.join("\n") + "\n"
}

fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// The line of one field, under a name that is not among `names`.
fn field(found: &FoundField, names: &mut Vec<String>) -> String {
    let own_name = match &found.value {
        Expr::Parameter(parameter) => Some(&parameter.name),
        Expr::Member(_, name) | Expr::Unknown(name, _) | Expr::Name(name) => Some(name),
        _ => None,
    };
    let name = match (found.meaning(), own_name) {
        (Some(Meaning::Capability), Some(name)) if name == "no" => Some("cap".to_owned()),
        _ => own_name.cloned(),
    };
    let name = name.filter(|name| !names.contains(name));
    let name = name.unwrap_or_else(|| format!("field_{}", names.len() + 1));
    names.push(name.clone());

    let is_text = matches!(found.wire, Wire::Known(wire) if wire.width().is_none() && wire != WireType::Stack);
    let meaning = if is_text {
        Meaning::Text
    } else {
        found.meaning().unwrap_or(Meaning::Number)
    };
    let (wire, c) = (&found.wire, quoted(&found.value.to_string()));
    format!("    {{ name = \"{name}\", type = \"{wire}\", meaning = \"{meaning}\", c = {c} }},")
}
