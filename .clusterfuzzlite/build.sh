#!/usr/bin/env bash
# Puts each fuzz target in $OUT with its seeds, dictionary and options, for ClusterFuzzLite and
# OSS-Fuzz. Run it in the project's root. Its arguments go to `cargo fuzz build`.
set -euo pipefail
out=$(realpath "${OUT:?set OUT to the folder for the targets}")

cargo fuzz build --debug-assertions -O "$@"
host=$(rustc -vV | sed -n 's/^host: //p')
for target in $(cargo fuzz list); do
    cp "fuzz/target/$host/release/$target" "$out/"
    rm -f "$out/${target}_seed_corpus.zip"
    find "fuzz/corpus/$target" -name 'seed-*' -o -name 'regression-*' |
        zip -q -j "$out/${target}_seed_corpus.zip" -@

    # Each target knows its own options. Its coverage build leaves no profile in the tree.
    options=$(EVLOG_FUZZ_PRINT_OPTIONS=1 LLVM_PROFILE_FILE=/dev/null "$out/$target")
    dictionary=$(sed -n 's/^-dict=//p' <<<"$options")
    [ -z "$dictionary" ] || cp "$dictionary" "$out/$target.dict"
    printf '[libfuzzer]\nmax_len = %s\n' "$(sed -n 's/^-max_len=//p' <<<"$options")" \
        >"$out/$target.options"
done
