//! From JSON Lines to a profile.

use super::super::FORMAT;
use super::super::convert::Converter;
use super::super::record::{
    CallKind, Callee, Counter, Counters, Coverage, CoveragePoint, Csd, Css, Flags, Header, Label,
    LabelKind, Layout, MAX_NUMBER, NodeKind, Numbered, Padding, Pd, PointType, Ps, Record, Slot,
    Text, Version,
};
use crate::io::limits;
use crate::tools::jsonl::json::Json;
use crate::tools::jsonl::object::{Invalid, Object};
use crate::tools::jsonl::source::{EncodeError, Source};

type Parsed<T> = Result<T, Invalid>;

/// A profile, and a warning for each file name that its version has no room for.
pub(crate) struct Encoded {
    pub(crate) bytes: Vec<u8>,
    pub(crate) losses: Vec<String>,
}

/// Makes the profile that `source` describes: in version `target`, or else in its own.
pub(crate) fn encode(source: Source<'_>, target: Option<Version>) -> Result<Encoded, EncodeError> {
    let (mut converter, mut layout, mut bytes) = (Converter::new(target), None, Vec::new());
    source.for_each(FORMAT, |mut line| {
        // Other decoders may say where they found a record.
        line.optional("offset", Ok)?;
        let record = record(&mut line, layout)?;
        let padding = line.optional("padding", paddings)?.unwrap_or_default();
        line.finish()?;
        if let Record::Header(header) = &record {
            layout = Some(header.layout);
        }
        converter
            .write(&mut bytes, layout, &record, &padding)
            .map_err(|_| {
                Invalid("undecodable bytes cannot be converted to another version".into())
            })?;
        if bytes.len() > limits::DEEP_PROFILE {
            return Err(Invalid(super::super::too_large()).into());
        }
        Ok(())
    })?;
    if bytes.is_empty() {
        return Err(Invalid("the profile has no header line".into()).into());
    }
    let losses = converter.losses().collect();
    Ok(Encoded { bytes, losses })
}

fn record<'a>(line: &mut Object<'a>, layout: Option<Layout>) -> Parsed<Record<'a>> {
    let name = line.required("record", Json::string)?;
    let layout = layout.ok_or_else(|| Invalid("no header comes before this line".into()));
    Ok(match (&*name, NodeKind::named(&name)) {
        ("header", _) => Record::Header(header(line)?),
        ("undecodable", _) => Record::Undecodable(line.required("hex", Json::hex)?.into()),
        ("end", _) => layout.map(|_| Record::End)?,
        (_, Some(kind)) => {
            let (layout, id) = (layout?, line.required("id", number)?);
            match kind {
                NodeKind::Css => Record::Css(css(line, id, layout.version)?),
                NodeKind::Csd => Record::Csd(csd(line, id)?),
                NodeKind::Ps => Record::Ps(ps(line, id, layout.coverage)?),
                NodeKind::Pd => Record::Pd(pd(line, id, layout.coverage)?),
            }
        }
        (other, None) => {
            let known = "header, css, csd, ps, pd, end or undecodable";
            return Err(Invalid::expected(known, &Json::String(other.into())).under("record"));
        }
    })
}

fn header<'a>(line: &mut Object<'a>) -> Parsed<Header<'a>> {
    let version = line.required("version", |json| {
        let unknown = Invalid::expected("8 or 9", &json);
        Version::from_number(json.unsigned()?).ok_or(unknown)
    })?;
    let flags = Flags(line.required("flags", Json::unsigned)?);
    let unknown = || Invalid("bits 12 and 13 name no kind of coverage".into()).under("flags");
    let coverage = flags.coverage().ok_or_else(unknown)?;
    let mut sizes = [0; 4];
    for (size, (_, key)) in sizes.iter_mut().zip(NodeKind::SIZES) {
        *size = line.required(key, Json::unsigned)?;
    }
    Ok(Header {
        layout: Layout { version, coverage },
        program_name: line.required("program_name", Json::bytes)?,
        flags,
        sizes,
        ticks_per_sec: line.required("ticks_per_sec", number)?,
        instrument_quanta: line.required("instrument_quanta", number)?,
        user_quanta: line.required("user_quanta", number)?,
        num_call_seqs: line.required("num_call_seqs", number)?,
        root_pd: line.required("root_pd", number)?,
    })
}

fn css<'a>(line: &mut Object<'a>, id: u64, version: Version) -> Parsed<Css<'a>> {
    let kind = line.required("kind", choice)?;
    let file = line.optional("file", Json::bytes)?.unwrap_or_default();
    if version == Version::V8 && !file.is_empty() {
        return Err(Invalid("the header says version 8, which has none".into()).under("file"));
    }
    Ok(Css {
        id,
        kind,
        callee: match kind {
            CallKind::Normal => Some(Callee {
                ps: line.required("callee_ps", number)?,
                type_subst: line.required("type_subst", Json::bytes)?,
            }),
            _ => None,
        },
        file,
        line: line.required("line", number)?,
        goal_path: line.required("goal_path", Json::bytes)?,
    })
}

