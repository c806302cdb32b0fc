//! Assertions that no longer reach real code: the function that they call is stubbed, or is the test's own copy.

use itertools::Itertools;

use super::matching::FunctionInFile;
use super::multiset::{self, Multiset};
use super::shared_stubs::{RangeEnd, SharedStubFinder};
use crate::git::Change;
use crate::languages::{Language, Subject};
use crate::model::error::Result;
use crate::model::folders::folders_around;
use crate::model::folders::under;
use crate::model::role::Role;
use crate::read::code::changed::{self, ChangedFile};
use crate::read::code::syntax::{self, Assertion, CallPath, Function, MockStub, Outline, SourceFile, Token};
use crate::read::code::test_code::TestCodeIndex;

/// What answers an assertion in place of the real function.
#[derive(Clone, Debug)]
pub struct Replacement {
    pub function: String,
    pub line: usize,
    pub is_copy: bool,
}

pub struct ReplacementFinder<'a, 'i> {
    pub files: &'a [ChangedFile],
    pub test_code: &'a TestCodeIndex<'i>,
    shared_stubs: SharedStubFinder<'i>,
}

impl<'a, 'i> ReplacementFinder<'a, 'i> {
    pub fn new(files: &'a [ChangedFile], test_code: &'a TestCodeIndex<'i>) -> Self {
        Self { files, test_code, shared_stubs: SharedStubFinder::new(test_code.input()) }
    }

    /// What stands in for every subject of an assertion, if something does. `outline` holds the test at the head.
    pub fn of_assertion(
        &self,
        assertion: &Assertion,
        test: FunctionInFile,
        outline: &Outline,
    ) -> Result<Option<Replacement>> {
        let checker = test.file.language.zip(assertion.callee.as_deref());
        if checker.is_some_and(|(language, callee)| language.patterns().tests.call_checks.is_match(callee)) {
            return Ok(None);
        }
        let mut found = None;
        for subject in assertion.claim.subjects() {
            let Some(call) = &subject.call else { return Ok(None) };
            found = match stubbed(call, test, outline) {
                None => self.copied(call, test, outline)?,
                stub => stub,
            };
            if found.is_none() {
                found = self.stubbed_in_set_up(call, test)?;
            }
            if found.is_none() {
                break;
            }
        }
        Ok(found)
    }

    /// What an old test's assertion now calls in place of the function that it called at the base.
    pub fn gained(
        &self,
        old: FunctionInFile,
        new: FunctionInFile,
        outlines: [&Outline; 2],
    ) -> Result<Option<Replacement>> {
        let mut called_before = old.body.assertions.iter().flat_map(subject_calls).collect_vec();
        called_before
            .retain(|call| stubbed(call, old, outlines[0]).is_none() && own_function(call, old, outlines[0]).is_none());
        for assertion in &new.body.assertions {
            if let Some(call) = subject_calls(assertion).find(|call| called_before.contains(call))
                && let Some(replacement) = self.of_assertion(assertion, new, outlines[1])?
                && self.shared_stubs.line_of_stub(call, old, RangeEnd::Base)?.is_none()
            {
                return Ok(Some(replacement));
            }
        }
        Ok(None)
    }

    /// Both whole outlines of a test file, if it gains something that may stand in for code in tests that do not change.
    pub fn outlines_of_suspect(&self, file: &ChangedFile) -> Option<[Outline; 2]> {
        if file.role != Role::Test || file.is_added || file.is_partly_unread() {
            return None;
        }
        let (old, new) = (&file.old.outline, &file.new.outline);
        let mut gained = new.helpers.iter().filter(|helper| old.helpers.iter().all(|other| other.name != helper.name));
        let may_gain_copy = gained.any(|helper| has_no_check(helper) && is_called_in(&file.old.text, &helper.name));
        let gains_stub =
            new.module_stubs.iter().any(|stub| old.module_stubs.iter().all(|other| other.target != stub.target));
        if !may_gain_copy && !gains_stub && gained_shared_stubs(file).next().is_none() {
            return None;
        }
        self.whole_outlines(file)
    }

