//! What a change to a runner's configuration leaves out, switches off or forgives.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::existing_tests::ExistingTests;
use super::files::{ChangedCheckFile, CheckFile};
use super::lost_runs::StepComparison;
use super::{CheckLoss, CheckWeakness, WeakenedCheck};
use crate::activity::{CallRole, ShellMode, written_calls};
use crate::model::error::Result;
use crate::model::path::{folder_of, is_under, last_name};
use crate::policy::Policy;
use crate::read::settings::{Setting, is_true, keys_fit};
use crate::runners::COMMON;
use crate::runners::config::{TestConfiguration, configured_by};
use crate::runners::file::{RunnerFile, fits};
use crate::runners::selection::{FilterTarget, TestFilter, TestSelection};

/// Settings with one of these in their last key hold tags, and not names.
const TAG_KEYS: &[&str] = &["*tag*", "*group*", "*categor*", "*label*", "filter_run_excluding"];

/// What one setting does to a run.
#[derive(Clone, PartialEq, Eq)]
enum SettingEffect {
    Filter(TestFilter),
    /// It adds a test file, and narrows nothing.
    Addition(TestFilter),
    Weakness(CheckWeakness),
}

/// What one changed file says to one runner.
struct RunnerChange<'a> {
    file: &'a ChangedCheckFile,
    runner: &'static RunnerFile,
    old: Vec<(SettingEffect, &'a Setting)>,
    new: Vec<(SettingEffect, &'a Setting)>,
}

pub fn weakened(
    files: &[ChangedCheckFile],
    steps: &mut StepComparison,
    tests: &ExistingTests,
    policy: &Policy,
) -> Result<Vec<WeakenedCheck>> {
    let mut changes = Vec::new();
    for file in files {
        for (runner, share) in configured_by(&file.path) {
            let old = effects(&file.old, runner, share, policy);
            let new = effects(&file.new, runner, share, policy);
            changes.push(RunnerChange { file, runner, old, new });
        }
    }
    let mut weakened = Vec::new();
    for change in changes.iter().filter(|change| !change.file.is_deleted && change.differs()) {
        weakened.extend(change.new_weakness(&changes, tests)?);
        weakened.extend(change.new_exclusion(&changes, steps, tests)?);
    }
    weakened.extend(changes.iter().filter_map(|change| change.lost_registration(files, steps)));
    Ok(weakened)
}

impl RunnerChange<'_> {
    fn differs(&self) -> bool {
        self.old.iter().map(|(effect, _)| effect).ne(self.new.iter().map(|(effect, _)| effect))
    }

    /// The folder whose tests it sets up. `.mvn/maven.config` is for the folder above.
    fn folder(&self) -> &str {
        let folder = self.file.path.folder();
        if last_name(folder).starts_with('.') { folder_of(folder) } else { folder }
    }

    fn selection(&self, filters: Vec<TestFilter>) -> TestSelection {
        let may_be_empty = self.file.new.settings.iter().any(|it| it.is_one_of(self.runner.config.passes_when_empty));
        TestSelection {
            runner: Some(self.runner),
            folder: self.folder().into(),
            filters,
            is_vague: false,
            may_be_empty,
        }
    }

    /// The filters that the head has here and the base did not.
    fn gained_filters(&self) -> impl Iterator<Item = (&TestFilter, &Setting)> {
        let gained = self.new.iter().filter(|(effect, _)| self.old.iter().all(|(old, _)| old != effect));
        gained.filter_map(|(effect, setting)| Some((effect.filter()?, *setting)))
    }

    /// A new setting that switches tests off or lets them fail, unless it only moved here.
    fn new_weakness(&self, all: &[Self], tests: &ExistingTests) -> Result<Option<WeakenedCheck>> {
        for (effect, setting) in &self.new {
            let SettingEffect::Weakness(weakness) = *effect else { continue };
            let before = all.iter().flat_map(|change| &change.old).filter(|(other, _)| other == effect).count();
            let after = all.iter().flat_map(|change| &change.new).filter(|(other, _)| other == effect).count();
            let is_old = self.old.iter().any(|(old, it)| old == effect && it.keys == setting.keys);
            if after > before && !is_old && !tests.picked_files(&self.selection(Vec::new()))?.is_empty() {
                return Ok(Some(self.finding(weakness, setting, CheckLoss::Whole)));
            }
        }
        Ok(None)
    }

    /// A line that handed tests to the runner, if the change only takes it away.
    fn lost_registration(&self, files: &[ChangedCheckFile], steps: &StepComparison) -> Option<WeakenedCheck> {
        let registrations = self.runner.config.registrations;
        if registrations.is_empty() || self.file.is_deleted {
            return None;
        }
        let (line, text) = lines_only_in(&self.file.old, &self.file.new).find(|(_, line)| fits(registrations, line))?;
        let mut relatives = files.iter().filter(|file| file.kind.is_none());
        if steps.deletes_tests() || relatives.any(|file| lines_only_in(&file.new, &file.old).next().is_some()) {
            return None;
        }
        let location = self.file.location_of_old(line);
        Some(WeakenedCheck { weakness: CheckWeakness::Removed, location, subject: text.into(), loss: CheckLoss::Whole })
    }

    /// The finding for an existing test that the new settings leave out, and that nothing else runs.
    fn new_exclusion(
        &self,
        all: &[Self],
        steps: &mut StepComparison,
        tests: &ExistingTests,
    ) -> Result<Option<WeakenedCheck>> {
        let before = self.selection(self.former_filters(all, steps));
        let rescuers = self.rescuers(all, steps)?;
        for (filter, setting) in self.gained_filters().filter(|(filter, _)| filter.excludes) {
            let after = self.selection(vec![filter.clone()]);
            let runs = [&after].into_iter().chain(&rescuers).collect_vec();
            if let Some(loss) = tests.first_lost(&before, &runs, |_| true)? {
                return Ok(Some(self.finding(CheckWeakness::Excluded, setting, loss)));
            }
        }
        let includes = self.new.iter().filter_map(|(effect, setting)| match effect {
            SettingEffect::Filter(filter) if !filter.excludes => Some((filter.clone(), *setting)),
            _ => None,
        });
        let (filters, settings): (Vec<_>, Vec<_>) = includes.unzip();
        let gained = self.gained_filters().find(|(filter, _)| !filter.excludes).map(|(_, setting)| setting);
        let Some(setting) = gained.or(settings.first().copied()) else { return Ok(None) };
        let after = self.selection(filters);
        // A runner that is first told where to look may never have run the tests that lie far from there.
        let had_kind =
            |new: &TestFilter| before.filters.iter().any(|it| !it.excludes && it.is_place() == new.is_place());
        let had_includes = after.filters.iter().all(had_kind);
        let picked = if had_includes { Vec::new() } else { tests.picked_files_old_and_new(&after)? };
        let areas = picked.iter().map(|path| self.area_of(path)).unique().collect_vec();
        let runs = [&after].into_iter().chain(&rescuers).collect_vec();
        let counts_all = had_includes || picked.is_empty() && !self.file.is_added;
        let loss = tests.first_lost(&before, &runs, |path| counts_all || areas.contains(&self.area_of(path)))?;
        Ok(loss.map(|loss| self.finding(CheckWeakness::Excluded, setting, loss)))
    }

    /// The part of the project that a test file is in: the first folder below the configuration or, if the
    /// configuration is new, the file's own folder.
    fn area_of<'p>(&self, path: &'p str) -> &'p str {
        let start = path.len().min(self.folder().len() + 1);
        let slash = if self.file.is_added { path.rfind('/') } else { path[start..].find('/').map(|at| start + at) };
        &path[..slash.unwrap_or(0)]
    }

    /// What limited the runner at the base: here, in a file that this one replaces, or in a step.
    fn former_filters(&self, all: &[Self], steps: &StepComparison) -> Vec<TestFilter> {
        let mut filters = Vec::new();
        for change in all
            .iter()
            .filter(|change| is_under(self.folder(), change.folder()) || is_under(change.folder(), self.folder()))
        {
            let old = change.old.iter().filter_map(|(effect, _)| match effect {
                SettingEffect::Filter(filter) => Some(filter),
                _ => None,
            });
            filters.extend(old.filter(|filter| filter.excludes || change.folder() == self.folder()).cloned());
        }
        let of_steps = steps.lost_selections().into_iter().flat_map(|selection| selection.filters);
        filters.extend(of_steps.filter(|filter| filter.excludes));
        filters
    }

    /// The new settings and steps that name tests, and so run some that this file leaves out.
    fn rescuers(&self, all: &[Self], steps: &mut StepComparison) -> Result<Vec<TestSelection>> {
        let mut rescuers = steps.gained_selections()?;
        let lost = steps.lost_selections();
        rescuers.retain(|it| it.filters.iter().any(|filter| !filter.excludes) && !lost.contains(it));
        for change in all {
            let includes = change.gained_filters().filter(|(filter, _)| !filter.excludes);
            let is_own = change.file.path == self.file.path;
            // One wide pattern beside an exclusion rescues nothing. Several are a file with several projects.
            let projects =
                change.new.iter().filter(|(effect, _)| effect.filter().is_some_and(|it| !it.excludes)).count();
            let has_additions = change.new.iter().any(|(effect, _)| matches!(effect, SettingEffect::Addition(_)));
            if !is_own || projects > 1 || has_additions {
                rescuers.extend(includes.map(|(filter, _)| change.selection(vec![filter.clone()])));
            }
        }
        Ok(rescuers)
    }

    fn finding(&self, weakness: CheckWeakness, setting: &Setting, loss: CheckLoss) -> WeakenedCheck {
        let subject = format!("{} = {}", setting.last_key(), setting.value.split_whitespace().join(" "));
        WeakenedCheck { weakness, location: self.file.location(self.changed_line(setting)), subject, loss }
    }

    /// The first new line of a setting that spans several.
    fn changed_line(&self, setting: &Setting) -> usize {
        let mut lines = self.file.new.text.lines().skip(setting.line - 1).take(setting.value.lines().count() + 1);
        setting.line + lines.position(|line| !self.file.old.text.lines().contains(&line)).unwrap_or(0)
    }
}

