//! Stable names for the kinds of fault.

use std::fmt;

/// How much a finding matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Severity {
    /// Nothing is wrong, but the reader of the report should know.
    Note,
    /// Everything was decoded, but something deviates.
    Warning,
    /// Bytes are missing or cannot be trusted.
    Error,
}

impl Severity {
    /// The word that `evlog check` prints.
    pub fn as_str(self) -> &'static str {
        match self {
            Severity::Note => "note",
            Severity::Warning => "warning",
            Severity::Error => "error",
        }
    }
}

/// A kind of fault. Its name, such as `truncated-event`, never changes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Code(pub(super) &'static Definition);

#[derive(PartialEq, Eq, Hash)]
pub(super) struct Definition {
    pub(super) name: &'static str,
    pub(super) severity: Severity,
    #[cfg(all(test, feature = "cli"))]
    pub(super) meaning: &'static str,
    pub(super) blame: &'static str,
    pub(super) help: &'static str,
}

impl Code {
    /// The name that `evlog check` prints.
    pub fn as_str(self) -> &'static str {
        self.0.name
    }

    pub(crate) fn severity(self) -> Severity {
        self.0.severity
    }

    /// What the code stands for, in a sentence.
    #[cfg(all(test, feature = "cli"))]
    pub(crate) fn meaning(self) -> &'static str {
        self.0.meaning.trim_start()
    }

    /// Whose fault it is, where the bytes tell no more.
    pub(crate) fn blame(self) -> &'static str {
        self.0.blame
    }

    /// What to do about it.
    pub(crate) fn help(self) -> &'static str {
        self.0.help
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl fmt::Debug for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Defines one topic's codes as constants of [`Code`], and `ALL` as their list.
/// The doc comment is also the code's entry in `docs/diagnostics.md`.
macro_rules! codes {
    ($(
        $(#[doc = $meaning:literal])+
        $visibility:vis $constant:ident = $severity:ident($name:literal) {
            blame: $blame:expr,
            help: $help:expr,
        }
    )*) => {
        impl Code {$(
            $(#[doc = $meaning])+
            $visibility const $constant: Self = Self(&Definition {
                name: $name,
                severity: Severity::$severity,
                #[cfg(all(test, feature = "cli"))]
                meaning: concat!($($meaning),+),
                blame: $blame,
                help: $help,
            });
        )*}

        #[cfg(feature = "cli")]
        pub(super) const ALL: &[Code] = &[$(Code::$constant),*];
    };
}

pub(super) use codes;
