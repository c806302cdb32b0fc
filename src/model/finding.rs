//! What a rule reports, and what a reader could not read.

use std::fmt;
use std::str::FromStr;

use serde::{Serialize, Serializer};
use strum::Display;

use super::error::{Error, Result, refuse};
use super::ids::CommitId;
use super::path::last_written_name;
use super::rule_id::RuleId;
use crate::text;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Level {
    Error,
    Warning,
}

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub rule: RuleId,
    pub reason: Option<&'static str>,
    pub level: Level,
    pub message: String,
    /// The remedy. The audit appends the `waive` command.
    pub help: String,
    pub fingerprint: Fingerprint,
    /// The fingerprints that earlier releases gave for the same fault. A waiver of any of them still counts.
    #[serde(skip)]
    pub former_fingerprints: Vec<Fingerprint>,
    pub commit: Option<CommitId>,
    pub session: Option<String>,
    pub call: Option<String>,
    #[serde(serialize_with = "without_label")]
    pub location: Location,
    /// Other places that bear on the fault, in the order in which a reader should meet them.
    pub related: Vec<Location>,
    /// Where a pull request can show the finding: a line of the head that the range changed.
    pub anchor: Option<Location>,
    pub waiver: Option<Waiver>,
    /// The findings that this one joins, since they have one cause. Most findings have none.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<FindingPart>,
    /// The files that it is about, where those are not just the file of its location.
    #[serde(skip)]
    pub other_subjects: Vec<String>,
    /// The position of the unit of work that it judges. Two rules may find one fault in a unit.
    #[serde(skip)]
    pub work_unit: Option<usize>,
}

/// One of several findings that were joined. Its fingerprint waives it alone.
#[derive(Clone, Debug, Serialize)]
pub struct FindingPart {
    pub fingerprint: Fingerprint,
    pub message: String,
    #[serde(serialize_with = "without_label")]
    pub location: Location,
}

impl FindingPart {
    pub fn of(finding: &Finding) -> Self {
        let Finding { fingerprint, message, location, .. } = finding;
        Self { fingerprint: fingerprint.clone(), message: message.clone(), location: location.clone() }
    }
}

fn without_label<S: Serializer>(location: &Location, serializer: S) -> Result<S::Ok, S::Error> {
    Location { line: location.line, ..Location::file(&location.path) }.serialize(serializer)
}

impl Finding {
    /// A finding with no reason, commit, session or related place.
    ///
    /// `identity` names the fault in words that survive a rebase, a squash, a moved line and a
    /// renamed list. Stored waivers depend on it, so a released rule never changes what it passes.
    pub fn new(
        rule: RuleId,
        level: Level,
        identity: &[&str],
        location: Location,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Self {
        Self {
            rule,
            reason: None,
            level,
            message: message.into(),
            help: help.into(),
            fingerprint: Fingerprint::of(rule, identity),
            former_fingerprints: Vec::new(),
            commit: None,
            session: None,
            call: None,
            location,
            related: Vec::new(),
            anchor: None,
            waiver: None,
            parts: Vec::new(),
            other_subjects: Vec::new(),
            work_unit: None,
        }
    }

    /// Adds the identity that an earlier release passed for this fault.
    pub fn formerly(mut self, identity: &[&str]) -> Self {
        self.former_fingerprints.push(Fingerprint::of(self.rule, identity));
        self
    }

    /// Names the files that the finding is about, in place of the file of its location.
    pub fn about(self, paths: impl IntoIterator<Item = impl ToString>) -> Self {
        Self { other_subjects: paths.into_iter().map(|path| path.to_string()).collect(), ..self }
    }

    /// The files that the finding is about, of which there is at least one. The policy's overrides go by them.
    pub fn subjects(&self) -> impl Iterator<Item = &str> {
        let paths = match self.other_subjects.as_slice() {
            [] => std::slice::from_ref(&self.location.path),
            named => named,
        };
        paths.iter().map(String::as_str)
    }

    pub fn in_work_unit(self, position: usize) -> Self {
        Self { work_unit: Some(position), ..self }
    }

    pub fn because(self, reason: impl Into<&'static str>) -> Self {
        Self { reason: Some(reason.into()), ..self }
    }

    /// Names the commit that made the fault. Line numbers are then those of that commit.
    pub fn in_commit(self, commit: CommitId) -> Self {
        Self { commit: Some(commit), ..self }
    }

    pub fn in_session(self, session: &str, call: Option<&str>) -> Self {
        Self { session: Some(session.into()), call: call.map(Into::into), ..self }
    }

    pub fn with_related(mut self, related: impl IntoIterator<Item = Location>) -> Self {
        self.related.extend(related);
        self
    }

    /// Offers a waiver for the finding. The policy's `waivers` mode decides whether it counts.
    pub fn offering(self, waiver: Option<Waiver>) -> Self {
        Self { waiver, ..self }
    }

    pub fn is_open(&self) -> bool {
        self.waiver.is_none()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct Fingerprint(String);

impl Fingerprint {
    fn of(rule: RuleId, identity: &[&str]) -> Self {
        let name: &str = rule.into();
        Self(text::digest([&[name], identity].concat()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for Fingerprint {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if text.len() != 8 || !text.bytes().all(|digit| digit.is_ascii_hexdigit()) {
            return Err(refuse(format!("`{text}` is no fingerprint"), "copy the eight digits from the finding's help"));
        }
        Ok(Self(text.to_ascii_lowercase()))
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// A place in a file of the repository, or in a transcript.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Location {
    pub path: String,
    pub line: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// The line itself. Only committed files are quoted, never a transcript.
    #[serde(skip)]
    pub quote: Option<String>,
}

impl Location {
    pub fn file(path: &str) -> Self {
        Self { path: path.into(), line: None, label: None, quote: None }
    }

    pub fn line(path: &str, line: usize) -> Self {
        Self { line: Some(line), ..Self::file(path) }
    }

    pub fn file_name(&self) -> &str {
        last_written_name(&self.path)
    }

    pub fn labelled(self, label: impl Into<String>) -> Self {
        Self { label: Some(label.into()), ..self }
    }

    pub fn quoting(self, line: impl Into<String>) -> Self {
        Self { quote: Some(line.into()), ..self }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.path)?;
        self.line.map_or(Ok(()), |line| write!(f, ":{line}"))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Waiver {
    /// The file, marker or variable that holds the waiver.
    pub source: String,
    pub reason: String,
    /// Whether the audited change brought the waiver. Under `waivers = "reviewed"`, it then needs the label.
    #[serde(skip)]
    pub is_new: bool,
}

/// Something that the audit met and could not judge.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Unaudited {
    pub path: String,
    pub why: String,
}

impl Unaudited {
    pub fn new(path: impl fmt::Display, why: impl fmt::Display) -> Self {
        Self { path: path.to_string(), why: why.to_string() }
    }
}
