//! Antigravity CLI. Its transcripts are recognised, and not yet read.

use super::{Agent, AgentProfile, RecordFields};

pub struct AntigravityCli;

impl Agent for AntigravityCli {
    fn profile(&self) -> AgentProfile {
        AgentProfile::unsupported("Antigravity CLI")
    }

    fn wrote_record(&self, record: &RecordFields) -> bool {
        record.has_value("step_index") && record.has_value("source")
    }
}
