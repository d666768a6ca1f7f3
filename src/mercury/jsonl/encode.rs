//! From JSON Lines to a profile, in their own version or in another.

use std::collections::BTreeMap;

use crate::io::escape::Quoted;
use crate::io::limits;
use crate::io::words::counted;
use crate::mercury::fields::{Visitor, Wire, visit};
use crate::mercury::record::{
    Counter, Counters, FORMAT, Flags, Header, Layout, MAX_NUMBER, NodeKind, Numbered, Padding,
    PointType, Record, Version,
};
use crate::mercury::words::too_large;
use crate::mercury::write::write;
use crate::tools::jsonl::json::Json;
use crate::tools::jsonl::object::{Invalid, Object, Parsed};
use crate::tools::jsonl::source::{EncodeError, Source};

/// A profile, and a warning for each file name that its version has no room for.
pub(crate) struct Encoded {
    pub(crate) bytes: Vec<u8>,
    pub(crate) losses: Vec<String>,
}

/// Makes the profile that `source` describes: in version `target`, or else in its own.
pub(crate) fn encode(source: Source<'_>, target: Option<Version>) -> Result<Encoded, EncodeError> {
    let (mut layout, mut bytes) = (None, Vec::new());
    // For each file name that is left out: the first call site that has it, and how many others do.
    let mut lost = BTreeMap::<Vec<u8>, (u64, u64)>::new();
    source.for_each(FORMAT, |mut line| {
        let mut record = record(&mut line, layout)?;
        let mut padding = line.optional("padding", paddings)?.unwrap_or_default();
        line.finish()?;
        if let Record::Header(header) = &record {
            layout = Some(header.layout());
        }
        if let Some(version) = target.filter(|&to| layout.is_none_or(|from| from.version != to)) {
            match &mut record {
                Record::Header(header) => header.version = version,
                Record::Css(css) => {
                    // Padding is placed by counting numbers, and the name's length is one of them.
                    padding.clear();
                    if !css.file.is_empty() {
                        let sites = lost.entry(css.file.to_vec()).and_modify(|it| it.1 += 1);
                        sites.or_insert((css.id, 0));
                    }
                }
                Record::Undecodable(_) => {
                    let message = "undecodable bytes cannot be converted to another version";
                    return Err(Invalid(message.into()).into());
                }
                _ => {}
            }
        }
        let mut layout = layout.unwrap_or_default();
        layout.version = target.unwrap_or(layout.version);
        write(&mut bytes, layout, record, &padding);
        if bytes.len() > limits::DEEP_PROFILE {
            return Err(Invalid(too_large()).into());
        }
        Ok(())
    })?;
    if bytes.is_empty() {
        return Err(Invalid("the profile has no header line".into()).into());
    }
    let losses = lost.into_iter().map(loss).collect();
    Ok(Encoded { bytes, losses })
}

fn loss((name, (first, others)): (Vec<u8>, (u64, u64))) -> String {
    let others = match others {
        0 => String::new(),
        _ => format!(" and {}", counted(others, "more call site")),
    };
    let name = Quoted(&name);
    format!("version 8 loses the file name {name} of css{first}{others}")
}

/// Reads a line that follows a header with this `layout`, or follows no header.
fn record<'a>(line: &mut Object<'a>, layout: Option<Layout>) -> Parsed<Record<'a>> {
    let name = line.required("record", Json::string)?;
    let (mut record, layout) = match (&*name, NodeKind::named(&name)) {
        ("undecodable", _) => {
            return Ok(Record::Undecodable(line.required("hex", Json::hex)?.into()));
        }
        ("header", _) => (Record::Header(Header::default()), Some(Layout::default())),
        ("end", _) => (Record::End, layout),
        (_, Some(kind)) => (Record::empty(kind), layout),
        (_, None) => {
            let known = "header, css, csd, ps, pd, end or undecodable";
            return Err(Invalid::expected(known, &Json::String(name)).under("record"));
        }
    };
    let mut layout = layout.ok_or_else(|| Invalid("no header comes before this line".into()))?;
    if let Record::Css(css) = &mut record {
        // In either version the file name may be empty or left out, so it is read apart.
        css.file = line.optional("file", Json::bytes)?.unwrap_or_default();
        if layout.version == Version::V8 && !css.file.is_empty() {
            return Err(Invalid("the header says version 8, which has none".into()).under("file"));
        }
        layout.version = Version::V8;
    }
    visit(line, &mut record, layout)?;
    Ok(record)
}

