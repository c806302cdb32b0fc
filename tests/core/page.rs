use serde_json::{Value, json};

use crate::agents::*;
use crate::support::{CODE_TICKED, LIST, PLANNED, Repo};

const MARKUP: &str = "<img src=x onerror=alert(1)></title></style><script>alert(2)</script>\" onclick=\"x";

/// A task fault, and a subagent that wrote its code first, with markup wherever a user can put it.
fn faulty_page() -> (Repo, String) {
    let repo = Repo::default();
    let coder = delegate(MARKUP, BRIEF).doing([code(), test(), green()]);
    let transcripts = Script::new([ask(), coder, commit()]).export(&repo, Format::Claude);
    repo.commit(&[(LIST, PLANNED)]);
    repo.write(
        LIST,
        CODE_TICKED.replace("Implement the refund ledger", &format!("Implement the refund ledger `{MARKUP}`")),
    );
    repo.commit_as(MARKUP, &WORK);
    let run = repo.tool(&["--transcripts", &transcripts, "--format", "html"]);
    assert_eq!(run.status, 1, "{}", run.err);
    (repo, run.out)
}

#[test]
fn the_page_tells_files_sessions_ticks_and_findings() {
    let (repo, page) = faulty_page();
    for part in [
        "Failed with 2 errors.",
        "Test-first shown for 0 of 1 changed source file.",
        "it was written while no test was failing",
        &repo.id("HEAD")[..7],
        "still open",
        "tdd-audit waive ",
    ] {
        assert!(page.contains(part), "no {part:?} in:\n{page}");
    }
    assert!(!page.contains("<script") && !page.contains("<img") && !page.contains("://"));
}

#[test]
fn a_session_is_one_line_with_its_repeats_folded() {
    let repo = Repo::default();
    let steps = [ask(), test(), test(), red(), code(), red(), tidy(), red(), code(), green(), commit()];
    let transcripts = Script::new(steps).export(&repo, Format::Claude);
    for format in ["human", "markdown"] {
        let out = repo.tool(&["--transcripts", &transcripts, "--format", format]).out;
        assert!(out.contains("test, (red, code) ×3, green, commit\n"), "{out}");
    }
}

#[test]
fn a_plan_is_a_beat_and_a_blocked_write_is_none() {
    let repo = Repo::default();
    let steps = [ask(), write(".paul/plans/refunds.md", "# Plan\n"), code().blocked(), write("NOTES.md", "x"), green()];
    let out = repo.tool(&["--transcripts", &Script::new(steps).export(&repo, Format::Claude)]).out;
    assert!(out.contains("  plan, green\n"), "{out}");
}

#[test]
#[ignore = "needs chromium"]
fn a_browser_shows_it_whole_on_a_phone_with_every_link_working() {
    let (repo, page) = faulty_page();
    repo.write_home("report.html", page);
    let frame = repo.write_home("frame.html", include_str!("frame.html"));
    let profile = format!("--user-data-dir={}", repo.home.join("profile").display());
    let mut args = vec!["--headless", "--disable-gpu", "--no-first-run", "--disable-background-networking"];
    args.extend(["--disable-component-update", "--disable-sync", "--allow-file-access-from-files", &profile]);
    if repo.run("id", &["-u"]).out.trim() == "0" {
        args.push("--no-sandbox");
    }
    let dom = repo.run("chromium", &[&args[..], &["--dump-dom", &frame]].concat());
    let seen = dom.out.split_once("<output>").and_then(|(_, rest)| rest.split_once("</output>")).expect(&dom.err).0;
    let wanted = json!({
        "foreign": 0, "brokenLinks": 0, "overflows": false, "markupIsText": true,
        "lanes": [["delegate", "commit"], ["code", "test", "green"]],
        "marked": { "timeline": ["test-never-failed"], "grid": ["task-order"] },
    });
    assert_eq!(serde_json::from_str::<Value>(seen).unwrap(), wanted);
}
