use crate::support::{CODE_TICKED, LIST, PLANNED, Repo};

const POLICY: &str = ".tdd-audit.toml";
const WORKFLOW: &str = ".github/workflows/tdd-audit.yml";

#[test]
fn it_says_what_it_found_and_what_to_do_next() {
    let repo = Repo::default();
    repo.commit(&[(LIST, PLANNED), ("src/a.py", "a = 1\n"), ("src/b.py", "b = 1\n"), ("tests/test_a.py", "\n")]);
    let run = repo.tool(&["init"]);
    for words in ["2 source files and 1 test file", "1 task list", "Wrote .tdd-audit.toml", "hook install --record"] {
        assert!(run.succeeded().out.contains(words), "no {words:?} in {}", run.out);
    }
}

#[test]
fn old_faults_predate_the_audit_and_new_ones_do_not() {
    let repo = Repo::default();
    let base = repo.on_main(&[("specs/001-old/tasks.md", &CODE_TICKED.replace("refund", "invoice"))]);
    repo.commit(&[(LIST, CODE_TICKED)]);
    repo.tool(&["init"]).succeeded();
    assert!(repo.read(POLICY).contains(&format!("\nsince = \"{base}\"\n")));
    assert!(repo.read(POLICY).contains("\nwaivers = \"reviewed\"\n"));
    let found = repo.audit(&["--all"]).expect("task-order", &["task-order error test-open"]);
    assert_eq!(found[0]["location"]["path"], LIST);
}

#[test]
fn every_commented_setting_is_valid() {
    let repo = Repo::default();
    repo.tool(&["init"]).succeeded();
    let policy = repo.read(POLICY);
    let is_setting = |line: &&str| line.starts_with('[') || line.contains(" = ");
    let lines = policy.lines().map(|line| line.strip_prefix("# ").filter(is_setting).unwrap_or(line));
    repo.write(POLICY, lines.collect::<Vec<_>>().join("\n"));
    assert!(repo.read(POLICY).contains("\n[rules]\n"));
    repo.audit(&[]).succeeded();
}

#[test]
fn a_repository_with_no_commit_can_be_set_up() {
    let repo = Repo::init(&[]);
    assert!(repo.tool(&["init"]).succeeded().out.contains("no commits yet"));
    repo.commit(&[]);
    repo.audit(&[]).succeeded();
}

#[test]
fn nothing_is_overwritten() {
    let repo = Repo::default();
    repo.write(POLICY, "waivers = \"off\"\n");
    repo.write(WORKFLOW, "name: mine\n");
    assert!(!repo.tool(&["init"]).succeeded().out.contains("Wrote"));
    assert_eq!([repo.read(POLICY), repo.read(WORKFLOW)], ["waivers = \"off\"\n", "name: mine\n"]);
}

#[test]
fn a_workflow_that_already_audits_gets_no_twin() {
    let repo = Repo::default();
    repo.write(".github/workflows/ci.yml", "steps:\n  - uses: some/tdd-audit@v1\n");
    assert!(repo.tool(&["init"]).succeeded().out.contains("ci.yml"));
    assert!(!repo.path.join(WORKFLOW).exists());
}

#[test]
fn a_workflow_that_misses_a_new_base_or_a_label_is_told_what_to_add() {
    let all = Some("edited, labeled, unlabeled");
    for (triggers, missing) in [
        ("on: [push, pull_request]", all),
        ("on:\n- pull_request", all),
        ("on:\n  issues:\n    types: [edited]\n  pull_request:\n  label:\n    types: [edited]", all),
        ("\"on\":\r\n  pull_request_target:\r\n    types: [opened, unlabeled] # edited\r", Some("edited, labeled")),
        ("on:\n  pull_request:\n    types: [opened, synchronize, reopened, labeled, unlabeled]", Some("edited")),
        ("on:\n  pull_request:\n\n# All of them\n    types:\n    - edited\n    - labeled\n    - unlabeled", None),
        ("on: { pull_request: { types: [edited, labeled, unlabeled] } }", None),
        ("name: audit\r# Old line ends\ron: pull_request", all),
        ("on: push", None),
    ] {
        let repo = Repo::default();
        let job = "jobs:\n  audit:\n    if: github.event.pull_request\n    steps:\n      - uses: some/tdd-audit@v1\n";
        repo.write(".github/workflows/a.yml", format!("on: push\n{job}"));
        repo.write(".github/workflows/b.yaml", format!("{triggers}\n{job}"));
        let said = repo.tool(&["init"]).succeeded().out.clone();
        let advice = said.split_once("b.yaml does not run on ").and_then(|(_, rest)| rest.split_once('.'));
        assert_eq!(advice.map(|(types, _)| types), missing, "{triggers}: {said}");
    }
}

#[test]
fn its_own_workflow_lacks_nothing_and_is_the_one_in_the_manual() {
    let repo = Repo::default();
    repo.tool(&["init", "--action", concat!("OWNER/tdd-audit@v", env!("CARGO_PKG_VERSION"))]).succeeded();
    assert!(repo.read(WORKFLOW).contains("types: [opened, synchronize, reopened, edited, labeled, unlabeled]"));
    assert!(!repo.tool(&["init"]).succeeded().out.contains("does not run on"));
    assert!(include_str!("../../docs/github-action.md").contains(&repo.read(WORKFLOW)));
}

