//! What the gates share: which calls they judge, and how a finding names one.

use itertools::Itertools;

use crate::model::delegation::Delegation;
use crate::model::event::{Event, EventKind, Write, WriteEffect};
use crate::model::finding::{Finding, Level, Location, Unaudited};
use crate::model::path::RepoPath;
use crate::model::rule_id::RuleId;
use crate::model::session::Session;
use crate::rules::Judgement;
use crate::rules::facts::AuditFacts;
use crate::text;

/// An event, with the session that it belongs to.
#[derive(Clone, Copy)]
pub struct GatedCall<'a> {
    pub session: &'a Session,
    pub event: &'a Event,
}

/// Applies a gate to each session, and adds the count of the attempts that were stopped.
pub fn replay(facts: &AuditFacts, mut gate: impl FnMut(&Session, &mut Judgement)) -> Judgement {
    let mut judgement = Judgement { notes: stopped(facts).into_iter().collect(), ..Judgement::default() };
    for session in facts.sessions.judged() {
        gate(session, &mut judgement);
    }
    judgement
}

/// The sentence that counts the stopped calls. A transcript does not always say who stopped one, so it does not.
fn stopped(facts: &AuditFacts) -> Option<String> {
    let events = facts.sessions.judged().flat_map(|session| &session.events).filter(|event| event.in_range);
    let nouns = events.filter_map(|event| match &event.kind {
        EventKind::Write(write) if write.blocked => Some("write"),
        EventKind::Delegation(delegation) if delegation.blocked => Some("delegation"),
        EventKind::Blocked => Some("command"),
        _ => None,
    });
    let counts = nouns.counts().into_iter().sorted().map(|(noun, count)| text::counted(count, noun));
    Some(format!("Stopped by a live hook, denied or failed, and so not judged: {}.", text::listed(counts, "and")?))
}

/// The write of a file in the repository, if the event is one that surely happened in the range.
pub fn written(event: &Event) -> Option<(&Write, &RepoPath)> {
    match &event.kind {
        EventKind::Write(write) if event.in_range && !write.blocked && write.effect != WriteEffect::Unknown => {
            Some((write, write.path.as_ref()?))
        }
        _ => None,
    }
}

/// The delegation, if the event is one that happened in the range.
pub fn delegated(event: &Event) -> Option<&Delegation> {
    match &event.kind {
        EventKind::Delegation(delegation) if event.in_range && !delegation.blocked => Some(delegation),
        _ => None,
    }
}

impl<'a> GatedCall<'a> {
    /// The delegation and its target, for the gates that judge the choice of one.
    pub fn routing(self, facts: &AuditFacts, judgement: &mut Judgement) -> Option<(&'a Delegation, &'a str)> {
        let delegation = delegated(self.event)?;
        if facts.policy.agents.bypass.contains(&self.event.source.agent) {
            return None;
        }
        if let Some(category) = &delegation.unknown_category {
            let why = format!("Unknown category: {category}; add it to [agents.categories] to have its target judged");
            judgement.unaudited.push(self.unaudited(why));
        }
        Some((delegation, delegation.target.as_deref()?))
    }

    pub fn unaudited(self, why: impl AsRef<str>) -> Unaudited {
        Unaudited::new(self.event.location(), why.as_ref())
    }

    pub fn unreadable_prompt(self) -> Unaudited {
        self.unaudited("the delegation's prompt is encrypted, so its brief and topic are not judged")
    }

    /// A finding about this call. `deed` follows the agent's name, and `subject` tells apart the faults of one call.
    pub fn finding(self, rule: RuleId, level: Level, subject: &str, deed: String, help: impl Into<String>) -> Finding {
        let Self { session, event } = self;
        let (call, when) = self.session.call_identity(self.event);
        let message = format!("{} {deed}", event.source.agent);
        let finding = Finding::new(rule, level, &[call, &when, subject], event.location(), message, help)
            .in_session(&session.id, event.call.as_deref());
        match written(event).and_then(|(write, _)| write.original_path()) {
            Some(original) => self.formerly_about(original, finding),
            None => finding,
        }
    }

    /// Keeps the waivers that were made while a finding's subject was shown as the transcript has it.
    pub fn formerly_about(self, subject: &str, finding: Finding) -> Finding {
        let (call, when) = self.session.call_identity(self.event);
        finding.formerly(&[call, &when, subject])
    }
}

/// Moves a finding to the file that was written, and keeps the transcript's line beside it.
pub fn at_file(finding: Finding, path: &str) -> Finding {
    let call = finding.location.clone().labelled("written by this call");
    Finding { location: Location::file(path), ..finding }.with_related([call])
}
