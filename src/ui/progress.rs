//! Shows work that takes over a second, on standard error.

use std::io::IsTerminal;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::{console, safe};

/// Work that ends sooner than this shows no progress.
const DELAY: Duration = Duration::from_secs(1);
/// Where lines cannot be redrawn, the time left is told this often.
const PAUSE_IN_LOGS: Duration = Duration::from_secs(30);

/// Whether a display stands for all the work, so that its parts show none of their own.
static HAS_OUTERMOST: AtomicBool = AtomicBool::new(false);

/// A progress display, which leaves the screen when it is dropped.
pub struct Progress {
    bar: ProgressBar,
    watcher: Option<(Sender<()>, JoinHandle<()>)>,
    is_outermost: bool,
}

impl Progress {
    pub fn start(work: &str, total: Option<usize>) -> Self {
        Self::watch(work, total, None)
    }

    /// For work of many slow steps, which ends by a deadline at the latest. It also shows the time left.
    pub fn start_until(work: &str, total: usize, deadline: Instant) -> Self {
        Self::watch(work, Some(total), Some(deadline))
    }

    fn watch(work: &str, total: Option<usize>, deadline: Option<Instant>) -> Self {
        let bar = ProgressBar::with_draw_target(total.map(|total| total as u64), ProgressDrawTarget::hidden());
        if HAS_OUTERMOST.load(Ordering::Relaxed) {
            return Self { bar, watcher: None, is_outermost: false };
        }
        let (running, finished) = mpsc::channel::<()>();
        let shown = bar.clone();
        let work = safe::line(work);
        let thread = thread::Builder::new().spawn(move || {
            if finished.recv_timeout(DELAY) != Err(RecvTimeoutError::Timeout) {
                return;
            }
            show(&shown, work.clone());
            let Some(deadline) = deadline else { return };
            let pause = if std::io::stderr().is_terminal() { DELAY } else { PAUSE_IN_LOGS };
            while finished.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
                show_time_left(&shown, &work, deadline);
            }
        });
        Self { bar, watcher: thread.ok().map(|thread| (running, thread)), is_outermost: false }
    }

    /// A display that silences every other one while it lasts.
    pub fn start_outermost(work: &str, total: usize) -> Self {
        let mut progress = Self::start(work, Some(total));
        progress.is_outermost = true;
        HAS_OUTERMOST.store(true, Ordering::Relaxed);
        progress
    }

    pub fn advance(&self, steps: usize) {
        self.bar.inc(steps as u64);
    }
}

fn show_time_left(bar: &ProgressBar, work: &str, deadline: Instant) {
    let total = bar.length().unwrap_or_default();
    let done = bar.position();
    let mut left = deadline.saturating_duration_since(Instant::now());
    if done > 0 {
        left = left.min(bar.elapsed().mul_f64(total.saturating_sub(done) as f64 / done as f64));
    }
    let estimate = format!("{} {} left", if done > 0 { "about" } else { "at most" }, HumanDuration(left));
    if std::io::stderr().is_terminal() {
        bar.set_message(format!("{work}, {estimate}:"));
    } else {
        console::note(&format!("{work}: {done}/{total}, {estimate}"));
    }
}

fn show(bar: &ProgressBar, work: String) {
    if !std::io::stderr().is_terminal() {
        return console::note(&format!("{work}…"));
    }
    let count = match (bar.length(), bar.position()) {
        (Some(_), _) => " {pos}/{len}",
        (None, 0) => "",
        (None, _) => " {pos}",
    };
    if let Ok(style) = ProgressStyle::with_template(&format!("{{spinner}} {{msg}}{count} ({{elapsed}})")) {
        bar.set_style(style);
    }
    bar.set_message(work);
    bar.set_draw_target(ProgressDrawTarget::stderr());
    bar.enable_steady_tick(Duration::from_millis(100));
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some((running, thread)) = self.watcher.take() {
            drop(running);
            let _ = thread.join();
        }
        self.bar.finish_and_clear();
        if self.is_outermost {
            HAS_OUTERMOST.store(false, Ordering::Relaxed);
        }
    }
}
