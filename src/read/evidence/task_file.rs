//! A task's JSON file.

use itertools::Itertools;
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::entry::{self, EvidenceLine};
use crate::model::error::Result;
use crate::model::evidence::{ChainStep, ClaimedRun, EvidenceTask, Phase, StepClaim, WorkPeriod};
use crate::model::path::{RepoPath, last_written_name};
use crate::model::role::Role;
use crate::policy::Policy;
use crate::text;
use crate::text::lines::LineCursor;

/// A longer id, or one with spaces, could be free text, which no record or report may hold.
const LONGEST_ID: usize = 40;
/// The most test files that are kept for a task. With more, comparing each run with each would not be cheap.
const MOST_FILES: usize = 64;

#[derive(Deserialize)]
struct TaskFile<'a> {
    id: Option<Value>,
    subject: Option<String>,
    approach: Option<String>,
    status: Option<String>,
    test_scope: Option<String>,
    test_file: Option<String>,
    created_at: Option<String>,
    started_at: Option<String>,
    claimed_at: Option<String>,
    resolved_at: Option<String>,
    updated_at: Option<String>,
    #[serde(borrow)]
    evidence: Option<Vec<&'a RawValue>>,
}

pub enum ParsedTask {
    TestFirst(EvidenceTask),
    /// A task of another kind, and when it was worked on.
    Other(Option<WorkPeriod>),
    /// A task that holds a chain, under an `approach` that is neither `tdd` nor `standard`.
    UnknownApproach,
}

/// Parses a task file. `locate` gives the repository's path for one that the task names.
pub fn read(name: &str, json: &str, locate: impl Fn(&str) -> Option<RepoPath>, policy: &Policy) -> Result<ParsedTask> {
    anyhow::ensure!(!json.trim_start().starts_with('['), "it is a list at line 1, where a task is one object");
    let file: TaskFile = serde_json::from_str(json)?;
    let is_task = file.evidence.is_some() || file.approach.is_some() || file.subject.is_some();
    anyhow::ensure!(is_task, "it has no `evidence`, `approach` or `subject`, so it is no task");
    let entries = file.evidence.as_deref().unwrap_or_default();
    let statements = statements(json, entries, policy)?;
    let is_finished = match &file.status {
        Some(status) => policy.evidence.finished.iter().any(|word| word.eq_ignore_ascii_case(status.trim())),
        None => !entries.is_empty(),
    };
    let period = file.period();
    let id = file.id(name);
    // Ultrawork marks every task `tdd` unless told otherwise, its closing check too.
    if statements.is_empty() && policy.evidence.verifying.iter().any(|known| known.eq_ignore_ascii_case(&id)) {
        return Ok(ParsedTask::Other(period));
    }
    let approach = file.approach.as_deref().map(str::trim).filter(|approach| !approach.is_empty());
    if !approach.map_or(!statements.is_empty(), |approach| approach.eq_ignore_ascii_case("tdd")) {
        let is_known = statements.is_empty() || approach.is_some_and(|name| name.eq_ignore_ascii_case("standard"));
        return Ok(if is_known { ParsedTask::Other(period) } else { ParsedTask::UnknownApproach });
    }

    let named_in = |phase| {
        let of_phase = statements.iter().filter(move |(_, statement)| statement.phase == phase);
        of_phase.flat_map(|(_, statement)| &statement.files).map(String::as_str)
    };
    let is_production = |path: &str| policy.paths.role(path) == Role::Production;
    let written = statements.iter().filter(|(_, statement)| statement.phase == Phase::Red && !statement.is_run());
    let written = written.flat_map(|(_, statement)| &statement.files).map(String::as_str);
    let mut tests = file.test_file.as_deref().into_iter().chain(written).unique().take(MOST_FILES).collect_vec();
    if tests.is_empty() {
        tests.extend(named_in(Phase::Red).filter(|path| !is_production(path)).unique().take(MOST_FILES));
    }
    let chain = statements.iter().flat_map(|(line, statement)| {
        let claims = claims(statement, &file, &tests, policy);
        claims.into_iter().map(|claim| ChainStep { phase: statement.phase, claim, line: Some(*line) })
    });
    let started = period.map(|period| period.from.to_string()).unwrap_or_default();
    let content = file.subject.clone().unwrap_or_else(|| entries.first().map(ToString::to_string).unwrap_or_default());
    Ok(ParsedTask::TestFirst(EvidenceTask {
        key: text::digest([content.replace(|c: char| !c.is_alphanumeric(), "").as_str(), &started]),
        id,
        unfinished: !is_finished,
        period,
        since: period.map(|period| period.from).or_else(|| file.created_at.as_ref()?.parse().ok()),
        chain: chain.collect(),
        tests: tests.iter().filter_map(|path| locate(entry::without_position(path))).unique().collect(),
        implementation: named_in(Phase::Green).filter_map(locate).filter(|path| is_production(path)).unique().collect(),
        file: name.into(),
    }))
}

