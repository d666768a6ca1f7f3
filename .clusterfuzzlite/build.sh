#!/usr/bin/env bash
# Puts each fuzz target in $OUT with its seeds, for ClusterFuzzLite and OSS-Fuzz.
# Run it in the project's root. Its arguments go to `cargo fuzz build`.
set -euo pipefail
out=$(realpath "${OUT:?set OUT to the folder for the targets}")

cargo fuzz build --debug-assertions -O --features commands "$@"
host=$(rustc -vV | sed -n 's/^host: //p')
for target in $(cargo fuzz list); do
    cp "fuzz/target/$host/release/$target" "$out/"
    rm -f "$out/${target}_seed_corpus.zip"
    find "fuzz/corpus/$target" -name 'seed-*' -o -name 'regression-*' |
        zip -q -j "$out/${target}_seed_corpus.zip" -@
done
