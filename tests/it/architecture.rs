//! The documents at the root, held against the code.

use std::collections::HashMap;
use std::fs;

use regex::Regex;

use crate::support::{root, run};

fn document(name: &str) -> String {
    fs::read_to_string(root().join(name))
        .unwrap()
        .replace("\r\n", "\n")
}

/// Each module under `src/` with its line of the table in ARCHITECTURE.md.
fn layers() -> HashMap<String, usize> {
    let text = document("ARCHITECTURE.md");
    let rows = text
        .lines()
        .skip_while(|line| !line.starts_with("| Under `src/`"))
        .skip(2);
    let rows = rows
        .take_while(|line| line.starts_with('|'))
        .map(|row| row.split('|').nth(1).unwrap());
    let modules = |(layer, cell): (usize, &str)| -> Vec<_> {
        cell.split(',')
            .map(|name| (name.trim().trim_matches('`').to_owned(), layer))
            .collect()
    };
    rows.enumerate().flat_map(modules).collect()
}

/// Each module with one that it imports, outside tests.
fn imports() -> Vec<(String, String)> {
    let source = root().join("src");
    let path = Regex::new(r"crate::(?:(\w+)|\{([^;]*)\};)").unwrap();
    let mut imports = Vec::new();
    for entry in walkdir::WalkDir::new(&source).min_depth(1) {
        let file = entry.unwrap().into_path();
        let inside = file.strip_prefix(&source).unwrap().with_extension("");
        let module = inside.iter().next().unwrap().to_str().unwrap();
        let is_test = inside
            .iter()
            .any(|part| part.to_string_lossy().ends_with("tests"));
        // A `page.rs` is a test that keeps a generated page current.
        let is_test = is_test || inside.ends_with("page");
        if file.extension().is_none_or(|extension| extension != "rs")
            || is_test
            || ["lib", "main", "generated"].contains(&module)
        {
            continue;
        }
        let text = fs::read_to_string(&file).unwrap();
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        let code: String = code
            .split_inclusive('\n')
            .filter(|line| !line.trim_start().starts_with("//"))
            .collect();
        for found in path.captures_iter(&code) {
            let names = found.get(1).or(found.get(2)).unwrap().as_str().split(',');
            let names = names.map(|name| name.trim().split("::").next().unwrap());
            // A name of the public interface stands for the top of the codec.
            let names = names.map(|name| {
                if name.starts_with(char::is_uppercase) {
                    "stream"
                } else {
                    name
                }
            });
            imports.extend(names.map(|name| (module.to_owned(), name.to_owned())));
        }
        imports.push((module.to_owned(), module.to_owned()));
    }
    imports.retain(|(_, imported)| !imported.is_empty() && imported != "generated");
    imports.sort();
    imports.dedup();
    imports
}

#[test]
fn imports_run_one_way() {
    let (layers, imports) = (layers(), imports());
    let layer = |module: &String| {
        *layers
            .get(module)
            .unwrap_or_else(|| panic!("ARCHITECTURE.md lacks `{module}`"))
    };
    let is_wrong = |(module, imported): &&(String, String)| {
        let is_mutual = module != imported && imports.contains(&(imported.clone(), module.clone()));
        is_mutual || layer(imported) > layer(module)
    };
    assert_eq!(
        imports.iter().filter(is_wrong).collect::<Vec<_>>(),
        Vec::<&(String, String)>::new()
    );
    assert_eq!(
        layers
            .keys()
            .find(|name| imports.iter().all(|(module, _)| module != *name)),
        None
    );
}

#[test]
fn the_table_and_its_witnesses_know_nothing_of_the_codec() {
    let is_codec =
        |name: &str| ["dialect", "event", "frame", "recover", "stream", "jsonl"].contains(&name);
    let leak = imports().into_iter().find(|(module, imported)| {
        ["table", "pin", "generate"].contains(&&**module) && is_codec(imported)
    });
    assert_eq!(leak, None);

    // These lie within modules that do use a codec.
    let import = Regex::new(
        r"crate::(dialect|event|frame|recover|stream|jsonl|mercury::[^t]|[A-Z])|super::super",
    )
    .unwrap();
    for folder in ["src/conform/vector", "src/mercury/table"] {
        for entry in fs::read_dir(root().join(folder)).unwrap() {
            let file = entry.unwrap().path();
            let text = fs::read_to_string(&file).unwrap();
            assert_eq!(import.find(&text), None, "in {}", file.display());
        }
    }
}

#[test]
fn the_readmes_examples_print_what_it_says() {
    let readme = document("README.md");
    let console = readme
        .split("```console\n")
        .nth(1)
        .unwrap()
        .split("```")
        .next()
        .unwrap();
    let examples: Vec<_> = console.split("$ evlog ").skip(1).collect();
    assert!(!examples.is_empty());
    for example in examples {
        let (arguments, expected) = example.split_once('\n').unwrap();
        assert_eq!(run(arguments, "").text(), expected);
    }
}

#[test]
fn every_link_leads_to_a_file() {
    let link = Regex::new(r"\]\(([^):#]+)[^):]*\)").unwrap();
    let pages = fs::read_dir(root().join("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    for page in pages.chain(["README.md", "ARCHITECTURE.md"].map(|name| root().join(name))) {
        for found in link.captures_iter(&fs::read_to_string(&page).unwrap()) {
            assert!(
                page.with_file_name(&found[1]).exists(),
                "{}: {}",
                page.display(),
                &found[0]
            );
        }
    }
}
