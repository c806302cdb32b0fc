//! The guard's files for one session. They lie in git's own folder, so they are never committed.

use std::fs::{self, File, TryLockError};
use std::io::{Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use arcstr::ArcStr;

use super::state::GuardState;
use crate::agents::{HookCall, HookStep, TranscriptQuality, neutral};
use crate::git::Repository;
use crate::model::error::{Context, Result, refuse};
use crate::model::event::Event;
use crate::read::sessions::{guard_log_folder, record};
use crate::text;

const STATE_EXTENSION: &str = "json";
/// How long to wait for the guard of a parallel call.
const LONGEST_WAIT: Duration = Duration::from_secs(10);
/// Files that are left alone for this long are deleted.
const LIFETIME: Duration = Duration::from_hours(90 * 24);
/// A session that begins with no prompt, this soon after another's latest step, is taken for its subagent.
const SUBAGENT_DELAY: Duration = Duration::from_mins(10);

pub struct SessionStore {
    session: ArcStr,
    state: PathBuf,
    /// Where the events are logged, if the agent's own transcript falls short.
    log: Option<PathBuf>,
    transcript: TranscriptQuality,
    is_at_prompt: bool,
}

impl SessionStore {
    pub fn new(repo: &Repository, call: &HookCall) -> Self {
        let folder = repo.guard_folder().join("state");
        let stem = record::stem_of_id(&call.session);
        let transcript = call.contract.transcript;
        let log = match transcript {
            TranscriptQuality::Current => None,
            TranscriptQuality::Lagging => Some(folder.join(format!("{stem}.jsonl"))),
            TranscriptQuality::Unusable => Some(guard_log_folder(repo).join(format!("{stem}.jsonl"))),
        };
        Self {
            session: call.session.clone(),
            state: folder.join(stem).with_extension(STATE_EXTENSION),
            log,
            transcript,
            is_at_prompt: matches!(call.step, HookStep::Prompt(_)),
        }
    }

    /// Changes the session's state. The guards of parallel calls take turns.
    pub fn update<T>(&self, change: impl FnOnce(&mut GuardState) -> Result<T>) -> Result<T> {
        let cannot_keep = || format!("cannot keep the guard's state in {}", self.state.display());
        let mut file =
            open_with_folder(&self.state, File::options().read(true).write(true)).with_context(cannot_keep)?;
        lock(&file)?;
        let mut saved = Vec::new();
        file.read_to_end(&mut saved).with_context(cannot_keep)?;
        let mut state = self.parse(&saved);
        state.has_missed_step |= fs::remove_file(self.marker("missed")).is_ok();

        let outcome = change(&mut state)?;
        let changed = serde_json::to_vec(&state)?;
        if changed != saved {
            // The lock is on this very file, so it cannot be replaced by another.
            overwrite(&mut file, &changed).with_context(cannot_keep)?;
        }
        Ok(outcome)
    }

    fn parse(&self, saved: &[u8]) -> GuardState {
        if saved.is_empty() {
            return self.first_state();
        }
        serde_json::from_slice(saved).unwrap_or_else(|_| {
            let mut state = GuardState::new();
            state.has_missed_step = true;
            state
        })
    }

    /// A new session takes up the cycle of the latest one, as it does in an audit.
    fn first_state(&self) -> GuardState {
        if let Some(folder) = self.log.as_deref().and_then(Path::parent) {
            live_files(folder);
        }
        let mut others = self.state.parent().map(live_files).unwrap_or_default();
        others.retain(|(_, path)| *path != self.state && path.extension().is_some_and(|end| end == STATE_EXTENSION));
        let Some((age, path)) = others.into_iter().min() else { return GuardState::new() };
        let saved = fs::read(path).unwrap_or_default();
        let mut state = serde_json::from_slice(&saved).map_or_else(|_| GuardState::new(), GuardState::into_successor);
        if self.is_at_prompt || age > SUBAGENT_DELAY {
            state.cycle.end_session();
            state.cycle.forget_the_past();
        }
        state
    }

    /// Adds events to the session's log, if it has one. Call this only within [`Self::update`].
    pub fn log(&self, events: &[Event]) -> Result<()> {
        let Some(path) = &self.log else { return Ok(()) };
        let mut lines = String::new();
        for event in events {
            // Only by its call's id can an event be told from its twin in the transcript.
            if self.transcript == TranscriptQuality::Unusable || event.call.is_some() {
                lines += &neutral::event_line(event)?;
            }
        }
        if lines.is_empty() {
            return Ok(());
        }
        let mut file = open_with_folder(path, File::options().append(true))?;
        if file.metadata()?.len() == 0 {
            lines.insert_str(0, &neutral::header_line(&self.session)?);
        }
        Ok(file.write_all(lines.as_bytes())?)
    }

    /// The log that holds what the session's transcript may not have yet.
    pub fn log_ahead_of_transcript(&self) -> Option<PathBuf> {
        if self.transcript == TranscriptQuality::Lagging { self.log.clone() } else { None }
    }

    /// Leaves word for the next step that this one was not seen.
    pub fn note_missed_step(&self) {
        // Where this fails, so does every step, and none is judged.
        let _ = open_with_folder(&self.marker("missed"), File::options().write(true));
    }

    /// Notes that the user is told something. Returns false if they were before, or if that cannot be noted.
    pub fn is_first_telling(&self, what: &str) -> bool {
        let marker = self.marker(&format!("told-{}", text::digest([what])));
        open_with_folder(&marker, File::options().write(true).create_new(true)).is_ok()
    }

    fn marker(&self, name: &str) -> PathBuf {
        self.state.with_extension(name)
    }
}

fn open_with_folder(path: &Path, options: &mut fs::OpenOptions) -> std::io::Result<File> {
    options.create(true).open(path).or_else(|error| {
        fs::create_dir_all(path.parent().ok_or(error)?)?;
        options.open(path)
    })
}

fn lock(file: &File) -> Result<()> {
    let start = Instant::now();
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(()),
            Err(TryLockError::Error(error)) => return Err(error).context("cannot lock the guard's state"),
            Err(TryLockError::WouldBlock) if start.elapsed() > LONGEST_WAIT => {
                return Err(refuse("another call holds the guard's state", "end the `tdd-audit guard` that hangs"));
            }
            Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(1)),
        }
    }
}

fn overwrite(file: &mut File, content: &[u8]) -> std::io::Result<()> {
    file.rewind()?;
    file.write_all(content)?;
    file.set_len(content.len() as u64)
}

/// Deletes the files of a folder that have outlived their use, and lists the others with their ages.
fn live_files(folder: &Path) -> Vec<(Duration, PathBuf)> {
    let now = SystemTime::now();
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let Ok(modified) = entry.metadata().and_then(|metadata| metadata.modified()) else { continue };
        let age = now.duration_since(modified).unwrap_or_default();
        if age < LIFETIME {
            files.push((age, entry.path()));
        } else {
            // Another guard may have come first.
            let _ = fs::remove_file(entry.path());
        }
    }
    files
}
