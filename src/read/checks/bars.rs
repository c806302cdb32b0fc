//! Coverage bars, in settings and in the flags of commands.

use itertools::Itertools;

use super::files::{ChangedCheckFile, CheckFile};
use super::runner_settings::is_for;
use super::runs::RunFinder;
use super::step::StepAction;
use super::{CheckLoss, CheckWeakness, WeakenedCheck};
use crate::model::error::Result;
use crate::runners::config::configured_by;
use crate::runners::file::fits;
use crate::runners::{COMMON, RUNNERS};

/// A flag such as `--lines` is a bar only in a command that has one of these.
const COVERAGE_WORDS: &[&str] = &["cov", "nyc", "c8 ", "tarpaulin", "Threshold"];

struct CoverageBar {
    /// Its flag, or all of its keys.
    place: String,
    /// Its flag, or its last key.
    name: String,
    written: String,
    value: f64,
    line: usize,
}

struct BarFall<'a> {
    before: &'a CoverageBar,
    /// None if the bar is gone.
    after: Option<&'a CoverageBar>,
}

pub fn lowered(files: &[ChangedCheckFile], head: &RunFinder) -> Result<Vec<WeakenedCheck>> {
    let versions = files.iter().map(|file| (bars(file, &file.old), bars(file, &file.new))).collect_vec();
    let gained =
        versions.iter().flat_map(|(old, new)| new.iter().filter(|bar| old.iter().all(|it| it.place != bar.place)));
    let gained = gained.collect_vec();
    let mut lowered = Vec::new();
    for (file, (old, new)) in files.iter().zip(&versions) {
        // One finding a file is enough, since lines, branches and functions usually go down together.
        let Some(BarFall { before, after }) = old.iter().find_map(|bar| fall(bar, old, new, &gained)) else {
            continue;
        };
        if after.is_none() && file.is_deleted && (file.kind.is_some() || !head.has_folder(file.path.folder())?) {
            continue;
        }
        lowered.push(WeakenedCheck {
            weakness: CheckWeakness::CoverageLowered,
            location: match after {
                Some(after) if new.iter().any(|own| std::ptr::eq(own, after)) => file.location(after.line),
                _ => file.location_of_old(before.line),
            },
            subject: before.name.clone(),
            loss: CheckLoss::Bar { before: before.written.clone(), after: after.map(|bar| bar.written.clone()) },
        });
    }
    Ok(lowered)
}

/// How a bar fell, if it did. `old` and `new` are the bars of its file, and `gained` those that any file gains.
fn fall<'a>(
    bar: &'a CoverageBar,
    old: &[CoverageBar],
    new: &'a [CoverageBar],
    gained: &[&'a CoverageBar],
) -> Option<BarFall<'a>> {
    let namesakes = new.iter().filter(|other| other.place == bar.place).collect_vec();
    if namesakes.iter().any(|other| other.value == bar.value) {
        return None;
    }
    if !namesakes.is_empty() {
        // Several bars may share their keys, and are then paired in order.
        let position =
            old.iter().filter(|other| other.place == bar.place).position(|other| std::ptr::eq(other, bar))?;
        let successor = *namesakes.get(position)?;
        return if successor.value < bar.value { Some(BarFall { before: bar, after: Some(successor) }) } else { None };
    }
    // The bar of one file or folder goes when that does.
    if bar.value <= 0.0 || bar.place.contains('/') && !bar.place.starts_with('/') {
        return None;
    }
    let highest = gained.iter().copied().max_by(|a, b| a.percentage().total_cmp(&b.percentage()));
    if highest.is_some_and(|moved| moved.percentage() >= bar.percentage()) {
        None
    } else {
        Some(BarFall { before: bar, after: highest })
    }
}

impl CoverageBar {
    fn new(place: String, name: &str, written: &str, line: usize) -> Option<Self> {
        let written = written.trim_matches(['"', '\'', ' ', ';', ',']);
        let value = written.trim_end_matches('%').parse().ok().filter(|value: &f64| value.is_finite())?;
        Some(Self { place, name: name.into(), written: written.into(), value, line })
    }

    /// Some tools take a fraction.
    fn percentage(&self) -> f64 {
        if self.value <= 1.0 { self.value * 100.0 } else { self.value }
    }
}

fn bars(file: &ChangedCheckFile, version: &CheckFile) -> Vec<CoverageBar> {
    let mut bars = Vec::new();
    let runners = configured_by(&file.path).collect_vec();
    for setting in &version.settings {
        if runners.iter().any(|&(it, share)| is_for(setting, it, share) && setting.is_one_of(it.config.coverage_bars)) {
            bars.extend(CoverageBar::new(setting.keys.join(" "), setting.last_key(), &setting.value, setting.line));
        }
    }
    let arguments =
        version.settings.iter().filter(|it| runners.iter().any(|(runner, _)| it.is_one_of(runner.config.arguments)));
    let arguments = arguments.collect_vec();
    if let Some(first) = arguments.first() {
        bars.extend(bars_in_flags(&arguments.iter().map(|it| &it.value).join(" "), first.line, &version.text));
    }
    for step in &version.steps {
        if let StepAction::Script { text, .. } = &step.action {
            bars.extend(bars_in_flags(text, step.line, &version.text));
        }
    }
    if file.kind.is_some() {
        bars.extend(bars_in_variables(&version.text));
    }
    bars
}

/// Variables and inputs of actions, such as `MIN_COVERAGE = 80` and `coverage-threshold: 80`.
fn bars_in_variables(text: &str) -> Vec<CoverageBar> {
    let mut bars = Vec::new();
    for (number, line) in (1..).zip(text.lines()) {
        let Some((name, value)) = line.split_once([':', '=']) else { continue };
        let name = name.trim().trim_start_matches("export ").trim_end_matches([' ', '?']);
        if name.contains([' ', '#']) || !value.ends_with(|last: char| last.is_ascii_digit() || "\"'%".contains(last)) {
            continue;
        }
        let lower_case = name.to_lowercase();
        if lower_case.contains("cov") && fits(&["*min*", "*threshold*", "*required*"], &lower_case) {
            bars.extend(CoverageBar::new(name.into(), name, value.trim_start_matches('='), number));
        }
    }
    bars
}

/// The bars of a command that starts on a line of a file.
fn bars_in_flags(command: &str, start: usize, file: &str) -> Vec<CoverageBar> {
    if !COVERAGE_WORDS.iter().any(|word| command.contains(word)) {
        return Vec::new();
    }
    let code = command.lines().filter(|line| holds_its_bar(line.trim()));
    let words = code.flat_map(|line| line.split([' ', '\t', '='])).filter(|word| !word.is_empty());
    let mut bars = Vec::new();
    for (flag, value) in words.tuple_windows() {
        if RUNNERS.iter().chain([&COMMON]).any(|runner| fits(runner.config.coverage_flags, flag)) {
            let line = start + file.lines().skip(start - 1).position(|line| line.contains(flag)).unwrap_or(0);
            bars.extend(CoverageBar::new(flag.into(), flag, value, line));
        }
    }
    bars
}

/// Whether a line of a script fails if coverage is below its bar. A run of tests that may fail is another finding.
fn holds_its_bar(line: &str) -> bool {
    let is_excused_report = line.ends_with("|| true") && fits(&["*coverage report*", "*check-coverage*"], line);
    !line.starts_with('#') && !is_excused_report && !line.split(' ').any(|word| word == "--no-cov")
}
