//! Running programs on a scratch machine, and timing them.

use std::cell::Cell;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

const BINARY: &str = env!("CARGO_BIN_EXE_tdd-audit");

/// A home folder of its own, so that no real session or git setting is read.
pub struct Machine(TempDir);

impl Machine {
    pub fn new() -> Result<Self> {
        Ok(Self(TempDir::new()?))
    }

    pub fn home(&self) -> &Path {
        self.0.path()
    }

    pub fn folder(&self) -> Result<PathBuf> {
        Ok(TempDir::with_prefix_in("work", self.home())?.keep().canonicalize()?)
    }

    pub fn job(&self, folder: &Path, program: &str, arguments: &[&str]) -> Job {
        let words = [&[program], arguments].concat().into_iter().map(String::from).collect();
        Job { folder: folder.into(), home: self.home().into(), words, inputs: Vec::new(), runs: Cell::new(0) }
    }

    pub fn git(&self, repo: &Path, arguments: &[&str]) -> Job {
        self.job(repo, "git", arguments)
    }

    pub fn audit(&self, repo: &Path, arguments: &[&str]) -> Job {
        self.job(repo, BINARY, arguments)
    }
}

#[derive(Debug)]
pub struct Job {
    folder: PathBuf,
    home: PathBuf,
    words: Vec<String>,
    inputs: Vec<PathBuf>,
    runs: Cell<usize>,
}

impl Job {
    /// Gives each run the next of these files as its standard input.
    pub fn reading_in_turn(self, inputs: Vec<PathBuf>) -> Self {
        Self { inputs, ..self }
    }

    pub fn command(&self, wrapper: &[&str]) -> Command {
        let mut words = wrapper.iter().copied().chain(self.words.iter().map(String::as_str));
        let mut command = Command::new(words.next().unwrap_or_default());
        let inherited = std::env::var_os("PATH").unwrap_or_default();
        let folders =
            Path::new(BINARY).parent().map(PathBuf::from).into_iter().chain(std::env::split_paths(&inherited));
        command.args(words).current_dir(&self.folder).env_clear().env("HOME", &self.home);
        command.env("PATH", std::env::join_paths(folders).unwrap_or_default());
        let run = self.runs.replace(self.runs.get() + 1);
        if let Some(Ok(input)) = self.inputs.iter().cycle().nth(run).map(File::open) {
            command.stdin(input);
        }
        command
    }

    pub fn output(&self) -> Result<String> {
        let output = self.command(&[]).output()?;
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        ensure!(output.status.success(), "{self:?} failed: {out}{err}");
        Ok(out)
    }

    fn time(&self) -> Result<Duration> {
        let mut command = self.command(&[]);
        let start = Instant::now();
        let status = command.stdout(Stdio::null()).stderr(Stdio::null()).status();
        let time = start.elapsed();
        // Status 1 is an audit with findings. Anything else did not do the work.
        let status = status.with_context(|| format!("cannot start {}", self.words[0]))?;
        ensure!(matches!(status.code(), Some(0 | 1)), "{} ended with {status}", self.words[0]);
        Ok(time)
    }

    /// Needs GNU time. Mapped packs count too.
    pub fn peak_megabytes(&self) -> Option<u64> {
        let output = self.command(&["time", "-f", "%M"]).stdout(Stdio::null()).output().ok()?;
        Some(String::from_utf8_lossy(&output.stderr).lines().last()?.parse::<u64>().ok()? / 1024)
    }
}

/// The two take turns, so that a busy moment on the machine falls on both.
pub fn medians(jobs: [&Job; 2]) -> Result<[Duration; 2]> {
    let warm_up = jobs[0].time()? + jobs[1].time()?;
    let rounds = (Duration::from_secs(4).div_duration_f64(warm_up) as usize).clamp(3, 41);
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..rounds {
        for (job, times) in jobs.iter().zip(&mut times) {
            times.push(job.time()?);
        }
    }
    Ok(times.map(|mut times| *times.select_nth_unstable(rounds / 2).1))
}
