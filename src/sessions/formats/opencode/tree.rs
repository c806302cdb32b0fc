//! The `storage` folder of versions before 1.2: a file for each session, message and part.

use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use rayon::prelude::*;

use super::Reader;
use super::model::{Info, Message, timestamp};
use crate::sessions::log::Log;
use crate::sessions::scribe::Reading;
use crate::sessions::source::{modified, shown};
use crate::text;

pub fn is_storage(folder: &Path) -> bool {
    ["session", "message"].iter().all(|name| folder.join(name).is_dir())
}

pub fn read(storage: &Path, reading: Reading) -> Vec<Log> {
    let projects = list(&storage.join("session"));
    let files = projects.flat_map(|project| json_files(&project)).collect_vec();
    let recent = files.par_iter().filter(|file| reading.is_recent(modified(file)));
    recent.filter_map(|file| read_session(storage, file, reading)).collect()
}

fn read_session(storage: &Path, file: &Path, reading: Reading) -> Option<Log> {
    let name = shown(file).into();
    let Ok(info) = serde_json::from_str::<Info>(&content(file)) else {
        let mut reader = Reader::new(&Info::default(), &name, reading);
        reader.scribe.skip(None);
        return Some(reader.finish());
    };
    if !reading.wants(&info.directory, timestamp(info.time.updated)) {
        return None;
    }
    let mut reader = Reader::new(&info, &name, reading);
    // Files are found by name, never by an id that they hold.
    let files = json_files(&storage.join("message").join(file.file_stem()?));
    let texts = files.iter().map(|file| content(file)).collect_vec();
    let mut messages = Vec::new();
    for (file, text) in files.iter().zip(&texts) {
        match serde_json::from_str::<Message>(text) {
            Ok(message) => messages.push((file, message)),
            Err(_) => reader.scribe.skip(None),
        }
    }
    messages.sort_by_key(|(_, message)| timestamp(message.time.created));
    for (file, message) in messages {
        reader.message(&message, None);
        for part in json_files(&storage.join("part").join(file.file_stem()?)) {
            reader.scribe.here.file = shown(&part).into();
            reader.part(&content(&part), None);
        }
    }
    Some(reader.finish())
}

fn list(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).sorted()
}

fn json_files(folder: &Path) -> Vec<PathBuf> {
    list(folder).filter(|path| path.extension().is_some_and(|extension| extension == "json")).collect()
}

/// Empty if it cannot be read, which is then listed like any broken record.
fn content(file: &Path) -> String {
    text::decode(&fs::read(file).unwrap_or_default()).into()
}
