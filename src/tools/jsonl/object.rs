//! Takes a line's object apart, with errors that name the key at fault.

use std::borrow::Cow;
use std::fmt;

use super::json::Json;
use super::write::MAX_SAFE;
use crate::io::escape::{Escaped, Quoted, shortened};

/// What is wrong with a line, in words.
#[derive(Debug)]
pub(crate) struct Invalid(pub(crate) String);

pub(crate) type Parsed<T> = Result<T, Invalid>;

impl Invalid {
    /// Says which key the fault is under.
    pub(crate) fn under(self, key: &str) -> Invalid {
        Invalid(format!("field `{key}`: {}", self.0))
    }

    pub(crate) fn expected(what: &str, found: &Json<'_>) -> Invalid {
        Invalid(format!("expected {what}, but found {found}"))
    }
}

/// The keys of an object that have not been taken yet.
#[derive(Debug, Default)]
pub(crate) struct Object<'a>(Vec<(Cow<'a, str>, Json<'a>)>);

impl<'a> Object<'a> {
    pub(crate) fn has(&self, key: &str) -> bool {
        self.0.iter().any(|(name, _)| name == key)
    }

    /// Takes a key's value and converts it. A null is as good as a missing key.
    #[inline]
    pub(crate) fn optional<T>(
        &mut self,
        key: &str,
        convert: impl FnOnce(Json<'a>) -> Parsed<T>,
    ) -> Parsed<Option<T>> {
        let Some(index) = self.0.iter().position(|(name, _)| name == key) else {
            return Ok(None);
        };
        match self.0.swap_remove(index).1 {
            _ if self.has(key) => Err(Invalid(format!("field `{key}` is given twice"))),
            Json::Null => Ok(None),
            value => Ok(Some(convert(value).map_err(|error| error.under(key))?)),
        }
    }

    #[inline]
    pub(crate) fn required<T>(
        &mut self,
        key: &str,
        convert: impl FnOnce(Json<'a>) -> Parsed<T>,
    ) -> Parsed<T> {
        self.optional(key, convert)?
            .ok_or_else(|| Invalid(format!("field `{key}` is missing")))
    }

    /// A key that has not been taken, safe to show.
    pub(crate) fn leftover(&self) -> Option<String> {
        let (key, _) = self.0.first()?;
        Some(Escaped(shortened(key, 60).as_bytes()).to_string())
    }

    /// Refuses a key that has not been taken, which would otherwise be lost in silence.
    #[inline]
    pub(crate) fn finish(self) -> Parsed<()> {
        self.leftover().map_or(Ok(()), |key| {
            Err(Invalid(format!("field `{key}` is not known here")))
        })
    }
}

impl<'a> Json<'a> {
    #[inline]
    pub(crate) fn object(self) -> Parsed<Object<'a>> {
        match self {
            Json::Object(entries) => Ok(Object(entries)),
            other => Err(Invalid::expected("an object", &other)),
        }
    }

    /// Reads an object with `read`, which must take all of its keys.
    pub(crate) fn keys<T>(self, read: impl FnOnce(&mut Object<'a>) -> Parsed<T>) -> Parsed<T> {
        let mut object = self.object()?;
        let value = read(&mut object)?;
        object.finish().map(|()| value)
    }

    /// An array, with each item converted.
    pub(crate) fn array<T>(self, convert: impl FnMut(Json<'a>) -> Parsed<T>) -> Parsed<Vec<T>> {
        match self {
            Json::Array(items) => items.into_iter().map(convert).collect(),
            other => Err(Invalid::expected("an array", &other)),
        }
    }

    pub(crate) fn boolean(self) -> Parsed<bool> {
        match self {
            Json::Bool(value) => Ok(value),
            other => Err(Invalid::expected("true or false", &other)),
        }
    }

    #[inline]
    pub(crate) fn string(self) -> Parsed<Cow<'a, str>> {
        match self {
            Json::String(text) => Ok(text),
            other => Err(Invalid::expected("a string", &other)),
        }
    }

    /// A number, or a string of decimal digits, that fits `T`.
    #[inline]
    pub(crate) fn unsigned<T: TryFrom<u64>>(self) -> Parsed<T> {
        let bits = 8 * size_of::<T>();
        let too_large = || Invalid(format!("{self} does not fit in {bits} bits"));
        let number = match &self {
            Json::Unsigned(number) => *number,
            Json::String(digits)
                if !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()) =>
            {
                digits.parse().map_err(|_| too_large())?
            }
            Json::Float(number) if *number >= u64::MAX as f64 => return Err(too_large()),
            Json::Float(number) if *number > MAX_SAFE as f64 => {
                let advice = "write it as a string of digits";
                return Err(Invalid(format!("{self} may have been rounded; {advice}")));
            }
            Json::Float(number) if *number >= 0.0 && number.fract() == 0.0 => *number as u64,
            other => {
                let what = "a whole number that is not negative";
                return Err(Invalid::expected(what, other));
            }
        };
        T::try_from(number).map_err(|_| too_large())
    }

    pub(crate) fn signed(self) -> Parsed<i64> {
        match self {
            Json::Negative(number) => Ok(number),
            Json::String(digits) if digits.starts_with('-') => digits
                .parse()
                .map_err(|_| Invalid::expected("a whole number", &Json::String(digits))),
            other => other.unsigned(),
        }
    }

    /// A string's bytes, or those of `{"hex":"…"}`.
    #[inline]
    pub(crate) fn bytes(self) -> Parsed<Cow<'a, [u8]>> {
        match self {
            Json::String(Cow::Borrowed(text)) => Ok(Cow::Borrowed(text.as_bytes())),
            Json::String(Cow::Owned(text)) => Ok(Cow::Owned(text.into_bytes())),
            Json::Object(_) => Ok(self.keys(|keys| keys.required("hex", Json::hex))?.into()),
            other => Err(Invalid::expected("a string or {\"hex\":\"…\"}", &other)),
        }
    }

    /// A string of hex digits.
    pub(crate) fn hex(self) -> Parsed<Vec<u8>> {
        hex::decode(&*self.string()?).map_err(|error| match error {
            hex::FromHexError::InvalidHexCharacter { index, .. } => {
                Invalid(format!("character {} is no hex digit", index + 1))
            }
            _ => Invalid("the number of hex digits is odd".into()),
        })
    }
}

/// Describes a value in a few safe words.
impl fmt::Display for Json<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Json::Null => f.write_str("null"),
            Json::Bool(value) => value.fmt(f),
            Json::Unsigned(value) => value.fmt(f),
            Json::Negative(value) => value.fmt(f),
            Json::Float(value) => write!(f, "{value:?}"),
            Json::String(text) => Quoted(shortened(text, 60).as_bytes()).fmt(f),
            Json::Array(_) => f.write_str("an array"),
            Json::Object(_) => f.write_str("an object"),
        }
    }
}
