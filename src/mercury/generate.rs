//! Makes valid profiles: a random program, and a random run of it.

use super::record::{
    CallKind, Callee, Counter, Counters, Coverage, CoveragePoint, Csd, Css, Flags, Header, Label,
    LabelKind, Layout, MAX_NUMBER, Numbered, Pd, Ps, Record, Slot, Text, Version,
};
use super::write::write;

/// The source of every choice: a number below the one given, which is never 0.
pub(crate) type Dice<'d> = &'d mut dyn FnMut(u64) -> u64;

const RUNTIME: Text<'static> = Text::Borrowed(b"Mercury runtime");

/// Makes the bytes of a profile with `calls` CSDs.
pub(crate) fn generate(dice: Dice<'_>, version: Version, calls: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    let header = generate_nodes(dice, version, calls, &mut |layout, node| {
        write(&mut bytes, layout, &node, &[]);
    });
    let mut start = Vec::new();
    write(&mut start, header.layout, &Record::Header(header), &[]);
    bytes.splice(..0, start);
    bytes
}

/// Hands out the nodes, the run's depth first and then the program's, and returns their header.
pub(crate) fn generate_nodes(
    dice: Dice<'_>,
    version: Version,
    calls: u64,
    emit: &mut dyn FnMut(Layout, Record<'static>),
) -> Header<'static> {
    let coverage = Coverage::ALL[dice(3) as usize];
    let mut generator = Generator {
        layout: Layout { version, coverage },
        explicit_calls: dice(8) == 7,
        dice,
        emit,
        program: Vec::new(),
        active: Vec::new(),
        csds: 0,
        pds: 1,
        quanta: 0,
        call_seqs: 0,
    };
    generator.plan_program(calls);
    generator.run(calls);
    let sites = generator.emit_program();
    Header {
        layout: generator.layout,
        program_name: generator.text("./program"),
        flags: Flags::new(coverage),
        sizes: [
            generator.csds,
            sites,
            generator.pds,
            generator.program.len() as u64,
        ],
        ticks_per_sec: 100,
        instrument_quanta: generator.counter(),
        user_quanta: generator.quanta.into(),
        num_call_seqs: generator.call_seqs.into(),
        root_pd: 1,
    }
}

struct Generator<'g> {
    dice: Dice<'g>,
    emit: &'g mut dyn FnMut(Layout, Record<'static>),
    layout: Layout,
    explicit_calls: bool,
    /// A procedure's id is its index plus one.
    program: Vec<Procedure>,
    /// For each procedure, its innermost PD among the ancestors of the call in hand.
    active: Vec<Option<u64>>,
    csds: u64,
    pds: u64,
    quanta: u32,
    call_seqs: u32,
}

#[derive(Clone)]
struct Procedure {
    /// Never empty. The callee counts only for a normal call.
    sites: Vec<(CallKind, usize)>,
    coverage_points: u64,
}

enum Step {
    /// A CSD, which leads to a new PD with `below` calls under it, or back to an ancestor.
    Call {
        csd: u64,
        procedure: usize,
        ancestor: Option<u64>,
        below: u64,
    },
    Return {
        procedure: usize,
        outer: Option<u64>,
    },
}

