//! What may be quoted from a private log: the runtime's name and flags, and numbers that cannot be text.

use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::io::words::grouped;

/// Fewer bytes than this read as text too often by chance.
pub(crate) const TEXT: usize = 6;

/// Whether bytes are all ASCII, all beyond it, or ASCII in UTF-16 of either byte order.
// No early exit, so that a scan is vectorised.
#[inline(always)]
pub(crate) fn reads_as_text(&[a, b, c, d, e, f]: &[u8; TEXT]) -> bool {
    let within = |first: u8, last: u8, [x, y, z]: [u8; 3]| {
        let above = |byte: u8| byte.wrapping_sub(first);
        above(x).max(above(y)).max(above(z)) <= last - first
    };
    let (even, odd) = ([a, c, e], [b, d, f]);
    let ascii = |half| within(b' ', b'~', half);
    let beyond = |half| within(0x80, 0xfe, half);
    let zeros = |half| within(0, 0, half);
    (ascii(even) & (ascii(odd) | zeros(odd)))
        | (zeros(even) & ascii(odd))
        | (beyond(even) & beyond(odd))
}

/// Whether a number is too large for a real time or count. Eight bytes of text always are.
#[inline]
pub(crate) fn is_absurd(number: u64) -> bool {
    number >> 53 != 0
}

/// Whether a number from a log cannot be text that damage has shifted.
pub(crate) fn is_harmless(number: u64) -> bool {
    let bytes = number.to_be_bytes();
    let is_text = |at: usize| bytes[at..].first_chunk().is_some_and(reads_as_text);
    !is_absurd(number) && !(0..bytes.len()).any(is_text)
}

/// A number from a log, for a message. It is hidden if it may be text.
pub(crate) fn figure(number: u64) -> String {
    match is_harmless(number) {
        true => grouped(number),
        false => HIDDEN.into(),
    }
}

/// Stands for a number that may be text.
pub(crate) const HIDDEN: &str = "(hidden)";

/// As much of the start of an RTS_IDENTIFIER as a known runtime would write.
pub(crate) fn runtime_name(identifier: &[u8]) -> Option<&str> {
    static NAME: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?x-u) ^ (
              (GHC|Eden) - \d\d? (\.\d\d?){1,2} (\.20\d\d[01]\d[0-3]\d)? \b
              (\ rts (_(thr|debug|dyn|p[cmp]?|ms|l|v)){0,5} | \ generated)?
            | mmc - (DEV | unknown | rotd-20\d\d-\d\d-\d\d | \d\d\.\d\d(\.\d)?)
        )";
        Regex::new(pattern).expect("the pattern is valid")
    });
    str::from_utf8(NAME.find(identifier)?.as_bytes()).ok()
}

/// An RTS flag, with `...` for whatever follows its name and is no number or list of event classes.
pub(crate) fn rts_flag(flag: &str) -> String {
    static START: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?x-u) ^ (
              -(ol | po | [rsSt] | h[a-zA-Z]?)
            | -[lv] [-afgnpstuIT]{0,12} $
            | (-maxN | -Mgrace= | -[a-zA-Z]{1,2} | --[-a-z]{1,40} =?) (\d[.\d]{0,11} [kmgwKMGW%]? $)?
        )";
        Regex::new(pattern).expect("the pattern is valid")
    });
    let kept = START.find(flag.as_bytes()).map_or(0, |start| start.end());
    let rest = if kept < flag.len() { "..." } else { "" };
    format!("{}{rest}", &flag[..kept])
}

#[cfg(test)]
mod tests {
    use super::{figure, rts_flag, runtime_name};

    #[test]
    fn a_flag_keeps_its_name_and_its_number() {
        let plain = "-l-agu -N -N8 -A16m -qg1 -hT -pj -s -V0.002 --nonmoving-gc --numa=3 -maxN4";
        for flag in plain.split(' ') {
            assert_eq!(rts_flag(flag), flag);
        }
        for (flag, shown) in [
            ("-ol/home/me/log", "-ol..."),
            ("-sstats", "-s..."),
            ("-t1234", "-t..."),
            ("-hcMain.secret", "-hc..."),
            ("--key=4111111111111111", "--key=..."),
            ("hunter2", "..."),
        ] {
            assert_eq!(rts_flag(flag), shown);
        }
    }

    #[test]
    fn a_name_ends_where_a_runtime_s_would() {
        for name in [
            "GHC-9.10.3 rts_thr_p",
            "GHC-9.1.20210309 rts_l",
            "GHC-8.9.0.20190612 rts_thr_debug",
            "GHC-7.10.20150612 rts_l_pm",
            "mmc-DEV",
        ] {
            let longer = format!("{name}_hunter2");
            assert_eq!(runtime_name(longer.as_bytes()), Some(name));
        }
        assert_eq!(runtime_name(b"GHC-9.6.4111111111111111"), Some("GHC-9.6"));
        assert_eq!(runtime_name(b"GHC-hunter2"), None);
    }

    #[test]
    fn a_number_is_shown_unless_it_may_be_text() {
        let a_day = 86_400_000_000_000;
        assert_eq!(figure(a_day), "86,400,000,000,000");
        for text in [b"\0\0hunter", b"\0\0\0h\0u\0n", b"\x93\x07a key!"] {
            assert_eq!(figure(u64::from_be_bytes(*text)), "(hidden)");
        }
    }
}
