//! The fields of each record, in the order of the file.
//!
//! This is the codec's only statement of the layout. Four visitors follow it, to read and write
//! bytes and to read and write JSON. A visitor that reads fills the record in, so each condition
//! below sees the fields before it.

use super::record::{
    CallKind, Counters, Coverage, CoveragePoint, Css, Flags, Header, Label, LabelKind, Layout,
    NodeKind, Numbered, Pd, Ps, Record, Slot, Text, Version,
};

/// A field of a record, by the way that it is stored.
pub(super) enum Wire<'r, 'a> {
    /// The first line of the file.
    Version(&'r mut Version),
    /// As `Fixed`.
    Flags(&'r mut Flags),
    Byte(&'r mut u8),
    /// Eight bytes, the lowest first.
    Fixed(&'r mut u64),
    /// Seven bits in each byte, the highest first. The top bit says that another byte follows.
    Number(&'r mut u64),
    /// A number, which has a name if it is a known type of coverage point.
    PointType(&'r mut u64),
    /// A length, and that many bytes.
    Text(&'r mut Text<'a>),
    /// A count, and that many numbers.
    Numbers(&'r mut Vec<u64>),
    /// Numbers other than 0, and then the end token.
    Ids(&'r mut Vec<u64>),
    /// A mask, and a number for each counter in it.
    Counters(&'r mut Counters),
}

/// Reads or writes the fields of a record.
pub(super) trait Visitor<'a>: Sized {
    type Error;

    fn field(&mut self, name: &'static str, wire: Wire<'_, 'a>) -> Result<(), Self::Error>;

    /// The byte that decides which fields follow. A message calls it a "kind of `noun`".
    fn kind(&mut self, noun: &str, kind: &mut impl Numbered) -> Result<(), Self::Error>;

    /// The length of a list. A visitor that reads it returns that in place of `length`.
    fn count(&mut self, _name: &'static str, length: usize) -> Result<usize, Self::Error> {
        Ok(length)
    }

    /// The items of a list, with what [`Visitor::count`] returned for it. A list that is being
    /// read grows only as its items arrive, whatever `count` claims.
    fn list<T: Default>(
        &mut self,
        _name: &'static str,
        count: usize,
        items: &mut Vec<T>,
        visit: impl Fn(&mut Self, &mut T) -> Result<(), Self::Error>,
    ) -> Result<(), Self::Error> {
        (0..count).try_for_each(|index| {
            if index == items.len() {
                items.push(T::default());
            }
            visit(self, &mut items[index])
        })
    }

    /// Fields that JSON keeps in an object of their own.
    fn group(
        &mut self,
        _name: &'static str,
        visit: impl FnOnce(&mut Self) -> Result<(), Self::Error>,
    ) -> Result<(), Self::Error> {
        visit(self)
    }
}

/// Visits the fields of a header, or those that follow the token of a node.
pub(super) fn visit<'a, V: Visitor<'a>>(
    v: &mut V,
    record: &mut Record<'a>,
    layout: Layout,
) -> Result<(), V::Error> {
    match record {
        Record::Header(it) => header(v, it),
        Record::Css(it) => css(v, it, layout.version),
        Record::Csd(csd) => {
            v.field("id", Wire::Number(&mut csd.id))?;
            v.field("callee_pd", Wire::Number(&mut csd.callee_pd))?;
            v.field("own", Wire::Counters(&mut csd.own))
        }
        Record::Ps(it) => ps(v, it, layout.coverage),
        Record::Pd(it) => pd(v, it, layout.coverage),
        Record::End | Record::Undecodable(_) => Ok(()),
    }
}

fn header<'a, V: Visitor<'a>>(v: &mut V, it: &mut Header<'a>) -> Result<(), V::Error> {
    v.field("version", Wire::Version(&mut it.version))?;
    v.field("program_name", Wire::Text(&mut it.program_name))?;
    v.field("flags", Wire::Flags(&mut it.flags))?;
    for (size, (_, name)) in it.sizes.iter_mut().zip(NodeKind::SIZES) {
        v.field(name, Wire::Fixed(size))?;
    }
    v.field("ticks_per_sec", Wire::Number(&mut it.ticks_per_sec))?;
    v.field("instrument_quanta", Wire::Number(&mut it.instrument_quanta))?;
    v.field("user_quanta", Wire::Number(&mut it.user_quanta))?;
    v.field("num_call_seqs", Wire::Number(&mut it.num_call_seqs))?;
    v.field("root_pd", Wire::Number(&mut it.root_pd))
}

fn css<'a, V: Visitor<'a>>(v: &mut V, css: &mut Css<'a>, version: Version) -> Result<(), V::Error> {
    v.field("id", Wire::Number(&mut css.id))?;
    v.kind("call", &mut css.kind)?;
    if css.kind == CallKind::Normal {
        v.field("callee_ps", Wire::Number(&mut css.callee_ps))?;
        v.field("type_subst", Wire::Text(&mut css.type_subst))?;
    }
    if version >= Version::V9 {
        v.field("file", Wire::Text(&mut css.file))?;
    }
    v.field("line", Wire::Number(&mut css.line))?;
    v.field("goal_path", Wire::Text(&mut css.goal_path))
}

fn ps<'a, V: Visitor<'a>>(v: &mut V, ps: &mut Ps<'a>, coverage: Coverage) -> Result<(), V::Error> {
    v.field("id", Wire::Number(&mut ps.id))?;
    v.group("label", |v| label(v, &mut ps.label))?;
    v.field("file", Wire::Text(&mut ps.file))?;
    v.field("line", Wire::Number(&mut ps.line))?;
    v.field("in_interface", Wire::Byte(&mut ps.in_interface))?;
    v.field("sites", Wire::Numbers(&mut ps.sites))?;
    if coverage == Coverage::None {
        return Ok(());
    }
    let point = |v: &mut V, point: &mut CoveragePoint<'a>| {
        v.field("goal_path", Wire::Text(&mut point.goal_path))?;
        v.field("type", Wire::PointType(&mut point.point_type))?;
        if coverage == Coverage::Static {
            v.field("count", Wire::Number(&mut point.count))?;
        }
        Ok(())
    };
    let count = v.count("coverage_points", ps.coverage_points.len())?;
    v.list("coverage_points", count, &mut ps.coverage_points, point)
}

fn label<'a, V: Visitor<'a>>(v: &mut V, label: &mut Label<'a>) -> Result<(), V::Error> {
    v.kind("procedure", &mut label.kind)?;
    if label.kind == LabelKind::Special {
        v.field("type_name", Wire::Text(&mut label.type_name))?;
        v.field("type_module", Wire::Text(&mut label.module))?;
    } else {
        v.field("decl_module", Wire::Text(&mut label.module))?;
    }
    v.field("def_module", Wire::Text(&mut label.def_module))?;
    v.field("name", Wire::Text(&mut label.name))?;
    v.field("arity", Wire::Number(&mut label.arity))?;
    v.field("mode", Wire::Number(&mut label.mode))
}

fn pd<'a, V: Visitor<'a>>(v: &mut V, pd: &mut Pd, coverage: Coverage) -> Result<(), V::Error> {
    v.field("id", Wire::Number(&mut pd.id))?;
    v.field("ps", Wire::Number(&mut pd.ps))?;
    // The coverage counts lie between the number of slots and the slots.
    let count = v.count("slots", pd.slots.len())?;
    if coverage == Coverage::Dynamic {
        v.field("coverage_counts", Wire::Numbers(&mut pd.coverage_counts))?;
    }
    v.list("slots", count, &mut pd.slots, |v, slot: &mut Slot| {
        v.kind("call", &mut slot.kind)?;
        match slot.kind {
            CallKind::Normal => v.field("csd", Wire::Number(&mut slot.csd)),
            _ => v.field("csds", Wire::Ids(&mut slot.csds)),
        }
    })
}
