//! Sessions that do not say in which folder they ran.
//!
//! Where a format never says, [`infer_folder`] works it out from the whole transcript. Where the folder is only missing
//! now and then, [`AssumedRoot`] stands in for it.

use std::path::Path;

use itertools::Itertools;
use typed_path::Utf8TypedPath;

use crate::transcripts::error::TranscriptError;
use crate::transcripts::log_builder::LogBuilder;
use crate::transcripts::options::ReadOptions;
use crate::transcripts::source::{TranscriptContent, TranscriptSource};
use crate::transcripts::tool_call::ToolAction;

/// Places the calls of a session that has named no folder, by taking it to have run at the repository's root.
pub(super) struct AssumedRoot<'a> {
    options: ReadOptions<'a>,
    is_gap_noted: bool,
}

impl<'a> AssumedRoot<'a> {
    pub fn new(options: ReadOptions<'a>) -> Self {
        Self { options, is_gap_noted: false }
    }

    /// Call this before an action begins. The log's own folder stays unknown, so a search does not claim the session.
    pub fn place(&mut self, action: &ToolAction, builder: &mut LogBuilder) {
        if builder.log.folder.is_some() {
            return;
        }
        if let Some(root) = self.options.roots.first() {
            builder.here.folder = root.as_str().into();
        }
        if let ToolAction::Write { path, .. } | ToolAction::McpWrite { path, .. } = action
            && Utf8TypedPath::derive(path).is_absolute()
            && !self.options.is_here(path)
            && !self.is_gap_noted
        {
            self.is_gap_noted = true;
            builder.note("it does not say in which folder it ran, so files that it names by full path were left out");
        }
    }
}

/// Enters the folder that was the repository where the session ran. That is this checkout, unless the session's
/// absolute paths lie elsewhere. `written_paths` gives the files that one line of the transcript writes.
pub(super) fn infer_folder(
    builder: &mut LogBuilder,
    source: &TranscriptSource,
    options: ReadOptions,
    written_paths: fn(&str) -> Option<Vec<String>>,
) -> Result<(), TranscriptError> {
    let mut paths = Vec::new();
    if let TranscriptContent::Text(mut stream) = source.open()? {
        while let Some(line) = stream.line()? {
            paths.extend(written_paths(&line.text).unwrap_or_default());
        }
    }
    paths.retain(|path| Utf8TypedPath::derive(path).is_absolute());
    let checkout = options.roots.first().map_or("", String::as_str);
    if paths.is_empty() || paths.iter().any(|path| options.is_here(path)) {
        builder.enter(checkout);
        return Ok(());
    }
    let folders = paths.iter().filter_map(|path| folder_before_known_file(path, options.roots));
    // The folder that explains the most paths wins, since a scratch file may share a name with one of the repository.
    let counts = folders.counts();
    match counts.into_iter().max_by_key(|&(folder, count)| (count, folder.len(), folder)) {
        Some((folder, _)) => builder.enter(folder),
        None => {
            builder.note("it does not say in which folder it ran, and none of the files that it wrote is here");
            builder.enter(checkout);
        }
    }
    Ok(())
}

/// The shortest start of a path after which the rest names a file of a checkout.
fn folder_before_known_file<'a>(path: &'a str, checkouts: &[String]) -> Option<&'a str> {
    for (index, _) in path.match_indices(['/', '\\']) {
        let rest = path[index + 1..].replace('\\', "/");
        let is_known = checkouts.iter().any(|checkout| Path::new(checkout).join(&rest).is_file());
        if index > 0 && Path::new(&rest).is_relative() && is_known {
            return Some(&path[..index]);
        }
    }
    None
}
