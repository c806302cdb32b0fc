//! The same stories in every language and test framework, and what happens where a grammar falls short.

#[path = "../support/mod.rs"]
pub mod support;

mod code_rigged;
mod conformance;
mod gate_weakened;
mod grammar_gaps;
#[cfg(unix)]
mod pieces;
mod sample;
mod set_ups;
mod special_forms;
mod weakening;
