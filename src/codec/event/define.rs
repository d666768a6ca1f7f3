//! The macro that turns the event list into types, decoders and the schema.

use super::meaning::Meaning;
use super::value::FieldType;

/// Defines the events. An entry reads:
///
/// ```text
/// NAME => Type { field: RustType, } optional { field: RustType, } layouts {
///     tag [field: Wire, field?: Wire];
///     tag if Rule, cap [field: Wire];
/// }
/// ```
///
/// An `optional` field is missing from some layouts, and becomes an `Option`. A field that is
/// added to a released event goes there, so that `Type::new` keeps its arguments. A type cannot
/// gain a lifetime, so a string that is added to an event without one stays in its surplus.
///
/// In a layout, `?` lets the payload end before a field, and `cap` puts the posting capability
/// first.
macro_rules! events {
    ($(
        $(#[$doc:meta])*
        $NAME:ident => $Type:ident $(<$life:lifetime>)?
        $({ $($(#[$field_doc:meta])* $field:ident: $FieldType:ty,)* })?
        $(optional { $($(#[$optional_doc:meta])* $optional:ident: $OptionalType:ty,)* })?
        layouts { $($tag:literal $(if $rule:ident $(, $cap:ident)?)? [$($wires:tt)*];)+ }
    )*) => {
        $(
            $(#[$doc])*
            #[doc = concat!("\n\nThe event `", stringify!($NAME), "`.")]
            #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
            #[non_exhaustive]
            pub struct $Type $(<$life>)? {
                $($($(#[$field_doc])* pub $field: $FieldType,)*)?
                $($($(#[$optional_doc])* pub $optional: Option<$OptionalType>,)*)?
            }

            impl $(<$life>)? $Type $(<$life>)? {
                /// Makes the event from the fields that all of its layouts have.
                #[allow(clippy::too_many_arguments)]
                pub const fn new($($($field: $FieldType),*)?) -> Self {
                    Self { $($($field,)*)? $($($optional: None,)*)? }
                }
            }

            impl<'a> From<$Type $(<$life>)?> for Payload<'a> {
                fn from(event: $Type $(<$life>)?) -> Self {
                    Payload::$Type(event)
                }
            }
        )*

        /// What an event says, with a type for each kind.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Payload<'a> {
            $($(#[$doc])* $Type($Type $(<$life>)?),)*
            /// An event that the header declares and this crate does not know.
            Unknown(Unknown<'a>),
        }

        impl<'a> Payload<'a> {
            /// Which event this is.
            pub fn kind(&self) -> Kind {
                match self {
                    $(Payload::$Type(_) => Kind::$Type,)*
                    Payload::Unknown(_) => Kind::Unknown,
                }
            }

            /// Calls `visit` on each field that is present, with the value that `dialect` writes.
            #[allow(unused_variables)]
            pub(crate) fn visit(&self, dialect: Dialect, mut visit: impl FnMut(&'static str, Value<'a>)) {
                let mut offer = |name, value: Option<Value<'a>>| value.map(|value| visit(name, value));
                match self {
                    $(Payload::$Type(event) => {
                        $($(offer(stringify!($field), event.$field.to_value(dialect));)*)?
                        $($(offer(stringify!($optional), event.$optional.to_value(dialect));)*)?
                    })*
                    Payload::Unknown(event) => visit("payload", Value::Text(Text::new(event.payload))),
                }
            }
        }

        #[cfg(any(feature = "oracles", all(test, feature = "cli")))]
        impl<'a> Payload<'a> {
            /// An event of this kind whose fields have these values, as far as their types hold them.
            pub(crate) fn of(kind: Kind, dialect: Dialect, value_of: impl Fn(&str) -> Option<Value<'a>>) -> Option<Self> {
                Some(match kind {
                    $(Kind::$Type => Payload::$Type($Type {
                        $($($field: FieldType::from_value(value_of(stringify!($field))?, dialect),)*)?
                        $($($optional: value_of(stringify!($optional)).map(|it| FieldType::from_value(it, dialect)),)*)?
                    }),)*
                    Kind::BlockMarker | Kind::Unknown => return None,
                })
            }
        }

        /// Which event one is, whatever tag and layout its writer gives it.
        ///
        /// ```
        /// use ghc_evlog::event::{Kind, Payload, UserMsg};
        ///
        /// let kind = Payload::from(UserMsg::new("hello".into())).kind();
        /// assert_eq!((kind, kind.name()), (Kind::UserMsg, "USER_MSG"));
        /// assert_eq!(Kind::named("USER_MSG"), Some(kind));
        /// ```
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Kind {
            $(#[doc = concat!("See [`", stringify!($Type), "`].")] $Type,)*
            /// No [`Event`](crate::Event) has this kind: a marker is a [`BlockStart`](crate::BlockStart).
            BlockMarker,
            /// See [`Unknown`].
            Unknown,
        }

        impl Kind {
            pub(crate) const ALL: &[Kind] = &[$(Kind::$Type,)* Kind::BlockMarker, Kind::Unknown];

            /// GHC's name without `EVENT_`.
            #[inline]
            pub const fn name(self) -> &'static str {
                [$(stringify!($NAME),)* "BLOCK_MARKER", "UNKNOWN"][self as usize]
            }

            /// The kind that has this [name](Kind::name).
            pub fn named(name: &str) -> Option<Kind> {
                match name {
                    $(stringify!($NAME) => Some(Kind::$Type),)*
                    "BLOCK_MARKER" => Some(Kind::BlockMarker),
                    "UNKNOWN" => Some(Kind::Unknown),
                    _ => None,
                }
            }
        }

        pub(super) static KNOWN_LAYOUTS: &[Layout] = &[$($(
            layout!($Type, $tag, [$($rule)?], [$($($cap)?)?], $($wires)*),
        )+)*];
    };
}

/// Builds one `Layout` of the event `$Type`.
macro_rules! layout {
    ($Type:ident, $tag:literal, [$($rule:ident)?], [$($cap:ident)?],
     $($field:ident $(? $(@$optional:tt)?)?: $wire:ident),*) => {
        Layout {
            kind: Kind::$Type,
            name: Kind::$Type.name(),
            tag: $tag,
            rule: layout!(@either $([Some(Rule::$rule)])? [None]),
            leading_cap: layout!(@either $([true] $cap)? [false]),
            fields: &[
                $(Field::new(stringify!($cap), Wire::U16, Meaning::Capability),)?
                $(Field {
                    name: stringify!($field),
                    wire: Wire::$wire,
                    meaning: meaning_of(|event: &$Type| &event.$field),
                    optional: layout!(@either $([true] $($optional)?)? [false]),
                },)*
            ],
            #[allow(unused_mut)]
            fills: |payload| {
                let mut cursor = Cursor::new(payload);
                $(let $cap = cursor.u16();)?
                $($cap.is_some() &&)? $(Wire::$wire.read(&mut cursor).is_some() &&)* cursor.rest().is_empty()
            },
            #[allow(unused_mut, unused_variables)]
            decode: |_tag, payload, dialect| {
                let mut cursor = Cursor::new(payload);
                let mut event = $Type::default();
                $(let $cap = cursor.u16();)?
                $(match Wire::$wire.read(&mut cursor) {
                    Some(value) => event.$field = FieldType::from_value(value, dialect),
                    // An optional field is absent, and so are those after it.
                    None => return Payload::$Type(event),
                })*
                Payload::$Type(event)
            },
        }
    };
    (@either [$first:expr] $($rest:tt)*) => {
        $first
    };
}

pub(super) use events;
pub(super) use layout;

/// The meaning of the field that `_project` picks, taken from its Rust type.
pub(super) const fn meaning_of<'a, Event, T: FieldType<'a>>(_project: fn(&Event) -> &T) -> Meaning {
    T::MEANING
}
