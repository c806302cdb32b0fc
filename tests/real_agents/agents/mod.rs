//! For each agent: the settings that point it at the scripted model, and the names of its tools.

mod claude;
mod codex;
mod copilot;
mod gemini;
mod opencode;
mod pi;

pub use claude::ClaudeCode;
pub use codex::Codex;
pub use copilot::CopilotCli;
pub use gemini::GeminiCli;
pub use opencode::OpenCode;
pub use pi::Pi;

use crate::harness::{PROMPT, installed};

/// An installed program with these flags, and then the prompt.
fn command_line(program: &str, flags: &str) -> Vec<String> {
    let mut words = vec![installed(program)];
    words.extend(flags.split(' ').map(String::from));
    words.push(PROMPT.into());
    words
}
