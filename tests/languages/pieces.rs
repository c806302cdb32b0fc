//! One change in every language: its pieces, and the code that `--prove` writes to undo them.
//!
//! Each file of `fixtures/pieces/` holds the change, with `+` and `-` before the lines that only one side has.

use std::fs;
use std::path::Path;

use itertools::Itertools;
use tdd_audit::languages::Language;

use crate::sample::{Sample, repo_with};

/// It changes a constant, gives `levy` a branch and another factor, documents `half`, and adds `toll`.
const PIECES: [&str; 6] = ["other null", "function levy", "branch levy", "function toll", "branch toll", "branch toll"];
const SEPARATOR: &str = "=====\n";

fn side(change: &str, left_out: char) -> String {
    let lines = change.lines().filter(|line| !line.starts_with(left_out));
    lines.map(|line| line.get(2..).unwrap_or_default().to_owned() + "\n").collect()
}

fn change_in(language: Language) -> String {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("fixtures/pieces/{}.diff", language.name()));
    fs::read_to_string(&path).unwrap_or_else(|_| panic!("each language needs {}", path.display()))
}

/// Checks the pieces of a change. Gives each distinct text that a test ran on, other than the base's and the head's.
fn undone_texts(language: Language, base: &str, head: &str, wanted_pieces: &[&str]) -> Vec<String> {
    let sample = Sample::of(language);
    let source = &sample.source_path;
    let framework = &sample.frameworks[0];
    // It stands for a test that needs everything.
    let command = format!("cat {source} >> ~/seen; echo ===== >> ~/seen; cmp -s {source} ~/head");
    let repo = repo_with(&[(source, base), (".tdd-audit.toml", &format!("[prove]\ncommand = {command:?}\n"))]);
    repo.commit(&[(source, head), (&framework.test_path, &framework.suite(&[("tolls", Some("toll"))]))]);
    repo.write_home("head", head);

    let report = repo.audit(&["--prove"]).json();
    let pieces = report["pieces"].as_array().expect("a list of pieces");
    let found = pieces.iter().map(|piece| format!("{} {}", piece["kind"], piece["function"]).replace(['"', '?'], ""));
    assert_eq!(found.collect_vec(), wanted_pieces, "in {}", language.name());
    assert_eq!(report["shown"]["tested"], 1, "in {}", language.name());
    let seen = fs::read_to_string(repo.home.join("seen")).expect("the command ran");
    seen.split(SEPARATOR).filter(|text| ![base, head, ""].contains(text)).unique().map(Into::into).collect()
}

fn parses(language: Language, text: &str) -> bool {
    let mut parser = tree_sitter::Parser::new();
    parser.set_language(&language.grammar().parser).expect("a grammar");
    parser.parse(text, None).is_some_and(|tree| !tree.root_node().has_error())
}

#[test]
fn a_change_has_the_same_pieces_in_every_language_and_each_is_undone() {
    let mut edits = String::new();
    for language in Language::all() {
        let change = change_in(language);
        let head = side(&change, '-');
        let texts = undone_texts(language, &side(&change, '+'), &head, &PIECES);
        // The first is the base with the new function gutted.
        assert_eq!(texts.len(), 1 + PIECES.len(), "in {}: {texts:#?}", language.name());
        edits += &format!("# {}\n", language.name());
        for text in &texts {
            assert!(parses(language, text), "in {}:\n{text}", language.name());
        }
        for text in &texts[1..] {
            let diff = similar::TextDiff::from_lines(&head, text).unified_diff().context_radius(0).to_string();
            edits += &diff.lines().filter(|line| !line.starts_with("@@")).map(str::trim_end).join("\n");
            edits += "\n\n";
        }
    }
    insta::assert_snapshot!("undone", edits);
}

/// The branch of `levy` as the fixtures spell it, then with no `else`, and then the `else` that it can take.
const BRANCHES: [(&str, &str, &str); 6] = [
    ("{ return 50; }", "{ return 50; }", " else { note(); }"),
    ("{ return 50 }", "{ return 50 }", " else { note() }"),
    ("500) return 50", "500) return 50", " else note()"),
    ("500:\n        return 50", "500:\n        return 50", "\n    else:\n        note()"),
    ("return 50 unless n <= 500", "if n > 500\n      return 50\nELSE\n    end", "    else\n      note"),
    ("if n > 500, do: 50, else: n * 3", "if n > 500 do\n      50\nELSE\n    end", "    else\n      note()"),
];

#[test]
fn a_new_else_is_a_piece_in_every_language_and_is_taken_out() {
    for language in Language::all() {
        let code = side(&change_in(language), '-');
        let (written, plain, otherwise) = BRANCHES.iter().find(|row| code.contains(row.0)).expect("a known branch");
        let with_place = if plain.contains("ELSE") { plain.to_string() } else { format!("{plain}ELSE") };
        let code = code.replace(written, &with_place);
        let base = code.replace("ELSE", "");
        let texts = undone_texts(language, &base, &code.replace("ELSE", otherwise), &["function levy", "branch levy"]);
        assert!(!texts.is_empty(), "in {}", language.name());
        for text in texts {
            assert!(text.split_whitespace().eq(base.split_whitespace()), "in {}:\n{text}", language.name());
        }
    }
}

#[test]
fn braces_around_one_statement_are_no_piece() {
    let respellings = [
        ("500) { return 50; }", "500) return 50;"),
        ("500) return 50\n", "500) { return 50 }\n"),
        ("=> 5,", "=> { 5 }"),
        ("case 1: return 5;", "case 1: { return 5; }"),
    ];
    for language in Language::all() {
        let base = side(&change_in(language), '-');
        let has_block_arms = ["rust", "scala"].contains(&language.name());
        let mut head = base.clone();
        for (written, respelt) in respellings {
            // Elsewhere, braces after an arrow make an object.
            if has_block_arms || !written.starts_with("=>") {
                head = head.replace(written, respelt);
            }
        }
        if head != base {
            undone_texts(language, &base, &head, &[]);
        }
    }
}

#[test]
fn braces_that_stop_an_arrow_function_from_returning_are_a_piece() {
    let javascript = Language::of("fee.js").expect("a language");
    let base = "export function toll(all) {\n  return all.map((n) => n * 2);\n}\n";
    undone_texts(javascript, base, &base.replace("n * 2", "{ n * 2 }"), &["function toll"]);
}
