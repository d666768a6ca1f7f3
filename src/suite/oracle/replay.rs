//! Runs every oracle on its saved inputs, with no fuzzer.

use std::path::PathBuf;
use std::{fs, panic};

use super::targets;

fn fuzz_folder(path: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "fuzz", path].iter().collect()
}

#[test]
#[cfg_attr(packaged, ignore = "needs fuzz/, which the package leaves out")]
fn saved_inputs_pass() {
    for target in targets() {
        let entries = fs::read_dir(fuzz_folder("corpus").join(target.name)).expect(target.name);
        let mut saved = Vec::from_iter(entries.map(|entry| entry.unwrap().path()));
        // What a fuzzer adds to the folder is named by its hash alone.
        saved.retain(|path| path.file_name().unwrap().as_encoded_bytes().contains(&b'-'));
        assert!(!saved.is_empty(), "{} has no seeds", target.name);
        for path in saved {
            let input = fs::read(&path).unwrap();
            let passes = panic::catch_unwind(|| (target.check)(&input)).is_ok();
            assert!(passes, "{}\n{}", path.display(), (target.describe)(&input));
        }
    }
}

#[test]
#[cfg_attr(packaged, ignore = "needs fuzz/, which the package leaves out")]
fn every_oracle_is_a_fuzz_target() {
    let manifest = fs::read_to_string(fuzz_folder("Cargo.toml")).unwrap();
    for name in targets().map(|target| target.name) {
        let is_listed = manifest.contains(&format!("name = \"{name}\""));
        assert!(is_listed, "fuzz/Cargo.toml needs a [[bin]] named {name}");
    }
}
