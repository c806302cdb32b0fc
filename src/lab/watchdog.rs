//! Sees to it that no process and no scratch folder outlives the audit, however it ends.

use std::io::{self, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

use crate::model::error::{Result, refuse};

static WATCHDOGS: AtomicUsize = AtomicUsize::new(0);
static CHILDREN: Mutex<KnownChildren> = Mutex::new(KnownChildren { spared: Vec::new(), runs: 0 });
static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Reads the id of each process group as it starts. Its input ends only if the audit is killed.
const HEIR: &str = r#"
while read -r next; do group=$next; done
[ -n "$group" ] && kill -s KILL -- "-$group"
sleep 1
chmod -R u+rwX "$1"
rm -rf "$1"
"#;

pub fn is_interrupted() -> bool {
    IS_INTERRUPTED.load(Ordering::SeqCst)
}

pub fn refuse_if_interrupted() -> Result<()> {
    if is_interrupted() { Err(refuse("--prove was interrupted", "run it again")) } else { Ok(()) }
}

/// While it lives, Ctrl-C and SIGTERM ask the audit to stop, so that it can clear up.
pub struct Watchdog {
    /// Clears up after SIGKILL. On Windows, a job object ends the processes.
    heir: Option<Child>,
}

/// What all watchdogs know of the audit's child processes.
struct KnownChildren {
    /// Those from before any run, which are not ours to end.
    spared: Vec<i32>,
    /// How many runs are under way. Until none is, a child may belong to one of them.
    runs: usize,
}

fn known_children() -> MutexGuard<'static, KnownChildren> {
    CHILDREN.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Watchdog {
    /// No run may be under way.
    pub fn start(scratch: &Path) -> io::Result<Self> {
        static HANDLER: Once = Once::new();
        WATCHDOGS.fetch_add(1, Ordering::SeqCst);
        HANDLER.call_once(|| {
            // With no handler, the heir still clears up.
            let _ = ctrlc::set_handler(|| {
                IS_INTERRUPTED.store(true, Ordering::SeqCst);
                if WATCHDOGS.load(Ordering::SeqCst) == 0 {
                    std::process::exit(2);
                }
            });
        });
        let mut heir = Command::new("/bin/sh");
        heir.args(["-c", HEIR, "sh"]).arg(scratch).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut heir, 0);
        let heir = if cfg!(unix) { Some(heir.spawn()?) } else { None };
        known_children().spared = orphans::adopt();
        Ok(Self { heir })
    }

    /// Call this before a command is started, and `run_ended` after it, even if it did not start.
    pub fn run_begins(&self) {
        known_children().runs += 1;
    }

    pub fn run_started(&self, group: u32) {
        self.tell_heir(&format!("{group}\n"));
    }

    pub fn run_ended(&self) {
        self.tell_heir("\n");
        let mut children = known_children();
        children.runs -= 1;
        if children.runs == 0 {
            orphans::end(&children.spared);
        }
    }

    fn tell_heir(&self, line: &str) {
        if let Some(mut input) = self.heir.as_ref().and_then(|heir| heir.stdin.as_ref()) {
            let _ = input.write_all(line.as_bytes());
        }
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        if let Some(heir) = &mut self.heir {
            let _ = heir.kill().and_then(|()| heir.wait());
        }
        WATCHDOGS.fetch_sub(1, Ordering::SeqCst);
    }
}

/// A process that left its group, as a daemon does, becomes our child once its parent is gone.
#[cfg(target_os = "linux")]
mod orphans {
    use std::fs;

    use nix::sys::signal::{Signal, kill};
    use nix::sys::{prctl, wait::waitpid};
    use nix::unistd::Pid;

    /// Gives the children that there are already.
    pub fn adopt() -> Vec<i32> {
        let _ = prctl::set_child_subreaper(true);
        children()
    }

    pub fn end(spared: &[i32]) {
        let end = |id: Pid| kill(id, Signal::SIGKILL).and_then(|()| waitpid(id, None)).is_ok();
        // Each one that ends may leave us children of its own.
        while children().into_iter().filter(|id| !spared.contains(id)).any(|id| end(Pid::from_raw(id))) {}
    }

    fn children() -> Vec<i32> {
        let threads = fs::read_dir("/proc/self/task").into_iter().flatten().flatten();
        let lists: String =
            threads.filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok()).collect();
        lists.split_whitespace().filter_map(|id| id.parse().ok()).collect()
    }
}

#[cfg(not(target_os = "linux"))]
mod orphans {
    pub fn adopt() -> Vec<i32> {
        Vec::new()
    }

    pub fn end(_: &[i32]) {}
}
