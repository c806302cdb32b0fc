//! How a prompt is read: what it orders, and which parts of a brief it has.

use proptest::prelude::*;
use tdd_audit::activity::briefs::{self, DelegationRequest};
use tdd_audit::model::delegation::{Brief, BriefPart, PromptOrder};
use tdd_audit::policy::Policy;

use crate::manual_tables::table_rows;
use crate::support::seeded;

fn policy(text: &str) -> Policy {
    Policy::parse("a policy", text).expect("a valid policy")
}

fn read(prompt: &str) -> Brief {
    thread_local!(static DEFAULTS: Policy = policy(""));
    let request = DelegationRequest { agent: None, category: None, prompt: Some(prompt), blocked: false };
    *DEFAULTS.with(|policy| briefs::read_delegation(request, policy)).brief.expect("a brief")
}

#[track_caller]
fn all_order(wanted: PromptOrder, prompts: &[&str]) {
    let orders = prompts.iter().map(|prompt| (prompt, read(prompt).order));
    let wrong: Vec<_> = orders.filter(|(_, order)| *order != wanted).collect();
    assert!(wrong.is_empty(), "not {wanted:?}: {wrong:?}");
}

#[track_caller]
fn all_have(part: BriefPart, wanted: bool, texts: &[&str]) {
    let has = |text: &&&str| read(&format!("Fix the rounding of refunds.\n{text}")).parts.contains(&part);
    let wrong: Vec<_> = texts.iter().filter(|text| has(text) != wanted).collect();
    assert!(wrong.is_empty(), "{part} should be {wanted}: {wrong:?}");
}

#[test]
fn the_manual_lists_every_case_in_order_with_an_example_that_it_decides() {
    let rows = table_rows(include_str!("../../docs/gates.md"), "## What a prompt orders");
    let names: Vec<_> = briefs::order_cases().map(|case| case.name).collect();
    assert_eq!(Vec::from_iter(rows.iter().map(|row| &row[0])), names);
    for row in &rows {
        let brief = read(&row[3]);
        assert_eq!(brief.decided_by, Some(&*row[0]), "{row:?}");
        assert_eq!(serde_json::json!(brief.order), row[1], "{row:?}");
    }
}

#[test]
fn a_record_does_not_keep_the_deciding_case() {
    let stored = serde_json::to_string(&read("Refactor the ledger.")).expect("JSON");
    assert_eq!(serde_json::from_str::<Brief>(&stored).expect("a brief").decided_by, None);
}

#[test]
fn an_opening_order_to_change_code() {
    all_order(
        PromptOrder::Change,
        &[
            "Fix the rounding of refunds.",
            "Please refactor the ledger.",
            "Can you rename the Ledger class?",
            "I need you to add validation to refunds.",
            "In `src/refunds.ts`, replace the float with cents.",
            "You are implementing Task 4: refund limits",
            "You're fixing a rounding bug in the ledger.",
            "You are a senior engineer. Your task is to migrate the ledger schema to cents.",
            "## Context\nRefunds round up.\nSupport has asked twice.\n\n## Task\nAdd a rounding flag.",
            "**Task:** Remove the retry logic",
            "<objective>\nImplement refund limits\n</objective>",
            "Fix: refunds round up",
            "Goal: refunds stay small\n- Add a limit to src/refunds.ts",
            "Make the following changes to the ledger:\n- A limit",
            "Necesito que agregues una validación.",
            "Read src/refunds.ts and add a limit parameter.",
            "Write failing tests for the refund limit.",
            "Implement the following plan:\n- A limit",
            "Create a component called RefundForm.",
            "Create src/limits.py with one function.",
            "Add a summary field to the refund model.",
            "Fix the bug described in docs/refunds.md.",
            "Add a limit to the refund service. Do not edit any other files.",
            "Make the ledger read-only in src/ledger.rs.",
            "Bump the timeout in src/client.ts.",
            "Make the failing tests pass.",
            "Optimize the cache in reports.",
            "Haz que los tests pasen.",
            "Arreglá el redondeo de los reembolsos.",
            "Por favor, añade un límite en el servicio.",
        ],
    );
}

