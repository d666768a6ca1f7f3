//! A lossless codec for GHC's binary eventlog.
