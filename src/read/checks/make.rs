//! The recipes of Makefiles and justfiles. Each line is a step, and so is the list of what a target needs.

use rustc_hash::{FxHashMap, FxHashSet};

use super::step::{CheckStep, Enforcement, UNKNOWN, without_templates};
use crate::activity::ShellMode;
use crate::model::path::folder_of;

pub const MAKEFILES: &[&str] = &["Makefile", "makefile", "GNUmakefile"];
pub const JUSTFILES: &[&str] = &["justfile", "Justfile", ".justfile"];
/// How deep variables may refer to each other, and how long a line may grow by them.
const MAX_VARIABLE_DEPTH: usize = 6;
const MAX_LINE_BYTES: usize = 4096;

/// A line, joined to those that continue it.
struct JoinedLine {
    number: usize,
    text: String,
}

pub fn makefile_steps(path: &str, text: &str) -> Vec<CheckStep> {
    let mut lines = joined_lines(text);
    let variables = variables(&lines);
    let prefix = variables.get(".RECIPEPREFIX").and_then(|prefix| prefix.chars().next()).unwrap_or('\t');
    for line in lines.iter_mut().filter(|line| line.text.starts_with(prefix)) {
        line.text.replace_range(..prefix.len_utf8(), "\t");
    }
    let mut lines = without_overridden_recipes(lines);
    let stops_on_failure = variables.get(".SHELLFLAGS").is_some_and(|flags| flags.contains('e'));
    if special_rule(&lines, ".ONESHELL").is_some() {
        lines = with_whole_recipes(lines, stops_on_failure);
    }
    let is_recipe = |line: &str| line.starts_with('\t');
    let mut steps =
        recipe_steps(path, text, "make", &lines, is_recipe, |line| expanded(line, &variables, MAX_VARIABLE_DEPTH));
    let mut flags = variables.get("MAKEFLAGS").into_iter().flat_map(|flags| flags.split(' '));
    let ignores_all = flags.any(|flag| ["-i", "--ignore-errors"].contains(&flag));
    let ignored = special_rule(&lines, ".IGNORE");
    for step in &mut steps {
        if ignores_all || ignored.is_some_and(|names| names.is_empty() || names.split(' ').any(|it| it == step.group)) {
            step.relax(Enforcement::MayFail, step.line);
        }
    }
    steps
}

/// What follows the colon of a target such as `.IGNORE`.
fn special_rule<'a>(lines: &'a [JoinedLine], target: &str) -> Option<&'a str> {
    let mut rules = lines.iter().filter_map(|line| rule(&line.text));
    rules.find(|(names, _)| names.trim_end() == target).map(|(_, rest)| rest.trim())
}

/// Drops each recipe that a later one for the same target replaces.
fn without_overridden_recipes(lines: Vec<JoinedLine>) -> Vec<JoinedLine> {
    let mut recipes: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
    let mut overridden = FxHashSet::default();
    let mut target = None;
    let mut is_first_line = false;
    let mut conditions = 0;
    for JoinedLine { number, text } in &lines {
        conditions = conditions_after(text, conditions);
        if !text.starts_with('\t') {
            if let Some((name, _)) = rule(text) {
                let is_plain = conditions == 0 && !text.contains("::") && !name.contains(['%', '$']);
                target = if is_plain { Some(name.trim()) } else { None };
                is_first_line = true;
            }
        } else if let Some(target) = target {
            let recipe = recipes.entry(target).or_default();
            if is_first_line && conditions == 0 {
                overridden.extend(recipe.drain(..));
            }
            recipe.push(*number);
            is_first_line = false;
        }
    }
    lines.into_iter().filter(|line| !overridden.contains(&line.number)).collect()
}

/// Joins the lines of each recipe into one script, as `.ONESHELL` does.
fn with_whole_recipes(lines: Vec<JoinedLine>, stops_on_failure: bool) -> Vec<JoinedLine> {
    let mut whole: Vec<JoinedLine> = Vec::new();
    for mut line in lines {
        match whole.last_mut() {
            Some(last) if last.text.starts_with('\t') && line.text.starts_with('\t') => {
                last.text += &format!("\n{}", line.text.trim_start_matches(['\t', '@']));
            }
            _ => {
                if stops_on_failure && line.text.starts_with('\t') && !line.text.starts_with("\t-") {
                    line.text = format!("\tset -e; {}", line.text.trim_start_matches(['\t', '@']));
                }
                whole.push(line);
            }
        }
    }
    whole
}

/// How many conditions are open after a line.
fn conditions_after(line: &str, before: usize) -> usize {
    match line.trim_start_matches(' ').split([' ', '(', '#']).next() {
        Some("ifeq" | "ifneq" | "ifdef" | "ifndef") => before + 1,
        Some("endif") => before.saturating_sub(1),
        _ => before,
    }
}

pub fn justfile_steps(path: &str, text: &str) -> Vec<CheckStep> {
    recipe_steps(path, text, "just", &joined_lines(text), |line| line.starts_with([' ', '\t']), without_templates)
}

