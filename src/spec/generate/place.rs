//! Puts one fault into a log.

use std::ops::Range;

use arbitrary::{Arbitrary, Unstructured};

use super::fault::{Fault, FaultyLog};
use super::log::Log;
use super::random::Random;
use super::values::filler;
use crate::spec::contents::Event;
use crate::spec::table::encode::{self, Value};
use crate::spec::table::{Layout, Size, WireType};

/// Where an event's length is, after its tag and time. A block's size is there too.
const LENGTH: usize = 10;

/// Where a declaration's size and the length of its description are.
const DECLARED_SIZE: usize = 6;
const DESCRIPTION_LENGTH: usize = 8;

/// The bytes of a declaration, without its description and extension.
const BARE_DECLARATION: usize = 20;

/// What a length loses when it is cut to 16 bits.
const WRAP: usize = 1 << 16;

impl Log {
    /// A copy with one fault, or `None` if the log has no place for it.
    pub fn with_fault(&self, fault: Fault, choices: &mut Unstructured<'_>) -> Option<FaultyLog> {
        Places::all(self).with_fault(fault, &mut Random::Bytes(choices))
    }

    /// As [`Log::with_fault`], but the result is never well formed.
    #[cfg(feature = "cli")]
    pub(crate) fn broken_by(&self, fault: Fault, random: &mut Random<'_, '_>) -> Option<FaultyLog> {
        let places = Places::all(self);
        let mut tries = (0..200).map_while(|_| places.with_fault(fault, random));
        tries.find(FaultyLog::must_be_rejected)
    }
}

/// Any [`Log`] with any fault that it has a place for.
impl<'a> Arbitrary<'a> for FaultyLog {
    fn arbitrary(choices: &mut Unstructured<'a>) -> arbitrary::Result<FaultyLog> {
        Places::choose(choices, |log| Places::all(log))
    }
}

/// The events and blocks of a log that may get the fault.
pub(crate) struct Places<'a> {
    pub(crate) log: &'a Log,
    pub(crate) events: Vec<&'a Event>,
    pub(crate) blocks: Vec<&'a Range<usize>>,
}

/// Bytes to write at an offset, what that damages, and a sentence that describes the change.
struct Patch(usize, Vec<u8>, Vec<Range<usize>>, String);

impl<'a> Places<'a> {
    pub(crate) fn all(log: &'a Log) -> Self {
        Places {
            log,
            events: log.events().iter().collect(),
            blocks: log.contents.blocks.iter().map(|(place, _)| place).collect(),
        }
    }

    /// The first bytes choose the fault and its place, so that the rest can change the log freely.
    pub(crate) fn choose(
        choices: &mut Unstructured<'_>,
        places_in: fn(&Log) -> Places<'_>,
    ) -> arbitrary::Result<FaultyLog> {
        let (first, place): (Fault, [u8; 6]) = choices.arbitrary()?;
        let log = choices.arbitrary()?;
        let places = places_in(&log);
        // Any log can be cut, and that is the last fault.
        let faults = Fault::ALL.iter().skip_while(|&&fault| fault != first);
        // These vary little and are slow to read, so they are drawn less often.
        let rare = [
            Fault::LengthWrapped,
            Fault::DescriptionLength,
            Fault::ExtensionLength,
        ];
        let mut faults = faults.filter(|fault| !rare.contains(fault) || place[5] % 64 == 37);
        let mut place = Unstructured::new(&place);
        let faulty =
            faults.find_map(|&fault| places.with_fault(fault, &mut Random::Bytes(&mut place)));
        faulty.ok_or(arbitrary::Error::IncorrectFormat)
    }

    fn with_fault(&self, fault: Fault, random: &mut Random<'_, '_>) -> Option<FaultyLog> {
        let mut bytes = self.log.bytes.clone();
        let Patch(offset, patch, damaged, account) = match fault {
            Fault::LengthTooShort
            | Fault::LengthTooLong
            | Fault::LengthOffByOne
            | Fault::LengthZero
            | Fault::LengthMax => self.wrong_length(fault, random)?,
            Fault::LengthWrapped => self.wrapped_length(&mut bytes, random)?,
            Fault::StackDepth => self.wrong_depth(random)?,
            Fault::MissingTerminator => self.missing_terminator(random)?,
            Fault::DeclaredSize | Fault::FixedAsVariable | Fault::VariableAsFixed => {
                self.wrong_declaration(fault, random)?
            }
            Fault::BlockSize => self.wrong_block_size(random)?,
            Fault::DescriptionLength | Fault::ExtensionLength => self.huge_length(fault, random)?,
            Fault::Cut => self.cut(&mut bytes, random),
        };
        bytes[offset..][..patch.len()].copy_from_slice(&patch);
        Some(FaultyLog {
            sound: self.log.clone(),
            fault,
            bytes,
            offset,
            damaged,
            account,
        })
    }

