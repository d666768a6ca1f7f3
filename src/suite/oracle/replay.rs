//! Runs every oracle on its saved inputs, with no fuzzer.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, panic};

use rayon::prelude::*;

use super::ALL;

fn fuzz_folder(path: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "fuzz", path].iter().collect()
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap_or_else(|error| panic!("{folder:?}: {error}"));
    entries.map(|entry| entry.unwrap().path()).collect()
}

/// Whether git keeps the input. What a fuzzer adds to the folder is named by its hash alone.
fn is_saved(path: &Path) -> bool {
    let name = path.file_name().unwrap().to_string_lossy();
    name.starts_with("seed-") || name.starts_with("regression-")
}

#[test]
#[cfg_attr(packaged, ignore = "needs fuzz/, which the package leaves out")]
fn saved_inputs_pass() {
    let mut cases = Vec::new();
    for target in ALL {
        let mut inputs = files_in(&fuzz_folder("corpus").join(target.name));
        inputs.retain(|path| is_saved(path));
        assert!(!inputs.is_empty(), "{} has no seeds", target.name);
        cases.extend(inputs.into_iter().map(|path| (target, path)));
    }
    let failures = cases.par_iter().filter_map(|(target, path)| {
        let input = fs::read(path).unwrap();
        let failed = panic::catch_unwind(|| (target.check)(&input)).is_err();
        failed.then(|| format!("{}\n{}", path.display(), target.describe(&input)))
    });
    let failures: Vec<_> = failures.collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
#[cfg_attr(packaged, ignore = "needs fuzz/, which the package leaves out")]
fn every_oracle_is_a_fuzz_target() {
    let manifest = fs::read_to_string(fuzz_folder("Cargo.toml")).unwrap();
    let manifest: toml::Table = manifest.parse().unwrap();
    let binaries = manifest["bin"].as_array().unwrap().iter();
    let binaries: BTreeSet<_> = binaries.map(|bin| bin["name"].as_str().unwrap()).collect();
    assert_eq!(binaries, ALL.iter().map(|target| target.name).collect());

    for target in ALL {
        let source = fuzz_folder(&format!("fuzz_targets/{}.rs", target.name));
        let call = format!("target!({})", target.name);
        let has_call = fs::read_to_string(&source).is_ok_and(|source| source.contains(&call));
        assert!(has_call, "{source:?} should hold {call}");
        if let Some(dictionary) = target.dictionary() {
            assert!(fuzz_folder("dictionaries").join(dictionary).is_file());
        }
    }
}
