//! The records of a deep profile, as they are in the file. Nothing here follows a reference.

use std::borrow::Cow;

/// The format's name in reports and in JSON Lines.
pub(crate) const FORMAT: &str = "mercury-deep";

/// A string. The writer copies bytes and promises no encoding.
pub(crate) type Text<'a> = Cow<'a, [u8]>;

/// The start of a profile's first line. The version and a line feed follow.
pub(crate) const ID_PREFIX: &str = "Mercury deep profiler data version ";

/// The most bytes that a variable-length number takes.
pub(crate) const NUMBER_BYTES: usize = 9;

/// The largest variable-length number.
pub(crate) const MAX_NUMBER: u64 = (1 << (7 * NUMBER_BYTES)) - 1;

/// Stands for the end of a list of calls, and for the end of the nodes.
pub(crate) const END_TOKEN: u8 = 0;

/// Defines an enumeration with its numbers on the wire and its names in text.
macro_rules! numbered {
    ($(#[$doc:meta])* $type:ident { $($(#[$note:meta])* $variant:ident = $number:literal $name:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub(crate) enum $type {
            $($(#[$note])* $variant = $number,)*
        }

        impl Default for $type {
            fn default() -> Self {
                Self::ALL[0]
            }
        }

        impl Numbered for $type {
            const ALL: &[Self] = &[$(Self::$variant),*];

            fn number(self) -> u8 {
                self as u8
            }

            fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

/// An enumeration whose values have a number on the wire and a name in text.
pub(crate) trait Numbered: Copy + 'static {
    const ALL: &[Self];

    fn number(self) -> u8;

    fn name(self) -> &'static str;

    fn from_number(number: u64) -> Option<Self> {
        let mut all = Self::ALL.iter().copied();
        all.find(|value| u64::from(value.number()) == number)
    }

    fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|value| value.name() == name)
    }
}

numbered! {
    /// A version of the format, named as `--writer` names it.
    Version {
        V8 = 8 "mercury-deep-8",
        /// Adds a file name to each call site.
        V9 = 9 "mercury-deep-9",
    }
}

numbered! {
    /// Which nodes store the coverage counts.
    Coverage {
        None = 0 "none",
        Static = 1 "static",
        Dynamic = 2 "dynamic",
    }
}

numbered! {
    /// A table of nodes, numbered by the token that opens them.
    NodeKind {
        Css = 1 "css",
        Csd = 2 "csd",
        Ps = 3 "ps",
        Pd = 4 "pd",
    }
}

numbered! {
    CallKind {
        Normal = 0 "normal",
        Special = 1 "special",
        HigherOrder = 2 "higher_order",
        Method = 3 "method",
        Callback = 4 "callback",
    }
}

numbered! {
    LabelKind {
        Predicate = 0 "predicate",
        Function = 1 "function",
        /// A unification, comparison or index predicate that the compiler made for a type.
        Special = 2 "special",
    }
}

numbered! {
    PointType {
        CoverageAfter = 0 "coverage_after",
        BranchArm = 1 "branch_arm",
    }
}

numbered! {
    /// A measurement, numbered by its bit in the mask. The order here is that of the file.
    Counter {
        Calls = 0 "calls",
        Exits = 1 "exits",
        Fails = 2 "fails",
        Redos = 6 "redos",
        Excps = 7 "excps",
        Quanta = 8 "quanta",
        CallSeqs = 3 "call_seqs",
        Allocs = 4 "allocs",
        Words = 5 "words",
    }
}

impl Version {
    pub(crate) fn first_line(self) -> String {
        format!("{ID_PREFIX}{}\n", self.number())
    }
}

impl NodeKind {
    /// The tables in the order in which the header gives their sizes, with the name of each size.
    pub(crate) const SIZES: [(NodeKind, &str); 4] = [
        (NodeKind::Csd, "max_csd"),
        (NodeKind::Css, "max_css"),
        (NodeKind::Pd, "max_pd"),
        (NodeKind::Ps, "max_ps"),
    ];
}

/// What the header decides about the layout of the nodes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Layout {
    pub(crate) version: Version,
    pub(crate) coverage: Coverage,
}

/// The header's word of flags.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Flags(pub(crate) u64);

impl Flags {
    /// The flags of a 64-bit runtime.
    pub(crate) fn new(coverage: Coverage) -> Flags {
        Flags(8 | 1 << 8 | u64::from(coverage.number()) << 12)
    }

    pub(crate) fn word_size(self) -> u64 {
        self.0 & 0xff
    }

    pub(crate) fn canonical(self) -> u64 {
        self.0 >> 8 & 3
    }

    pub(crate) fn compression(self) -> u64 {
        self.0 >> 10 & 3
    }

    pub(crate) fn coverage(self) -> Option<Coverage> {
        Coverage::from_number(self.0 >> 12 & 3)
    }

    pub(crate) fn unused(self) -> u64 {
        self.0 >> 14
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Header<'a> {
    pub(crate) version: Version,
    pub(crate) program_name: Text<'a>,
    pub(crate) flags: Flags,
    /// The highest id of each table, in the order of [`NodeKind::SIZES`].
    pub(crate) sizes: [u64; 4],
    pub(crate) ticks_per_sec: u64,
    pub(crate) instrument_quanta: u64,
    pub(crate) user_quanta: u64,
    pub(crate) num_call_seqs: u64,
    pub(crate) root_pd: u64,
}

impl Header<'_> {
    pub(crate) fn layout(&self) -> Layout {
        Layout {
            version: self.version,
            coverage: self.flags.coverage().unwrap_or(Coverage::None),
        }
    }

    /// Whether the writer stopped before it went back to fill in the sizes.
    pub(crate) fn is_unfinished(&self) -> bool {
        self.sizes == [0; 4]
    }

    pub(crate) fn size(&self, kind: NodeKind) -> u64 {
        let mut sizes = NodeKind::SIZES.iter().zip(self.sizes);
        let size = sizes.find(|((table, _), _)| *table == kind);
        size.map_or(0, |(_, size)| size)
    }
}

/// A call site static: a call in the text of a procedure.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Css<'a> {
    pub(crate) id: u64,
    pub(crate) kind: CallKind,
    /// Only a normal call has this and `type_subst`.
    pub(crate) callee_ps: u64,
    pub(crate) type_subst: Text<'a>,
    /// Empty for the file of the owning procedure, and always in version 8.
    pub(crate) file: Text<'a>,
    pub(crate) line: u64,
    pub(crate) goal_path: Text<'a>,
}

