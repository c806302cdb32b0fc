//! Findings that a team has accepted.

mod review;

use std::collections::HashMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use self::review::PendingReview;
use crate::git::{History, Repository};
use crate::model::error::{Result, refuse};
use crate::model::finding::{Finding, Fingerprint, Waiver};
use crate::model::ids::{BlobId, CommitId};
use crate::model::path::RepoPath;
use crate::policy::WaiverMode;
use crate::system::files;
use crate::system::host::Host;
use crate::text;

pub const FOLDER: &str = ".tdd-audit/waivers";
pub const LABEL: &str = "tdd-audit-waive";

const ACCEPT: &str = "accept it as it is";

/// A stored waiver. The file's name decides what it waives, and its content is for the person who reviews it.
#[derive(Serialize, Deserialize)]
struct WaiverFile {
    rule: Option<String>,
    path: Option<String>,
    finding: Option<String>,
    reason: String,
}

fn path_of(fingerprint: &Fingerprint) -> String {
    format!("{FOLDER}/{fingerprint}.toml")
}

/// Stores a waiver in the work tree, and gives its path there.
pub fn store(root: &Path, fingerprint: &Fingerprint, finding: Option<&Finding>, reason: &str) -> Result<String> {
    let stored = WaiverFile {
        rule: finding.map(|finding| finding.rule.to_string()),
        // The location could be a transcript in a home folder; an anchor is in the repository.
        path: finding.and_then(|finding| Some(finding.anchor.clone()?.path)),
        finding: finding.map(|finding| finding.message.clone()),
        reason: reason.into(),
    };
    let path = path_of(fingerprint);
    files::write_atomically(&root.join(&path), toml::to_string(&stored)?.as_bytes())?;
    Ok(path)
}

pub struct Waivers<'a> {
    pub mode: WaiverMode,
    pub repo: &'a Repository,
    pub history: &'a History,
    pub host: &'a Host,
    /// Where waivers that are not committed yet count too.
    pub work_tree: Option<&'a Path>,
    /// A later commit whose waivers count too, so that an old change can be waived without rewriting it.
    pub newest_change: Option<CommitId>,
}

impl Waivers<'_> {
    /// Settles which findings are waived. `join` may then make one of several open ones, which can be waived whole.
    /// Each finding that stays open is told how it could be waived.
    pub fn apply(&self, mut findings: Vec<Finding>, join: fn(Vec<Finding>) -> Vec<Finding>) -> Result<Vec<Finding>> {
        if self.mode == WaiverMode::Off || findings.is_empty() {
            findings.iter_mut().for_each(|finding| finding.waiver = None);
            return Ok(join(findings));
        }
        let mut committed: HashMap<_, _> = self.repo.files(self.history.head(), FOLDER)?.into_iter().collect();
        if let Some(newest) = self.newest_change {
            committed.extend(self.repo.files(newest, FOLDER)?);
        }
        let review = match self.mode {
            WaiverMode::Reviewed => PendingReview::find(self.repo, self.history, self.host),
            WaiverMode::Author | WaiverMode::Off => None,
        };
        let mut pending = HashMap::new();
        for finding in &mut findings {
            pending.insert(finding.fingerprint.clone(), self.waive(finding, &committed, review.as_ref())?);
        }
        let mut findings = join(findings);
        for finding in &mut findings {
            let offered = if finding.parts.is_empty() {
                pending.get(&finding.fingerprint).cloned().flatten()
            } else {
                let own = self.waive(finding, &committed, review.as_ref())?;
                let of_parts = finding.parts.iter().map(|part| pending.get(&part.fingerprint).cloned().flatten());
                own.or(of_parts.collect::<Option<Vec<_>>>().and_then(|mut all| all.pop()))
            };
            if finding.is_open() {
                finding.help += &format!(",\nor {}", way_out(&finding.fingerprint, offered.as_ref(), review.as_ref()));
            }
        }
        Ok(findings)
    }

    /// Gives a finding the first of its waivers that counts. Returns the first of all, which may await a review.
    fn waive(
        &self,
        finding: &mut Finding,
        committed: &HashMap<RepoPath, BlobId>,
        review: Option<&PendingReview>,
    ) -> Result<Option<Waiver>> {
        let mut offered = Vec::new();
        for fingerprint in [&finding.fingerprint].into_iter().chain(&finding.former_fingerprints) {
            let path = path_of(fingerprint);
            offered.extend(self.read(&path, committed.get(&*path).copied(), review)?);
        }
        offered.extend(finding.waiver.take());
        finding.waiver = offered.iter().find(|waiver| review.is_none() || !waiver.is_new).cloned();
        Ok(offered.into_iter().next())
    }

    /// The waiver file at `path`: the work tree's, or else the one that is `committed`.
    fn read(&self, path: &str, committed: Option<BlobId>, review: Option<&PendingReview>) -> Result<Option<Waiver>> {
        if let Some(root) = self.work_tree
            && let Some(bytes) = files::read_if_present(&root.join(path))?
        {
            return Ok(Some(Waiver { source: path.into(), reason: parse_reason(path, &bytes)?, is_new: true }));
        }
        let Some(content) = committed else {
            return Ok(None);
        };
        let reason = parse_reason(path, &self.repo.blob(content)?)?;
        let is_new = match review {
            Some(review) => !review.is_on_base(path, content)?,
            None => false,
        };
        Ok(Some(Waiver { source: path.into(), reason, is_new }))
    }
}

fn parse_reason(path: &str, bytes: &[u8]) -> Result<String> {
    let text = text::decode(bytes);
    let WaiverFile { reason, .. } =
        toml::from_str(&text).map_err(|error| crate::policy::parse::explain(path, &text, &error))?;
    if reason.trim().is_empty() {
        return Err(refuse(format!("{path} gives no reason"), "fill in `reason`, or delete the file"));
    }
    Ok(reason)
}

/// A finding's help, without the way to waive it.
pub fn remedy(finding: &Finding) -> &str {
    finding.help.split_once(&format!(",\nor {ACCEPT}")).map_or(&finding.help, |(remedy, _)| remedy)
}

/// How an open finding could be waived. `offered` is a waiver that does not count yet.
fn way_out(fingerprint: &Fingerprint, offered: Option<&Waiver>, review: Option<&PendingReview>) -> String {
    let waive = format!("{ACCEPT}: tdd-audit waive {fingerprint} \"<why>\"");
    match (review, offered) {
        (Some(review), Some(waiver)) => review.help_for(&waiver.source),
        (Some(review), None) => format!("{waive} ({})", review.step_after_waiving()),
        (None, _) => waive,
    }
}
