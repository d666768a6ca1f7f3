//! Encodes records. It judges nothing, so that faulty profiles can be written too.

use super::record::{
    Coverage, Csd, Css, END_TOKEN, Header, ID_PREFIX, LabelKind, Layout, MAX_NUMBER, NUMBER_BYTES,
    Numbered, Padding, Pd, Ps, Record, Slot, Version,
};

/// Appends `record` to `out`. No number in it may exceed [`MAX_NUMBER`].
///
/// `padding` is in ascending order, and is cut down where a number has no room for it.
pub(crate) fn write(out: &mut Vec<u8>, layout: Layout, record: &Record<'_>, padding: &[Padding]) {
    let mut writer = Writer {
        out,
        padding,
        numbers: 0,
    };
    if let Some((kind, id)) = record.node() {
        writer.byte(kind.number());
        writer.number(id);
    }
    match record {
        Record::Header(header) => writer.header(header, layout.version),
        Record::Css(css) => writer.css(css, layout.version),
        Record::Csd(csd) => writer.csd(csd),
        Record::Ps(ps) => writer.ps(ps, layout.coverage),
        Record::Pd(pd) => writer.pd(pd, layout.coverage),
        Record::End => writer.byte(END_TOKEN),
        Record::Undecodable(bytes) => writer.out.extend_from_slice(bytes),
    }
}

struct Writer<'a> {
    out: &'a mut Vec<u8>,
    padding: &'a [Padding],
    numbers: usize,
}

impl Writer<'_> {
    fn header(&mut self, header: &Header<'_>, version: Version) {
        self.out
            .extend(format!("{ID_PREFIX}{}\n", version.number()).bytes());
        self.text(&header.program_name);
        for fixed in [header.flags.0].into_iter().chain(header.sizes) {
            self.out.extend(fixed.to_le_bytes());
        }
        self.number(header.ticks_per_sec);
        self.number(header.instrument_quanta);
        self.number(header.user_quanta);
        self.number(header.num_call_seqs);
        self.number(header.root_pd);
    }

    fn css(&mut self, css: &Css<'_>, version: Version) {
        self.byte(css.kind.number());
        if let Some(callee) = &css.callee {
            self.number(callee.ps);
            self.text(&callee.type_subst);
        }
        if version >= Version::V9 {
            self.text(&css.file);
        }
        self.number(css.line);
        self.text(&css.goal_path);
    }

    fn csd(&mut self, csd: &Csd) {
        self.number(csd.callee_pd);
        self.number(csd.own.mask());
        csd.own.stored().for_each(|(_, value)| self.number(value));
    }

    fn ps(&mut self, ps: &Ps<'_>, coverage: Coverage) {
        self.byte(ps.label.kind.number());
        if ps.label.kind == LabelKind::Special {
            self.text(&ps.label.type_name);
        }
        self.text(&ps.label.module);
        self.text(&ps.label.def_module);
        self.text(&ps.label.name);
        self.number(ps.label.arity);
        self.number(ps.label.mode);
        self.text(&ps.file);
        self.number(ps.line);
        self.byte(ps.in_interface);
        self.counted(&ps.sites);
        if coverage == Coverage::None {
            return;
        }
        self.number(ps.coverage_points.len() as u64);
        for point in &ps.coverage_points {
            self.text(&point.goal_path);
            self.number(point.point_type);
            if let Some(count) = point.count {
                self.number(count);
            }
        }
    }

    fn pd(&mut self, pd: &Pd, coverage: Coverage) {
        self.number(pd.ps);
        self.number(pd.slots.len() as u64);
        if coverage == Coverage::Dynamic {
            self.counted(&pd.coverage_counts);
        }
        for slot in &pd.slots {
            self.byte(slot.kind().number());
            match slot {
                Slot::Normal(csd) => self.number(*csd),
                Slot::Multi(_, csds) => {
                    csds.iter().for_each(|&csd| self.number(csd));
                    self.byte(END_TOKEN);
                }
            }
        }
    }

    fn byte(&mut self, byte: u8) {
        self.out.push(byte);
    }

    fn number(&mut self, value: u64) {
        debug_assert!(value <= MAX_NUMBER);
        let mut length = value.checked_ilog2().unwrap_or(0) as usize / 7 + 1;
        if let [next, rest @ ..] = self.padding
            && next.number == self.numbers
        {
            length = length.saturating_add(next.bytes).min(NUMBER_BYTES);
            self.padding = rest;
        }
        self.numbers += 1;
        for group in (1..length).rev() {
            self.byte((value >> (7 * group)) as u8 | 0x80);
        }
        self.byte(value as u8 & 0x7f);
    }

    fn text(&mut self, text: &[u8]) {
        self.number(text.len() as u64);
        self.out.extend_from_slice(text);
    }

    fn counted(&mut self, numbers: &[u64]) {
        self.number(numbers.len() as u64);
        numbers.iter().for_each(|&number| self.number(number));
    }
}
