//! What a step comes to, once the tasks, scripts and actions that it calls are followed.

use std::cell::RefCell;
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::audit_step::AuditArguments;
use super::files::{CheckFile, StepFile};
use super::start_filter::StartFilter;
use super::step::{CheckStep, Enforcement, StepAction};
use super::tasks;
use crate::activity::{CallRole, CallTarget, WrittenCall, join, written_calls};
use crate::model::error::Result;
use crate::model::ids::CommitId;
use crate::model::path::last_name;
use crate::read::code::changed::source_text;
use crate::read::input::AuditInput;
use crate::runners::file::fits;
use crate::runners::selection::TestSelection;

/// How many tasks and scripts one step may lead to.
const MAX_FOLLOWED: usize = 64;
/// An action with one of these in its name runs no tests.
const HELPER_ACTIONS: &[&str] = &[
    "actions/*",
    "*setup*",
    "*install*",
    "*cache*",
    "*checkout*",
    "*toolchain*",
    "*artifact*",
    "*codecov*",
    "*coveralls*",
    "*lint*",
    "*upload*",
    "*login*",
    "*harden*",
    "*filter*",
    "*report*",
    "*release*",
    "*publish*",
    "*comment*",
];
/// Nor does an action or a program with one of these.
const SIDE_JOBS: &[&str] = &["*deploy*", "*notif*", "*slack*"];

/// One run that a step starts.
#[derive(Clone, Debug)]
pub struct CheckRun {
    pub purpose: RunPurpose,
    pub enforcement: Enforcement,
    pub filter: Rc<StartFilter>,
    /// The runner or other program that does the work.
    pub tool: String,
    /// The command that starts it, as the step itself has it.
    pub words: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RunPurpose {
    Tests(TestSelection),
    Audit(AuditArguments),
    /// It may run tests, for all that its words show.
    Unknown,
}

/// Follows steps through the files of one commit.
pub struct RunFinder<'a> {
    pub input: AuditInput<'a>,
    commit: CommitId,
    files: RefCell<FxHashMap<String, Option<Rc<CheckFile>>>>,
}

/// The tasks and files that one step has led to so far.
type Followed = Vec<String>;

impl<'a> RunFinder<'a> {
    pub fn new(input: AuditInput<'a>, commit: CommitId) -> Self {
        Self { input, commit, files: RefCell::default() }
    }

    pub fn runs(&self, step: &CheckStep) -> Result<Vec<CheckRun>> {
        self.runs_of(step, &[], &mut Followed::new())
    }

    /// Whether the commit has any file under a folder.
    pub fn has_folder(&self, folder: &str) -> Result<bool> {
        Ok(folder.is_empty() || !self.input.repo.files(self.commit, folder)?.is_empty())
    }

    /// The paths of the files that CI starts from.
    pub fn workflows(&self) -> Result<Vec<String>> {
        let mut paths = Vec::new();
        for folder in [".github/workflows", ".circleci", ""] {
            paths.extend(self.input.repo.file_names(self.commit, folder)?.iter().map(|name| join(folder, name)));
        }
        paths.retain(|path| StepFile::of(path).is_some_and(|kind| kind.is_ci() && kind != StepFile::Action));
        Ok(paths)
    }

    /// A file of the commit. None if it is not there or does not parse.
    pub fn file(&self, path: &str, kind: Option<StepFile>) -> Result<Option<Rc<CheckFile>>> {
        if let Some(known) = self.files.borrow().get(path) {
            return Ok(known.clone());
        }
        let mut file = None;
        if let Some(blob) = self.input.repo.file(self.commit, path)?
            && let Some(text) = source_text(self.input, Some(blob))?
        {
            file = CheckFile::read(path, kind, text).ok().map(Rc::new);
        }
        self.files.borrow_mut().insert(path.into(), file.clone());
        Ok(file)
    }

