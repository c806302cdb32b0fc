//! Policy files in subfolders. They are not read, and a team that wrote one must hear of that.

use std::collections::BTreeSet;
use std::path::Path;

use crate::model::error::Result;
use crate::model::folders::folders_around;
use crate::policy;
use crate::read::code::CommitFiles;
use crate::read::input::AuditInput;

/// A notice for each such file above a changed file, or above the folder where the command runs.
pub fn notices(input: AuditInput) -> Result<Vec<String>> {
    let head = CommitFiles::new(input.repo, input.history.head());
    let changed = input.history.changes.iter().flat_map(|change| folders_around(&change.path));
    let mut found = BTreeSet::new();
    for folder in changed.collect::<BTreeSet<_>>().into_iter().filter(|folder| !folder.is_empty()) {
        let path = format!("{folder}/{}", policy::FILE);
        // A sample project among a test's data may well have a policy.
        if head.file(&path)?.is_some() && !input.policy.paths.is_test_or_vendored(folder) {
            found.insert(path);
        }
    }
    if let Some(root) = input.repo.work_tree() {
        found.extend(above_current_folder(root));
        let named = input.request.config.as_ref().and_then(|path| dunce::canonicalize(path).ok());
        found.retain(|path| Some(root.join(path)) != named);
    }
    Ok(found.iter().map(|path| notice(path)).collect())
}

fn above_current_folder(root: &Path) -> Vec<String> {
    let here = dunce::canonicalize(".").unwrap_or_default();
    let Ok(below_root) = here.strip_prefix(root) else {
        return Vec::new();
    };
    let folders = below_root.ancestors().filter(|folder| !folder.as_os_str().is_empty());
    let files = folders.map(|folder| folder.join(policy::FILE)).filter(|file| root.join(file).exists());
    files.map(|file| file.to_string_lossy().replace('\\', "/")).collect()
}

fn notice(path: &str) -> String {
    let folder = path.trim_end_matches(policy::FILE);
    format!(
        "{path} is not read. Move its levels to the root's {}, under [[override]] with paths = [\"{folder}**\"].",
        policy::FILE
    )
}
