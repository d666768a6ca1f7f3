#![no_main]

ghc_evlog_fuzz::target!();