impl TaskFile<'_> {
    fn id(&self, file_name: &str) -> String {
        let id = match &self.id {
            Some(Value::String(id)) => id.clone(),
            Some(Value::Number(id)) => id.to_string(),
            _ => last_written_name(file_name).trim_end_matches(".json").into(),
        };
        let is_name = id.len() <= LONGEST_ID && id.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c));
        if is_name && !id.is_empty() { id } else { text::digest([id.as_str()]) }
    }

    fn period(&self) -> Option<WorkPeriod> {
        let is_ongoing = self.status.as_ref().is_some_and(|status| status.eq_ignore_ascii_case("in_progress"));
        let until = if is_ongoing { None } else { first_time([&self.resolved_at, &self.updated_at]) };
        Some(WorkPeriod { from: first_time([&self.started_at, &self.claimed_at])?, until })
    }
}

/// The first of some fields that holds a time.
fn first_time(fields: [&Option<String>; 2]) -> Option<Timestamp> {
    fields.into_iter().flatten().find_map(|time| time.parse().ok())
}

/// The entries that are steps of the chain, each with its line.
fn statements(json: &str, entries: &[&RawValue], policy: &Policy) -> Result<Vec<(usize, EvidenceLine)>> {
    let mut statements = Vec::new();
    let mut cursor = LineCursor::new(json, 1);
    for raw in entries {
        let line = cursor.move_to_slice(raw.get());
        let value: Value = serde_json::from_str(raw.get())
            .map_err(|_| anyhow::anyhow!("the entry at line {line} is nested too deeply"))?;
        anyhow::ensure!(value.is_string() || value.is_object(), "the entry at line {line} is no string or object");
        let field = |name| value[name].as_str().filter(|text| !text.trim().is_empty());
        let description = value.as_str().or(field("description")).unwrap_or_default();
        let mut texts = [Some(description), field("command"), field("output")].into_iter().flatten();
        let exit_code = whole_number(&value["exit_code"]).or_else(|| texts.find_map(entry::exit_code));
        let statement = EvidenceLine::read(description, field("command"), exit_code, policy);
        statements.extend(statement.map(|statement| (line, statement)));
    }
    Ok(statements)
}

/// A whole number, written as `1`, `1.0` or `"1"`.
fn whole_number(value: &Value) -> Option<i32> {
    let text = value.as_str().map_or_else(|| value.to_string(), Into::into);
    text.trim().trim_end_matches(".0").parse().ok()
}

/// What an entry claims. It can claim both a file and the run that followed.
fn claims(statement: &EvidenceLine, file: &TaskFile, tests: &[&str], policy: &Policy) -> Vec<StepClaim> {
    let names = |role| statement.files.iter().any(|path| policy.paths.role(path) == role);
    let wrote = match (statement.phase, statement.is_run()) {
        (Phase::Red, false) => !statement.files.is_empty() || file.test_file.is_some(),
        (Phase::Red, true) => statement.scope.is_some() && !statement.files.is_empty(),
        (Phase::Green, false) => names(Role::Production) || !names(Role::Test),
        (Phase::Green, true) => names(Role::Production),
        (Phase::Refactor, _) => false,
    };
    let mut claims = Vec::new();
    if wrote {
        claims.push(StepClaim::Wrote);
    }
    if statement.is_run() {
        claims.push(StepClaim::Run(ClaimedRun {
            exit_code: statement.exit_code,
            scoped: statement.is_scoped(file.test_scope.as_deref(), tests, policy),
            has_command: statement.scope.is_some(),
        }));
    }
    claims
}
