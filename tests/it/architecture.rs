//! The documents at the root, compared with the code.

use std::fs;

use regex::Regex;

use crate::support::{root, run};

fn document(name: &str) -> String {
    fs::read_to_string(root().join(name))
        .unwrap()
        .replace("\r\n", "\n")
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
