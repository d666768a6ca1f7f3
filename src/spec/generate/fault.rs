//! The catalogue of length faults.

use std::fmt;
use std::ops::Range;

use arbitrary::{Arbitrary, Unstructured};

use super::dice::Dice;
use super::log::{Log, Posted};
use super::values::filler;
use super::well_formed::is_well_formed;
use crate::spec::table::encode::{self, Value};
use crate::spec::table::{Layout, Size, WireType};

/// Where an event's length is, after its tag and time.
pub(super) const LENGTH: usize = 10;

/// Where a declaration's size and the length of its description are, and the bytes that it takes
/// beside its description and extension.
const DECLARED_SIZE: usize = 6;
const DESCRIPTION_LENGTH: usize = 8;
const BARE_DECLARATION: usize = 20;

/// How often a fault is placed anew, in search of a place where it breaks the log.
const TRIES: usize = 200;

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
        let roll = Dice::Bytes(choices).below(Fault::ALL.len() as u64);
        Ok(Fault::ALL[roll as usize])
    }
}

/// A [`Log`] with one [`Fault`].
#[derive(Clone)]
pub struct FaultyLog {
    pub(crate) fault: Fault,
    pub(crate) bytes: Vec<u8>,
    offset: usize,
    /// The bytes of the valid log whose reading the fault bears on directly: events, block
    /// markers, or all that follow a broken header or a cut. In file order, and never empty.
    #[cfg_attr(
        not(feature = "oracles"),
        allow(dead_code, reason = "only the oracles read it")
    )]
    pub(crate) victims: Vec<Range<usize>>,
    /// A tag and the size that the header now gives it.
    pub(super) redeclared: Option<(u16, Size)>,
    /// What was done, for people.
    pub(crate) account: String,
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

impl Log {
    /// A copy with one fault, or `None` if the log has no place for it.
    ///
    /// A wrong length can happen to give another well-formed log.
    pub fn with_fault(&self, fault: Fault, choices: &mut Unstructured<'_>) -> Option<FaultyLog> {
        self.place(fault, &mut Dice::Bytes(choices))
    }

    /// As [`Log::with_fault`], but the result is never well formed.
    pub(crate) fn broken_by(&self, fault: Fault, dice: &mut Dice<'_, '_>) -> Option<FaultyLog> {
        let mut tries = (0..TRIES).map_while(|_| self.place(fault, dice));
        tries.find(|faulty| !self.survives(faulty))
    }

    /// Whether the result of a fault is itself a well-formed log.
    pub(crate) fn survives(&self, faulty: &FaultyLog) -> bool {
        use Fault::{Cut, DescriptionLength, ExtensionLength};
        !matches!(faulty.fault, Cut | DescriptionLength | ExtensionLength)
            && is_well_formed(&self.format, faulty.redeclared, &faulty.bytes)
    }

    fn place(&self, fault: Fault, dice: &mut Dice<'_, '_>) -> Option<FaultyLog> {
        match fault {
            Fault::LengthTooShort => self.wrong_length(fault, dice, |length, amount| {
                amount.checked_rem(length).map(|less| length - 1 - less)
            }),
            Fault::LengthTooLong => self.wrong_length(fault, dice, |length, amount| {
                Some(amount.checked_rem(u16::MAX - length)? + length + 1)
            }),
            Fault::LengthOffByOne => self.wrong_length(fault, dice, |length, amount| {
                let (more, less) = (length.checked_add(1), length.checked_sub(1));
                [more.or(less), less.or(more)][usize::from(amount % 2)]
            }),
            Fault::LengthZero => self.wrong_length(fault, dice, |_, _| Some(0)),
            Fault::LengthMax => self.wrong_length(fault, dice, |_, _| Some(u16::MAX)),
            Fault::LengthWrapped => self.wrapped_length(dice),
            Fault::StackDepth => self.wrong_depth(dice),
            Fault::MissingTerminator => self.missing_terminator(dice),
            Fault::DeclaredSize | Fault::FixedAsVariable | Fault::VariableAsFixed => {
                self.wrong_declaration(fault, dice)
            }
            Fault::BlockSize => self.wrong_block_size(dice),
            Fault::DescriptionLength | Fault::ExtensionLength => self.huge_length(fault, dice),
            Fault::Cut => {
                // A header is most of a short log, and gets one cut in eight.
                let in_header = dice.below(8) == 7;
                let start = usize::from(!in_header) * self.format.header_len();
                let at = start + dice.index(self.bytes.len() - start);
                let account = format!("the log had {} bytes", self.bytes.len());
                let mut cut = self.patched(fault, at, &[], at..self.bytes.len(), account);
                cut.bytes.truncate(at);
                Some(cut)
            }
        }
    }

