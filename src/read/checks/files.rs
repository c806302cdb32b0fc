//! Which files hold checks, and both versions of those that a range changes.

use std::cell::OnceCell;

use super::hooks::{self, ProjectHook, ProjectHookFile};
use super::step::CheckStep;
use super::{github, gitlab, make, tasks};
use crate::activity::ShellMode;
use crate::git::lines::LineDiff;
use crate::model::error::Result;
use crate::model::finding::Location;
use crate::model::path::{RepoPath, folder_of, last_name};
use crate::read::code::changed::{source_text, too_large};
use crate::read::input::AuditInput;
use crate::read::settings::{self, ConfigFault, Setting};
use crate::runners::config::configured_by;
use crate::runners::file::fits;

/// The files of CI services of which only the commands are read.
const OTHER_CI: &[&str] = &[
    ".circleci/*",
    ".buildkite/*",
    ".woodpecker*",
    "*azure-pipelines*",
    ".travis*",
    ".cirrus*",
    "*appveyor*",
    ".drone*",
    "bitbucket-pipelines*",
];
const WORKFLOW_FOLDERS: &[&str] = &[".github/workflows", ".gitea/workflows", ".forgejo/workflows"];
/// Folders whose files are samples, and set up nothing.
const SAMPLE_FOLDERS: &[&str] = &["example", "examples", "samples", "template*", "*-template", "*_template"];

/// A kind of file that holds steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StepFile {
    Workflow,
    Action,
    Gitlab,
    OtherCi,
    Makefile,
    Justfile,
    /// A manifest or another file of settings that has named tasks.
    Tasks,
    Script,
}

impl StepFile {
    pub fn of(path: &str) -> Option<Self> {
        let folder = folder_of(path);
        let name = last_name(path);
        let is_yaml = fits(&["*.yml", "*.yaml"], name);
        match name {
            _ if is_yaml && WORKFLOW_FOLDERS.contains(&folder) => Some(Self::Workflow),
            "action.yml" | "action.yaml" => Some(Self::Action),
            _ if is_yaml && fits(&["*.gitlab-ci.*", ".gitlab/ci/*", ".gitlab-ci/*"], path) => Some(Self::Gitlab),
            _ if is_yaml && fits(OTHER_CI, path) => Some(Self::OtherCi),
            _ if make::MAKEFILES.contains(&name) || name.ends_with(".mk") => Some(Self::Makefile),
            _ if make::JUSTFILES.contains(&name) => Some(Self::Justfile),
            _ if tasks::holds_tasks(name) => Some(Self::Tasks),
            _ if fits(&["*.sh", "*.bash"], name) || fits(&["bin/test", "script/test", "scripts/test"], path) => {
                Some(Self::Script)
            }
            _ => None,
        }
    }

    pub fn is_ci(self) -> bool {
        matches!(self, Self::Workflow | Self::Action | Self::Gitlab | Self::OtherCi)
    }
}

/// What one version of a file holds.
#[derive(Default)]
pub struct CheckFile {
    pub text: String,
    pub settings: Vec<Setting>,
    pub steps: Vec<CheckStep>,
    pub hooks: Vec<ProjectHook>,
}

pub struct ChangedCheckFile {
    pub path: RepoPath,
    pub kind: Option<StepFile>,
    pub is_added: bool,
    pub is_deleted: bool,
    pub old: CheckFile,
    pub new: CheckFile,
    diff: OnceCell<LineDiff>,
}