    /// `arguments` are what the step's caller appends to its script.
    fn runs_of(&self, step: &CheckStep, arguments: &[String], followed: &mut Followed) -> Result<Vec<CheckRun>> {
        let mut runs = Vec::new();
        match &step.action {
            StepAction::Script { text, mode } => {
                let arguments = arguments.iter().filter(|word| *word != "--").map(|word| quoted(word)).join(" ");
                let text = format!("{} {arguments}", text.trim_end());
                for call in written_calls(&text, &step.folder, *mode, &step.variables, self.input.policy) {
                    runs.extend(self.runs_of_call(&call, followed)?);
                }
            }
            StepAction::Uses { name, inputs } => runs = self.runs_of_action(name, inputs, followed)?,
        }
        for run in &mut runs {
            run.enforcement = run.enforcement.max(step.enforcement);
            run.filter = step.filter.clone();
        }
        Ok(runs)
    }

    fn runs_of_call(&self, call: &WrittenCall, followed: &mut Followed) -> Result<Vec<CheckRun>> {
        let mut runs = match self.follow(call, followed)? {
            Some(runs) => runs,
            None => own_run(call).into_iter().collect(),
        };
        for run in &mut runs {
            run.words.clone_from(&call.words);
            if call.is_unreachable {
                run.enforcement = Enforcement::Never;
            } else if call.may_fail {
                run.enforcement = run.enforcement.max(Enforcement::MayFail);
            }
        }
        Ok(runs)
    }

    /// The runs of the task or script that a call leads to. None if that cannot be read.
    fn follow(&self, call: &WrittenCall, followed: &mut Followed) -> Result<Option<Vec<CheckRun>>> {
        match &call.leads_to {
            Some(CallTarget::Tasks { names, arguments }) => {
                for name in tasks::files_of(call.program()) {
                    let path = join(&call.folder, name);
                    if let Some(file) = self.file(&path, StepFile::of(&path))? {
                        let is_missing = file.steps.iter().all(|step| !names.contains(&step.group));
                        if is_missing && is_optional(call) {
                            return Ok(Some(Vec::new()));
                        }
                        return self.runs_of_tasks(&path, &file, names, arguments, followed);
                    }
                }
                Ok(None)
            }
            Some(CallTarget::Script(path))
                if is_inside(path) && (!last_name(path).contains('.') || path.ends_with("sh")) =>
            {
                let file = self.file(path, Some(StepFile::Script))?;
                let Some(file) = file.filter(|file| is_shell_script(&file.text)) else { return Ok(None) };
                let steps = file.steps.iter().map(|step| CheckStep { folder: call.folder.clone(), ..step.clone() });
                self.runs_of_steps(path, steps.collect_vec().iter(), &[], followed).map(Some)
            }
            _ => Ok(None),
        }
    }

    fn runs_of_tasks(
        &self,
        path: &str,
        file: &CheckFile,
        names: &[String],
        arguments: &[String],
        followed: &mut Followed,
    ) -> Result<Option<Vec<CheckRun>>> {
        let default = file.steps.first().map(|step| step.group.clone());
        let mut runs = Vec::new();
        let mut is_any_found = false;
        for name in if names.is_empty() { default.as_slice() } else { names } {
            let name = if name == "t" { "test" } else { name };
            let hooks = [format!("pre{name}"), format!("post{name}")];
            let own = file.steps.iter().filter(|step| fits(&[name], &step.group)).collect_vec();
            if own.is_empty() && tasks::is_check_name(name) {
                // An included file or a pattern may define it.
                return Ok(None);
            }
            is_any_found |= !own.is_empty();
            runs.extend(self.runs_of_steps(&format!("{path} {name}"), own.into_iter(), arguments, followed)?);
            let around = file.steps.iter().filter(|step| hooks.contains(&step.group));
            runs.extend(self.runs_of_steps(&format!("{path} {}", hooks[0]), around, &[], followed)?);
        }
        Ok(if is_any_found { Some(runs) } else { None })
    }

