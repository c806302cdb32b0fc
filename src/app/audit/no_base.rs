//! What an audit says when its range has no base to compare the head with.

use crate::git::{History, RangeRequest};
use crate::model::error::{Result, refuse};
use crate::model::rule_id::RuleId;
use crate::read::input::AuditRequest;
use crate::text;

/// What becomes of each rule that compares the head with the base.
const LOSSES: [(&[RuleId], &str); 2] = [
    (&[RuleId::TestWeakened, RuleId::TestHollow, RuleId::GateWeakened, RuleId::CodeRigged], "did not run"),
    (&[RuleId::ChangeUntested], "checked only the order of commits"),
];

const HOW_TO_NAME_ONE: &str =
    "as in `tdd-audit BRANCH` or `tdd-audit HEAD~1`, or list the base branch under `bases` in .tdd-audit.toml";

const HOW_TO_AUDIT_EACH: &str = "To audit each change against the one before, run `tdd-audit --each`.";

/// Refuses `--prove` and `--coverage` if there is no base, since they must not pass without running.
pub fn refuse_checks_that_need_one(request: &AuditRequest, history: &History) -> Result<()> {
    if history.base.is_some() {
        return Ok(());
    }
    let flag = if request.prove {
        "--prove"
    } else if !request.coverage.is_empty() {
        "--coverage"
    } else {
        return Ok(());
    };
    let range = &history.range;
    let cause = format!("{flag} needs a base to compare with, and {} has none ({})", range.name, range.why);
    let fix = match request.selection {
        RangeRequest::All => "name a base in place of --all, as in `tdd-audit main`".to_owned(),
        _ => format!("name a base, {HOW_TO_NAME_ONE}"),
    };
    Err(refuse(cause, fix))
}

/// The sentence for the top of the report, if a running rule lacks a base.
pub fn notice(request: &AuditRequest, history: &History, running: &[RuleId], is_each: bool) -> Option<String> {
    if history.base.is_some() {
        return None;
    }
    let mut losses = Vec::new();
    for (rules, loss) in LOSSES {
        let names = text::listed(rules.iter().filter(|rule| running.contains(rule)), "and");
        losses.extend(names.map(|names| format!("{names} {loss}")));
    }
    let losses = text::listed(losses, "and")?;
    let sentence = format!("There is no base to compare with, so {losses}.");
    match request.selection {
        _ if is_each => Some(sentence),
        RangeRequest::All => Some(format!("{sentence} {HOW_TO_AUDIT_EACH}")),
        _ => Some(format!("{sentence} Name one, {HOW_TO_NAME_ONE}. {HOW_TO_AUDIT_EACH}")),
    }
}
