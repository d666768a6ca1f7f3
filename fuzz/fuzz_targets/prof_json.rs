#![no_main]

ghc_evlog_fuzz::target!(prof_json);