/// A call site dynamic: the calls from one context to another, with their measurements.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Csd {
    pub(crate) id: u64,
    pub(crate) callee_pd: u64,
    pub(crate) own: Counters,
}

/// The counters that a call stores. One that is absent is zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Counters {
    /// A bit for each counter that is stored. Bits that stand for no counter are kept.
    pub(crate) mask: u64,
    values: [u64; Counter::ALL.len()],
}

impl Counters {
    /// The bits of the mask that stand for a counter.
    pub(crate) const KNOWN_BITS: u64 = (1 << Counter::ALL.len()) - 1;

    pub(crate) fn unknown_bits(&self) -> u64 {
        self.mask & !Counters::KNOWN_BITS
    }

    pub(crate) fn has(&self, counter: Counter) -> bool {
        self.mask >> counter.number() & 1 == 1
    }

    pub(crate) fn get(&self, counter: Counter) -> u64 {
        self.values[counter as usize]
    }

    pub(crate) fn set(&mut self, counter: Counter, value: u64) {
        self.mask |= 1 << counter.number();
        self.values[counter as usize] = value;
    }

    /// The counters that are present, in the order of the file.
    pub(crate) fn stored(&self) -> impl Iterator<Item = (Counter, u64)> {
        let present = Counter::ALL.iter().filter(|&&counter| self.has(counter));
        present.map(|&counter| (counter, self.get(counter)))
    }

    /// The number of calls. Unless it is stored, it follows from the other ports: whatever
    /// entered by a call or a redo left by an exit, a failure or an exception.
    pub(crate) fn calls(&self) -> u64 {
        if self.has(Counter::Calls) {
            return self.get(Counter::Calls);
        }
        let left = [Counter::Exits, Counter::Fails, Counter::Excps].map(|port| self.get(port));
        let left = left.into_iter().fold(0, u64::saturating_add);
        let redos = self.get(Counter::Redos);
        // There are more redos than that only if a counter wrapped.
        left.checked_sub(redos)
            .unwrap_or(u64::from(left.wrapping_sub(redos) as u32))
    }
}

