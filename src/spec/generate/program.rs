//! Makes up a run of a program: events in an order in which a runtime could post them.

use super::file::Post;
use super::random::Random;
use super::typical::{self, Context};
use crate::spec::format::Format;
use crate::spec::table::{Buffer, Layout};

/// What a runtime posts when it starts, in order.
const OPENING: [&str; 16] = [
    "STARTUP",
    "CAPSET_CREATE",
    "CAP_CREATE",
    "CAPSET_ASSIGN_CAP",
    "WALL_CLOCK_TIME",
    "OSPROCESS_PID",
    "OSPROCESS_PPID",
    "RTS_IDENTIFIER",
    "PROGRAM_ARGS",
    "PROGRAM_ENV",
    "VERSION",
    "PROGRAM_INVOCATION",
    "HEAP_INFO_GHC",
    "HEAP_PROF_COST_CENTRE",
    "PROF_BEGIN",
    "HEAP_PROF_BEGIN",
];

/// What it posts when it exits.
const CLOSING: [&str; 4] = [
    "SHUTDOWN",
    "CAPSET_REMOVE_CAP",
    "CAP_DELETE",
    "CAPSET_DELETE",
];

/// Once every kind of event has had its turn, these come more often than the rest.
const COMMON: [&str; 4] = ["STOP_THREAD", "THREAD_LABEL", "USER_MSG", "USER_MARKER"];

