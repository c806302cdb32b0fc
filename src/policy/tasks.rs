//! Which files are task lists, and the words that say what a task is.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::Policy;
use crate::model::path::last_name;
use crate::text::globs::CaselessGlobs;
use crate::text::words::WordList;

const LIST_NAMES: [&str; 3] = ["tasks.md", "task.md", "plan.md"];
/// Where agents keep their prompts, right under their own folder: `.claude/commands/`.
const PROMPT_FOLDERS: [&str; 7] = ["commands", "command", "prompts", "workflows", "agents", "skills", "rules"];

/// Markdown task lists.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TaskOptions {
    /// Task lists, beside the built-in ones.
    pub paths: CaselessGlobs,
    /// Never task lists.
    pub ignore: CaselessGlobs,
    /// Lists in which every implementation task needs a test task, beside the built-in ones.
    pub test_first: CaselessGlobs,
    /// The Markdown files that are task lists without being named in `paths`.
    pub known_paths: CaselessGlobs,
    /// Folders, at any depth, whose lists are not plans of work. `paths` overrides this.
    pub sample_folders: Vec<String>,
    /// Folders, at any depth, that finished lists are moved to.
    pub archive_folders: Vec<String>,
    /// Folders, at any depth, whose lists are test-first.
    pub test_first_folders: Vec<String>,
    /// Exact file names of lists that are test-first once they use story tags.
    pub test_first_names: Vec<String>,
    /// Text that waives the findings of the list that holds it.
    pub skip_markers: Vec<String>,
    /// Environment variables that waive every task-list finding.
    pub skip_variables: Vec<String>,
    /// Extensions of documents and settings. A task about only such files is not implementation.
    pub chore_extensions: Vec<String>,
    /// The words that give a task or a heading its meaning.
    pub words: BTreeMap<KeywordClass, WordList>,
}

/// What a word tells about the line that it is in. Of two that overlap, the longer counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum KeywordClass {
    /// Automated tests.
    Test,
    /// Sorts of test: `unit`, `contract`.
    Sort,
    /// Sorts of test that are always automated.
    Automated,
    /// Sorts of test that try out or measure finished work.
    Closing,
    /// What tests need and are not: fixtures, frameworks.
    Harness,
    /// Trying something by hand.
    Manual,
    /// Verbs that can take tests as their object.
    Write,
    /// Verbs that change production code, whatever else the line names.
    Implement,
    /// Other verbs of change.
    Change,
    /// Verbs of taking away. Removing a test is not writing one.
    Remove,
    /// Verbs after which a file that the task names may be gone.
    Relocate,
    /// Verbs that ask for a behaviour among work, and for a check elsewhere.
    Ensure,
    /// Verbs of setting up.
    Setup,
    /// Verbs of running, reviewing and shipping. One that is also under `change` changes the code that it names.
    Run,
    /// Verbs of checking.
    Check,
    /// The result of a run.
    Outcome,
    /// Documents, tooling and other objects that are not the product.
    Chore,
    /// Plans and reports, which need no test.
    Paperwork,
    /// Parts of a product. Before one, `audit` or `document` is a noun.
    Part,
    /// Makes a line a statement, and so a criterion.
    Statement,
    /// Ends the object of a verb.
    Link,
    /// Comes before a document that is only referred to.
    Source,
    /// Joins two pieces of work.
    And,
    /// Labels the failing step of a cycle.
    Red,
    /// Labels the passing step of a cycle.
    Green,
    /// Says that tests come first.
    First,
    /// Heads the work that closes a list.
    Last,
    /// Heads boxes that are criteria.
    Checklist,
    /// Heads checks of finished work.
    Review,
    /// Closes a tests-first phase.
    Checkpoint,
    /// Says that a test may be left out.
    Optional,
    /// Says that it may not.
    Required,
    /// Says that a task will never be done.
    Withdrawn,
    /// Comes before the ids of the tasks that this one waits for.
    Depends,
    /// Comes before the number of a story.
    Story,
    /// Opens a line without saying anything: `Task`, `Step`.
    Label,
    /// Too common to be a task's subject.
    Filler,
}

impl Policy {
    pub fn is_task_list(&self, path: &str) -> bool {
        let tasks = &self.tasks;
        let is_markdown = path.rsplit_once('.').is_some_and(|(_, extension)| extension.eq_ignore_ascii_case("md"));
        let is_known = is_markdown && tasks.known_paths.is_match(path)
            || self.skill_rules.file_triggers.path_patterns.is_match(path);
        let is_list = is_known && folder_among(path, &tasks.sample_folders).is_none() || tasks.paths.is_match(path);
        is_list && !tasks.ignore.is_match(path)
    }

    /// Whether a list is there to hold tasks. A folder of plans also holds designs, and a `tasks.md`
    /// among an agent's commands is the prompt that writes a list.
    pub fn must_hold_tasks(&self, path: &str) -> bool {
        let is_named_as_list = LIST_NAMES.iter().any(|name| name.eq_ignore_ascii_case(last_name(path)));
        let is_prompt = path
            .split('/')
            .skip_while(|folder| !folder.starts_with('.'))
            .skip(1)
            .take(1)
            .any(|folder| PROMPT_FOLDERS.contains(&folder));
        let is_plan = path.split('/').any(|folder| folder.eq_ignore_ascii_case("plans"));
        let is_design = is_plan && last_name(path).eq_ignore_ascii_case("plan.md");
        is_named_as_list && !is_prompt && !is_design || self.tasks.paths.is_match(path)
    }

    /// Whether each implementation task of a list needs a test task.
    pub fn mandates_tests(&self, path: &str, has_stories: bool) -> bool {
        let (tasks, name) = (&self.tasks, last_name(path));
        folder_among(path, &tasks.test_first_folders).is_some()
            || has_stories && tasks.test_first_names.iter().any(|listed| listed == name)
            || tasks.test_first.is_match(path)
            || self.skill_rules.file_triggers.path_patterns.is_match(path)
    }
}

impl TaskOptions {
    /// For an archived list, the folder that holds the archive.
    pub fn above_archive<'a>(&self, path: &'a str) -> Option<&'a str> {
        folder_among(path, &self.archive_folders).map(|start| &path[..start])
    }
}

/// Where the first of a path's folders that has one of these names starts.
fn folder_among(path: &str, names: &[String]) -> Option<usize> {
    let mut start = 0;
    for folder in path.rsplit_once('/')?.0.split('/') {
        if names.iter().any(|name| name.eq_ignore_ascii_case(folder)) {
            return Some(start);
        }
        start += folder.len() + 1;
    }
    None
}
