use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;

use super::super::{DeepProfile, oracle};
use super::{bytes, cases, corpus, profiles, records};
use crate::tools::format::Format;

proptest! {
    #![proptest_config(cases(200))]

    #[test]
    fn values_come_back_from_their_bytes(profile in profiles()) {
        let file = bytes(&profile);
        prop_assert_eq!(records(&file), profile);
    }

    #[test]
    fn damaged_bytes_come_back_from_their_values(
        profile in profiles(),
        edits in vec((any::<Index>(), prop_oneof![0..5_u8, Just(0x80), any::<u8>()], any::<bool>()), 0..4),
    ) {
        let mut file = bytes(&profile);
        for (place, byte, insert) in edits {
            let place = place.index(file.len());
            file.splice(place..place + usize::from(!insert), [byte]);
        }
        oracle::any_bytes(&file);
    }

    #[test]
    fn a_wrong_number_length_or_size_is_reported(choices in vec(any::<u8>(), 0..1000)) {
        oracle::one_fault(&choices);
    }
}

#[test]
fn a_profile_is_known_by_its_first_line() {
    let (file, is_profile) = (corpus("tiny-v9"), |head| DeepProfile.recognises(head));
    assert!(is_profile(&file) && is_profile(&file[..32]) && is_profile(&file[..12]));
    assert!(!is_profile(b"") && !is_profile(b"hdrbhetb"));
    assert!(!is_profile(b"Mercury deep profiler procrep version 6\n"));
}
