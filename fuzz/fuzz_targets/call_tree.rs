#![no_main]

ghc_evlog_fuzz::target!(call_tree);