impl Generator<'_> {
    fn below(&mut self, limit: u64) -> u64 {
        (self.dice)(limit)
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u64) as usize]
    }

    fn plan_program(&mut self, calls: u64) {
        let count = 2 + (calls / 8 + self.below(4)) as usize;
        self.active = vec![None; count];
        self.program.push(Procedure {
            sites: vec![(CallKind::Callback, 0)],
            coverage_points: 0,
        });
        for caller in 1..count {
            let sites = (0..=self.below(4)).map(|_| {
                let kind = self.pick(CallKind::ALL);
                (self.pick(&[CallKind::Normal, kind]), self.neighbour(caller))
            });
            let procedure = Procedure {
                sites: sites.collect(),
                coverage_points: match self.layout.coverage {
                    Coverage::None => 0,
                    Coverage::Static | Coverage::Dynamic => self.below(4),
                },
            };
            self.program.push(procedure);
        }
    }

    /// A callee that is mostly close by, so that recursion is common. Never the runtime.
    fn neighbour(&mut self, caller: usize) -> usize {
        let others = self.active.len() as u64 - 1;
        let reach = self.pick(&[5, 5, 5, others]);
        1 + ((caller as u64 + 3 * others - 3 + self.below(reach)) % others) as usize
    }

    fn run(&mut self, calls: u64) {
        let mut steps = Vec::new();
        self.enter(1, 0, calls, &mut steps);
        while let Some(step) = steps.pop() {
            match step {
                Step::Return { procedure, outer } => self.active[procedure] = outer,
                Step::Call {
                    csd,
                    procedure,
                    ancestor,
                    below,
                } => {
                    self.pds += u64::from(ancestor.is_none());
                    let callee_pd = ancestor.unwrap_or(self.pds);
                    let own = self.counters();
                    (self.emit)(
                        self.layout,
                        Record::Csd(Csd {
                            id: csd,
                            callee_pd,
                            own,
                        }),
                    );
                    if ancestor.is_none() {
                        self.enter(callee_pd, procedure, below, &mut steps);
                    }
                }
            }
        }
    }

    /// Emits a PD, and plans exactly `budget` calls in and under it.
    fn enter(&mut self, id: u64, procedure: usize, mut budget: u64, steps: &mut Vec<Step>) {
        let outer = self.active[procedure].replace(id);
        steps.push(Step::Return { procedure, outer });
        let Procedure {
            sites,
            coverage_points,
        } = self.program[procedure].clone();
        let (first_step, mut slots) = (steps.len(), Vec::new());
        for (kind, callee) in sites {
            let most = if kind == CallKind::Normal { 1 } else { 3 };
            let count = self
                .below(most + 1)
                .max(slots.is_empty().into())
                .min(budget);
            budget -= count;
            let csds = self.csds + 1..=self.csds + count;
            self.csds += count;
            for csd in csds.clone() {
                let procedure = match kind {
                    CallKind::Normal => callee,
                    _ => self.neighbour(procedure),
                };
                // The first call always opens a context, so that the budget can be spent.
                let may_recur = steps.len() > first_step && self.below(3) > 0;
                let ancestor = self.active[procedure].filter(|_| may_recur);
                steps.push(Step::Call {
                    csd,
                    procedure,
                    ancestor,
                    below: 0,
                });
            }
            slots.push(match kind {
                CallKind::Normal => Slot::Normal(csds.last().unwrap_or(0)),
                _ => Slot::Multi(kind, csds.collect()),
            });
        }
        for (index, step) in steps[first_step..].iter_mut().enumerate().rev() {
            if let Step::Call {
                ancestor: None,
                below,
                ..
            } = step
            {
                *below = if index == 0 {
                    budget
                } else {
                    self.below(budget + 1)
                };
                budget -= *below;
            }
        }
        steps[first_step..].reverse();

        let counts = if self.layout.coverage == Coverage::Dynamic {
            coverage_points
        } else {
            0
        };
        let pd = Pd {
            id,
            ps: procedure as u64 + 1,
            coverage_counts: (0..counts).map(|_| self.number(MAX_NUMBER)).collect(),
            slots,
        };
        (self.emit)(self.layout, Record::Pd(pd));
    }

    fn counters(&mut self) -> Counters {
        let mut own = Counters::default();
        for &counter in Counter::ALL
            .iter()
            .filter(|&&counter| counter != Counter::Calls)
        {
            if let value @ 1.. = self.counter() {
                own.set(counter, value);
            }
        }
        if self.explicit_calls
            && let calls @ 1.. = own.calls() as u32
        {
            own.set(Counter::Calls, calls.into());
        }
        self.quanta = self.quanta.wrapping_add(own.get(Counter::Quanta) as u32);
        self.call_seqs = self
            .call_seqs
            .wrapping_add(own.get(Counter::CallSeqs) as u32);
        own
    }

    /// Emits each PS and its CSSs, and returns how many CSSs there are.
    fn emit_program(&mut self) -> u64 {
        let mut last_site = 0;
        for index in 0..self.program.len() {
            let Procedure {
                sites,
                coverage_points,
            } = self.program[index].clone();
            let ids = last_site + 1..=last_site + sites.len() as u64;
            last_site = *ids.end();
            let ps = Ps {
                id: index as u64 + 1,
                label: self.label(index),
                file: if index == 0 {
                    RUNTIME
                } else {
                    self.text("module.m")
                },
                line: self.below(5000),
                in_interface: self.pick(&[0, 1]),
                sites: ids.clone().collect(),
                coverage_points: (0..coverage_points)
                    .map(|_| self.coverage_point())
                    .collect(),
            };
            (self.emit)(self.layout, Record::Ps(ps));
            for (id, (kind, callee)) in ids.zip(sites) {
                let css = Css {
                    id,
                    kind,
                    callee: (kind == CallKind::Normal).then(|| Callee {
                        ps: callee as u64 + 1,
                        type_subst: self.text(""),
                    }),
                    file: match self.layout.version {
                        Version::V8 => Text::default(),
                        Version::V9 if index == 0 => RUNTIME,
                        Version::V9 => self.pick(&["", "", "inlined.opt"]).as_bytes().into(),
                    },
                    line: self.below(5000),
                    goal_path: self.goal_path(),
                };
                (self.emit)(self.layout, Record::Css(css));
            }
        }
        last_site
    }

    fn label(&mut self, index: usize) -> Label<'static> {
        let kind = if index == 0 {
            LabelKind::Predicate
        } else {
            self.pick(LabelKind::ALL)
        };
        let module = if index == 0 {
            RUNTIME
        } else {
            self.text("module")
        };
        let (type_name, name) = match kind {
            _ if index == 0 => (Text::default(), RUNTIME),
            LabelKind::Special => (self.text("tree"), Text::Borrowed(b"__Unify__")),
            _ => {
                let name = self.pick(&[
                    "walk",
                    "IntroducedFrom__pred__walk__12__1",
                    "TypeSpecOf__func__walk__[T = int]_0",
                ]);
                (Text::default(), self.text(name))
            }
        };
        Label {
            kind,
            type_name,
            def_module: module.clone(),
            module,
            name,
            arity: self.below(8),
            mode: self.below(2),
        }
    }

    fn coverage_point(&mut self) -> CoveragePoint<'static> {
        CoveragePoint {
            goal_path: self.goal_path(),
            point_type: self.below(2),
            count: (self.layout.coverage == Coverage::Static).then(|| self.number(MAX_NUMBER)),
        }
    }

    fn goal_path(&mut self) -> Text<'static> {
        const STEPS: &[&str] = &[
            "c1;", "d2;", "s1-2;", "s3-na;", "?;", "t;", "e;", "~;", "q;", "q!;", "r;", "=;", "a;",
            "o1;",
        ];
        (0..self.below(4))
            .flat_map(|_| self.pick(STEPS).bytes())
            .collect()
    }

    /// Mostly `usual`; else empty, not UTF-8, or so long that its length takes two bytes.
    fn text(&mut self, usual: &'static str) -> Text<'static> {
        match self.below(16) {
            13 => Text::default(),
            14 => Text::Borrowed(b"caf\xe9\0\x1b[0m"),
            15 => vec![b'x'; 127 + self.below(3) as usize].into(),
            _ => usual.as_bytes().into(),
        }
    }

    fn counter(&mut self) -> u64 {
        self.number(u32::MAX.into())
    }

    /// Mostly zero or small; else on either side of a change in length, or `max`.
    fn number(&mut self, max: u64) -> u64 {
        match self.below(8) {
            0..=3 => 0,
            4..=6 => self.below(300),
            _ => ((1 << (7 * (1 + self.below(9)))) - self.below(2)).min(max),
        }
    }
}