/// The sums over all calls that the header repeats. They wrap, as C's `unsigned` does.
#[derive(Clone, Copy, Default)]
pub(crate) struct Totals {
    pub(crate) quanta: u32,
    pub(crate) call_seqs: u32,
}

impl Totals {
    pub(crate) fn add(&mut self, own: &Counters) {
        let get = |counter| own.get(counter) as u32;
        self.quanta = self.quanta.wrapping_add(get(Counter::Quanta));
        self.call_seqs = self.call_seqs.wrapping_add(get(Counter::CallSeqs));
    }
}

/// A proc static: a procedure.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Ps<'a> {
    pub(crate) id: u64,
    pub(crate) label: Label<'a>,
    pub(crate) file: Text<'a>,
    pub(crate) line: u64,
    /// Anything but 0 means yes.
    pub(crate) in_interface: u8,
    pub(crate) sites: Vec<u64>,
    pub(crate) coverage_points: Vec<CoveragePoint<'a>>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Label<'a> {
    pub(crate) kind: LabelKind,
    /// Empty unless the procedure is special.
    pub(crate) type_name: Text<'a>,
    /// The module that declares the procedure, or the type of a special one.
    pub(crate) module: Text<'a>,
    pub(crate) def_module: Text<'a>,
    pub(crate) name: Text<'a>,
    pub(crate) arity: u64,
    pub(crate) mode: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct CoveragePoint<'a> {
    pub(crate) goal_path: Text<'a>,
    /// The number of a [`PointType`], or an unknown one.
    pub(crate) point_type: u64,
    /// Stored only with static coverage.
    pub(crate) count: u64,
}

/// A proc dynamic: a procedure in the context of its ancestors.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Pd {
    pub(crate) id: u64,
    pub(crate) ps: u64,
    pub(crate) coverage_counts: Vec<u64>,
    pub(crate) slots: Vec<Slot>,
}

/// The calls that were made at one call site.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Slot {
    pub(crate) kind: CallKind,
    /// The call of a normal site, or 0 if it was never made.
    pub(crate) csd: u64,
    /// The calls of any other site, one for each callee.
    pub(crate) csds: Vec<u64>,
}

impl Slot {
    pub(crate) fn calls(&self) -> &[u64] {
        match self.csd {
            0 => &self.csds,
            _ => std::slice::from_ref(&self.csd),
        }
    }
}

/// The unit in which a profile is read and written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Record<'a> {
    Header(Header<'a>),
    Css(Css<'a>),
    Csd(Csd),
    Ps(Ps<'a>),
    Pd(Pd),
    /// The token at which Mercury's reader stops. Its writer never writes one.
    End,
    /// Nodes have no length, so nothing after a fault can be decoded.
    Undecodable(Text<'a>),
}

impl Record<'_> {
    /// A node whose fields are still to be read.
    pub(crate) fn empty(kind: NodeKind) -> Self {
        match kind {
            NodeKind::Css => Record::Css(Css::default()),
            NodeKind::Csd => Record::Csd(Csd::default()),
            NodeKind::Ps => Record::Ps(Ps::default()),
            NodeKind::Pd => Record::Pd(Pd::default()),
        }
    }

    /// The table and id of a node.
    pub(crate) fn node(&self) -> Option<(NodeKind, u64)> {
        match self {
            Record::Css(css) => Some((NodeKind::Css, css.id)),
            Record::Csd(csd) => Some((NodeKind::Csd, csd.id)),
            Record::Ps(ps) => Some((NodeKind::Ps, ps.id)),
            Record::Pd(pd) => Some((NodeKind::Pd, pd.id)),
            Record::Header(_) | Record::End | Record::Undecodable(_) => None,
        }
    }

    pub(crate) fn name(&self) -> &'static str {
        match (self, self.node()) {
            (_, Some((kind, _))) => kind.name(),
            (Record::Header(_), _) => "header",
            (Record::End, _) => "end",
            _ => "undecodable",
        }
    }
}

/// Needless leading zeros of a number, which Mercury's reader takes and its writer never writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Padding {
    /// Which of the record's variable-length numbers, from 0. Lengths and counts are among them.
    pub(crate) number: usize,
    pub(crate) bytes: usize,
}
