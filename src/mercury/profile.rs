//! Finds a profile's nodes by id.
//!
//! The tables keep only what following a reference needs; the rest is decoded again on demand.
//! They have a row for each node that is really there, whatever the header or an id claims.

use std::fmt;
use std::num::NonZeroU32;
use std::ops::{Index, IndexMut, Range};

use super::read::{Item, Reader};
use super::record::{CallKind, Csd, Css, Header, Layout, NodeKind, Pd, Ps, Record};
use crate::io::limits;
use crate::report::Finding;

// Offsets, and so all counts of things in the file, are kept in 32 bits.
const _: () = assert!(limits::DEEP_PROFILE < u32::MAX as usize);

/// A place in a table, or in any `Vec` that runs beside one. In a sound profile it equals the id.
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
    pub(crate) fn first(count: usize) -> impl DoubleEndedIterator<Item = Row> + Clone {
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
pub(crate) struct Table<T>(Vec<Entry<T>>);

pub(crate) struct Entry<T> {
    pub(crate) id: u64,
    pub(crate) offset: u32,
    pub(crate) links: T,
}

impl<T> Table<T> {
    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn rows(&self) -> impl DoubleEndedIterator<Item = Row> + Clone + use<T> {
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

    fn locate(&self, id: u64) -> Option<(Row, usize)> {
        self.find(id).map(|row| (row, self[row].offset as usize))
    }

    /// How many of the ids from 1 to `max` have a node, and the first that has none.
    fn census(&self, max: u64) -> (u64, u64) {
        let ids = self.0.iter().map(|entry| entry.id);
        let ids = ids.filter(|id| (1..=max).contains(id));
        let unbroken = ids.clone().zip(1..).take_while(|(id, next)| id == next);
        (ids.count() as u64, unbroken.count() as u64 + 1)
    }

    fn push(&mut self, id: u64, offset: usize, links: T) {
        let offset = offset as u32;
        self.0.push(Entry { id, offset, links });
    }

    fn sort(&mut self) {
        self.0.sort_unstable_by_key(|it| (it.id, it.offset));
        self.0.dedup_by_key(|entry| entry.id);
    }
}

impl<T> Index<Row> for Table<T> {
    type Output = Entry<T>;

    fn index(&self, row: Row) -> &Entry<T> {
        &self.0[row]
    }
}

pub(crate) struct SiteLinks {
    pub(crate) kind: CallKind,
    pub(crate) callee_ps: u64,
}

pub(crate) struct ProcedureLinks {
    sites: Range<u32>,
    pub(crate) coverage_points: u32,
}

/// A profile whose header could be read, with whatever nodes came before any fault.
pub(crate) struct Profile<'a> {
    pub(crate) file: &'a [u8],
    pub(crate) header: Header<'a>,
    pub(crate) layout: Layout,
    pub(crate) css: Table<SiteLinks>,
    /// Links to the id of the callee.
    pub(crate) csd: Table<u64>,
    pub(crate) ps: Table<ProcedureLinks>,
    /// Links to the id of the procedure.
    pub(crate) pd: Table<u64>,
    /// Why decoding stopped before the end of the file.
    pub(crate) fault: Option<Box<Finding>>,
    sites: Vec<u64>,
}

impl<'a> Profile<'a> {
    /// Reads a file of at most [`limits::DEEP_PROFILE`] bytes. Fails if its header is unreadable.
    pub(crate) fn read(file: &'a [u8]) -> Result<Self, Box<Finding>> {
        let mut reader = Reader::new(file);
        let Some(Record::Header(header)) = reader.next().map(|item| item.record) else {
            return Err(reader.fault.expect("only a fault displaces the header"));
        };
        let mut profile = Profile {
            file,
            header,
            layout: reader.layout,
            css: Table(Vec::new()),
            csd: Table(Vec::new()),
            ps: Table(Vec::new()),
            pd: Table(Vec::new()),
            fault: None,
            sites: Vec::new(),
        };
        reader.by_ref().for_each(|item| profile.add(item));
        profile.fault = reader.fault;
        profile.css.sort();
        profile.csd.sort();
        profile.ps.sort();
        profile.pd.sort();
        Ok(profile)
    }

    fn add(&mut self, item: Item<'a>) {
        let offset = item.span.start;
        match item.record {
            Record::Css(css) => {
                let (kind, callee_ps) = (css.kind, css.callee_ps);
                self.css.push(css.id, offset, SiteLinks { kind, callee_ps });
            }
            Record::Csd(csd) => self.csd.push(csd.id, offset, csd.callee_pd),
            Record::Ps(ps) => {
                let from = self.sites.len() as u32;
                self.sites.extend(ps.sites);
                let links = ProcedureLinks {
                    sites: from..self.sites.len() as u32,
                    coverage_points: ps.coverage_points.len() as u32,
                };
                self.ps.push(ps.id, offset, links);
            }
            Record::Pd(pd) => self.pd.push(pd.id, offset, pd.ps),
            Record::Header(_) | Record::End | Record::Undecodable(_) => {}
        }
    }

    pub(crate) fn nodes(&self) -> u64 {
        (self.css.len() + self.csd.len() + self.ps.len() + self.pd.len()) as u64
    }

    /// How many of the nodes that the header promises are there, and the first id that is not.
    pub(crate) fn census(&self, kind: NodeKind) -> (u64, u64) {
        let max = self.header.size(kind);
        match kind {
            NodeKind::Css => self.css.census(max),
            NodeKind::Csd => self.csd.census(max),
            NodeKind::Ps => self.ps.census(max),
            NodeKind::Pd => self.pd.census(max),
        }
    }

    /// The row of the first node with this id, and its offset in the file.
    pub(crate) fn locate(&self, kind: NodeKind, id: u64) -> Option<(Row, usize)> {
        match kind {
            NodeKind::Css => self.css.locate(id),
            NodeKind::Csd => self.csd.locate(id),
            NodeKind::Ps => self.ps.locate(id),
            NodeKind::Pd => self.pd.locate(id),
        }
    }

    /// The ids of a procedure's call sites.
    pub(crate) fn sites(&self, ps: Row) -> &[u64] {
        let sites = &self.ps[ps].links.sites;
        &self.sites[sites.start as usize..sites.end as usize]
    }

    /// The procedure of which `pd` is a context.
    pub(crate) fn procedure(&self, pd: Row) -> Option<Row> {
        self.ps.find(self.pd[pd].links)
    }

    /// The context that `csd` calls.
    pub(crate) fn callee(&self, csd: Row) -> Option<Row> {
        self.pd.find(self.csd[csd].links)
    }

    /// A reader that starts at a record of this profile.
    pub(crate) fn reader_at(&self, offset: usize) -> Reader<'a> {
        Reader::at(self.file, self.layout, offset)
    }
}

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
