//! Draws the logs to try: each is a realistic run, with its own choice of events and oddities.

use std::sync::Arc;

use anyhow::{Error, Result, ensure};

use super::case::Case;
use super::examples;
use crate::spec::format::Format;
use crate::spec::generate::{Fault, Generator, Post, Random, Value, program, values};
use crate::spec::later::{grown, unknown_event};
use crate::spec::table::{Layout, Size, Table, WireType, Writer, WriterSet, encode};

/// Times from here on need more than 32, 53 and 63 bits.
pub(super) const LATE: [u64; 3] = [1 << 32, 1 << 53, 1 << 63];

/// What logs may be made of.
pub(crate) struct Menu {
    /// For each different format, the events to choose from.
    formats: Vec<(Arc<Format>, Vec<Layout<'static>>)>,
    has_unknown_events: bool,
    has_faults: bool,
    pub(super) seed: u64,
    random: Random<'static, 'static>,
}

impl Menu {
    /// If no `events` are named, it has all.
    pub(crate) fn new(
        set: &WriterSet,
        events: &[String],
        has_faults: bool,
        seed: u64,
    ) -> Result<Menu> {
        let mut writers = Table::current().writers_in(set);
        // A range of GHCs includes the Edens of those versions, but does not ask for Eden.
        writers.retain(|it| set.starts().any(|start| start.family() == it.family()));
        if writers.iter().any(|it| !it.is_snapshot()) {
            writers.retain(|it| !it.is_snapshot());
        } else if writers.is_empty() {
            writers.extend(set.starts());
        }
        let of_writer = |writer: Writer| {
            let format = Format::of(writer).map_err(Error::msg)?;
            let mut layouts = Generator::new(Arc::clone(&format), false).events;
            layouts.retain(|it| events.is_empty() || events.iter().any(|name| it.is_called(name)));
            Ok((format, layouts))
        };
        let mut formats = writers
            .into_iter()
            .map(of_writer)
            .collect::<Result<Vec<_>>>()?;
        for event in events {
            ensure!(
                formats
                    .iter()
                    .flat_map(|it| &it.1)
                    .any(|it| it.is_called(event)),
                "none of the writers {set} posts an event {event:?}; `evlog table` shows the events"
            );
        }
        formats.retain(|(_, layouts)| !layouts.is_empty());
        formats.dedup_by(|(new, _), (old, _)| {
            let mut pairs = new.declared.iter().zip(&old.declared);
            new.empty_log.bytes() == old.empty_log.bytes()
                && new.enumerations == old.enumerations
                && pairs.all(|(new, old)| new.same_format(old) && new.status == old.status)
        });
        Ok(Menu {
            formats,
            has_unknown_events: events.is_empty(),
            has_faults,
            seed,
            random: Random::seeded(seed),
        })
    }

    /// A valid log of at most about `most` events, and perhaps a fault to try in it later.
    pub(super) fn draw(&mut self, most: usize) -> (Case, Option<(Fault, u64)>) {
        let random = &mut self.random;
        let (format, events) = &self.formats[random.index(self.formats.len())];
        let (share, surely) = ([1, 3, 10, 30][random.index(4)], random.index(events.len()));
        let mut chosen = Vec::from_iter(events.iter().filter(|_| random.below(share) == 0));
        chosen.push(&events[surely]);
        let count = 1 + random.index(most.min(16 + 4 * chosen.len()));
        let mut case = Case {
            posts: program::run(format, &chosen, count, random),
            format: Arc::clone(format),
            later: Vec::new(),
            fault: None,
        };
        if self.has_unknown_events && !format.is_known_by_sizes() && random.below(6) == 0 {
            add_unknown_events(&mut case, random);
        }
        if random.below(4) > 0 {
            strain_values(&mut case, random);
        }
        if !format.is_known_by_sizes() && random.below(6) == 0 {
            grow_events(&mut case, &chosen, random);
        }
        strain_times_and_capabilities(&mut case.posts, random);
        let fault = (Fault::ALL[random.index(Fault::ALL.len())], random.bits(8));
        (case, self.has_faults.then_some(fault))
    }
}

fn add_unknown_events(case: &mut Case, random: &mut Random<'_, '_>) {
    for (tag, size) in [(150, 3), (0x1fb, 0), (0xfffc, u16::MAX)] {
        let (size, place) = (Size::from_wire(size), random.index(case.posts.len()));
        if case.layout(tag).is_some() {
            continue;
        }
        let neighbour = case.posts[place].clone();
        let like = case.layout(neighbour.tag).expect("it is declared");
        case.later.push(Layout {
            description: "An event of a later runtime",
            ..unknown_event(like, tag, size)
        });
        let values = vec![Value::Text(vec![b'?'; usize::from(size.to_wire()).min(3)])];
        let post = Post {
            tag,
            values,
            follows_flush: false,
            ..neighbour
        };
        case.posts.insert(place + 1, post);
    }
}

fn grow_events(case: &mut Case, chosen: &[&Layout<'static>], random: &mut Random<'_, '_>) {
    for layout in chosen.iter().filter_map(|it| grown(it, WireType::U16)) {
        let has_room = |post: &Post| {
            post.tag != layout.tag || {
                let values = [&post.values[..], &[Value::Number(0)]].concat();
                encode::event(&layout, 0, &values).is_ok()
            }
        };
        let is_new = case.later.iter().all(|it| it.tag != layout.tag);
        if random.below(3) == 0 && is_new && case.posts.iter().all(has_room) {
            case.later.push(layout);
        }
    }
}

/// Each log allows only some oddities, so that a reader that trips over one meets the others too.
fn strain_values(case: &mut Case, random: &mut Random<'_, '_>) {
    let (allowed, rarity) = (random.bits(8), [2, 4, 16][random.index(3)]);
    // Long texts take the most time.
    let longest = if random.below(8) == 0 {
        usize::MAX
    } else {
        1000
    };
    let mut posts = std::mem::take(&mut case.posts);
    for post in &mut posts {
        let layout = case.layout(post.tag).expect("it is declared");
        for index in 0..post.values.len() {
            if random.below(rarity) > 0 {
                continue;
            }
            let all = examples::of_field(layout, index).into_iter().zip(0..);
            let some = all.filter(|(_, bit)| allowed >> bit & 1 == 1);
            let Some((value, _)) = random.pick(some) else {
                continue;
            };
            let mut values = post.values.clone();
            values[index] = value;
            let size = |values: &[Value]| encode::event(layout, 0, values).map(|it| it.len());
            if size(&values).is_ok_and(|size| size > 1 << 15)
                && random.below(2) == 0
                && layout.name != "IPE"
            {
                values::fill(layout, &mut values);
            }
            if size(&values).is_ok_and(|size| size <= longest) {
                post.values = values;
            }
        }
    }
    case.posts = posts;
}

fn strain_times_and_capabilities(posts: &mut [Post], random: &mut Random<'_, '_>) {
    let start = LATE.get(random.index(12)).unwrap_or(&0);
    let first_cap = [200, 1000].get(random.index(16)).unwrap_or(&0);
    let (is_coarse, mut last) = (random.below(6) == 0, None);
    for post in posts {
        post.time = (start + post.time) | 1;
        post.cap = post.cap.map(|cap| first_cap + cap);
        if let Some((time, cap)) = last.filter(|_| is_coarse && !post.follows_flush)
            && cap == post.cap
            && random.below(2) == 0
        {
            post.time = time;
        }
        last = Some((post.time, post.cap));
    }
}
