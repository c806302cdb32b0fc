//! The places where a range's sessions may be.

pub mod named;
