//! What a task's own words say of its work, beyond its kind.

use super::hints::TaskHint;
use super::keywords::KeywordClasses;
use super::sentence::{PathArea, Sentence};
use super::wording::is_rest_of_pattern;
use crate::model::path::last_written_name;
use crate::policy::tasks::KeywordClass::*;

/// The names of the production files that a task names, unless it may be the end of them.
pub fn source_files(sentence: &Sentence) -> Vec<Box<str>> {
    if sentence.classes().any(&[Remove, Relocate]) {
        return Vec::new();
    }
    let mut names = Vec::new();
    for file in sentence.mentions.iter().filter(|path| path.is_file && path.place == PathArea::Production) {
        let name = last_written_name(file.path);
        // With no folder, `chart.js` is as often a library, and `item.c` a field.
        let is_doubtful = name == file.path && (name.ends_with(".js") || name.rfind('.') == Some(name.len() - 2));
        if !is_doubtful && !is_rest_of_pattern(name) {
            names.push(name.into());
        }
    }
    names
}

/// Whether a task with a verb that fits any work only changes a document or a setting.
pub fn is_upkeep(sentence: &Sentence, hint: TaskHint, text: &str) -> bool {
    if !matches!(hint, TaskHint::Changes | TaskHint::Nothing) {
        return false;
    }
    let lead = sentence.lead();
    // "Add a target to the Makefile"
    let ends_with_chore = lead.last().is_some_and(|last| {
        last.classes.has(Chore) && !sentence.prose[last.end..sentence.lead_end].contains(char::is_alphabetic)
    });
    let removes_setting = KeywordClasses::of(lead.first()).has(Remove) && sentence.cites_document;
    ends_with_chore
        || removes_setting
        || object(sentence).has(Paperwork)
        || text.split([' ', '`']).any(is_in_hidden_folder)
}

/// The classes of the keywords before the first preposition.
pub fn object(sentence: &Sentence) -> KeywordClasses {
    KeywordClasses::of(sentence.lead().iter().take_while(|keyword| !keyword.classes.has(Link)))
}

/// Whether a word is a path such as `.editor/rules`.
fn is_in_hidden_folder(word: &str) -> bool {
    let Some((folder, rest)) = word.strip_prefix('.').and_then(|path| path.split_once('/')) else { return false };
    folder.starts_with(char::is_alphabetic) && !rest.starts_with('.')
}
