//! One program's part in a command line.

use std::ops::Range;

use super::arguments::{operands, program};
use super::word::{ShellWord, joined};

#[derive(Clone, Debug, Default)]
pub struct ProgramCall {
    /// The program and its arguments, without any launcher, such as `env` or `npx`.
    pub words: Vec<ShellWord>,
    /// The folder that it runs in, in the one spelling that `roots::join` gives.
    pub folder: ShellWord,
    /// A here-document, or what `echo` or `cat` pipes in.
    pub input: Option<ShellWord>,
    pub redirects: Vec<Redirect>,
    /// The words of each later command of its pipeline.
    pub filters: Vec<Vec<ShellWord>>,
    pub claim: StatusMeaning,
    pub status_use: StatusUse,
    /// It follows `&&`, so it ran only if the pipeline before it succeeded.
    pub is_conditional: bool,
    /// It is in a branch that may not have been taken.
    pub is_alternative: bool,
    /// It comes before a `&&`, so `set -e` does not stop at its failure.
    pub escapes_errexit: bool,
    /// A constant condition keeps it from running, as in `if false`.
    pub is_dead: bool,
    /// Its standard output goes to a file, or nowhere.
    pub is_silenced: bool,
    /// The resolved paths of the files that get its standard output.
    pub logs: Vec<ShellWord>,
    /// The `NAME=value` of each variable that the command line sets for it.
    pub environment: Vec<ShellWord>,
}

#[derive(Clone, Debug)]
pub struct Redirect {
    pub path: ShellWord,
    pub appends: bool,
}

/// What the status of the whole command line says of one call.
#[derive(Clone, Copy, Debug, Default)]
pub struct StatusMeaning {
    /// Zero means that it succeeded.
    pub success: bool,
    /// Anything else is its own status.
    pub failure: bool,
}

/// What the script does with the status of one call.
#[derive(Clone, Debug, Default)]
pub enum StatusUse {
    #[default]
    Ordinary,
    /// It is the condition of an `if`.
    Condition,
    /// It follows `!`.
    Inverted,
    /// It ends with `&`.
    Background,
    /// It comes before `||`. These are the positions of the calls after that.
    RescuedBy(Range<usize>),
    /// The lines around it could not be parsed.
    Unknown,
}

impl ProgramCall {
    pub fn program(&self) -> &str {
        self.words.first().map_or("", |word| program(word))
    }

    pub fn arguments(&self) -> &[ShellWord] {
        self.words.get(1..).unwrap_or_default()
    }

    /// Sends its standard output to a file, or with no path, nowhere.
    pub fn silence(&mut self, path: Option<&ShellWord>) {
        self.is_silenced = true;
        self.logs.extend(path.map(|path| self.folder.resolve(path)));
    }

    /// Notes that its output goes on through another call: a later one of its pipeline, or a block around it.
    pub fn send_through(&mut self, other: &Self) {
        if self.is_silenced {
            return;
        }
        self.is_silenced = other.is_silenced;
        self.logs.extend(other.logs.first().cloned());
        if other.program() == "tee" {
            self.logs.extend(operands(other.arguments(), &[]).first().map(|path| other.folder.resolve(path)));
        }
    }

    /// What it prints, where the command line says.
    pub fn printed(&self) -> Option<ShellWord> {
        match self.program() {
            "echo" => Some(self.printed_arguments(" ")),
            "printf" => Some(self.printed_arguments("\n")),
            "cat" if self.arguments().is_empty() => self.input.clone(),
            "tee" => self.input.clone(),
            _ => None,
        }
    }

    fn printed_arguments(&self, separator: &str) -> ShellWord {
        let words = self.arguments().iter().skip_while(|word| matches!(word.as_str(), "-e" | "-n" | "--"));
        let text = joined(words, separator);
        text.with_text(text.replace("\\n", "\n"))
    }

    /// The most bytes that reading it may take, since each file that it names may be joined to its longest text.
    pub fn weight(&self) -> usize {
        let longest = self.words.iter().chain(&self.input).map(|word| word.len()).max().unwrap_or_default();
        (self.words.len() + self.redirects.len()).saturating_mul(self.folder.len() + longest)
    }

    /// Whether it is taken never to fail, leaving the status to its neighbours.
    pub fn is_quiet(&self) -> bool {
        const QUIET: &[&str] = &[
            "", "cd", "pushd", "popd", "export", "unset", "set", "source", ".", "echo", "printf", "pwd", "sleep",
            "mkdir", "true", "cat",
        ];
        QUIET.contains(&self.program())
    }
}
