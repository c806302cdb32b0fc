//! Waiting for an agent that saves its transcript a moment after the fact.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use jiff::Timestamp;

use super::search::last_time;

const LONGEST_WAIT: Duration = Duration::from_secs(3);
const PAUSE: Duration = Duration::from_millis(10);

pub struct LateTranscript {
    pub(super) path: PathBuf,
    /// The file is up to date once it has a record of this time.
    pub(super) complete_at: Timestamp,
}

impl LateTranscript {
    /// Returns when the file is up to date, if it cannot be read, or after a few seconds.
    pub fn wait(&self) {
        let start = Instant::now();
        while self.is_behind() && start.elapsed() < LONGEST_WAIT {
            std::thread::sleep(PAUSE);
        }
    }

    fn is_behind(&self) -> bool {
        self.path.exists() && last_time(&self.path).is_none_or(|time| time < self.complete_at)
    }
}
