//! Decodes a profile into records that cover every byte of it.

use std::ops::Range;

use super::record::{
    CallKind, Callee, Counter, Counters, Coverage, CoveragePoint, Csd, Css, END_TOKEN, Flags,
    Header, ID_PREFIX, Label, LabelKind, Layout, NodeKind, Numbered, Padding, Pd, PointType, Ps,
    Record, Slot, Text, Version,
};
use super::scan::{Field, Scanned, Scanner, Value};
use crate::io::limits;
use crate::io::words::counted;
use crate::report::{Code, Diagnostic};

/// A record with its place in the file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Item<'a> {
    pub(crate) span: Range<usize>,
    pub(crate) record: Record<'a>,
    pub(crate) padding: Vec<Padding>,
    /// Empty unless [`Reader::with_fields`] asked for them. Undecodable bytes have those that
    /// came before the fault.
    pub(crate) fields: Vec<Field<'a>>,
}

/// Yields a profile's records in order. From a fault on, they are all undecodable.
pub(crate) struct Reader<'a> {
    file: &'a [u8],
    offset: usize,
    state: State,
    with_fields: bool,
}

enum State {
    Header,
    Nodes(Layout),
    Ended,
    Failed(Box<Diagnostic>),
    Opaque,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(file: &'a [u8]) -> Self {
        Reader {
            file,
            offset: 0,
            state: State::Header,
            with_fields: false,
        }
    }

    /// Starts at a record that an earlier reader found.
    pub(super) fn at(file: &'a [u8], layout: Layout, offset: usize) -> Self {
        let mut reader = Reader::new(file);
        if offset > 0 {
            (reader.offset, reader.state) = (offset, State::Nodes(layout));
        }
        reader
    }

    /// Hands out the bytes from `offset` on as undecodable, whatever they are.
    pub(super) fn opaque(file: &'a [u8], offset: usize) -> Self {
        Reader {
            offset,
            state: State::Opaque,
            ..Reader::new(file)
        }
    }

    /// Also reports where each field lies.
    pub(crate) fn with_fields(mut self) -> Self {
        self.with_fields = true;
        self
    }

    /// Why decoding has stopped, if it has.
    pub(crate) fn fault(&self) -> Option<&Diagnostic> {
        match &self.state {
            State::Failed(fault) => Some(fault),
            _ => None,
        }
    }

    fn decode(&mut self) -> Option<Item<'a>> {
        let mut scanner = Scanner::new(self.file, self.offset);
        scanner.fields = self.with_fields.then(Vec::new);
        let record = match self.state {
            State::Header => header(&mut scanner).map(Record::Header),
            _ if scanner.rest().is_empty() => return None,
            State::Nodes(layout) => node(&mut scanner, layout),
            State::Ended => Err(trailing_bytes(&scanner)),
            State::Failed(_) | State::Opaque => return self.undecodable(Vec::new()),
        };
        let record = match record {
            Ok(record) => record,
            Err(fault) => {
                self.state = State::Failed(fault);
                return self.undecodable(scanner.fields.unwrap_or_default());
            }
        };
        match &record {
            Record::Header(header) => self.state = State::Nodes(header.layout),
            Record::End => self.state = State::Ended,
            _ => {}
        }
        Some(Item {
            span: self.offset..scanner.offset(),
            record,
            padding: scanner.padding,
            fields: scanner.fields.unwrap_or_default(),
        })
    }

    fn undecodable(&self, mut fields: Vec<Field<'a>>) -> Option<Item<'a>> {
        fields.retain(|field| field.span.end - self.offset <= limits::UNDECODABLE_PIECE);
        let mut pieces = self.file[self.offset..].chunks(limits::UNDECODABLE_PIECE);
        pieces.next().map(|piece| Item {
            span: self.offset..self.offset + piece.len(),
            record: Record::Undecodable(Text::Borrowed(piece)),
            padding: Vec::new(),
            fields,
        })
    }
}

impl<'a> Iterator for Reader<'a> {
    type Item = Item<'a>;

    fn next(&mut self) -> Option<Item<'a>> {
        let item = self.decode()?;
        self.offset = item.span.end;
        Some(item)
    }
}

fn trailing_bytes(scanner: &Scanner<'_>) -> Box<Diagnostic> {
    let (from, length) = (scanner.offset(), scanner.rest().len());
    let message = format!("the end token is followed by {}", counted(length, "byte"));
    let label = "Mercury's reader ignores these";
    scanner.fault(
        Code::DEEP_TRAILING_BYTES,
        "token",
        from..from + length,
        message,
        label,
    )
}

