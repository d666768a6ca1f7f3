//! The parts of the framing code that whole logs do not show from outside.

use super::{Declaration, Frame, Framing, Header, HeaderFault, HeaderParser, Marker, Miss};
use crate::codec::dialect::{Dialect, IpeLength, VARIABLE};
use crate::codec::event::{Kind, Layout};

pub(crate) fn header_of(sizes: &[(u16, u16)]) -> Header {
    let declare = |&(tag, size): &(u16, u16)| Declaration::new(tag, Some(size), "abc");
    Header::new(sizes.iter().map(declare).collect())
}

#[test]
fn a_later_writer_may_grow_an_event_to_a_size_that_once_was_false() {
    let dialect = Framing::new(&header_of(&[(0, 8), (9, 2), (25, 6)])).dialect();
    assert_eq!(dialect, Dialect::default());
}

#[test]
fn a_header_knows_its_sizes_and_where_its_declarations_are() {
    let header = header_of(&[(7, 2), (300, 5)]);
    assert_eq!(header.sizes(), [(7, 2), (300, 5)]);
    let bytes = header.to_bytes().unwrap();
    let starts = (0..bytes.len()).filter(|&at| bytes[at..].starts_with(b"etb\0"));
    let located = header
        .located()
        .map(|(at, declaration)| (at, declaration.tag));
    assert!(located.eq(starts.zip([7, 300])));
    assert_eq!(Framing::new(&header).tag_of(Kind::Unknown), None);
}

#[test]
fn a_frame_says_where_its_fields_end_and_what_a_cut_one_needs() {
    let sizes = [(0, 6), (164, VARIABLE), (169, VARIABLE)];
    let framing = Framing::new(&header_of(&sizes));
    let frame = |tag: u8, rest: &[u8]| {
        let bytes = [&[0, tag], &[1; 8][..], rest].concat();
        framing.frame(&bytes, IpeLength::OneTooLarge)
    };
    let shape = |frame: Frame| (frame.is_variable(), frame.has_slack(), frame.fields_end);

    // CREATE_THREAD grown by two bytes, and HEAP_PROF_SAMPLE_STRING without and with a surplus.
    assert_eq!(shape(frame(0, &[1; 6]).unwrap()), (false, false, 14));
    let sample = |length, label: &[u8]| frame(164, &[&[0, length], &[1; 9][..], label].concat());
    assert_eq!(shape(sample(11, b"a\0").unwrap()), (true, false, 23));
    assert_eq!(shape(sample(12, b"a\0b").unwrap()), (true, true, 23));
    assert!(
        matches!(sample(11, b"ab"), Err(Miss::TooShort { frame, .. }) if frame.fields_end == 21)
    );

    // An IPE event may be whole one byte before its length says, unless that is 0.
    assert!(matches!(
        frame(169, &[0, 20]),
        Err(Miss::Cut { needed: 31 })
    ));
    assert!(matches!(frame(169, &[0, 0]), Err(Miss::TooShort { .. })));
    let fixed = Framing::new(&header_of(&[(169, 15)]));
    let ipe = [&[0, 169][..], &[1; 16], &[0; 7]].concat();
    assert_eq!(fixed.frame(&ipe, IpeLength::OneTooLarge).unwrap().len, 25);
}

#[test]
fn a_marker_fits_its_own_times() {
    let (time, end_time, size, cap) = (10, 20, 24, None);
    let marker = Marker {
        time,
        end_time,
        size,
        cap,
    };
    assert_eq!(
        [9, 10, 20, 21].map(|time| marker.fits(time)),
        [false, true, true, false]
    );
}

#[test]
fn the_header_parser_says_how_far_it_got_and_which_byte_is_wrong() {
    let mut bytes = header_of(&[(7, 2), (300, 5)]).to_bytes().unwrap();
    // The magic takes 8 bytes, and each declaration 23.
    bytes[31 + 2] = b'x';
    let mut parser = HeaderParser::default();
    let (expected, at) = (&b"etb\0"[..], 31..34);
    assert_eq!(
        parser.parse(&bytes),
        Err(HeaderFault::Unexpected { expected, at })
    );
    assert_eq!(parser.parsed(), 31);
}

#[test]
fn the_layouts_of_a_tag_come_largest_first() {
    // The first that fits is taken.
    for (index, layout) in Layout::all().enumerate() {
        let rivals = Layout::all().skip(index + 1);
        for later in rivals.filter(|other| (other.tag, other.rule) == (layout.tag, layout.rule)) {
            assert!(later.size() < layout.size(), "tag {}", layout.tag);
        }
    }
}