#[test]
fn a_change_in_passing_is_only_likely() {
    all_order(
        PromptOrder::LikelyChange,
        &[
            "Find out why refunds round up and fix it.",
            "Review and simplify the ledger.",
            "Investigate the rounding. Then patch the ledger.",
            "Refunds round up.\n1. Find the cause\n2. Fix it",
            "We need to add a limit to refunds.",
            "Check the ledger for leaks. If there are any, fix them.",
            "# Add refund limits",
            "Goal: refunds stay small\n- Compare the totals\n- Add a limit",
            "Run the suite and fix any failure.",
            "Context:\n- Refunds round up\n\nReplace the float with cents.",
            "Refunds round up.\n- Replace the float with cents",
        ],
    );
}

#[test]
fn a_change_to_what_may_not_be_code_is_only_likely() {
    all_order(
        PromptOrder::LikelyChange,
        &[
            "Split the backlog by owner.",
            "Rewrite this email in a friendlier tone.",
            "Update the test results.",
            "Build the server.",
            "Update the packages on the server.",
            "Write a script for the demo.",
            "Set up the service.",
            "Create a bug in the tracker.",
            "Extract the endpoints and return them.",
            "Apply the migration to staging.",
            "Change detection in Angular: explain it.",
            "Mejora este texto.",
        ],
    );
}

#[test]
fn a_role_may_hold_the_order() {
    all_order(PromptOrder::Change, &["You are the engineer implementing the refund limit."]);
    all_order(
        PromptOrder::Inquiry,
        &[
            "You are the cofounder reviewing a proposal.\n\n## Proposal\nAdd a limit field.",
            "You are the product manager for refunds.\n1. Fix rounding\n2. Add limits",
            "You are a code refactoring specialist. Assess the ledger.",
            "I need your opinion.\n\n## Plan\nMove the helpers to src/ledger.ts",
        ],
    );
}

#[test]
fn changes_that_are_only_mentioned() {
    all_order(
        PromptOrder::Inquiry,
        &[
            "Review the commit that adds refund limits.",
            "Split the work into tasks",
            "Update me on the build.",
            "Replace nothing; just list the callers.",
            "Explore how we create, update and delete the refunds.",
            "Where would I add a refund limit?",
            "I need to add refund limits. Find every caller of the ledger.",
            "Research how to implement partial refunds.",
            "You are a strict code reviewer.",
            "# Add refund limits\n\nYou are reviewing this change.",
            "The title of the change is: Add refund limits. Assess it.",
            "Fix suggestions should be short. Audit the ledger.",
            "Remove the float? Or keep it?",
            "You are reviewing a change.\n\n## What was requested\nAdd a limit to refunds.",
            "Review the ledger.\n\n## Requested\nAdd a limit.\n```\nfix it\n```",
            "Check whether these were done:\n- Add a limit\n- Remove the float",
            "Branch: limits\nChange summary: add limits\nAssess the risk.",
            "I need a plan for refund limits.\n- Add a limit",
            "Fix for the rounding bug is on this branch. Review it.",
            "## Context\nAdd limits was the request.\n\nPlease design the approach.",
            "Buscá dónde se corrige el redondeo.",
            "¿Dónde se agrega el límite?",
        ],
    );
}

#[test]
fn documents_are_not_code() {
    all_order(
        PromptOrder::Documents,
        &[
            "Update the changelog.",
            "Add a note on limits to README.md.",
            "Fix the typos in docs/refunds.md",
            "Write an API guide for src/refunds.ts.",
            "Create a plan to fix src/refunds.ts.",
            "Document the refund limits.",
            "Wanted: limits\n- Add a limit\n\nWrite plan to: work/limits.md",
            "Create a pull request for this branch.",
            "Actualizá la documentación de reembolsos.",
        ],
    );
}

#[test]
fn a_plan_file_is_its_own_brief() {
    all_order(
        PromptOrder::PlanFile,
        &[
            "Execute the plan in docs/plans/refunds.md.",
            "Implement tasks 3 and 4 of specs/007/tasks.md",
            "Continue executing phase 2.\nPlan: @work/refunds.md",
        ],
    );
    all_order(PromptOrder::Change, &["Implement task 3, the refund limit. Follow the style of CONTRIBUTING.md."]);
}

#[test]
fn a_ban_on_every_change_outranks_any_verb() {
    all_order(
        PromptOrder::ReadOnly,
        &["Resolve the question of limits. Don't modify any files.", "Research only: fix rates"],
    );
}

