//! Cursor. Its transcripts are recognised, and not yet read.

mod hook;
mod setup;

use super::{Agent, AgentProfile, RecordFields};

pub struct Cursor;

impl Agent for Cursor {
    fn profile(&self) -> AgentProfile {
        AgentProfile::unsupported("Cursor").with_hooks(&setup::SETUP, hook::read)
    }

    fn wrote_record(&self, record: &RecordFields) -> bool {
        record.kind().is_none() && record.has_value("role") && record.has_value("message")
    }
}
