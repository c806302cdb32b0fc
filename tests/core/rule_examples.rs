//! Each rule's page opens with an example that draws a finding and one that does not. These tests play them.
//! `docs/contributing/rules.md` describes the blocks that an example is made of.

use std::collections::BTreeMap;

use crate::agents::{self, Act, Format, Script, Step};
use crate::manual::{CodeBlock, Page, code_blocks, pages_in};
use crate::support::{Repo, Run};

const FAILING: &str = "\n### This fails";
const PASSING: &str = "\n### This passes";
const FEE: &str = "def fee(amount):\n    return amount * 3 / 100\n";
const FEE_TEST: &str = "from shop.fee import fee\n\n\ndef test_fee():\n    assert fee(200) == 6\n";

#[derive(Default)]
struct Example {
    base: BTreeMap<String, String>,
    commits: Vec<BTreeMap<String, String>>,
    agent: Option<String>,
    steps: Vec<Step>,
    arguments: Vec<String>,
    /// The first line of the finding, as the page shows it.
    headline: Option<String>,
}

impl Example {
    fn read(text: &str) -> Self {
        let mut example = Self::default();
        for CodeBlock { language, body } in code_blocks(text) {
            match language {
                "toml" => _ = example.base.insert(".tdd-audit.toml".into(), body.into()),
                "diff" => example.read_commit(body),
                "session" => body.lines().for_each(|line| example.read_step(line)),
                "sh" => example.arguments = body.split_whitespace().skip(1).map(String::from).collect(),
                "text" => example.headline = Some(body.trim_end().into()),
                other => panic!("an example has a block of {other}"),
            }
        }
        example
    }

    fn read_commit(&mut self, diff: &str) {
        let mut files = BTreeMap::new();
        for file in format!("\n{diff}").split("\n+++ ").skip(1) {
            let (path, lines) = file.split_once('\n').expect("a path and its lines");
            let before = side_of(lines, '+');
            let is_committed = self.commits.iter().any(|commit| commit.contains_key(path));
            if !before.trim().is_empty() && !is_committed {
                self.base.insert(path.into(), before);
            }
            files.insert(path.into(), side_of(lines, '-'));
        }
        self.commits.push(files);
    }

    fn read_step(&mut self, line: &str) {
        let (verb, rest) = line.split_once(' ').expect("a verb and more");
        let rest = rest.trim();
        let step = match verb {
            "agent" => return self.agent = Some(rest.into()),
            "person" => agents::user(rest),
            "todos" => agents::todos(rest.parse().expect("a count")),
            "write" => agents::write(rest, content_of(rest)),
            "edit" => {
                let (path, change) = rest.split_once(": ").expect("a path and a change");
                let (old, new) = change.split_once(" → ").expect("old and new text");
                agents::edit(path, old, new)
            }
            "run" => run_step(rest),
            "delegate" => {
                let (target, prompt) = rest.split_once(": ").expect("a target and a prompt");
                agents::delegate(target.trim_start_matches("to "), prompt)
            }
            // The line goes on with the prompt above it.
            "" => match self.steps.last_mut().map(|step| &mut step.act) {
                Some(Act::Delegate { prompt, .. }) => return prompt.extend(["\n", rest]),
                _ => panic!("only a prompt has several lines"),
            },
            other => panic!("a session has the step {other}"),
        };
        self.steps.push(step);
    }

    fn audit(&self, rule: &Page) -> Run {
        let mut repo = Repo::default();
        repo.on_main(&pairs(&self.base));
        if !self.steps.is_empty() {
            let script = Script::new(self.steps.clone()).with_id("fees");
            let script = self.agent.iter().fold(script, |script, agent| script.by(agent));
            script.run_here(&repo, Format::Claude);
            self.steps.iter().for_each(|step| apply(step, &repo));
            repo.commit(&[]);
        }
        for files in &self.commits {
            repo.commit(&pairs(files));
        }
        if self.steps.is_empty() {
            repo = repo.pull_request(&[]);
        }
        let mut arguments = vec!["--only", &rule.name];
        arguments.extend(self.arguments.iter().map(String::as_str));
        repo.tool(&arguments)
    }
}

/// A file's text on one side of a diff: without the lines that have the other side's mark.
fn side_of(lines: &str, other_mark: char) -> String {
    let own = lines.lines().filter(|line| !line.starts_with(other_mark));
    own.map(|line| format!("{}\n", line.get(1..).unwrap_or_default())).collect()
}

fn content_of(path: &str) -> &'static str {
    match path {
        "shop/fee.py" => FEE,
        "tests/test_fee.py" => FEE_TEST,
        _ => "# Fees\n",
    }
}

fn run_step(text: &str) -> Step {
    let (command, result) = text.split_once(" → ").unwrap_or((text, ""));
    match result {
        "" => agents::shell(command, 0, ""),
        "passes" => agents::shell(command, 0, "1 passed in 0.01s\n"),
        "fails" => agents::shell(command, 1, "FAILED tests/test_fee.py::test_fee - assert\n1 failed in 0.01s\n"),
        "a hook refuses it" => agents::shell(command, 1, "shop/fee.py:1: line too long\n"),
        other => panic!("a run has the result {other}"),
    }
}

fn apply(step: &Step, repo: &Repo) {
    match &step.act {
        Act::Write { path, old: Some(old), new } => repo.write(path, repo.read(path).replace(old, new)),
        Act::Write { path, old: None, new } => repo.write(path, new),
        _ => return,
    };
}

fn pairs(files: &BTreeMap<String, String>) -> Vec<(&str, &str)> {
    files.iter().map(|(path, text)| (path.as_str(), text.as_str())).collect()
}

/// What is wrong with a rule's examples. Blocks that stand above both belong to both.
fn faults(rule: &Page) -> Vec<String> {
    let opening = rule.text.split("\n## ").nth(1).filter(|section| section.starts_with("Examples\n"));
    let Some((shared, both)) = opening.and_then(|section| section.split_once(FAILING)) else {
        return vec![format!("{}: its page does not open with examples", rule.name)];
    };
    let (failing, passing) = both.split_once(PASSING).expect("a passing example");
    let mut faults = Vec::new();

    let failing = Example::read(&[shared, failing].concat());
    let report = failing.audit(rule);
    if !report.out.lines().any(|line| Some(line) == failing.headline.as_deref()) {
        faults.push(format!("{}: its failing example gives\n{}{}", rule.name, report.out, report.err));
    }
    let report = Example::read(&[shared, passing].concat()).audit(rule);
    if report.status != 0 || report.out.contains(&format!("[{}]", rule.name)) {
        faults.push(format!("{}: its passing example gives\n{}{}", rule.name, report.out, report.err));
    }
    faults
}

fn needs_pytest(rule: &Page) -> bool {
    rule.text.contains("```sh\ntdd-audit --prove\n```")
}

#[test]
fn each_example_gives_what_its_page_says() {
    let faults: Vec<String> =
        pages_in("docs/rules").iter().filter(|rule| !needs_pytest(rule)).flat_map(faults).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
#[ignore = "needs pytest"]
fn so_does_each_example_that_runs_tests() {
    let faults: Vec<String> =
        pages_in("docs/rules").iter().filter(|rule| needs_pytest(rule)).flat_map(faults).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
