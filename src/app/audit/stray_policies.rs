//! Policy files in subfolders. They are not read, and a team that wrote one must hear of that.

use std::collections::BTreeSet;
use std::path::Path;

use rustc_hash::FxHashSet;

use crate::model::error::Result;
use crate::model::folders::folders_around;
use crate::policy;
use crate::read::input::AuditInput;

/// A notice for each such file above a changed file, or above the folder where the command runs.
pub fn notices(input: AuditInput) -> Result<Vec<String>> {
    let changed: FxHashSet<_> = input.history.changes.iter().flat_map(|change| folders_around(&change.path)).collect();
    let mut found = BTreeSet::new();
    for path in
        input.repo.files_named(input.history.head(), |name| name == policy::FILE, |folder| changed.contains(folder))?
    {
        // A sample project among a test's data may well have a policy.
        if !path.folder().is_empty() && !input.policy.paths.is_test_or_vendored(path.folder()) {
            found.insert(path.to_string());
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
