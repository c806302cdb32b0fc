//! What the caller asked for, and what each reader is handed.

use std::path::PathBuf;

use crate::git::{History, RangeRequest, Repository, UncommittedWork};
use crate::model::finding::{Finding, Level};
use crate::model::gaps::Gaps;
use crate::model::rule_id::RuleId;
use crate::model::shard::Shard;
use crate::policy::Policy;
use crate::read::sessions::TranscriptMemo;
use crate::system::host::Host;

#[derive(Clone, Debug, Default)]
pub struct AuditRequest {
    pub selection: RangeRequest,
    pub uncommitted: UncommittedWork,
    pub transcripts: Vec<PathBuf>,
    pub evidence: Vec<PathBuf>,
    /// What the guard saw of a session whose transcript may lack its last calls.
    pub guard_log: Option<PathBuf>,
    pub no_discover: bool,
    pub prove: bool,
    pub shard: Option<Shard>,
    pub coverage: Vec<PathBuf>,
    pub config: Option<PathBuf>,
    pub only: Vec<RuleId>,
    pub skip: Vec<RuleId>,
    pub fail_on: FailOn,
    /// Whether each finding's anchor needs its line, which takes a comparison of its file's versions.
    pub anchors_to_lines: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum FailOn {
    #[default]
    Error,
    Warning,
    Never,
}

impl FailOn {
    /// Whether a finding fails the audit.
    pub fn is_met_by(self, finding: &Finding) -> bool {
        match self {
            Self::Error => finding.is_open() && finding.level == Level::Error,
            Self::Warning => finding.is_open(),
            Self::Never => false,
        }
    }
}

#[derive(Clone, Copy)]
pub struct AuditInput<'a> {
    pub request: &'a AuditRequest,
    pub host: &'a Host,
    pub repo: &'a Repository,
    pub policy: &'a Policy,
    pub history: &'a History,
    pub gaps: &'a Gaps,
    /// Under `--each`, the transcripts that other changes' audits have read.
    pub transcripts: Option<&'a TranscriptMemo>,
}

impl AuditInput<'_> {
    /// Whether to look in the agents' data folders.
    pub fn discovers(&self) -> bool {
        !self.request.no_discover && self.host.ci.is_none()
    }
}
