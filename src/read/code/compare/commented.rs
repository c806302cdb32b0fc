//! Lost tests whose text is still in their file, as a comment.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::matching::FunctionInFile;
use crate::model::path::RepoPath;
use crate::read::code::changed::ChangedFile;
use crate::read::code::syntax;

/// For each file that loses a test, the number of each line of comment at the head, by the digest of its words.
pub struct CommentedTests<'a>(FxHashMap<&'a RepoPath, FxHashMap<u64, usize>>);

impl<'a> CommentedTests<'a> {
    pub fn find(lost: &[FunctionInFile<'a>]) -> Self {
        let files = lost.iter().map(|test| test.file).unique_by(|file| &file.path);
        Self(files.map(|file| (&file.path, comment_lines(file))).collect())
    }

    /// The line of the comment that has the words of the test's heading.
    pub fn line_of(&self, test: FunctionInFile) -> Option<usize> {
        let heading = test.file.old.lines(test.line..=test.line);
        self.0.get(&test.file.path)?.get(&wording(heading)).copied()
    }
}

fn comment_lines(file: &ChangedFile) -> FxHashMap<u64, usize> {
    let comments = file.new.text.lines().zip(1..).filter(|(line, _)| file.is_comment(line));
    comments.map(|(line, number)| (wording(line), number)).collect()
}

fn wording(line: &str) -> u64 {
    syntax::digest(syntax::word_ids(line))
}
