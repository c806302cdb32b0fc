//! The plan and delegation gates, and the evidence chains.

#[path = "../support/mod.rs"]
pub mod support;

mod prompts;
