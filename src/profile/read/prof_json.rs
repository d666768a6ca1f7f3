//! The time profile of `+RTS -pj`.

use std::collections::HashMap;

use anyhow::{Context, Result, bail};

use super::json::Json;
use crate::profile::prof::{Profile, Timing};
use crate::profile::run::{Command, Date, Run};
use crate::profile::tree::{Centre, Node, Tree};

pub(super) fn parse(text: &[u8]) -> Result<(Profile, Run)> {
    let mut json = Json::new(text);
    let mut tree = Tree::default();
    let (mut ticks, mut bytes, mut date) = (None, None, None);
    let (mut arguments, mut flags, mut centres, mut ids) = (vec![], vec![], vec![], vec![]);
    let (mut time, mut interval, mut capabilities) = (None, None, 1);
    json.expect(b'{')?;
    while let Some(key) = json.key()? {
        match &key[..] {
            b"program" if json.rest_of_line("arguments").is_some() => {}
            b"arguments" => arguments = json.arguments("rts_arguments")?,
            b"rts_arguments" => flags = json.arguments("end_time")?,
            b"initial_capabilities" => capabilities = json.count()?,
            b"total_time" => time = Some(json.decimal()?),
            b"tick_interval" => interval = Some(json.count()?),
            b"end_time" => date = Date::minutes_of(&String::from_utf8_lossy(&json.string()?)),
            b"total_ticks" => ticks = Some(json.count()?),
            b"total_alloc" => bytes = Some(json.count()?),
            b"cost_centres" => centres = json.list(centre)?,
            b"profile" => (tree, ids) = stacks(&mut json)?,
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
    let timing = |(seconds, interval)| Timing {
        seconds,
        interval,
        capabilities,
    };
    let profile = Profile {
        tree,
        total_ticks: ticks.context("it has no \"total_ticks\"")?,
        total_bytes: bytes.context("it has no \"total_alloc\"")?,
        timing: time.zip(interval).map(timing),
        has_counts: true,
        ..Profile::default()
    };
    let line = [arguments, flags].join(&b" +RTS "[..]);
    let run = Run {
        command: Command::of_report(&String::from_utf8_lossy(&line)),
        date: date.map(Date::LocalEnd),
    };
    Ok((profile, run))
}

fn centre(json: &mut Json<'_>) -> Result<(u64, Centre)> {
    let (mut id, mut centre) = (None, Centre::default());
    json.expect(b'{')?;
    while let Some(key) = json.key()? {
        match &key[..] {
            b"id" => id = Some(json.count()?),
            b"label" => centre.label = json.string()?,
            b"module" => centre.module = json.string()?,
            b"src_loc" => centre.source = json.string()?,
            _ => json.skip()?,
        }
    }
    Ok((id.ok_or_else(|| json.error("an \"id\""))?, centre))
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
            Some(b"id") => ids[current] = Some(json.count()?),
            Some(b"entries") => node.entries = json.count()?,
            Some(b"ticks") => node.ticks = json.count()?,
            Some(b"alloc") => node.bytes = json.count()?,
            None if current == 0 => return Ok((tree, ids)),
            // Either way a list of children goes on: this node's, or its parent's.
            Some(b"children") | None => {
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
