//! A cursor over bytes that answers `None` where a slice would panic.

/// Reads big-endian integers and strings off the front of a slice.
///
/// A read that does not fit returns `None` and leaves the cursor where it was.
#[derive(Clone, Debug)]
pub(crate) struct Cursor<'a> {
    rest: &'a [u8],
    len: usize,
}

impl<'a> Cursor<'a> {
    #[inline]
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        Cursor {
            rest: bytes,
            len: bytes.len(),
        }
    }

    /// The number of bytes read so far.
    #[inline]
    pub(crate) fn position(&self) -> usize {
        self.len - self.rest.len()
    }

    /// The bytes not yet read.
    #[inline]
    pub(crate) fn rest(&self) -> &'a [u8] {
        self.rest
    }

    #[inline]
    pub(crate) fn bytes(&mut self, count: usize) -> Option<&'a [u8]> {
        let (bytes, rest) = self.rest.split_at_checked(count)?;
        self.rest = rest;
        Some(bytes)
    }

    #[inline]
    pub(crate) fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (array, rest) = self.rest.split_first_chunk()?;
        self.rest = rest;
        Some(*array)
    }

    #[inline]
    pub(crate) fn u8(&mut self) -> Option<u8> {
        self.array().map(u8::from_be_bytes)
    }

    #[inline]
    pub(crate) fn u16(&mut self) -> Option<u16> {
        self.array().map(u16::from_be_bytes)
    }

    #[inline]
    pub(crate) fn u32(&mut self) -> Option<u32> {
        self.array().map(u32::from_be_bytes)
    }

    #[inline]
    pub(crate) fn u64(&mut self) -> Option<u64> {
        self.array().map(u64::from_be_bytes)
    }

    /// Reads up to and including a NUL, and returns the bytes before it.
    #[inline]
    pub(crate) fn terminated(&mut self) -> Option<&'a [u8]> {
        let text = self.bytes(find_nul(self.rest)?)?;
        self.bytes(1)?;
        Some(text)
    }
}

/// Looks at eight bytes at a time. On the short strings of IPE events, `CStr` takes twice as long.
#[inline]
fn find_nul(bytes: &[u8]) -> Option<usize> {
    const ONES: u64 = u64::MAX / 0xff;
    let (words, tail) = bytes.as_chunks();
    for (index, &word) in words.iter().enumerate() {
        let word = u64::from_le_bytes(word);
        let nuls = word.wrapping_sub(ONES) & !word & (ONES << 7);
        if nuls != 0 {
            return Some(8 * index + nuls.trailing_zeros() as usize / 8);
        }
    }
    Some(8 * words.len() + tail.iter().position(|&byte| byte == 0)?)
}

#[cfg(test)]
mod tests {
    use super::Cursor;

    #[test]
    fn integers_are_big_endian() {
        let bytes: Vec<u8> = (1..=15).collect();
        let mut cursor = Cursor::new(&bytes);
        assert_eq!(cursor.u8(), Some(0x01));
        assert_eq!(cursor.u16(), Some(0x0203));
        assert_eq!(cursor.u32(), Some(0x0405_0607));
        assert_eq!(cursor.u64(), Some(0x0809_0a0b_0c0d_0e0f));
        assert_eq!(cursor.position(), 15);
    }

    #[test]
    fn text_ends_at_its_first_nul() {
        for (len, filler) in (0..20).flat_map(|len| [1, 0x80, 0xff].map(|byte| (len, byte))) {
            let text = vec![filler; len];
            assert_eq!(Cursor::new(&text).terminated(), None);
            for after in [&b"\0"[..], b"\0\x01\0abcdefgh"] {
                let bytes = [&text, after].concat();
                assert_eq!(Cursor::new(&bytes).terminated(), Some(&text[..]));
            }
        }
    }

    #[test]
    fn a_failed_read_consumes_nothing() {
        let mut cursor = Cursor::new(b"ab\0cd");
        assert_eq!(cursor.terminated(), Some(&b"ab"[..]));
        assert_eq!(cursor.terminated(), None);
        assert_eq!(cursor.u32(), None);
        assert_eq!(cursor.rest(), b"cd");
    }
}
