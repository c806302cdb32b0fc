//! `tdd-audit [RANGE]`: the audit itself.

use std::mem::ManuallyDrop;
use std::path::PathBuf;

use super::ExitVerdict;
use crate::app::audit;
use crate::git::{RangeRequest, UncommittedWork};
use crate::model::error::{Result, refuse};
use crate::model::rule_id::RuleId;
use crate::model::shard::Shard;
use crate::read::input::{AuditRequest, FailOn};
use crate::report::history::HistoryReport;
use crate::report::output::Outputs;
use crate::text::counted;

/// How many changes `--each` takes if it is given no range.
const RECENT_CHANGES: usize = 100;

#[derive(clap::Args)]
pub struct AuditArgs {
    /// A..B, or a revision A, meaning A..HEAD [default: the CI event's commits, or this branch's]
    range: Option<String>,
    /// Audit the whole history of HEAD
    #[arg(long, conflicts_with = "range")]
    all: bool,
    /// Audit each first-parent change of the range by itself [default range: the last 100]
    #[arg(long, conflicts_with_all = ["staged", "work_tree", "coverage", "transcripts", "evidence"])]
    each: bool,
    #[command(flatten)]
    scope: AuditOptions,
    /// The lowest level that fails the audit
    #[arg(long, value_name = "LEVEL", value_enum, default_value_t)]
    fail_on: FailOn,
    #[command(flatten)]
    outputs: Outputs,
}

/// What an audit reads and which rules it runs.
#[derive(clap::Args)]
pub struct AuditOptions {
    /// Add what is staged, as one more commit
    #[arg(long)]
    staged: bool,
    /// Add what is not committed, untracked files too, as one more commit
    #[arg(long, conflicts_with = "staged")]
    work_tree: bool,
    /// A transcript file or folder to audit whole; may be repeated
    #[arg(long, value_name = "PATH")]
    transcripts: Vec<PathBuf>,
    /// An evidence file or folder to audit whole; may be repeated
    #[arg(long, value_name = "PATH")]
    evidence: Vec<PathBuf>,
    /// Do not look in the agents' data folders
    #[arg(long)]
    no_discover: bool,
    /// Run the range's tests with and without its change, and with each piece of it undone
    #[arg(long)]
    prove: bool,
    /// Undo only the Kth of N shares of the pieces, as one job of a matrix
    #[arg(long, value_name = "K/N", requires = "prove")]
    shard: Option<Shard>,
    /// A coverage report for the head commit (LCOV, Cobertura, JaCoCo, Clover or Go); may be repeated
    #[arg(long, value_name = "FILE")]
    coverage: Vec<PathBuf>,
    /// The policy to use in place of .tdd-audit.toml
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Run only these rules
    #[arg(long, value_name = "RULE,…", value_delimiter = ',', hide_possible_values = true)]
    only: Vec<RuleId>,
    /// Leave out these rules
    #[arg(long, value_name = "RULE,…", value_delimiter = ',', hide_possible_values = true)]
    skip: Vec<RuleId>,
}

impl AuditOptions {
    pub fn request(self, selection: RangeRequest) -> AuditRequest {
        let Self { staged, work_tree, transcripts, evidence, no_discover, prove, shard, coverage, config, only, skip } =
            self;
        let uncommitted = match (staged, work_tree) {
            (true, _) => UncommittedWork::Staged,
            (_, true) => UncommittedWork::WorkTree(Vec::new()),
            _ => UncommittedWork::LeftOut,
        };
        let fail_on = FailOn::default();
        AuditRequest {
            selection,
            uncommitted,
            transcripts,
            evidence,
            guard_log: None,
            no_discover,
            prove,
            shard,
            coverage,
            config,
            only,
            skip,
            fail_on,
            anchors_to_lines: false,
        }
    }
}

pub fn run(args: AuditArgs) -> Result<ExitVerdict> {
    if args.each {
        return run_each(args);
    }
    let unnamed = if args.all { RangeRequest::All } else { RangeRequest::Automatic };
    let selection = args.range.map_or(unnamed, RangeRequest::Revisions);
    let anchors_to_lines = args.outputs.show_anchors();
    let request = AuditRequest { fail_on: args.fail_on, anchors_to_lines, ..args.scope.request(selection) };
    // Freeing a long history takes time, and the process is about to end.
    let report = ManuallyDrop::new(with_this_thread_working(|| audit::run(&request))?);
    args.outputs.write(&*report)?;
    Ok(ExitVerdict::of(report.passed))
}

/// Makes this thread one of those that share parallel work. Otherwise it would wake another thread for each step
/// and wait for it. A thread can do so only once.
fn with_this_thread_working<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    // On Windows, the first thread has only half the stack of the others.
    if cfg!(windows) {
        return work();
    }
    rayon::ThreadPoolBuilder::new().use_current_thread().build()?.install(work)
}

fn run_each(args: AuditArgs) -> Result<ExitVerdict> {
    args.outputs.formats().try_for_each(HistoryReport::check_format)?;
    let most = if args.all || args.range.is_some() { None } else { Some(RECENT_CHANGES) };
    let selection = args.range.map_or(RangeRequest::All, RangeRequest::Revisions);
    let anchors_to_lines = args.outputs.show_anchors();
    let request = AuditRequest { fail_on: args.fail_on, anchors_to_lines, ..args.scope.request(selection) };
    let report = audit::each::run(&request, most)?;
    args.outputs.write(&report)?;
    match report.unaudited_count() {
        0 => Ok(ExitVerdict::of(report.passed())),
        count => Err(refuse(format!("{} could not be audited", counted(count, "change")), "the report says why")),
    }
}