fn csd(line: &mut Object<'_>, id: u64) -> Parsed<Csd> {
    let unknown_bits = line.optional("unknown_mask_bits", number)?.unwrap_or(0);
    let mut own = Counters::with_mask(unknown_bits);
    if own.unknown_bits() != unknown_bits {
        return Err(Invalid("the low 9 bits follow from `own`".into()).under("unknown_mask_bits"));
    }
    line.required("own", |json| {
        whole(json, |counters| {
            for &counter in Counter::ALL {
                if let Some(value) = counters.optional(counter.name(), number)? {
                    own.set(counter, value);
                }
            }
            Ok(())
        })
    })?;
    let callee_pd = line.required("callee_pd", number)?;
    Ok(Csd { id, callee_pd, own })
}

fn ps<'a>(line: &mut Object<'a>, id: u64, coverage: Coverage) -> Parsed<Ps<'a>> {
    Ok(Ps {
        id,
        label: line.required("label", |json| whole(json, label))?,
        file: line.required("file", Json::bytes)?,
        line: line.required("line", number)?,
        in_interface: line.required("in_interface", Json::unsigned)?,
        sites: line.required("sites", |json| json.array(number))?,
        coverage_points: match coverage {
            Coverage::None => Vec::new(),
            Coverage::Static | Coverage::Dynamic => line.required("coverage_points", |json| {
                json.array(|json| whole(json, |keys| coverage_point(keys, coverage)))
            })?,
        },
    })
}

fn label<'a>(keys: &mut Object<'a>) -> Parsed<Label<'a>> {
    let kind: LabelKind = keys.required("kind", choice)?;
    Ok(Label {
        kind,
        type_name: match kind {
            LabelKind::Special => keys.required("type_name", Json::bytes)?,
            LabelKind::Predicate | LabelKind::Function => Text::default(),
        },
        module: keys.required(kind.module_field(), Json::bytes)?,
        def_module: keys.required("def_module", Json::bytes)?,
        name: keys.required("name", Json::bytes)?,
        arity: keys.required("arity", number)?,
        mode: keys.required("mode", number)?,
    })
}

fn coverage_point<'a>(keys: &mut Object<'a>, coverage: Coverage) -> Parsed<CoveragePoint<'a>> {
    Ok(CoveragePoint {
        goal_path: keys.required("goal_path", Json::bytes)?,
        point_type: keys.required("type", |json| {
            number(json.clone())
                .or_else(|_| choice(json).map(|known: PointType| known.number().into()))
        })?,
        count: match coverage {
            Coverage::Static => Some(keys.required("count", number)?),
            Coverage::None | Coverage::Dynamic => None,
        },
    })
}

fn pd(line: &mut Object<'_>, id: u64, coverage: Coverage) -> Parsed<Pd> {
    Ok(Pd {
        id,
        ps: line.required("ps", number)?,
        coverage_counts: match coverage {
            Coverage::Dynamic => line.required("coverage_counts", |json| json.array(number))?,
            Coverage::None | Coverage::Static => Vec::new(),
        },
        slots: line.required("slots", |json| json.array(|json| whole(json, slot)))?,
    })
}

fn slot(keys: &mut Object<'_>) -> Parsed<Slot> {
    let id = |json| match number(json)? {
        0 => Err(Invalid("0 is no id, and would end the list".into())),
        id => Ok(id),
    };
    Ok(match keys.required("kind", choice)? {
        CallKind::Normal => Slot::Normal(keys.required("csd", number)?),
        kind => Slot::Multi(kind, keys.required("csds", |json| json.array(id))?),
    })
}

fn paddings(json: Json<'_>) -> Parsed<Vec<Padding>> {
    let all = json.array(|json| {
        whole(json, |keys| {
            Ok(Padding {
                number: keys.required("number", Json::unsigned)?,
                bytes: keys.required("bytes", Json::unsigned)?,
            })
        })
    })?;
    if !all.is_sorted_by(|a, b| a.number < b.number) {
        return Err(Invalid("the entries must ascend by `number`".into()));
    }
    Ok(all)
}

/// Reads an object, all of whose keys `read` must take.
fn whole<'a, T>(json: Json<'a>, read: impl FnOnce(&mut Object<'a>) -> Parsed<T>) -> Parsed<T> {
    let mut keys = json.object()?;
    let value = read(&mut keys)?;
    keys.finish().map(|()| value)
}

fn number(json: Json<'_>) -> Parsed<u64> {
    match json.unsigned()? {
        number @ ..=MAX_NUMBER => Ok(number),
        number => Err(Invalid(format!("{number} does not fit in 63 bits"))),
    }
}

/// A value of an enumeration, by name or by number.
fn choice<T: Numbered>(json: Json<'_>) -> Parsed<T> {
    let named = match &json {
        Json::String(name) => T::named(name),
        _ => None,
    };
    named
        .or_else(|| T::from_number(json.clone().unsigned().ok()?))
        .ok_or_else(|| {
            let names: Vec<_> = T::ALL.iter().map(|value| value.name()).collect();
            Invalid::expected(&format!("one of {}", names.join(", ")), &json)
        })
}