/// `count` events of the `chosen` kinds and of those that they need, in file order.
pub(crate) fn run(
    format: &Format,
    chosen: &[&Layout<'static>],
    count: usize,
    random: &mut Random<'_, '_>,
) -> Vec<Post> {
    let mut program = Program {
        format,
        chosen: Vec::from_iter(chosen.iter().map(|layout| layout.name)),
        activities: vec![Activity::Idle; 1 + random.index(4)],
        now: 200_000 + random.below(100_000),
        random,
        context: Context::default(),
        runnable: Vec::new(),
        tasks: Vec::new(),
        in_census: false,
        posts: Vec::new(),
    };
    program.context.caps = program.activities.len() as u16;
    let opening = program.schedule(&OPENING);
    let mut closing = program.schedule(&CLOSING);
    // A short log is the start of a run.
    if count < 2 * (opening.len() + closing.len()) {
        closing.clear();
    }
    program.post_all(opening);
    program.work(count - closing.len());
    program.post_all(closing);
    in_file_order(program.posts, program.random)
}

#[derive(Clone, Copy, PartialEq)]
enum Activity {
    Idle,
    Running(u64),
    Collecting,
}

/// An event to post, its capability, and which capset or cost centre it is about.
type Step = (&'static str, usize, u64);

struct Program<'p, 'u, 'a> {
    format: &'p Format,
    chosen: Vec<&'static str>,
    random: &'p mut Random<'u, 'a>,
    now: u64,
    /// By capability.
    activities: Vec<Activity>,
    context: Context,
    runnable: Vec<u64>,
    tasks: Vec<u64>,
    in_census: bool,
    posts: Vec<Post>,
}

impl Program<'_, '_, '_> {
    /// The chosen ones of these events, once for each capability or capset that they are about.
    fn schedule(&self, names: &[&'static str]) -> Vec<Step> {
        // A log that has the start of a run has the cost centres of its stacks.
        let has_stacks = self
            .chosen
            .iter()
            .any(|it| it.ends_with("SAMPLE_COST_CENTRE"));
        let needs_centres = has_stacks && self.chosen.contains(&"CAPSET_CREATE");
        let (caps, mut steps) = (self.activities.len(), Vec::new());
        for &name in names {
            let (caps, subjects) = match name {
                "HEAP_PROF_COST_CENTRE" if needs_centres => (1, typical::COST_CENTRES),
                _ if !self.chosen.contains(&name) => continue,
                "HEAP_PROF_COST_CENTRE" => (1, typical::COST_CENTRES),
                "CAPSET_CREATE" | "CAPSET_DELETE" => (1, 2),
                "CAPSET_ASSIGN_CAP" | "CAPSET_REMOVE_CAP" => (caps, 2),
                "CAP_CREATE" | "CAP_DELETE" | "SHUTDOWN" => (caps, 1),
                _ => (1, 1),
            };
            steps.extend((0..caps).flat_map(|cap| (0..subjects).map(move |it| (name, cap, it))));
        }
        steps
    }

    fn post_all(&mut self, steps: Vec<Step>) {
        for (name, cap, subject) in steps {
            self.context.subject = subject;
            self.write(name, cap);
        }
        self.context.subject = 0;
    }

    /// Posts events until there are `count` in all.
    fn work(&mut self, count: usize) {
        let mut kinds = self.chosen.clone();
        kinds.retain(|name| !OPENING.contains(name) && !CLOSING.contains(name));
        if kinds.is_empty() {
            kinds.clone_from(&self.chosen);
        }
        let mut unused = kinds.clone();
        let common = COMMON.into_iter().filter(|name| kinds.contains(name));
        let kinds = [Vec::from_iter(common).repeat(kinds.len() / 8), kinds].concat();
        while self.posts.len() < count {
            if unused.is_empty() {
                unused.clone_from(&kinds);
            }
            let name = unused.swap_remove(self.random.index(unused.len()));
            let cap = self.random.index(self.activities.len());
            self.post(name, cap);
        }
        self.posts.truncate(count);
    }

    /// Posts an event, after any that must come before it.
    fn post(&mut self, name: &'static str, cap: usize) {
        use Activity::{Collecting, Idle, Running};
        let first = match (name, self.activities[cap]) {
            ("RUN_THREAD" | "GC_START", Running(_)) => "STOP_THREAD",
            ("RUN_THREAD" | "GC_START", Collecting) => "GC_END",
            ("RUN_THREAD", Idle) if self.runnable.is_empty() => "CREATE_THREAD",
            ("STOP_THREAD", Idle | Collecting) => "RUN_THREAD",
            ("GC_END" | "GC_WORK" | "GC_IDLE" | "GC_DONE" | "GC_STATS_GHC", Idle | Running(_)) => {
                "GC_START"
            }
            ("TASK_MIGRATE" | "TASK_DELETE", _) if self.tasks.is_empty() => "TASK_CREATE",
            ("HEAP_PROF_SAMPLE_STRING" | "HEAP_PROF_SAMPLE_COST_CENTRE", _)
            | ("HEAP_PROF_SAMPLE_END", _)
                if !self.in_census =>
            {
                "HEAP_PROF_SAMPLE_BEGIN"
            }
            _ => return self.act(name, cap),
        };
        self.post(first, cap);
        self.post(name, cap);
    }

    /// Does what the event says, and writes it.
    fn act(&mut self, name: &'static str, cap: usize) {
        let context = &mut self.context;
        context.thread = match self.activities[cap] {
            Activity::Running(thread) => thread,
            _ => self.runnable.first().copied().unwrap_or(1),
        };
        match name {
            "CREATE_THREAD" => {
                context.threads += 1;
                context.thread = context.threads;
                self.runnable.push(context.thread);
                if !self.chosen.contains(&name) {
                    return;
                }
            }
            "RUN_THREAD" => self.activities[cap] = Activity::Running(self.runnable.remove(0)),
            "STOP_THREAD" | "GC_END" => self.activities[cap] = Activity::Idle,
            "GC_START" => self.activities[cap] = Activity::Collecting,
            "TASK_CREATE" => {
                context.task = 0x7f36_8954_36c0 + 0x1000 * self.posts.len() as u64;
                self.tasks.push(context.task);
            }
            "TASK_MIGRATE" => context.task = self.tasks[0],
            "TASK_DELETE" => context.task = self.tasks.swap_remove(0),
            "HEAP_PROF_SAMPLE_BEGIN" | "HEAP_BIO_PROF_SAMPLE_BEGIN" => self.in_census = true,
            "HEAP_PROF_SAMPLE_END" => self.in_census = false,
            // Each tick of the timer samples every capability.
            "PROF_SAMPLE_COST_CENTRE" => {
                context.tick += 1;
                return (0..self.activities.len()).for_each(|cap| self.write(name, cap));
            }
            _ => {}
        }
        self.context.finishes = self.random.below(4) == 3;
        if name == "STOP_THREAD" && !self.context.finishes {
            self.runnable.push(self.context.thread);
        }
        self.write(name, cap);
    }

    fn write(&mut self, name: &str, cap: usize) {
        let Some(layout) = self.format.declared.iter().find(|it| it.name == name) else {
            return;
        };
        self.now += 50 + (self.random.below(256) << self.random.below(10));
        (self.context.cap, self.context.now) = (cap as u16, self.now);
        let values = typical::values(self.format, layout, &self.context, self.random);
        let is_own = matches!(layout.buffer, Buffer::Capability | Buffer::Either);
        self.posts.push(Post {
            tag: layout.tag,
            time: self.now,
            cap: is_own.then_some(cap as u16),
            values,
            follows_flush: false,
        });
    }
}

/// Now and then the runtime flushes the buffer of each capability, and last the global one.
fn in_file_order(mut posts: Vec<Post>, random: &mut Random<'_, '_>) -> Vec<Post> {
    let (count, mut start) = (posts.len(), 0);
    while start < count {
        let end = count.min(start + count - random.index(count));
        posts[start..end].sort_by_key(|post| post.cap.unwrap_or(u16::MAX));
        posts[start].follows_flush = true;
        start = end;
    }
    posts
}
