//! Makes a libFuzzer target of an oracle in `src/suite/oracle/`.

use ghc_evlog::oracle::Target;

/// Defines the target for the oracle of this name.
#[macro_export]
macro_rules! target {
    ($name:ident) => {
        static TARGET: std::sync::LazyLock<&ghc_evlog::oracle::Target> =
            std::sync::LazyLock::new(|| ghc_evlog::oracle::Target::named(stringify!($name)));

        /// Raw bytes, which `cargo fuzz` prints with `Target::describe` when they fail.
        struct Input<'a>(&'a [u8]);

        impl<'a> libfuzzer_sys::arbitrary::Arbitrary<'a> for Input<'a> {
            fn arbitrary(
                bytes: &mut libfuzzer_sys::arbitrary::Unstructured<'a>,
            ) -> libfuzzer_sys::arbitrary::Result<Self> {
                bytes.bytes(bytes.len()).map(Input)
            }
        }

        impl std::fmt::Debug for Input<'_> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(&TARGET.describe(self.0))
            }
        }

        libfuzzer_sys::fuzz_target!(
            init: $crate::supply_options(&TARGET),
            |input: Input<'_>| (TARGET.check)(input.0)
        );
    };
}

/// Starts the program anew with the target's options before the user's, which override them.
///
/// libFuzzer takes options from the command line alone, and `cargo fuzz` has no file for them.
pub fn supply_options(target: &Target) {
    let mut options = vec![format!("-max_len={}", target.max_len), "-timeout=20".into()];
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("dictionaries");
    let dictionary = target.dictionary().map(|name| folder.join(name));
    options.extend(dictionary.map(|path| format!("-dict={}", path.display())));

    // For `.clusterfuzzlite/build.sh`.
    if std::env::var_os("EVLOG_FUZZ_PRINT_OPTIONS").is_some() {
        println!("{}", options.join("\n"));
        std::process::exit(0);
    }
    // OSS-Fuzz runs the program far from its source, and passes options itself.
    if folder.is_dir() && !std::env::args_os().any(|argument| argument == *options[0]) {
        restart_with(&options);
    }
}

#[cfg(unix)]
fn restart_with(options: &[String]) {
    use std::os::unix::process::CommandExt;

    let program = std::env::current_exe().expect("the program knows its path");
    let mut command = std::process::Command::new(program);
    let error = command
        .args(options)
        .args(std::env::args_os().skip(1))
        .exec();
    panic!("cannot start again with {options:?}: {error}");
}

#[cfg(not(unix))]
fn restart_with(options: &[String]) {
    eprintln!("this target runs best with: -- {}", options.join(" "));
}
