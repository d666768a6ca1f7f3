//! A complete fuzz target for a reader of your own. Copy it into your `fuzz/fuzz_targets/`.
#![no_main]

use ghc_evlog::generate::{Fault, Log, arbitrary::Unstructured};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let mut choices = Unstructured::new(data);
    let (fault, place): (Fault, [u8; 6]) = choices.arbitrary().unwrap();
    let log = Log::of_writer("ghc-9.4.8", &mut choices).unwrap();

    let times = log.events().iter().map(|event| event.time).collect();
    assert_eq!(read_times(log.as_bytes()), Some(times), "{log:?}");

    let faulty = log.with_fault(fault, &mut Unstructured::new(&place));
    if let Some(faulty) = faulty.filter(|faulty| faulty.must_be_rejected()) {
        assert_eq!(read_times(faulty.as_bytes()), None, "{faulty:#?}");
    }
});

/// The reader under test. Its bug: it trusts each length, and never looks at fields or block sizes.
fn read_times(log: &[u8]) -> Option<Vec<u64>> {
    fn take(rest: &mut &[u8], len: u64) -> Option<u64> {
        let bytes = rest.split_off(..len as usize)?;
        Some(bytes.iter().fold(0, |n, &byte| n << 8 | u64::from(byte)))
    }
    let (mut rest, mut sizes) = (log.get(8..)?, std::collections::HashMap::new());
    while take(&mut rest, 4)? == 0x6574_6200 {
        sizes.insert(take(&mut rest, 2)?, take(&mut rest, 2)?);
        for _description_and_extension in 0..2 {
            take(&mut rest, 4).and_then(|len| take(&mut rest, len))?;
        }
        take(&mut rest, 4)?;
    }
    take(&mut rest, 8)?;
    let mut times = Vec::new();
    while let tag @ ..0xffff = take(&mut rest, 2)? {
        let time = take(&mut rest, 8)?;
        let len = match *sizes.get(&tag)? {
            0xffff => take(&mut rest, 2)?,
            size => size,
        };
        take(&mut rest, len)?;
        times.extend((tag != 18).then_some(time));
    }
    rest.is_empty().then_some(times)
}
