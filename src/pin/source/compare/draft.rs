//! Drafts the row of an event that the table lacks, or that has gained a field.

use serde_json::json;

use crate::pin::source::expr::Expr;
use crate::pin::source::payload::{Payload, Wire, WrittenField};
use crate::pin::source::program::Declaration;
use crate::spec::table::{Buffer, Field, Meaning, Size, WireType, Writer};

/// A whole file of the table, with that one row. A JSON string or number is also valid TOML.
///
/// `listed` has the table's field, if any, for each of the payload's. Those keep their names.
pub(super) fn row(
    writer: Writer,
    declaration: &Declaration,
    payload: Option<&Payload>,
    listed: &[Option<Field<'_>>],
) -> String {
    let written = payload.and_then(|payload| payload.length.as_number()?.try_into().ok());
    let size = json!(match (&declaration.size, written) {
        (Ok(Size::Variable), _) | (Err(_), None) => Size::Variable,
        (_, Some(bytes)) | (&Ok(Size::Fixed(bytes)), None) => Size::Fixed(bytes),
    });
    let (name, description) = (json!(declaration.name), json!(declaration.description));
    let buffer = payload.and_then(Payload::buffer).unwrap_or(Buffer::Either);
    let tag = declaration.tag;
    let mut out = format!(
        "format = 1\n\n[[event]]\nname = {name}\nsummary = {description}\n\
         writers = \"{writer}..\"\ntag = {tag}\nsize = {size}\n\
         description = {description}\nbuffer = \"{buffer}\"\n"
    );
    let Some(payload) = payload else {
        return out + "status = \"declared\" # nothing was found that writes it\n";
    };
    let function = payload.written.function;
    let parameters: Vec<_> = function.parameters.iter().map(|p| &p.name[..]).collect();
    let signature = json!(format!("{}({})", function.name, parameters.join(", ")));
    out += &format!("function = {signature}\nfields = [\n");
    let mut names = Vec::from_iter(listed.iter().flatten().map(|old| old.name.to_owned()));
    for (index, field) in payload.fields.iter().enumerate() {
        let (name, meaning) = match listed.get(index) {
            Some(Some(old)) => (Some(old.name.to_owned()), old.meaning),
            _ => (
                name_of(field).filter(|name| !names.contains(name)),
                meaning(field),
            ),
        };
        let name = name.unwrap_or_else(|| format!("field_{}", index + 1));
        let (wire, c) = (&field.wire, json!(field.value.to_string()));
        let keys = format!(r#"name = "{name}", type = "{wire}", meaning = "{meaning}", c = {c}"#);
        out += &format!("    {{ {keys} }},\n");
        names.push(name);
    }
    out + "]\n"
}

fn name_of(field: &WrittenField) -> Option<String> {
    let name = match &field.value {
        Expr::Parameter(_, parameter) => &parameter.name,
        Expr::Member(_, name) | Expr::Unknown(name, _) | Expr::Name(name) => name,
        _ => return None,
    };
    let is_cap = name == "no" && field.meaning() == Some(Meaning::Capability);
    Some(if is_cap { "cap" } else { name }.to_owned())
}

fn meaning(field: &WrittenField) -> Meaning {
    match field.wire {
        Wire::Known(wire) if wire.width().is_none() && wire != WireType::Stack => Meaning::Text,
        _ => field.meaning().unwrap_or(Meaning::Number),
    }
}
