//! Which files a test file reaches. Each story is a small project in `fixtures/reach`.

use std::fs;

use proptest::prelude::*;
use tdd_audit::languages::Language;

use crate::support::{Repo, seeded};

struct StoryFile {
    /// `test`, `reached`, `unreached`, or `other` for a file that is not asked about.
    mark: String,
    path: String,
    text: String,
}

/// A line such as `=== reached shop/fee.py` starts each file.
fn read_story(story: &str) -> Vec<StoryFile> {
    let mut files = Vec::new();
    for section in story.split("=== ").skip(1) {
        let (heading, text) = section.split_once('\n').unwrap();
        let (mark, path) = heading.trim().split_once(' ').unwrap();
        files.push(StoryFile { mark: mark.into(), path: path.into(), text: text.into() });
    }
    files
}

fn wrong_answers(save: fn(&str) -> String) -> Vec<String> {
    let mut wrong = Vec::new();
    for entry in fs::read_dir("fixtures/reach").unwrap() {
        let story = entry.unwrap().path();
        let files = read_story(&fs::read_to_string(&story).unwrap().replace("\r\n", "\n"));
        let repo = Repo::default();
        for file in &files {
            repo.write(&file.path, save(&file.text));
        }
        repo.commit(&[]);
        let (reach, _) = crate::open(&repo);
        let test = files.iter().find(|file| file.mark == "test").unwrap();
        for file in files.iter().filter(|file| file.mark.ends_with("reached")) {
            if reach.file_reaches(&test.path, &file.path) != (file.mark == "reached") {
                wrong.push(format!("{}: {} should be {}", story.display(), file.path, file.mark));
            }
        }
    }
    wrong
}

#[test]
fn each_story_reaches_the_files_that_it_marks() {
    assert_eq!(wrong_answers(str::to_owned), [""; 0]);
}

#[test]
fn files_saved_on_windows_reach_the_same() {
    assert_eq!(wrong_answers(|text| format!("\u{feff}{}", text.replace('\n', "\r\n"))), [""; 0]);
}

#[test]
fn only_the_functions_on_the_way_are_reached() {
    let repo = Repo::default();
    let cart = "from shop.coins import cents\nfrom shop.stock import spare\n\n\nclass Cart:\n    def total(self):\n        return cents(1)\n\n    def clear(self):\n        spare()\n";
    let test = "from shop.cart import Cart\n\n\ndef test_total():\n    assert Cart().total() == 1\n";
    repo.commit(&[
        ("shop/cart.py", cart),
        ("shop/coins.py", "def cents(n):\n    return n\n"),
        ("shop/stock.py", "def spare():\n    return 0\n"),
        ("tests/test_sums.py", test),
    ]);
    let (reach, _) = crate::open(&repo);
    assert!(reach.file_reaches("tests/test_sums.py", "shop/coins.py"));
    assert!(!reach.file_reaches("tests/test_sums.py", "shop/stock.py"));
}

#[test]
fn a_file_that_was_never_committed_is_reached_by_its_name_alone() {
    let repo = Repo::default();
    repo.commit(&[]);
    let (reach, _) = crate::open(&repo);
    assert!(reach.file_reaches("tests/test_fee.py", "shop/fee.py"));
    assert!(!reach.file_reaches("tests/test_fee.py", "shop/tax.py"));
    assert!(!reach.file_reaches("tests/test_fee.py", "web/fee.js"));
}

#[test]
fn a_search_ends_after_some_hundreds_of_files() {
    let repo = Repo::default();
    for step in 0..600 {
        let next = step + 1;
        repo.write(&format!("step{step}.py"), format!("import step{next}\n\n\ndef go():\n    step{next}.go()\n"));
    }
    repo.commit(&[("test_walk.py", "from step0 import go\n\n\ndef test_walk():\n    go()\n")]);
    let (reach, _) = crate::open(&repo);
    assert!(!reach.file_reaches("test_walk.py", "step599.py"));
    assert!(reach.file_reaches("test_walk.py", "step300.py"));
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn no_jumble_of_imports_reaches_a_file_that_it_does_not_name(
        pieces in prop::collection::vec(prop::sample::select(vec![
            "\n", "\nimport ", "\nuse ", "\nfrom ", " import ", "\nexport ", "\nalias ", "\nusing ", " from ", " as ", "a",
            "self", "super", "crate", "::", ".", "..", "/", "{", "}", "(", ")", "*", ",", ";", "'./a'", "\"a\"", "é", "\\",
        ]), 0..200),
    ) {
        let repo = Repo::default();
        let extensions: Vec<_> = Language::all().map(|language| &language.files().extensions[0]).collect();
        for extension in &extensions {
            repo.write(&format!("tests/a.{extension}"), pieces.concat());
            repo.write(&format!("src/zebra.{extension}"), "");
        }
        repo.commit(&[]);
        let (reach, _) = crate::open(&repo);
        for extension in extensions {
            let is_reached = reach.file_reaches(&format!("tests/a.{extension}"), &format!("src/zebra.{extension}"));
            prop_assert!(!is_reached);
        }
    }
}
