//! From the paths of the machine where a session ran, Unix or Windows, to the repository's.

use std::cmp::Reverse;

use typed_path::Utf8UnixPath;

use crate::model::path::RepoPath;
use crate::policy::Policy;

/// Stands for the root where a session does not say where the repository was.
const ASSUMED_ROOT: &str = "/repository";

/// The folders that are the repository.
pub struct Roots<'a> {
    /// The deepest first, since a work tree may lie inside another.
    roots: Vec<String>,
    work_tree_folders: &'a [String],
}

impl<'a> Roots<'a> {
    pub fn new(policy: &'a Policy, folders: &[String]) -> Self {
        let mut roots = Self { roots: Vec::new(), work_tree_folders: &policy.sessions.work_tree_folders };
        for folder in folders {
            roots.add(join("", folder));
        }
        if folders.is_empty() {
            roots.add(String::new());
        }
        if roots.top() == ASSUMED_ROOT {
            roots.add(ASSUMED_ROOT.into());
        }
        roots
    }

    /// An absolute path to the repository's root.
    pub(super) fn top(&self) -> &str {
        self.roots.iter().rfind(|root| root.starts_with('/')).map_or(ASSUMED_ROOT, String::as_str)
    }

    pub(super) fn add(&mut self, folder: String) {
        if !self.roots.contains(&folder) {
            self.roots.push(folder);
            self.roots.sort_by_key(|root| Reverse(root.len()));
        }
    }

    /// The repository's name for a path that was given in a working folder, if it lies inside. The root's is empty.
    pub fn locate(&self, folder: &str, path: &str) -> Option<RepoPath> {
        self.inside(&join(&join("", folder), path)).map(RepoPath::from)
    }

    /// Whether the repository lies somewhere below a folder.
    pub fn lie_below(&self, folder: &str) -> bool {
        let folder = join("", folder);
        folder.starts_with('/')
            && self.roots.iter().any(|root| below(root, &folder).is_some_and(|rest| !rest.is_empty()))
    }

    /// The part of a joined path that is below the root.
    pub(super) fn inside<'p>(&self, path: &'p str) -> Option<&'p str> {
        let spellings = [Some(path), as_windows_drive(path)];
        let rest =
            spellings.into_iter().flatten().find_map(|path| self.roots.iter().find_map(|root| below(path, root)))?;
        let in_work_tree = self.work_tree_folders.iter().find_map(|folder| below(rest, folder));
        let rest = in_work_tree.map_or(rest, |named| named.split_once('/').map_or("", |(_, rest)| rest));
        if below(rest, ".git").is_some() { None } else { Some(rest) }
    }
}

/// Joins a path to a folder, in one spelling for every machine: forward slashes, no dots, and `C:\` as Git Bash's `/c/`.
pub fn join(folder: &str, path: &str) -> String {
    let path = path.trim_start_matches(r"\\?\").replace('\\', "/");
    let path = in_wsl_share(&path).map(String::from).unwrap_or(path);
    let path = match path.as_bytes() {
        [drive, b':', ..] if drive.is_ascii_alphabetic() => format!("/{}/{}", path[..1].to_lowercase(), &path[2..]),
        [b'~', ..] => format!("/{path}"),
        _ => path,
    };
    let joined = Utf8UnixPath::new(folder).join(path).normalize().into_string();
    // On macOS, /tmp and /var are links into /private.
    match joined.strip_prefix("/private/") {
        Some(rest) => format!("/{rest}"),
        None => joined,
    }
}

/// WSL's `/mnt/c/shop`, as `join` spells `C:\shop`.
fn as_windows_drive(path: &str) -> Option<&str> {
    let rest = path.strip_prefix("/mnt")?;
    if matches!(rest.as_bytes(), [b'/', _, b'/', ..]) { Some(rest) } else { None }
}

/// The Linux path that Windows calls `//wsl.localhost/Ubuntu/home/dev`.
fn in_wsl_share(path: &str) -> Option<&str> {
    let rest = path.strip_prefix("//wsl.localhost/").or_else(|| path.strip_prefix("//wsl$/"))?;
    Some(&rest[rest.find('/')?..])
}

/// The part of a path below a root. Letter case is ignored, as on Windows and macOS. The empty root holds the
/// relative paths.
fn below<'p>(path: &'p str, root: &str) -> Option<&'p str> {
    if root.is_empty() {
        return if path.starts_with('/') { None } else { Some(path) };
    }
    let root = root.trim_end_matches('/');
    let (_, rest) = path.split_at_checked(root.len()).filter(|(start, _)| start.eq_ignore_ascii_case(root))?;
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}
