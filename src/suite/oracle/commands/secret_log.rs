//! Logs with a marked secret wherever a writer can put one, and then damaged.

use std::sync::LazyLock;

use crate::codec::frame::{Declaration, HEAD, HeaderParser};
use crate::spec::generate::{Event, Generator, Random};
use crate::spec::table::encode::{self, Value};
use crate::spec::table::{Layout, Size, WireType};

const SECRET: &[u8] = b"hunter23757swordfish";

/// The secret as ASCII, with the high bit set, and in both orders of UTF-16.
pub(super) static FORMS: LazyLock<[Vec<u8>; 4]> = LazyLock::new(|| {
    let letters = || SECRET.iter().copied();
    [
        letters().collect(),
        letters().map(|letter| letter | 0x80).collect(),
        letters().flat_map(|letter| [letter, 0]).collect(),
        letters().flat_map(|letter| [0, letter]).collect(),
    ]
});

/// A tag that no writer has.
const UNKNOWN: u16 = 250;

/// A file with secrets in it.
struct Planted {
    bytes: Vec<u8>,
    /// Where the declarations and events with a secret start.
    places: Vec<usize>,
    /// The tags that damage may give an event.
    tags: Vec<u16>,
}

/// A seed makes the log, so that a fuzzer cannot choose real numbers that spell the secret.
pub(super) fn damaged(choices: &mut Random<'_, '_>) -> Vec<u8> {
    let random = &mut Random::seeded(choices.bits(4));
    let mut log = match random.below(16) {
        0 => deep_profile(random),
        _ => eventlog(random),
    };
    for _ in 0..=choices.below(3) {
        damage(&mut log, choices, random);
    }
    log.bytes
}

/// The secret in one or two of its forms, often without its start.
fn secret(random: &mut Random<'_, '_>) -> Vec<u8> {
    let mut bytes = Vec::new();
    for _ in 0..=random.below(2) {
        let form = &FORMS[random.index(FORMS.len())];
        bytes.extend(&form[random.index(2) * random.index(form.len() - 5)..]);
    }
    bytes
}

fn deep_profile(random: &mut Random<'_, '_>) -> Planted {
    let mut bytes = include_bytes!("../../../../corpus/mercury/tiny-v9.data").to_vec();
    let (at, secret) = (random.index(bytes.len()), secret(random));
    (bytes[at..].iter_mut().zip(secret)).for_each(|(byte, new)| *byte = new);
    Planted {
        bytes,
        places: vec![at],
        tags: vec![0],
    }
}

fn eventlog(random: &mut Random<'_, '_>) -> Planted {
    let log = Generator::new(random.format(), true).draw(40, random);
    let mut header = HeaderParser::default().parse(&log.bytes).unwrap();
    let declarations = &mut header.declarations;
    declarations.push(Declaration::new(UNKNOWN, None, secret(random)));
    let grown = random.index(declarations.len());
    declarations[grown].extension = secret(random);
    let tags = declarations.iter().map(|declared| declared.tag).collect();
    let mut bytes = header.to_bytes().unwrap();
    let mut places = vec![header.located().nth(grown).unwrap().0, header.len() - 32];

    let block_of = |event: &Event| log.contents.block_at(event.place.start);
    for posted in log
        .events()
        .chunk_by(|one, two| block_of(one) == block_of(two))
    {
        let (mut events, mut starts) = (Vec::new(), Vec::new());
        for posted in posted {
            let layout = log.layout(posted);
            if layout.size == Size::Variable {
                starts.push(events.len());
            }
            let values = posted.fields.iter().map(|(_, value)| value.clone());
            events.extend(event(layout, posted.time, values.collect(), random));
        }
        if let (Some(marker), Some((_, block))) = (&log.format.marker, block_of(&posted[0])) {
            bytes.extend(block.marker(marker, events.len()).unwrap());
        }
        places.extend(starts.iter().map(|at| bytes.len() + at));
        bytes.extend(events);
    }
    bytes.extend(encode::END_MARKER);
    Planted {
        bytes,
        places,
        tags,
    }
}

/// The event with a secret in each text, and perhaps as surplus or under an unknown tag.
fn event(
    layout: &Layout<'_>,
    time: u64,
    mut values: Vec<Value>,
    random: &mut Random<'_, '_>,
) -> Vec<u8> {
    if layout.size != Size::Variable {
        return encode::event(layout, time, &values).unwrap();
    }
    for (field, value) in layout.fields.iter().zip(&mut values) {
        let mut text = secret(random);
        match value {
            Value::Texts(texts) => *texts = text.split(|&byte| byte == 0).map(Vec::from).collect(),
            Value::Text(old) if layout.name == "RTS_IDENTIFIER" => {
                *old = [&b"GHC-9.6.6 rts_p"[..random.index(16)], &text].concat()
            }
            Value::Text(old) => {
                text.retain(|&byte| byte != 0 || field.wire != WireType::Cstr);
                *old = text;
            }
            _ => {}
        }
    }
    let mut bytes = encode::event(layout, time, &values).unwrap();
    if let roll @ (0 | 1) = random.below(8) {
        bytes.extend(secret(random));
        let length = (bytes.len() - HEAD - 2) as u16;
        bytes[HEAD..HEAD + 2].copy_from_slice(&length.to_be_bytes());
        if roll == 1 {
            bytes[..2].copy_from_slice(&UNKNOWN.to_be_bytes());
        }
    }
    bytes
}

fn damage(log: &mut Planted, choices: &mut Random<'_, '_>, random: &mut Random<'_, '_>) {
    let bytes = &mut log.bytes;
    // Most damage is near a secret, where it can make that frame as something else.
    let start = log.places[choices.index(log.places.len())];
    let near = match choices.below(4) {
        0 => choices.index(bytes.len() + 1),
        _ => (start + choices.below(64) as usize).saturating_sub(24),
    };
    let (kind, len) = (choices.below(11), 1 + choices.below(48) as usize);
    let mut noise = || Vec::from_iter((0..len).map(|_| random.bits(1) as u8));
    let at = near.min(bytes.len());
    let stretch = at..bytes.len().min(at + len);
    let flip = |byte: &u8| byte ^ 1 << (len % 8);
    let (place, new) = match kind {
        0 => (at..at + 1, bytes.get(at).map(flip).into_iter().collect()),
        1 => (stretch, noise()),
        2 => (stretch, vec![0; len]),
        3 | 4 => (stretch, Vec::new()),
        5 => (at..at, noise()),
        6 => {
            let again = at + choices.below(2) as usize * choices.below(64) as usize;
            (again..again, bytes[stretch].to_vec())
        }
        7 => (at..usize::MAX, Vec::new()),
        8 => (usize::MAX..usize::MAX, secret(random)),
        9 => {
            let tag = log.tags[choices.index(log.tags.len())];
            (start..start + 2, tag.to_be_bytes().into())
        }
        _ => {
            let length = vec![0, choices.below(128) as u8];
            (start + HEAD..start + HEAD + 2, length)
        }
    };
    let end = bytes.len();
    bytes.splice(place.start.min(end)..place.end.min(end), new);
}