    /// The test files that a new stub in a file of fixtures may serve: those named after the module that it stubs.
    pub fn files_served_by(&self, fixtures: &ChangedFile) -> Result<Vec<ChangedFile>> {
        let fixture_file = fixtures.language.and_then(|language| language.patterns().reach.fixture_file.as_deref());
        let words = gained_shared_stubs(fixtures).flat_map(|stub| &stub.target).collect_vec();
        if fixture_file != Some(fixtures.path.file_name()) || words.is_empty() {
            return Ok(Vec::new());
        }
        let input = self.test_code.input();
        let mut served = Vec::new();
        for (path, blob) in under(self.test_code.head_files()?, fixtures.path.folder(), |(path, _)| path) {
            if input.policy.paths.role(path) == Role::Test && words.iter().any(|word| is_named_after(path, word)) {
                let before = input.history.change(path).map_or(Some(*blob), |change| change.before);
                let change = Change { path: path.clone(), before, merged: Box::default(), after: Some(*blob) };
                let file = changed::read_file(input, &change, Role::Test)?;
                served.extend(file.map(|file| ChangedFile { package: fixtures.package.clone(), ..file }));
            }
        }
        Ok(served)
    }

    pub fn whole_outlines(&self, file: &ChangedFile) -> Option<[Outline; 2]> {
        let (name, language, options) = (file.path.file_name(), file.language?, &self.test_code.policy().code);
        Some(
            [&file.old, &file.new].map(|version| {
                SourceFile { text: &version.text, name, language, is_test_file: true, options }.outline()
            }),
        )
    }

    /// Hooks also build plain objects with methods, so the stub must have the name of a production function.
    fn stubbed_in_set_up(&self, call: &CallPath, test: FunctionInFile) -> Result<Option<Replacement>> {
        let Some(line) = self.shared_stubs.line_of_stub(call, test, RangeEnd::Head)? else { return Ok(None) };
        if self.production_functions(&call.name, test.file)?.is_empty() {
            return Ok(None);
        }
        Ok(Some(Replacement { function: call.name.clone(), line, is_copy: false }))
    }

    fn copied(&self, call: &CallPath, test: FunctionInFile, outline: &Outline) -> Result<Option<Replacement>> {
        let Some((line, callees)) = own_function(call, test, outline) else { return Ok(None) };
        if callees.contains(&call.name.as_str()) {
            return Ok(None);
        }
        for original in self.production_functions(&call.name, test.file)? {
            let known: Multiset = multiset::names(&original.body.tokens).collect();
            // One that calls anything else wraps the real code, or only happens to share its name.
            if callees.iter().all(|callee| known.has(Token::name(callee).id)) {
                return Ok(Some(Replacement { function: call.name.clone(), line, is_copy: true }));
            }
        }
        Ok(None)
    }

    /// The functions of a name in the source files that change, and in those that the test file is named after.
    fn production_functions(&self, name: &str, test_file: &ChangedFile) -> Result<Vec<Function>> {
        let input = self.test_code.input();
        let subject = Subject::of(&test_file.path);
        let family = test_file.language.map(|language| language.family());
        let changed = self.files.iter().filter(|file| file.role == Role::Production);
        let mut sources = changed.clone().map(|file| (&file.path, file.new.text.clone())).collect_vec();
        // The copy may be of the version from before the change, if the function is still there.
        let still_has_it =
            changed.filter(|file| file.new.outline.functions.iter().any(|function| function.name == name));
        sources.extend(still_has_it.map(|file| (&file.path, file.old.text.clone())));
        for (path, blob) in self.test_code.head_files()? {
            let is_near = folders_around(path).contains(&test_file.package.as_str())
                && test_file.path.rsplit('.').next() == path.rsplit('.').next();
            if is_near && Subject::of(path) == subject && input.policy.paths.role(path) == Role::Production {
                sources.push((path, changed::source_text(input, Some(*blob))?.unwrap_or_default()));
            }
        }
        let mut functions = Vec::new();
        for (path, text) in sources.iter().filter(|(_, text)| syntax::words(text).contains(name)) {
            let Some(language) = Language::of(path).filter(|own| Some(own.family()) == family) else { continue };
            let source =
                SourceFile { text, name: path.file_name(), language, is_test_file: false, options: &input.policy.code };
            functions.extend(source.outline().functions.into_iter().filter(|function| function.name == name));
        }
        Ok(functions)
    }
}