    fn cut(&self, bytes: &mut Vec<u8>, random: &mut Random<'_, '_>) -> Patch {
        // A header is most of a short log, and gets one cut in eight.
        let in_header = random.below(8) == 7;
        let (start, len) = (
            usize::from(!in_header) * self.log.format.header_len(),
            bytes.len(),
        );
        let at = start + random.index(len - start);
        bytes.truncate(at);
        let mut places = self.log.events().iter().map(|event| &event.place);
        let first = places.find(|it| it.contains(&at)).map_or(at, |it| it.start);
        let account = format!("the log had {len} bytes");
        Patch(at, Vec::new(), one(first..len), account)
    }

    fn wrong_length(&self, fault: Fault, random: &mut Random<'_, '_>) -> Option<Patch> {
        let amount = amount(random);
        let change = |event: &'a Event| {
            let at = event.place.start + LENGTH;
            let old = u16::from_be_bytes([self.log.bytes[at], self.log.bytes[at + 1]]);
            let (more, less) = (old.checked_add(1), old.checked_sub(1));
            let new = match fault {
                Fault::LengthTooShort => less? - amount % old,
                Fault::LengthTooLong => more? + amount % (u16::MAX - old),
                Fault::LengthOffByOne if amount.is_multiple_of(2) => more.or(less)?,
                Fault::LengthOffByOne => less.or(more)?,
                Fault::LengthZero => 0,
                _ => u16::MAX,
            };
            (new != old).then_some((event, at, old, new))
        };
        let (event, at, old, new) = random.pick(self.events_with_length().filter_map(change))?;
        let account = format!("the length of {} is {new}, not {old}", event.name);
        let damaged = one(event.place.clone());
        Some(Patch(at, new.to_be_bytes().into(), damaged, account))
    }

    fn wrapped_length(&self, bytes: &mut Vec<u8>, random: &mut Random<'_, '_>) -> Option<Patch> {
        let (event, text) = random.pick(self.fields(|_, value| matches!(value, Value::Text(_))))?;
        *bytes = [&bytes[..text.start], &filler(WRAP), &bytes[text.start..]].concat();
        // The runtime measures a block by what it has written.
        if let Some((block, _)) = self.log.contents.block_at(text.start - 1) {
            let size = self.block_size((block.len() + WRAP) as u32)?;
            bytes[block.start + LENGTH..][..size.len()].copy_from_slice(&size);
        }
        let (name, at) = (event.name, event.place.start + LENGTH);
        let account = format!("{name} holds {WRAP} bytes more than its length says");
        Some(Patch(at, Vec::new(), one(event.place.clone()), account))
    }

    fn wrong_depth(&self, random: &mut Random<'_, '_>) -> Option<Patch> {
        let (event, stack) = random.pick(self.fields(|wire, _| wire == WireType::Stack))?;
        let old = self.log.bytes[stack.start];
        let new = old.wrapping_add(1 + random.below(255) as u8);
        let account = format!("the depth in {} is {new}, not {old}", event.name);
        let damaged = one(event.place.clone());
        Some(Patch(stack.start, vec![new], damaged, account))
    }

    fn missing_terminator(&self, random: &mut Random<'_, '_>) -> Option<Patch> {
        let terminated = self.fields(|wire, _| matches!(wire, WireType::Cstr | WireType::Cstrs));
        let (event, text) = random.pick(terminated.filter(|(_, text)| !text.is_empty()))?;
        let account = format!("a string in {} lacks its NUL", event.name);
        let damaged = one(event.place.clone());
        Some(Patch(text.end - 1, vec![b'?'], damaged, account))
    }

    fn wrong_declaration(&self, fault: Fault, random: &mut Random<'_, '_>) -> Option<Patch> {
        let (log, size) = (self.log, amount(random) % u16::MAX);
        // Another size for these tags would make the header that of another writer.
        let tells_writer = |tag| match log.format.is_known_by_sizes() {
            true => [0, 9, 17, 18].contains(&tag),
            false => [17, 39].contains(&tag),
        };
        let all_of = |tag| log.events().iter().filter(move |event| event.tag == tag);
        let suits = |&&event: &&&Event| {
            (log.layout(event).size == Size::Variable) == (fault == Fault::VariableAsFixed)
                && !tells_writer(event.tag)
                && all_of(event.tag).next().map(|it| &it.place) == Some(&event.place)
        };
        let event = random.pick(self.events.iter().filter(suits))?;
        let (name, old) = (event.name, log.layout(event).declared_size);
        let new = match fault {
            Fault::FixedAsVariable => Size::Variable,
            _ if old == Size::Fixed(size) => Size::Fixed(size + 1),
            _ => Size::Fixed(size),
        };
        let at = self.declaration(event.tag) + DECLARED_SIZE;
        let damaged = all_of(event.tag).map(|it| it.place.clone()).collect();
        let account = format!("the header gives {name} the size {new}, not {old}");
        let patch = new.to_wire().to_be_bytes().into();
        Some(Patch(at, patch, damaged, account))
    }

    fn wrong_block_size(&self, random: &mut Random<'_, '_>) -> Option<Patch> {
        let block = random.pick(&self.blocks)?;
        let marker = LENGTH + usize::from(self.log.format.marker.as_ref()?.size.to_wire());
        let (old, step) = (block.len() as u32, 1 + u32::from(amount(random)));
        let new = match random.below(8) {
            0 => old - marker as u32,
            1 => 0,
            2 => u32::MAX,
            3..6 => old + step,
            _ => old.saturating_sub(step),
        };
        let account = format!("a block's size is {new}, not {old}");
        let (patch, damaged) = (self.block_size(new)?, block.start..block.start + marker);
        Some(Patch(block.start + LENGTH, patch, one(damaged), account))
    }

    fn huge_length(&self, fault: Fault, random: &mut Random<'_, '_>) -> Option<Patch> {
        let layout = self.log.layout(random.pick(self.log.events())?);
        let mut at = self.declaration(layout.tag) + DESCRIPTION_LENGTH;
        if fault == Fault::ExtensionLength {
            at += size_of::<u32>() + layout.description.len();
        }
        let new = random.pick([u32::MAX, 1 << 31, i32::MAX as u32, 1 << 24, 1 << 21])?;
        let account = format!("a length in the declaration of {} is {new}", layout.name);
        let damaged = one(at..self.log.bytes.len());
        Some(Patch(at, new.to_be_bytes().into(), damaged, account))
    }

    fn events_with_length(&self) -> impl Iterator<Item = &'a Event> {
        let has_length = |event: &&Event| self.log.layout(event).size == Size::Variable;
        self.events.iter().copied().filter(has_length)
    }

    /// The fields that `wanted` accepts, each with its event and its place in the log.
    fn fields(
        &self,
        wanted: fn(WireType, &Value) -> bool,
    ) -> impl Iterator<Item = (&'a Event, Range<usize>)> {
        self.events_with_length().flat_map(move |event| {
            let mut end = event.place.start + LENGTH + size_of::<u16>();
            let fields = self.log.layout(event).fields.iter().zip(&event.fields);
            fields.filter_map(move |(field, (_, value))| {
                let start = end;
                end += encode::field(field.wire, value)?.len();
                wanted(field.wire, value).then_some((event, start..end))
            })
        })
    }

    /// Where the declaration of a tag starts.
    fn declaration(&self, tag: u16) -> usize {
        let len = |layout: &Layout<'_>| {
            BARE_DECLARATION + layout.description.len() + layout.extra_info.len()
        };
        let before = (self.log.format.declared.iter()).take_while(|layout| layout.tag != tag);
        b"hdrbhetb".len() + before.map(len).sum::<usize>()
    }

    /// The first field of a block marker.
    fn block_size(&self, size: u32) -> Option<Vec<u8>> {
        let field = self.log.format.marker.as_ref()?.fields.first()?;
        encode::field(field.wire, &Value::Number(size.into()))
    }
}

fn one(place: Range<usize>) -> Vec<Range<usize>> {
    Vec::from([place])
}

/// A number that is small more often than not.
fn amount(random: &mut Random<'_, '_>) -> u16 {
    let shift = [12, 10, 8, 0][random.below(4) as usize];
    random.bits(2) as u16 >> shift
}
