//! The results of `evlog conform`, for people and for programs.

pub(crate) mod parts;
