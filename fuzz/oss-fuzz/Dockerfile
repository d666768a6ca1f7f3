# For projects/ghc-evlog/ in the OSS-Fuzz repository. REPOSITORY needs this project's address.
FROM gcr.io/oss-fuzz-base/base-builder-rust
ARG REPOSITORY
RUN git clone --depth 1 "$REPOSITORY" ghc-evlog && cp ghc-evlog/.clusterfuzzlite/build.sh $SRC/
WORKDIR $SRC/ghc-evlog
