//! Times tdd-audit beside the programs that it is held to, and prints the ratios as Markdown.
//!
//! `cargo bench -- [--repo DIR] [--lists DIR] [--transcripts DIR] [--prove-python DIR] [--prove-rust DIR] [FILTER]`

mod generate;
mod guard;
mod prove;
mod timing;
mod wide;

use std::io::{Write, stdout};
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Parser;

use crate::generate::{History, Sessions};
use crate::guard::{CALLS_IN_A_CYCLE, GuardedSession};
use crate::timing::{Job, Machine};

const TASK_RULES: &str = "--only=task-order,task-untested,task-unbacked";

#[derive(Parser)]
struct Inputs {
    /// A checkout with a long history [default: generated]
    #[arg(long)]
    repo: Option<PathBuf>,
    /// A repository thick with task lists [default: generated]
    #[arg(long)]
    lists: Option<PathBuf>,
    /// A folder of transcripts [default: generated]
    #[arg(long)]
    transcripts: Option<PathBuf>,
    /// A Python checkout whose last commit is proven, here and by reprove; may be repeated
    #[arg(long)]
    prove_python: Vec<PathBuf>,
    /// A Rust checkout whose last commit is proven, here and by cargo-mutants; may be repeated
    #[arg(long)]
    prove_rust: Vec<PathBuf>,
    /// Run only the groups whose name holds this
    filter: Option<String>,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

type Group = fn(&Machine, &Inputs) -> Result<()>;

fn main() -> Result<()> {
    let inputs = Inputs::parse();
    let groups: [(&str, Group); 12] = [
        ("history", history),
        ("each", each),
        ("lists", lists),
        ("branch", branch),
        ("transcripts", transcripts),
        ("hook", hook),
        ("guard", guard),
        ("action", action),
        ("html", html),
        ("prove", prove::peers),
        ("scaling", scaling),
        ("scaling of one change", wide_changes),
    ];
    writeln!(stdout(), "| Work | Compared with | Time | Its time | Ratio | Peak memory |\n|{}", " --- |".repeat(6))?;
    for (name, group) in groups {
        if inputs.filter.as_ref().is_none_or(|filter| name.contains(filter)) {
            group(&Machine::new()?, &inputs)?;
        }
    }
    Ok(())
}

fn compare(work: &str, ours: Job, other: &str, theirs: Job) -> Result<()> {
    let [time, their_time] = timing::medians([&ours, &theirs])?.map(|time| time.as_secs_f64() * 1e3);
    let (ratio, memory) = (time / their_time, ours.peak_megabytes().map_or("".into(), |size| format!("{size} MB")));
    Ok(writeln!(stdout(), "| {work} | {other} | {time:.1} ms | {their_time:.1} ms | {ratio:.2} | {memory} |")?)
}

fn given_or(given: &Option<PathBuf>, generate: impl FnOnce() -> Result<PathBuf>) -> Result<PathBuf> {
    given.as_ref().map_or_else(generate, |path| Ok(path.canonicalize()?))
}

fn history(machine: &Machine, inputs: &Inputs) -> Result<()> {
    let repo = given_or(&inputs.repo, || History { commits: 20_000, ..History::CODE }.create(machine))?;
    // With merges, `HEAD~20` would hold far more than 20 commits.
    let count = |steps: &usize| machine.git(&repo, &["rev-list", "--count", &format!("HEAD~{steps}..")]).output();
    let steps =
        (1..20).find(|steps| count(steps).is_ok_and(|count| count.trim().parse().is_ok_and(|count: u32| count >= 20)));
    let range = format!("HEAD~{}", steps.unwrap_or(20));
    for (rules, flags) in [("task rules", &[TASK_RULES][..]), ("all rules", &[])] {
        let audit = |what| machine.audit(&repo, &[&[what], flags].concat());
        let log = machine.git(&repo, &["log", "--raw", "--no-renames"]);
        compare(&format!("whole history, {rules}"), audit("--all"), "`git log --raw --no-renames`", log)?;
        compare(&format!("20 commits, {rules}"), audit(&range), "`node -e 0`", node(machine))?;
    }
    Ok(())
}

fn each(machine: &Machine, inputs: &Inputs) -> Result<()> {
    // A run that fails its audit has still done the work.
    const ONE_BY_ONE: &str =
        "for c in $(git rev-list --first-parent -200 HEAD); do tdd-audit $c~1..$c; [ $? -lt 2 ] || exit 2; done";
    let repo = given_or(&inputs.repo, || History { commits: 2000, ..History::CODE }.create(machine))?;
    let each = |range| machine.audit(&repo, &["--each", range]);
    compare("`--each` on 200 changes", each("HEAD~200"), "200 runs", machine.job(&repo, "sh", &["-c", ONE_BY_ONE]))?;
    compare("`--each` on 1,000 changes", each("HEAD~1000"), "200 changes", each("HEAD~200"))
}

fn node(machine: &Machine) -> Job {
    machine.job(machine.home(), "node", &["-e", "0"])
}

fn lists(machine: &Machine, inputs: &Inputs) -> Result<()> {
    let repo = given_or(&inputs.lists, || History { commits: 3000, ..History::LISTS }.create(machine))?;
    let log = machine.git(&repo, &["log", "-p", "--", ":(glob,icase)**/tasks.md", ":(glob)**/conductor/**/plan.md"]);
    compare("history thick with task lists", machine.audit(&repo, &["--all"]), "`git log -p` on the lists", log)
}

/// Twenty commits of code, tests and ticks on a branch, and the sessions behind them.
fn worked_branch(machine: &Machine) -> Result<PathBuf> {
    let repo = History { commits: 2000, tasks: 40, ..History::CODE }.create(machine)?;
    machine.git(&repo, &["checkout", "-qb", "feature"]).output()?;
    machine.git(&repo, &["branch", "-f", "main", "HEAD~20"]).output()?;
    let slug = repo.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let sessions = Sessions { count: 4, cycles: 5, first_commit: 1980, output_bytes: 20_000 };
    sessions.write(&machine.home().join(".claude/projects").join(slug), &repo)?;
    Ok(repo)
}

fn branch(machine: &Machine, _: &Inputs) -> Result<()> {
    let audit = machine.audit(&worked_branch(machine)?, &[]);
    compare("20 commits with their 4 sessions", audit, "`node -e 0`", node(machine))
}

/// An audit of nothing but these transcripts.
fn replay(machine: &Machine, folder: &Path, format: &str) -> Result<Job> {
    let repo = History { commits: 1, ..History::CODE }.create(machine)?;
    Ok(machine.audit(&repo, &["HEAD", "--format", format, "--transcripts", &folder.to_string_lossy()]))
}

fn generated_sessions(machine: &Machine, count: usize, cycles: usize, output_bytes: usize) -> Result<PathBuf> {
    let folder = machine.folder()?;
    Sessions { count, cycles, first_commit: 0, output_bytes }.write(&folder, Path::new("/srv/app"))?;
    Ok(folder)
}

fn transcripts(machine: &Machine, inputs: &Inputs) -> Result<()> {
    let folder = given_or(&inputs.transcripts, || generated_sessions(machine, 250, 20, 20_000))?;
    let files = walkdir::WalkDir::new(&folder).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    let files: Vec<_> = files.map(|entry| entry.path().display().to_string()).collect();
    let bytes = files.iter().map(|file| Ok(std::fs::metadata(file)?.len())).sum::<Result<u64>>()?;
    // One run for all files, so that jq's start-up is not what is timed.
    let mut arguments = vec!["-c", ".type"];
    arguments.extend(files.iter().map(String::as_str));
    let jq = machine.job(&folder, "jq", &arguments);
    compare(
        &format!("{} MB of transcripts", bytes / 1_000_000),
        replay(machine, &folder, "human")?,
        "`jq -c .type`",
        jq,
    )
}

fn hook(machine: &Machine, _: &Inputs) -> Result<()> {
    let repo = worked_branch(machine)?;
    let remote = machine.folder()?.display().to_string();
    for command in [
        &["init", "-q", "--bare", &remote][..],
        &["remote", "add", "origin", &remote],
        &["push", "-q", "origin", "main"],
    ] {
        machine.git(&repo, command).output()?;
    }
    machine.audit(&repo, &["hook", "install"]).output()?;
    let push = |flag| machine.git(&repo, &["push", "--dry-run", flag, "origin", "feature"]);
    push("--verify").output()?;
    compare("a push of those 20 commits, with the hook", push("--verify"), "the same without it", push("--no-verify"))
}

fn guard(machine: &Machine, _: &Inputs) -> Result<()> {
    let repo = History { commits: 2000, ..History::CODE }.create(machine)?;
    let session = GuardedSession { machine, repo: &repo, id: "short" };
    let [first, second] = [0, 1].map(|number| session.cycle(number));
    // The steps in between bring the session to where the next row needs it.
    for (step, what) in [(0, "before an edit of a test"), (3, "after a failing run"), (4, "before an edit of code")] {
        session.play(&first[..step])?;
        // The guard passes over a call that it has just seen end, so two take turns.
        let job = session.job(&[first[step].clone(), second[step].clone()])?;
        compare(&format!("the guard, {what}"), job, "`node -e 0`", node(machine))?;
    }

    let long = GuardedSession { id: "long", ..session };
    for number in 0..4000 / CALLS_IN_A_CYCLE {
        long.play(&long.cycle(number))?;
    }
    let late = long.job(&long.cycle(1000))?;
    compare("the guard, after 4,000 calls", late, "a new session", session.job(&first)?)
}

/// The Action's own step, which writes six formats. Fetching and installing depend on the network.
fn action(machine: &Machine, _: &Inputs) -> Result<()> {
    let (repo, temp, root) = (worked_branch(machine)?, machine.folder()?, env!("CARGO_MANIFEST_DIR"));
    let temp = temp.display();
    let mut words = vec![
        format!("GITHUB_ACTION_PATH={root}"),
        format!("RUNNER_TEMP={temp}"),
        format!("GITHUB_OUTPUT={temp}/outputs"),
        format!("GITHUB_STEP_SUMMARY={temp}/summary"),
    ];
    let inputs = ["BINARY=tdd-audit", "FAIL_ON=error", "PROVE=", "COVERAGE=", "RANGE=", "ARGS="];
    words.extend(inputs.map(|input| format!("TDD_AUDIT_{input}")));
    words.extend(["bash".into(), format!("{root}/action/audit.sh")]);
    let step = machine.job(&repo, "env", &words.iter().map(String::as_str).collect::<Vec<_>>());
    compare("the Action's step on those 20 commits", step, "the command", machine.audit(&repo, &[]))
}

fn html(machine: &Machine, _: &Inputs) -> Result<()> {
    let folder = generated_sessions(machine, 500, 10, 2000)?;
    compare("HTML for 500 sessions", replay(machine, &folder, "html")?, "JSON", replay(machine, &folder, "json")?)?;
    let repo = History { commits: 10_000, faulty: true, ..History::LISTS }.create(machine)?;
    let audit = |format| machine.audit(&repo, &["--all", "--format", format]);
    compare("HTML for 5,000 findings", audit("html"), "JSON", audit("json"))
}

fn scaling(machine: &Machine, _: &Inputs) -> Result<()> {
    let whole = |history: History| Ok(machine.audit(&history.create(machine)?, &["--all"]));
    let replayed = |count, cycles| replay(machine, &generated_sessions(machine, count, cycles, 2000)?, "human");
    type Sized<'a> = &'a dyn Fn(usize) -> Result<Job>;
    let cases: [(&str, usize, Sized); 5] = [
        ("commits", 3000, &|commits| whole(History { commits, ..History::CODE })),
        ("tasks in a list", 1000, &|tasks| whole(History { commits: 20, tasks, ..History::LISTS })),
        ("findings", 500, &|findings| whole(History { commits: findings * 2, faulty: true, ..History::LISTS })),
        ("sessions", 100, &|count| replayed(count, 10)),
        ("cycles in a session", 1000, &|cycles| replayed(1, cycles)),
    ];
    for (what, size, job) in cases {
        compare(&format!("{} {what}", size * 10), job(size * 10)?, &size.to_string(), job(size)?)?;
    }
    Ok(())
}

fn wide_changes(machine: &Machine, _: &Inputs) -> Result<()> {
    for wide::Axis { what, size, change } in wide::AXES {
        let small = change(*size).audit(machine)?;
        let large = change(size * 10).audit(machine)?;
        let memory = small.peak_megabytes().map_or(String::new(), |megabytes| format!(", in {megabytes} MB"));
        compare(&format!("{} {what}", size * 10), large, &format!("{size}{memory}"), small)?;
    }
    Ok(())
}
