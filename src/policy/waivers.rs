//! Findings that a team has accepted.

use std::collections::HashMap;
use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{Result, refuse};
use crate::finding::{Finding, Fingerprint, Waiver};
use crate::history::{History, Repository};
use crate::host::Host;
use crate::{files, text};

pub const FOLDER: &str = ".tdd-audit/waivers";
pub const LABEL: &str = "tdd-audit-waive";

/// Who may waive a finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "WaiverMode")]
pub enum Mode {
    /// Whoever writes the change.
    Author,
    /// A waiver that a pull request adds counts only while it has the label `tdd-audit-waive`.
    Reviewed,
    /// Nobody.
    Off,
}

/// The file's name decides what it waives. The rest is for the person who reviews it.
#[derive(Serialize, Deserialize)]
struct Stored {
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
    let stored = Stored {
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
    pub mode: Mode,
    pub repo: &'a Repository,
    pub history: &'a History,
    pub host: &'a Host,
    /// Where waivers that are not committed yet count too.
    pub work_tree: Option<&'a Path>,
}

impl Waivers<'_> {
    /// Settles which findings are waived, and tells each of the others how it could be.
    pub fn apply(&self, findings: &mut [Finding]) -> Result<()> {
        if self.mode == Mode::Off {
            findings.iter_mut().for_each(|finding| finding.waiver = None);
            return Ok(());
        }
        let committed: HashMap<_, _> = self.repo.files(self.history.head(), FOLDER)?.into_iter().collect();
        let lacks_label = self
            .host
            .pull_request()
            .is_some_and(|request| !request.labels.iter().any(|label| label.eq_ignore_ascii_case(LABEL)));
        let needs_review = self.mode == Mode::Reviewed && lacks_label;
        for finding in findings {
            let path = path_of(&finding.fingerprint);
            let saved = self.work_tree.map_or(Ok(None), |root| files::read_if_present(&root.join(&path)))?;
            let bytes = saved.map(Ok).or_else(|| committed.get(&*path).map(|&id| self.repo.blob(id))).transpose()?;
            let stored = bytes.map(|bytes| self.parse(path, &text::decode(&bytes))).transpose()?;
            let offered: Vec<_> = stored.into_iter().chain(finding.waiver.take()).collect();
            finding.waiver = offered.iter().find(|waiver| !(waiver.is_new && needs_review)).cloned();
            match offered.first() {
                _ if finding.waiver.is_some() => {}
                Some(waiver) => {
                    let source = &waiver.source;
                    finding.help += &format!(",\nor have a maintainer add the label {LABEL}, so that {source} counts");
                }
                None => {
                    let fingerprint = &finding.fingerprint;
                    finding.help += &format!(",\nor accept it as it is: tdd-audit waive {fingerprint} \"<why>\"");
                    if needs_review {
                        finding.help += &format!(" (a maintainer then adds the label {LABEL})");
                    }
                }
            }
        }
        Ok(())
    }

    fn parse(&self, source: String, text: &str) -> Result<Waiver> {
        let Stored { reason, .. } =
            toml::from_str(text).map_err(|error| super::parse::explain(&source, text, &error))?;
        if reason.trim().is_empty() {
            return Err(refuse(format!("{source} gives no reason"), "fill in `reason`, or delete the file"));
        }
        let on_base = self.history.range.hidden.first().map_or(Ok(None), |&base| self.repo.file(base, &source))?;
        let is_new = on_base.is_none() && self.history.change(&source).is_some_and(|change| change.before.is_none());
        Ok(Waiver { source, reason, is_new })
    }
}
