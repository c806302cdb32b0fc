//! What an agent's steps amount to, and the rules that judge them.

#[path = "../support/mod.rs"]
pub mod support;

#[path = "../agents/mod.rs"]
pub mod agents;

mod commands;
mod edits;
mod outputs;
mod replay;
mod session_missing;
mod steps;
mod test_never_failed;
mod unverified_change;
mod write_before_red;
