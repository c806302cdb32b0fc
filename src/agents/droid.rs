//! Factory Droid. Its transcripts are recognised, and not yet read.

use super::{Agent, AgentProfile, RecordFields};

pub struct FactoryDroid;

impl Agent for FactoryDroid {
    fn profile(&self) -> AgentProfile {
        AgentProfile::unsupported("Factory Droid")
    }

    fn wrote_record(&self, record: &RecordFields) -> bool {
        record.kind().as_deref() == Some("session_start") && record.has_value("id")
    }
}
