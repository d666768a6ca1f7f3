//! `evlog man`

use std::io::{self, Write};

use anyhow::Result;
use clap::{Args, Command};
use clap_mangen::Man as Page;
use clap_mangen::roff::{Roff, bold, roman};

use super::print::{Outcome, print_text};

const EXAMPLES: &str = "\
Examples:
  evlog man | man -l -
  evlog man > ~/.local/share/man/man1/evlog.1";

/// Print the manual page, which covers every command
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Man {}

impl Man {
    pub(super) fn run(self, evlog: Command) -> Result<Outcome> {
        let mut evlog = evlog.disable_help_subcommand(true);
        evlog.build();
        let mut text = Vec::new();
        let page = Page::new(evlog.clone());
        page.render_title(&mut text)?;
        page.render_name_section(&mut text)?;
        page.render_synopsis_section(&mut text)?;
        page.render_description_section(&mut text)?;
        write_notes(&evlog, &mut text)?;
        for command in evlog.get_subcommands() {
            write_command(command, &mut text)?;
        }
        print_text(text)
    }
}

/// Writes what would be a command's own page as one section, with subsections.
fn write_command(command: &Command, out: &mut Vec<u8>) -> io::Result<()> {
    let page = Page::new(command.clone());
    let mut text = Vec::new();
    let usage = command.clone().render_usage().to_string();
    Roff::new()
        .text([bold(usage.trim_start_matches("Usage: "))])
        .to_writer(&mut text)?;
    page.render_description_section(&mut text)?;
    write_notes(command, &mut text)?;
    page.render_options_section(&mut text)?;

    writeln!(out, ".SH \"EVLOG {}\"", command.get_name().to_uppercase())?;
    for line in String::from_utf8_lossy(&text).lines() {
        match line.strip_prefix(".SH ") {
            Some("DESCRIPTION") => writeln!(out, ".PP")?,
            Some(heading) => writeln!(out, ".SS {heading}")?,
            None => writeln!(out, "{line}")?,
        }
    }
    Ok(())
}

/// Writes the text that ends `--help`. Its indented lines are examples, and keep their shape.
fn write_notes(command: &Command, out: &mut Vec<u8>) -> io::Result<()> {
    let notes = command.get_after_help().map(ToString::to_string);
    let mut roff = Roff::new();
    for paragraph in notes.iter().flat_map(|notes| notes.split("\n\n")) {
        roff.control("PP", []);
        if paragraph.contains("\n  ") {
            roff.control("nf", []);
        }
        roff.text([roman(paragraph)]).control("fi", []);
    }
    roff.to_writer(out)
}
