//! What every agent's reader is built from: streams of JSON records, tool calls, and the log that they fill.

pub mod added_text;
pub mod error;
pub mod guard_text;
pub mod json;
pub mod log;
pub mod log_builder;
pub mod mcp;
pub mod options;
pub mod source;
pub mod stream;
pub mod tool_call;
