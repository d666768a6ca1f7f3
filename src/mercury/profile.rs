//! Finds a profile's nodes by id.
//!
//! The tables keep only what following a reference needs; the rest is decoded again on demand.
//! They have a row for each node that is really there, whatever the header or an id claims.

use std::fmt;
use std::num::NonZeroU32;
use std::ops::{Index, IndexMut};

use super::read::{Item, Reader};
use super::record::{CallKind, Csd, Css, Header, NodeKind, Pd, Ps, Record};
use crate::io::limits;
use crate::report::Finding;

// Offsets, and so all counts of things in the file, are kept in 32 bits.
const _: () = assert!(limits::DEEP_PROFILE < u32::MAX as usize);

/// A place in a table, or in a `Vec` with an item for each node. In a sound profile it
/// equals the id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Row(NonZeroU32);

impl Row {
    pub(crate) fn at(index: usize) -> Row {
        Row(NonZeroU32::MIN.saturating_add(index as u32))
    }

    pub(crate) fn index(self) -> usize {
        self.0.get() as usize - 1
    }

    /// The first `count` rows.
    pub(crate) fn first(count: usize) -> impl DoubleEndedIterator<Item = Row> {
        (0..count).map(Row::at)
    }
}

/// Displays the row's number, counted from 1.
impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl<T> Index<Row> for Vec<T> {
    type Output = T;

    fn index(&self, row: Row) -> &T {
        &self[row.index()]
    }
}

impl<T> IndexMut<Row> for Vec<T> {
    fn index_mut(&mut self, row: Row) -> &mut T {
        &mut self[row.index()]
    }
}

/// The nodes of one kind by ascending id. Of several with one id, the first is kept.
#[derive(Default)]
pub(crate) struct Table(Vec<Entry>);

pub(crate) struct Entry {
    pub(crate) id: u64,
    pub(crate) offset: u32,
    /// The id of a CSS's or CSD's callee, or of a PD's procedure. For a PS, its index in
    /// [`Profile::procedures`].
    pub(crate) link: u64,
    /// Only for a CSS.
    pub(crate) call_kind: CallKind,
}

impl Table {
    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn rows(&self) -> impl Iterator<Item = Row> + use<> {
        Row::first(self.len())
    }

    pub(crate) fn find(&self, id: u64) -> Option<Row> {
        let usual = (id as usize).wrapping_sub(1);
        let index = match self.0.get(usual) {
            Some(entry) if entry.id == id => usual,
            _ => self.0.binary_search_by_key(&id, |entry| entry.id).ok()?,
        };
        Some(Row::at(index))
    }
}

impl Index<Row> for Table {
    type Output = Entry;

    fn index(&self, row: Row) -> &Entry {
        &self.0[row]
    }
}

/// What the PDs of a procedure must match.
pub(crate) struct Procedure {
    /// The ids of its CSSs.
    pub(crate) sites: Vec<u64>,
    pub(crate) coverage_points: usize,
}

/// A profile whose header could be read, with whatever nodes came before any fault.
#[derive(Default)]
pub(crate) struct Profile<'a> {
    pub(crate) file: &'a [u8],
    pub(crate) header: Header<'a>,
    pub(crate) css: Table,
    pub(crate) csd: Table,
    pub(crate) ps: Table,
    pub(crate) pd: Table,
    /// Why decoding stopped before the end of the file.
    pub(crate) fault: Option<Box<Finding>>,
    procedures: Vec<Procedure>,
}

impl<'a> Profile<'a> {
    /// Reads a file of at most [`limits::DEEP_PROFILE`] bytes. Fails if its header is unreadable.
    pub(crate) fn read(file: &'a [u8]) -> Result<Self, Box<Finding>> {
        let (mut reader, mut profile) = (Reader::new(file), Profile::default());
        let Some(Record::Header(header)) = reader.next().map(|item| item.record) else {
            return Err(reader.fault.expect("only a fault displaces the header"));
        };
        reader.by_ref().for_each(|item| profile.add(item));
        (profile.file, profile.header, profile.fault) = (file, header, reader.fault);
        let Profile {
            css, csd, ps, pd, ..
        } = &mut profile;
        for Table(entries) in [css, csd, ps, pd] {
            entries.sort_unstable_by_key(|entry| (entry.id, entry.offset));
            entries.dedup_by_key(|entry| entry.id);
        }
        Ok(profile)
    }

    fn add(&mut self, item: Item<'a>) {
        let (offset, none) = (item.span.start as u32, CallKind::default());
        let (table, id, link, call_kind) = match item.record {
            Record::Css(css) => (&mut self.css, css.id, css.callee_ps, css.kind),
            Record::Csd(csd) => (&mut self.csd, csd.id, csd.callee_pd, none),
            Record::Pd(pd) => (&mut self.pd, pd.id, pd.ps, none),
            Record::Ps(ps) => {
                self.procedures.push(Procedure {
                    sites: ps.sites,
                    coverage_points: ps.coverage_points.len(),
                });
                (&mut self.ps, ps.id, self.procedures.len() as u64 - 1, none)
            }
            Record::Header(_) | Record::End | Record::Undecodable(_) => return,
        };
        table.0.push(Entry {
            id,
            offset,
            link,
            call_kind,
        });
    }

    pub(crate) fn table(&self, kind: NodeKind) -> &Table {
        match kind {
            NodeKind::Css => &self.css,
            NodeKind::Csd => &self.csd,
            NodeKind::Ps => &self.ps,
            NodeKind::Pd => &self.pd,
        }
    }

    pub(crate) fn procedure(&self, ps: Row) -> &Procedure {
        &self.procedures[self.ps[ps].link as usize]
    }

    /// The procedure of which `pd` is a context.
    pub(crate) fn ps_of(&self, pd: Row) -> Option<Row> {
        self.ps.find(self.pd[pd].link)
    }

    /// The context that `csd` calls.
    pub(crate) fn callee(&self, csd: Row) -> Option<Row> {
        self.pd.find(self.csd[csd].link)
    }

    /// A reader that starts at a record of this profile.
    pub(crate) fn reader_at(&self, offset: usize) -> Reader<'a> {
        Reader::at(self.file, self.header.layout(), offset)
    }
}

/// Defines a method for each table, which decodes the whole node of a row again.
macro_rules! decoders {
    ($($method:ident: $table:ident => $variant:ident($node:ty),)*) => {
        impl<'a> Profile<'a> {$(
            pub(crate) fn $method(&self, row: Row) -> $node {
                match self.reader_at(self.$table[row].offset as usize).next() {
                    Some(Item { record: Record::$variant(node), .. }) => node,
                    _ => unreachable!("these bytes were decoded before"),
                }
            }
        )*}
    };
}

decoders! {
    decode_css: css => Css(Css<'a>),
    decode_csd: csd => Csd(Csd),
    decode_ps: ps => Ps(Ps<'a>),
    decode_pd: pd => Pd(Pd),
}
