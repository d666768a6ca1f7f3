//! Iterating over a stack and over a list of strings.

use std::fmt;
use std::iter::Map;
use std::slice::{Iter, SplitInclusive};

use super::ids::CostCentreId;
use super::value::{Stack, Text, Texts};

impl<'a> Texts<'a> {
    /// The strings in order.
    ///
    /// ```
    /// use ghc_evlog::event::Texts;
    ///
    /// let arguments = Texts::new(b"+RTS\0-l\0").unwrap();
    /// assert_eq!(Vec::from_iter(arguments), ["+RTS", "-l"]);
    /// ```
    pub fn iter(self) -> impl Iterator<Item = Text<'a>> {
        self.into_iter()
    }
}

impl<'a> IntoIterator for Texts<'a> {
    type Item = Text<'a>;
    type IntoIter = Map<SplitInclusive<'a, u8, fn(&u8) -> bool>, fn(&'a [u8]) -> Text<'a>>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        let is_nul: fn(&u8) -> bool = |&byte| byte == 0;
        let texts = self.as_bytes().split_inclusive(is_nul);
        texts.map(|text| Text::new(&text[..text.len() - 1]))
    }
}

impl<'a> Stack<'a> {
    /// The frames, innermost first.
    ///
    /// ```
    /// use ghc_evlog::event::{CostCentreId, Stack};
    ///
    /// let frames = [7, 2].map(u32::to_be_bytes);
    /// assert_eq!(Vec::from_iter(Stack::new(&frames)), [CostCentreId(7), CostCentreId(2)]);
    /// ```
    #[inline]
    pub fn iter(self) -> impl DoubleEndedIterator<Item = CostCentreId> + ExactSizeIterator + 'a {
        self.0.iter().map(id_of)
    }
}

impl<'a> IntoIterator for Stack<'a> {
    type Item = CostCentreId;
    type IntoIter = Map<Iter<'a, [u8; 4]>, fn(&[u8; 4]) -> CostCentreId>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.0.iter().map(id_of)
    }
}

#[inline]
fn id_of(frame: &[u8; 4]) -> CostCentreId {
    CostCentreId(u32::from_be_bytes(*frame))
}

impl fmt::Debug for Texts<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

impl fmt::Debug for Stack<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter().map(|id| id.0)).finish()
    }
}