fn header<'a>(scanner: &mut Scanner<'a>) -> Scanned<Header<'a>> {
    scanner.record = Some("header");
    let version = version(scanner)?;
    let program_name = scanner.text("program_name")?;
    let (flags, coverage) = flags(scanner)?;
    let mut sizes = [0; 4];
    for (size, (_, name)) in sizes.iter_mut().zip(NodeKind::SIZES) {
        *size = scanner.fixed(name, Value::Number)?;
    }
    Ok(Header {
        layout: Layout { version, coverage },
        program_name,
        flags,
        sizes,
        ticks_per_sec: scanner.number("ticks_per_sec")?,
        instrument_quanta: scanner.number("instrument_quanta")?,
        user_quanta: scanner.number("user_quanta")?,
        num_call_seqs: scanner.number("num_call_seqs")?,
        root_pd: scanner.number("root_pd")?,
    })
}

fn version(scanner: &mut Scanner<'_>) -> Scanned<Version> {
    let file = scanner.rest();
    for &version in Version::ALL {
        let line = format!("{ID_PREFIX}{}\n", version.number());
        if file.starts_with(line.as_bytes()) {
            scanner.skip(
                "version",
                line.len(),
                Value::Number(version.number().into()),
            );
            return Ok(version);
        }
        if line.as_bytes().starts_with(file) {
            return Err(scanner.cut("version"));
        }
        if file.starts_with(line.replace('\n', "\r").as_bytes()) {
            let message = "the first line ends in a carriage return".into();
            let span = line.len() - 1..line.len();
            let label = "the writer puts a line feed here";
            let fault = scanner.fault(Code::TEXT_CONVERSION, "version", span, message, label);
            return Err(Box::new(
                fault.helping("copy the original again, as a binary file"),
            ));
        }
    }
    let line = file.split(|&byte| byte == b'\n').next().unwrap_or(file);
    let (from, message) = match line.strip_prefix(ID_PREFIX.as_bytes()) {
        Some(number @ ([b'0'..=b'9'] | [b'0'..=b'9', b'0'..=b'9'])) => (
            ID_PREFIX.len(),
            format!("version {} is unknown", number.escape_ascii()),
        ),
        _ => (0, "the first line names no version".into()),
    };
    let label = "versions 8 and 9 can be read";
    Err(scanner.fault(
        Code::DEEP_UNKNOWN_VERSION,
        "version",
        from..line.len(),
        message,
        label,
    ))
}

fn flags(scanner: &mut Scanner<'_>) -> Scanned<(Flags, Coverage)> {
    let from = scanner.offset();
    let flags = Flags(scanner.fixed("flags", Value::Bits)?);
    let (message, label) = match (flags.compression(), flags.coverage()) {
        (0, Some(coverage)) => return Ok((flags, coverage)),
        (0, None) => (
            "the flags name an unknown kind of coverage",
            "bits 12 and 13",
        ),
        _ => ("the flags name an unknown compression", "bits 10 and 11"),
    };
    let span = from + 1..from + 2;
    Err(scanner.fault(
        Code::DEEP_UNKNOWN_LAYOUT,
        "flags",
        span,
        message.into(),
        label,
    ))
}

fn node<'a>(scanner: &mut Scanner<'a>, layout: Layout) -> Scanned<Record<'a>> {
    if end_token(scanner, "token") {
        return Ok(Record::End);
    }
    let kind: NodeKind = scanner.choice("token", "token of a node")?;
    scanner.record = Some(kind.name());
    let id = scanner.number("id")?;
    Ok(match kind {
        NodeKind::Css => Record::Css(css(scanner, id, layout.version)?),
        NodeKind::Csd => Record::Csd(csd(scanner, id)?),
        NodeKind::Ps => Record::Ps(ps(scanner, id, layout.coverage)?),
        NodeKind::Pd => Record::Pd(pd(scanner, id, layout.coverage)?),
    })
}

/// Takes the end token, if it comes next.
fn end_token(scanner: &mut Scanner<'_>, name: &'static str) -> bool {
    let found = scanner.rest().first() == Some(&END_TOKEN);
    if found {
        scanner.skip(name, 1, Value::Name("end"));
    }
    found
}

