//! The words that a row may use: wire types, meanings, buffers and so on.

use std::fmt;

use serde::de::{self, Deserialize, Deserializer};

/// Declares an enum whose variants are single words in files and in reports.
macro_rules! words {
    ($(#[$doc:meta])* $type:ident { $($(#[$vdoc:meta])* $variant:ident = $word:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Deserialize, serde::Serialize)]
        pub(crate) enum $type {
            $($(#[$vdoc])* #[serde(rename = $word)] $variant,)*
        }

        impl $type {
            pub(crate) fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)*
                }
            }
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.name())
            }
        }
    };
}
#[cfg(feature = "cli")]
pub(crate) use words;

words! {
    /// How a field is laid out. Integers are unsigned, and big-endian unless they say otherwise.
    WireType {
        U8 = "u8",
        U16 = "u16",
        U32 = "u32",
        U64 = "u64",
        U32Le = "u32le",
        U64Le = "u64le",
        /// Bytes, then a NUL.
        Cstr = "cstr",
        /// All the remaining bytes.
        Rest = "rest",
        /// All the remaining bytes but the last four.
        RestBut4 = "rest-but-4",
        /// NUL-terminated strings up to the end of the payload.
        Cstrs = "cstrs",
        /// A one-byte depth, then that many 32-bit numbers.
        Stack = "stack",
    }
}

impl WireType {
    /// The number of bytes, where it does not depend on the value.
    pub(crate) fn width(self) -> Option<usize> {
        match self {
            WireType::U8 => Some(1),
            WireType::U16 => Some(2),
            WireType::U32 | WireType::U32Le => Some(4),
            WireType::U64 | WireType::U64Le => Some(8),
            _ => None,
        }
    }
}

words! {
    /// What a field stands for. This tells a capability from a capset of the same width.
    Meaning {
        Capability = "capability",
        Capset = "capset",
        Thread = "thread",
        Task = "task",
        KernelThread = "kernel-thread",
        OsProcess = "os-process",
        CostCentre = "cost-centre",
        InfoTable = "info-table",
        TickyCounter = "ticky-counter",
        StopStatus = "stop-status",
        CapsetType = "capset-type",
        Breakdown = "breakdown",
        EdenMessage = "eden-message",
        EdenProcess = "eden-process",
        EdenMachine = "eden-machine",
        EdenPort = "eden-port",
        PerfCounter = "perf-counter",
        Conjunction = "conjunction",
        Spark = "spark",
        Future = "future",
        StringId = "string-id",
        Bytes = "bytes",
        Nanoseconds = "nanoseconds",
        Text = "text",
        Number = "number",
    }
}

impl Meaning {
    /// Whether a field of this meaning may turn out to be a `seen`. A plain number may be anything.
    #[cfg(feature = "cli")]
    pub(crate) fn allows(self, seen: Meaning) -> bool {
        self == seen || self == Meaning::Number
    }
}

words! {
    /// Which blocks an event is found in.
    Buffer {
        /// Those of the capability that posts it.
        Capability = "capability",
        /// Those of the global buffer.
        Global = "global",
        /// Both kinds.
        Either = "either",
        /// None: it stands between blocks.
        Outside = "outside",
    }
}

words! {
    /// Whether a writer ever writes an event that its header declares.
    #[derive(Default)]
    Status {
        #[default]
        Emitted = "emitted",
        /// Never written. The fields are what a reader should expect.
        Declared = "declared",
        /// Never written, and declared in a way that does not fit the event. There are no fields.
        Misdeclared = "misdeclared",
    }
}

words! {
    /// The ways in which a writer is known to deviate.
    DeviationKind {
        /// The length before each payload of `events` is `excess` too large.
        PostedLength = "posted-length",
        /// The size that the header gives `events` is `excess` too large.
        DeclaredSize = "declared-size",
        NoBlocks = "no-blocks",
        /// The end marker is counted in the size of a last, global block.
        EndMarkerInBlock = "end-marker-in-block",
        /// A restarted log begins with a block marker whose size spans the header.
        MarkerBeforeHeader = "marker-before-header",
        /// The header lists its declarations in the order of `tags`.
        HeaderOrder = "header-order",
        // The rest are faults in the source, under the codes that `pin --source` gives them.
        NoRoom = "no-room",
        WrongRoom = "wrong-room",
        UnboundedPayload = "unbounded-payload",
        Unlocked = "unlocked",
        NoBlockMarker = "no-block-marker",
        Unflushed = "unflushed",
        WrongArgument = "wrong-argument",
        Uncalled = "uncalled",
    }
}

impl DeviationKind {
    /// Whether this is a fault in the source that leaves the format as it is.
    #[cfg(any(feature = "cli", feature = "oracles"))]
    pub(super) fn is_of_source(self) -> bool {
        self > DeviationKind::HeaderOrder
    }
}

/// The size of a payload.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Size {
    Fixed(u16),
    /// Each event carries its own length.
    Variable,
}

impl Size {
    /// The size that a header means by this number.
    pub(crate) fn from_wire(size: u16) -> Size {
        match size {
            u16::MAX => Size::Variable,
            bytes => Size::Fixed(bytes),
        }
    }

    /// The number that stands for this size in a header.
    pub(crate) fn to_wire(self) -> u16 {
        match self {
            Size::Fixed(bytes) => bytes,
            Size::Variable => u16::MAX,
        }
    }

    /// A fixed size made larger by `excess`, if the result fits in a header.
    pub(crate) fn plus(self, excess: i16) -> Option<Size> {
        match self {
            Size::Fixed(bytes) => (bytes.checked_add_signed(excess))
                .filter(|&sum| sum != u16::MAX)
                .map(Size::Fixed),
            Size::Variable => (excess == 0).then_some(self),
        }
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Size::Fixed(bytes) => bytes.fmt(f),
            Size::Variable => f.pad("variable"),
        }
    }
}

impl serde::Serialize for Size {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            Size::Fixed(bytes) => serializer.serialize_u16(bytes),
            Size::Variable => serializer.collect_str(self),
        }
    }
}

impl<'de> Deserialize<'de> for Size {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match toml::Value::deserialize(deserializer)? {
            toml::Value::Integer(bytes @ 0..0xffff) => Ok(Size::Fixed(bytes as u16)),
            toml::Value::String(word) if word == "variable" => Ok(Size::Variable),
            _ => Err(de::Error::custom(
                "expected a number of bytes below 65535, or \"variable\"",
            )),
        }
    }
}
