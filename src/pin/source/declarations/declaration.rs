//! What the header says about an event.

use crate::pin::source::span::{Obstacle, Span};
use crate::spec::table::Size;

pub(crate) struct Declaration {
    pub(crate) name: String,
    pub(crate) tag: u16,
    pub(crate) size: Result<Size, Obstacle>,
    pub(crate) description: String,
    /// Where the size is given.
    pub(crate) span: Span,
}

#[derive(Default)]
pub(crate) struct Declarations {
    pub(crate) events: Vec<Declaration>,
    pub(crate) obstacles: Vec<Obstacle>,
}
