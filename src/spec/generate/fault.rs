//! The ways to make one length in a log wrong.

use std::fmt;
use std::ops::Range;

use arbitrary::{Arbitrary, Unstructured};

use super::log::{Log, Posted};
use super::random::Random;
use super::values::filler;
use crate::spec::table::encode::{self, Value};
use crate::spec::table::{Layout, Size, WireType};

/// Where an event's length is, after its tag and time.
pub(super) const LENGTH: usize = 10;

/// Where a declaration's size and the length of its description are.
const DECLARED_SIZE: usize = 6;
const DESCRIPTION_LENGTH: usize = 8;

/// The bytes of a declaration, without its description and extension.
const BARE_DECLARATION: usize = 20;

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
    pub(super) fault: Fault,
    pub(crate) bytes: Vec<u8>,
    offset: usize,
    /// What was done, for people.
    account: String,
}

impl FaultyLog {
    /// The log as it would stand in a file.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Where the wrong number or byte is, or the cut.
    pub fn offset(&self) -> usize {
        self.offset
    }
}

impl fmt::Debug for FaultyLog {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, offset) = (self.fault.name(), self.offset);
        write!(f, "{name} at offset {offset}: {}", self.account)
    }
}

/// An offset, the bytes to write there, and a sentence that describes the change.
struct Patch(usize, Vec<u8>, String);

impl Log {
    /// A copy with one fault, or `None` if the log has no place for it.
    ///
    /// A wrong length can happen to give another well-formed log.
    pub fn with_fault(&self, fault: Fault, choices: &mut Unstructured<'_>) -> Option<FaultyLog> {
        self.place(fault, &mut Random::Bytes(choices))
    }

    pub(super) fn place(&self, fault: Fault, random: &mut Random<'_, '_>) -> Option<FaultyLog> {
        let Patch(offset, patch, account) = match fault {
            Fault::LengthTooShort
            | Fault::LengthTooLong
            | Fault::LengthOffByOne
            | Fault::LengthZero
            | Fault::LengthMax => self.wrong_length(fault, random)?,
            Fault::LengthWrapped => return self.wrapped_length(random),
            Fault::StackDepth => self.wrong_depth(random)?,
            Fault::MissingTerminator => self.missing_terminator(random)?,
            Fault::DeclaredSize | Fault::FixedAsVariable | Fault::VariableAsFixed => {
                self.wrong_declaration(fault, random)?
            }
            Fault::BlockSize => self.wrong_block_size(random)?,
            Fault::DescriptionLength | Fault::ExtensionLength => self.huge_length(fault, random)?,
            Fault::Cut => self.cut(random),
        };
        let mut bytes = self.bytes.clone();
        bytes[offset..][..patch.len()].copy_from_slice(&patch);
        if fault == Fault::Cut {
            bytes.truncate(offset);
        }
        Some(FaultyLog {
            fault,
            bytes,
            offset,
            account,
        })
    }

    fn cut(&self, random: &mut Random<'_, '_>) -> Patch {
        // A header is most of a short log, and gets one cut in eight.
        let in_header = random.below(8) == 7;
        let start = usize::from(!in_header) * self.format.header_len();
        let account = format!("the log had {} bytes", self.bytes.len());
        let at = start + random.index(self.bytes.len() - start);
        Patch(at, Vec::new(), account)
    }

    fn wrong_length(&self, fault: Fault, random: &mut Random<'_, '_>) -> Option<Patch> {
        let amount = amount(random);
        let change = |event: &Posted| {
            let at = event.place.start + LENGTH;
            let old = u16::from_be_bytes([self.bytes[at], self.bytes[at + 1]]);
            let (more, less) = (old.checked_add(1), old.checked_sub(1));
            let new = match fault {
                Fault::LengthTooShort => less? - amount % old,
                Fault::LengthTooLong => more? + amount % (u16::MAX - old),
                Fault::LengthOffByOne if amount.is_multiple_of(2) => more.or(less)?,
                Fault::LengthOffByOne => less.or(more)?,
                Fault::LengthZero => 0,
                _ => u16::MAX,
            };
            (new != old).then_some((self.layout(event).name, at, old, new))
        };
        let (name, at, old, new) = random.pick(self.events_with_length().filter_map(change))?;
        let account = format!("the length of {name} is {new}, not {old}");
        Some(Patch(at, new.to_be_bytes().into(), account))
    }

    fn wrapped_length(&self, random: &mut Random<'_, '_>) -> Option<FaultyLog> {
        const WRAP: usize = 1 << 16;
        let (event, text) = random.pick(self.fields(|_, value| matches!(value, Value::Text(_))))?;
        let mut bytes = self.bytes.clone();
        bytes.splice(text.start..text.start, filler(WRAP));
        // The runtime measures a block by what it has written.
        if let Some(block) = event.block.map(|block| &self.blocks[block]) {
            let size = self.block_size((block.len() + WRAP) as u32)?;
            bytes[block.start + LENGTH..][..size.len()].copy_from_slice(&size);
        }
        let name = self.layout(event).name;
        Some(FaultyLog {
            fault: Fault::LengthWrapped,
            bytes,
            offset: event.place.start + LENGTH,
            account: format!("{name} holds {WRAP} bytes more than its length says"),
        })
    }

