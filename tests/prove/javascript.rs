use std::fs;
use std::os::unix::fs::symlink;

use serde_json::json;

use crate::conformance::with_programs;
use crate::shop::pieces;
use crate::support::Repo;
use crate::{expect_verdicts, prove, runners};

const BROKEN: &str = "export const fee = (cents) => Math.floor(cents / 10);\n";
const FIXED: &str = "export const fee = (cents) => Math.ceil(cents / 10);\nexport const tip = () => 3;\n";
const NODE: &str = "import assert from 'node:assert';\nimport { describe, it } from 'node:test';\n";
const VITEST: &str = "import { assert, describe, it } from 'vitest';\n";
const JEST: &str = "import assert from 'node:assert';\n";

const SUITE: &str = "import { fee } from '../fee.js';
describe('cards (all)', () => {
  it('isn\\'t rounded down', () => assert.equal(fee(11), 2));
  for (const cents of [10, 21]) it(`charges for ${cents}`, () => assert.ok(fee(cents) * 10 >= cents));
  it.skip('waits', () => assert.equal(fee(0), 0));
});
describe('cash', () => {
  it('isn\\'t rounded down', () => assert.ok(fee(50) > 4));
});
";
const TIPS: &str = "import { tip } from '../fee.js';\nit('tips', () => assert.equal(tip(), 3));\n";

fn lend(repo: &Repo, runner: &str) {
    fs::create_dir_all(repo.path.join("node_modules/.bin")).unwrap();
    for path in [format!("node_modules/{runner}"), format!("node_modules/.bin/{runner}")] {
        symlink(runners().join("node").join(&path), repo.path.join(path)).unwrap();
    }
}

fn project(script: &str) -> Repo {
    let repo = Repo::default();
    let manifest = json!({ "type": "module", "scripts": { "test": script } }).to_string();
    repo.on_main(&[("package.json", &manifest), ("fee.js", BROKEN), (".gitignore", "node_modules\n")]);
    repo
}

#[track_caller]
fn expect_each_verdict(repo: &Repo, header: &str) {
    repo.commit(&[
        ("fee.js", FIXED),
        ("test/fee.test.js", &[header, SUITE].concat()),
        ("test/tip.test.js", &[header, TIPS].concat()),
    ]);
    let wanted = [
        r"isn\'t rounded down proven",
        "charges for ${cents} proven",
        "waits not-run",
        r"isn\'t rounded down passes-without-change",
        "tips proven",
    ];
    expect_verdicts(repo, &wanted);
}

#[test]
#[ignore = "needs node"]
fn node_gives_each_test_its_verdict() {
    expect_each_verdict(&project("node --test test/"), NODE);
}

#[test]
#[ignore = "needs vitest"]
fn vitest_gives_each_test_its_verdict() {
    let repo = project("eslint . && vitest run --coverage");
    lend(&repo, "vitest");
    expect_each_verdict(&repo, VITEST);
}

#[test]
#[ignore = "needs jest"]
fn jest_gives_each_test_its_verdict_under_the_options_of_the_test_script() {
    let repo = project("NODE_OPTIONS=--experimental-vm-modules jest --bail");
    lend(&repo, "jest");
    expect_each_verdict(&repo, JEST);
}

#[test]
#[ignore = "needs vitest"]
fn the_rows_of_a_table_count_as_one_test() {
    let repo = project("vitest --config unit.config.js");
    repo.on_main(&[("unit.config.js", "export default { test: { globals: true } };\n")]);
    lend(&repo, "vitest");
    let table = "import { fee } from './fee.js';\n\
        it.each([[10, 1], [11, 2]])('%i costs %i', (cents: number, due: number) => expect(fee(cents)).toBe(due));\n";
    repo.commit(&[("fee.js", FIXED), ("fee.test.ts", table)]);
    expect_verdicts(&repo, &["%i costs %i proven"]);
}

#[test]
#[ignore = "needs npm"]
fn a_workspace_link_does_not_fake_a_pass() {
    let repo = Repo::default();
    let package = |name| json!({ "name": name, "version": "1.0.0", "type": "module", "main": "fee.js" }).to_string();
    repo.on_main(&[
        ("package.json", r#"{ "private": true, "workspaces": ["packages/*"] }"#),
        ("packages/fees/package.json", &package("@shop/fees")),
        ("packages/fees/fee.js", BROKEN),
        ("packages/till/package.json", &package("till")),
        (".gitignore", "node_modules\npackage-lock.json\n"),
    ]);
    let test = "import { fee } from '@shop/fees';\nit('rounds up', () => assert.equal(fee(11), 2));\n";
    repo.commit(&[("packages/fees/fee.js", FIXED), ("packages/till/fee.test.js", &[NODE, test].concat())]);
    repo.run("npm", &["install", "--offline", "--no-audit", "--no-update-notifier"]).succeeded();
    expect_verdicts(&repo, &["rounds up proven"]);
}

#[test]
fn a_runner_that_is_not_installed_is_named() {
    let repo = project("vitest");
    repo.commit(&[("fee.js", FIXED), ("test/tip.test.js", &[VITEST, TIPS].concat())]);
    prove(&repo.with_env("PATH", "/nowhere")).refused(&["`vitest` cannot be started"]);
}

#[test]
#[ignore = "needs node"]
fn a_computed_title_does_not_claim_the_failure_of_an_older_test() {
    let repo = project("node --test");
    let older =
        |due| format!("{NODE}import {{ fee }} from './fee.js';\nit('rounds', () => assert.equal(fee(11), {due}));\n");
    repo.on_main(&[("fee.test.js", &older(1))]);
    let computed = "for (const row of [{ title: 'ten' }]) it(row.title, () => { assert.ok(fee(10) < 2); });\n";
    repo.commit(&[("fee.js", FIXED), ("fee.test.js", &(older(2) + computed))]);
    expect_verdicts(&repo, &["rounds proven", "row.title passes-without-change"]);
}

#[test]
#[ignore = "needs npm"]
fn a_setup_that_installs_leaves_the_checkout_its_packages() {
    let repo = project("node --test");
    repo.write_home("rates/package.json", r#"{ "name": "rates", "version": "1.0.0" }"#);
    let folder = repo.home.join("rates").display().to_string();
    repo.run("npm", &["pack", "--offline", "--pack-destination", &folder, &folder]).succeeded();
    repo.run("npm", &["install", "--offline", "--no-audit", &format!("{folder}/rates-1.0.0.tgz")]).succeeded();
    repo.on_main(&[(".tdd-audit.toml", "[prove]\nsetup = \"npm uninstall --offline --no-audit rates\"\n")]);
    repo.commit(&[("fee.js", FIXED), ("test/tip.test.js", &[NODE, TIPS].concat())]);
    let installed =
        || ["node_modules/.package-lock.json", "node_modules/rates/package.json"].map(|path| repo.read(path));
    let before = installed();
    expect_verdicts(&repo, &["tips proven"]);
    assert_eq!(installed(), before);
}

#[test]
#[ignore = "needs node"]
fn the_loader_of_the_test_script_is_kept_however_the_manifest_is_saved() {
    let repo = project("");
    let manifest = "\u{feff}{\r\n\t\"type\": \"module\",\r\n\t\"scripts\": { \"test\": \"c8 node --import ./test/globals.js --test\" }\r\n}";
    repo.on_main(&[("package.json", manifest), ("test/globals.js", "globalThis.due = 2;\n")]);
    let test = "import { fee } from '../fee.js';\r\nit('rounds up', () => assert.equal(fee(11), due));\r\n";
    repo.commit(&[("fee.js", FIXED), ("test/fee.test.js", &[NODE, test].concat())]);
    expect_verdicts(&repo, &["rounds up proven"]);
}

#[test]
#[ignore = "needs vitest"]
fn a_title_may_begin_and_end_with_a_quote() {
    let repo = project("vitest");
    lend(&repo, "vitest");
    let test = "import { fee } from './fee.js';\nit('`fee` rounds \"up\"', () => assert.equal(fee(11), 2));\n";
    repo.commit(&[("fee.js", FIXED), ("fee.test.js", &[VITEST, test].concat())]);
    expect_verdicts(&repo, &["fee` rounds \"up proven"]);
}

/// Expects `proven`, from an older and the newest release, for a test that uses `check`, which rejects without the change.
#[track_caller]
fn expect_proof_through(header: &str, runner: &str, body: &str) {
    for release in ["node", "newest"] {
        let repo = project(runner);
        symlink(runners().join(release).join("node_modules"), repo.path.join("node_modules")).unwrap();
        let check = "import { fee } from './fee.js';\nconst check = async () => assert.equal(fee(11), 2);\n";
        repo.commit(&[("fee.js", FIXED), ("fee.test.js", &[header, check, body].concat())]);
        let programs: &[&str] = if release == "newest" { &["newest-node/bin"] } else { &[] };
        expect_verdicts(&with_programs(&repo, programs), &["rounds up proven"]);
    }
}

const UNAWAITED: &str = "it('rounds up', async () => { check(); await new Promise((done) => setTimeout(done, 20)); assert.ok(fee(1) < 2); });\n";

#[test]
#[ignore = "needs vitest and jest"]
fn a_rejection_that_nothing_handles_is_a_failure() {
    expect_proof_through(VITEST, "vitest", UNAWAITED);
    expect_proof_through(JEST, "NODE_OPTIONS=--experimental-vm-modules jest", UNAWAITED);
    expect_proof_through(
        NODE,
        "node --test",
        "it('rounds up', () => { setTimeout(check, 20); assert.ok(fee(1) < 2); });\n",
    );
}

#[test]
#[ignore = "needs jest"]
fn code_that_ends_the_process_is_a_failure() {
    let body = "it('rounds up', async () => { await check().catch(() => process.exit(1)); assert.ok(fee(1) < 2); });\n";
    expect_proof_through(JEST, "NODE_OPTIONS=--experimental-vm-modules jest", body);
}

#[test]
#[ignore = "needs vitest"]
fn a_hook_that_fails_is_a_failure() {
    let header = format!("{VITEST}import {{ beforeAll }} from 'vitest';\n");
    let body = "describe('fees', () => {\n  beforeAll(check);\n  it('rounds up', () => assert.ok(fee(1) < 2));\n});\n";
    expect_proof_through(&header, "vitest", body);
}

#[test]
#[ignore = "needs node"]
fn an_installed_package_gets_the_workspace_package_of_the_run() {
    let repo = project("node --test");
    let manifest = r#"{ "name": "fees", "type": "module", "main": "fee.js" }"#;
    repo.on_main(&[("packages/fees/package.json", manifest), ("packages/fees/fee.js", BROKEN)]);
    let test = "import { fee } from 'plugin';\nit('rounds up', () => assert.equal(fee(11), 2));\n";
    repo.commit(&[("packages/fees/fee.js", FIXED), ("plugin.test.js", &[NODE, test].concat())]);
    repo.write("node_modules/plugin/package.json", r#"{ "type": "module", "peerDependencies": { "fees": "*" } }"#);
    repo.write("node_modules/plugin/index.js", "export { fee } from 'fees';\n");
    symlink("../packages/fees", repo.path.join("node_modules/fees")).unwrap();
    expect_verdicts(&repo, &["rounds up proven"]);

    // A loader of plugins imports packages that it does not declare.
    repo.write("node_modules/plugin/package.json", r#"{ "type": "module" }"#);
    expect_verdicts(&repo, &["rounds up proven"]);
}

#[test]
#[ignore = "needs node"]
fn a_test_of_the_sources_text_is_seen_beside_an_import() {
    let repo = project("node --test");
    let test = "const text = (await import('node:fs')).readFileSync('fee.js', 'utf8');\n\
        it('rounds up', () => assert.match(text, /ceil/));\n";
    repo.commit(&[("fee.js", FIXED), ("fee.test.js", &[NODE, test].concat())]);
    expect_verdicts(&repo, &["rounds up passes-without-change"]);
}

#[test]
#[ignore = "needs node"]
fn a_test_finds_the_installed_programs_as_it_does_under_npm() {
    let repo = project("node --test");
    let test = "import { execSync } from 'node:child_process';\nimport { fee } from './fee.js';\n\
        it('rounds up', () => { execSync('installed-only-here'); assert.equal(fee(11), 2); });\n";
    repo.commit(&[("fee.js", FIXED), ("fee.test.js", &[NODE, test].concat())]);
    fs::create_dir_all(repo.path.join("node_modules/.bin")).unwrap();
    symlink("/bin/sh", repo.path.join("node_modules/.bin/installed-only-here")).unwrap();
    expect_verdicts(&repo, &["rounds up proven"]);
}

#[test]
#[ignore = "needs node"]
fn a_new_row_counts_for_the_test_whose_title_is_computed_from_it() {
    for title in ["`${cents} costs ${due}`", "cents"] {
        let repo = project("node --test");
        let table = |rows| {
            let test = format!("for (const [cents, due] of rows) it({title}, () => assert.equal(fee(+cents), due));");
            format!(
                "{NODE}import {{ fee }} from './fee.js';\ndescribe('fees', () => {{\n  const rows = [{rows}];\n  {test}\n}});\n"
            )
        };
        repo.on_main(&[("fee.test.js", &table("['10', 1]"))]);
        repo.commit(&[("fee.js", FIXED), ("fee.test.js", &table("['10', 1], ['11', 2]"))]);
        expect_verdicts(&repo, &[&format!("{} proven", title.trim_matches('`'))]);
    }
}

#[test]
#[ignore = "needs node"]
fn a_test_of_a_functions_own_text_earns_nothing() {
    let repo = project("node --test");
    let test = "import { fee } from './fee.js';\n\
        it('has it', () => assert.match(fee.toString(), /ceil/));\n\
        it('lacks it', () => assert.doesNotMatch(`${fee}`, /floor/));\n\
        it('rounds up', () => assert.equal(fee(11).toString(), '2'));\n";
    repo.commit(&[("fee.js", FIXED), ("fee.test.js", &[NODE, test].concat())]);
    expect_verdicts(&repo, &["has it passes-without-change", "lacks it passes-without-change", "rounds up proven"]);
}

#[test]
#[ignore = "needs vitest"]
fn a_test_of_transpiled_text_earns_nothing() {
    let repo = project("vitest");
    lend(&repo, "vitest");
    repo.on_main(&[("rate.ts", "export function rate(cents: number): number {\n  return cents / 10;\n}\n")]);
    let test = "import { rate } from './rate';\n\
        it('has it', () => assert.match(rate.toString(), /Math\\.min/));\nit('caps', () => assert.equal(rate(900), 40));\n";
    let capped = "export function rate(cents: number): number {\n  return Math.min(cents / 10, 40);\n}\n";
    repo.commit(&[("rate.ts", capped), ("rate.test.ts", &[VITEST, test].concat())]);
    expect_verdicts(&repo, &["has it inconclusive", "caps proven"]);
}

#[test]
#[ignore = "needs node"]
fn a_test_of_the_text_earns_nothing_beside_the_import_of_a_new_function() {
    let repo = project("node --test");
    let test = "import { fee, tip } from './fee.js';\n\
        it('has it', () => assert.match(String(fee), /ceil/));\n\
        it('has the tip', () => assert.match(String(tip), /3/));\n\
        it('tips', () => assert.equal(tip(), 3));\nit('gives nothing else', () => assert.notEqual(tip(), 7919));\n";
    repo.commit(&[("fee.js", FIXED), ("fee.test.js", &[NODE, test].concat())]);
    let wanted = [
        "has it passes-without-change",
        "has the tip passes-without-change",
        "tips proven",
        "gives nothing else proven",
    ];
    expect_verdicts(&repo, &wanted);
}

/// A workspace whose package `fees` is imported by an installed package that does not declare it.
fn with_undeclared_import(old_tests: &str) -> Repo {
    let repo = project("node --test");
    let manifest = r#"{ "name": "fees", "type": "module", "main": "fee.js" }"#;
    repo.on_main(&[
        ("packages/fees/package.json", manifest),
        ("packages/fees/fee.js", "export const fee = (cents) => cents / 10;\n"),
        ("packages/fees/fee.test.js", &[NODE, "import * as plugin from 'plugin';\n", old_tests].concat()),
    ]);
    repo.write("node_modules/plugin/package.json", r#"{ "type": "module" }"#);
    repo.write("node_modules/plugin/index.js", "export { fee } from 'fees';\n");
    symlink("../packages/fees", repo.path.join("node_modules/fees")).unwrap();
    repo
}

#[test]
#[ignore = "needs node"]
fn a_piece_that_only_an_installed_package_runs_is_needed() {
    let repo = with_undeclared_import("it('charges', () => assert.equal(plugin.fee(50), 5));\n");
    let code = "export const fee = (cents) => tenth(cents);\nconst tenth = (whole) => whole * 0.1;\n";
    repo.commit(&[("packages/fees/fee.js", code)]);
    assert_eq!(pieces(&repo.audit(&["--prove"])), ["function fee unneeded", "function tenth needed"]);
}

#[test]
#[ignore = "needs node"]
fn a_test_through_an_installed_package_is_proven_beside_another() {
    let repo = with_undeclared_import("");
    let tests = "import { fee } from './fee.js';\n\
        it('directly', () => assert.equal(fee(11), 2));\nit('by plugin', () => assert.equal(plugin.fee(11), 2));\n";
    let tests = repo.read("packages/fees/fee.test.js") + tests;
    repo.commit(&[("packages/fees/fee.js", FIXED), ("packages/fees/fee.test.js", &tests)]);
    expect_verdicts(&repo, &["directly proven", "by plugin proven"]);
}
