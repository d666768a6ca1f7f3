#![no_main]

ghc_evlog_fuzz::target!(heap_profile);
