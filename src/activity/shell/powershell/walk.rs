//! A PowerShell script as the programs that it calls.

use super::cmdlets::{Cmdlet, command, write_file};
use super::parse::{PsElement, PsPiece, PsStatement, PsWord, parse};
use crate::activity::shell::call::{ProgramCall, Redirect, StatusMeaning};
use crate::activity::shell::script::{LONGEST_PIPELINE, ScriptWalker};
use crate::activity::shell::word::{ShellWord, joined};
use crate::text::pattern;

/// The words that begin a statement, and name no program.
const KEYWORDS: &[&str] = &[
    "if", "elseif", "else", "switch", "foreach", "for", "while", "do", "try", "catch", "finally", "function", "param",
    "return", "throw", "exit", "break", "continue",
];

impl ScriptWalker<'_> {
    /// Walks a script in a PowerShell of its own, whose changes of folder do not last.
    pub fn powershell(&mut self, script: &str, claim: StatusMeaning) -> Option<()> {
        self.enter_shell()?;
        let folder = self.folder.clone();
        self.statements(&parse(script)?, claim)?;
        self.folder = folder;
        self.leave_shell();
        Some(())
    }

    fn statements(&mut self, statements: &[PsStatement], claim: StatusMeaning) -> Option<()> {
        let deciding = statements.iter().rposition(|statement| !passes_status_on(statement));
        for (index, statement) in statements.iter().enumerate() {
            let decides = Some(index) == deciding && !statement.has_or;
            self.statement(statement, if decides { claim } else { StatusMeaning::default() })?;
        }
        Some(())
    }

    fn statement(&mut self, statement: &PsStatement, claim: StatusMeaning) -> Option<()> {
        let Some(assigned) = &statement.assigned else { return self.links(statement, claim) };
        let value = self.value(statement, claim)?;
        let name = variable_name(assigned.trim_end_matches(['+', '-']));
        if assigned.to_lowercase().starts_with("$env:") {
            self.export(&joined([&ShellWord::literal(&name), &value], "="));
        }
        let is_whole_value = !assigned.ends_with(['+', '-']);
        self.words.variables.insert(name, if is_whole_value { value } else { ShellWord::unknown() });
        Some(())
    }

    /// Walks the pipelines that `&&` or `||` joins.
    fn links(&mut self, statement: &PsStatement, claim: StatusMeaning) -> Option<()> {
        let mut starts = Vec::new();
        for (index, pipeline) in statement.pipelines.iter().enumerate() {
            let start = self.calls.len();
            starts.push(start);
            self.elements(pipeline, claim)?;
            for call in &mut self.calls[start..] {
                call.is_conditional |= index > 0 && !statement.has_or;
            }
        }
        self.share_failure(starts);
        Some(())
    }

    /// Walks a pipeline. Its status is that of its last program, since a cmdlet after that has none of its own.
    fn elements(&mut self, elements: &[PsElement], claim: StatusMeaning) -> Option<()> {
        if elements.len() > LONGEST_PIPELINE {
            return None;
        }
        let start = self.calls.len();
        let last_program = elements.iter().rposition(is_program).unwrap_or(elements.len() - 1);
        let mut claims = Vec::new();
        for (index, element) in elements.iter().enumerate() {
            let piped = self.calls[start..].last().and_then(ProgramCall::printed);
            let before = self.calls.len();
            let own_claim = if index == last_program { claim } else { StatusMeaning::default() };
            self.element(element, own_claim, piped, index + 1 < elements.len())?;
            claims.extend(self.calls[before..].iter().map(|call| call.claim));
            self.pipe(start, before);
        }
        // `Select-Object -First` ends the program before it.
        let is_cut_short = self.calls[start..].iter().any(|call| call.program() == "head");
        for (call, claim) in self.calls[start..].iter_mut().zip(claims) {
            call.claim = if is_cut_short { StatusMeaning::default() } else { claim };
        }
        Some(())
    }

    fn element(
        &mut self,
        element: &PsElement,
        claim: StatusMeaning,
        input: Option<ShellWord>,
        is_piped: bool,
    ) -> Option<()> {
        let start = self.calls.len();
        let words = self.words_of(&element.words)?;
        let has_branches = has_branches(element);
        for call in &mut self.calls[start..] {
            call.is_alternative |= has_branches;
        }
        let mut call = ProgramCall { folder: self.folder.clone(), words, input, claim, ..ProgramCall::default() };
        for redirect in &element.redirects {
            let is_null =
                matches!(&redirect.target[..], [PsPiece::Variable(name)] if name.eq_ignore_ascii_case("null"));
            let path = if is_null { None } else { Some(self.word(&redirect.target)?) };
            if redirect.takes_output {
                call.silence(path.as_ref());
            }
            call.redirects.extend(path.map(|path| Redirect { path, appends: redirect.appends }));
        }
        if let Some(arguments) = file_write_arguments(element) {
            let appends = call.words.first().is_some_and(|method| method.to_lowercase().contains("::append"));
            let mut values = self.words_of(arguments)?.into_iter();
            let path = values.next()?;
            write_file(&mut call, path, values.next(), appends);
        } else if !is_command(element) {
            print_expression(&mut call, is_piped);
        } else if let Some(cmdlet) = Cmdlet::named(call.words.first()?) {
            cmdlet.translate(&mut call);
        }
        self.add(call)
    }

    fn words_of(&mut self, words: &[PsWord]) -> Option<Vec<ShellWord>> {
        words.iter().map(|word| self.word(word)).collect()
    }

    /// Expands a word, and walks the commands in its brackets.
    fn word(&mut self, word: &PsWord) -> Option<ShellWord> {
        let mut parts = Vec::new();
        for (index, piece) in word.iter().enumerate() {
            parts.push(match piece {
                PsPiece::Bare(text) | PsPiece::Quoted(text) => ShellWord::literal(text),
                PsPiece::Variable(name) => self.words.variable(&variable_name(name)),
                // After a bare name, brackets hold the arguments of a method.
                PsPiece::Group(statements)
                    if statements.len() == 1 && !matches!(word[..index].last(), Some(PsPiece::Bare(_))) =>
                {
                    self.value(&statements[0], StatusMeaning::default())?
                }
                PsPiece::Group(statements) | PsPiece::Block(statements) => {
                    self.statements(statements, StatusMeaning::default())?;
                    ShellWord::unknown()
                }
                PsPiece::Opaque => ShellWord::unknown(),
            });
        }
        Some(parts.into_iter().collect())
    }

    /// Walks a statement whose result is used, and gives that result where the script shows it.
    fn value(&mut self, statement: &PsStatement, claim: StatusMeaning) -> Option<ShellWord> {
        if let Some(element) = only_element(statement) {
            match (bare_name(element).as_deref(), element.words.as_slice()) {
                (None, [word]) if !element.is_invoked => return self.word(word),
                (Some("join-path" | "resolve-path"), [_, arguments @ ..]) => {
                    let parts = self.words_of(arguments)?;
                    return Some(joined(parts.iter().filter(|part| !part.starts_with('-')), "/"));
                }
                (Some("get-location" | "pwd"), _) => return Some(self.folder.clone()),
                _ => {}
            }
        }
        self.links(statement, claim)?;
        Some(ShellWord::unknown())
    }
}

