# For projects/ghc-evlog/ in the OSS-Fuzz repository, which also asks for `homepage`, `main_repo`
# and `primary_contact`.
language: rust
fuzzing_engines:
  - libfuzzer
sanitizers:
  - address
