//! Field values that borrow from the log, and the untyped [`Value`].

use std::fmt;

use super::meaning::Meaning;
use crate::codec::dialect::Dialect;
use crate::io::escape::{Escaped, Quoted};

/// A field as it stands in the log, for code that handles every event alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Value<'a> {
    /// An integer of any width, or the number of an enumeration as its writer counts.
    Integer(u64),
    /// A string.
    Text(Text<'a>),
    /// A list of strings.
    Texts(Texts<'a>),
    /// A cost-centre stack.
    Stack(Stack<'a>),
}

/// A string from a log. The runtime does not check that it is UTF-8.
///
/// `Display` escapes control characters and invalid bytes, so it is safe in a terminal.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Text<'a>(&'a [u8]);

impl<'a> Text<'a> {
    /// Wraps bytes, which need not be UTF-8.
    #[inline]
    pub const fn new(bytes: &'a [u8]) -> Self {
        Text(bytes)
    }

    /// The bytes, without a terminator.
    #[inline]
    pub const fn as_bytes(self) -> &'a [u8] {
        self.0
    }

    /// The text, if it is UTF-8.
    pub fn to_str(self) -> Option<&'a str> {
        str::from_utf8(self.0).ok()
    }
}

impl<'a> From<&'a str> for Text<'a> {
    fn from(text: &'a str) -> Self {
        Text(text.as_bytes())
    }
}

impl PartialEq<&str> for Text<'_> {
    fn eq(&self, other: &&str) -> bool {
        self.0 == other.as_bytes()
    }
}

impl fmt::Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&Escaped(self.0).to_string())
    }
}

impl fmt::Debug for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&Quoted(self.0), f)
    }
}

/// A list of strings, such as a program's arguments.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Texts<'a>(&'a [u8]);

impl<'a> Texts<'a> {
    /// Wraps strings that each end in a NUL. Returns `None` if the last one does not.
    pub fn new(bytes: &'a [u8]) -> Option<Self> {
        Some(Texts::terminated_in(bytes)).filter(|texts| texts.0.len() == bytes.len())
    }

    /// The strings of `bytes` that have their NUL.
    pub(crate) fn terminated_in(bytes: &'a [u8]) -> Self {
        let last_nul = bytes.iter().rposition(|&byte| byte == 0);
        Texts(&bytes[..last_nul.map_or(0, |last| last + 1)])
    }

    pub(crate) fn as_bytes(self) -> &'a [u8] {
        self.0
    }
}

/// A cost-centre stack, innermost frame first and without the root `MAIN`.
///
/// The runtime keeps the innermost 255 frames, so that depth means "255 or more".
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Stack<'a>(pub(super) &'a [[u8; 4]]);

impl<'a> Stack<'a> {
    /// Wraps cost-centre ids, each as given by [`u32::to_be_bytes`].
    #[inline]
    pub const fn new(frames: &'a [[u8; 4]]) -> Self {
        Stack(frames)
    }

    /// The depth.
    #[inline]
    pub const fn len(self) -> usize {
        self.0.len()
    }

    /// Whether this is the stack of `MAIN` itself.
    pub const fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn as_bytes(self) -> &'a [u8] {
        self.0.as_flattened()
    }
}

/// The Rust type of a field.
pub(crate) trait FieldType<'a>: Default {
    const MEANING: Meaning;

    /// Converts a value that was read with a wire type that suits `Self`.
    fn from_value(value: Value<'a>, dialect: Dialect) -> Self;

    /// The value to write, or `None` for an absent field.
    fn to_value(&self, dialect: Dialect) -> Option<Value<'a>>;
}

impl<'a, T: FieldType<'a>> FieldType<'a> for Option<T> {
    const MEANING: Meaning = T::MEANING;

    #[inline]
    fn from_value(value: Value<'a>, dialect: Dialect) -> Self {
        Some(T::from_value(value, dialect))
    }

    fn to_value(&self, dialect: Dialect) -> Option<Value<'a>> {
        self.as_ref()?.to_value(dialect)
    }
}

macro_rules! borrowed_field_types {
    ($($Type:ident means $meaning:ident;)*) => {$(
        impl<'a> FieldType<'a> for $Type<'a> {
            const MEANING: Meaning = Meaning::$meaning;

            #[inline]
            fn from_value(value: Value<'a>, _: Dialect) -> Self {
                if let Value::$Type(inner) = value { inner } else { Self::default() }
            }

            fn to_value(&self, _: Dialect) -> Option<Value<'a>> {
                Some(Value::$Type(*self))
            }
        }
    )*};
}

borrowed_field_types! {
    Text means Text;
    Texts means Text;
    Stack means CostCentre;
}

macro_rules! plain_numbers {
    ($($integer:ty),*) => {$(
        impl<'a> FieldType<'a> for $integer {
            const MEANING: Meaning = Meaning::Number;

            // The event list gives no field a type that is narrower than its wire type.
            #[inline]
            fn from_value(value: Value<'a>, _: Dialect) -> Self {
                if let Value::Integer(number) = value { number as $integer } else { 0 }
            }

            fn to_value(&self, _: Dialect) -> Option<Value<'a>> {
                Some(Value::Integer((*self).into()))
            }
        }
    )*};
}

plain_numbers!(u8, u16, u32, u64);