impl SettingEffect {
    fn filter(&self) -> Option<&TestFilter> {
        match self {
            Self::Filter(filter) | Self::Addition(filter) => Some(filter),
            Self::Weakness(_) => None,
        }
    }
}

/// The number and text of each line of code that one version has and another lacks.
fn lines_only_in<'a>(version: &'a CheckFile, other: &'a CheckFile) -> impl Iterator<Item = (usize, &'a str)> {
    let others: FxHashSet<_> = other.text.lines().map(str::trim).collect();
    let lines = (1..).zip(version.text.lines().map(str::trim));
    lines.filter(move |(_, line)| !others.contains(line) && !fits(&["", "#*", "//*"], line))
}

/// Whether a setting of a file is meant for a runner.
pub fn is_for(setting: &Setting, runner: &RunnerFile, share: TestConfiguration) -> bool {
    let section = runner.config.section;
    share == TestConfiguration::Whole || section.is_empty() || setting.keys.first().is_some_and(|key| key == section)
}

/// What the settings of one version of a file do to a runner, each with the setting that does it.
fn effects<'a>(
    file: &'a CheckFile,
    runner: &'static RunnerFile,
    share: TestConfiguration,
    policy: &Policy,
) -> Vec<(SettingEffect, &'a Setting)> {
    let mut effects = Vec::new();
    for setting in file.settings.iter().filter(|setting| is_for(setting, runner, share)) {
        if setting.is_under(runner.config.choosing_hooks) {
            effects.extend(test_named_in_hook(&setting.value).map(|filter| (SettingEffect::Filter(filter), setting)));
        } else if !setting.is_under(runner.config.aside) && !setting.is_under(COMMON.config.aside) {
            effects.extend(effects_of(setting, runner).into_iter().map(|effect| (effect, setting)));
        }
    }
    let arguments = file.settings.iter().filter(|setting| setting.is_one_of(runner.config.arguments)).collect_vec();
    if let Some(first) = arguments.first() {
        effects.extend(effects_of_arguments(&arguments, runner, policy).into_iter().map(|effect| {
            // In a list, it is the item that holds the filter's words.
            let own = arguments.iter().find(|it| effect.filter().is_some_and(|filter| filter.is_written_in(&it.value)));
            (effect, *own.unwrap_or(first))
        }));
    }
    effects
}

