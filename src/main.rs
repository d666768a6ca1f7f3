//! The `evlog` command.

fn main() -> std::process::ExitCode {
    ghc_evlog::evlog_main()
}
