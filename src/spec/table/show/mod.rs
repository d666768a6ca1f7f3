//! The table for readers: in a terminal, as JSON and as a reference page.

pub(crate) mod changes;
pub(crate) mod json;
pub(crate) mod layouts;
#[cfg(test)]
mod page;
pub(crate) mod text;
mod view;

#[cfg(test)]
pub(crate) use view::describe;
