//! The ways in which one length in a log can be wrong, and a log that has one.

use std::fmt;
use std::ops::Range;

use arbitrary::{Arbitrary, Unstructured};

use super::log::Log;
use super::random::Random;
use crate::spec::contents::Event;
use crate::spec::read::Reader;

macro_rules! faults {
    ($(#[doc = $doc:literal] $Fault:ident = $name:literal,)*) => {
        /// A way for a length to be wrong.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Fault {
            $(#[doc = $doc] $Fault,)*
        }

        impl Fault {
            /// Every fault.
            pub const ALL: &[Fault] = &[$(Fault::$Fault),*];

            /// The name that `evlog generate --fault` takes, such as `length-zero`.
            pub fn name(self) -> &'static str {
                match self {
                    $(Fault::$Fault => $name,)*
                }
            }

            #[cfg(feature = "cli")]
            pub(crate) fn summary(self) -> &'static str {
                match self {
                    $(Fault::$Fault => $doc.trim().trim_end_matches('.'),)*
                }
            }
        }
    };
}

faults! {
    /// An event's length is less than its payload.
    LengthTooShort = "length-too-short",
    /// An event's length is more than its payload.
    LengthTooLong = "length-too-long",
    /// An event's length is one too large or too small.
    LengthOffByOne = "length-off-by-one",
    /// An event with a payload has the length 0.
    LengthZero = "length-zero",
    /// An event's length is 0xffff.
    LengthMax = "length-max",
    /// A payload is over 65,535 bytes, and its length keeps the low 16 bits.
    LengthWrapped = "length-wrapped",
    /// A stack's depth contradicts its event's length.
    StackDepth = "stack-depth",
    /// A string lacks its NUL.
    MissingTerminator = "missing-terminator",
    /// The header gives an event the wrong size.
    DeclaredSize = "declared-size",
    /// The header says that an event of fixed size carries a length.
    FixedAsVariable = "fixed-as-variable",
    /// The header gives a fixed size to an event that carries a length.
    VariableAsFixed = "variable-as-fixed",
    /// A block marker gives the wrong size.
    BlockSize = "block-size",
    /// A description in the header has a huge length.
    DescriptionLength = "description-length",
    /// An extension in the header has a huge length.
    ExtensionLength = "extension-length",
    /// The log stops early.
    Cut = "cut",
}

impl<'a> Arbitrary<'a> for Fault {
    fn arbitrary(choices: &mut Unstructured<'a>) -> arbitrary::Result<Fault> {
        let index = Random::Bytes(choices).below(Fault::ALL.len() as u64);
        Ok(Fault::ALL[index as usize])
    }
}

/// A [`Log`] with one [`Fault`].
#[derive(Clone)]
pub struct FaultyLog {
    pub(crate) sound: Log,
    pub(crate) fault: Fault,
    pub(crate) bytes: Vec<u8>,
    pub(super) offset: usize,
    /// The bytes of the sound log that are now misread: events, a block marker, or all that follows
    /// a broken header or a cut. In file order, and never empty.
    pub(crate) damaged: Vec<Range<usize>>,
    /// What was done, for people.
    pub(super) account: String,
}

impl FaultyLog {
    /// The log as it would stand in a file.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// What was done to it.
    pub fn fault(&self) -> Fault {
        self.fault
    }

    /// Where the wrong number or byte is, or the cut.
    pub fn offset(&self) -> usize {
        self.offset
    }

    /// The events before the first that the fault spoils. A reader that gives any events should
    /// start with these, unless it refuses a wrong size in the header at once.
    pub fn events_before(&self) -> &[Event] {
        let events = self.sound.events();
        &events[..events.partition_point(|event| event.place.end <= self.damaged[0].start)]
    }

    /// Whether the log is malformed. It nearly always is, but a wrong length can happen to give
    /// another well-formed log, which a reader may accept.
    pub fn must_be_rejected(&self) -> bool {
        let reader = Reader::new(&self.sound.format, &self.bytes);
        reader.and_then(|reader| reader.contents()).is_none()
    }

    /// Whether the lengths of its events lead to what looks like an end marker.
    #[cfg(feature = "cli")]
    pub(crate) fn has_lengths_that_end(&self) -> bool {
        use crate::spec::table::encode::END_MARKER;

        let reader = Reader::new(&self.sound.format, &self.bytes);
        let end = |reader: &Reader<'_>, ipe_excess| {
            let last = reader
                .chain(self.sound.format.header_len(), ipe_excess)
                .last();
            last.is_some_and(|it| self.bytes[it.place.end..].starts_with(&END_MARKER))
        };
        reader.is_some_and(|reader| end(&reader, true) || end(&reader, false))
    }
}

impl fmt::Debug for FaultyLog {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, offset) = (self.fault.name(), self.offset);
        write!(f, "{name} at offset {offset}: {}", self.account)?;
        if f.alternate() {
            write!(f, "\nin {:?}", self.sound)?;
        }
        Ok(())
    }
}
