//! Running one command to its end, within limits.

use std::fs::File;
use std::io::{Read, Seek};
use std::process::{Command, ExitStatus, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use process_wrap::std::{ChildWrapper, CommandWrap};

use super::outcome::RunError;
use super::scratch::Scratch;
use super::watchdog;
use crate::system::host;
use crate::ui::console;

/// The variable that copies what each command printed to standard error.
pub const SHOW_RUNS: &str = "TDD_AUDIT_SHOW_RUNS";
const MAX_OUTPUT_MEBIBYTES: u64 = 64;
const POLL: Duration = Duration::from_millis(2);
/// How long a runner that is told to stop may take to stop what it has started.
#[cfg(unix)]
const GRACE: Duration = Duration::from_secs(1);

pub struct FinishedProcess {
    pub status: ExitStatus,
    pub out: String,
    pub err: String,
}

impl Scratch<'_> {
    /// Runs a command, which messages call `program`. Whatever it leaves running is ended.
    pub fn run(&self, program: &str, command: Command) -> Result<FinishedProcess, RunError> {
        self.run_within(Duration::from_secs(self.input.policy.prove.timeout.get().into()), program, command)
    }

    /// The same, with a time limit in place of `prove.timeout`.
    pub fn run_within(
        &self,
        limit: Duration,
        program: &str,
        mut command: Command,
    ) -> Result<FinishedProcess, RunError> {
        if watchdog::is_interrupted() {
            return Err(RunError::Interrupted);
        }
        // Files, since a pipe stays open for as long as any process that inherited it lives.
        let outputs = [tempfile::tempfile_in(self.own(""))?, tempfile::tempfile_in(self.own(""))?];
        command.stdin(Stdio::null()).stdout(outputs[0].try_clone()?).stderr(outputs[1].try_clone()?);
        let mut command = CommandWrap::from(command);
        #[cfg(unix)]
        command.wrap(process_wrap::std::ProcessSession);
        #[cfg(windows)]
        command.wrap(process_wrap::std::JobObject);
        self.watchdog.run_begins();
        let Ok(mut child) = command.spawn() else {
            self.watchdog.run_ended();
            return Err(RunError::NotStarted { program: program.into() });
        };

        self.watchdog.run_started(child.id());
        let status = wait(&mut *child, program, limit, &outputs);
        #[cfg(unix)]
        if status.is_err() {
            ask_to_stop(&mut *child);
        }
        let _ = child.kill();
        self.watchdog.run_ended();

        let [out, err] = outputs.map(read);
        let out = out?;
        let err = err?;
        if host::is_switched_on(SHOW_RUNS) {
            console::note(&format!("--- {program}\n{out}{err}"));
        }
        Ok(FinishedProcess { status: status?, out, err })
    }
}

fn wait(
    child: &mut dyn ChildWrapper,
    program: &str,
    limit: Duration,
    outputs: &[File],
) -> Result<ExitStatus, RunError> {
    let started = Instant::now();
    loop {
        // The wrapper's own `try_wait` loses the status while other members of the group live.
        let status = child.inner_mut().try_wait()?;
        let printed: u64 = outputs.iter().filter_map(|file| Some(file.metadata().ok()?.len())).sum();
        if printed > MAX_OUTPUT_MEBIBYTES << 20 {
            return Err(RunError::Flooded { program: program.into(), mebibytes: MAX_OUTPUT_MEBIBYTES });
        } else if watchdog::is_interrupted() {
            return Err(RunError::Interrupted);
        } else if let Some(status) = status {
            return Ok(status);
        } else if started.elapsed() >= limit {
            let seconds = limit.as_secs().try_into().unwrap_or(u32::MAX);
            return Err(RunError::TimedOut { program: program.into(), seconds });
        }
        thread::sleep(POLL);
    }
}

#[cfg(unix)]
fn ask_to_stop(child: &mut dyn ChildWrapper) {
    const SIGTERM: i32 = 15;
    let asked = Instant::now();
    let _ = child.signal(SIGTERM);
    while asked.elapsed() < GRACE && matches!(child.inner_mut().try_wait(), Ok(None)) {
        thread::sleep(POLL);
    }
}

fn read(mut file: File) -> std::io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(MAX_OUTPUT_MEBIBYTES << 20).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
