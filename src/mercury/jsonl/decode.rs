//! From a profile to JSON Lines.

use std::io::{self, Write};

use super::super::FORMAT;
use super::super::read::{Item, Reader};
use super::super::record::{
    Coverage, CoveragePoint, Css, Header, LabelKind, Layout, NodeKind, Numbered, Pd, PointType, Ps,
    Record, Slot, Version,
};
use crate::io::limits;
use crate::tools::jsonl::write;

/// Prints a line for each record of `file`, whatever is wrong with it.
pub(crate) fn decode(file: &[u8], out: &mut dyn Write) -> io::Result<()> {
    let mut line = Vec::new();
    write::version_line(&mut line, FORMAT);
    out.write_all(&line)?;
    let (mut reader, mut layout) = (Reader::new(file), None);
    while let Some(item) = reader.next() {
        if let Record::Header(header) = &item.record {
            layout = Some(header.layout);
        }
        line.clear();
        object(&mut line, |keys| keys.item(&item, layout));
        line.push(b'\n');
        if line.len() < limits::JSON_LINE {
            out.write_all(&line)?;
        } else {
            // `encode` would refuse the line, but it takes the bytes in pieces.
            reader = Reader::opaque(file, item.span.start);
        }
    }
    Ok(())
}

/// An object that is being written.
struct Keys<'a>(&'a mut Vec<u8>);

fn object(out: &mut Vec<u8>, fill: impl FnOnce(&mut Keys<'_>)) {
    out.push(b'{');
    fill(&mut Keys(out));
    out.push(b'}');
}

impl Keys<'_> {
    fn item(&mut self, item: &Item<'_>, layout: Option<Layout>) {
        self.name("record", item.record.name());
        if let Some((_, id)) = item.record.node() {
            self.number("id", id);
        }
        let coverage = layout.map_or(Coverage::None, |layout| layout.coverage);
        match &item.record {
            Record::Header(header) => self.header(header),
            Record::Css(css) => self.css(css, layout.is_some_and(|it| it.version >= Version::V9)),
            Record::Csd(csd) => {
                self.number("callee_pd", csd.callee_pd);
                object(self.key("own"), |own| {
                    csd.own
                        .stored()
                        .for_each(|(counter, value)| own.number(counter.name(), value));
                });
                if csd.own.unknown_bits() != 0 {
                    self.number("unknown_mask_bits", csd.own.unknown_bits());
                }
            }
            Record::Ps(ps) => self.ps(ps, coverage),
            Record::Pd(pd) => self.pd(pd, coverage),
            Record::End => {}
            Record::Undecodable(bytes) => write::hex(self.key("hex"), bytes),
        }
        if !item.padding.is_empty() {
            self.objects("padding", &item.padding, |keys, padding| {
                keys.number("number", padding.number as u64);
                keys.number("bytes", padding.bytes as u64);
            });
        }
    }

    fn header(&mut self, header: &Header<'_>) {
        self.number("version", header.layout.version.number().into());
        self.text("program_name", &header.program_name);
        self.number("flags", header.flags.0);
        for (kind, key) in NodeKind::SIZES {
            self.number(key, header.size(kind));
        }
        self.number("ticks_per_sec", header.ticks_per_sec);
        self.number("instrument_quanta", header.instrument_quanta);
        self.number("user_quanta", header.user_quanta);
        self.number("num_call_seqs", header.num_call_seqs);
        self.number("root_pd", header.root_pd);
    }

    fn css(&mut self, css: &Css<'_>, has_file: bool) {
        self.name("kind", css.kind.name());
        if let Some(callee) = &css.callee {
            self.number("callee_ps", callee.ps);
            self.text("type_subst", &callee.type_subst);
        }
        if has_file {
            self.text("file", &css.file);
        }
        self.number("line", css.line);
        self.text("goal_path", &css.goal_path);
    }

    fn ps(&mut self, ps: &Ps<'_>, coverage: Coverage) {
        object(self.key("label"), |keys| {
            let label = &ps.label;
            keys.name("kind", label.kind.name());
            if label.kind == LabelKind::Special {
                keys.text("type_name", &label.type_name);
            }
            keys.text(label.kind.module_field(), &label.module);
            keys.text("def_module", &label.def_module);
            keys.text("name", &label.name);
            keys.number("arity", label.arity);
            keys.number("mode", label.mode);
        });
        self.text("file", &ps.file);
        self.number("line", ps.line);
        self.number("in_interface", ps.in_interface.into());
        self.numbers("sites", &ps.sites);
        if coverage != Coverage::None {
            self.objects("coverage_points", &ps.coverage_points, |keys, point| {
                keys.point(point)
            });
        }
    }

    fn point(&mut self, point: &CoveragePoint<'_>) {
        self.text("goal_path", &point.goal_path);
        match PointType::from_number(point.point_type) {
            Some(known) => self.name("type", known.name()),
            None => self.number("type", point.point_type),
        }
        if let Some(count) = point.count {
            self.number("count", count);
        }
    }

    fn pd(&mut self, pd: &Pd, coverage: Coverage) {
        self.number("ps", pd.ps);
        if coverage == Coverage::Dynamic {
            self.numbers("coverage_counts", &pd.coverage_counts);
        }
        self.objects("slots", &pd.slots, |keys, slot| {
            keys.name("kind", slot.kind().name());
            match slot {
                Slot::Normal(csd) => keys.number("csd", *csd),
                Slot::Multi(_, csds) => keys.numbers("csds", csds),
            }
        });
    }

    fn key(&mut self, key: &str) -> &mut Vec<u8> {
        if self.0.last() != Some(&b'{') {
            self.0.push(b',');
        }
        write::string(self.0, key);
        self.0.push(b':');
        self.0
    }

    fn number(&mut self, key: &str, number: u64) {
        write::integer(self.key(key), number);
    }

    fn name(&mut self, key: &str, name: &str) {
        write::string(self.key(key), name);
    }

    fn text(&mut self, key: &str, text: &[u8]) {
        write::text(self.key(key), text);
    }

    fn numbers(&mut self, key: &str, numbers: &[u64]) {
        write::array(self.key(key), numbers.iter().copied(), write::integer);
    }

    fn objects<T>(&mut self, key: &str, items: &[T], fill: impl Fn(&mut Keys<'_>, &T)) {
        write::array(self.key(key), items, |out, item| {
            object(out, |keys| fill(keys, item))
        });
    }
}
