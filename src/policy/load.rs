//! Where the policy's files are read from.

use std::path::Path;

use super::{FILE, Policy, skill_rules};
use crate::error::{Result, refuse};
use crate::history::{CommitId, Repository};
use crate::{files, text};

#[derive(Clone, Copy)]
pub enum Origin<'a> {
    WorkTree(&'a Path),
    Commit(&'a Repository, CommitId),
}

impl Origin<'_> {
    fn text(self, path: &str) -> Result<Option<String>> {
        let bytes = match self {
            Self::WorkTree(root) => files::read_if_present(&root.join(path))?,
            Self::Commit(repo, commit) => match repo.read(commit, path)? {
                // A change to the link's target would pass for any other file's.
                None if repo.is_link(commit, path)? => {
                    return Err(refuse(format!("{path} is a symbolic link"), "commit the file itself in its place"));
                }
                bytes => bytes,
            },
        };
        Ok(bytes.map(|bytes| text::decode(&bytes).into_owned()))
    }
}

impl Policy {
    /// `config` stands in for the repository's own policy file.
    pub fn load(origin: Option<Origin>, config: Option<&Path>) -> Result<Self> {
        let read = |path| origin.map_or(Ok(None), |origin| origin.text(path));
        let mut policy = match config {
            Some(path) => {
                let absent =
                    || refuse(format!("there is no policy at {}", path.display()), "check the path after --config");
                let bytes = files::read_if_present(path)?.ok_or_else(absent)?;
                Self::parse(&path.display().to_string(), &text::decode(&bytes))?
            }
            None => Self::parse(FILE, &read(FILE)?.unwrap_or_default())?,
        };
        if let Some(text) = read(skill_rules::FILE)? {
            policy.skill_rules = skill_rules::SkillRules::parse(&text)?;
        }
        Ok(policy)
    }

    /// For commands that need no repository: the policy of the one around us, if there is one.
    pub fn nearby(repo: Option<&Repository>, config: Option<&Path>) -> Result<Self> {
        let committed = || repo.and_then(|repo| Some(Origin::Commit(repo, repo.find("HEAD")?)));
        Self::load(repo.and_then(Repository::work_tree).map(Origin::WorkTree).or_else(committed), config)
    }
}
