//! The command line in a log, sorted as the runtime sorts it.

use crate::codec::event::Texts;

#[derive(Default)]
pub(crate) struct CommandLine {
    /// The program's path, and then its own arguments.
    pub(crate) arguments: Vec<String>,
    /// The runtime's. Those from `GHCRTS` and `-with-rtsopts` are not in a log.
    pub(crate) flags: Vec<String>,
}

impl CommandLine {
    pub(crate) fn of_log(given: Texts<'_>) -> CommandLine {
        CommandLine::of(
            given
                .iter()
                .map(|word| String::from_utf8_lossy(word.as_bytes())),
        )
    }

    pub(crate) fn of(given: impl IntoIterator<Item = impl AsRef<str>>) -> CommandLine {
        let mut line = CommandLine::default();
        let (mut in_flags, mut is_over) = (false, false);
        for argument in given {
            match argument.as_ref() {
                argument if is_over || line.arguments.is_empty() => {
                    line.arguments.push(argument.into())
                }
                sign @ ("+RTS" | "-RTS") => in_flags = sign == "+RTS",
                "--RTS" => is_over = true,
                "--" => {
                    is_over = true;
                    line.arguments.push("--".into());
                }
                flag if in_flags => line.flags.push(flag.into()),
                argument => line.arguments.push(argument.into()),
            }
        }
        line
    }
}

/// Whether the last `-l` flag, which overrides all others, leaves a default `class` of events on.
pub(crate) fn logs_class(flags: &[String], class: char) -> bool {
    let classes = flags.iter().rev().find_map(|flag| flag.strip_prefix("-l"));
    classes.is_some_and(|classes| {
        let last = classes.rfind(['a', class]);
        last.is_none_or(|at| !classes[..at].ends_with('-'))
    })
}

pub(crate) fn is_nonmoving(flags: &[String]) -> bool {
    (flags.iter()).any(|flag| flag == "-xn" || flag == "--nonmoving-gc")
}
