use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::support::Repo;
use crate::{expect_verdicts, prove};

pub const BROKEN: &str = "pub fn fee(cents: u32) -> u32 {\n    cents / 10\n}\n";
pub const FIXED: &str = "pub fn fee(cents: u32) -> u32 {\n    cents.div_ceil(10)\n}\n";
pub const ROUNDS_UP: &str = "#[test]\nfn rounds_up() {\n    assert_eq!(fees::fee(11), 2);\n}\n";
pub const TAKES_A_TENTH: &str = "#[test]\nfn takes_a_tenth() {\n    assert_eq!(fees::fee(50), 5);\n}\n";

pub fn manifest(name: &str) -> String {
    format!("[package]\nname = \"{name}\"\nversion = \"0.1.0\"\nedition = \"2021\"\n")
}

pub fn broken_crate() -> Repo {
    let repo = Repo::default();
    repo.on_main(&[("Cargo.toml", &manifest("fees")), ("src/lib.rs", BROKEN), (".gitignore", "target\nCargo.lock\n")]);
    repo
}

fn inline(code: &str, tests: &str) -> String {
    format!("{code}\n#[cfg(test)]\nmod tests {{\n{}}}\n", tests.replace("fees::", "super::"))
}

#[test]
fn each_inline_test_gets_its_own_verdict() {
    let repo = broken_crate();
    let skipped = "#[test]\n#[ignore]\nfn slow() {\n    assert_eq!(fees::fee(1), 1);\n}\n";
    repo.commit(&[("src/lib.rs", &inline(FIXED, &[ROUNDS_UP, TAKES_A_TENTH, skipped].concat()))]);
    let run = expect_verdicts(&repo, &["rounds_up proven", "takes_a_tenth passes-without-change", "slow not-run"]);
    assert!(run.unaudited().contains("slow is skipped at the head"), "{}", run.unaudited());
    assert!(run.out.contains("1 of 3 new tests proven."), "{}", run.out);
}

#[test]
fn test_helpers_inside_an_impl_and_a_module_come_along() {
    let repo = broken_crate();
    let till = |rate, helper, tests| {
        format!(
            "pub mod till {{\npub struct Till(u32);\nimpl Till {{\npub fn fee(&self) -> u32 {{ self.0 / {rate} }}\n{helper}}}\n{tests}}}\n"
        )
    };
    repo.on_main(&[("src/lib.rs", &till(10, "#[cfg(test)]\nfn full() -> Self { Self(1) }\n", ""))]);
    let tests =
        "#[cfg(test)]\nmod tests {\n#[test]\nfn takes_a_fifth() { assert_eq!(super::Till::full().fee(), 20); }\n}\n";
    repo.commit(&[("src/lib.rs", &till(5, "#[cfg(test)]\nfn full() -> Self { Self(100) }\n", tests))]);
    expect_verdicts(&repo, &["takes_a_fifth proven"]);
}

#[test]
fn namesakes_in_other_modules_are_told_apart() {
    let repo = broken_crate();
    let works = |test: &str, name| test.replace(name, "works");
    repo.on_main(&[
        ("src/lib.rs", "pub mod card;\npub mod cash;\n"),
        ("src/card.rs", BROKEN),
        ("src/cash/mod.rs", BROKEN),
    ]);
    repo.commit(&[
        ("src/card.rs", &inline(FIXED, &works(ROUNDS_UP, "rounds_up"))),
        ("src/cash/mod.rs", &inline(FIXED, &works(TAKES_A_TENTH, "takes_a_tenth"))),
    ]);
    expect_verdicts(&repo, &["works proven", "works passes-without-change"]);
}

#[test]
fn new_functions_and_modules_are_there_but_gutted() {
    let repo = broken_crate();
    let refund = "pub fn refund() -> u32 { 0 }\n";
    let refunds = "#[test]\nfn refunds() {\n    assert_eq!(fees::refund(), 0);\n}\n";
    repo.commit(&[
        ("src/lib.rs", &[FIXED, refund, "pub mod tip;\n"].concat()),
        ("src/tip.rs", &inline("pub fn tip() -> u32 { 3 }", "#[test]\nfn tips() { assert_eq!(fees::tip(), 3); }\n")),
        ("tests/refund.rs", refunds),
        ("tests/suite/main.rs", "mod rounding;\n"),
        ("tests/suite/rounding.rs", ROUNDS_UP),
    ]);
    expect_verdicts(&repo, &["tips proven", "refunds proven", "rounds_up proven"]);
}