    /// Replaces an event's length by what `wrong` makes of it and of a random amount.
    fn wrong_length(
        &self,
        fault: Fault,
        dice: &mut Dice<'_, '_>,
        wrong: impl Fn(u16, u16) -> Option<u16>,
    ) -> Option<FaultyLog> {
        let amount = amount(dice);
        let is_variable = |event: &&Posted| self.layout(event).size == Size::Variable;
        let places = self.events.iter().filter(is_variable).filter_map(|event| {
            let at = event.place.start + LENGTH;
            let old = u16::from_be_bytes([self.bytes[at], self.bytes[at + 1]]);
            Some((
                event,
                at,
                old,
                wrong(old, amount).filter(|&new| new != old)?,
            ))
        });
        let (event, at, old, new) = dice.pick(places)?;
        let name = self.layout(event).name;
        let account = format!("the length of {name} is {new}, not {old}");
        Some(self.patched(fault, at, &new.to_be_bytes(), event.place.clone(), account))
    }

    fn wrapped_length(&self, dice: &mut Dice<'_, '_>) -> Option<FaultyLog> {
        const WRAP: usize = 1 << 16;
        let (event, text) = dice.pick(self.fields(|_, value| matches!(value, Value::Text(_))))?;
        let name = self.layout(event).name;
        let account = format!("{name} holds {WRAP} bytes more than its length says");
        let at = event.place.start + LENGTH;
        let mut faulty = self.patched(Fault::LengthWrapped, at, &[], event.place.clone(), account);
        faulty.bytes.splice(text.start..text.start, filler(WRAP));
        // The runtime measures a block by what it has written.
        if let Some(block) = event.block.map(|block| &self.blocks[block]) {
            let size = self.block_size((block.len() + WRAP) as u32)?;
            faulty.bytes[block.start + LENGTH..][..size.len()].copy_from_slice(&size);
        }
        Some(faulty)
    }

    fn wrong_depth(&self, dice: &mut Dice<'_, '_>) -> Option<FaultyLog> {
        let (event, stack) = dice.pick(self.fields(|wire, _| wire == WireType::Stack))?;
        let old = self.bytes[stack.start];
        let new = old.wrapping_add(1 + dice.below(255) as u8);
        let name = self.layout(event).name;
        let account = format!("the depth in {name} is {new}, not {old}");
        let victim = event.place.clone();
        Some(self.patched(Fault::StackDepth, stack.start, &[new], victim, account))
    }

    fn missing_terminator(&self, dice: &mut Dice<'_, '_>) -> Option<FaultyLog> {
        let terminated = self.fields(|wire, _| matches!(wire, WireType::Cstr | WireType::Cstrs));
        let (event, text) = dice.pick(terminated.filter(|(_, text)| !text.is_empty()))?;
        let account = format!("a string in {} lacks its NUL", self.layout(event).name);
        let victim = event.place.clone();
        Some(self.patched(
            Fault::MissingTerminator,
            text.end - 1,
            b"?",
            victim,
            account,
        ))
    }

