//! The places where a range's sessions may be.

pub mod checkpoints;
pub mod committed;
pub mod guard_logs;
pub mod local;
pub mod named;
mod neighbours;
mod outside_work;
mod stores;
