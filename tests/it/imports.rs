//! Imports run one way: between the wings of `src/`, and between the modules inside each.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use regex::Regex;

use crate::support::root;

/// A module's path from the crate's root.
type Module = Vec<String>;

/// The code of each module, without comments and tests.
fn modules() -> BTreeMap<Module, String> {
    let source = root().join("src");
    let mut modules = BTreeMap::new();
    for entry in walkdir::WalkDir::new(&source) {
        let file = entry.unwrap().into_path();
        let inside = file.strip_prefix(&source).unwrap().with_extension("");
        let parts = inside.iter().map(|part| part.to_str().unwrap().to_owned());
        let module: Module = parts
            .filter(|part| part != "mod" && part != "lib")
            .collect();
        let is_test = module.iter().any(|part| part.ends_with("tests"));
        if file.extension().is_some_and(|kind| kind == "rs") && !is_test {
            let text = fs::read_to_string(&file).unwrap();
            let lines = text.lines().take_while(|&line| line != "mod tests {");
            let code = lines.filter(|line| !line.trim_start().starts_with("//"));
            modules.insert(module, code.collect::<Vec<_>>().join("\n"));
        }
    }
    modules
}

/// Every path in `code`, with `a::{b, c}` taken as `a::b` and `a::c`.
fn paths(code: &str) -> Vec<Vec<&str>> {
    let token = Regex::new(r#""(\\.|[^"\\])*"|'"'|pub\(in [^)]*\)|\w+|::\{|::|\S"#).unwrap();
    let (mut paths, mut path, mut open) = (Vec::new(), Vec::new(), Vec::<Vec<&str>>::new());
    for token in token.find_iter(code).map(|found| found.as_str()) {
        let goes_on = path.pop_if(|last| *last == "::").is_some();
        match token {
            "::" => path.push(token),
            "::{" => open.push(std::mem::take(&mut path)),
            _ if goes_on => path.push(token),
            _ => {
                paths.push(std::mem::take(&mut path));
                if token == "}" {
                    open.pop();
                } else if token != "," {
                    path = [open.last().map_or(&[][..], |prefix| prefix), &[token]].concat();
                }
            }
        }
    }
    paths.retain(|path| path.len() > 1);
    paths
}

/// Each module with one that it names.
fn imports(modules: &BTreeMap<Module, String>) -> BTreeSet<(Module, Module)> {
    let mut imports = BTreeSet::new();
    for (module, code) in modules {
        for path in paths(code) {
            let mut named = module.clone();
            for part in path {
                match part {
                    "crate" => named.clear(),
                    "super" => drop(named.pop()),
                    "self" => {}
                    _ if modules.contains_key(&[&named[..], &[part.into()]].concat()) => {
                        named.push(part.into())
                    }
                    _ => break,
                }
            }
            imports.insert((module.clone(), named));
        }
    }
    imports
}

/// The imports that are part of a circle. Where two paths part, each folder counts as one module.
fn circles(modules: &BTreeMap<Module, String>) -> BTreeSet<String> {
    let mut edges = BTreeSet::new();
    for (from, to) in imports(modules).iter().filter(|(from, to)| from != to) {
        let shared = from.iter().zip(to).take_while(|(a, b)| a == b).count();
        let name = |module: &Module| {
            let last = module.get(shared).map_or("mod", String::as_str);
            format!("{}/{last}", module[..shared].join("/"))
        };
        edges.insert((name(from), name(to)));
    }
    // What nothing imports, or imports nothing, is in no circle.
    loop {
        let before = edges.clone();
        edges.retain(|(from, to)| {
            before.iter().any(|edge| edge.1 == *from) && before.iter().any(|edge| edge.0 == *to)
        });
        if edges == before {
            return BTreeSet::from_iter(edges.iter().map(|(from, to)| format!("{from} -> {to}")));
        }
    }
}

#[test]
fn no_modules_import_each_other() {
    let circles = circles(&modules());
    assert!(circles.is_empty(), "{circles:#?}");
}

#[test]
fn a_circle_would_be_seen() {
    let modules = [
        ("a", "use self::b::B; fn f() { crate::d::g(); }"),
        ("a/b", "use super::{c::{self, C}, A};"),
        ("a/c", "const TEXT: &str = \"super::b\";"),
        ("d", "use crate::{e::E};"),
        ("e", "type E = crate::a::c::C;"),
    ];
    let modules =
        modules.map(|(path, code)| (path.split('/').map(Into::into).collect(), code.into()));
    assert_eq!(
        Vec::from_iter(circles(&modules.into())),
        [
            "/a -> /d",
            "/d -> /e",
            "/e -> /a",
            "a/b -> a/mod",
            "a/mod -> a/b"
        ]
    );
}

#[test]
fn a_wing_imports_only_what_the_architecture_allows() {
    let text = fs::read_to_string(root().join("ARCHITECTURE.md")).unwrap();
    let row = Regex::new(r"(?m)^\| `(\w+)/` \|[^|]*\|([^|\n]*)\|").unwrap();
    let allowed = BTreeMap::from_iter(row.captures_iter(&text).map(|row| {
        let (_, [wing, others]) = row.extract();
        (wing, others)
    }));
    for (from, to) in imports(&modules()) {
        if let ([wing, ..], [other, ..]) = (&from[..], &to[..])
            && wing != other
        {
            let others = allowed[wing.as_str()];
            assert!(
                others.contains(&format!("`{other}`")),
                "{from:?} imports {to:?}"
            );
        }
    }
}
