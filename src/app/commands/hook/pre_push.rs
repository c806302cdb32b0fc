//! Audits what a push is about to send.

use std::cmp::Reverse;
use std::io::{self, IsTerminal, Read};

use itertools::Itertools;

use crate::app::audit;
use crate::app::commands::ExitVerdict;
use crate::app::commands::audit::AuditOptions;
use crate::git::{RangeRequest, Repository};
use crate::model::error::{Context, Result, refuse};
use crate::model::ids::CommitId;
use crate::read::input::{AuditRequest, FailOn};
use crate::read::sessions::record;
use crate::report::{Detail, Report, human};
use crate::system::host::{Push, variable};
use crate::text;
use crate::ui::console;

/// Refs that hold notes or agents' checkpoints, and no code.
const SIDE_REFS: [&str; 3] = ["refs/notes/", "refs/entire/", "refs/heads/entire/checkpoints/"];

#[derive(clap::Args)]
pub struct PrePushArgs {
    /// The remote's name, as git passes it [default: origin]
    remote: Option<String>,
    /// Its address, as git passes it
    url: Option<String>,
    #[command(flatten)]
    scope: AuditOptions,
    /// The lowest level that stops the push
    #[arg(long, value_name = "LEVEL", value_enum, default_value_t)]
    fail_on: FailOn,
}

pub fn run(args: PrePushArgs) -> Result<ExitVerdict> {
    let remote = args.remote.or(variable("PRE_COMMIT_REMOTE_NAME")).unwrap_or("origin".into());
    let selections = match pushes()? {
        Some(pushes) => {
            let pushes = worth_auditing(&Repository::discover()?, pushes)?;
            pushes.into_iter().map(|push| RangeRequest::Outgoing { push, remote: remote.clone() }).collect()
        }
        None => vec![RangeRequest::Automatic],
    };
    if selections.is_empty() {
        console::say("tdd-audit: git named no commits to push, so none were audited.")?;
    }
    let mut request = AuditRequest { fail_on: args.fail_on, ..args.scope.request(RangeRequest::Automatic) };
    let mut passed = true;
    for selection in selections {
        request.selection = selection;
        let report = audit::run(&request)?;
        print_report(&report)?;
        passed &= report.passed;
        if report.passed && fails_as_recorded(&request, &report) {
            console::say(&format!(
                "tdd-audit: CI will fail, since it sees only the recorded sessions.\n\
                 Run `tdd-audit record`, commit {}, and push again.",
                record::FOLDER
            ))?;
        }
    }
    if !passed {
        console::say("tdd-audit stopped the push. Follow the help above, commit, and push again.")?;
    }
    Ok(ExitVerdict::of(passed))
}

/// Whether CI, which sees only the records, will fail the push. A test run after the last commit can clear a
/// finding here, and is in no record yet.
fn fails_as_recorded(request: &AuditRequest, report: &Report) -> bool {
    let mut changes = report.model.history.commits.iter().flat_map(|commit| &commit.changes);
    !request.prove
        && changes.any(|change| record::is_in_folder(&change.path))
        && !request.no_discover
        && audit::run(&AuditRequest { no_discover: true, ..request.clone() }).is_ok_and(|recorded| !recorded.passed)
}

/// Prints the whole report if there is something to act on, and otherwise one line.
fn print_report(report: &Report) -> Result<()> {
    if report.findings.iter().any(|finding| finding.is_open())
        || !report.unaudited.is_empty()
        || !report.notices.is_empty()
    {
        return console::print(&human::render(report, Detail::Brief));
    }
    console::say(&format!(
        "tdd-audit: {}: {} {}",
        report.model.history.range.name,
        report.what_was_read(),
        report.verdict()
    ))
}

/// The refs that are being pushed, or `None` if someone is trying the hook by hand.
fn pushes() -> Result<Option<Vec<Push>>> {
    if io::stdin().is_terminal() {
        return Ok(from_pre_commit());
    }
    let mut input = Vec::new();
    io::stdin().read_to_end(&mut input).context("cannot read the refs on standard input")?;
    let input = text::decode(&input);
    if input.trim().is_empty() && variable("PRE_COMMIT").is_some() {
        return Ok(from_pre_commit());
    }
    input.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty()).map(parse).collect::<Result<_>>().map(Some)
}

/// Parses a line of git's input. It reads from the right, since the local ref is as the user typed it
/// and can hold spaces.
fn parse(line: &str) -> Result<Push> {
    match line.split_whitespace().rev().next_tuple() {
        Some((before, name, after, _)) if is_object_id(before) && is_object_id(after) => {
            Ok(Push { name: name.into(), before: before.into(), after: after.into() })
        }
        _ => Err(refuse(
            format!("`{line}` is not a line of git's pre-push input"),
            "hand this command the hook's standard input unchanged",
        )),
    }
}

/// The push as the pre-commit tool describes it in variables, since that tool reads git's input itself.
/// With a root commit in the push, it sets neither end of the range.
fn from_pre_commit() -> Option<Vec<Push>> {
    let after = variable("PRE_COMMIT_TO_REF").or(variable("PRE_COMMIT_LOCAL_BRANCH"))?;
    let name = variable("PRE_COMMIT_REMOTE_BRANCH").unwrap_or_else(|| format!("refs/pushed/{after}"));
    Some(vec![Push { name, before: variable("PRE_COMMIT_FROM_REF").unwrap_or("0".repeat(40)), after }])
}

/// Every branch, and each tag that brings a commit which no other ref of the push does.
fn worth_auditing(repo: &Repository, pushes: Vec<Push>) -> Result<Vec<Push>> {
    let (tags, mut chosen): (Vec<_>, Vec<_>) =
        pushes.into_iter().filter(holds_code).partition(|push| push.name.starts_with("refs/tags/"));
    let mut tips: Vec<CommitId> = chosen.iter().filter_map(|push| repo.find(&push.after)).collect();
    // A tag of a blob or a tree brings no commit.
    let tags = tags.into_iter().filter_map(|tag| Some(repo.commit(repo.find(&tag.after)?).map(|commit| (commit, tag))));
    let tags: Vec<_> = tags.try_collect()?;
    let mut newer = None;
    for (commit, tag) in tags.into_iter().sorted_by_key(|(commit, _)| Reverse(commit.commit_time)) {
        // The next newer tag is the nearest, and so the quickest to ask.
        if !newer.iter().chain(&tips).any(|&tip| repo.is_ancestor(commit.id, tip)) {
            tips.push(commit.id);
            chosen.push(tag);
        }
        newer = Some(commit.id);
    }
    Ok(chosen)
}

fn is_object_id(word: &str) -> bool {
    matches!(word.len(), 40 | 64) && word.bytes().all(|digit| digit.is_ascii_hexdigit())
}

fn holds_code(push: &Push) -> bool {
    !push.deletes() && !SIDE_REFS.iter().any(|prefix| push.name.starts_with(prefix))
}
