//! Lists the files of vectors and reports, so that adding one needs no change to the code,
//! and tells the tests whether they are in the packaged crate.

use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    if !Path::new("fuzz").exists() {
        println!("cargo::rustc-cfg=packaged");
    }
    if env::var_os("CARGO_FEATURE_CLI").is_some() {
        embed("vectors")?;
        embed("reported")?;
    }
    Ok(())
}

/// Writes a slice of the stem and text of each TOML file in a folder of `conformance/`.
fn embed(name: &str) -> io::Result<()> {
    let folder = format!("conformance/{name}");
    println!("cargo::rerun-if-changed={folder}");
    let mut entries = Vec::new();
    for entry in fs::read_dir(&folder)? {
        let file = entry?.file_name().to_string_lossy().into_owned();
        if let Some(stem) = file
            .strip_suffix(".toml")
            .filter(|_| !file.starts_with('.'))
        {
            let path = format!("/{folder}/{file}");
            entries.push(format!(
                "({stem:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), {path:?})))"
            ));
        }
    }
    entries.sort();
    let out = env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?;
    fs::write(
        Path::new(&out).join(format!("{name}.rs")),
        format!("&[{}]", entries.join(", ")),
    )
}
