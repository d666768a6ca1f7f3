//! Every code of `check`. To add one, add it to its topic's list.

mod framing;
#[cfg(feature = "cli")]
mod mercury;
#[cfg(feature = "cli")]
mod ordering;
#[cfg(all(test, feature = "cli"))]
mod page;
#[cfg(feature = "cli")]
mod text;

#[cfg(feature = "cli")]
use super::code::Code;

/// Every code, under its heading in `docs/diagnostics.md`.
#[cfg(feature = "cli")]
const TOPICS: &[(&str, &[Code])] = &[
    ("The bytes of an eventlog", framing::ALL),
    ("The order of events", ordering::ALL),
    ("Profiles and reports", text::ALL),
    ("Mercury's deep profiles", mercury::ALL),
];

#[cfg(feature = "cli")]
impl Code {
    pub(crate) fn all() -> impl Iterator<Item = Code> {
        TOPICS.iter().flat_map(|(_, codes)| codes.iter().copied())
    }

    pub(crate) fn named(name: &str) -> Option<Code> {
        Code::all().find(|code| code.as_str() == name)
    }
}

#[cfg(all(test, feature = "cli"))]
mod tests {
    use super::TOPICS;

    #[test]
    fn no_two_codes_share_a_name() {
        let codes = TOPICS.iter().flat_map(|(_, codes)| codes.iter());
        let mut names: Vec<_> = codes.map(|code| code.as_str()).collect();
        names.sort_unstable();
        assert_eq!(names.windows(2).find(|pair| pair[0] == pair[1]), None);
    }
}
