//! A set of 32-bit ids that is small when they are handed out in sequence.

use crate::io::limits;

const WORDS: usize = 512;
const IDS_PER_PAGE: usize = 64 * WORDS;

type Page = [u64; WORDS];

/// A bitmap whose pages are made when they are first needed.
#[derive(Default)]
pub(super) struct Ids {
    pages: Vec<Option<Box<Page>>>,
    memory: usize,
}

impl Ids {
    pub(super) fn is_empty(&self) -> bool {
        self.memory == 0
    }

    #[inline]
    pub(super) fn contains(&self, id: u32) -> bool {
        let (page, word, bit) = place(id);
        matches!(self.pages.get(page), Some(Some(page)) if page[word] & bit != 0)
    }

    /// Says whether the id is new, or `None` if the set would outgrow [`limits::ID_SET_MEMORY`].
    pub(super) fn insert(&mut self, id: u32) -> Option<bool> {
        let (page, word, bit) = place(id);
        if page >= self.pages.len() {
            self.pages.resize(page + 1, None);
        }
        let page = match &mut self.pages[page] {
            Some(page) => page,
            None if self.memory >= limits::ID_SET_MEMORY => return None,
            none => {
                self.memory += size_of::<Page>();
                none.insert(Box::new([0; WORDS]))
            }
        };
        let is_new = page[word] & bit == 0;
        page[word] |= bit;
        Some(is_new)
    }

    pub(super) fn remove(&mut self, id: u32) {
        let (page, word, bit) = place(id);
        if let Some(Some(page)) = self.pages.get_mut(page) {
            page[word] &= !bit;
        }
    }
}

#[inline]
fn place(id: u32) -> (usize, usize, u64) {
    let id = id as usize;
    (id / IDS_PER_PAGE, id / 64 % WORDS, 1 << (id % 64))
}
