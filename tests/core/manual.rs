//! What the docs show is what the product does.

use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{Event, Parser, Tag};

use crate::support::Repo;

fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn read(path: &str) -> String {
    fs::read_to_string(in_project(path)).expect(path)
}

pub struct Page {
    /// The file's name, without `.md`.
    pub name: String,
    pub text: String,
}

pub fn pages_in(folder: &str) -> Vec<Page> {
    let mut pages = Vec::new();
    for entry in fs::read_dir(in_project(folder)).expect(folder).flatten() {
        if let Some(name) = entry.file_name().to_string_lossy().strip_suffix(".md") {
            pages.push(Page { name: name.into(), text: read(&format!("{folder}/{name}.md")) });
        }
    }
    pages
}

pub struct CodeBlock<'a> {
    pub language: &'a str,
    pub body: &'a str,
}

pub fn code_blocks(page: &str) -> impl Iterator<Item = CodeBlock<'_>> {
    let fenced = page.split("```").skip(1).step_by(2);
    fenced.filter_map(|text| text.split_once('\n')).map(|(language, body)| CodeBlock { language, body })
}

fn block<'a>(page: &'a str, language: &str) -> &'a str {
    code_blocks(page).find(|block| block.language == language).expect(language).body
}

#[test]
fn the_readme_shows_the_report_of_its_example() {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/example/audit.sh");
    let machine = Repo::init(&[]).with_env("TDD_AUDIT", "tdd-audit");
    let report = machine.run("sh", &[script]).succeeded().out.clone();
    expect_lines(block(&read("README.md"), "text"), &report);
}

/// A page may leave lines out, and marks the gaps with `…`.
#[track_caller]
fn expect_lines(excerpt: &str, output: &str) {
    let mut lines = output.lines();
    for shown in excerpt.lines().filter(|line| *line != "…") {
        assert!(lines.any(|line| line == shown), "no {shown:?} in:\n{output}");
    }
}

#[test]
#[ignore = "needs pytest"]
fn the_tutorial_prints_what_it_shows() {
    // A finding is part of the lesson. Any other failure stops the script.
    const ALLOW_FINDINGS: &str = "audit() { tdd-audit \"$@\" || [ $? = 1 ]; }\n";
    let folder = Repo::init(&[]).beside("tutorial");
    fs::create_dir(&folder.path).expect("an empty folder");
    let mut output = String::new();
    for CodeBlock { language, body } in code_blocks(&read("docs/tutorial.md")) {
        if language == "sh" {
            let script = format!("{ALLOW_FINDINGS}{body}").replace("\ntdd-audit", "\naudit");
            output = folder.run("sh", &["-ec", &script]).succeeded().out.clone();
        } else {
            expect_lines(body, &output);
        }
    }
}

#[test]
fn the_sample_policy_loads() {
    let repo = Repo::default();
    repo.write(".tdd-audit.toml", block(&read("docs/policy.md"), "toml").replace("4be1c0a", &repo.id("HEAD")));
    repo.audit(&[]).succeeded();
}

#[test]
fn the_published_schema_is_current() {
    let schema = Repo::init(&[]).tool(&["schema"]).succeeded().out.clone();
    assert!(schema == read("docs/policy.schema.json"), "run: cargo run -- schema > docs/policy.schema.json");
}

/// The part of an address that GitHub makes from a heading.
fn anchor_of(heading: &str) -> String {
    let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
    words.chars().filter(|letter| letter.is_alphanumeric() || matches!(letter, '-' | '_')).collect()
}

fn leads_somewhere(link: &str, folder: &str, page: &Page) -> bool {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let path = format!("{folder}/{file}");
    if !in_project(&path).exists() {
        return false;
    }
    if anchor.is_empty() {
        return true;
    }
    let text = if file.is_empty() { page.text.clone() } else { read(&path) };
    text.lines().any(|line| line.starts_with('#') && anchor_of(line) == anchor)
}

#[test]
fn every_link_leads_somewhere() {
    let mut broken = Vec::new();
    for folder in [".", "docs", "docs/rules", "docs/contributing"] {
        for page in pages_in(folder) {
            for event in Parser::new(&page.text) {
                if let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = event
                    && !dest_url.contains("://")
                    && !leads_somewhere(&dest_url, folder, &page)
                {
                    broken.push(format!("{folder}/{}.md: {dest_url}", page.name));
                }
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}
