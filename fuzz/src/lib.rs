//! Makes a libFuzzer target of an oracle in `src/suite/oracle/`.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use ghc_evlog::oracle::{Outcome, Target, targets};
use libfuzzer_sys::Corpus;

/// Defines the target for the oracle that has the name of the program.
#[macro_export]
macro_rules! target {
    () => {
        static TARGET: std::sync::LazyLock<&ghc_evlog::oracle::Target> =
            std::sync::LazyLock::new(|| $crate::named(env!("CARGO_BIN_NAME")));

        /// Raw bytes, which `cargo fuzz` prints as the target describes them.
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
                f.write_str(&(TARGET.describe)(self.0))
            }
        }

        libfuzzer_sys::fuzz_target!(|input: Input<'_>| -> libfuzzer_sys::Corpus {
            $crate::count((TARGET.check)(input.0))
        });

        // `cargo fuzz` has no place for a target's own `-max_len`.
        libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, _seed: u32| {
            let most = most.min(TARGET.max_len);
            libfuzzer_sys::fuzzer_mutate(data, size.min(most), most)
        });
    };
}

pub fn named(name: &str) -> &'static Target {
    let found = targets().find(|target| target.name == name);
    found.expect("the target is listed in src/suite/oracle/")
}

/// Prints the share of inputs that were excused, whenever their number has doubled.
pub fn count(outcome: Outcome) -> Corpus {
    static ALL: AtomicU64 = AtomicU64::new(0);
    static EXCUSED: AtomicU64 = AtomicU64::new(0);
    EXCUSED.fetch_add(u64::from(outcome == Outcome::Excused), Relaxed);
    let (all, excused) = (ALL.fetch_add(1, Relaxed) + 1, EXCUSED.load(Relaxed));
    if all >= 1 << 14 && all.is_power_of_two() {
        let share = 100.0 * excused as f64 / all as f64;
        eprintln!("excused: {share:.2}% ({excused} of {all} inputs)");
    }
    match outcome {
        Outcome::Judged => Corpus::Keep,
        Outcome::Slow | Outcome::Excused => Corpus::Reject,
    }
}