impl CheckFile {
    pub fn read(path: &str, kind: Option<StepFile>, text: String) -> Result<Self, ConfigFault> {
        let hook_file = ProjectHookFile::of(path);
        let mut file = Self::default();
        match kind {
            _ if hook_file == Some(ProjectHookFile::Script) => file.hooks = hooks::of_script(path, &text),
            _ if hook_file == Some(ProjectHookFile::Plugin) => file.hooks = hooks::of_plugin(path, &text),
            Some(StepFile::Makefile) => file.steps = make::makefile_steps(path, &text),
            Some(StepFile::Justfile) => file.steps = make::justfile_steps(path, &text),
            Some(StepFile::Script) => file.steps = vec![script_step(path, &text)],
            _ => {
                let root = settings::parse(path, &text)?;
                if !kind.is_some_and(StepFile::is_ci) {
                    file.settings = root.settings();
                }
                file.hooks = hook_file.map(|kind| hooks::of_settings(kind, &root)).unwrap_or_default();
                file.steps = match kind {
                    Some(StepFile::Workflow) => github::workflow_steps(&root),
                    Some(StepFile::Action) => github::action_steps(&root),
                    Some(StepFile::Gitlab) => gitlab::steps(path, &root),
                    Some(StepFile::OtherCi) => tasks::steps_of_any_ci(&root.settings()),
                    Some(StepFile::Tasks) => tasks::steps(path, &file.settings),
                    _ => Vec::new(),
                };
            }
        }
        Ok(Self { text, ..file })
    }
}

fn script_step(path: &str, text: &str) -> CheckStep {
    let stops = text.lines().next().is_some_and(|first| first.starts_with("#!") && first.contains(" -e"));
    let mode = if stops { ShellMode::StopsOnFailure } else { ShellMode::Plain };
    CheckStep::script(last_name(path), text, mode, "", 1)
}

impl ChangedCheckFile {
    /// A line of the head, quoted.
    pub fn location(&self, line: usize) -> Location {
        match self.new.text.lines().nth(line.saturating_sub(1)) {
            Some(quote) => Location::line(&self.path, line).quoting(quote),
            None => Location::file(&self.path),
        }
    }

    /// What took the place of a line of the base.
    pub fn location_of_old(&self, line: usize) -> Location {
        let diff = self.diff.get_or_init(|| LineDiff::new(&self.old.text, &self.new.text));
        self.location(diff.follow(line).min(self.new.text.lines().count()))
    }
}

/// Reads the changed files that may hold checks. One that does not parse is unaudited.
pub fn read_changed(input: AuditInput) -> Result<Vec<ChangedCheckFile>> {
    let mut files = Vec::new();
    for change in &input.history.changes {
        let path = &change.path;
        let kind = StepFile::of(path);
        let may_hold_checks =
            kind.is_some() || ProjectHookFile::of(path).is_some() || configured_by(path).next().is_some();
        if !may_hold_checks || is_sample(input, path) {
            continue;
        }
        let (Some(old), Some(new)) = (source_text(input, change.before)?, source_text(input, change.after)?) else {
            input.gaps.add(path, too_large());
            continue;
        };
        match (CheckFile::read(path, kind, old), CheckFile::read(path, kind, new)) {
            (Ok(old), Ok(new)) => files.push(ChangedCheckFile {
                path: path.clone(),
                kind,
                is_added: change.before.is_none(),
                is_deleted: change.after.is_none(),
                old,
                new,
                diff: OnceCell::new(),
            }),
            (_, Err(fault)) => input.gaps.add(path, does_not_parse("it", &fault)),
            (Err(fault), _) => input.gaps.add(path, does_not_parse("its version at the base", &fault)),
        }
    }
    Ok(files)
}

pub fn does_not_parse(what: &str, fault: &ConfigFault) -> String {
    match fault.line {
        Some(line) => format!("{what} does not parse, near line {line}"),
        None => format!("{what} does not parse"),
    }
}

/// Whether a file is vendored, a fixture or a template.
fn is_sample(input: AuditInput, path: &RepoPath) -> bool {
    let paths = &input.policy.paths;
    let mut folders = path.folder().split('/');
    paths.ignore.is_match(path)
        || folders.any(|folder| {
            paths.foreign_folders.is_match(folder)
                || paths.data_folders.is_match(folder)
                || fits(SAMPLE_FOLDERS, folder)
        })
}
