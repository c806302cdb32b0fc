//! The plan and delegation gates, and the evidence chains.

#[path = "../support/mod.rs"]
pub mod support;

mod evidence_chain;
mod prompts;

/// The first fenced block of a language in a page of the manual.
fn block_in<'a>(page: &'a str, language: &str) -> &'a str {
    page.split("```").find_map(|block| block.strip_prefix(language)).expect("such a block")
}
