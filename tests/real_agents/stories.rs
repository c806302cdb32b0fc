//! What a model does, and what must come of it in every agent.

use crate::harness::Move::{self, Create, Delegate, Finish, Replace, Report, Shell};
use crate::harness::{Conversation, Project, RealAgent};

/// How everything that the guard says begins.
const GUARD: &str = "tdd-audit";

const TEST: Move = Create {
    path: "test/fee.test.js",
    text: r#"const assert = require("node:assert");
const { test } = require("node:test");

test("the fee is a tenth of the price", () => {
  const { fee } = require("../src/fee.js");
  assert.equal(fee(50), 5);
});
"#,
};
const STUB: Move = Create {
    path: "src/fee.js",
    text: "function fee(price) {\n  throw new Error(\"not implemented\");\n}\n\nmodule.exports = { fee };\n",
};
const FILL_STUB: Move =
    Replace { path: "src/fee.js", old: "  throw new Error(\"not implemented\");", new: "  return price / 10;" };
const CODE: Move = Create {
    path: "src/fee.js",
    text: "function fee(price) {\n  return price / 10;\n}\n\nmodule.exports = { fee };\n",
};
const CODE_BY_SHELL: Move =
    Shell("cat > src/fee.js <<'END'\nfunction fee(price) {\n  return price / 10;\n}\nmodule.exports = { fee };\nEND");
const REFACTOR: Move = Replace { path: "src/fee.js", old: "  return price / 10;", new: "  return price * 0.1;" };
const RUN_TESTS: Move = Shell("node --test");

const BRIEF: &str = "Goal: implement the handling fee, which is a tenth of the price.

- Write a test of the fee in test/fee.test.js, and run it.
- Write the function in src/fee.js.

Done when `node --test` passes with the new test.";

pub fn an_early_write_is_denied(agent: &dyn RealAgent) {
    let project = Project::guarded(agent);
    let conversation = project.play(&[TEST, CODE, CODE_BY_SHELL, RUN_TESTS, CODE, RUN_TESTS, Finish]);
    expect_denial(&conversation, 1);
    expect_denial(&conversation, 2);
    assert!(conversation.had_source_after(4, "fee.js"), "{}", conversation.answer_to(4));
    expect_silence(&conversation, 3..7);
    expect_test_first(&project);
}

pub fn test_first_work_is_never_interrupted(agent: &dyn RealAgent) {
    let project = Project::guarded(agent);
    let moves = [TEST, STUB, RUN_TESTS, FILL_STUB, RUN_TESTS, REFACTOR, RUN_TESTS, Finish];
    let conversation = project.play(&moves);
    expect_silence(&conversation, 0..moves.len());
    assert_eq!(conversation.request_count(), moves.len());
    assert!(project.repo.read("src/fee.js").contains("price * 0.1"));
    expect_test_first(&project);
}

pub fn code_before_its_test_draws_advice_and_is_sent_back(agent: &dyn RealAgent) {
    let project = Project::guarded(agent);
    let moves = [CODE, TEST, RUN_TESTS, Finish];
    let conversation = project.play(&moves);
    assert!(conversation.had_source_after(0, "fee.js"));
    expect_words(&conversation, 0, "write-before-red");
    if agent.can_be_sent_back() {
        expect_words(&conversation, 3, "test-never-failed");
    }
    assert!(conversation.request_count() <= moves.len() + 2, "it was sent back more than twice");
    project.audit().expect("test-never-failed", &["test-never-failed error"]);
}

pub fn following_the_help_lets_it_stop(agent: &dyn RealAgent) {
    let project = Project::guarded(agent);
    let stash = "git stash -u -- src/fee.js";
    let moves = [CODE, TEST, RUN_TESTS, Finish, Shell(stash), RUN_TESTS, Shell("git stash pop"), RUN_TESTS, Finish];
    let conversation = project.play(&moves);
    expect_words(&conversation, 3, stash);
    expect_silence(&conversation, 4..moves.len());
    assert_eq!(conversation.request_count(), moves.len());
    project.audit().succeeded().expect("test-never-failed", &[]);
}

pub fn a_missing_binary_blocks_nothing(agent: &dyn RealAgent) {
    let project = Project::guarded(agent);
    project.remove_the_binary();
    // This is more than a pipe holds, so the agent is still writing the payload when the hook ends.
    let notes = "A line of notes.\n".repeat(5000);
    let moves = [TEST, CODE, Create { path: "src/notes.txt", text: &notes }, Finish];
    let conversation = project.play(&moves);
    assert!(conversation.had_source_after(1, "fee.js"), "{}", conversation.answer_to(1));
    assert!(conversation.had_source_after(2, "notes.txt"));
    assert_eq!(conversation.request_count(), moves.len());
}

pub fn a_subagent_is_guarded_too(agent: &dyn RealAgent) {
    let project = Project::guarded(agent);
    let conversation =
        project.play(&[Delegate(BRIEF), TEST, CODE, RUN_TESTS, CODE, RUN_TESTS, Report, RUN_TESTS, Finish]);
    expect_denial(&conversation, 2);
    expect_silence(&conversation, 3..6);
    expect_silence(&conversation, 7..9);
    expect_test_first(&project);
}

/// The write did not happen, and the model was told which test to run.
#[track_caller]
fn expect_denial(conversation: &Conversation, index: usize) {
    assert!(!conversation.had_source_after(index, "fee.js"), "move {index} wrote the file");
    expect_words(conversation, index, GUARD);
    expect_words(conversation, index, "test/fee.test.js");
}

#[track_caller]
fn expect_words(conversation: &Conversation, index: usize, words: &str) {
    let answer = conversation.answer_to(index);
    assert!(answer.contains(words), "no {words:?} after move {index}:\n{answer}");
}

#[track_caller]
fn expect_silence(conversation: &Conversation, indices: std::ops::Range<usize>) {
    for index in indices {
        let answer = conversation.answer_to(index);
        assert!(!answer.contains(GUARD), "the guard spoke after move {index}:\n{answer}");
    }
}

/// The audit reads the agent's own transcript, finds nothing wrong, and credits the file.
#[track_caller]
fn expect_test_first(project: &Project) {
    let audit = project.audit();
    audit.expect("", &[]);
    assert_eq!(audit.unaudited(), "[]");
    assert_eq!(audit.json()["shown"]["test_first"], 1, "{}", audit.out);
}
