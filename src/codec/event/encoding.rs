//! How one field is laid out in bytes, in both directions.

use std::fmt;

use super::value::{Stack, Text, Texts, Value};
use crate::io::cursor::Cursor;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Wire {
    U8,
    U16,
    U32,
    U64,
    U32Le,
    U64Le,
    /// Text and a NUL.
    CStr,
    /// Any number of [`Wire::CStr`].
    CStrs,
    /// Text to the end of the payload.
    Rest,
    /// Text to four bytes before the end of the payload.
    RestBut4,
    /// A `u8` depth and that many `u32`.
    Stack,
}

/// Why a value cannot be written as a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Misfit {
    TooLarge {
        value: u64,
        bits: u8,
    },
    HoldsNul,
    TooDeep(usize),
    WrongType,
    /// A block's capability is the number that stands for the global buffer.
    MeansGlobal,
}

impl Wire {
    /// The name that the conformance table uses.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Wire::U8 => "u8",
            Wire::U16 => "u16",
            Wire::U32 => "u32",
            Wire::U64 => "u64",
            Wire::U32Le => "u32le",
            Wire::U64Le => "u64le",
            Wire::CStr => "cstr",
            Wire::CStrs => "cstrs",
            Wire::Rest => "rest",
            Wire::RestBut4 => "rest-but-4",
            Wire::Stack => "stack",
        }
    }

    /// The number of bytes of an integer.
    pub(crate) fn width(self) -> Option<u8> {
        match self {
            Wire::U8 => Some(1),
            Wire::U16 => Some(2),
            Wire::U32 | Wire::U32Le => Some(4),
            Wire::U64 | Wire::U64Le => Some(8),
            Wire::CStr | Wire::CStrs | Wire::Rest | Wire::RestBut4 | Wire::Stack => None,
        }
    }

    /// Reads a value, or leaves the cursor alone if there is no room for one.
    // Typed decoding calls this on constants, where the match folds away.
    #[inline(always)]
    pub(crate) fn read<'a>(self, cursor: &mut Cursor<'a>) -> Option<Value<'a>> {
        let rest = cursor.rest();
        Some(match self {
            Wire::U8 => Value::Integer(cursor.u8()?.into()),
            Wire::U16 => Value::Integer(cursor.u16()?.into()),
            Wire::U32 => Value::Integer(cursor.u32()?.into()),
            Wire::U64 => Value::Integer(cursor.u64()?),
            Wire::U32Le => Value::Integer(cursor.u32()?.swap_bytes().into()),
            Wire::U64Le => Value::Integer(cursor.u64()?.swap_bytes()),
            Wire::CStr => Value::Text(Text::new(cursor.terminated()?)),
            Wire::CStrs => {
                let texts = Texts::terminated_in(rest);
                cursor.bytes(texts.as_bytes().len())?;
                Value::Texts(texts)
            }
            Wire::Rest => Value::Text(Text::new(cursor.bytes(rest.len())?)),
            Wire::RestBut4 => Value::Text(Text::new(cursor.bytes(rest.len().checked_sub(4)?)?)),
            Wire::Stack => {
                let depth = usize::from(*rest.first()?);
                let (frames, _) = cursor.bytes(1 + 4 * depth)?[1..].as_chunks();
                Value::Stack(Stack::new(frames))
            }
        })
    }

    /// Appends a value, or refuses one that would not read back the same.
    #[inline(always)]
    pub(crate) fn write(self, value: Value<'_>, out: &mut Vec<u8>) -> Result<(), Misfit> {
        fn narrow<T: TryFrom<u64>>(value: u64) -> Result<T, Misfit> {
            T::try_from(value).map_err(|_| Misfit::TooLarge {
                value,
                bits: 8 * size_of::<T>() as u8,
            })
        }

        match (self, value) {
            (Wire::U8, Value::Integer(n)) => out.push(narrow(n)?),
            (Wire::U16, Value::Integer(n)) => out.extend(narrow::<u16>(n)?.to_be_bytes()),
            (Wire::U32, Value::Integer(n)) => out.extend(narrow::<u32>(n)?.to_be_bytes()),
            (Wire::U64, Value::Integer(n)) => out.extend(n.to_be_bytes()),
            (Wire::U32Le, Value::Integer(n)) => out.extend(narrow::<u32>(n)?.to_le_bytes()),
            (Wire::U64Le, Value::Integer(n)) => out.extend(n.to_le_bytes()),
            (Wire::CStr, Value::Text(text)) if text.as_bytes().contains(&0) => {
                return Err(Misfit::HoldsNul);
            }
            (Wire::CStr, Value::Text(text)) => {
                out.extend(text.as_bytes());
                out.push(0);
            }
            (Wire::CStrs, Value::Texts(texts)) => out.extend(texts.as_bytes()),
            (Wire::Rest | Wire::RestBut4, Value::Text(text)) => out.extend(text.as_bytes()),
            (Wire::Stack, Value::Stack(stack)) => {
                out.push(u8::try_from(stack.len()).map_err(|_| Misfit::TooDeep(stack.len()))?);
                out.extend(stack.as_bytes());
            }
            _ => return Err(Misfit::WrongType),
        }
        Ok(())
    }
}

impl fmt::Display for Misfit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Misfit::TooLarge { value, bits } => write!(f, "{value} does not fit in {bits} bits"),
            Misfit::HoldsNul => f.write_str("the text holds a NUL, which would end it early"),
            Misfit::TooDeep(depth) => {
                write!(f, "the stack has {depth} frames, and at most 255 fit")
            }
            Misfit::MeansGlobal => {
                f.write_str("65535 stands for the global buffer, and is no capability")
            }
            Misfit::WrongType => f.write_str("the value is of the wrong type"),
        }
    }
}