#[test]
fn a_crash_is_laid_to_the_test_that_caused_it() {
    let repo = broken_crate();
    let aborts = "pub fn fee(cents: u32) -> u32 {\n    if cents == 11 { std::process::abort() }\n    cents / 10\n}\n";
    repo.on_main(&[("src/lib.rs", aborts)]);
    repo.commit(&[("src/lib.rs", FIXED), ("tests/fee.rs", &[ROUNDS_UP, TAKES_A_TENTH].concat())]);
    expect_verdicts(&repo, &["rounds_up proven", "takes_a_tenth passes-without-change"]);
}

#[test]
fn a_workspace_member_is_tested_against_the_old_code_of_its_sibling() {
    let repo = Repo::default();
    repo.on_main(&[
        ("Cargo.toml", "[workspace]\nmembers = [\"crates/*\"]\nresolver = \"2\"\n"),
        ("crates/fees/Cargo.toml", &manifest("fees")),
        ("crates/fees/src/lib.rs", BROKEN),
        ("crates/shop/Cargo.toml", &(manifest("shop") + "[dependencies]\nfees = { path = \"../fees\" }\n")),
        ("crates/shop/src/lib.rs", ""),
    ]);
    repo.commit(&[
        ("crates/fees/src/lib.rs", FIXED),
        ("crates/shop/tests/fee.rs", ROUNDS_UP),
        ("crates/tips/Cargo.toml", &manifest("tips")),
        ("crates/tips/src/lib.rs", "pub fn tip() {}\n"),
    ]);
    expect_verdicts(&repo, &["rounds_up proven"]);
}

#[test]
fn data_that_the_code_ships_is_part_of_the_change_and_fixtures_are_not() {
    let repo = broken_crate();
    repo.on_main(&[("src/lib.rs", "pub const SIGN: &str = include_str!(\"sign.txt\");\n"), ("src/sign.txt", "$")]);
    let tests = "#[test]\nfn in_euros() { assert_eq!(fees::SIGN, \"€\"); }\n\
                 #[test]\nfn reads() { assert_eq!(std::fs::read(\"tests/data/sample.txt\").unwrap(), b\"1\"); }\n";
    repo.commit(&[("src/sign.txt", "€"), ("tests/sign.rs", tests), ("tests/data/sample.txt", "1")]);
    expect_verdicts(&repo, &["in_euros proven", "reads passes-without-change"]);
}

#[test]
fn the_policy_switches_features_on() {
    let repo = broken_crate();
    repo.on_main(&[("Cargo.toml", &(manifest("fees") + "[features]\ncards = []\n"))]);
    repo.commit(&[("src/lib.rs", &format!("#[cfg(feature = \"cards\")]\n{FIXED}")), ("tests/fee.rs", ROUNDS_UP)]);
    prove(&repo).refused(&["rounds_up", "does not compile"]);
    repo.write(".tdd-audit.toml", "[prove.arguments]\ncargo = [\"--all-features\"]\n");
    expect_verdicts(&repo, &["rounds_up proven"]);
}

