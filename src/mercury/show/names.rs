//! The names by which Mercury's profiler knows a procedure.

use crate::io::escape::Escaped;
use crate::mercury::record::{Label, LabelKind};

/// The name without a module, as `ps_id` shows it.
pub(super) fn short(label: &Label<'_>) -> String {
    let name = Escaped(&label.name);
    match label.kind {
        LabelKind::Special => format!("{name} predicate for type `{}'", Escaped(&label.type_name)),
        _ => format!("{name}/{}-{}", arity(label), label.mode),
    }
}

/// The name that the compiler gave, with its module.
pub(super) fn raw(label: &Label<'_>) -> String {
    let name = Escaped(&label.name);
    match label.kind {
        LabelKind::Special => format!("{name} for {} mode {}", special_type(label), label.mode),
        _ => format!("{}.{}", Escaped(&label.module), short(label)),
    }
}

/// The name in the programmer's terms. One that follows no known pattern stays raw.
pub(super) fn refined(label: &Label<'_>) -> String {
    let name = Escaped(&label.name).to_string();
    let refined = match label.kind {
        LabelKind::Special => special(&name, label),
        _ => specialisation(&name, label)
            .or_else(|| lambda(&name, label))
            .map(|name| format!("{}.{name}", Escaped(&label.module))),
    };
    refined.unwrap_or_else(|| raw(label))
}

/// A function's result is counted apart, as in `2+1`.
fn arity(label: &Label<'_>) -> String {
    match label.kind {
        LabelKind::Function => format!("{}+1", label.arity),
        _ => label.arity.to_string(),
    }
}

fn special_type(label: &Label<'_>) -> String {
    let (module, name) = (Escaped(&label.module), Escaped(&label.type_name));
    format!("{module}.{name}/{}", label.arity)
}

/// `__Unify__`, `__Compare__` and the like.
fn special(name: &str, label: &Label<'_>) -> Option<String> {
    let operation = name.strip_prefix("__")?.strip_suffix("__")?;
    let name = format!("{operation} for {}", special_type(label));
    Some(match label.mode {
        0 => name,
        mode => format!("{name} mode {mode}"),
    })
}

/// `TypeSpecOf__pred__NAME__[SUBSTITUTION]_N`.
fn specialisation(name: &str, label: &Label<'_>) -> Option<String> {
    let (name, rest) = original(name, "TypeSpecOf__")?.split_once("__[")?;
    let substitution = rest.split(']').next()?;
    let (arity, mode) = (arity(label), label.mode);
    Some(format!("{name}/{arity}-{mode} [{substitution}]"))
}

/// `IntroducedFrom__pred__PARENT__LINE__N`.
fn lambda(name: &str, label: &Label<'_>) -> Option<String> {
    let (rest, _serial) = original(name, "IntroducedFrom__")?.rsplit_once("__")?;
    let (parent, line) = rest.rsplit_once("__")?;
    Some(format!("{parent} lambda line {line}/{}", arity(label)))
}

fn original<'a>(name: &'a str, transformation: &str) -> Option<&'a str> {
    let rest = name.strip_prefix(transformation)?;
    let mut markers = ["pred__", "func__", "pred_or_func__"].into_iter();
    markers.find_map(|marker| rest.strip_prefix(marker))
}
