//! What a shell command did.

use itertools::Itertools;
use proptest::prelude::*;
use tdd_audit::activity::{CallEnding, Interpreter, Roots, Step, test_scope};
use tdd_audit::model::event::EventKind;
use tdd_audit::policy::Policy;

use crate::steps::{POLICY, in_app, run, shell, told};
use crate::support::seeded;

#[track_caller]
fn each(cases: &[(&str, &str)]) {
    let wrong = cases.iter().map(|(command, wanted)| (command, wanted, told(&shell(command, 0, ""))));
    let wrong = wrong.filter(|(_, wanted, got)| got != **wanted).collect_vec();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

const WROTE: &str = "production src/fee.py";

#[test]
fn every_way_to_write_a_file() {
    each(
        &[
            "generate > src/fee.py",
            "echo 'RATE = 2' >> ./src/../src/fee.py",
            "generate &> '/app/src/fee.py'",
            "cat > src/fee.py <<'END'\nRATE = 2 > 1\nrm tests/test_fee.py\nEND",
            "cat <<END | tee src/fee.py >/dev/null\r\nRATE = 2\r\nEND\r\n",
            "{ echo a; echo b; } > src/fee.py",
            "sed -i '' -e 's/1/2/' src/fee.py",
            "sed -E -i.bak \"s/(a)$/b/\" src/fee.py",
            "sed -i .orig 's/1/2/' src/fee.py",
            "sed --expression='s/(1)/2/' --in-place src/fee.py",
            "perl -0pi -e 's/1/2/' src/fee.py",
            "cp -f /tmp/fee.py src",
            "mv /tmp/draft src/fee.py",
            "cd src; sed -i s/1/2/ fee.py",
            "(cd docs && ls) && cd src && cd - && sed -i s/1/2/ src/fee.py",
            "pushd docs && cd api && popd && sed -i s/1/2/ src/fee.py",
            "cd src && cd - && cd - && sed -i s/1/2/ fee.py",
            "cd docs && (cd api) && cd - && sed -i s/1/2/ src/fee.py",
            "Push-Location docs; Set-Location api; Pop-Location; Set-Content -Path src\\fee.py -Value 2",
            "cd /tmp && cd \"$(git rev-parse --show-toplevel)\" && sed -i s/1/2/ src/fee.py",
            "file=src/fee.py; sed -i s/1/2/ \"$file\"",
            "for name in fee; do sed -i s/1/2/ src/${name}.py; done",
            "sudo sh -c \"echo 'RATE = 2' > src/fee.py\"",
            "/bin/zsh -lc 'sed -i s/1/2/ src/fee.py'",
            "bash <<'END'\nsed -i s/1/2/ src/fee.py\nEND",
            "apply_patch <<'END'\n*** Begin Patch\n*** Update File: src/fee.py\n@@\n-RATE = 1\n+RATE = 2\n*** End Patch\nEND",
            "git apply <<'END'\n--- a/src/fee.py\n+++ b/src/fee.py\n@@ -1 +1 @@\n-RATE = 1\n+RATE = 2\nEND",
            "python3 - <<'END'\np = 'src/fee.py'\nopen(p, 'w').write(open(p).read().replace('1', '2'))\nEND",
            "node -e \"fs.writeFileSync('src/fee.py', '')\"",
            "Set-Content -Path src\\fee.py -Value 2",
        ]
        .map(|command| (command, WROTE)),
    );
}

#[test]
fn what_only_looks_like_a_write_or_a_run() {
    each(
        &[
            "echo \"rate > src/fee.py\"",
            "sed -n '/import/p' src/fee.py 2>&1",
            "awk '$1 > 2' src/fee.py",
            "[[ a > src/fee.py ]]",
            "python -c 'print(open(\"src/fee.py\").read())'",
            "rg 'cargo test' && which pytest",
            "test -d tests && ls tests",
            "gh pr create --body \"$(cat <<'END'\nRun `npm test` > src/fee.py (it's quick)\nEND\n)\"",
            "pip install pytest",
            "npm install -D vitest",
            "npm run build:tests",
            "pytest --collect-only",
            "cargo test --no-run",
            "go test -c ./ledger",
            "npx vitest list",
            "npm test -- --listTests",
            "ctest -N",
            "swift test list",
            "deno test --no-run",
            "dotnet test -t",
            "sbt Test/compile",
            "./build/fee_test --gtest_list_tests",
            "npx playwright install",
            "mvn package -DskipTests",
            "./gradlew build -x test",
            "git restore --staged src/fee.py",
            "git checkout -b refunds",
            "git stash list",
            "cd /tmp/other && git commit -m Work",
        ]
        .map(|command| (command, "")),
    );
}

#[test]
fn other_changes_to_files() {
    each(&[
        ("cat >> tests/test_fee.py <<'END'\ndef test_fee():\n    assert fee(1)\nEND", "test tests/test_fee.py +1"),
        ("git mv src/fee.py src/charge.py", "production src/charge.py move"),
        ("mv src/fee.py /tmp/", "production src/fee.py delete, other"),
        ("rm -f src/fee.py", "production src/fee.py delete"),
        ("echo x > ../elsewhere/fee.py", "other"),
        ("echo x > ~/fee.py", "other"),
        ("sed -i s/a/b/ src/*.py", "other unknown"),
        ("rg -l fee | xargs sed -i s/a/b/", "other unknown"),
        ("cd $SOMEWHERE && sed -i s/a/b/ fee.py", "other unknown"),
        ("git apply fix.patch", "other unknown"),
        ("echo x > 'src/$id.tsx'", "production src/$id.tsx"),
        ("echo x > src/$id.tsx", "other unknown"),
        ("cd $SOMEWHERE && echo x > '/app/src/$id.tsx'", "production src/$id.tsx"),
        ("cd src/$PART && echo x > fee.py", "other unknown"),
        ("cd /tmp/$PART && echo x > fee.py", "other"),
        ("sh -c \"echo x > src/$NAME.py; echo x > 'lib/$NAME.py'\"", "other unknown"),
        ("cp fee.py src/$NAME", "other unknown"),
        (
            "root=$(git rev-parse --show-toplevel); cd docs; sh -c \"rm $root/src/fee.py\"",
            "production src/fee.py delete",
        ),
        ("python -c \"for p in ['src/fee.py', 'a.md']: open(p, 'w')\"", "production src/fee.py unknown, other unknown"),
    ]);
}

#[test]
fn wsl_runs_a_command_in_the_same_repository() {
    let mut interpreter = Interpreter::new(&POLICY, &[r"D:\shop".into()]);
    for command in [
        "wsl.exe -d Ubuntu -- bash -lc 'cd /mnt/d/shop/api && pytest'",
        "wsl -e sh -c 'cd api && pytest'",
        "wsl --user dev --cd api pytest",
        "wsl --cd 'D:\\shop\\api' --exec python3 -m pytest",
        "wsl 'cd api; pytest'",
    ] {
        let step = Step::Shell { command, ending: CallEnding::Exited(1), output: "" };
        let events = interpreter.interpret(r"D:\shop", step);
        let [EventKind::TestRun(run)] = events.as_slice() else { panic!("{command}: {events:?}") };
        assert_eq!((told(&events).as_str(), run.scope.folder.as_deref()), ("fail", Some("api")), "{command}");
    }
    each(&[("wsl --list --verbose", ""), ("wsl sed -i s/1/2/ src/fee.py", WROTE)]);
    let shared = Roots::new(&POLICY, &[r"\\wsl.localhost\Ubuntu\home\dev\shop".into()]);
    assert_eq!(shared.locate("/home/dev/shop", "fee.py").as_deref(), Some("fee.py"));
}

#[test]
fn what_may_have_written_or_run_tests_is_never_dropped() {
    each(&[
        (
            "if [ -d src ]; then echo 'A = 1' > src/a.py; else echo 'B = 1' > src/b.py; fi",
            "production src/a.py unknown, production src/b.py unknown",
        ),
        ("if [ ! -f src/a.py ]; then echo 'A = 1' > src/a.py; fi", "production src/a.py unknown"),
        ("case $1 in a) rm src/a.py;; *) :;; esac", "production src/a.py unknown"),
        ("python - <<'END'\nwith open('src/fee.py', 'r+') as file: file.truncate()\nEND", WROTE),
        ("python -c \"import shutil; shutil.copy(a, b)\"", "other unknown"),
        ("node -e \"fs.renameSync(a, b)\"", "other unknown"),
        (
            "cat > /tmp/fix.py <<'END'\nopen('src/fee.py', 'w').write('')\nEND\npython3 /tmp/fix.py",
            "other, production src/fee.py",
        ),
        ("python -c \"import subprocess; subprocess.run(['pytest'])\"", "unreadcommand"),
        ("python -c \"import subprocess; subprocess.run(['git', 'log'])\"", ""),
    ]);
}

#[test]
fn commits_stashes_and_reverts() {
    each(&[
        ("git add . && git -c core.editor=true commit -q --amend", "amend"),
        ("git stash push -m wip && git stash pop", "stash, unstash"),
        ("git -C src checkout main -- fee.py", "revert [src/fee.py]"),
        ("git restore --source HEAD~ src/fee.py", "revert [src/fee.py]"),
        ("git checkout -- README.md", ""),
        ("git checkout main", "revert []"),
        ("git reset --hard", "revert []"),
    ]);
    assert_eq!(told(&shell("git commit -m Work", 1, "nothing to commit\n")), "");
    assert_eq!(told(&shell("git commit -m Work | tail -1", 0, "hook refused\n")), "hook refused commit");
    assert_eq!(told(&shell("git commit -m Work && git push", 1, "[main 0a1b2c3] Work\nrejected\n")), "commit");
}

#[test]
fn what_was_denied_or_failed_did_not_happen() {
    let denied =
        |command| told(&in_app().interpret("/app", Step::Shell { command, ending: CallEnding::Blocked, output: "" }));
    assert_eq!(denied("sed -i s/1/2/ src/fee.py && pytest"), "blocked production src/fee.py");
    assert_eq!(denied("pytest && git commit -m Work"), "blocked");
    assert_eq!(told(&shell("pytest 'unclosed", 2, "bash: -c: line 1: unexpected EOF while looking for matching")), "");
    assert_eq!(told(&shell("cp /tmp/absent src/fee.py", 1, "")), "blocked production src/fee.py");
    assert_eq!(told(&shell("pytest && sed -i s/1/2/ src/fee.py", 1, "1 failed in 0.1s\n")), "fail");
}

#[test]
fn runners_and_wrappers() {
    each(
        &[
            "cargo +nightly test",
            "cargo +nightly t",
            "cargo nextest run",
            "npx vitest@latest run",
            "npx jest@29.7",
            "bundle exec parallel_rspec",
            "& \".\\.venv\\Scripts\\python.exe\" -m pytest",
            "RUST_LOG=1 nice -n 5 timeout 60s cargo test",
            "uv run --with httpx python -m pytest",
            ".venv/bin/python3.12 -m unittest discover",
            "go -C api test ./...",
            "pnpm --filter web exec vitest run",
            "yarn workspace web jest",
            "node --import tsx --test",
            "./node_modules/.bin/mocha",
            "npm --prefix web run test:unit",
            "npm t",
            "bun run test",
            "mise run test:ci",
            "mise exec go@1.25 -- go test ./...",
            "make -j 4 lint test",
            "turbo run test",
            "docker compose -f dev.yml exec -T web bundle exec rspec",
            "php vendor/bin/phpunit",
            "./mvnw -q verify",
            ".\\gradlew.bat :app:testDebugUnitTest",
            "dotnet test",
            "fvm flutter test",
            "MIX_ENV=test mix test",
            "sbt clean core/test",
            "python manage.py test",
            "bash scripts/run-tests.sh",
            "tools/run_tests",
        ]
        .map(|command| (command, "pass")),
    );
}

#[test]
fn another_task_counts_if_its_output_shows_tests() {
    for command in
        ["make check", "npm run ci", "./verify.sh", "python3 tools/all.py", "make", "dotnet run --project Shop.Tests"]
    {
        assert_eq!(told(&shell(command, 0, "2 passed in 0.10s\n")), "pass", "{command}");
        assert_eq!(told(&shell(command, 1, "error[E0425]: cannot find\n")), "", "{command}");
    }
}

#[test]
fn tests_may_be_started_by_any_program() {
    for command in [
        "doppler run --project shop --config ci -- pytest",
        "kubectl exec api -- pytest -q",
        "rtk test python -m pytest",
        "wsl pytest",
        "vp test",
        "cmd /c \"pytest -q\"",
        "cmd.exe //c npm test",
        "python tests/test_fee.py",
    ] {
        assert_eq!(told(&shell(command, 1, "2 failed in 0.10s\n")), "fail", "{command}");
    }
    for command in ["gh run view --job test --log", "grep -A3 pytest ci.log", "sed -n 1,9p test", "git show test"] {
        assert_eq!(told(&shell(command, 0, "2 failed in 0.10s\n")), "", "{command}");
    }
    assert_eq!(told(&shell("pip install pytest", 1, "ModuleNotFoundError: No module named 'pip'\n")), "");
}

#[test]
fn what_goes_on_to_run_tests_is_red_if_they_do_not_build() {
    for (command, output) in [
        ("./gradlew build", "> Task :compileTestJava FAILED\n"),
        ("mvn -q clean package", "[ERROR] COMPILATION ERROR :\n"),
        ("infisical run -- cargo test", "error[E0425]: cannot find function `fee`\n"),
        ("python tests/test_fee.py", "ModuleNotFoundError: No module named 'fee'\n"),
        ("ruby -Itest test/fee_test.rb", "test/fee_test.rb:2:in 'require': cannot load such file -- fee (LoadError)\n"),
    ] {
        assert_eq!(told(&shell(command, 1, output)), "fail", "{command}");
        assert_eq!(told(&shell(command, 1, "3 style problems\n")), "", "{command}");
    }
    assert_eq!(told(&shell("./gradlew check", 0, "BUILD SUCCESSFUL in 2s\n")), "pass");
    assert_eq!(told(&shell("./gradlew assemble", 1, "> Task :compileJava FAILED\n")), "");
}

#[test]
fn a_commit_hook_may_run_the_tests() {
    assert_eq!(told(&shell("git commit -m Work", 1, "1 failed in 0.10s\n")), "fail, hook refused commit");
    assert_eq!(told(&shell("git commit -m Work", 0, "1 passed in 0.10s\n[main 0a1b2c3] Work\n")), "pass, commit");
    assert_eq!(told(&shell("make ci && git commit -m Work", 1, "1 failed in 0.10s\n")), "fail");
    assert_eq!(told(&shell("make ci && git commit -m Work", 0, "1 passed in 0.10s\n")), "pass, commit");
}

#[test]
fn the_policy_names_more_test_commands() {
    let policy = Policy::parse("policy", "[sessions]\ntest_commands = ['./gate --quick']").expect("a policy");
    assert!(test_scope("cd api && ./gate --quick", &policy).is_some());
    assert!(test_scope("./gate --lint", &policy).is_none());
    let step = Step::Shell { command: "./gate --quick", ending: CallEnding::Exited(3), output: "" };
    assert_eq!(told(&Interpreter::new(&policy, &[]).interpret("", step)), "fail");
}

#[test]
fn scopes() {
    for (command, paths, by_name) in [
        ("pytest -q -x --tb short -n 4", "", false),
        ("go test -count 1 -timeout 30s ./...", "", false),
        ("cargo test --workspace --features serde -- --nocapture", "", false),
        ("npx vitest --run --reporter verbose", "", false),
        ("make test lint", "", false),
        ("mvn clean test", "", false),
        ("pytest -v tests/test_fee.py", "tests/test_fee.py", false),
        ("pytest tests/test_fee.py::test_rate", "tests/test_fee.py", true),
        ("cd api && npm test -- --silent src/fee.spec.ts", "api/src/fee.spec.ts", false),
        ("go test ./ledger/... ./fees -run TestRate", "fees ledger", true),
        ("cargo test --release rate", "", true),
        ("mvn test -Dtest=FeeTest", "", true),
        ("pytest --cov src/shop --deselect tests/test_a.py --ignore-glob tests/slow/", "", false),
        ("python manage.py test shop.tests", "", true),
        ("go test example.com/shop/fees", "", true),
        ("npx vitest related src/fee.ts", "", true),
        ("mix test test/fee_test.exs:12 --seed 0", "test/fee_test.exs", true),
        ("dart test -x slow", "", true),
        ("pytest -x tests", "tests", false),
        ("npm test -- -x -v -i tests/fee.test.js", "tests/fee.test.js", false),
        ("flutter test -N rounds --flavor dev", "", true),
        ("bin/rails test test/models -n test_rounds", "test/models", true),
        ("ctest -C Debug -R Fee", "", true),
        ("ctest -C Debug --output-on-failure", "", false),
        ("swift test -c release", "", false),
        ("sbt clean 'core/testOnly *FeeSuite'", "", true),
        ("invoke-pester -path tests/fees -output Detailed", "tests/fees", false),
        ("deno test --allow-read tests/ --filter rounds", "tests", true),
        ("cd /d api && pytest tests", "api/tests", false),
    ] {
        let scope = test_scope(command, &POLICY).expect(command);
        assert_eq!((&*scope.paths.iter().join(" "), scope.by_name), (paths, by_name), "{command}");
    }
}

#[test]
fn one_scope_covers_another() {
    let covers = |wide, narrow| run(wide, 0, "").scope.covers(&run(narrow, 0, "").scope);
    assert!(covers("go test ./...", "go test ./fees -run A"));
    assert!(covers("go test -v ./fees -run A", "cd fees && go test -run=A"));
    assert!(!covers("go test ./fees -run B", "go test ./fees -run A"));
    assert!(!covers("go test ./fee", "go test ./fees"));
    assert!(!covers("npm run test:unit", "npm run test:e2e"));
    assert!(!covers("cd /tmp/copy && go test ./...", "go test ./..."));
}

#[test]
fn no_argument_but_a_test_path_is_kept() {
    let command = "TOKEN=hush pytest --password hush --key a/hush --url=hush/x -k hush hush /home/hush/test_a.py";
    let stored = serde_json::to_string(&shell(command, 0, "hush")).expect("JSON");
    assert!(stored.contains("test_run") && !stored.contains("hush"), "{stored}");
}

#[test]
fn paths_from_any_machine() {
    let roots = Roots::new(&POLICY, &[r"C:\Code\App".into(), "/tmp/app/".into(), "/tmp/app/linked".into()]);
    for (folder, path, wanted) in [
        (r"C:\Code\App\src", r"..\lib\fee.py", Some("lib/fee.py")),
        ("/", "c:/code/app/fee.py", Some("fee.py")),
        ("/c/Code/App", "fee.py", Some("fee.py")),
        ("/", "/private/tmp/app/fee.py", Some("fee.py")),
        ("/tmp/app", "linked/fee.py", Some("fee.py")),
        ("/tmp/app", ".claude/worktrees/refunds/src/fee.py", Some("src/fee.py")),
        ("/tmp/app", "../app-v2/fee.py", None),
        ("/tmp/app", ".git/hooks/check.py", None),
        (r"C:\Code\App", r"D:\fee.py", None),
    ] {
        assert_eq!(roots.locate(folder, path).as_deref(), wanted, "{path}");
    }
    each(&[("git worktree add -b fix ../fix && cd ../fix && sed -i s/1/2/ src/fee.py", WROTE)]);
}

#[test]
fn a_command_past_the_limits_is_unread() {
    let nested =
        |open: &str, close: &str, depth| format!("pytest; {}pytest{}", open.repeat(depth), close.repeat(depth));
    for command in [
        nested("( ", " )", 50_000),
        nested("$(", ")", 50_000),
        nested("{ echo }; ", "; }", 5_000),
        nested("if a; then ", "; fi", 30),
        format!("pytest; [[ {}a ]]", "! ".repeat(50_000)),
        format!("pytest {}", "x".repeat(2 << 20)),
        nested(&format!("for a in {}; do ", "1 ".repeat(50)), "; done", 8).replace("do pytest", "do (( 1 ))"),
        format!("cp {} {}", "a ".repeat(20_000), "b".repeat(20_000)),
        "pytest 'unclosed".into(),
    ] {
        assert_eq!(shell(&command, 0, ""), [EventKind::UnreadCommand], "{}", &command[..16]);
    }
    for command in
        [nested("echo \"$(", ")\"", 390), nested("${a:-", "}", 390), nested("(( ", "", 4), nested("( ", "", 8)]
    {
        assert!(!shell(&command, 0, "").is_empty(), "{}", &command[..16]);
    }
}

#[test]
fn no_chain_or_nest_overflows_the_stack() {
    const MANY: usize = 100_000;
    // What comes first, what is repeated, what is in the middle, what is repeated after it, and what comes last.
    for [start, open, middle, close, end] in [
        ["[[ ", "a && ", "a", "", " ]]"],
        ["[[ ", "a || ", "a", "", " ]]"],
        ["[[ ", "]] && ", "a", "", " ]]"],
        ["[[ ", "( ", "a", " )", " ]]"],
        ["[[ a =~ ", "(", "a", ")", " ]]"],
        ["cat <([[ ", "a && ", "a", "", " ]])"],
        ["bash -c '[[ ", "a && ", "a", "", " ]]'"],
        ["", "! ", "a", "", ""],
        ["(( ", "(", "1", ")", " ))"],
        ["", "a[", "1", "]", "=1"],
        ["echo ", "a[", "", "", ""],
        ["", "coproc ", "a", "", ""],
        ["", "f()(", "a", ")", ""],
        ["", "a | ", "a", "", ""],
        ["", "a && ", "a", "", ""],
    ] {
        let command = format!("pytest; {start}{}{middle}{}{end}", open.repeat(MANY), close.repeat(MANY));
        assert_eq!(shell(&command, 0, ""), [EventKind::UnreadCommand], "{}", &command[..24]);
    }
    let branches = format!("pytest; if a; then a; {}fi", "elif a; then a; ".repeat(50_000));
    assert_eq!(shell(&branches, 0, ""), [EventKind::UnreadCommand]);
}

#[test]
fn a_nest_that_the_parser_would_try_in_every_way_is_not_read() {
    for open in ["case a in a) ", "time -p case a in a) ", "function f case a in a) ", "case a in a) echo ]] >esac; "] {
        let command = format!("pytest; {}a{}", open.repeat(60), "; esac".repeat(60));
        assert_eq!(shell(&command, 0, ""), [EventKind::UnreadCommand], "{open}");
    }
}

#[test]
fn ordinary_conditions_cases_and_arrays_are_read() {
    let cases = "case $a in a) ls;; (b) ls;; esac; ".repeat(20);
    let document = format!("cat <<EOF\nrows[0] = {}\nEOF\n", "f(1) + ".repeat(50));
    for before in [&format!("[[ {}a ]]; ", "a && ".repeat(50)), &cases, &document, "a[$((i + 1))]=1; "] {
        assert_eq!(told(&shell(&format!("{before}echo 1 > src/fee.py"), 0, "")), WROTE, "{before}");
    }
}

const PIECES: &[&str] = &[
    "pytest",
    "git commit",
    "sed -i",
    "cd",
    "src/é.py",
    " ",
    " ",
    " ",
    "\n",
    ";",
    "&&",
    "|",
    "&",
    ">",
    "<<",
    "<<-",
    "E",
    "'",
    "\"",
    "`",
    "$(",
    "${",
    "$((",
    "(",
    ")",
    "{",
    "}",
    "\\",
    "#",
    "for a in",
    "do",
    "done",
    "case",
    "sh -c",
    "99999999999",
    "$a",
    "a=",
    "[[",
    "]]",
    "~",
    "C:",
];

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn no_command_gives_a_path_that_leaves_the_repository(pieces in prop::collection::vec(prop::sample::select(PIECES), 1..14)) {
        for event in shell(&format!("pytest >{}", pieces.concat()), 0, "") {
            if let EventKind::Write(write) = event {
                let is_inside = |path: &str| path.split('/').all(|name| !["", ".."].contains(&name)) && !path.contains('\0');
                prop_assert!(write.path.as_deref().is_none_or(is_inside), "{write:?}");
            }
        }
    }
}