#[test]
fn built_dependencies_are_reused_and_the_build_folder_is_only_read() {
    let repo = broken_crate();
    let (library, count) = (repo.beside("rates"), repo.write_home("builds", ""));
    library.write("Cargo.toml", manifest("rates"));
    library.write("src/lib.rs", "include!(concat!(env!(\"OUT_DIR\"), \"/rate.rs\"));\n");
    let script = format!(
        "fn main() {{\nstd::fs::write({count:?}, std::fs::read_to_string({count:?}).unwrap() + \"+\").unwrap();\n\
         std::fs::write(std::env::var(\"OUT_DIR\").unwrap() + \"/rate.rs\", \"pub const RATE: u32 = 10;\").unwrap();\n}}\n"
    );
    library.write("build.rs", script);
    library.git(&["init", "-q"]);
    library.commit(&[]);
    let address = format!("file://{}", library.path.display());
    repo.on_main(&[("Cargo.toml", &format!("{}[dependencies]\nrates = {{ git = {address:?} }}\n", manifest("fees")))]);
    repo.commit(&[("src/lib.rs", &FIXED.replace("10", "rates::RATE")), ("tests/fee.rs", ROUNDS_UP)]);
    let (cargo_home, target) = (repo.home.join("cargo"), repo.home.join("target"));
    let repo = repo.with_env("CARGO_HOME", &cargo_home.to_string_lossy());
    let repo = repo.with_env("CARGO_TARGET_DIR", &target.to_string_lossy());
    repo.run("cargo", &["test"]).succeeded();
    let built = stamps(&target);

    expect_verdicts(&repo, &["rounds_up proven"]);
    assert_eq!(fs::read_to_string(&count).unwrap(), "+");
    assert_eq!(stamps(&target), built);
    assert!(!repo.run("cargo", &["test"]).succeeded().err.contains("Compiling"));
}

fn stamps(folder: &Path) -> Vec<(PathBuf, SystemTime)> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().map(Result::unwrap);
    entries.map(|entry| (entry.path().into(), entry.metadata().unwrap().modified().unwrap())).collect()
}

#[test]
fn a_dependency_named_like_the_package_is_reused_too() {
    let repo = broken_crate();
    let library = repo.beside("older");
    library.write("Cargo.toml", manifest("fees").replace("0.1.0", "0.0.1"));
    library.write("src/lib.rs", "");
    library.git(&["init", "-q"]);
    library.commit(&[]);
    let older = format!("older = {{ package = \"fees\", git = \"file://{}\" }}\n", library.path.display());
    repo.on_main(&[("Cargo.toml", &format!("{}[dependencies]\n{older}", manifest("fees")))]);
    repo.commit(&[("src/lib.rs", FIXED), ("tests/fee.rs", ROUNDS_UP)]);
    let repo = repo.with_env("CARGO_HOME", &repo.home.join("cargo").to_string_lossy());
    repo.run("cargo", &["test"]).succeeded();
    let printed = expect_verdicts(&repo.with_env("TDD_AUDIT_SHOW_RUNS", "1"), &["rounds_up proven"]).err;
    assert_eq!(["Compiling fees v0.0.1", "Compiling fees v0.1.0"].map(|line| printed.matches(line).count()), [0, 2]);
}

#[test]
fn the_features_that_gate_a_test_or_a_piece_are_switched_on() {
    let repo = Repo::default();
    let manifest = "[package]\nname = \"fee\"\nversion = \"0.1.0\"\n\n[features]\nround = []\ntips = []\n";
    let library = |fee: &str, tests: &str| format!("#[cfg(feature = \"tips\")]\npub mod tips;\n\n{fee}\n{tests}");
    let tips = |cents| {
        format!(
            "pub fn tip() -> u32 {{\n    {cents}\n}}\n\npub fn cap() -> u32 {{\n    {cents}\n}}\n\n\
            #[test]\nfn agree() {{\n    assert_eq!(tip(), cap());\n}}\n"
        )
    };
    let base = library("pub fn fee() -> u32 {\n    1\n}\n", "");
    repo.on_main(&[("Cargo.toml", manifest), ("src/lib.rs", &base), ("src/tips.rs", &tips(1))]);
    let tests = "#[cfg(feature = \"round\")]\n#[test]\nfn due() {\n    assert_eq!(fee(), 2);\n}\n\n\
        #[cfg(not(feature = \"round\"))]\n#[test]\nfn due() {\n    assert_eq!(fee(), 1);\n}\n";
    let fee = "pub fn fee() -> u32 {\n    1 + cfg!(feature = \"round\") as u32\n}\n";
    repo.commit(&[("src/lib.rs", &library(fee, tests)), ("src/tips.rs", &tips(2))]);
    expect_verdicts(&repo, &["due proven", "due passes-without-change"]);
    assert_eq!(repo.audit(&["--prove"]).json()["shown"]["tested"], 2);
}
