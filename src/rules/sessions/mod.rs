//! The rules that replay sessions.

mod session_missing;
mod test_never_failed;
mod unverified_change;
mod write_before_red;

use super::Rule;
use crate::activity::Moment;
use crate::finding::{Finding, Level, Location};
use crate::rule_id::RuleId;

pub const RULES: &[Rule] =
    &[test_never_failed::RULE, write_before_red::RULE, unverified_change::RULE, session_missing::RULE];

/// A finding about a source file, which one write of a session gave rise to.
fn finding(rule: RuleId, level: Level, write: Moment, source: &str, message: String, help: String) -> Finding {
    let Moment { session, event, .. } = write;
    // A resumed session has a new id, but its calls keep theirs.
    let call = event.call.as_deref().unwrap_or(&session.id);
    let when = event.time.map(|time| time.as_second().to_string());
    let when = when.or_else(|| Some(event.place.line.filter(|_| event.call.is_none())?.to_string()));
    Finding::new(rule, level, &[call, &when.unwrap_or_default(), write.path()], Location::file(source), message, help)
        .in_session(&session.id, event.call.as_deref())
}

/// A step of a finding's timeline.
fn step(moment: Moment, label: impl Into<String>) -> Location {
    moment.event.place.location().labelled(label)
}
