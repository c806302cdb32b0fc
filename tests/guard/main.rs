//! The guard, and the audit of work that is not committed.

#[path = "../support/mod.rs"]
pub mod support;

#[path = "../agents/mod.rs"]
pub mod agents;

mod work_tree;
