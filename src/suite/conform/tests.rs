//! The suite catches each kind of faulty decoder, and forgives each way of spelling the truth.

use std::collections::HashSet;
use std::sync::LazyLock;

use serde_json::{Value, json};

use super::judge::{Answer, judge};
use super::select;
use crate::spec::table::Table;
use crate::spec::vector::{Role, Vector};

static VECTORS: LazyLock<Vec<Vector>> = LazyLock::new(|| {
    let mut vectors = select::all(Table::builtin()).unwrap();
    vectors.retain(|vector| !vector.is_deep() && !vector.name.starts_with("large/"));
    vectors
});

/// What is said of a decoder that prints the right events, changed by `fault`.
fn failures(fault: impl Fn(&mut Value)) -> Vec<String> {
    let failure = |vector: &Vector| {
        vector.input(Role::Encoder).and(vector.bytes.as_ref())?;
        let lines = vector
            .text
            .lines()
            .filter(|line| line.starts_with("{\"event\""));
        let mut output = Vec::new();
        for line in lines {
            let mut line = serde_json::from_str(line).unwrap();
            fault(&mut line);
            output.extend(format!("{line}\r\n\n").bytes());
        }
        let answer = Answer {
            accepted: true,
            output,
        };
        let failure = judge(vector, Role::Decoder, &answer, false)
            .into_iter()
            .next()?;
        Some(format!("{}: {}", vector.name, failure.message))
    };
    VECTORS.iter().filter_map(failure).collect()
}

#[track_caller]
fn assert_caught(message: &str, fault: impl Fn(&mut Value)) {
    let failures = failures(fault);
    assert!(
        failures.iter().any(|failure| failure.contains(message)),
        "{failures:#?}"
    );
}

fn numbers(line: &mut Value) -> impl Iterator<Item = (&mut Value, u64)> {
    let fields = line["fields"].as_object_mut().unwrap().iter_mut();
    fields
        .filter(|(name, _)| *name != "message")
        .filter_map(|(_, value)| {
            let number = value.as_u64().or_else(|| value.as_str()?.parse().ok())?;
            Some((value, number))
        })
}

#[test]
fn there_are_a_thousand_vectors_and_no_two_are_alike() {
    let (mut names, mut inputs) = (HashSet::new(), HashSet::new());
    let mut repeats = Vec::new();
    for vector in VECTORS.iter() {
        assert!(names.insert(vector.name.to_lowercase()), "{}", vector.name);
        assert!(
            !vector.catches.is_empty() && !vector.writers.is_empty(),
            "{}",
            vector.name
        );
        // A report's log may be the very one that a systematic vector has.
        let input = vector.bytes.as_deref().unwrap_or(vector.text.as_bytes());
        if !inputs.insert(input) && !vector.name.starts_with("reported/") {
            repeats.push(&vector.name);
        }
    }
    assert!(repeats.is_empty(), "{repeats:#?}");
    assert!(inputs.len() >= 1000);
}

#[test]
fn a_narrowed_field_is_caught_in_every_wide_field() {
    let failures = failures(|line| {
        numbers(line).for_each(|(value, number)| *value = (number & 0xffff).into())
    });
    for layout in Table::builtin().revisions() {
        let is_wide = layout
            .fields
            .iter()
            .any(|field| field.wire.width() >= Some(4));
        let is_tested = VECTORS
            .iter()
            .any(|vector| vector.event.as_deref() == Some(layout.name));
        let name = format!("/{}/sentinels", layout.name);
        assert!(
            !(is_wide && is_tested) || failures.iter().any(|failure| failure.contains(&name)),
            "{name}"
        );
    }
}

#[test]
fn swapped_fields_are_caught() {
    assert_caught("field `slop` is 5, but 4 was written", |line| {
        if line["event"] == "GC_STATS_GHC" {
            let slop = line["fields"]["slop"].take();
            line["fields"]["slop"] = std::mem::replace(&mut line["fields"]["fragmentation"], slop);
        }
    });
}

#[test]
fn rounding_is_caught() {
    assert_caught("HEAP_LIVE: field `bytes`", |line| {
        numbers(line).for_each(|(value, number)| *value = (number as f64 as u64).into());
    });
}

#[test]
fn a_dropped_unknown_event_is_caught() {
    assert_caught("unknown/fixed: UNKNOWN is missing", |line| {
        if line["event"] == "UNKNOWN" {
            *line = json!({});
        }
    });
}

#[test]
fn an_ignored_capability_is_caught() {
    assert_caught("the line's `cap` is null, not 2", |line| {
        line["cap"] = Value::Null
    });
}

#[test]
fn a_right_number_under_a_wrong_name_is_caught() {
    assert_caught(
        "field `cap` is missing, and `capset` is there instead",
        |line| {
            if line["event"] == "PROF_SAMPLE_COST_CENTRE" {
                line["fields"]["capset"] = line["fields"]["cap"].take();
            }
        },
    );
}

#[test]
fn spelling_and_what_libraries_hide_do_not_matter() {
    let failures = failures(|line| {
        numbers(line).for_each(|(value, number)| *value = number.to_string().into());
        let is_unknown = line["event"] == "UNKNOWN";
        if line["fields"]["status"] == "ThreadFinished" {
            line["fields"]["status"] = json!(5.0);
        }
        line["fields"].as_object_mut().unwrap().sort_keys();
        let is_hidden =
            |key: &str| key == "surplus" || key == if is_unknown { "fields" } else { "tag" };
        line.as_object_mut()
            .unwrap()
            .retain(|key, _| !is_hidden(key));
    });
    assert!(failures.is_empty(), "{failures:#?}");
}

#[test]
fn a_length_that_an_encoder_leaves_out_is_named() {
    let vector = VECTORS
        .iter()
        .find(|vector| vector.name == "reported/ghc-events-84")
        .unwrap();
    let (mut output, length) = (vector.bytes.clone().unwrap(), vector.events[0].offset + 10);
    output.drain(length..length + 2);
    let answer = Answer {
        accepted: true,
        output,
    };
    let failure = &judge(vector, Role::Rewriter, &answer, false)[0];
    assert_eq!(
        failure.message,
        "PROF_SAMPLE_COST_CENTRE: its `length` (00 0d) is left out"
    );
}