fn css<'a>(scanner: &mut Scanner<'a>, id: u64, version: Version) -> Scanned<Css<'a>> {
    let kind = scanner.choice("kind", "kind of call")?;
    Ok(Css {
        id,
        kind,
        callee: match kind {
            CallKind::Normal => Some(Callee {
                ps: scanner.number("callee_ps")?,
                type_subst: scanner.text("type_subst")?,
            }),
            _ => None,
        },
        file: match version {
            Version::V8 => Text::default(),
            Version::V9 => scanner.text("file")?,
        },
        line: scanner.number("line")?,
        goal_path: scanner.text("goal_path")?,
    })
}

fn csd(scanner: &mut Scanner<'_>, id: u64) -> Scanned<Csd> {
    let callee_pd = scanner.number("callee_pd")?;
    let mut own = Counters::with_mask(scanner.number_as("own", Value::Bits)?);
    for &counter in Counter::ALL {
        if own.has(counter) {
            own.set(counter, scanner.number(counter.name())?);
        }
    }
    Ok(Csd { id, callee_pd, own })
}

fn ps<'a>(scanner: &mut Scanner<'a>, id: u64, coverage: Coverage) -> Scanned<Ps<'a>> {
    Ok(Ps {
        id,
        label: label(scanner)?,
        file: scanner.text("file")?,
        line: scanner.number("line")?,
        in_interface: scanner.byte("in_interface")?,
        sites: numbers(scanner, "sites")?,
        coverage_points: match coverage {
            Coverage::None => Vec::new(),
            Coverage::Static | Coverage::Dynamic => {
                let count = scanner.count("coverage_points")?;
                scanner.items(count, |scanner| coverage_point(scanner, coverage))?
            }
        },
    })
}

fn label<'a>(scanner: &mut Scanner<'a>) -> Scanned<Label<'a>> {
    let kind: LabelKind = scanner.choice("kind", "kind of procedure")?;
    Ok(Label {
        kind,
        type_name: match kind {
            LabelKind::Special => scanner.text("type_name")?,
            LabelKind::Predicate | LabelKind::Function => Text::default(),
        },
        module: scanner.text(kind.module_field())?,
        def_module: scanner.text("def_module")?,
        name: scanner.text("name")?,
        arity: scanner.number("arity")?,
        mode: scanner.number("mode")?,
    })
}

fn coverage_point<'a>(scanner: &mut Scanner<'a>, coverage: Coverage) -> Scanned<CoveragePoint<'a>> {
    Ok(CoveragePoint {
        goal_path: scanner.text("goal_path")?,
        point_type: scanner.number_as("type", |number| {
            PointType::from_number(number)
                .map_or(Value::Number(number), |known| Value::Name(known.name()))
        })?,
        count: match coverage {
            Coverage::Static => Some(scanner.number("count")?),
            Coverage::None | Coverage::Dynamic => None,
        },
    })
}

fn pd(scanner: &mut Scanner<'_>, id: u64, coverage: Coverage) -> Scanned<Pd> {
    let ps = scanner.number("ps")?;
    // The coverage counts sit between the slots and their number.
    let slots = scanner.count("slots")?;
    Ok(Pd {
        id,
        ps,
        coverage_counts: match coverage {
            Coverage::Dynamic => numbers(scanner, "coverage_counts")?,
            Coverage::None | Coverage::Static => Vec::new(),
        },
        slots: scanner.items(slots, slot)?,
    })
}

fn slot(scanner: &mut Scanner<'_>) -> Scanned<Slot> {
    let kind = scanner.choice("kind", "kind of call")?;
    if kind == CallKind::Normal {
        return scanner.number("csd").map(Slot::Normal);
    }
    let mut csds = Vec::new();
    while !end_token(scanner, "csds") {
        let from = scanner.offset();
        match scanner.number("csds")? {
            0 => {
                let message = "a list of calls holds the id 0".into();
                let (span, label) = (from..scanner.offset(), "neither an id nor the list's end");
                return Err(scanner.fault(Code::DEEP_BAD_REFERENCE, "csds", span, message, label));
            }
            csd => csds.push(csd),
        }
    }
    Ok(Slot::Multi(kind, csds))
}

fn numbers(scanner: &mut Scanner<'_>, name: &'static str) -> Scanned<Vec<u64>> {
    let count = scanner.count(name)?;
    scanner.items(count, |scanner| scanner.number(name))
}
