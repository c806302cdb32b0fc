//! The branches that work is merged into.

use itertools::Itertools;

use super::{CommitId, Repository};
use crate::error::Result;
use crate::host::Host;
use crate::policy::Globs;

const REMOTES: &str = "refs/remotes/";
const HEADS: &str = "refs/heads/";

#[derive(Clone, Debug)]
pub(super) struct Base {
    pub remote: Option<String>,
    pub branch: String,
    pub tip: CommitId,
}

impl Base {
    pub fn name(&self) -> String {
        self.remote.iter().chain([&self.branch]).join("/")
    }
}

impl Repository {
    /// The remotes' default branches come first.
    pub(super) fn bases(&self, host: &Host, extra: &Globs) -> Result<Vec<Base>> {
        let (tracking, local) = (self.refs(REMOTES)?, self.refs(HEADS)?);
        let tracking = tracking.iter().filter_map(|name| name.strip_prefix(REMOTES)?.split_once('/')).collect_vec();
        let local = local.iter().filter_map(|name| name.strip_prefix(HEADS)).collect_vec();
        let usual = || host.default_branch.as_deref().into_iter().chain(["main", "master"]);

        let mut names = Vec::new();
        for remote in tracking.iter().map(|&(remote, _)| remote).dedup() {
            let guess = || usual().find(|&branch| tracking.contains(&(remote, branch))).map(Into::into);
            names.extend(self.remote_head(remote).or_else(guess).map(|branch| (Some(remote), branch)));
        }
        let mut defaults = names.iter().map(|(_, branch)| branch.clone()).unique().collect_vec();
        if defaults.is_empty() {
            defaults.extend(usual().find(|branch| local.contains(branch)).map(Into::into));
        }
        names.extend(defaults.into_iter().map(|branch| (None, branch)));
        let all = tracking.iter().map(|&(remote, branch)| (Some(remote), branch));
        let all = all.chain(local.iter().map(|&branch| (None, branch)));
        names.extend(all.filter(|(_, branch)| extra.is_match(branch)).map(|(remote, branch)| (remote, branch.into())));

        let resolve = |(remote, branch): (Option<&str>, String)| {
            let folder = remote.map_or(HEADS.into(), |remote| format!("{REMOTES}{remote}/"));
            Some(Base { tip: self.find(&(folder + &branch))?, remote: remote.map(Into::into), branch })
        };
        Ok(names.into_iter().unique().filter_map(resolve).collect())
    }

    fn remote_head(&self, remote: &str) -> Option<String> {
        let folder = format!("{REMOTES}{remote}/");
        let target = self.objects.with(|reader| {
            let head = reader.git.find_reference(&format!("{folder}HEAD")).ok()?;
            Some(head.follow()?.ok()?.name().as_bstr().to_string())
        })?;
        target.strip_prefix(&folder).map(Into::into)
    }
}
