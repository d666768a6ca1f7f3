//! The ways in which writers differ that a header reveals.
//!
//! A header has no version, and its descriptions get reworded, so each rule looks only at which
//! tags are declared and with what size. The one deviation that no header reveals, the length
//! of an IPE event, is [`IpeLength`].
//!
//! Bytes that frame are events, with two exceptions: [`ZERO_RUN`] and [`is_overwritten_band`].

use crate::io::cursor::Cursor;

/// The declared size of an event that carries its own length.
pub(crate) const VARIABLE: u16 = 0xffff;

/// A named deviation from the format that GHC writes today.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rule {
    /// March to September 2009: events start with their capability, and tags 16 to 19 differ.
    LeadingCap,
    /// April 2009 to GHC 6.12.3: a thread id is declared as 8 bytes and written as 4.
    FalseThreadIdSize,
    /// September 2009 to GHC 7.0.1: STARTUP is declared as 0 bytes and written as 2.
    FalseStartupSize,
    /// GHC 7.8.1 and 7.8.2: stop statuses from 8 on are moved up by one.
    ShiftedStopStatus,
    /// Mercury before September 2011: tags 5, 6, 39 and 40 are Mercury's own.
    Mercury2011,
    /// Eden from 8.2: its two strings end in a NUL.
    EdenTerminatedText,
    /// From GHC 9.2: the last block's size counts the end marker. It is read there in any log.
    EndInsideBlock,
}

/// The rules that apply to one log.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Dialect(u8);

impl Dialect {
    /// Recognises a dialect by the size that `declared` gives each tag.
    pub(crate) fn of(declared: impl Fn(u16) -> Option<u16>) -> Dialect {
        let declares = |tag| declared(tag).is_some();
        // A later writer may grow an event to a size that once meant something else.
        let ends_before = |first: u16| !(first..=255).any(declares);

        let leading_cap = declared(9) == Some(2) && ends_before(20);
        let false_thread_id_size = if leading_cap {
            declared(0) == Some(10) && declares(15)
        } else {
            declared(0) == Some(8) && ends_before(23)
        };
        let false_startup_size = declared(startup_tag(leading_cap)) == Some(0);
        let rules = [
            (Rule::LeadingCap, leading_cap),
            (Rule::FalseThreadIdSize, false_thread_id_size),
            (Rule::FalseStartupSize, false_startup_size),
            (Rule::ShiftedStopStatus, declares(58) && !declares(59)),
            (Rule::Mercury2011, declared(39) == Some(VARIABLE)),
            (Rule::EdenTerminatedText, declares(23) && declares(160)),
            (Rule::EndInsideBlock, declares(90)),
        ];
        let bits = rules.map(|(rule, applies)| u8::from(applies) << rule as u8);
        Dialect(bits.into_iter().sum())
    }

    #[inline]
    pub(crate) fn has(self, rule: Rule) -> bool {
        self.0 >> rule as u8 & 1 == 1
    }

    /// The size that events of `tag` really have, given the one that the header declares.
    pub(crate) fn true_size(self, tag: u16, declared: u16) -> u16 {
        let has_thread_id = matches!(tag, 0..=6 | 8 | 13 | 15) && (8..VARIABLE).contains(&declared);
        let is_startup = tag == startup_tag(self.has(Rule::LeadingCap));
        if self.has(Rule::FalseThreadIdSize) && has_thread_id {
            declared - 4
        } else if self.has(Rule::FalseStartupSize) && is_startup {
            2
        } else {
            declared
        }
    }
}

fn startup_tag(leading_cap: bool) -> u16 {
    if leading_cap { 18 } else { 17 }
}

/// How to read an IPE event whose fields take one byte less than its length says.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum IpeLength {
    /// GHC 9.6.5, 9.8.2, 9.10.1 and later: the byte is not there, and the next event starts early.
    #[default]
    OneTooLarge,
    /// The length is right, and the byte is a field that we do not know.
    Exact,
}

/// Where an event should start, these are lost data. They would frame as two CREATE_THREAD events
/// of thread 0 at time 0, which no runtime writes.
pub(crate) const ZERO_RUN: [u8; 28] = [0; 28];

/// Whether the profiling timer wrote its tick over the start of this payload, which is that of a
/// HEAP_PROF_SAMPLE_COST_CENTRE whose length counts more frames than its depth.
///
/// Without `-threaded` nothing locks the buffer. The band's length survives, so the block frames.
/// The signature is a tick that [starts](starts_tick) so that it covers the band's depth.
pub(crate) fn is_overwritten_band(payload: &[u8]) -> bool {
    // The band's depth is its tenth byte, and a tick has ten bytes before its length.
    const LAST_START: usize = 9 + 10;
    payload.windows(TICK).take(LAST_START + 1).any(starts_tick)
}

/// The bytes of a tick from its length to its depth.
pub(crate) const TICK: usize = 15;

/// Whether `bytes` are a tick's length, capability 0, a count of ticks that is not 0 and fits 32
/// bits, and a depth that agrees with that length.
pub(crate) fn starts_tick(bytes: &[u8]) -> bool {
    let mut bytes = Cursor::new(bytes);
    match (bytes.u16(), bytes.u32(), bytes.u64(), bytes.u8()) {
        (Some(length), Some(0), Some(1..0x1_0000_0000), Some(depth)) => {
            length == 13 + 4 * u16::from(depth)
        }
        _ => false,
    }
}
