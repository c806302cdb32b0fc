//! The guard as entries in an agent's JSON settings. The rest of the file keeps its order, comments and layout.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstObjectProp, CstRootNode};
use serde_json::Value;

use super::{FileEdit, PlannedEdit, cannot_edit, edited_by_hand};
use crate::agents::{HookSettings, JsonExtra};
use crate::model::error::{Error, Result};
use crate::text::{self, pattern};

const BYTE_ORDER_MARK: &str = "\u{feff}";
/// The key of the events in a file, and of the hooks in a group.
const HOOKS: &str = "hooks";
const VERSION: &str = "version";
/// The keys under which a hook gives its command.
const COMMAND_KEYS: [&str; 2] = ["command", "bash"];

/// JSON with comments and trailing commas, and no other liberty.
const SYNTAX: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// Adds an entry to each event that does not yet run the guard. It goes last, since an agent may tie the user's trust
/// in a hook to its position.
pub fn add_guard(path: &str, text: &str, wanted: &HookSettings) -> Result<PlannedEdit> {
    let file = SettingsFile::parse(path, text)?;
    if let Some(version) = wanted.version
        && file.top.get(VERSION).is_none()
    {
        file.top.insert(0, VERSION, version.into());
    }
    let events = file.events()?;
    for event in wanted.events {
        let entries = file.entries(&events, event)?;
        if !hooks_in(&entries).iter().any(runs_the_guard) {
            entries.append((wanted.entry)(event));
        }
    }
    let mut edited = file.text();
    if text.trim().is_empty() && !edited.ends_with('\n') {
        edited.push('\n');
    }
    let edit = if edited == text { FileEdit::Keep } else { FileEdit::Write(edited) };
    let warning = file.unreadable_warning(wanted).or_else(|| file.off_switch_warning(wanted));
    Ok(PlannedEdit { edit, warning })
}

/// Removes the hooks that [`add_guard`] adds, and whatever held nothing else.
pub fn remove_guard(path: &str, text: &str, wanted: &HookSettings) -> Result<PlannedEdit> {
    let file = SettingsFile::parse(path, text)?;
    let events = file.events()?;
    let mut has_removed = false;
    let mut warning = None;
    for event in events.properties() {
        let Some(entries) = event.array_value() else { continue };
        let own_command = command_in(&(wanted.entry)(&event.decoded_name().unwrap_or_default()));
        let has_removed_here = remove_hooks(&entries, own_command.as_deref());
        has_removed |= has_removed_here;
        if hooks_in(&entries).iter().any(runs_the_guard) {
            warning = Some(edited_by_hand(path));
        }
        if has_removed_here && entries.elements().is_empty() {
            event.remove();
        }
    }
    if !has_removed {
        return Ok(PlannedEdit { edit: FileEdit::Keep, warning });
    }
    if events.properties().is_empty()
        && let Some(property) = file.top.get(HOOKS)
    {
        property.remove();
    }
    let edit = if file.is_blank() { FileEdit::Remove } else { FileEdit::Write(file.text()) };
    Ok(PlannedEdit { edit, warning })
}

struct SettingsFile<'a> {
    path: &'a str,
    /// Empty if the file has none.
    byte_order_mark: &'static str,
    root: CstRootNode,
    top: CstObject,
}