    /// The runs of some steps, unless `key` shows that they were followed before.
    fn runs_of_steps<'s>(
        &self,
        key: &str,
        steps: impl Iterator<Item = &'s CheckStep>,
        arguments: &[String],
        followed: &mut Followed,
    ) -> Result<Vec<CheckRun>> {
        let key = format!("{key} {}", arguments.join(" "));
        let mut steps = steps.peekable();
        if steps.peek().is_none() || followed.contains(&key) {
            return Ok(Vec::new());
        }
        if followed.len() >= MAX_FOLLOWED {
            return Ok(vec![run(RunPurpose::Unknown, &key)]);
        }
        followed.push(key);
        let runs = steps.map(|step| self.runs_of(step, arguments, followed));
        runs.flatten_ok().collect()
    }

    fn runs_of_action(
        &self,
        name: &str,
        inputs: &[(String, String)],
        followed: &mut Followed,
    ) -> Result<Vec<CheckRun>> {
        if let Some(arguments) = AuditArguments::of_action(name, inputs) {
            return Ok(vec![run(RunPurpose::Audit(arguments), name)]);
        }
        if let Some(local) = name.strip_prefix("./") {
            let paths = [join("", local), join(local, "action.yml"), join(local, "action.yaml")];
            for path in paths.iter().filter(|path| is_inside(path) && StepFile::of(path).is_some()) {
                if let Some(file) = self.file(path, StepFile::of(path))?
                    && !file.steps.is_empty()
                {
                    let runs = self.runs_of_steps(path, file.steps.iter(), &[], followed)?;
                    return Ok(runs.into_iter().map(|run| CheckRun { words: vec![name.into()], ..run }).collect());
                }
            }
        }
        let is_workflow = fits(&["*.yml", "*.yaml"], name);
        if !is_workflow && [HELPER_ACTIONS, SIDE_JOBS].iter().any(|names| fits(names, &name.to_lowercase())) {
            return Ok(Vec::new());
        }
        Ok(vec![run(RunPurpose::Unknown, name)])
    }
}

fn run(purpose: RunPurpose, tool: &str) -> CheckRun {
    CheckRun {
        purpose,
        enforcement: Enforcement::Always,
        filter: Rc::default(),
        tool: tool.into(),
        words: vec![tool.into()],
    }
}

/// The run that a call is, going by its own words.
fn own_run(call: &WrittenCall) -> Option<CheckRun> {
    if AuditArguments::is_ours(call.program()) {
        return Some(run(RunPurpose::Audit(AuditArguments::of_command(&call.words[1..])?), call.program()));
    }
    match &call.role {
        CallRole::RunsTests(selection) => {
            let tool = selection.runner.map_or(call.program(), |runner| runner.name);
            Some(run(RunPurpose::Tests(selection.clone()), tool))
        }
        CallRole::Unknown if fits(SIDE_JOBS, call.program()) => None,
        CallRole::Unknown => Some(run(RunPurpose::Unknown, &call.words.iter().take(3).join(" "))),
        CallRole::Other | CallRole::Idle => None,
    }
}

/// Whether a call is for a task of the package in its own folder, and succeeds if there is no such task.
fn is_optional(call: &WrittenCall) -> bool {
    call.words.iter().filter(|word| word.starts_with('-')).eq(["--if-present"])
}

fn is_inside(path: &str) -> bool {
    !path.is_empty() && !path.starts_with(['/', '~']) && !path.starts_with("..")
}

fn is_shell_script(text: &str) -> bool {
    text.lines().next().is_none_or(|first| !first.starts_with("#!") || first.contains("sh"))
}

/// A word as a script must have it. An unknown value stays one.
fn quoted(word: &str) -> String {
    if word.contains("${") { format!("\"{word}\"") } else { shlex::try_quote(word).unwrap_or_default().into_owned() }
}