    fn wrong_depth(&self, random: &mut Random<'_, '_>) -> Option<Patch> {
        let (event, stack) = random.pick(self.fields(|wire, _| wire == WireType::Stack))?;
        let (name, old) = (self.layout(event).name, self.bytes[stack.start]);
        let new = old.wrapping_add(1 + random.below(255) as u8);
        let account = format!("the depth in {name} is {new}, not {old}");
        Some(Patch(stack.start, vec![new], account))
    }

    fn missing_terminator(&self, random: &mut Random<'_, '_>) -> Option<Patch> {
        let terminated = self.fields(|wire, _| matches!(wire, WireType::Cstr | WireType::Cstrs));
        let (event, text) = random.pick(terminated.filter(|(_, text)| !text.is_empty()))?;
        let account = format!("a string in {} lacks its NUL", self.layout(event).name);
        Some(Patch(text.end - 1, vec![b'?'], account))
    }

    fn wrong_declaration(&self, fault: Fault, random: &mut Random<'_, '_>) -> Option<Patch> {
        let size = amount(random) % u16::MAX;
        let suits = |event: &&Posted| {
            (self.layout(event).size == Size::Variable) == (fault == Fault::VariableAsFixed)
        };
        let event = random.pick(self.events.iter().filter(suits))?;
        let (name, old) = (self.layout(event).name, self.layout(event).declared_size);
        let new = match fault {
            Fault::FixedAsVariable => Size::Variable,
            _ if old == Size::Fixed(size) => Size::Fixed(size + 1),
            _ => Size::Fixed(size),
        };
        let at = self.declaration(event.layout) + DECLARED_SIZE;
        let account = format!("the header gives {name} the size {new}, not {old}");
        Some(Patch(at, new.to_wire().to_be_bytes().into(), account))
    }

    fn wrong_block_size(&self, random: &mut Random<'_, '_>) -> Option<Patch> {
        let block = random.pick(&self.blocks)?;
        let marker = LENGTH + usize::from(self.format.marker.as_ref()?.size.to_wire());
        let (old, step) = (block.len() as u32, 1 + u32::from(amount(random)));
        let new = match random.below(8) {
            0 => old - marker as u32,
            1 => 0,
            2 => u32::MAX,
            3..6 => old + step,
            _ => old.saturating_sub(step),
        };
        let account = format!("a block's size is {new}, not {old}");
        Some(Patch(block.start + LENGTH, self.block_size(new)?, account))
    }

    fn huge_length(&self, fault: Fault, random: &mut Random<'_, '_>) -> Option<Patch> {
        let index = random.index(self.format.declared.len());
        let layout = &self.format.declared[index];
        let mut at = self.declaration(index) + DESCRIPTION_LENGTH;
        if fault == Fault::ExtensionLength {
            at += size_of::<u32>() + layout.description.len();
        }
        let new = random.pick([u32::MAX, 1 << 31, i32::MAX as u32, 1 << 24, 1 << 21])?;
        let account = format!("a length in the declaration of {} is {new}", layout.name);
        Some(Patch(at, new.to_be_bytes().into(), account))
    }

    fn events_with_length(&self) -> impl Iterator<Item = &Posted> {
        let has_length = |event: &&Posted| self.layout(event).size == Size::Variable;
        self.events.iter().filter(has_length)
    }

    /// The fields that `wanted` accepts, each with its event and its place in the log.
    fn fields(
        &self,
        wanted: fn(WireType, &Value) -> bool,
    ) -> impl Iterator<Item = (&Posted, Range<usize>)> {
        self.events_with_length().flat_map(move |event| {
            let mut end = event.place.start + LENGTH + size_of::<u16>();
            let fields = self.layout(event).fields.iter().zip(&event.values);
            fields.filter_map(move |(field, value)| {
                let start = end;
                end += encode::field(field.wire, value)?.len();
                wanted(field.wire, value).then_some((event, start..end))
            })
        })
    }

    /// The bytes of this log that the fault makes a reader misread: events, a block marker, or all
    /// that follow a broken header or a cut. In file order, and never empty.
    #[cfg(all(feature = "cli", any(test, feature = "oracles")))]
    pub(crate) fn damaged_by(&self, faulty: &FaultyLog) -> Vec<Range<usize>> {
        let at = faulty.offset;
        let is_hit = |event: &&Posted| {
            event.place.contains(&at) || self.declaration(event.layout) + DECLARED_SIZE == at
        };
        let stretch = match (faulty.fault, &self.format.marker) {
            (Fault::Cut | Fault::DescriptionLength | Fault::ExtensionLength, _) => {
                at..self.bytes.len()
            }
            (Fault::BlockSize, Some(marker)) => at - LENGTH..at + marker.size.to_wire() as usize,
            _ => {
                let events = self.events.iter().filter(is_hit);
                return events.map(|event| event.place.clone()).collect();
            }
        };
        vec![stretch]
    }

    /// Where a declaration starts.
    fn declaration(&self, index: usize) -> usize {
        let len = |layout: &Layout<'_>| {
            BARE_DECLARATION + layout.description.len() + layout.extra_info.len()
        };
        b"hdrbhetb".len() + self.format.declared[..index].iter().map(len).sum::<usize>()
    }

    /// The first field of a block marker.
    fn block_size(&self, size: u32) -> Option<Vec<u8>> {
        let field = self.format.marker.as_ref()?.fields.first()?;
        encode::field(field.wire, &Value::Number(size.into()))
    }
}

/// A number that is small more often than not.
fn amount(random: &mut Random<'_, '_>) -> u16 {
    let shift = [12, 10, 8, 0][random.below(4) as usize];
    random.bits(2) as u16 >> shift
}
