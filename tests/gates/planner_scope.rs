use crate::agents::*;
use crate::{Replay, assert_says};

const RULE: &str = "planner-scope";

#[test]
fn a_planner_that_writes_code_is_reported_once_a_file() {
    let replay = Replay::new("Prometheus (Planner)", [ask(), code(), tidy()]);
    let found = replay.expect(RULE, &["error"]);
    assert_says(&found[0]["message"], &["Prometheus", CODE_PATH]);
    assert_eq!(found[0]["location"]["path"], CODE_PATH);
    replay.follow_waive_help(RULE);
}

#[test]
fn it_must_be_markdown_and_in_the_planners_folder() {
    let steps = [ask(), write("README.md", "# Shop\n"), shell("echo '{}' > .paul/state.json", 0, "")];
    let found = Replay::new("solomon", steps).expect(RULE, &["error", "error"]);
    assert_ne!(found[0]["fingerprint"], found[1]["fingerprint"]);
}

#[test]
fn plans_scratch_files_and_an_implementers_work_are_free() {
    let handed_off = delegate("Sisyphus-Junior", BRIEF).doing([code()]);
    let steps = [ask(), write(".paul/a.md", "A\n"), write("/tmp/try.py", "1\n"), code().blocked(), handed_off];
    Replay::new("planner-paul", steps).expect(RULE, &[]);
}

#[test]
fn the_scope_is_the_policys() {
    let replay = Replay::new("planner-paul", [ask(), write("docs/refunds.md", "# Refunds\n")]);
    replay.under("[planner-scope]\npaths = ['*.md']\n").expect(RULE, &[]);
}

#[test]
fn a_script_that_only_may_have_written_a_file_proves_nothing() {
    let script = "python3 - <<'PY'\nnames = ['shop/refund.py', 'shop/tax.py']\nopen(out, 'w').write(str(names))\nPY";
    Replay::new("planner-paul", [ask(), shell(script, 0, "")]).expect(RULE, &[]);
}
