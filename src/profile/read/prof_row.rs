//! One row of a text profile's summary or tree.
//!
//! Spaces do not settle where a cell ends: a label may be empty or have spaces, and old releases
//! let large numbers touch the cell before them. The titles' columns do, unless a long name (up to
//! GHC 7.0) or an edit has moved the row. So a row is read as words, and columns decide the doubts.

use memchr::memmem;

use crate::profile::prof::{Shares, SummaryRow};
use crate::profile::rounded::Rounded;
use crate::profile::tree::{Centre, Node};

/// The digits of entries that fill their cell, and then touch the id in GHC 8.0 to 8.8.
const ENTRIES: usize = 11;
/// The digits of an id that fills its cell, and then touches the module up to GHC 7.10.
const ID: usize = 6;

/// Where a table's cells start, in characters.
pub(super) struct Columns {
    module: usize,
    /// Profiles have it from GHC 8.0.2 on.
    source: Option<usize>,
    id: usize,
    entries: usize,
    pub(super) has_counts: bool,
}

impl Columns {
    pub(super) fn under(titles: &[u8]) -> Columns {
        let start = |title: &str| memmem::find(titles, title.as_bytes());
        let end = |title: &str| start(title).map_or(0, |start| start + title.len());
        Columns {
            module: start("MODULE").unwrap_or(0),
            source: start("SRC"),
            id: end("no.").saturating_sub(ID),
            entries: end("entries").saturating_sub(ENTRIES + 1),
            has_counts: start("bytes").is_some(),
        }
    }
}

/// A row of the tree.
pub(super) struct Stack {
    pub(super) id: u64,
    pub(super) centre: Centre,
    pub(super) node: Node,
    pub(super) shares: Shares,
    /// Whether its module is where the runtime would have put it.
    pub(super) is_in_place: bool,
}

/// The words of a row, each with its column. They are taken from the end.
pub(super) struct Row<'a> {
    words: Vec<(usize, &'a [u8])>,
    columns: &'a Columns,
}

/// The characters of a word, as the runtime counts them.
fn width(word: &[u8]) -> usize {
    word.iter()
        .filter(|byte| !(0x80..0xc0).contains(*byte))
        .count()
}

impl<'a> Row<'a> {
    pub(super) fn new(line: &'a [u8], columns: &'a Columns) -> Self {
        let (mut words, mut column) = (Vec::new(), 0);
        for word in line.split(u8::is_ascii_whitespace) {
            if !word.is_empty() {
                words.push((column, word));
            }
            column += width(word) + 1;
        }
        Row { words, columns }
    }

    pub(super) fn of_summary(mut self, line: u64) -> Option<SummaryRow> {
        Some(SummaryRow {
            counts: self.counts()?,
            shares: self.shares()?,
            centre: self.centre()?,
            line,
        })
    }

    pub(super) fn of_tree(mut self, line: u64) -> Option<Stack> {
        let mut node = Node::default();
        [node.ticks, node.bytes] = self.counts()?;
        let (inherited, individual) = (self.shares()?, self.shares()?);
        node.entries = self.number_from(self.columns.entries, ENTRIES)?;
        let id = self.number_from(self.columns.id, ID)?;
        let shares = Shares {
            individual,
            inherited,
            indent: self.words.first()?.0,
            line,
        };
        Some(Stack {
            id,
            centre: self.centre()?,
            node,
            shares,
            is_in_place: self.aligned_module().is_some() || self.is_pushed_aside(),
        })
    }

    /// Which word is the module, if it and the source stand under their titles.
    pub(super) fn aligned_module(&self) -> Option<usize> {
        let word_at = |column| self.words.iter().position(|&(start, _)| start == column);
        let (module, source) = (word_at(self.columns.module)?, self.columns.source);
        let is_name = !self.words[module].1[0].is_ascii_digit();
        let has_source = source.is_none_or(|source| word_at(source) == Some(module + 1));
        (is_name && has_source).then_some(module)
    }

    fn word(&mut self) -> Option<&'a str> {
        str::from_utf8(self.words.pop()?.1).ok()
    }

    /// The last word as a number, but only from `column` on if it has `full` digits or more there.
    fn number_from(&mut self, column: usize, full: usize) -> Option<u64> {
        let (start, word) = self.words.last_mut()?;
        let digits = (*start + width(word)).saturating_sub(column);
        if *start < column && digits >= full {
            let number;
            (*word, number) = word.split_at(word.len() - digits);
            self.words.push((column, number));
        }
        self.word()?.parse().ok()
    }

    fn counts(&mut self) -> Option<[u64; 2]> {
        if !self.columns.has_counts {
            return Some([0; 2]);
        }
        let (bytes, ticks) = (self.word()?.parse().ok()?, self.word()?.parse().ok()?);
        Some([ticks, bytes])
    }

    fn shares(&mut self) -> Option<[f64; 2]> {
        // A share without its decimal has been cut.
        let mut share = || Rounded::parse(self.word()?).filter(|share| share.rounding < 0.5);
        let (allocation, time) = (share()?, share()?);
        Some([time.value, allocation.value])
    }

    /// Whether a label that outgrew its cell has moved the module. The numbers are taken by now.
    fn is_pushed_aside(&self) -> bool {
        let title = self.columns.module;
        match self.words[..] {
            [.., (start, label), (module, _)] if self.columns.source.is_none() => {
                module > title && (start >= title || start + width(label) + 1 == module)
            }
            _ => false,
        }
    }

    fn centre(&self) -> Option<Centre> {
        let words = Vec::from_iter(self.words.iter().map(|&(_, word)| word));
        let (aligned, has_source) = (self.aligned_module(), self.columns.source.is_some());
        let place = match has_source {
            true => aligned.unwrap_or(1),
            false => words.len().checked_sub(1)?,
        };
        let (label, rest) = words.split_at_checked(place)?;
        let (module, source) = rest.split_first()?;
        let (label, source) = (label.join(&b' '), source.join(&b' '));
        if aligned.is_none() && (label.is_empty() || (has_source && source.is_empty())) {
            return None;
        }
        Some(match has_source {
            true => Centre::new(&label, module, &source),
            false => Centre::without_source(&label, module),
        })
    }
}
