//! Which evidence an audit reads: what is named, what the range commits, what the local store holds
//! of the range's work, and what records keep. A task met twice is taken from the first of these.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use arcstr::ArcStr;
use itertools::Itertools;
use walkdir::WalkDir;

use super::folder::{EvidenceOrigin, EvidenceReader, STATE_FILE, TASKS_FOLDER};
use super::timeline::SessionTimeline;
use super::{Evidence, EvidenceGroup};
use crate::activity::Roots;
use crate::agents;
use crate::model::error::{Context, Result, refuse};
use crate::model::evidence::EvidenceTask;
use crate::model::session::{Session, Sessions};
use crate::read::code::CommitFiles;
use crate::read::input::AuditInput;

/// Where evidence is kept, below the folder of an agent's plugins.
const STORE: &str = "ultrawork/sessions";

pub fn read(input: AuditInput, sessions: &Sessions) -> Result<Evidence> {
    let head = CommitFiles::new(input.repo, input.history.head());
    let mut transcripts = HashMap::new();
    for session in &sessions.all {
        for id in session.aliases.iter().chain([&session.id]) {
            transcripts.entry(&**id).or_insert(session);
        }
    }
    let reader = |origin| EvidenceReader { input, head: &head, transcripts: &transcripts, origin };
    let mut groups = Vec::new();
    for path in &input.request.evidence {
        groups.extend(groups_of(&reader(EvidenceOrigin::Named), named_files(path)?)?);
    }
    groups.extend(groups_of(&reader(EvidenceOrigin::Committed), committed_files(input, &head))?);
    if input.discovers() {
        groups.extend(discovered(&reader(EvidenceOrigin::Discovered))?);
    }
    groups.extend(sessions.judged().filter_map(recorded));
    Ok(Evidence::new(merged(groups)))
}

/// Sorts task files and `session.json` files by the session folder that holds them.
fn groups_of(reader: &EvidenceReader, files: Vec<PathBuf>) -> Result<Vec<EvidenceGroup>> {
    let mut folders: BTreeMap<Option<PathBuf>, Vec<PathBuf>> = BTreeMap::new();
    for file in files {
        if file.ends_with(STATE_FILE) {
            folders.entry(file.parent().map(Into::into)).or_default();
        } else {
            folders.entry(session_folder(&file).map(Into::into)).or_default().push(file);
        }
    }
    folders.iter().map(|(folder, tasks)| reader.group(folder.as_deref(), tasks)).collect()
}

fn session_folder(task: &Path) -> Option<&Path> {
    task.parent().filter(|folder| folder.ends_with(TASKS_FOLDER))?.parent()
}

fn is_json(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
}

/// Whether a file is evidence. A session folder has other JSON files beside its state and its tasks.
fn is_evidence(file: &Path, is_session: impl Fn(&Path) -> bool) -> bool {
    is_json(file)
        && (file.ends_with(STATE_FILE) || session_folder(file).is_some() || !file.ancestors().skip(1).any(is_session))
}

fn named_files(path: &Path) -> Result<Vec<PathBuf>> {
    let cannot_read = || format!("cannot read the evidence in {}", path.display());
    let folder = match path.parent() {
        Some(folder) if path.ends_with(STATE_FILE) => Path::new(".").join(folder),
        _ => path.to_owned(),
    };
    if fs::metadata(path).with_context(cannot_read)?.is_file() && folder == path {
        return Ok(vec![folder]);
    }
    let entries: Vec<_> =
        WalkDir::new(&folder).sort_by_file_name().into_iter().try_collect().with_context(cannot_read)?;
    let mut files = entries.into_iter().map(walkdir::DirEntry::into_path).filter(|path| path.is_file()).collect_vec();
    let sessions: HashSet<PathBuf> =
        files.iter().filter(|file| file.ends_with(STATE_FILE)).filter_map(|file| Some(file.parent()?.into())).collect();
    files.retain(|file| is_evidence(file, |folder| sessions.contains(folder)));
    if files.is_empty() {
        let cause = format!("{} holds no evidence", path.display());
        return Err(refuse(cause, "name a task file, a session folder, or a folder that holds some"));
    }
    Ok(files)
}

