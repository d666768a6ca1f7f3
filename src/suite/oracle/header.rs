//! Compares the header parser with a second, plainer one.

use super::any_bytes::{assert_lossless, same_in_chunks};
use super::transcript::{Item, Transcript};
use crate::codec::frame::{Declaration, Header};

pub(super) fn check(input: &[u8]) {
    let read = Transcript::of(input);
    match (by_the_grammar(input), read.0.first()) {
        (Some(wanted), Some(Item::Header(found))) => assert_eq!(*found, wanted),
        // A restarted log may have a block marker first.
        (None, Some(Item::Error(_) | Item::BlockStart(..))) => {}
        (wanted, found) => panic!("wanted {wanted:?}, but found {found:?}"),
    }
    assert_lossless(input);
    same_in_chunks(input, &[3]);
}

fn by_the_grammar(input: &[u8]) -> Option<Header> {
    fn counted(input: &[u8]) -> Option<(&[u8], &[u8])> {
        let (length, rest) = input.split_first_chunk()?;
        rest.split_at_checked(u32::from_be_bytes(*length) as usize)
    }

    let mut header = Header::default();
    let mut input = input.strip_prefix(b"hdrbhetb")?;
    while let Some(rest) = input.strip_prefix(b"etb\0") {
        let (tag, rest) = rest.split_first_chunk()?;
        let (size, rest) = rest.split_first_chunk()?;
        let (description, rest) = counted(rest)?;
        let (extension, rest) = counted(rest)?;
        input = rest.strip_prefix(b"ete\0")?;
        let size = (*size != [0xff, 0xff]).then_some(u16::from_be_bytes(*size));
        header.declarations.push(Declaration {
            extension: extension.into(),
            ..Declaration::new(u16::from_be_bytes(*tag), size, description)
        });
    }
    input.starts_with(b"hetehdredatb").then_some(header)
}
