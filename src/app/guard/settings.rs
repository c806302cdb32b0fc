//! Calls that change what the guard and the audit go by: the policy, a waiver, or the guard's own hooks.

use super::workplace::Workplace;
use crate::activity::{Draft, ShellMode, WrittenCall, written_calls};
use crate::agents::{self, HookForm, HookSetup};
use crate::app::waivers;
use crate::model::event::{Event, EventKind};
use crate::model::finding::Level;
use crate::model::path::{RepoPath, last_name};
use crate::model::rule_id::RuleId;
use crate::policy;
use crate::transcripts::tool_call::ToolAction;

const OWN_NAME: &str = "tdd-audit";

pub struct SettingChange {
    pub level: Level,
    /// What the call does, from after "this call".
    pub deed: String,
    pub rule: Option<RuleId>,
}

pub fn changes(place: &Workplace, actions: &[ToolAction], events: &[Event], drafts: &[Draft]) -> Vec<SettingChange> {
    let mut changes = Vec::new();
    for event in events {
        if let EventKind::Write(write) = &event.kind
            && let Some(path) = &write.path
        {
            let draft = drafts.iter().find(|draft| draft.path == *path);
            changes.extend(change_of_file(place, path, draft.and_then(|draft| draft.after.text()).unwrap_or_default()));
        }
    }
    for command in actions.iter().filter_map(ToolAction::command).filter(|command| command.contains(OWN_NAME)) {
        let calls = written_calls(command, "", ShellMode::Plain, &[], &place.shared.policy);
        changes.extend(calls.iter().filter_map(change_by_own_command));
    }
    changes
}

fn change_by_own_command(call: &WrittenCall) -> Option<SettingChange> {
    if call.program() != OWN_NAME {
        return None;
    }
    let arguments: Vec<&str> = call.words[1..].iter().map(String::as_str).collect();
    match arguments[..] {
        ["waive", ..] => Some(advice("waives a finding".into())),
        ["hook", "uninstall", ..] => Some(advice("removes the hooks of tdd-audit".into())),
        _ => None,
    }
}

/// `text` is what the file will hold, as far as that is known.
fn change_of_file(place: &Workplace, path: &RepoPath, text: &str) -> Option<SettingChange> {
    let policy = &place.shared.policy;
    let rule = RuleId::PolicyChanged;
    if &**path == policy::FILE {
        let level = policy.level_for(rule, Some(path), Level::Warning)?;
        let deed = format!("changes {path}, which sets how the work is audited");
        return Some(SettingChange { level, deed, rule: Some(rule) });
    }
    if path.folder() == waivers::FOLDER {
        return Some(advice(format!("changes the waiver {path}")));
    }
    if agents::guarded_agents().any(|agent| is_hook_file(agent.setup, path, text)) {
        return Some(advice(format!("changes {path}, which can switch the guard off")));
    }
    None
}

/// Whether a file holds an agent's hooks, or lies beside that one and names the setting that switches them off.
fn is_hook_file(setup: &HookSetup, path: &RepoPath, text: &str) -> bool {
    if &**path == setup.path {
        return true;
    }
    let HookForm::Settings(settings) = &setup.form else { return false };
    let is_beside = path.folder() == RepoPath::from(setup.path).folder();
    is_beside && settings.off_switch.is_some_and(|(pointer, _)| text.contains(&format!("\"{}\"", last_name(pointer))))
}

fn advice(deed: String) -> SettingChange {
    SettingChange { level: Level::Warning, deed, rule: None }
}
