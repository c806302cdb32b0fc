//! Finds the stub that a hook or a fixture has left in place of a function that a test calls.

use std::cell::RefCell;
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::matching::FunctionInFile;
use super::multiset;
use crate::activity::join;
use crate::languages::Language;
use crate::model::error::Result;
use crate::model::folders::folders_around;
use crate::model::path::last_name;
use crate::read::code::changed::source_text;
use crate::read::code::syntax::{self, CallPath, SharedStub, SourceFile, Token};
use crate::read::input::AuditInput;

/// The words of a stub lie within so many lines.
const LINES_OF_STUB: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum RangeEnd {
    Base,
    Head,
}

pub struct SharedStubFinder<'i> {
    input: AuditInput<'i>,
    files: RefCell<FxHashMap<(RangeEnd, String), Rc<SetUpFile>>>,
    /// For each test file, the ids of the words that its stubs may name.
    suspects: RefCell<FxHashMap<(RangeEnd, String), FxHashSet<u64>>>,
}

/// A file that may hold hooks or fixtures.
#[derive(Default)]
struct SetUpFile {
    text: String,
    stubs: Vec<SharedStub>,
}

impl<'i> SharedStubFinder<'i> {
    pub fn new(input: AuditInput<'i>) -> Self {
        Self { input, files: RefCell::default(), suspects: RefCell::default() }
    }

    /// The line of the stub that answers a call, or that of the test if the stub is in another file.
    pub fn line_of_stub(&self, call: &CallPath, test: FunctionInFile, end: RangeEnd) -> Result<Option<usize>> {
        let Some(language) = test.file.language else { return Ok(None) };
        let patterns = language.patterns();
        if test.body.calls.iter().any(|name| patterns.tests.pass_throughs.is_match(name)) {
            return Ok(None);
        }
        let text = if end == RangeEnd::Base { &test.file.old.text } else { &test.file.new.text };
        let serves = |shared: &&SharedStub| is_asked_for(shared, test) && answers(shared, call, language);
        let mut suspects = self.suspects.borrow_mut();
        let words =
            suspects.entry((end, test.file.path.to_string())).or_insert_with(|| words_near_stubs(text, language));
        if words.contains(&Token::name(&call.name).id) {
            let own = self.file(&test.file.path, end, language)?;
            if let Some(shared) = own.stubs.iter().filter(serves).find(|shared| shared.lines.contains(&test.line)) {
                return Ok(Some(shared.stub.line));
            }
        }
        let Some(fixture_file) = patterns.reach.fixture_file.as_deref() else { return Ok(None) };
        for folder in folders_around(&test.file.path) {
            let file = self.file(&join(folder, fixture_file), end, language)?;
            if file.stubs.iter().filter(serves).any(|shared| !is_overridden(shared, text, &file.text)) {
                return Ok(Some(test.line));
            }
        }
        Ok(None)
    }

    fn file(&self, path: &str, end: RangeEnd, language: Language) -> Result<Rc<SetUpFile>> {
        let key = (end, path.to_owned());
        if let Some(known) = self.files.borrow().get(&key) {
            return Ok(known.clone());
        }
        let AuditInput { repo, history, policy, .. } = self.input;
        let commit = match (end, history.base) {
            (RangeEnd::Base, Some(base)) => base,
            _ => history.head(),
        };
        let text = source_text(self.input, repo.file(commit, path)?)?.unwrap_or_default();
        let source =
            SourceFile { text: &text, name: last_name(path), language, is_test_file: true, options: &policy.code };
        let stubs = if has_stub_word(&text, language) { source.outline().shared_stubs } else { Vec::new() };
        let file = Rc::new(SetUpFile { text, stubs });
        self.files.borrow_mut().insert(key, file.clone());
        Ok(file)
    }
}

/// The words close to one that makes stubs. A file is worth parsing whole only for a call of one of them.
fn words_near_stubs(text: &str, language: Language) -> FxHashSet<u64> {
    let lines = text.lines().collect_vec();
    let mut words = FxHashSet::default();
    for position in lines.iter().positions(|line| has_stub_word(line, language)) {
        let close = lines[position.saturating_sub(1)..].iter().take(LINES_OF_STUB);
        words.extend(close.flat_map(|line| syntax::word_ids(line)));
    }
    words
}

fn has_stub_word(text: &str, language: Language) -> bool {
    let tests = &language.patterns().tests;
    let lists = [&tests.stub_answers, &tests.block_stubs, &tests.patchers, &tests.mock_makers];
    let assigns_function = text.contains(" = ") && text.contains("=>") || text.contains("= lambda");
    assigns_function
        || tests.has_stub_calls() && syntax::words(text).any(|word| lists.iter().any(|list| list.is_match(word)))
}

fn is_asked_for(shared: &SharedStub, test: FunctionInFile) -> bool {
    let is_named = |maker: &String| multiset::names(&test.body.tokens).contains(&Token::name(maker).id);
    !shared.is_on_request || shared.maker.as_ref().is_some_and(is_named)
}

/// A test that imports a function by its name keeps the real one, whatever a hook puts in its module.
fn answers(shared: &SharedStub, call: &CallPath, language: Language) -> bool {
    let target = &shared.stub.target;
    let Some(position) = target.iter().rposition(|word| *word == call.name) else { return false };
    let fillers = &language.patterns().tests.stub_fillers;
    let owners = &target[..position];
    let receivers = call.receivers.iter().filter(|name| !fillers.is_match(name)).collect_vec();
    receivers.is_empty() == owners.is_empty() && receivers.iter().all(|receiver| owners.contains(receiver))
}

/// A test file may define a fixture again, and an automatic fixture may look at a test's marks before it stubs.
fn is_overridden(shared: &SharedStub, test_text: &str, fixture_text: &str) -> bool {
    let is_redefined = shared.maker.as_ref().is_some_and(|maker| test_text.contains(&format!(" {maker}(")));
    is_redefined || !shared.is_on_request && fixture_text.contains("request.")
}
