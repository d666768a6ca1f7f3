//! Replaces text and numbers with others of the same size and shape.

use std::hash::{BuildHasher, RandomState};

use crate::generate::Dice;

/// Linux has no larger process id.
const PID_RANGE: u64 = 1 << 22;

/// A keyed hash, so that equal values stay equal but none can be guessed and confirmed.
/// Each has a key of its own.
#[derive(Default)]
pub(super) struct Mask(RandomState);

impl Mask {
    /// Masks text in place. NULs stay, and so does which bytes are UTF-8.
    pub(super) fn text(&self, bytes: &mut [u8]) {
        let mut noise = self.noise(bytes);
        let mut masked = Vec::with_capacity(bytes.len());
        for chunk in bytes.utf8_chunks() {
            for character in chunk.valid().chars() {
                // Old ghc-events drops the bytes that Latin-1 cannot print, so none of these is one.
                let (first, choices) = match character.len_utf8() {
                    _ if character == '\0' => ('\0', 1),
                    1 => ('a', 26),
                    2 => ('\u{e1}', 12),
                    3 => ('\u{4e21}', 12),
                    _ => ('\u{21861}', 12),
                };
                let character =
                    char::from_u32(u32::from(first) + (noise() % choices) as u32).unwrap_or(first);
                masked.extend(character.encode_utf8(&mut [0; 4]).as_bytes());
            }
            masked.extend(
                chunk
                    .invalid()
                    .iter()
                    .map(|&byte| if byte < 0xa0 { 0x80 } else { 0xff }),
            );
        }
        bytes.copy_from_slice(&masked);
    }

    /// Masks a big-endian id of a process or thread in place.
    pub(super) fn id(&self, bytes: &mut [u8]) {
        // Without its leading zeros, so that a process and its main thread keep one id.
        let significant = &bytes[bytes.iter().take_while(|&&byte| byte == 0).count()..];
        let id = 1 + self.noise(significant)() % (PID_RANGE - 1);
        bytes
            .iter_mut()
            .rev()
            .zip(id.to_le_bytes())
            .for_each(|(byte, new)| *byte = new);
    }

    /// Masks whatever looks like text in bytes whose fields are not known.
    pub(super) fn runs_of_text(&self, bytes: &mut [u8], shortest: usize) -> usize {
        let is_text = |byte: &u8| matches!(byte, b'\t' | b'\n' | b'\r' | b' '..=b'~' | 0x80..=0xf4);
        let (len, mut start, mut masked) = (bytes.len(), 0, 0);
        for run in bytes.split_mut(|byte| !is_text(byte)) {
            // A run at either end may be part of a longer one.
            if run.len() >= shortest || start == 0 || start + run.len() == len {
                self.text(run);
                masked += run.len();
            }
            start += run.len() + 1;
        }
        masked
    }

    /// A stream of numbers that depends on `value` and the key alone.
    fn noise(&self, value: &[u8]) -> impl FnMut() -> u64 + use<> {
        // The dice give away the seed, but the seed tells nothing without the key.
        let mut dice = Dice::Seeded(self.0.hash_one(value));
        move || dice.bits(8)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::Mask;

    fn masked(mask: &Mask, text: &[u8]) -> Vec<u8> {
        let mut bytes = text.to_vec();
        mask.text(&mut bytes);
        bytes
    }

    /// For each byte: whether it is a NUL, and whether it is part of valid UTF-8.
    fn shape(bytes: &[u8]) -> Vec<(bool, bool)> {
        let chunks = bytes.utf8_chunks();
        chunks
            .flat_map(|chunk| {
                let valid = chunk.valid().bytes().map(|byte| (byte == 0, true));
                valid.chain(chunk.invalid().iter().map(|_| (false, false)))
            })
            .collect()
    }

    #[test]
    fn equal_names_stay_equal_under_one_key_only() {
        let (mask, other) = (Mask::default(), Mask::default());
        let name = b"Data.Map.Strict.insertWith";
        assert_eq!(masked(&mask, name), masked(&mask, name));
        assert_ne!(masked(&mask, name), masked(&other, name));
        assert_ne!(
            masked(&mask, name)[..20],
            masked(&mask, b"Data.Map.Strict.insertWitz")[..20]
        );
    }

    proptest! {
        #[test]
        fn the_shape_of_text_stays(before in any::<Vec<u8>>(), text in ".*", after in any::<Vec<u8>>()) {
            let bytes = [&before[..], text.as_bytes(), &after].concat();
            prop_assert_eq!(shape(&masked(&Mask::default(), &bytes)), shape(&bytes));
        }
    }
}
