#![no_main]

ghc_evlog_fuzz::target!(payload_length);
