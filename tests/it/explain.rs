//! `evlog explain` on logs that follow one another.

use crate::support::{corpus, read, run};

#[test]
fn the_context_reaches_into_earlier_logs_with_their_own_writers() {
    let [old, new] =
        ["8.8.4", "9.10.3"].map(|ghc| read(corpus(&format!("ghc-{ghc}/fork.eventlog"))));
    let before = [new.repeat(50), old].concat();
    let titles = |offset: usize| -> Vec<String> {
        let done = run(
            &format!("explain - --at {offset}"),
            [&before[..], &new].concat(),
        );
        assert_eq!(done.status, 0);
        let titles = done
            .text()
            .lines()
            .filter_map(|line| line.strip_prefix("offset "));
        titles
            .map(|title| title.split_once(": ").unwrap().1.into())
            .collect()
    };
    let seam = titles(before.len());
    assert!(seam[0].ends_with("writes it in GHC 8.8.4"), "{seam:?}");
    assert_eq!(seam[1], "the end marker");
    assert!(seam[2].starts_with("the start of a header"), "{seam:?}");

    let data = new.windows(4).position(|word| word == b"datb").unwrap() + 4;
    let start = titles(before.len() + data);
    assert!(start[0].starts_with("the declaration of"), "{start:?}");
    assert_eq!(start[1], "the end of the header");
    assert!(
        start[2].starts_with("BLOCK_MARKER") && start.len() == 5,
        "{start:?}"
    );
}
