//! The rules that need only one record.

use super::checker::{At, Checker};
use crate::io::words::grouped;
use crate::mercury::read::Item;
use crate::mercury::record::{Counter, Counters, Header, Numbered, PointType, Record, Version};
use crate::mercury::words::unless_private;
use crate::report::{Code, Finding};

impl Checker<'_> {
    pub(super) fn values(&mut self, item: &Item<'_>) {
        if !item.padding.is_empty() {
            self.report(Code::DEEP_PADDED_NUMBER, At::Padded, || {
                "a number is not in its shortest form".into()
            });
        }
        match &item.record {
            Record::Header(header) => self.header(header),
            Record::Css(css) => self.goal_path(&css.goal_path, 0),
            Record::Csd(csd) => self.counters(&csd.own),
            Record::Ps(ps) => {
                for (index, point) in ps.coverage_points.iter().enumerate() {
                    self.goal_path(&point.goal_path, index);
                    if PointType::from_number(point.point_type).is_none() {
                        let number = unless_private(point.point_type, grouped);
                        let message = || format!("{number} is no type of coverage point");
                        self.unusual(At::Nth("type", index), message);
                    }
                }
            }
            Record::End => self.report(Code::DEEP_END_TOKEN, At::Field("token"), || {
                "an end token stands where a node could start".into()
            }),
            Record::Pd(_) | Record::Undecodable(_) => {}
        }
    }

    fn header(&mut self, header: &Header<'_>) {
        if header.version == Version::V8 {
            let message = "in version 8, the file names of inlined calls cannot be trusted";
            self.add(Finding::new(Code::DEEP_NO_FILE_NAMES, 0, message));
        }
        let flags = header.flags;
        if flags.canonical() > 1 || flags.unused() != 0 {
            let message = || "the flags have bits that Mercury's reader refuses".into();
            self.unusual(At::Field("flags"), message);
        }
        self.counter("instrument_quanta", header.instrument_quanta);
        self.counter("user_quanta", header.user_quanta);
        self.counter("num_call_seqs", header.num_call_seqs);
    }

    fn counters(&mut self, own: &Counters) {
        self.totals.add(own);
        if own.has(Counter::Calls) {
            self.report(Code::DEEP_EXPLICIT_CALLS, At::Field("calls"), || {
                "calls are counted explicitly, which Mercury's own tools cannot read".into()
            });
        }
        if own.unknown_bits() != 0 {
            let bits = unless_private(own.unknown_bits(), |bits| format!("{bits:#x}"));
            let message = || format!("the mask's bits {bits} stand for no counter");
            self.unusual(At::Field("own"), message);
        }
        for (counter, value) in own.stored() {
            let name = counter.name();
            if value == 0 {
                let message = || format!("`{name}` is stored although it is zero");
                self.unusual(At::Field(name), message);
            }
            self.counter(name, value);
        }
    }

    fn counter(&mut self, name: &str, value: u64) {
        if u32::try_from(value).is_err() {
            let value = unless_private(value, grouped);
            let message = || format!("`{name}` is {value}, but the runtime counts in 32 bits");
            self.unusual(At::Field(name), message);
        }
    }

    fn goal_path(&mut self, path: &[u8], index: usize) {
        let mut steps = path.split_inclusive(|&byte| byte == b';');
        if let Some(step) = steps.position(|step| !is_step(step)) {
            let message = || format!("step {} of a goal path is malformed", step + 1);
            self.unusual(At::Nth("goal_path", index), message);
        }
    }

    fn unusual(&mut self, at: At<'_>, message: impl FnOnce() -> String) {
        self.report(Code::DEEP_UNUSUAL_VALUE, at, message);
    }
}

fn is_step(step: &[u8]) -> bool {
    let is_number = |digits: &[u8]| !digits.is_empty() && digits.iter().all(u8::is_ascii_digit);
    match step {
        [b'?' | b't' | b'e' | b'~' | b'q' | b'r' | b'=' | b'a', b';'] | b"q!;" => true,
        [b'c' | b'd' | b'o', number @ .., b';'] => is_number(number),
        [b's', arm @ .., b';'] => {
            let mut parts = arm.splitn(2, |&byte| byte == b'-');
            let (arm, arms) = (parts.next(), parts.next());
            arm.is_some_and(is_number) && arms.is_some_and(|it| it == b"na" || is_number(it))
        }
        _ => false,
    }
}