    fn wrong_declaration(&self, fault: Fault, dice: &mut Dice<'_, '_>) -> Option<FaultyLog> {
        let amount = amount(dice);
        let suits = |event: &&Posted| {
            (self.layout(event).size == Size::Variable) == (fault == Fault::VariableAsFixed)
        };
        let event = dice.pick(self.events.iter().filter(suits))?;
        let layout = self.layout(event);
        let old = layout.declared_size;
        let new = match fault {
            Fault::FixedAsVariable => Size::Variable,
            _ => Size::Fixed(match amount % u16::MAX {
                same if same == old.to_wire() => same + 1,
                other => other,
            }),
        };
        let at = self.declaration(event.layout) + DECLARED_SIZE;
        let account = format!("the header gives {} the size {new}, not {old}", layout.name);
        let alike = self.events.iter().filter(|e| e.layout == event.layout);
        Some(FaultyLog {
            victims: alike.map(|event| event.place.clone()).collect(),
            redeclared: Some((layout.tag, new)),
            ..self.patched(fault, at, &new.to_wire().to_be_bytes(), 0..0, account)
        })
    }

    fn wrong_block_size(&self, dice: &mut Dice<'_, '_>) -> Option<FaultyLog> {
        let block = dice.pick(&self.blocks)?;
        let marker = LENGTH + usize::from(self.format.marker.as_ref()?.size.to_wire());
        let (old, step) = (block.len() as u32, 1 + u32::from(amount(dice)));
        let new = match dice.below(8) {
            0 => old - marker as u32,
            1 => 0,
            2 => u32::MAX,
            3..6 => old + step,
            _ => old.saturating_sub(step),
        };
        let account = format!("a block's size is {new}, not {old}");
        let (at, victim) = (block.start + LENGTH, block.start..block.start + marker);
        Some(self.patched(
            Fault::BlockSize,
            at,
            &self.block_size(new)?,
            victim,
            account,
        ))
    }

    fn huge_length(&self, fault: Fault, dice: &mut Dice<'_, '_>) -> Option<FaultyLog> {
        let index = dice.index(self.format.declared.len());
        let layout = &self.format.declared[index];
        let mut at = self.declaration(index) + DESCRIPTION_LENGTH;
        if fault == Fault::ExtensionLength {
            at += size_of::<u32>() + layout.description.len();
        }
        let new = dice.pick([u32::MAX, 1 << 31, i32::MAX as u32, 1 << 24, 1 << 21])?;
        let account = format!("a length in the declaration of {} is {new}", layout.name);
        let victims = at..self.bytes.len();
        Some(self.patched(fault, at, &new.to_be_bytes(), victims, account))
    }

    fn patched(
        &self,
        fault: Fault,
        offset: usize,
        patch: &[u8],
        victim: Range<usize>,
        account: String,
    ) -> FaultyLog {
        let mut bytes = self.bytes.clone();
        bytes[offset..][..patch.len()].copy_from_slice(patch);
        FaultyLog {
            fault,
            bytes,
            offset,
            victims: Vec::from([victim]),
            redeclared: None,
            account,
        }
    }

    /// The fields that `wanted` accepts, each with its event and its place in the log.
    fn fields(
        &self,
        wanted: fn(WireType, &Value) -> bool,
    ) -> impl Iterator<Item = (&Posted, Range<usize>)> {
        let is_variable = |event: &&Posted| self.layout(event).size == Size::Variable;
        (self.events.iter().filter(is_variable)).flat_map(move |event| {
            let mut end = event.place.start + LENGTH + size_of::<u16>();
            let fields = self.layout(event).fields.iter().zip(&event.values);
            fields.filter_map(move |(field, value)| {
                let start = end;
                end += encode::field(field.wire, value)?.len();
                wanted(field.wire, value).then_some((event, start..end))
            })
        })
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
fn amount(dice: &mut Dice<'_, '_>) -> u16 {
    let shift = [12, 10, 8, 0][dice.below(4) as usize];
    dice.bits(2) as u16 >> shift
}
