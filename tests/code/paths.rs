use tdd_audit::policy::Policy;
use tdd_audit::policy::paths::Role;

#[track_caller]
fn all_have(role: Role, paths: &str) {
    let policy = Policy::defaults().expect("the defaults");
    for path in paths.split_whitespace() {
        assert_eq!(policy.paths.role(path), role, "{path}");
    }
}

#[test]
fn production_code() {
    all_have(
        Role::Production,
        "main.go src/contest.py src/Latest.java app/docs/page.tsx internal/spec/parse.go src/build.rs src/target/arm.rs
         src/main/java/com/acme/examples/Demo.java api/src/main/java/org/spec/test/ABTest.java src/app.config.service.ts
         packages/cli/src/scripts/run.ts src/click/testing.py",
    );
}

#[test]
fn tests_and_what_supports_them() {
    all_have(
        Role::Test,
        "tests/it/main.rs src/parse/tests.rs pkg/till_test.go src/Till.test.tsx spec/till_spec.rb conftest.py Tests/Till.swift
         src/test/java/com/acme/fixtures/Tills.java app/src/integrationTest/kotlin/Till.kt Shop.Tests/Till.cs
         crates/shop-test-support/src/lib.rs internal/testutil/repo.go src/__mocks__/fs.js scripts/release.test.ts
         tests/examples/helpers.py src/test-utils.tsx cmd/shop/e2e_test/env.go",
    );
}

#[test]
fn neither() {
    all_have(
        Role::Other,
        "README.md Cargo.toml vendor/lib/till_test.go web/node_modules/a/index.js api/till.pb.go src/types.d.ts build.rs
         crates/a/build.rs setup.py vite.config.ts .eslintrc.js scripts/release.py examples/shop/src/main.rs docs/conf.py
         examples/shop/src/main/java/Shop.java benches/parse.rs .github/tools/label.js src/migrations/0001_start.ts
         tests/fixtures/broken.py dist/index.js src/Button.stories.tsx src/jmh/java/Parse.java",
    );
}

#[test]
fn test_data_is_told_from_other_files() {
    let paths = Policy::defaults().expect("the defaults").paths;
    for path in ["tests/cmd/help.stdout", "pkg/testdata/in.go", "src/__snapshots__/a.snap", "src/test/resources/a.xml"]
    {
        assert!(paths.is_test_data(path), "{path}");
    }
    for path in ["tests/test_till.py", "docs/till.md", "vendor/a/tests/in.txt"] {
        assert!(!paths.is_test_data(path), "{path}");
    }
}

#[test]
fn the_policy_outranks_the_built_in_names() {
    let policy = Policy::parse("policy", "[paths]\ntests = [\"src/checks/\"]\nignore = [\"tests/old/**\"]\n");
    let paths = policy.expect("a policy").paths;
    assert_eq!([paths.role("src/checks/till.py"), paths.role("tests/old/test_till.py")], [Role::Test, Role::Other]);
}
