//! Large changes are looked up in other ways than small ones, and must get the same verdicts.

use crate::shop::{PYTHON, verdicts};
use crate::support::Repo;

const MANY: usize = 100;

#[test]
fn each_of_many_packages_is_judged_by_itself() {
    let repo = Repo::default();
    for number in 0..MANY {
        repo.write(&format!("apps/p{number}/package.json"), "{}\n");
    }
    repo.on_main(&[("apps/p7/src/old.test.ts", "it('starts', () => { expect(start7()).toBe(7); });\n")]);
    for number in 0..MANY {
        let code = format!("export function start{number}() {{ return {number}; }}\n");
        repo.write(&format!("apps/p{number}/src/index.ts"), code);
    }
    repo.commit(&[("apps/p9/src/index.test.ts", "it('runs', () => { expect(run()).toBe(9); });\n")]);
    let mut wanted = vec!["change-untested error new-code"; MANY - 2];
    wanted.extend(["change-untested warning no-test", "change-untested warning unreached"]);
    repo.audit(&[]).expect("change-untested", &wanted);
}

#[test]
fn a_late_test_is_found_among_many_namesakes() {
    let repo = Repo::default();
    for number in 0..MANY {
        repo.write(&format!("apps/p{number}/package.json"), "{}\n");
        repo.write(&format!("apps/p{number}/src/index.ts"), format!("export const port = {number};\n"));
    }
    repo.commit(&[]);
    repo.commit(&[("apps/p9/src/index.test.ts", "it('has a port', () => { expect(port).toBe(9); });\n")]);
    let late = repo.audit(&["--all"]).expect("change-untested", &["change-untested warning test-later"]);
    assert_eq!(late[0]["location"]["path"], "apps/p9/src/index.ts");
}

#[test]
fn each_of_many_helpers_is_looked_into() {
    let mut helpers = String::new();
    let mut before = String::new();
    let mut after = String::new();
    for number in 0..MANY {
        let body = if number == 90 { "print(cents)" } else { "assert cents" };
        helpers += &format!("def costs{number}(cents):\n    {body}\n\n\n");
        before += &format!("def test_{number}():\n    assert total({number}, 2)\n\n\n");
        after += &format!("def test_{number}():\n    costs{number}(total({number}, 2))\n\n\n");
    }
    let repo = PYTHON.open_with(&before);
    repo.on_main(&[("tests/helpers.py", &helpers)]);
    assert_eq!(verdicts(&PYTHON.audit_with(&repo, &after)), ["warning fewer-assertions"]);
}