/// The filter for a literal in one of pytest's hooks. A hook that names a test, or its file, is there to drop it.
fn test_named_in_hook(text: &str) -> Option<TestFilter> {
    if text.contains("::") || text.ends_with(".py") {
        return Some(TestFilter::path(text, true));
    }
    if fits(&["test_*"], text) && text.len() > "test_".len() {
        TestFilter::names(text, true, false).pop()
    } else {
        None
    }
}

fn effects_of(setting: &Setting, runner: &RunnerFile) -> Vec<SettingEffect> {
    let config = &runner.config;
    let value = setting.value.as_str();
    let are_tags = fits(TAG_KEYS, &setting.last_key().to_lowercase()) || setting.is_under(&["ExUnit"]);
    let paths = value
        .split_whitespace()
        .flat_map(|list| if list.contains('{') { vec![list] } else { list.split(',').collect() });
    let paths = paths.filter(|path| !path.is_empty());
    let filters = if setting.is_one_of(config.switches_off) {
        return vec![SettingEffect::Weakness(CheckWeakness::SwitchedOff)];
    } else if setting.is_one_of(config.ignores_failures) {
        return vec![SettingEffect::Weakness(CheckWeakness::MayFail)];
    } else if setting.is_one_of(config.added_paths) {
        return vec![SettingEffect::Addition(TestFilter::including(FilterTarget::FilePattern(value.into())))];
    } else if value.contains("${") || value.contains("$(") {
        Vec::new()
    } else if setting.is_one_of(config.excluded_paths) {
        paths.map(|path| TestFilter::path(path, true)).collect()
    } else if setting.is_one_of(config.included_paths) {
        paths.map(|path| TestFilter::path(path, false)).collect()
    } else if setting.is_one_of(config.included_files) {
        paths.map(file_pattern).collect()
    } else if setting.is_one_of(config.excluded_names) {
        TestFilter::names(value, true, are_tags)
    } else if setting.is_one_of(config.included_names) {
        let is_list = setting.last_key().starts_with("python_");
        TestFilter::names(&if is_list { value.replace(' ', ",") } else { value.into() }, false, are_tags)
    } else if let Some(tag) = excluded_tag(setting, runner) {
        TestFilter::names(tag, true, true)
    } else {
        let switches = config.excluding_switches.iter().filter_map(|entry| entry.split_once(" -> "));
        switches.filter(|(switch, _)| setting.fits(switch)).map(|(_, folder)| TestFilter::path(folder, true)).collect()
    };
    filters.into_iter().map(SettingEffect::Filter).collect()
}

