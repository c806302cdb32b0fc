//! What an agent's steps amount to, and the rules that judge them.

#[path = "../support/mod.rs"]
pub mod support;

mod commands;
mod edits;
mod outputs;
mod steps;
