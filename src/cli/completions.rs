//! `evlog completions`

use anyhow::Result;
use clap::{Args, Command};
use clap_complete::Shell;

use super::print::{Outcome, print_text};

const EXAMPLES: &str = "\
Examples:
  evlog completions bash > ~/.local/share/bash-completion/completions/evlog
  evlog completions fish > ~/.config/fish/completions/evlog.fish
  evlog completions zsh > ~/.zfunc/_evlog";

/// Print a script that makes a shell complete commands and options
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Completions {
    /// The shell
    shell: Shell,
}

impl Completions {
    pub(super) fn run(self, mut evlog: Command) -> Result<Outcome> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut evlog, "evlog", &mut script);
        print_text(script)
    }
}
