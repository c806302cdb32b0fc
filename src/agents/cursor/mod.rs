//! Cursor. Its transcripts are recognised, and not yet read.

mod hook;
mod setup;

use super::{Agent, HookCall, HookSetup, RecordFields};

pub struct Cursor;

impl Agent for Cursor {
    fn name(&self) -> &'static str {
        "Cursor"
    }

    fn is_supported(&self) -> bool {
        false
    }

    fn hook_setup(&self) -> Option<&'static HookSetup> {
        Some(&setup::SETUP)
    }

    fn hook_call(&self, payload: &RecordFields) -> Option<HookCall> {
        hook::read(payload)
    }

    fn wrote_record(&self, record: &RecordFields) -> bool {
        record.kind().is_none() && record.has_value("role") && record.has_value("message")
    }
}
