//! Replaces text and numbers with others of the same size and shape.

use std::hash::{BuildHasher, RandomState};

/// Stands for bytes of which nothing is kept. Two of them are no writer's tag.
pub(super) const FILL: u8 = b'_';

/// Without vowels, so that they spell no word by chance.
const LETTERS: &[u8] = b"bcdfghjklmnpqrstvwxz";

/// Linux has no larger process id.
const PID_RANGE: u64 = 1 << 22;

/// A keyed hash, so that equal values stay equal but none can be guessed and confirmed.
/// Each has a key of its own.
#[derive(Default)]
pub(super) struct Mask(RandomState);

impl Mask {
    /// Masks text in place. UTF-8 keeps the size of each character, and other bytes stay invalid.
    pub(super) fn text(&self, bytes: &mut [u8]) {
        // UTF-16 splits into strings of one letter. Hashing those would be a substitution cipher.
        if bytes.len() < 3 && bytes.is_ascii() {
            return bytes.fill(FILL);
        }
        let mut noise = self.noise(bytes);
        let invalid = str::from_utf8(bytes).err().map(|error| error.valid_up_to());
        let mut at = 0;
        while let Some(&byte) = bytes.get(at) {
            let roll = u32::from(noise() as u16);
            // Old ghc-events drops the bytes that Latin-1 cannot print, so none of these is one.
            let wide = |first| char::from_u32(first + roll % 12).unwrap_or_default();
            let character = match byte.leading_ones() {
                2 if invalid.is_none() => wide(0xe1),
                3 if invalid.is_none() => wide(0x4e21),
                4 if invalid.is_none() => wide(0x21861),
                _ => match LETTERS[roll as usize % LETTERS.len()] {
                    same if same == byte => {
                        char::from(LETTERS[(roll as usize + 1) % LETTERS.len()])
                    }
                    letter => letter.into(),
                },
            };
            at += character.encode_utf8(&mut bytes[at..]).len();
        }
        if let Some(at) = invalid {
            bytes[at] = 0xff;
        }
    }

    /// Masks a big-endian id of a process or thread in place.
    pub(super) fn id(&self, bytes: &mut [u8]) {
        // Without its leading zeros, so that a process and its main thread keep one id.
        let significant = &bytes[bytes.iter().take_while(|&&byte| byte == 0).count()..];
        let id = 1 + self.noise(significant)() % (PID_RANGE - 1);
        for (byte, new) in bytes.iter_mut().rev().zip(id.to_le_bytes()) {
            *byte = new;
        }
    }

    /// A stream of numbers that depends on `value` and the key alone.
    fn noise(&self, value: &[u8]) -> impl FnMut() -> u64 + use<> {
        // The numbers give away the seed, but the seed tells nothing without the key.
        let mut random = fastrand::Rng::with_seed(self.0.hash_one(value));
        move || random.u64(..)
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

    #[test]
    fn single_letters_are_not_enciphered() {
        let mask = Mask::default();
        assert!((b'a'..=b'z').all(|letter| masked(&mask, &[letter]) == b"_"));
    }

    proptest! {
        #[test]
        fn characters_keep_their_sizes(text in ".*") {
            let sizes = |text: &str| Vec::from_iter(text.chars().map(char::len_utf8));
            let masked = String::from_utf8(masked(&Mask::default(), text.as_bytes())).unwrap();
            prop_assert_eq!(sizes(&masked), sizes(&text));
        }

        #[test]
        fn other_bytes_stay_invalid_and_lose_their_nuls(bytes in any::<Vec<u8>>()) {
            let masked = masked(&Mask::default(), &bytes);
            prop_assert_eq!(str::from_utf8(&masked).is_ok(), str::from_utf8(&bytes).is_ok());
            prop_assert!(!masked.contains(&0));
        }
    }
}
