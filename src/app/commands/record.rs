use std::path::PathBuf;

use itertools::Itertools;

use crate::app::audit::AuditSetup;
use crate::git::{RangeRequest, Repository, UncommittedWork};
use crate::model::error::Result;
use crate::read::input::AuditRequest;
use crate::read::sessions::record::{self, FOLDER, StoredRecords, uncommitted};
use crate::text::counted;
use crate::ui::console;

#[derive(clap::Args)]
pub struct RecordArgs {
    /// A..B, or a revision A, meaning A..HEAD [default: this branch's commits]
    range: Option<String>,
    /// Count what is staged as this branch's work too, and stage the records with it
    #[arg(long)]
    staged: bool,
    /// A transcript file or folder to record whole; may be repeated
    #[arg(long, value_name = "PATH")]
    transcripts: Vec<PathBuf>,
    /// The policy to use in place of .tdd-audit.toml
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Print nothing but errors
    #[arg(long, short)]
    quiet: bool,
}

pub fn run(RecordArgs { range, staged, transcripts, config, quiet }: RecordArgs) -> Result<()> {
    let say = |text: &str| if quiet { Ok(()) } else { console::say(text) };
    let repo = Repository::discover()?;
    if repo.find("HEAD").is_none() {
        return say("Nothing to record: this branch has no commits yet.");
    }
    // Only then can the next run write the same records again, if this commit is abandoned.
    let is_for_next_commit = staged && range.is_none() && transcripts.is_empty();
    if is_for_next_commit {
        uncommitted::take_back(&repo)?;
        uncommitted::restore(&repo)?;
    }
    if staged && repo.is_replaying() {
        return say("Nothing is recorded during a rebase, a pick, a revert or a merge.");
    }
    let selection = range.map_or(RangeRequest::Automatic, RangeRequest::Revisions);
    let uncommitted = if staged { UncommittedWork::Staged } else { UncommittedWork::LeftOut };
    let mut request = AuditRequest { selection, uncommitted, transcripts, config, ..AuditRequest::default() };
    let mut setup = AuditSetup::open(&request)?;
    // A record alone would make a commit of one that git is about to refuse as empty.
    if staged && repo.is_in_commit_hook() && setup.history.staged.is_none() {
        return say("Nothing is staged, so nothing is recorded.");
    }
    // With everything pushed, an audit falls back on the whole history. A commit hook must not record all that.
    if staged && setup.history.base.is_none() && !setup.repo.refs("refs/remotes/")?.is_empty() {
        request.selection = RangeRequest::Revisions("HEAD".into());
        setup = AuditSetup::open(&request)?;
    }
    let stored = record::store(setup.input(&request))?;
    let new_parts = stored.parts.iter().filter(|part| part.is_new).map(|part| part.path.clone()).collect_vec();
    if is_for_next_commit {
        uncommitted::note(&repo, &new_parts)?;
    }
    let is_staged = stage(&repo, &stored, staged)?;
    say(&summary(&stored, &new_parts, is_staged, &setup.history.range.name))?;
    for gap in setup.gaps.into_sorted().iter().filter(|_| !quiet) {
        console::note(&format!("unaudited: {}: {}", gap.path, gap.why));
    }
    Ok(())
}

/// Stages the parts if that is asked for, or if `git add` would pass over them. Says whether it did.
fn stage(repo: &Repository, stored: &StoredRecords, is_asked: bool) -> Result<bool> {
    let paths = stored.parts.iter().map(|part| part.path.clone()).collect_vec();
    let mut is_needed = is_asked;
    for path in &paths {
        is_needed = is_needed || repo.is_ignored(path)?;
    }
    if is_needed {
        repo.stage(&paths)?;
    }
    Ok(is_needed)
}

fn summary(stored: &StoredRecords, new_parts: &[String], is_staged: bool, range: &str) -> String {
    if stored.sessions == 0 {
        return format!(
            "Nothing to record: no session on this machine did the work in {range}.\n\
             For work that is not yet committed, stage it and add --staged."
        );
    }
    let sessions = counted(stored.sessions, "session");
    if new_parts.is_empty() {
        return format!("Already recorded: {sessions} of {range}.");
    }
    let next = if is_staged {
        "They are staged. To send them to CI, commit.".to_owned()
    } else {
        format!("To send them to CI: git add {FOLDER}, then commit.")
    };
    format!("Recorded {sessions} of {range}:\n  {}\n{next}", new_parts.join("\n  "))
}