fn gained_shared_stubs(file: &ChangedFile) -> impl Iterator<Item = &MockStub> {
    let stubs = file.new.outline.shared_stubs.iter().map(|shared| &shared.stub);
    stubs.filter(|stub| file.old.outline.shared_stubs.iter().all(|old| old.stub.target != stub.target))
}

fn is_named_after(test_path: &str, module: &str) -> bool {
    let extension = test_path.rsplit('.').next().unwrap_or_default();
    Subject::of(&format!("{module}.{extension}")) == Subject::of(test_path)
}

fn subject_calls(assertion: &Assertion) -> impl Iterator<Item = &CallPath> {
    assertion.claim.subjects().filter_map(|subject| subject.call.as_ref())
}

/// A copy may throw as the real function does.
fn has_no_check(helper: &Function) -> bool {
    helper.body.assertions.iter().all(|assertion| assertion.only_reports && assertion.callee.is_none())
}

fn is_called_in(text: &str, name: &str) -> bool {
    let is_whole = |start: usize| !text[..start].ends_with(|c: char| c.is_alphanumeric() || c == '_');
    text.match_indices(&format!("{name}(")).any(|(start, _)| is_whole(start))
}

fn stubbed(call: &CallPath, test: FunctionInFile, outline: &Outline) -> Option<Replacement> {
    let stub = test.body.stubs.iter().chain(&outline.module_stubs).find(|stub| answers(stub, call, test.file))?;
    Some(Replacement { function: call.name.clone(), line: stub.line, is_copy: false })
}

/// Whether a stub is of this very function, and not of its namesake in something that the function uses.
fn answers(stub: &MockStub, call: &CallPath, file: &ChangedFile) -> bool {
    let (Some(position), Some(language)) = (stub.target.iter().rposition(|word| *word == call.name), file.language)
    else {
        return false;
    };
    let owners = &stub.target[..position];
    let fillers = &language.patterns().tests.stub_fillers;
    let receivers = call.receivers.iter().filter(|name| !fillers.is_match(name)).collect_vec();
    if !receivers.is_empty() {
        return !stub.is_file_wide && receivers.into_iter().all(|receiver| owners.contains(receiver));
    }
    let is_own_module = |word: &String| word == "__name__" || is_named_after(&file.path, word);
    match stub.is_file_wide {
        true => owners.iter().any(is_own_module),
        false => owners.last().is_none_or(is_own_module),
    }
}

/// The line and the callees of the function of the test's own that a call means, if it means one.
fn own_function<'a>(call: &CallPath, test: FunctionInFile<'a>, outline: &'a Outline) -> Option<(usize, Vec<&'a str>)> {
    let local = test.function.body.local_functions.iter().find(|local| local.name == call.name);
    if call.receivers.is_empty()
        && let Some(local) = local
    {
        return Some((local.line, local.callees.iter().map(String::as_str).collect()));
    }
    let helper = outline.helpers.iter().find(|helper| {
        let is_in_reach = match call.receivers.last() {
            Some(receiver) => helper.scope.last() == Some(receiver),
            None => test.scope.starts_with(&helper.scope),
        };
        helper.name == call.name && is_in_reach
    })?;
    Some((helper.line, helper.body.callees().collect()))
}
