use tdd_audit::model::role::Role;
use tdd_audit::policy::Policy;

use crate::support::Repo;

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
         test.c src/test.cpp tests/examples/helpers.py src/test-utils.tsx cmd/shop/e2e_test/env.go",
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

/// How many of the `added` files count as source, in a repository that already holds the `existing` ones.
fn sources_among(existing: &str, added: &str) -> u64 {
    let repo = Repo::default();
    repo.on_main(&existing.split_whitespace().map(|path| (path, "")).collect::<Vec<_>>());
    repo.commit(&added.split_whitespace().map(|path| (path, "// New\n")).collect::<Vec<_>>());
    repo.audit(&[]).json()["shown"]["changed_files"].as_u64().expect("a count")
}

#[test]
fn a_folder_inside_a_source_package_is_source() {
    for (existing, added) in [
        ("pyproject.toml shop/__init__.py", "shop/coverage/plan.py shop/templates/mail.py shop/scripts/run.py"),
        ("shop/__init__.py shop/setup.py", "shop/docs/render.py shop/orders/examples/pick.py shop/spec/parse.py"),
        ("go.mod shop/shop.go", "shop/build/plan.go shop/gen/id.go shop/dist/route.go"),
        ("web/package.json web/shop/index.ts", "web/shop/out/box.ts web/shop/demo/mode.ts web/shop/ci/check.ts"),
        ("Shop/Shop.csproj Shop/Orders/Order.cs", "Shop/Orders/Docs/A.cs Shop/Orders/Build/B.cs Shop/Orders/Out/C.cs"),
        ("composer.json", "Shop/Coverage/Plan.php Shop/Build/Kit.php Shop/Target/Goal.php"),
    ] {
        assert_eq!(sources_among(existing, added), 3, "{added}");
    }
}

#[test]
fn a_folder_at_the_root_of_a_project_is_not() {
    for (existing, added) in [
        ("main.go __init__.py", "build/make.go docs/conf.py scripts/release.py coverage/sorter.js"),
        ("packages/ui/package.json packages/ui/index.js", "packages/ui/dist/index.js packages/ui/build/index.js"),
        ("api/pyproject.toml api/__init__.py", "api/scripts/seed.py api/docs/conf.py"),
        ("backend/requirements.txt backend/main.py", "backend/scripts/seed.py backend/build/pack.py"),
        ("Shop/Shop.csproj Shop/Program.cs", "Shop/Samples/Demo.cs"),
        ("site/conftest.py site/vite.config.ts", "site/examples/cart.ts apps/docs/page.tsx"),
        (
            "shop/__init__.py",
            "shop/static/shop/dist/bundle.js public/build/app.js shop/.cache/a.py shop/_vendor/six.py",
        ),
    ] {
        assert_eq!(sources_among(existing, added), 0, "{added}");
    }
}

#[test]
fn a_package_counts_while_it_is_only_staged() {
    let repo = Repo::default();
    repo.write("shop/__init__.py", "");
    repo.write("shop/templates/mail.py", "def subject(order):\n    return order.name\n");
    repo.git(&["add", "-A"]);
    repo.audit(&["--staged"]).expect("change-untested", &["change-untested error new-code"]);
}

#[test]
fn the_tests_of_a_package_that_is_deleted_may_go_with_it() {
    let repo = Repo::default();
    let test = "def test_subject():\n    assert subject(1) == 1\n";
    let source = "def subject(order):\n    return order\n";
    repo.on_main(&[("shop/__init__.py", ""), ("shop/templates/mail.py", source), ("tests/test_mail.py", test)]);
    repo.git(&["rm", "-qr", "shop", "tests"]);
    repo.commit(&[("till.py", "RATE = 2\n")]);
    repo.audit(&[]).succeeded();
}
