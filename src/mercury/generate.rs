//! Makes valid profiles: a random program, and a random run of it.

use super::record::{
    CallKind, Counter, Counters, Coverage, CoveragePoint, Csd, Css, Flags, Header, Label,
    LabelKind, Layout, MAX_NUMBER, Numbered, Pd, Ps, Record, Slot, Text, Totals, Version,
};
use super::write::write;
use crate::spec::generate::Random;

const RUNTIME: Text<'static> = Text::Borrowed(b"Mercury runtime");

/// Makes the bytes of a profile with `calls` CSDs.
pub(crate) fn generate(random: &mut Random<'_, '_>, version: Version, calls: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    let header = generate_nodes(random, version, calls, &mut |layout, node| {
        write(&mut bytes, layout, node, &[]);
    });
    let mut start = Vec::new();
    write(&mut start, header.layout(), Record::Header(header), &[]);
    bytes.splice(..0, start);
    bytes
}

/// Calls `emit` with the run's nodes, depth first, and then the program's. Returns their header.
pub(crate) fn generate_nodes(
    random: &mut Random<'_, '_>,
    version: Version,
    calls: u64,
    emit: &mut dyn FnMut(Layout, Record<'static>),
) -> Header<'static> {
    let coverage = Coverage::ALL[random.below(3) as usize];
    let mut generator = Generator {
        layout: Layout { version, coverage },
        explicit_calls: random.below(8) == 7,
        random,
        emit,
        program: Vec::new(),
        active: Vec::new(),
        csds: 0,
        pds: 1,
        totals: Totals::default(),
    };
    generator.plan_program(calls);
    generator.run(calls);
    let sites = generator.emit_program();
    let procedures = generator.program.len() as u64;
    Header {
        version,
        program_name: generator.text("./program"),
        flags: Flags::new(coverage),
        sizes: [generator.csds, sites, generator.pds, procedures],
        ticks_per_sec: 100,
        instrument_quanta: generator.counter(),
        user_quanta: generator.totals.quanta.into(),
        num_call_seqs: generator.totals.call_seqs.into(),
        root_pd: 1,
    }
}

struct Generator<'g, 'u, 'a> {
    random: &'g mut Random<'u, 'a>,
    emit: &'g mut dyn FnMut(Layout, Record<'static>),
    layout: Layout,
    explicit_calls: bool,
    /// A procedure's id is its index plus one.
    program: Vec<Procedure>,
    /// For each procedure, its innermost PD among the ancestors of the current call.
    active: Vec<Option<u64>>,
    csds: u64,
    pds: u64,
    totals: Totals,
}

struct Procedure {
    /// Never empty. The callee counts only for a normal call.
    sites: Vec<(CallKind, usize)>,
    coverage_points: u64,
}

enum Step {
    Call(Call),
    /// A procedure returns, and this PD becomes its innermost again.
    Return(usize, Option<u64>),
}

/// A CSD, which leads back to an ancestor or else to a new PD.
struct Call {
    csd: u64,
    procedure: usize,
    ancestor: Option<u64>,
    /// How many calls to make in and under the new PD.
    budget: u64,
}

