//! The agents' data folders. Most of what they hold is passed over unopened.

use std::fs::{self, DirEntry, File};
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use itertools::Itertools;
use jiff::Timestamp;
use memchr::memmem;
use rayon::prelude::*;

use super::named;
use crate::host;
use crate::input::Gaps;
use crate::sessions::batch;
use crate::sessions::formats::opencode;
use crate::sessions::json::Lazy;
use crate::sessions::log::Log;
use crate::sessions::merge::merge;
use crate::sessions::scribe::Reading;
use crate::sessions::source::{Content, Source};

/// Claude Code cuts the name of a project's folder here, and adds a hash.
const SLUG_LENGTH: usize = 200;
/// How much of a file's start or end is looked at: a little, and then more.
const GLANCES: [u64; 2] = [1 << 10, 64 << 10];

pub fn read(reading: Reading, gaps: &Gaps) -> Vec<Log> {
    let (claude, codex) = rayon::join(|| claude(reading), || codex(reading));
    let files = claude.into_iter().chain(codex).chain(opencode()).sorted();
    let mut sources = Vec::new();
    for file in files {
        match named::sources(&file) {
            Ok(found) => sources.extend(found),
            Err(trouble) => gaps.add(Source::on_disk(file).name, trouble),
        }
    }
    let mut logs = merge(batch::readable(&sources, batch::read(&sources, reading), gaps));
    logs.retain(|log| log.folder.as_ref().map_or(log.is_damaged, |folder| ran_here(folder, reading)));
    logs
}

/// A clone or a submodule inside the work tree is another repository.
fn ran_here(folder: &str, reading: Reading) -> bool {
    let is_root = |folder: &Path| reading.roots.iter().any(|root| folder == Path::new(root));
    let nearest = Path::new(folder).ancestors().find(|folder| is_root(folder) || folder.join(".git").exists());
    reading.is_here(folder) && nearest.is_none_or(is_root)
}

fn store(variable: &str, usual: &str) -> Option<PathBuf> {
    host::variable(variable).map(Into::into).or_else(|| Some(std::env::home_dir()?.join(usual)))
}

fn claude(reading: Reading) -> Vec<PathBuf> {
    let Some(store) = store("CLAUDE_CONFIG_DIR", ".claude") else { return Vec::new() };
    let slugs = reading.roots.iter().map(|root| slug(root)).collect_vec();
    let may_be_here = |project: &DirEntry| {
        let name = project.file_name().to_string_lossy().to_ascii_lowercase();
        slugs.iter().filter_map(|slug| name.strip_prefix(slug)).any(|rest| rest.is_empty() || rest.starts_with('-'))
    };
    let projects = entries(&store.join("projects")).filter(may_be_here);
    wanted(projects.flat_map(|project| entries(&project.path())).collect(), reading)
}

fn slug(folder: &str) -> String {
    let letter = |unit| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).unwrap_or(b'-');
    folder.encode_utf16().take(SLUG_LENGTH).map(|unit| char::from(letter(unit).to_ascii_lowercase())).collect()
}

/// A folder's date is only when its sessions began, and any of them may have been resumed since.
fn codex(reading: Reading) -> Vec<PathBuf> {
    fn below(folder: &Path, reading: Reading) -> Vec<PathBuf> {
        let (folders, files): (Vec<_>, _) =
            entries(folder).partition(|it| it.file_type().is_ok_and(|kind| kind.is_dir()));
        let deeper = folders.iter().map(DirEntry::path).collect_vec();
        let mut found: Vec<_> = deeper.par_iter().flat_map_iter(|folder| below(folder, reading)).collect();
        found.extend(wanted(files, reading));
        found
    }
    let Some(store) = store("CODEX_HOME", ".codex") else { return Vec::new() };
    ["sessions", "archived_sessions"].iter().flat_map(|name| below(&store.join(name), reading)).collect()
}

/// Its readers pass over other projects' sessions themselves.
fn opencode() -> Vec<PathBuf> {
    let Some(store) = store("XDG_DATA_HOME", ".local/share") else { return Vec::new() };
    // A release channel has a database of its own, such as `opencode-beta.db`.
    let is_database = |name: &str| name.starts_with("opencode") && name.ends_with(".db");
    let is_wanted = |entry: &DirEntry| match entry.file_name().to_str() {
        Some("storage") => opencode::is_storage(&entry.path()),
        name => name.is_some_and(is_database),
    };
    entries(&store.join("opencode")).filter(is_wanted).map(|entry| entry.path()).collect()
}

fn entries(folder: &Path) -> impl Iterator<Item = DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

/// By the file's time, then its first working folder, then its last timestamp. In doubt, it is read.
fn wanted(files: Vec<DirEntry>, reading: Reading) -> Vec<PathBuf> {
    let check = |entry: DirEntry| {
        let about = named::looks_like_transcript(entry.file_name().to_str()?).then(|| entry.metadata().ok())??;
        let modified = about.modified().ok().and_then(|time| time.try_into().ok());
        let path = (about.len() > 0 && reading.is_recent(modified)).then(|| entry.path())?;
        let is_wanted = first_folder(&path).is_none_or(|folder| reading.is_here(&folder))
            && reading.is_recent(last_time(&path, about.len()));
        is_wanted.then_some(path)
    };
    files.into_par_iter().with_min_len(32).filter_map(check).collect()
}

fn first_folder(path: &Path) -> Option<String> {
    let folder = |start: &[u8]| Some(values(start, b"\"cwd\":").next()?.text()?.into());
    if path.extension()? != "zst" {
        return GLANCES.into_iter().find_map(|length| folder(&part(path, 0, length)?));
    }
    match Source::on_disk(path.into()).open().ok()? {
        Content::Text(mut stream) => folder(stream.ahead().ok()?),
        Content::Database(_) => None,
    }
}

/// A copied or restored file has a time that is later than its session's.
fn last_time(path: &Path, size: u64) -> Option<Timestamp> {
    let latest = |end: &[u8]| values(end, b"\"timestamp\":").filter_map(Lazy::time).max();
    GLANCES.into_iter().find_map(|length| latest(&part(path, size.saturating_sub(length), length)?))
}

fn part(path: &Path, start: u64, length: u64) -> Option<Vec<u8>> {
    let (mut file, mut bytes) = (File::open(path).ok()?, Vec::with_capacity(length as usize));
    file.seek(SeekFrom::Start(start)).ok()?;
    file.take(length).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}

/// What follows a key wherever it occurs. Inside a string its quotes would be escaped.
fn values<'a>(bytes: &'a [u8], key: &'a [u8]) -> impl Iterator<Item = Lazy<'a>> {
    let value = |at: usize| serde_json::Deserializer::from_slice(&bytes[at + key.len()..]).into_iter().next()?.ok();
    memmem::find_iter(bytes, key).filter_map(value)
}
