//! Where the policy's files are read from.

use std::path::Path;

use crate::git::Repository;
use crate::model::error::{Result, cause, refuse};
use crate::model::ids::CommitId;
use crate::policy::skill_rules::{self, SkillRules};
use crate::policy::{FILE, Policy};
use crate::system::files;
use crate::text;

#[derive(Clone, Copy)]
pub enum PolicyOrigin<'a> {
    /// The repository, and the root of its work tree.
    WorkTree(&'a Repository, &'a Path),
    Commit(&'a Repository, CommitId),
}

/// One of the policy's files, as its origin has it.
enum PolicyFile {
    Absent,
    Link,
    Bytes(Vec<u8>),
}

impl PolicyOrigin<'_> {
    /// Reads one of the policy's files. This fails only if git or the disk does.
    fn read(self, path: &str) -> Result<PolicyFile> {
        match self {
            Self::WorkTree(repo, root) => match files::read_if_present(&root.join(path))? {
                Some(bytes) => Ok(PolicyFile::Bytes(bytes)),
                None => read_if_left_out(repo, path),
            },
            Self::Commit(repo, commit) => match repo.read(commit, path)? {
                Some(bytes) => Ok(PolicyFile::Bytes(bytes)),
                None if repo.is_link(commit, path)? => Ok(PolicyFile::Link),
                None => Ok(PolicyFile::Absent),
            },
        }
    }
}

/// Reads a file from HEAD if a sparse checkout leaves it out, since it still applies.
fn read_if_left_out(repo: &Repository, path: &str) -> Result<PolicyFile> {
    let Some(head) = repo.find("HEAD") else {
        return Ok(PolicyFile::Absent);
    };
    // The index can be large, so it is read only for a file that HEAD has.
    let is_committed = repo.file(head, path)?.is_some() || repo.is_link(head, path)?;
    if is_committed && repo.leaves_out(path)? {
        PolicyOrigin::Commit(repo, head).read(path)
    } else {
        Ok(PolicyFile::Absent)
    }
}

impl PolicyFile {
    /// The file's text, which is empty if the file is absent.
    fn text(self, path: &str) -> Result<String> {
        match self {
            Self::Absent => Ok(String::new()),
            // A change to the link's target would pass for any other file's.
            Self::Link => Err(refuse(format!("{path} is a symbolic link"), "commit the file itself in its place")),
            Self::Bytes(bytes) => Ok(text::decode(&bytes).into_owned()),
        }
    }

    fn into_policy(self) -> Result<Policy> {
        Policy::parse(FILE, &self.text(FILE)?)
    }

    fn into_skill_rules(self) -> Result<SkillRules> {
        SkillRules::parse(&self.text(skill_rules::FILE)?)
    }
}

/// Loads the policy. `config` stands in for the repository's own policy file.
pub fn load(origin: Option<PolicyOrigin>, config: Option<&Path>) -> Result<Policy> {
    let mut policy = match (config, origin) {
        (Some(path), _) => named(path)?,
        (None, Some(origin)) => origin.read(FILE)?.into_policy()?,
        (None, None) => Policy::defaults()?,
    };
    if let Some(origin) = origin {
        policy.skill_rules = origin.read(skill_rules::FILE)?.into_skill_rules()?;
    }
    Ok(policy)
}

/// The policy of a change's base. An invalid file gives way to the defaults, with a notice: refusing
/// it would keep its repair from ever being merged.
pub fn load_from_base(base: PolicyOrigin, config: Option<&Path>, notices: &mut Vec<String>) -> Result<Policy> {
    let mut policy = match config {
        Some(path) => named(path)?,
        None => base.read(FILE)?.into_policy().or_else(|error| {
            notices.push(format!("The base's policy is invalid, so the defaults apply ({}).", cause(&error)));
            Policy::defaults()
        })?,
    };
    match base.read(skill_rules::FILE)?.into_skill_rules() {
        Ok(rules) => policy.skill_rules = rules,
        Err(error) => {
            notices.push(format!("The base's skill rules are invalid, so they do not apply ({}).", cause(&error)));
        }
    }
    Ok(policy)
}

/// The policy for a command that needs no repository: that of `repo` if there is one, or else the defaults.
pub fn nearby(repo: Option<&Repository>, config: Option<&Path>) -> Result<Policy> {
    let Some(repo) = repo else {
        return load(None, config);
    };
    let head = repo.find("HEAD");
    let origin = match repo.work_tree() {
        Some(root) => Some(PolicyOrigin::WorkTree(repo, root)),
        None => head.map(|head| PolicyOrigin::Commit(repo, head)),
    };
    let policy = load(origin, config)?;
    learn_layout(&policy, repo, Vec::from_iter(head));
    Ok(policy)
}

fn named(path: &Path) -> Result<Policy> {
    let Some(bytes) = files::read_if_present(path)? else {
        return Err(refuse(format!("there is no policy at {}", path.display()), "check the path after --config"));
    };
    Policy::parse(&path.display().to_string(), &text::decode(&bytes))
}

/// Lets the roles of paths depend on what some commits hold. Give the newest first.
pub fn learn_layout(policy: &Policy, repo: &Repository, commits: Vec<CommitId>) {
    let repo = repo.clone();
    policy.paths.learn_layout(Box::new(move |folder| file_names(&repo, &commits, folder)));
}

/// The names of the files in a folder, as the first commit that has any there has them.
fn file_names(repo: &Repository, commits: &[CommitId], folder: &str) -> Result<Vec<String>> {
    for &commit in commits {
        let names = repo.file_names(commit, folder)?;
        if !names.is_empty() {
            return Ok(names);
        }
    }
    Ok(Vec::new())
}
