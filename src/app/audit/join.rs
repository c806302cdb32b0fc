//! Makes one finding of several that have one cause.

use itertools::Itertools;

use crate::model::finding::{Finding, FindingPart, Level};
use crate::model::ids::CommitId;
use crate::model::rule_id::RuleId;

/// The same warning in so many packages is of one edit, repeated.
const MANY_PACKAGES: usize = 4;

/// Within what a rule's findings are joined.
#[derive(PartialEq, Eq, Hash)]
enum JoinScope {
    File(String),
    Commit(CommitId),
    /// The packages of the range, if there are many.
    Packages,
    Range,
}

/// Findings have one cause if they are the same fault in the same scope, and the same remedy mends them.
#[derive(PartialEq, Eq, Hash)]
struct SharedCause {
    rule: RuleId,
    reason: Option<&'static str>,
    level: Level,
    help: String,
    scope: JoinScope,
}

/// Joins the open findings that have one cause. A waived one stays by itself, with its reason.
pub fn same_cause(findings: Vec<Finding>) -> Vec<Finding> {
    let mut joined = Vec::new();
    let mut by_cause = Vec::new();
    for finding in findings {
        match cause(&finding) {
            Some(cause) => by_cause.push((cause, finding)),
            None => joined.push(finding),
        }
    }
    for (cause, parts) in by_cause.into_iter().into_group_map() {
        if cause.scope == JoinScope::Packages && parts.len() < MANY_PACKAGES {
            joined.extend(parts);
        } else {
            joined.extend(join(parts, &cause.scope));
        }
    }
    joined
}

fn cause(finding: &Finding) -> Option<SharedCause> {
    if !finding.is_open() {
        return None;
    }
    let scope = match finding.rule {
        RuleId::TestWeakened => JoinScope::File(finding.location.path.clone()),
        RuleId::ChangeUntested => match finding.commit {
            Some(commit) => JoinScope::Commit(commit),
            None if finding.level == Level::Warning => JoinScope::Packages,
            None => return None,
        },
        RuleId::SessionMissing | RuleId::TestFirstUnshown => JoinScope::Range,
        _ => return None,
    };
    let Finding { rule, reason, level, .. } = *finding;
    Some(SharedCause { rule, reason, level, help: finding.help.clone(), scope })
}

/// The first finding, which now speaks for the others too.
fn join(mut parts: Vec<Finding>, scope: &JoinScope) -> Option<Finding> {
    if parts.len() == 1 {
        return parts.pop();
    }
    parts.sort_by(|a, b| a.location.cmp(&b.location));
    let (first, others) = parts.split_first()?;
    let place = match scope {
        JoinScope::File(_) => " in this file",
        JoinScope::Commit(_) => " in this commit",
        JoinScope::Packages => " in other packages",
        JoinScope::Range => "",
    };
    let message = format!("{} (and {} more like it{place})", first.message, others.len());
    // Of them all: a waiver must not cover a part that is added later.
    let identity = parts.iter().map(|part| part.fingerprint.as_str()).sorted().collect_vec();
    let whole = Finding::new(first.rule, first.level, &identity, first.location.clone(), message, &first.help);

    let mut related = first.related.clone();
    for other in others {
        related.push(other.location.clone().labelled(&other.message));
        related.extend(other.related.iter().cloned());
    }
    let whole = whole.about(parts.iter().flat_map(Finding::subjects).unique()).with_related(related);
    Some(Finding {
        reason: first.reason,
        commit: first.commit,
        parts: parts.iter().map(FindingPart::of).collect(),
        ..whole
    })
}