impl Generator<'_, '_, '_> {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.below(choices.len() as u64) as usize]
    }

    fn plan_program(&mut self, calls: u64) {
        let count = 2 + (calls / 8 + self.random.below(4)) as usize;
        self.active = vec![None; count];
        self.program.push(Procedure {
            sites: vec![(CallKind::Callback, 0)],
            coverage_points: 0,
        });
        for caller in 1..count {
            let sites = (0..=self.random.below(4)).map(|_| {
                let kind = self.pick(CallKind::ALL);
                (
                    self.pick(&[CallKind::Normal, kind]),
                    self.random_callee(caller),
                )
            });
            let procedure = Procedure {
                sites: sites.collect(),
                coverage_points: match self.layout.coverage {
                    Coverage::None => 0,
                    Coverage::Static | Coverage::Dynamic => self.random.below(4),
                },
            };
            self.program.push(procedure);
        }
    }

    /// A callee that is mostly close by, so that recursion is common. Never the runtime.
    fn random_callee(&mut self, caller: usize) -> usize {
        let others = self.active.len() as u64 - 1;
        let reach = self.pick(&[5, 5, 5, others]);
        1 + ((caller as u64 + 3 * others - 3 + self.random.below(reach)) % others) as usize
    }

    fn run(&mut self, calls: u64) {
        let mut steps = Vec::new();
        self.enter(1, 0, calls, &mut steps);
        while let Some(step) = steps.pop() {
            match step {
                Step::Return(procedure, outer) => self.active[procedure] = outer,
                Step::Call(call) => {
                    self.pds += u64::from(call.ancestor.is_none());
                    let callee_pd = call.ancestor.unwrap_or(self.pds);
                    let (id, own) = (call.csd, self.counters());
                    (self.emit)(self.layout, Record::Csd(Csd { id, callee_pd, own }));
                    if call.ancestor.is_none() {
                        self.enter(callee_pd, call.procedure, call.budget, &mut steps);
                    }
                }
            }
        }
    }

    /// Emits a PD, and plans exactly `budget` calls in and under it.
    fn enter(&mut self, id: u64, procedure: usize, mut budget: u64, steps: &mut Vec<Step>) {
        let outer = self.active[procedure].replace(id);
        steps.push(Step::Return(procedure, outer));
        let (mut calls, mut slots) = (Vec::new(), Vec::new());
        for (kind, callee) in self.program[procedure].sites.clone() {
            let most = if kind == CallKind::Normal { 1 } else { 3 };
            let least = u64::from(slots.is_empty());
            let count = self.random.below(most + 1).max(least).min(budget);
            budget -= count;
            let mut slot = Slot::default();
            for csd in self.csds + 1..=self.csds + count {
                let procedure = if kind == CallKind::Normal {
                    slot.csd = csd;
                    callee
                } else {
                    slot.csds.push(csd);
                    self.random_callee(procedure)
                };
                // The first call always opens a context, so that the budget can be spent.
                let may_recur = !calls.is_empty() && self.random.below(3) > 0;
                calls.push(Call {
                    csd,
                    procedure,
                    ancestor: self.active[procedure].filter(|_| may_recur),
                    budget: 0,
                });
            }
            self.csds += count;
            slots.push(Slot { kind, ..slot });
        }
        for (index, mut call) in calls.into_iter().enumerate().rev() {
            call.budget = match (index, call.ancestor) {
                (_, Some(_)) => 0,
                (0, None) => budget,
                (_, None) => self.random.below(budget + 1),
            };
            budget -= call.budget;
            steps.push(Step::Call(call));
        }

        let counts = match self.layout.coverage {
            Coverage::Dynamic => self.program[procedure].coverage_points,
            _ => 0,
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
        for &counter in Counter::ALL {
            if counter != Counter::Calls
                && let value @ 1.. = self.counter()
            {
                own.set(counter, value);
            }
        }
        if self.explicit_calls
            && let calls @ 1.. = own.calls() as u32
        {
            own.set(Counter::Calls, calls.into());
        }
        self.totals.add(&own);
        own
    }

    /// Emits each PS and its CSSs, and returns how many CSSs there are.
    fn emit_program(&mut self) -> u64 {
        let mut last_site = 0;
        for index in 0..self.program.len() {
            let sites = self.program[index].sites.clone();
            let points = 0..self.program[index].coverage_points;
            let ids = last_site + 1..=last_site + sites.len() as u64;
            last_site = *ids.end();
            let ps = Ps {
                id: index as u64 + 1,
                label: self.label(index),
                file: match index {
                    0 => RUNTIME,
                    _ => self.text("module.m"),
                },
                line: self.random.below(5000),
                in_interface: self.pick(&[0, 1]),
                sites: ids.clone().collect(),
                coverage_points: points.map(|_| self.coverage_point()).collect(),
            };
            (self.emit)(self.layout, Record::Ps(ps));
            for (id, (kind, callee)) in ids.zip(sites) {
                let (callee_ps, type_subst) = match kind {
                    CallKind::Normal => (callee as u64 + 1, self.text("")),
                    _ => Default::default(),
                };
                let css = Css {
                    id,
                    kind,
                    callee_ps,
                    type_subst,
                    file: match self.layout.version {
                        Version::V8 => Text::default(),
                        Version::V9 if index == 0 => RUNTIME,
                        Version::V9 => self.pick(&["", "", "inlined.opt"]).as_bytes().into(),
                    },
                    line: self.random.below(5000),
                    goal_path: self.goal_path(),
                };
                (self.emit)(self.layout, Record::Css(css));
            }
        }
        last_site
    }

    fn label(&mut self, index: usize) -> Label<'static> {
        let (kind, module) = match index {
            0 => (LabelKind::Predicate, RUNTIME),
            _ => (self.pick(LabelKind::ALL), self.text("module")),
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
            arity: self.random.below(8),
            mode: self.random.below(2),
        }
    }

    fn coverage_point(&mut self) -> CoveragePoint<'static> {
        CoveragePoint {
            goal_path: self.goal_path(),
            point_type: self.random.below(2),
            count: match self.layout.coverage {
                Coverage::Static => self.number(MAX_NUMBER),
                _ => 0,
            },
        }
    }

    fn goal_path(&mut self) -> Text<'static> {
        const STEPS: &[&str] = &[
            "c1;", "d2;", "s1-2;", "s3-na;", "?;", "t;", "e;", "~;", "q;", "q!;", "r;", "=;", "a;",
            "o1;",
        ];
        (0..self.random.below(4))
            .flat_map(|_| self.pick(STEPS).bytes())
            .collect()
    }

    /// Mostly `usual`; else empty, not UTF-8, or so long that its length takes two bytes.
    fn text(&mut self, usual: &'static str) -> Text<'static> {
        match self.random.below(16) {
            13 => Text::default(),
            14 => Text::Borrowed(b"caf\xe9\0\x1b[0m"),
            15 => vec![b'x'; 127 + self.random.below(3) as usize].into(),
            _ => usual.as_bytes().into(),
        }
    }

    fn counter(&mut self) -> u64 {
        self.number(u32::MAX.into())
    }

    /// Mostly zero or small; else on either side of a change in length, or `max`.
    fn number(&mut self, max: u64) -> u64 {
        match self.random.below(8) {
            0..=3 => 0,
            4..=6 => self.random.below(300),
            _ => ((1 << (7 * (1 + self.random.below(9)))) - self.random.below(2)).min(max),
        }
    }
}
