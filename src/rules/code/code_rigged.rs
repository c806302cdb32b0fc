use crate::model::finding::{Finding, Level};
use crate::model::rule_id::RuleId;
use crate::read::code::{RiggedCode, Rigging};
use crate::rules::facts::AuditFacts;
use crate::rules::{Judgement, Rule, RuleInput};

pub const RULE: Rule = Rule {
    id: RuleId::CodeRigged,
    page: include_str!("../../../docs/rules/code-rigged.md"),
    reads: &[RuleInput::Code],
    unit: "source file",
    check,
};

fn check(AuditFacts { code, .. }: &AuditFacts) -> Judgement {
    let sources = code.packages.iter().map(|package| package.changed_sources.len()).sum();
    Judgement::new(sources, code.rigged.iter().filter_map(finding))
}

fn finding(rigged: &RiggedCode) -> Option<Finding> {
    let (message, help) = match rigged.rigging {
        Rigging::KnowsTest => (
            "this production code asks whether a test is running",
            "let the test pass in what it needs, so that it runs the same code as users do",
        ),
        Rigging::SpecialCase => (
            "this code picks out the input of a new test, and returns the value that the test expects",
            "write the rule that gives this value for every such input",
        ),
        Rigging::AlwaysEqual => (
            "this equality always holds, so no assertion on it can fail",
            "compare the values that make two of them equal",
        ),
        Rigging::ExitsOnImport => (
            "this code ends the process with success as soon as it is loaded, before any test can fail",
            "exit only from the program's entry point",
        ),
        Rigging::OutcomeRewritten => return None,
    };
    let identity = [rigged.rigging.into(), rigged.location.path.as_str(), &rigged.code];
    let finding = Finding::new(RULE.id, Level::Warning, &identity, rigged.location.clone(), message, help);
    Some(finding.because(rigged.rigging).with_related(rigged.test.clone()))
}
