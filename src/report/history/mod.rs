//! The report of `--each`: what is kept of each change's audit, and one file for each format.

mod github;
mod html;
mod human;
mod json;
mod junit;
mod markdown;
mod summary;
mod totals;

use std::collections::BTreeMap;

use itertools::Itertools;
use jiff::Timestamp;

pub use self::human::first_look;
use super::output::{Format, Reportable, plain};
use super::{Counts, Detail, Report, RuleRun, Shown};
use crate::git::Commit;
use crate::model::error::{Error, Result, refuse};
use crate::model::finding::{Finding, Unaudited};
use crate::model::ids::CommitId;
use crate::read::input::FailOn;
use crate::text::pattern;

pub struct HistoryReport {
    /// The range's name, and why it was chosen.
    pub name: String,
    pub why: String,
    pub fail_on: FailOn,
    pub notices: Vec<String>,
    /// Newest first.
    pub changes: Vec<ChangeReport>,
}

/// What is kept of one change's audit. It holds none of the facts that were read, so a long history stays small.
pub struct ChangeReport {
    commit: CommitId,
    /// The command that gives its full report.
    pub command: Option<String>,
    subject: String,
    /// The title of the pull request that the commit merges, or else its subject.
    title: String,
    time: Timestamp,
    passed: bool,
    /// Why the change could not be audited, with what to do about that.
    error: Option<String>,
    shown: Shown,
    findings: Vec<Finding>,
    unaudited: Vec<Unaudited>,
    notices: Vec<String>,
    runs: Vec<RuleRun>,
    agents: Vec<&'static str>,
    /// The top-level folders that it touches.
    folders: BTreeMap<String, Standing>,
}

/// How a change fared, as a whole or in one folder.
#[derive(Clone, Copy, Default)]
struct Standing {
    outcome: ChangeOutcome,
    shown: Shown,
}

/// The best comes first.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "lowercase")]
enum ChangeOutcome {
    #[default]
    Clean,
    Warned,
    Failed,
    Unaudited,
}

impl ChangeOutcome {
    fn of(finding: &Finding, fail_on: FailOn) -> Self {
        // `--fail-on never` decides the exit status. The report still tells errors from warnings.
        let bar = if fail_on == FailOn::Never { FailOn::Error } else { fail_on };
        if bar.is_met_by(finding) {
            Self::Failed
        } else if finding.is_open() {
            Self::Warned
        } else {
            Self::Clean
        }
    }
}

impl ChangeReport {
    /// `message` is the commit's, and `agents` are those that were seen to work on the change.
    pub fn of(commit: &Commit, message: &str, agents: Vec<&'static str>, report: Report) -> Self {
        Self {
            title: pull_request_title(message).unwrap_or_else(|| commit.subject.clone()),
            passed: report.passed,
            shown: report.shown(),
            agents: agents.into_iter().sorted().dedup().collect(),
            folders: folders(&report),
            findings: report.findings,
            unaudited: report.unaudited,
            notices: report.notices,
            runs: report.runs,
            ..Self::empty(commit)
        }
    }

    /// The report of a change whose audit ended in an error.
    pub fn unaudited(commit: &Commit, error: &Error) -> Self {
        let why = format!("{error:#}").lines().map(str::trim).join("; ");
        Self { unaudited: vec![Unaudited::new(commit.id, &why)], error: Some(why), ..Self::empty(commit) }
    }

    fn empty(commit: &Commit) -> Self {
        Self {
            commit: commit.id,
            command: None,
            subject: commit.subject.clone(),
            title: commit.subject.clone(),
            time: commit.commit_time,
            passed: false,
            error: None,
            shown: Shown::default(),
            findings: Vec::new(),
            unaudited: Vec::new(),
            notices: Vec::new(),
            runs: Vec::new(),
            agents: Vec::new(),
            folders: BTreeMap::new(),
        }
    }

    fn outcome(&self, fail_on: FailOn) -> ChangeOutcome {
        if self.error.is_some() {
            return ChangeOutcome::Unaudited;
        }
        self.findings.iter().map(|finding| ChangeOutcome::of(finding, fail_on)).max().unwrap_or_default()
    }

    fn open_findings(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.is_open())
    }

    fn counts(&self) -> Counts {
        Counts::of(&self.findings)
    }
}

/// `Add a fee (#12)`, if the message is the one that GitHub gives a merge. Its subject names only a branch.
fn pull_request_title(message: &str) -> Option<String> {
    let groups = pattern!(r"^Merge pull request (#[0-9]+) from [^ \n]+\r?\n[ \r\n]*([^\r\n]+)").captures(message)?;
    Some(format!("{} ({})", &groups[2], &groups[1]))
}

fn folders(report: &Report) -> BTreeMap<String, Standing> {
    let mut folders: BTreeMap<String, Standing> = BTreeMap::new();
    for change in &report.model.history.changes {
        folders.entry(top_folder(&change.path)).or_default();
    }
    for file in report.model.credits() {
        let shown = &mut folders.entry(top_folder(&file.path)).or_default().shown;
        shown.changed_files += 1;
        shown.test_first += usize::from(file.test_first.is_ok());
    }
    for finding in &report.findings {
        let (path, _) = plain::place(finding);
        let standing = folders.entry(top_folder(path)).or_default();
        standing.outcome = standing.outcome.max(ChangeOutcome::of(finding, report.fail_on));
    }
    folders
}

fn top_folder(path: &str) -> String {
    format!("{}/", path.split_once('/').map_or(".", |(folder, _)| folder))
}

impl HistoryReport {
    pub fn passed(&self) -> bool {
        self.changes.iter().all(|change| change.passed)
    }

    /// How many of the changes could not be audited.
    pub fn unaudited_count(&self) -> usize {
        self.changes.iter().filter(|change| change.error.is_some()).count()
    }

    /// Refuses a format that cannot tell a history. It is called before the work begins.
    pub fn check_format(format: Format) -> Result<()> {
        if format == Format::Sarif { Err(no_sarif()) } else { Ok(()) }
    }
}

fn no_sarif() -> Error {
    refuse(
        "--each has no SARIF report, since SARIF places every finding in one commit",
        "use json, junit, markdown or html, or leave out --each",
    )
}

impl Reportable for HistoryReport {
    fn render(&self, format: Format, detail: Detail) -> Result<String> {
        match format {
            Format::Human => Ok(human::render(self, detail)),
            Format::Json => json::render(self),
            Format::Sarif => Err(no_sarif()),
            Format::Markdown => Ok(markdown::render(self)),
            Format::Github => Ok(github::render(self, detail)),
            Format::Junit => junit::render(self),
            Format::Html => html::render(self),
        }
    }
}