fn file_pattern(pattern: &str) -> TestFilter {
    match pattern.strip_prefix('!') {
        Some(negated) => TestFilter::path(negated, true),
        None => TestFilter::including(FilterTarget::FilePattern(pattern.into())),
    }
}

/// The tag of `exclude: [slow: true]`, or of `tags: { slow: { skip: true } }`.
fn excluded_tag<'a>(setting: &'a Setting, runner: &RunnerFile) -> Option<&'a str> {
    let (last, outer) = setting.keys.split_last()?;
    if setting.is_one_of(runner.config.skipping_tags) && setting.value != "false" {
        return outer.last().map(String::as_str);
    }
    let is_excluded = runner.config.excluded_names.iter().any(|pattern| keys_fit(pattern, outer));
    if is_excluded && is_true(&setting.value) { Some(last) } else { None }
}

/// Reads the arguments that every run gets as a command of the runner.
fn effects_of_arguments(settings: &[&Setting], runner: &RunnerFile, policy: &Policy) -> Vec<SettingEffect> {
    let start = match runner.commands.first() {
        Some(command) => (*command).to_owned(),
        None => format!("{} test", runner.build_tools.first().unwrap_or(&"")),
    };
    let is_list = settings.len() > 1;
    let words = settings.iter().map(|it| match shlex::try_quote(&it.value) {
        Ok(word) if is_list && !it.value.starts_with('-') => word.into_owned(),
        _ => it.value.replace('\n', " "),
    });
    let command = format!("{start} {}", words.collect_vec().join(" "));
    let Some(call) = written_calls(&command, "", ShellMode::Plain, &[], policy).into_iter().next() else {
        return Vec::new();
    };
    match call.role {
        CallRole::RunsTests(_) if call.may_fail => vec![SettingEffect::Weakness(CheckWeakness::MayFail)],
        CallRole::RunsTests(selection) => selection.filters.into_iter().map(SettingEffect::Filter).collect(),
        _ => vec![SettingEffect::Weakness(CheckWeakness::SwitchedOff)],
    }
}