/// Takes each field out of a JSON object.
impl<'a> Visitor<'a> for Object<'a> {
    type Error = Invalid;

    #[inline]
    fn field(&mut self, name: &'static str, wire: Wire<'_, 'a>) -> Parsed<()> {
        match wire {
            Wire::Version(it) => *it = self.required(name, version)?,
            Wire::Flags(it) => *it = self.required(name, flags)?,
            Wire::Byte(it) => *it = self.required(name, Json::unsigned)?,
            Wire::Fixed(it) => *it = self.required(name, Json::unsigned)?,
            Wire::Number(it) => *it = self.required(name, number)?,
            Wire::PointType(it) => *it = self.required(name, point_type)?,
            Wire::Text(it) => *it = self.required(name, Json::bytes)?,
            Wire::Numbers(it) => *it = self.required(name, |json| json.array(number))?,
            Wire::Ids(it) => *it = self.required(name, |json| json.array(id))?,
            Wire::Counters(own) => {
                let unknown_bits = self.optional("unknown_mask_bits", unknown_mask_bits)?;
                own.mask = unknown_bits.unwrap_or(0);
                self.group(name, |keys| counters(keys, own))?;
            }
        }
        Ok(())
    }

    fn kind(&mut self, _: &str, kind: &mut impl Numbered) -> Parsed<()> {
        *kind = self.required("kind", choice)?;
        Ok(())
    }

    fn list<T: Default>(
        &mut self,
        name: &str,
        _: usize,
        items: &mut Vec<T>,
        visit: impl Fn(&mut Self, &mut T) -> Parsed<()>,
    ) -> Parsed<()> {
        let item = |json: Json<'a>| {
            let mut item = T::default();
            json.keys(|keys| visit(keys, &mut item)).map(|()| item)
        };
        *items = self.required(name, |json| json.array(item))?;
        Ok(())
    }

    fn group(&mut self, name: &str, visit: impl FnOnce(&mut Self) -> Parsed<()>) -> Parsed<()> {
        self.required(name, |json| json.keys(visit))
    }
}

fn version(json: Json<'_>) -> Parsed<Version> {
    let unknown = Invalid::expected("8 or 9", &json);
    Version::from_number(json.unsigned()?).ok_or(unknown)
}

fn flags(json: Json<'_>) -> Parsed<Flags> {
    match Flags(json.unsigned()?) {
        flags if flags.coverage().is_some() => Ok(flags),
        _ => Err(Invalid("bits 12 and 13 name no kind of coverage".into())),
    }
}

fn unknown_mask_bits(json: Json<'_>) -> Parsed<u64> {
    match number(json)? {
        bits if bits & Counters::KNOWN_BITS == 0 => Ok(bits),
        _ => Err(Invalid("the low 9 bits follow from `own`".into())),
    }
}

fn counters(keys: &mut Object<'_>, own: &mut Counters) -> Parsed<()> {
    for &counter in Counter::ALL {
        if let Some(value) = keys.optional(counter.name(), number)? {
            own.set(counter, value);
        }
    }
    Ok(())
}

fn paddings(json: Json<'_>) -> Parsed<Vec<Padding>> {
    let padding = |keys: &mut Object<'_>| {
        Ok(Padding {
            number: keys.required("number", Json::unsigned)?,
            bytes: keys.required("bytes", Json::unsigned)?,
        })
    };
    let all = json.array(|json| json.keys(padding))?;
    if !all.is_sorted_by(|a, b| a.number < b.number) {
        return Err(Invalid("the entries must ascend by `number`".into()));
    }
    Ok(all)
}

fn number(json: Json<'_>) -> Parsed<u64> {
    match json.unsigned()? {
        number @ ..=MAX_NUMBER => Ok(number),
        number => Err(Invalid(format!("{number} does not fit in 63 bits"))),
    }
}

fn id(json: Json<'_>) -> Parsed<u64> {
    match number(json)? {
        0 => Err(Invalid("0 is no id, and would end the list".into())),
        id => Ok(id),
    }
}

fn point_type(json: Json<'_>) -> Parsed<u64> {
    number(json.clone()).or_else(|_| Ok(choice::<PointType>(json)?.number().into()))
}

/// A value of an enumeration, by name or by number.
fn choice<T: Numbered>(json: Json<'_>) -> Parsed<T> {
    let named = match &json {
        Json::String(name) => T::named(name),
        _ => None,
    };
    let found = named.or_else(|| T::from_number(json.clone().unsigned().ok()?));
    found.ok_or_else(|| {
        let names: Vec<_> = T::ALL.iter().map(|value| value.name()).collect();
        Invalid::expected(&format!("one of {}", names.join(", ")), &json)
    })
}
