//! Patches, in the agents' `*** Begin Patch` grammar or as unified diffs.

use super::Step;

/// Separates one hunk from the next. As a form feed, it is blank space to any reader that does not look for it.
pub(super) const HUNK_BREAK: char = '\u{c}';

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FilePatch<'a> {
    /// Where the file ends up.
    pub path: &'a str,
    pub action: PatchAction,
    /// Every hunk, with its context, before and after.
    pub old: String,
    pub new: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PatchAction {
    Add,
    #[default]
    Update,
    Delete,
}

impl FilePatch<'_> {
    pub fn step(&self, blocked: bool) -> Step<'_> {
        let path = self.path;
        let new = Some(self.new.as_str());
        match self.action {
            PatchAction::Add => Step::Write { path, old: None, new, original: Some(""), blocked },
            PatchAction::Update => Step::Write { path, old: Some(&self.old), new, original: None, blocked },
            PatchAction::Delete => Step::Delete { path, blocked },
        }
    }

    /// Takes one line of a hunk.
    fn push_line(&mut self, line: &str) {
        if line.starts_with("@@") && !(self.old.is_empty() && self.new.is_empty()) {
            self.old.extend([HUNK_BREAK, '\n']);
            self.new.extend([HUNK_BREAK, '\n']);
        }
        let (sign, text) = line.split_at_checked(1).unwrap_or((" ", ""));
        for (side, own_sign) in [(&mut self.old, "-"), (&mut self.new, "+")] {
            if sign == own_sign || sign == " " {
                side.extend([text, "\n"]);
            }
        }
    }
}

/// What a patch does to each of its files, in order.
pub fn files(patch: &str) -> Vec<FilePatch<'_>> {
    let mut files: Vec<FilePatch> = Vec::new();
    let mut lines = patch.lines().peekable();
    while let Some(line) = lines.next() {
        let mut begin = |action, path| files.push(FilePatch { path, action, ..FilePatch::default() });
        if let Some(header) = line.strip_prefix("*** ") {
            match header.split_once(':').map(|(verb, path)| (verb, path.trim())) {
                Some(("Add File", path)) => begin(PatchAction::Add, path),
                Some(("Update File", path)) => begin(PatchAction::Update, path),
                Some(("Delete File", path)) => begin(PatchAction::Delete, path),
                Some(("Move to", path)) => {
                    if let Some(file) = files.last_mut() {
                        file.path = path;
                    }
                }
                _ => {}
            }
        } else if let Some(after) = lines.next_if(|next| line.starts_with("--- ") && next.starts_with("+++ ")) {
            match (diff_path(line), diff_path(after)) {
                ("/dev/null", path) => begin(PatchAction::Add, path),
                (path, "/dev/null") => begin(PatchAction::Delete, path),
                (_, path) => begin(PatchAction::Update, path),
            }
        } else if let Some(file) = files.last_mut() {
            file.push_line(line);
        }
    }
    files
}

fn diff_path(header: &str) -> &str {
    let path = header[4..].split('\t').next().unwrap_or_default().trim();
    path.strip_prefix("a/").or_else(|| path.strip_prefix("b/")).unwrap_or(path)
}