fn committed_files(AuditInput { policy, history, .. }: AuditInput, head: &CommitFiles) -> Vec<PathBuf> {
    let options = &policy.evidence;
    let is_session = |folder: &Path| {
        let state = format!("{}/{STATE_FILE}", folder.display());
        matches!(head.file(&state), Ok(Some(_)))
    };
    let present = history.changes.iter().filter(|change| change.after.is_some()).map(|change| &*change.path);
    let matched = present.filter(|path| is_json(Path::new(path)) && options.holds(path));
    matched.map(PathBuf::from).filter(|file| is_evidence(file, is_session)).collect()
}

fn discovered(reader: &EvidenceReader) -> Result<Vec<EvidenceGroup>> {
    let mut groups = Vec::new();
    for folder in agents::plugin_folders().into_iter().flat_map(|home| children(&home.join(STORE))) {
        let transcript = folder.file_name().and_then(|id| reader.transcript(id.to_str()?));
        let is_wanted = match transcript {
            Some(session) => session.events.iter().any(|event| event.in_range),
            None => ran_here(&folder, reader),
        };
        if !is_wanted {
            continue;
        }
        let tasks = children(&folder.join(TASKS_FOLDER)).into_iter().filter(|file| is_json(file)).collect_vec();
        let mut group = reader.group(Some(&folder), &tasks)?;
        let timeline = transcript.map(SessionTimeline::new);
        group.facts.tasks.retain(|task| match &timeline {
            Some(timeline) => timeline.was_done_in_range(task),
            None => is_committed_in_range(task, reader.input),
        });
        if transcript.is_some() || !group.facts.tasks.is_empty() {
            groups.push(group);
        }
    }
    Ok(groups)
}

/// The entries of a folder, in order. A folder that is absent has none.
fn children(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).sorted().collect()
}

/// Whether a session of the store ran in this repository. No gap is reported, since most ran in another.
fn ran_here(folder: &Path, reader: &EvidenceReader) -> bool {
    let input = reader.input;
    if input.history.changes.is_empty() {
        return false;
    }
    let Some(root) = input.repo.work_tree() else { return false };
    let quiet = EvidenceReader { origin: EvidenceOrigin::Named, ..*reader };
    let roots = Roots::new(input.policy, &[root.display().to_string()]);
    let folders = quiet.state(folder).ok().flatten().map(|state| state.folders()).unwrap_or_default();
    folders.iter().any(|folder| roots.locate("", folder).is_some())
}

/// Whether a task with no transcript belongs to the range.
///
/// It does if the range changes every file that it names, and it began no earlier than the base was made.
fn is_committed_in_range(task: &EvidenceTask, AuditInput { history, repo, .. }: AuditInput) -> bool {
    let base_time = history.base.and_then(|base| repo.commit(base).ok()).map(|base| base.commit_time);
    let is_recent = task.since.is_some_and(|since| base_time.is_none_or(|base| base <= since));
    let mut files = task.tests.iter().chain(&task.implementation).peekable();
    is_recent && files.peek().is_some() && files.all(|path| history.change(path).is_some())
}

fn recorded(session: &Session) -> Option<EvidenceGroup> {
    let mut facts = session.evidence.clone()?;
    let record = &session.events.first()?.source.file;
    let timeline = SessionTimeline::new(session);
    facts.tasks.retain(|task| timeline.was_done_in_range(task));
    for task in &mut facts.tasks {
        task.file = record.clone();
    }
    Some(EvidenceGroup { session: Some(session.id.clone()), facts })
}

/// One group for each session, and each task once.
fn merged(groups: Vec<EvidenceGroup>) -> Vec<EvidenceGroup> {
    let mut merged: Vec<EvidenceGroup> = Vec::new();
    let mut positions: HashMap<ArcStr, usize> = HashMap::new();
    let mut seen = HashSet::new();
    for EvidenceGroup { session, mut facts } in groups {
        facts.tasks.retain(|task| seen.insert((session.clone(), task.id.clone(), task.key.clone())));
        let Some(&position) = session.as_ref().and_then(|id| positions.get(id)) else {
            positions.extend(session.clone().map(|id| (id, merged.len())));
            merged.push(EvidenceGroup { session, facts });
            continue;
        };
        let known = &mut merged[position].facts;
        known.complete |= facts.complete;
        known.tasks.extend(facts.tasks);
        known.log = known.log.take().or(facts.log);
        known.other_work.extend(facts.other_work);
    }
    for group in &mut merged {
        group.facts.other_work = group.facts.other_work.iter().copied().unique().collect();
    }
    merged
}
