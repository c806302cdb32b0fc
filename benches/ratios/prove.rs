//! `--prove` beside two tools that also check a change's tests by experiment, each on the last commit of a checkout.
//!
//! Each program runs once, and is timed in CPU time, since all of them use several cores. That needs GNU time.

use std::io::{Write, stdout};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use anyhow::{Context, Result, ensure};

use crate::Inputs;
use crate::timing::{Job, Machine};

/// `cargo mutants` exits 2 if a mutant survives, and 3 if one hangs.
const HIGHEST_STATUS_OF_MUTANTS: i32 = 3;

pub fn peers(machine: &Machine, inputs: &Inputs) -> Result<()> {
    for repo in &inputs.prove_python {
        let peer = machine.job(repo, "reprove", &["verify", "--no-llm", "--base", "HEAD~1", "--fail-on", "never"]);
        compare(machine, repo, "`reprove verify --no-llm`", cpu_seconds(&peer, 0)?)?;
    }
    for repo in &inputs.prove_rust {
        let diff = machine.home().join("change.diff");
        std::fs::write(&diff, machine.git(repo, &["diff", "HEAD~1", "HEAD"]).output()?)?;
        let results = machine.folder()?.display().to_string();
        let arguments = ["mutants", "--in-diff", &diff.display().to_string(), "--output", &results];
        let peer = machine.job(repo, "cargo", &arguments);
        compare(machine, repo, "`cargo mutants --in-diff`", cpu_seconds(&peer, HIGHEST_STATUS_OF_MUTANTS)?)?;
    }
    Ok(())
}

fn compare(machine: &Machine, repo: &Path, peer: &str, their_time: f64) -> Result<()> {
    let time = cpu_seconds(&machine.audit(repo, &["HEAD~1", "--prove"]), 1)?;
    let commit = machine.git(repo, &["rev-parse", "--short", "HEAD"]).output()?;
    let name = repo.canonicalize()?.file_name().unwrap_or_default().display().to_string();
    let work = format!("`--prove` on {name} {}, in CPU time", commit.trim());
    Ok(writeln!(stdout(), "| {work} | {peer} | {time:.1} s | {their_time:.1} s | {:.2} | |", time / their_time)?)
}

/// The user and system time of a job and of all that it starts. A higher status means that it did not do the work.
fn cpu_seconds(job: &Job, highest_status: i32) -> Result<f64> {
    let mut command = job.command(&["time", "-f", "%U %S"]);
    // The job has a home of its own, where there is no Rust toolchain.
    let home = std::env::home_dir().unwrap_or_default();
    for (name, folder) in [("CARGO_HOME", ".cargo"), ("RUSTUP_HOME", ".rustup")] {
        command.env(name, std::env::var_os(name).map_or(home.join(folder), PathBuf::from));
    }
    let output = command.stdout(Stdio::null()).output().context("cannot start GNU time")?;
    let printed = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.code().is_some_and(|status| status <= highest_status), "{job:?} failed: {printed}");
    printed.lines().last().unwrap_or_default().split(' ').map(|seconds| Ok(seconds.parse::<f64>()?)).sum()
}
