//! `tdd-audit guard`: the rules, applied to each step of an agent while it works.
//!
//! An agent's hook gives the guard one step on standard input. `before` judges a call that is about to be made, `after`
//! adds one that has ended to the session's `state`, and `stop` audits the work tree. Only `stop` reads a whole
//! transcript. Whatever goes wrong, the guard allows the step and exits 0.

mod after;
mod before;
mod edits;
mod gate_context;
mod order;
mod paths;
mod rigging;
mod settings;
mod state;
mod stop;
mod store;
mod typed_runs;
mod words;
mod workplace;

use std::io::Read;
use std::panic::{AssertUnwindSafe, catch_unwind};

use self::store::SessionStore;
use self::workplace::Workplace;
use crate::agents::{self, GuardAnswer, HookCall, HookStep};
use crate::git::Repository;
use crate::model::error::{Result, cause};
use crate::text;
use crate::ui::console;

pub fn run() {
    // A panic has been printed on standard error by then, and there is no more to do about it.
    let _ = catch_unwind(answer_standard_input);
}

fn answer_standard_input() {
    let mut payload = Vec::new();
    if std::io::stdin().read_to_end(&mut payload).is_ok() {
        answer_payload(&payload);
    }
}

/// Judges the step in one payload of a hook, and prints the answer.
pub fn answer_payload(payload: &[u8]) {
    let Some(call) = agents::read_hook_call(&text::decode(payload)) else { return };
    if matches!(call.step, HookStep::Nothing) || call.session.is_empty() {
        return;
    }
    let Some(repo) = workplace::repository_of(&call) else { return };
    let store = SessionStore::new(&repo, &call);
    let answer = match catch_unwind(AssertUnwindSafe(|| answer(&call, repo, &store))) {
        Ok(Ok(answer)) => answer,
        Ok(Err(error)) => give_up(&cause(&error), &call, &store),
        Err(_) => give_up("it failed on this input; please report that", &call, &store),
    };
    if let Some(reply) = answer.and_then(|answer| (call.contract.spell)(&call.step, &answer)) {
        // If the agent has stopped listening, nobody is left to tell.
        let _ = console::print(&format!("{reply}\n"));
    }
}

fn answer(call: &HookCall, repo: Repository, store: &SessionStore) -> Result<Option<GuardAnswer>> {
    let place = Workplace::open(call, repo, store)?;
    match &call.step {
        HookStep::BeforeCall(actions) => store.update(|state| before::judge(&place, state, actions)),
        HookStep::AfterCall(actions, result) => store.update(|state| after::add_call(&place, state, actions, result)),
        HookStep::Prompt(text) => store.update(|state| after::add_prompt(&place, state, text)).map(|()| None),
        HookStep::TodosAdded(added) => store.update(|state| after::add_todos(&place, state, *added)).map(|()| None),
        HookStep::Stop => stop::judge(&place),
        HookStep::Nothing => Ok(None),
    }
}

/// Allows a step that could not be judged, and tells the user the first time.
fn give_up(why: &str, call: &HookCall, store: &SessionStore) -> Option<GuardAnswer> {
    if matches!(call.step, HookStep::AfterCall(..)) {
        store.note_missed_step();
    }
    if !store.is_first_telling(why) {
        return None;
    }
    let notice = words::notice(why);
    console::note(&notice);
    Some(GuardAnswer::Notice(notice))
}
