FROM gcr.io/oss-fuzz-base/base-builder-rust
COPY . $SRC/ghc-evlog
WORKDIR $SRC/ghc-evlog
COPY .clusterfuzzlite/build.sh $SRC/
