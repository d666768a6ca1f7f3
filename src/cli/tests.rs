//! The commands as one family.

use std::collections::HashMap;

use clap::{Command, CommandFactory, Parser};

use super::Arguments;

fn evlog() -> Command {
    let mut evlog = Arguments::command().disable_help_subcommand(true);
    evlog.build();
    evlog
}

/// The words of each command in a piece of shell, without redirections.
fn shell_commands(script: &str) -> Vec<Vec<String>> {
    let (mut commands, mut words, mut word) = (Vec::new(), Vec::new(), String::new());
    let mut quote = None;
    for character in script.replace("\\\n", " ").chars().chain(['\n']) {
        match character {
            _ if quote == Some(character) => quote = None,
            '\'' | '"' if quote.is_none() => quote = Some(character),
            ' ' | '\n' | '|' | '<' | '>' | '#' if quote.is_none() => {
                words.extend((!word.is_empty()).then(|| std::mem::take(&mut word)));
                if character != ' ' {
                    commands.push(std::mem::take(&mut words));
                }
            }
            _ => word.push(character),
        }
    }
    commands
}

#[test]
fn each_help_has_an_example_and_every_example_parses() {
    let evlog = evlog();
    for command in evlog.get_subcommands().chain([&evlog]) {
        let name = command.get_name();
        let notes = command.get_after_help().map(ToString::to_string);
        let notes = notes.unwrap_or_default();
        let lines: Vec<_> = notes
            .lines()
            .filter(|line| line.starts_with("  "))
            .collect();
        let mut examples = shell_commands(&lines.join("\n"));
        examples.retain(|words| words.first().is_some_and(|program| program == "evlog"));
        assert!(
            examples.iter().flatten().any(|word| word == name),
            "`{name} --help` has no example"
        );
        for words in examples {
            if let Err(error) = Arguments::try_parse_from(&words) {
                panic!("{words:?}: {error}");
            }
        }
    }
}

#[test]
fn a_flag_is_the_same_in_every_command() {
    let (mut by_long, mut by_short) = (HashMap::new(), HashMap::new());
    for command in evlog().get_subcommands() {
        for flag in command.get_arguments() {
            let place = format!("`{}` of `{}`", flag.get_id(), command.get_name());
            assert!(flag.get_help().is_some(), "{place} has no help");
            let Some(long) = flag.get_long() else {
                assert!(flag.is_positional(), "{place} has no long name");
                continue;
            };
            let shape = format!(
                "{:?} {:?} {:?} {:?}",
                flag.get_short(),
                flag.get_action(),
                flag.get_value_names(),
                flag.get_value_delimiter()
            );
            let first = by_long.entry(long.to_owned()).or_insert(shape.clone());
            assert_eq!(*first, shape, "{place}");
            if let Some(short) = flag.get_short() {
                let first = by_short.entry(short).or_insert(long.to_owned());
                assert_eq!(first, long, "{place}");
            }
            if long == "format" {
                let formats = flag.get_possible_values();
                assert_eq!(flag.get_default_values(), ["human"], "{place}");
                assert_eq!(formats[1].get_name(), "json", "{place}");
            }
        }
    }
}