impl<'a> SettingsFile<'a> {
    fn parse(path: &'a str, text: &str) -> Result<Self> {
        let byte_order_mark = if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK } else { "" };
        let root = CstRootNode::parse(&text[byte_order_mark.len()..], &SYNTAX)
            .map_err(|error| malformed(path, &format!("it is not JSON ({error})")))?;
        let top = root.object_value_or_create().ok_or_else(|| malformed(path, "it is not a JSON object"))?;
        Ok(Self { path, byte_order_mark, root, top })
    }

    fn text(&self) -> String {
        format!("{}{}", self.byte_order_mark, self.root)
    }

    /// The object that lists the hooks by event. It is added if the file has none.
    fn events(&self) -> Result<CstObject> {
        self.check_single(&self.top, HOOKS)?;
        self.top.object_value_or_create(HOOKS).ok_or_else(|| malformed(self.path, "`hooks` is not an object"))
    }

    /// The list of one event. It is added if the file has none.
    fn entries(&self, events: &CstObject, event: &str) -> Result<CstArray> {
        self.check_single(events, event)?;
        events.array_value_or_create(event).ok_or_else(|| malformed(self.path, &format!("`{event}` is not a list")))
    }

    /// Refuses a key that is given twice, since an agent may read either.
    fn check_single(&self, object: &CstObject, key: &str) -> Result<()> {
        if object.properties().iter().filter(|property| has_name(property, key)).count() > 1 {
            return Err(malformed(self.path, &format!("it has `{key}` twice")));
        }
        Ok(())
    }

    /// Whether the file holds no comment, and no setting but its version.
    fn is_blank(&self) -> bool {
        let has_comment = self.root.children().iter().chain(&self.top.children()).any(CstNode::is_comment);
        !has_comment && self.top.properties().iter().all(|property| has_name(property, VERSION))
    }

    fn has(&self, extra: JsonExtra) -> bool {
        let without_it = match extra {
            JsonExtra::ByteOrderMark => return !self.byte_order_mark.is_empty(),
            JsonExtra::Comments => ParseOptions { allow_comments: false, ..SYNTAX },
            JsonExtra::TrailingCommas => ParseOptions { allow_trailing_commas: false, ..SYNTAX },
        };
        CstRootNode::parse(&self.root.to_string(), &without_it).is_err()
    }

    fn unreadable_warning(&self, wanted: &HookSettings) -> Option<String> {
        let extras = text::listed(wanted.rejects.iter().filter(|&&extra| self.has(extra)), "and")?;
        Some(format!("That file has {extras}, which the agent cannot read. No hook runs until you change that."))
    }

    fn off_switch_warning(&self, wanted: &HookSettings) -> Option<String> {
        let (pointer, off) = wanted.off_switch?;
        if self.root.to_serde_value()?.pointer(pointer) != Some(&Value::Bool(off)) {
            return None;
        }
        let setting = pointer.trim_start_matches('/').replace('/', ".");
        Some(format!("That file sets `{setting}` to {off}, so no hook runs until you change it."))
    }
}

fn malformed(path: &str, cause: &str) -> Error {
    cannot_edit(path, cause, "correct the file")
}

fn has_name(property: &CstObjectProp, name: &str) -> bool {
    property.decoded_name().as_deref() == Some(name)
}

/// The hooks in an event's list. An entry is either one hook or a group of them.
fn hooks_in(entries: &CstArray) -> Vec<CstObject> {
    let mut hooks = Vec::new();
    for entry in entries.elements().iter().filter_map(CstNode::as_object) {
        match entry.array_value(HOOKS) {
            Some(group) => hooks.extend(hooks_in(&group)),
            None => hooks.push(entry),
        }
    }
    hooks
}

/// Removes the hooks that have this command, and the groups that held no other. Returns whether there were any.
fn remove_hooks(entries: &CstArray, command: Option<&str>) -> bool {
    let mut has_removed = false;
    for entry in entries.elements().iter().filter_map(CstNode::as_object) {
        let is_spent = match entry.array_value(HOOKS) {
            Some(group) => {
                let has_removed_from_group = remove_hooks(&group, command);
                has_removed |= has_removed_from_group;
                has_removed_from_group && group.elements().is_empty()
            }
            None => command_of(&entry).as_deref() == command,
        };
        if is_spent {
            entry.remove();
            has_removed = true;
        }
    }
    has_removed
}

fn command_of(hook: &CstObject) -> Option<String> {
    let command = COMMAND_KEYS.iter().find_map(|key| hook.get(key))?;
    command.value()?.as_string_lit()?.decoded_value().ok()
}

/// The command of an entry that is not yet in a file.
fn command_in(entry: &CstInputValue) -> Option<String> {
    match entry {
        CstInputValue::Array(items) => items.iter().find_map(command_in),
        CstInputValue::Object(fields) => fields.iter().find_map(|(key, value)| match value {
            CstInputValue::String(command) if COMMAND_KEYS.contains(&key.as_str()) => Some(command.clone()),
            _ => command_in(value),
        }),
        _ => None,
    }
}

/// Whether a hook runs the guard in any way: by a full path, say, or with `guard` in a list of arguments.
fn runs_the_guard(hook: &CstObject) -> bool {
    pattern!(r#"tdd-audit(?:\.exe)?(?:[\s\\"',:\[]|args)+guard"#).is_match(&hook.to_string())
}
