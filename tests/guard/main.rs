//! The guard, and the audit of work that is not committed.

#[path = "../support/mod.rs"]
pub mod support;

#[path = "../agents/mod.rs"]
pub mod agents;

mod callers;
mod files;
mod hooked;
mod order;
mod safety;
mod stop;
mod work_tree;
