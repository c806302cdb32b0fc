//! Kiro. Its transcripts are recognised, and not yet read.

use super::{Agent, AgentProfile, RecordFields};

pub struct Kiro;

impl Agent for Kiro {
    fn profile(&self) -> AgentProfile {
        AgentProfile::unsupported("Kiro")
    }

    fn wrote_record(&self, record: &RecordFields) -> bool {
        let is_entry =
            matches!(record.get("kind").text().as_deref(), Some("Prompt" | "AssistantMessage" | "ToolResults"));
        let is_conversation = record.has_value("conversation_id") && record.has_value("history");
        (is_entry && record.has_value("data")) || is_conversation
    }
}
