//! Unpacks gzip member after member, and past any zeros that pad one to the end of a disk block.

use std::io::{self, BufRead, BufReader, Read};

use flate2::bufread::GzDecoder;

/// `None` only for the moment between two members.
pub(super) struct Gzip<R>(Option<GzDecoder<BufReader<R>>>);

impl<R: Read> Gzip<R> {
    pub(super) fn new(source: R) -> Self {
        let source = BufReader::with_capacity(32 * 1024, source);
        Gzip(Some(GzDecoder::new(source)))
    }
}

impl<R: Read> Read for Gzip<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.0 {
            let count = member.read(buffer)?;
            if count > 0 || buffer.is_empty() || !skip_zeros(member.get_mut())? {
                return Ok(count);
            }
            let source = self.0.take().map(GzDecoder::into_inner);
            self.0 = source.map(GzDecoder::new);
        }
        Ok(0)
    }
}

/// Skips zeros, and says whether anything follows them.
fn skip_zeros(source: &mut impl BufRead) -> io::Result<bool> {
    loop {
        let bytes = source.fill_buf()?;
        match bytes.iter().take_while(|&&byte| byte == 0).count() {
            0 => return Ok(!bytes.is_empty()),
            zeros => source.consume(zeros),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use super::Gzip;

    fn packed(text: &[u8]) -> Vec<u8> {
        let mut bytes = Vec::new();
        flate2::read::GzEncoder::new(text, flate2::Compression::fast())
            .read_to_end(&mut bytes)
            .unwrap();
        bytes
    }

    #[test]
    fn members_are_joined_and_only_zeros_may_follow() {
        let file = [
            packed(b"one "),
            vec![0; 3],
            packed(b""),
            packed(b"two"),
            vec![0; 100_000],
        ]
        .concat();
        let mut text = String::new();
        Gzip::new(&file[..]).read_to_string(&mut text).unwrap();
        assert_eq!(text, "one two");
        let trailing = [&file[..], b"something else"].concat();
        assert!(Gzip::new(&trailing[..]).read_to_string(&mut text).is_err());
    }
}
