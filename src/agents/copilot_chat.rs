//! VS Code Copilot Chat. Its transcripts are recognised, and not yet read.

use super::{Agent, AgentProfile, RecordFields};

pub struct CopilotChat;

impl Agent for CopilotChat {
    fn profile(&self) -> AgentProfile {
        AgentProfile::unsupported("VS Code Copilot Chat")
    }

    fn wrote_record(&self, record: &RecordFields) -> bool {
        let is_event_log = has_inner_value(record, "data", "vscodeVersion");
        let is_journal = record.has_value("kind") && has_inner_value(record, "v", "requests");
        let is_document = record.has_value("requests") && record.has_value("responderUsername");
        is_event_log || is_journal || is_document
    }
}

fn has_inner_value(record: &RecordFields, outer: &str, inner: &str) -> bool {
    RecordFields::parse(record.get(outer).source()).is_some_and(|fields| fields.has_value(inner))
}
