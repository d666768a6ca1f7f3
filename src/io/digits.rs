//! Appends numbers and short texts to a line with copies of a fixed size, which need no call.

/// A text of at most `N` bytes, padded to `N`.
#[derive(Clone, Debug)]
pub(crate) struct Snippet<const N: usize> {
    padded: [u8; N],
    len: usize,
}

impl<const N: usize> Snippet<N> {
    /// Panics if the text is too long. Snippets are made of the schema's names, which a test tries.
    pub(crate) fn new(text: &str) -> Self {
        let mut padded = [0; N];
        padded[..text.len()].copy_from_slice(text.as_bytes());
        Snippet {
            padded,
            len: text.len(),
        }
    }

    #[inline(always)]
    pub(crate) fn as_bytes(&self) -> &[u8] {
        &self.padded[..self.len]
    }

    #[inline(always)]
    pub(crate) fn append_to(&self, out: &mut Vec<u8>) {
        append_start(out, &self.padded, self.len);
    }
}

#[inline(always)]
fn append_start<const N: usize>(out: &mut Vec<u8>, bytes: &[u8; N], len: usize) {
    let end = out.len() + len;
    out.extend_from_slice(bytes);
    out.truncate(end);
}

const EIGHT_DIGITS: u64 = 100_000_000;
const ZEROS: u64 = u64::from_le_bytes([b'0'; 8]);

/// Appends a number in decimal.
#[inline(always)]
pub(crate) fn decimal(out: &mut Vec<u8>, number: u64) {
    if number < 10 {
        out.push(b'0' + number as u8);
    } else if number < EIGHT_DIGITS {
        leading(out, number);
    } else {
        match number / EIGHT_DIGITS {
            high @ ..EIGHT_DIGITS => leading(out, high),
            high => huge(out, high),
        }
        out.extend_from_slice(&(digits(number % EIGHT_DIGITS) | ZEROS).to_le_bytes());
    }
}

#[cold]
fn huge(out: &mut Vec<u8>, number: u64) {
    leading(out, number / EIGHT_DIGITS);
    out.extend_from_slice(&(digits(number % EIGHT_DIGITS) | ZEROS).to_le_bytes());
}

/// Appends a number in decimal, after enough spaces to fill twelve columns.
#[inline(always)]
pub(crate) fn decimal_in_column(out: &mut Vec<u8>, number: u64) {
    let width = number.checked_ilog10().unwrap_or(0) as usize + 1;
    append_start(out, &[b' '; 12], 12usize.saturating_sub(width));
    decimal(out, number);
}

/// Appends a number from 1 to 99,999,999, without leading zeros.
#[inline(always)]
fn leading(out: &mut Vec<u8>, number: u64) {
    let digits = digits(number);
    let zeros = digits.trailing_zeros() / 8;
    append_start(
        out,
        &((digits | ZEROS) >> (8 * zeros)).to_le_bytes(),
        8 - zeros as usize,
    );
}

/// The eight digits of a number below 10^8, one in each byte and the first in the lowest.
/// It is split in two, four and eight, with all the parts of a step divided at once.
#[inline(always)]
fn digits(number: u64) -> u64 {
    let halves = (number / 10_000) | ((number % 10_000) << 32);
    let hundreds = ((halves * 10_486) >> 20) & 0x0000_007f_0000_007f;
    let quarters = hundreds | ((halves - 100 * hundreds) << 16);
    let tens = ((quarters * 103) >> 10) & 0x000f_000f_000f_000f;
    tens | ((quarters - 10 * tens) << 8)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::{decimal, decimal_in_column};

    fn assert_spelt_as_by_std(number: u64) {
        let mut out = b"x".to_vec();
        decimal(&mut out, number);
        decimal_in_column(&mut out, number);
        assert_eq!(str::from_utf8(&out), Ok(&*format!("x{number}{number:12}")));
    }

    #[test]
    fn every_half_and_every_power_of_ten_is_spelt_right() {
        (0..10_000).for_each(|half| assert_spelt_as_by_std(half * 10_001));
        (0..20)
            .flat_map(|power| [10u64.pow(power) - 1, 10u64.pow(power)])
            .for_each(assert_spelt_as_by_std);
        assert_spelt_as_by_std(u64::MAX);
    }

    proptest! {
        #[test]
        fn any_number_is_spelt_right(number: u64, shift in 0..64u32) {
            assert_spelt_as_by_std(number >> shift);
        }
    }
}
