//! Code that has the text of one version of a file, and does not do what that version does.

use itertools::Itertools;

use super::edits::{self, SourceEdit};
use super::stubs::{self, Gutting};
use super::versions::{SplitFile, SplitVersion};
use super::{ChangePieces, FileTexts};
use crate::languages::Language;
use crate::read::code::syntax::CodePart;

impl ChangePieces {
    /// The base's code, with the head's text added as comments. With a `gutting`, it has the new functions too.
    pub fn old_code_with_new_text(&self, gutting: Option<Gutting>) -> FileTexts {
        self.edit_old_code(gutting, |file| comments(file, &file.old, &file.new))
    }

    /// The same, but each changed function does as `stub` says, and holds its new body as code that never runs.
    pub fn old_code_with_new_bodies_unreached(&self, gutting: Option<Gutting>, stub: Gutting) -> FileTexts {
        self.edit_old_code(gutting, |file| unreached_bodies(file, stub))
    }

    /// The head's code, with the base's text added as comments.
    pub fn new_code_with_old_text(&self) -> FileTexts {
        let mut texts = FileTexts::new();
        for file in self.files.iter().filter(|file| !file.is_added && !file.is_deleted) {
            let comments = comments(file, &file.new, &file.old);
            if !comments.is_empty() {
                texts.insert(file.path.clone(), edits::apply(&file.new.text, comments));
            }
        }
        texts
    }

    /// A text for each file that has edits.
    fn edit_old_code(&self, gutting: Option<Gutting>, edits_to: impl Fn(&SplitFile) -> Vec<SourceEdit>) -> FileTexts {
        let mut texts = FileTexts::new();
        for (position, file) in self.files.iter().enumerate().filter(|(_, file)| !file.is_deleted) {
            let edits = edits_to(file);
            if !edits.is_empty() {
                let additions = gutting.map_or(Vec::new(), |it| self.edits_that_add_gutted_functions(position, it));
                texts.insert(file.path.clone(), file.old_code_with([additions, edits].concat()));
            }
        }
        texts
    }
}

fn unreached_bodies(file: &SplitFile, stub: Gutting) -> Vec<SourceEdit> {
    let mut bodies = Vec::new();
    for (old, new) in changed_functions(&file.old, &file.new) {
        if let ([old], [new]) = (&old.bodies[..], &new.bodies[..])
            && let Some(edit) = stubs::leave_unreached(&file.new.text, new, stub, file.patterns())
        {
            bodies.push(SourceEdit::replace(&old.whole, edits::apply_within(&file.new.text, &new.whole, vec![edit])));
        }
    }
    bodies
}

/// Each function of one version whose behaviour differs in the other, with the function that it is there.
fn changed_functions<'a>(
    one: &'a SplitVersion,
    other: &'a SplitVersion,
) -> impl Iterator<Item = (&'a CodePart, &'a CodePart)> {
    let pairs = one.parts.iter().zip(&one.counterparts).filter_map(|(part, it)| Some((part, &other.parts[(*it)?])));
    pairs.filter(|(one, other)| !one.bodies.is_empty() && one.behaviour != other.behaviour)
}

/// The edits that add one version of a file to the other as comments: inside each changed function, and at the end of
/// the file. They move no line. There are none if the language is not known.
fn comments(file: &SplitFile, code: &SplitVersion, quoted: &SplitVersion) -> Vec<SourceEdit> {
    let Some(language) = Language::of(&file.path) else { return Vec::new() };
    let syntax = &language.patterns().text;
    let marker = &syntax.line_comment;
    let mut comments = Vec::new();
    for (function, other) in changed_functions(code, quoted) {
        let quote = quoted.text[other.bytes.clone()].lines().join(" ");
        comments.push(match &syntax.block_comment {
            Some(block) => {
                let quote = quote.replace(&block.close, " ").replace(&block.open, " ");
                SourceEdit::insert(function.bodies[0].code.start, format!(" {} {quote} {} ", block.open, block.close))
            }
            None => {
                let rest_of_line = code.text[function.bytes.end..].lines().next().unwrap_or_default();
                SourceEdit::insert(function.bytes.end + rest_of_line.len(), format!("  {marker} {quote}"))
            }
        });
    }
    let whole_file = quoted.text.lines().map(|line| format!("{marker} {line}\n")).join("");
    comments.push(SourceEdit::insert(code.text.len(), format!("\n{whole_file}")));
    comments
}