/// The steps of the rules in some lines. `tool` is `make` or `just`, and `expand` fills in its variables.
fn recipe_steps(
    path: &str,
    text: &str,
    tool: &str,
    lines: &[JoinedLine],
    is_recipe: impl Fn(&str) -> bool,
    expand: impl Fn(&str) -> String,
) -> Vec<CheckStep> {
    let folder = folder_of(path);
    let mode = if text.contains("pipefail") { ShellMode::Strict } else { ShellMode::Plain };
    let mut steps = Vec::new();
    let mut targets: Vec<&str> = Vec::new();
    for JoinedLine { number, text } in lines {
        let command = if is_recipe(text) {
            expand(text.trim())
        } else if let Some((names, needed)) = rule(text) {
            // In a justfile, the words after the first are parameters.
            let names = names.split_whitespace().take(if tool == "just" { 1 } else { usize::MAX });
            targets = names.map(|name| name.trim_start_matches('@')).filter(|name| !name.starts_with('.')).collect();
            let (needed, inline) = needed.split_once(';').unwrap_or((needed, ""));
            let needed = expand(needed).replace(['|', '(', ')', '&'], " ");
            if needed.trim().is_empty() {
                expand(inline)
            } else {
                format!("{tool} {needed} && {} ", or_true(&expand(inline)))
            }
        } else {
            continue;
        };
        let script = command.trim_start_matches(['@', '-', '+', ' ']);
        for target in &targets {
            let mut step = CheckStep::script(target, script, mode, folder, *number);
            if command[..command.len() - script.len()].contains('-') {
                step.relax(Enforcement::MayFail, *number);
            }
            steps.push(step);
        }
    }
    steps
}

fn or_true(command: &str) -> &str {
    if command.trim().is_empty() { "true" } else { command }
}

fn joined_lines(text: &str) -> Vec<JoinedLine> {
    let mut lines: Vec<JoinedLine> = Vec::new();
    let mut continues = false;
    for (index, line) in text.lines().enumerate() {
        let own = line.strip_suffix('\\').unwrap_or(line);
        match lines.last_mut() {
            Some(last) if continues => last.text += own,
            _ => lines.push(JoinedLine { number: index + 1, text: own.into() }),
        }
        continues = line.ends_with('\\');
    }
    lines
}

/// The targets of a rule's first line, and what follows their colon.
fn rule(line: &str) -> Option<(&str, &str)> {
    let (targets, needed) = line.split('#').next()?.split_once(':')?;
    let is_assignment =
        needed.trim_start_matches(':').starts_with('=') || targets.contains(" = ") || targets.contains("?=");
    if is_assignment || needed.split(';').next()?.contains('=') {
        None
    } else {
        Some((targets, needed.trim_start_matches(':')))
    }
}

/// The value of each variable of a Makefile. One that is set under a condition, or by a command, is unknown.
fn variables(lines: &[JoinedLine]) -> FxHashMap<String, String> {
    let mut variables: FxHashMap<String, String> = FxHashMap::default();
    variables.insert("MAKE".into(), "make".into());
    let mut conditions = 0usize;
    for line in lines.iter().filter(|line| !line.text.starts_with('\t')) {
        let text = line.text.split('#').next().unwrap_or_default().trim().trim_start_matches("export ");
        conditions = conditions_after(text, conditions);
        let Some((left, value)) = text.split_once('=') else { continue };
        let name = left.trim_end_matches([':', '?', '+', '!']).trim();
        let value = if conditions > 0 || left.ends_with('!') { "$(?)" } else { value.trim() };
        let known = variables.entry(name.into()).or_default();
        *known = if left.ends_with('+') { format!("{known} {value}") } else { value.into() };
    }
    variables
}

/// A line as the shell gets it.
fn expanded(line: &str, variables: &FxHashMap<String, String>, depth: usize) -> String {
    let mut plain = String::new();
    let mut rest = line;
    while let Some((before, after)) = rest.split_once('$') {
        plain += before;
        let (reference, later) = after.split_at(reference_length(after));
        rest = later;
        match variables.get(reference.trim_matches(['(', ')', '{', '}'])) {
            _ if reference == "$" => plain.push('$'),
            _ if depth > 0 && reference.starts_with("(shell ") => {
                plain += "$(";
                plain += &expanded(&reference["(shell ".len()..], variables, depth - 1);
            }
            Some(value) if depth > 0 && plain.len() < MAX_LINE_BYTES => plain += &expanded(value, variables, depth - 1),
            _ => plain += UNKNOWN,
        }
    }
    plain + rest
}

/// The length of what follows a `$`: one character, or a whole bracket.
fn reference_length(text: &str) -> usize {
    let mut depth = 0usize;
    for (offset, character) in text.char_indices() {
        match character {
            '(' | '{' => depth += 1,
            ')' | '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth == 0 {
            return offset + character.len_utf8();
        }
    }
    text.len()
}
