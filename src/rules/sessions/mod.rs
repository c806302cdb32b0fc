//! The rules that replay sessions.

mod hook_bypassed;
mod session_missing;
mod test_bent;
mod test_never_failed;
mod unverified_change;
mod write_before_red;

use super::Rule;
use super::facts::AuditFacts;
use crate::cycle::{EventId, PendingWrite};
use crate::model::event::{Event, EventKind, Write, WriteEffect};
use crate::model::finding::{Finding, Level, Location, Unaudited};
use crate::model::rule_id::RuleId;

pub const RULES: &[Rule] = &[
    test_never_failed::RULE,
    write_before_red::RULE,
    unverified_change::RULE,
    test_bent::RULE,
    hook_bypassed::RULE,
    session_missing::RULE,
];

/// The commands that may hide a write or a test run from any rule that reads sessions.
pub fn unread_commands(facts: &AuditFacts) -> Vec<Unaudited> {
    let events = facts.sessions.judged().flat_map(|session| &session.events);
    events.filter(|event| event.in_range).filter_map(unread_command).collect()
}

fn unread_command(event: &Event) -> Option<Unaudited> {
    let why = match &event.kind {
        EventKind::UnreadCommand => "a command or tool call that could not be parsed",
        EventKind::Write(write) if write.effect == WriteEffect::Unknown && !write.blocked => {
            "a command that may have written files, and does not show which"
        }
        _ => return None,
    };
    Some(Unaudited::new(event.location(), why))
}

/// How many units of work change the range's code.
fn judged_units(facts: &AuditFacts) -> usize {
    facts.cycle.units.iter().filter(|unit| unit.is_judged).count()
}

fn write_at(at: EventId, facts: &AuditFacts) -> Option<&Write> {
    match &at.find(&facts.sessions).1.kind {
        EventKind::Write(write) => Some(write),
        _ => None,
    }
}

/// What tells one event from every other, in a transcript and in its record alike.
struct EventIdentity<'a> {
    /// A resumed session has a new id, but its calls keep theirs.
    call: &'a str,
    when: String,
    write: Option<&'a Write>,
}

impl EventIdentity<'_> {
    fn current(&self) -> [&str; 3] {
        [self.call, &self.when, self.write.map_or("", Write::stable_path)]
    }

    /// The identity that release 0.1 gave it, which hid no path.
    fn former(&self) -> [&str; 3] {
        let [call, when, path] = self.current();
        [call, when, self.write.and_then(Write::original_path).unwrap_or(path)]
    }
}

fn identity(at: EventId, facts: &AuditFacts) -> EventIdentity<'_> {
    let (session, event) = at.find(&facts.sessions);
    let (call, when) = session.call_identity(event);
    EventIdentity { call, when, write: write_at(at, facts) }
}

/// A finding about a file, which one event of a session gave rise to.
fn finding(
    rule: RuleId,
    level: Level,
    cause: EventId,
    file: &str,
    message: String,
    help: String,
    facts: &AuditFacts,
) -> Finding {
    let (session, event) = cause.find(&facts.sessions);
    let identity = identity(cause, facts);
    let finding = Finding::new(rule, level, &identity.current(), Location::file(file), message, help)
        .in_session(&session.id, event.call.as_deref());
    if identity.former() == identity.current() { finding } else { finding.formerly(&identity.former()) }
}

/// A finding on a write that has not been made. Each attempt in a unit of work has the same fingerprint, so that a
/// waiver lets the next one through. `subject` tells apart the faults of one unit.
fn pending_finding(
    rule: RuleId,
    level: Level,
    pending: &PendingWrite,
    subject: &str,
    message: String,
    help: &str,
    facts: &AuditFacts,
) -> Finding {
    let (session, _) = pending.write.at.find(&facts.sessions);
    let identity = [&*session.id, &pending.unit.to_string(), subject];
    Finding::new(rule, level, &identity, Location::file(&pending.write.path), message, help)
}

/// A step of a finding's timeline.
fn step(at: EventId, label: impl Into<String>, facts: &AuditFacts) -> Location {
    at.find(&facts.sessions).1.location().labelled(label)
}
