//! The files that Claude Code keeps beside a transcript.

use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::model::path::last_written_name;
use crate::system::files;
use crate::transcripts::json::utf8;

const SUBAGENTS_FOLDER: &str = "subagents";
const OUTPUTS_FOLDER: &str = "tool-results";
/// How many bytes are read from the end of a saved output, where a runner's summary is.
const SPILLED_TAIL: u64 = 4 << 20;

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SubagentMeta {
    pub agent_type: Option<String>,
    pub tool_use_id: Option<String>,
}

pub fn is_side_file(path: &str) -> bool {
    path.ends_with(".meta.json")
        || passes_through(path, OUTPUTS_FOLDER)
        || (passes_through(path, "workflows") && path.ends_with("journal.jsonl"))
}

fn passes_through(path: &str, folder: &str) -> bool {
    path.split(['/', '\\']).any(|name| name == folder)
}

pub fn subagent_folder(transcript: &Path) -> PathBuf {
    transcript.with_extension("").join(SUBAGENTS_FOLDER)
}

/// What the file beside a subagent's transcript says of that subagent.
pub fn subagent_meta(transcript: &Path) -> Option<SubagentMeta> {
    serde_json::from_slice(&fs::read(transcript.with_extension("meta.json")).ok()?).ok()
}

/// The output of which `preview` shows the start. Only the session's own folder is looked in,
/// whatever path the transcript gives.
pub fn spilled_output(transcript: &Path, preview: &str) -> Option<String> {
    let path = preview.split_once("saved to: ")?.1.lines().next()?;
    let name = Path::new(last_written_name(path)).file_name()?;
    let of_subagent = transcript.ancestors().find(|folder| folder.ends_with(SUBAGENTS_FOLDER)).and_then(Path::parent);
    let session = of_subagent.map_or_else(|| transcript.with_extension(""), Into::into);
    let bytes = files::read_tail(&session.join(OUTPUTS_FOLDER).join(name), SPILLED_TAIL).ok()?;
    Some(utf8(&bytes).into())
}
