//! From what the rules found to what the report lists: levels, replacements, waivers, joins, places and order.

use std::collections::HashMap;
use std::path::Path;

use itertools::Itertools;

use super::anchor::Anchors;
use super::join;
use crate::app::waivers::Waivers;
use crate::model::error::Result;
use crate::model::finding::{Finding, Level};
use crate::model::rule_id::RuleId;
use crate::policy::Policy;
use crate::read::sessions::record;
use crate::rules::facts::AuditFacts;

/// What two findings must share to tell of one fault.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum FaultSite<'a> {
    WorkUnit(usize),
    File(&'a str),
}

/// A finding of the first rule gives way to one of the second at the same site, unless it is the graver.
const REPLACEMENTS: [(RuleId, RuleId); 4] = [
    (RuleId::WriteBeforeRed, RuleId::TestNeverFailed),
    (RuleId::TestFirstUnshown, RuleId::TestNeverFailed),
    (RuleId::TestFirstUnshown, RuleId::WriteBeforeRed),
    (RuleId::TestFirstUnshown, RuleId::SessionMissing),
];

pub fn settle(
    findings: Vec<Finding>,
    facts: &AuditFacts,
    waivers: &Waivers,
    anchors: &Anchors,
) -> Result<Vec<Finding>> {
    let findings = findings.into_iter().filter_map(|finding| with_level(finding, &facts.policy)).collect();
    let mut findings = waivers.apply(without_replaced(findings), join::same_cause)?;
    anchors.place(&mut findings)?;
    put_in_order(&mut findings, facts);
    Ok(findings)
}

/// Gives a finding the gravest level that the policy has for any of its subjects. It is dropped if none has one.
fn with_level(finding: Finding, policy: &Policy) -> Option<Finding> {
    let level_for = |path| policy.level_for(finding.rule, as_subject(path, policy), finding.level);
    let level = finding.subjects().filter_map(level_for).min()?;
    Some(Finding { level, ..finding })
}

/// A transcript is no subject: where a session is kept says nothing of what it worked on.
fn as_subject<'a>(path: &'a str, policy: &Policy) -> Option<&'a str> {
    let is_outside = path.starts_with(['~', '/']) || path.starts_with("..") || Path::new(path).is_absolute();
    if is_outside || record::is_in_folder(path) || policy.sessions.paths.is_match(path) { None } else { Some(path) }
}

fn without_replaced(findings: Vec<Finding>) -> Vec<Finding> {
    let mut gravest: HashMap<(RuleId, FaultSite), Level> = HashMap::new();
    for finding in &findings {
        for site in finding.subjects().map(FaultSite::File).chain(finding.work_unit.map(FaultSite::WorkUnit)) {
            let level = gravest.entry((finding.rule, site)).or_insert(finding.level);
            *level = finding.level.min(*level);
        }
    }
    let replaced = findings.iter().map(|finding| is_replaced(finding, &gravest)).collect_vec();
    findings.into_iter().zip(replaced).filter(|(_, is_replaced)| !is_replaced).map(|(finding, _)| finding).collect()
}

fn is_replaced(finding: &Finding, gravest: &HashMap<(RuleId, FaultSite), Level>) -> bool {
    let site = finding.work_unit.map_or(FaultSite::File(&finding.location.path), FaultSite::WorkUnit);
    // A test that is skipped or emptied is what made it pass. A milder weakening may be of another test.
    if finding.rule == RuleId::TestBent {
        return gravest.get(&(RuleId::TestWeakened, site)) == Some(&Level::Error);
    }
    let others = REPLACEMENTS.iter().filter(|(rule, _)| *rule == finding.rule);
    others.filter_map(|(_, other)| gravest.get(&(*other, site))).any(|level| *level <= finding.level)
}

/// Open errors come first.
fn put_in_order(findings: &mut [Finding], facts: &AuditFacts) {
    findings.sort_by_cached_key(|finding| {
        let position = finding.commit.and_then(|id| facts.history.position(id));
        (
            !finding.is_open(),
            finding.level,
            finding.rule,
            position,
            finding.location.clone(),
            finding.fingerprint.clone(),
        )
    });
    for finding in findings {
        // Nobody could look up the commit that stands for the staged changes.
        finding.commit = finding.commit.filter(|&id| Some(id) != facts.history.staged);
    }
}
