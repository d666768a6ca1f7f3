//! The time profile of `+RTS -pj`.

use std::collections::HashMap;

use anyhow::{Context, Result, bail};

use super::json::Json;
use crate::profile::prof::{Profile, Timing};
use crate::profile::run::{Command, Date, Run};
use crate::profile::tree::{Centre, Node, Tree};

pub(super) fn parse(text: &[u8]) -> Result<(Profile, Run)> {
    let mut json = Json::new(text)?;
    let read = profile(&mut json);
    let ((profile, run), faults) = json.finish(read)?;
    Ok((Profile { faults, ..profile }, run))
}

fn profile(json: &mut Json<'_>) -> Result<(Profile, Run)> {
    let mut tree = Tree::default();
    let (mut ticks, mut bytes, mut date) = (None, None, None);
    let (mut arguments, mut flags) = <([String; 2], [String; 2])>::default();
    let (mut centres, mut ids) = (Vec::new(), Vec::new());
    let (mut time, mut interval, mut capabilities) = (None, None, 1);
    json.expect(b'{')?;
    while let Some(key) = json.key()? {
        match &key[..] {
            "program" => drop(json.string("arguments")?),
            "arguments" => arguments = json.arguments("rts_arguments")?,
            "rts_arguments" => flags = json.arguments("end_time")?,
            "initial_capabilities" => capabilities = json.count()?,
            "total_time" => time = Some((json.seconds()?, json.line())),
            "tick_interval" => interval = Some(json.count()?),
            "end_time" => date = Date::minutes_of(&json.value::<String>("a date")?),
            "total_ticks" => ticks = Some((json.count()?, json.line())),
            "total_alloc" => bytes = Some((json.count()?, json.line())),
            "cost_centres" => centres = json.list(centre)?,
            "profile" => (tree, ids) = stacks(json)?,
            _ => json.skip()?,
        }
    }
    if tree.nodes.is_empty() {
        bail!("it has no \"profile\"");
    }

    let places: HashMap<_, _> = centres.iter().map(|&(id, _)| id).zip(0..).collect();
    for (node, id) in tree.nodes.iter_mut().zip(ids) {
        let id = id.context("a stack has no \"id\"")?;
        let place = places.get(&id);
        node.centre =
            *place.with_context(|| format!("cost centre {id} is used, but not defined"))?;
    }
    tree.centres = centres.into_iter().map(|(_, centre)| centre).collect();
    let timing = |((seconds, line), interval)| Timing {
        seconds,
        interval,
        capabilities,
        are_final: false,
        line,
    };
    let (total_ticks, ticks_line) = ticks.context("it has no \"total_ticks\"")?;
    let (total_bytes, bytes_line) = bytes.context("it has no \"total_alloc\"")?;
    let profile = Profile {
        tree,
        total_ticks,
        total_bytes,
        total_lines: [ticks_line, bytes_line].map(Some),
        timing: time.zip(interval).map(timing),
        has_counts: true,
        ..Profile::default()
    };
    let reading = |it: usize| Command::of_report(&format!("{} +RTS {}", arguments[it], flags[it]));
    let run = Run {
        command: reading(0),
        other_reading: reading(1),
        date: date.map(Date::LocalEnd),
    };
    Ok((profile, run))
}

fn centre(json: &mut Json<'_>) -> Result<(u64, Centre)> {
    let (mut id, mut centre) = (None, Centre::default());
    json.expect(b'{')?;
    while let Some(key) = json.key()? {
        match &key[..] {
            "id" => id = Some(json.count()?),
            "label" => centre.label = json.string("module")?,
            "module" => centre.module = json.string("src_loc")?,
            "src_loc" => centre.source = json.string("is_caf")?,
            _ => json.skip()?,
        }
    }
    Ok((id.context("a cost centre has no \"id\"")?, centre))
}

/// The nodes, and the id of each one's cost centre.
fn stacks(json: &mut Json<'_>) -> Result<(Tree, Vec<Option<u64>>)> {
    let mut tree = Tree::default();
    let mut ids = vec![None];
    json.expect(b'{')?;
    let mut current = tree.add(0, Node::default())?;
    loop {
        let node = &mut tree.nodes[current];
        let key = json.key()?;
        match key.as_deref() {
            Some("id") => ids[current] = Some(json.count()?),
            Some("entries") => node.entries = json.count()?,
            Some("ticks") => node.ticks = json.count()?,
            Some("alloc") => node.bytes = json.count()?,
            None if current == 0 => return Ok((tree, ids)),
            // Either way a list of children goes on: this node's, or its parent's.
            Some("children") | None => {
                match key {
                    Some(_) => json.expect(b'[')?,
                    None => current = node.parent,
                }
                if !json.eat(b']') {
                    json.expect(b'{')?;
                    current = tree.add(current, Node::default())?;
                    ids.push(None);
                }
            }
            Some(_) => json.skip()?,
        }
    }
}
