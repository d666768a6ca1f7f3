//! Turns one event into bytes, by its layout.

use super::write_error::{WriteError, WriteFault, refusal};
use crate::codec::dialect::VARIABLE;
use crate::codec::event::{Field, Layout, Value};
use crate::codec::frame::{HEAD, Head};

/// An event whose fields are already bytes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RawEvent<'a> {
    pub(crate) head: Head,
    /// The fields and any surplus.
    pub(crate) payload: &'a [u8],
    /// What to add to the true length, to write a wrong one.
    pub(crate) length_error: i64,
}

impl<'a> RawEvent<'a> {
    /// An event whose length is right.
    pub(super) fn new(tag: u16, time: u64, payload: &'a [u8]) -> Self {
        RawEvent {
            head: Head { tag, time },
            payload,
            length_error: 0,
        }
    }

    /// What stands between the time and the payload, under a header that gives the tag `size`.
    #[inline]
    pub(super) fn length(&self, size: u16) -> Result<Option<[u8; 2]>, WriteError> {
        let (len, error) = (self.payload.len(), self.length_error);
        match (size, u16::try_from(len)) {
            (VARIABLE, Ok(length)) => match u16::try_from(error.saturating_add(length.into())) {
                Ok(length) => Ok(Some(length.to_be_bytes())),
                Err(_) => Err(bad_length(len, size, error)),
            },
            (_, Ok(length)) if length == size && error == 0 => Ok(None),
            _ => Err(bad_length(len, size, error)),
        }
    }

    #[inline]
    pub(super) fn append(&self, length: Option<[u8; 2]>, out: &mut Vec<u8>) {
        out.reserve(HEAD + 2 + self.payload.len());
        out.extend(self.head.tag.to_be_bytes());
        out.extend(self.head.time.to_be_bytes());
        if let Some(length) = length {
            out.extend(length);
        }
        out.extend(self.payload);
    }
}

/// Why [`RawEvent::length`] refuses. Inlining this makes `repair` slower.
#[cold]
#[inline(never)]
fn bad_length(len: usize, size: u16, error: i64) -> WriteError {
    refusal(if size == VARIABLE && len > u16::MAX.into() {
        format!("the payload takes {len} bytes, and at most 65535 fit")
    } else if error != 0 {
        format!("the event has no length that can be wrong by {error}")
    } else {
        format!("the payload takes {len} bytes, but the header declares {size}")
    })
}

/// Calls `write` on the `fields` in order. It says whether it had a value to write, and
/// only the last fields, if they are optional, may have none.
#[inline]
pub(crate) fn encode_fields<E: From<WriteError>>(
    fields: &'static [Field],
    mut write: impl FnMut(&'static Field) -> Result<bool, E>,
) -> Result<(), E> {
    let mut first_absent: Option<&Field> = None;
    for field in fields {
        match (write(field)?, first_absent) {
            (true, None) => {}
            (true, Some(absent)) => WriteFault::MissingField(absent.name).error()?,
            (false, _) if field.optional => first_absent = first_absent.or(Some(field)),
            (false, _) => WriteFault::MissingField(field.name).error()?,
        }
    }
    Ok(())
}

/// Appends the fields of `layout`, with the values that `value_of` has for them.
pub(crate) fn encode_values<'a>(
    layout: &Layout,
    out: &mut Vec<u8>,
    mut value_of: impl FnMut(&'static Field) -> Option<Value<'a>>,
) -> Result<(), WriteError> {
    encode_fields(layout.fields, |field| {
        match value_of(field).map(|value| field.wire.write(value, out)) {
            Some(Err(misfit)) => WriteFault::Misfit(field.name, misfit).error(),
            written => Ok(written.is_some()),
        }
    })
}