#[test]
fn what_is_not_understood_is_unclear() {
    all_order(
        PromptOrder::Unclear,
        &[
            "",
            "Run the suite.",
            "Write a haiku.",
            "Make a request to the API.",
            "Haz una prueba del endpoint.",
            "Build the app and tell me whether it compiles.",
            "Create a map of the routes in src/app.ts",
            "Update these:\n- a.md\n- b.md",
            "fix-refunds.sh is slow",
            "修复退款的舍入",
        ],
    );
}

#[test]
fn goals() {
    let substantial =
        ["Goal: refunds never exceed the payment", "## Task\n\nKeep refunds under the payment", "- Use whole cents"];
    all_have(BriefPart::Goal, true, &substantial);
    all_have(
        BriefPart::Goal,
        false,
        &["", "Goal: whatever works", "Goal:\nDone when: refunds never exceed the payment"],
    );
}

#[test]
fn steps() {
    let listed =
        ["* Use whole cents", "2) Use whole cents", "**Step 1: Use whole cents**", "Do (1) whole cents, (2) a limit."];
    all_have(BriefPart::Steps, true, &listed);
    all_have(
        BriefPart::Steps,
        false,
        &["- something", "- do it", "-1 means unlimited refunds", "```\n- name: whole cents\n```"],
    );
}

#[test]
fn done_whens() {
    all_have(
        BriefPart::DoneWhen,
        true,
        &[
            "Done when: a refund of 0.005 rounds down",
            "**Success criteria**\n- half cents round down",
            "## Verification\n```\nmake refunds-smoke\n```",
            "The refund tests must pass.",
            "Make sure it compiles.",
            "Use `pnpm build` at the end to verify.",
            "Afterwards run `cargo clippy`.",
            "Run:\n```sh\nnpm test\n```",
            "Given a half cent\nWhen it is refunded\nThen the customer receives nothing",
            "Seguí hasta que los centavos redondeen hacia abajo.",
        ],
    );
    all_have(
        BriefPart::DoneWhen,
        false,
        &[
            "Done when: it works properly",
            "Do not run the tests.",
            "Pass the amount to the test helper.",
            "Use `assert.Equal` for every comparison there.",
            "```\nassert refund(amount) == expected\n```",
        ],
    );
}

#[test]
fn a_prompt_reads_the_same_however_it_was_saved() {
    let prompt = "Goal: keep refunds under the payment\n- Fix the CSS margin\nDone when: the refund tests pass";
    for variant in [prompt.replace('\n', "\r\n"), prompt.to_uppercase(), format!("\n  {prompt}\n\n")] {
        assert_eq!(read(&variant), read(prompt), "{variant}");
    }
}

#[test]
fn a_trigger_may_be_wrapped_over_lines() {
    let message = briefs::read_message("Good. Write  the\nplan, and save items later.", &policy(""));
    assert_eq!(Vec::from_iter(message.triggers), ["write the plan"]);
}

#[test]
fn the_digest_follows_the_lists_that_facts_come_from() {
    let digest = |text| policy(text).facts_digest;
    assert_eq!(digest(""), digest("[delegation-brief]\nmin_length = 9\n[plan-write]\nplanners = ['*']"));
    assert_ne!(digest(""), digest("[plan-write]\ntriggers = ['go ahead']"));
    assert_ne!(digest(""), digest("[delegation-brief.orders]\nchange = ['corriger']"));
}

fn prompts() -> impl Strategy<Value = String> {
    let pieces = "fix |Review |the |and |Goal: |verify |- |1. |## |**|```|<a>|\n|. |, |: |\
                  you are |please |İ|é|退|a.md |css |do not |hunter2 ";
    prop::collection::vec(prop::sample::select(Vec::from_iter(pieces.split('|'))), 0..150)
        .prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn facts_survive_a_record_and_hold_no_free_text(prompt in prompts()) {
        let brief = read(&prompt);
        let stored = serde_json::to_string(&brief).unwrap();
        prop_assert!(!stored.contains("hunter2"));
        prop_assert_eq!(serde_json::from_str::<Brief>(&stored).unwrap(), Brief { decided_by: None, ..brief });
    }
}

#[test]
fn a_long_sentence_is_read_to_its_end() {
    let files = "src/ledger/entries.rs, ".repeat(40);
    all_order(PromptOrder::Change, &[&format!("Read {files}and then fix the rounding of refunds.")]);
    all_order(PromptOrder::Inquiry, &[&format!("Fix the rounding in {files}or leave it?")]);
}