#[test]
fn a_file_that_github_does_not_run_is_no_workflow() {
    let repo = Repo::default();
    repo.write(".github/workflows/ci.yml.bak", "steps:\n  - uses: some/tdd-audit@v1\n");
    repo.tool(&["init"]).succeeded();
    assert!(repo.path.join(WORKFLOW).exists());
}

#[test]
fn a_hook_manager_gets_its_recipe_in_place_of_the_installer() {
    let repo = Repo::default();
    repo.write("lefthook.yml", "");
    let run = repo.tool(&["init"]);
    assert!(run.out.contains("lefthook recipe") && !run.out.contains("hook install"), "{}", run.out);
}

#[test]
fn the_action_is_named_or_else_the_gap_is() {
    let repo = Repo::default();
    let run = repo.tool(&["init"]);
    assert_eq!(repo.read(WORKFLOW).contains("OWNER/"), run.out.contains("replace OWNER/"));
    repo.remove(WORKFLOW);
    assert!(!repo.tool(&["init", "--action", "team/tdd-audit@main"]).succeeded().out.contains("OWNER"));
    assert!(repo.read(WORKFLOW).contains("- uses: team/tdd-audit@main"));
    repo.tool(&["init", "--action", "team"]).refused(&["OWNER/REPO@REF"]);
}

#[test]
#[ignore = "needs actionlint"]
fn the_workflow_is_valid() {
    let repo = Repo::default();
    repo.tool(&["init"]).succeeded();
    repo.run("actionlint", &[WORKFLOW]).succeeded();
}

/// The workflow that `init` writes for a repository with these files.
fn workflow_for(paths: &[&str]) -> (Repo, String) {
    let repo = Repo::default();
    repo.commit(&paths.iter().map(|path| (*path, "\n")).collect::<Vec<_>>());
    repo.tool(&["init"]).succeeded();
    let workflow = repo.read(WORKFLOW);
    (repo, workflow)
}

const PROJECTS: [(&[&str], &str); 16] = [
    (&["Cargo.toml", "src/lib.rs"], "cargo test --no-run"),
    (&["go.mod", "fee_test.go"], "go mod download"),
    (&["pyproject.toml", "uv.lock", "tests/test_fee.py"], "uv sync"),
    (&["pyproject.toml", "poetry.lock", "tests/test_fee.py"], "poetry install"),
    (&["setup.py", "tests/test_fee.py"], "pip install"),
    (&["package.json", "package-lock.json", "fee.test.js"], "npm ci"),
    (&["package.json", "pnpm-lock.yaml", "apps/web/package.json", "apps/web/fee.test.ts"], "pnpm install"),
    (&["package.json", "bun.lock", "fee.test.ts"], "bun install"),
    (&["Gemfile", "spec/fee_spec.rb"], "bundle install"),
    (&["composer.json", "tests/FeeTest.php"], "composer install"),
    (&["mix.exs", "test/fee_test.exs"], "mix deps.get"),
    (&["pom.xml", "src/test/java/FeeTest.java"], "mvn"),
    (&["settings.gradle.kts", "src/test/kotlin/FeeTest.kt"], "testClasses"),
    (&["Shop.Tests/Shop.Tests.csproj", "Shop.Tests/FeeTests.cs"], "dotnet restore"),
    (&["pubspec.yaml", "test/fee_test.dart"], "dart pub get"),
    (&["CMakeLists.txt", "tests/fee_test.c"], "cmake"),
];

#[test]
fn a_project_with_a_runner_gets_proof_and_the_step_that_installs_for_it() {
    for (paths, install) in PROJECTS {
        let (_, workflow) = workflow_for(paths);
        let (before_audit, audit) = workflow.rsplit_once("- uses: ").unwrap();
        assert!(before_audit.contains(install) && audit.contains("prove: true"), "{workflow}");
        assert!(!workflow.contains("apps/web"), "{workflow}");
    }
}

#[test]
fn each_project_of_a_repository_is_installed_in_its_own_folder() {
    let paths = ["my api: v2/go.mod", "my api: v2/fee_test.go", "docs/package.json", "tests/data/app/Cargo.toml"];
    let (_, workflow) = workflow_for(&paths);
    assert!(workflow.contains("working-directory: \"my api: v2\""), "{workflow}");
    assert!(!workflow.contains("npm") && !workflow.contains("cargo"), "{workflow}");
}

#[test]
fn with_no_runner_proof_stays_off() {
    assert!(!workflow_for(&["Package.swift", "Tests/FeeTests.swift"]).1.contains("prove"));
}

#[test]
#[ignore = "needs actionlint"]
fn each_install_step_is_valid() {
    for (paths, _) in PROJECTS {
        workflow_for(paths).0.run("actionlint", &[WORKFLOW]).succeeded();
    }
}
