//! Output that is built up in memory line by line, and written in large pieces.

use std::io::{self, Write};

const CHUNK: usize = 128 * 1024;

pub(crate) struct Printer<W> {
    /// Append lines here, and call [`Printer::end_line`] after each.
    pub(crate) text: Vec<u8>,
    output: W,
    /// A failure of [`Printer::flush_quietly`], for the next call that can report it.
    failure: Option<io::Error>,
}

impl<W: Write> Printer<W> {
    pub(crate) fn new(output: W) -> Self {
        Printer {
            text: Vec::new(),
            output,
            failure: None,
        }
    }

    #[inline]
    pub(crate) fn end_line(&mut self) -> io::Result<()> {
        if self.text.len() >= CHUNK || self.failure.is_some() {
            self.flush()
        } else {
            Ok(())
        }
    }

    /// Writes what there is, as a live stream needs before it waits for input.
    pub(crate) fn flush_quietly(&mut self) {
        self.failure = self.flush().err();
    }

    pub(crate) fn flush(&mut self) -> io::Result<()> {
        if let Some(failure) = self.failure.take() {
            return Err(failure);
        }
        self.output.write_all(&self.text)?;
        self.text.clear();
        self.output.flush()
    }
}

/// Appends a number in decimal. Most numbers in a log are small, and a copy of a fixed size saves
/// them a call to `memcpy`.
#[inline(always)]
pub(crate) fn decimal(out: &mut Vec<u8>, number: u64) {
    match number {
        0..10 => out.push(b'0' + number as u8),
        10..100 => out.extend_from_slice(&four_digits(number)[2..]),
        100..1000 => out.extend_from_slice(&four_digits(number)[1..]),
        1000..10_000 => out.extend_from_slice(&four_digits(number)),
        _ => out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes()),
    }
}

/// Appends a number as `{number:12}` formats it.
#[inline(always)]
pub(crate) fn decimal_in_column(out: &mut Vec<u8>, number: u64) {
    if number >= 1_000_000_000_000 {
        return decimal(out, number);
    }
    let start = out.len();
    let groups = [number / 100_000_000, number / 10_000, number];
    out.extend_from_slice(groups.map(four_digits).as_flattened());
    let digits = out[start..start + 11].iter_mut();
    for zero in digits.take_while(|digit| **digit == b'0') {
        *zero = b' ';
    }
}

/// The last four digits of a number. With `itoa` alone, `show` takes 21% longer on the scheduler log.
#[inline]
fn four_digits(number: u64) -> [u8; 4] {
    static TABLE: [[u8; 4]; 10_000] = {
        let (mut table, mut at) = ([[0; 4]; 10_000], 0);
        while at < 4 * 10_000 {
            let (number, place) = (at / 4, at % 4);
            table[number][place] = b'0' + (number / [1000, 100, 10, 1][place] % 10) as u8;
            at += 1;
        }
        table
    };
    TABLE[(number % 10_000) as usize]
}

#[cfg(test)]
mod tests {
    #[test]
    fn numbers_are_written_as_std_writes_them() {
        let powers = (0..20).flat_map(|power| [10u64.pow(power) - 1, 10u64.pow(power)]);
        for number in powers.chain(0..1000).chain([123_456_789_012, u64::MAX]) {
            let mut out = b"x".to_vec();
            super::decimal(&mut out, number);
            super::decimal_in_column(&mut out, number);
            assert_eq!(out, format!("x{number}{number:12}").as_bytes());
        }
    }
}