/// Makes the call of an expression one that prints its value.
fn print_expression(call: &mut ProgramCall, is_piped: bool) {
    let is_saved = is_piped || !call.redirects.is_empty();
    match std::mem::take(&mut call.words).as_slice() {
        [value] if !is_saved => call.words = command(&["echo"], [value.clone()]),
        [value] if value.is_known() => {
            call.words = command(&["cat"], None);
            call.input = Some(value.clone());
        }
        _ => {}
    }
}

/// A variable's name as Bash would have it. PowerShell ignores letter case.
fn variable_name(written: &str) -> String {
    let name = written.trim_start_matches('$').rsplit(':').next().unwrap_or(written).to_uppercase();
    if matches!(name.as_str(), "USERPROFILE" | "LOCALAPPDATA" | "APPDATA") { "HOME".into() } else { name }
}

fn only_element(statement: &PsStatement) -> Option<&PsElement> {
    let [pipeline] = statement.pipelines.as_slice() else { return None };
    let [element] = pipeline.as_slice() else { return None };
    if element.redirects.is_empty() { Some(element) } else { None }
}

/// The command or keyword with which an element starts, in lower case.
fn bare_name(element: &PsElement) -> Option<String> {
    match element.words.first()?.first()? {
        PsPiece::Bare(name) if name.starts_with(|first: char| !first.is_ascii_digit() && !"[-!+".contains(first)) => {
            Some(name.to_lowercase())
        }
        _ => None,
    }
}

fn is_command(element: &PsElement) -> bool {
    element.is_invoked || bare_name(element).is_some_and(|name| !KEYWORDS.contains(&name.as_str()))
}

/// Whether an element may set an exit status. A cmdlet that only handles a program's output does not.
fn is_program(element: &PsElement) -> bool {
    let name = bare_name(element).unwrap_or_default();
    let is_filter = Cmdlet::named(&name).is_some() || name.ends_with("-object") || matches!(name.as_str(), "%" | "?");
    is_command(element) && !is_filter
}

/// Whether at most one of an element's blocks runs.
fn has_branches(element: &PsElement) -> bool {
    matches!(bare_name(element).as_deref(), Some("if" | "else" | "elseif" | "switch"))
}

/// Whether a statement is `exit $LASTEXITCODE`, which leaves the status to the statement before it.
fn passes_status_on(statement: &PsStatement) -> bool {
    let Some(element) = only_element(statement) else { return false };
    let Some([PsPiece::Variable(name)]) = element.words.get(1).map(Vec::as_slice) else { return false };
    bare_name(element).as_deref() == Some("exit") && name.eq_ignore_ascii_case("LASTEXITCODE")
}

/// The arguments of `[IO.File]::WriteAllText(path, text)` and its kin.
fn file_write_arguments(element: &PsElement) -> Option<&[PsWord]> {
    let [PsPiece::Bare(method), PsPiece::Group(statements)] = element.words.first()?.as_slice() else { return None };
    if !pattern!(r"(?i-u)File\]::(?:Write|Append)All").is_match(method) {
        return None;
    }
    Some(&only_element(statements.first()?)?.words)
}
