//! PowerShell's own commands, each turned into the Unix command that does the same.

use crate::activity::shell::call::{ProgramCall, Redirect};
use crate::activity::shell::word::{ShellWord, joined};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cmdlet {
    ChangeFolder,
    EnterFolder,
    LeaveFolder,
    Print,
    Read,
    Select,
    Search,
    PassOn,
    Discard,
    Wait,
    Tee,
    Replace,
    Append,
    Create,
    Copy,
    Move,
    Rename,
    Remove,
}

/// Each kind of cmdlet, with its names and aliases.
const NAMES: &[(Cmdlet, &[&str])] = &[
    (Cmdlet::ChangeFolder, &["Set-Location", "cd", "sl", "chdir"]),
    (Cmdlet::EnterFolder, &["Push-Location", "pushd"]),
    (Cmdlet::LeaveFolder, &["Pop-Location", "popd"]),
    (Cmdlet::Print, &["Write-Host", "Write-Output", "echo", "write"]),
    (Cmdlet::Read, &["Get-Content", "gc", "cat", "type"]),
    (Cmdlet::Select, &["Select-Object", "select"]),
    (Cmdlet::Search, &["Select-String", "sls"]),
    (Cmdlet::PassOn, &["Out-String", "Out-Host", "Out-Default"]),
    (Cmdlet::Discard, &["Out-Null"]),
    (Cmdlet::Wait, &["Start-Sleep"]),
    (Cmdlet::Tee, &["Tee-Object", "tee"]),
    (Cmdlet::Replace, &["Set-Content", "Out-File", "Clear-Content"]),
    (Cmdlet::Append, &["Add-Content", "ac"]),
    (Cmdlet::Create, &["New-Item", "ni"]),
    (Cmdlet::Copy, &["Copy-Item", "copy", "cp", "cpi"]),
    (Cmdlet::Move, &["Move-Item", "move", "mv", "mi"]),
    (Cmdlet::Rename, &["Rename-Item", "ren", "rni"]),
    (Cmdlet::Remove, &["Remove-Item", "del", "erase", "rm", "ri"]),
];

/// The parameters that take a value. PowerShell accepts any unique start of a name.
const VALUED: &[&str] = &[
    "path",
    "literalpath",
    "filepath",
    "value",
    "inputobject",
    "destination",
    "newname",
    "name",
    "itemtype",
    "type",
    "encoding",
    "erroraction",
    "ea",
    "last",
    "first",
    "skip",
    "tail",
    "totalcount",
    "head",
    "pattern",
    "context",
    "foregroundcolor",
    "width",
    "variable",
    "filter",
    "include",
    "exclude",
];
const PATH: &[&str] = &["path", "literalpath", "filepath"];

impl Cmdlet {
    pub fn named(name: &str) -> Option<Self> {
        let row = NAMES.iter().find(|(_, names)| names.iter().any(|known| known.eq_ignore_ascii_case(name)));
        row.map(|(cmdlet, _)| *cmdlet)
    }

    pub fn writes(self) -> bool {
        use Cmdlet::*;
        matches!(self, Tee | Replace | Append | Create | Copy | Move | Rename | Remove)
    }

    /// Rewrites a call of this cmdlet.
    pub fn translate(self, call: &mut ProgramCall) {
        let mut given = CmdletArguments::read(call.arguments());
        call.words = match self {
            _ if given.has("whatif") => Vec::new(),
            Self::ChangeFolder => command(&["cd"], given.take(PATH)),
            Self::EnterFolder => command(&["pushd"], given.take(PATH)),
            Self::LeaveFolder => command(&["popd"], None),
            Self::Print => command(&["echo"], given.positional),
            Self::Read | Self::Select => selection(self, given),
            Self::Search => search(given),
            Self::PassOn => command(&["cat"], None),
            Self::Wait => command(&["sleep"], None),
            Self::Discard => {
                call.silence(None);
                command(&["cat"], None)
            }
            Self::Tee if given.has("append") => command(&["tee", "-a"], given.take(PATH)),
            Self::Tee => command(&["tee"], given.take(PATH)),
            Self::Create if given.makes_no_file() => command(&["mkdir"], None),
            Self::Replace | Self::Append | Self::Create => {
                let appends = self == Self::Append || given.has("append");
                let parts: Vec<_> = given.take(PATH).into_iter().chain(given.named(&["name"])).collect();
                let path = if parts.is_empty() { ShellWord::unknown() } else { joined(&parts, "/") };
                let value = given.take(&["value", "inputobject"]);
                // Several values are several lines, and only the first is at hand.
                let text = if given.positional.is_empty() { value.or(call.input.take()) } else { None };
                return write_file(call, path, text, appends);
            }
            Self::Copy | Self::Move => {
                let program = if self == Self::Copy { "cp" } else { "mv" };
                let mut paths = given.paths();
                paths.extend(given.named(&["destination"]));
                command(&[program], paths)
            }
            Self::Rename => {
                let from = given.take(PATH).unwrap_or_else(ShellWord::unknown);
                let name = given.take(&["newname"]).unwrap_or_else(ShellWord::unknown);
                let to = joined([&from, &name], "/../");
                command(&["mv"], [from, to])
            }
            Self::Remove => command(&["rm"], given.paths().into_iter().filter(|path| !is_variable_drive(path))),
        };
    }
}

/// Makes a call one that writes a text, if that is known, to a file.
pub fn write_file(call: &mut ProgramCall, path: ShellWord, text: Option<ShellWord>, appends: bool) {
    call.words = command(&["cat"], None);
    call.input = text.filter(ShellWord::is_known);
    call.silence(Some(&path));
    call.redirects.push(Redirect { path, appends });
}

pub fn command(start: &[&str], rest: impl IntoIterator<Item = ShellWord>) -> Vec<ShellWord> {
    start.iter().copied().map(ShellWord::literal).chain(rest).collect()
}

/// `Get-Content` or `Select-Object`, as `tail`, `head` or `cat`.
fn selection(cmdlet: Cmdlet, mut given: CmdletArguments) -> Vec<ShellWord> {
    let files = if cmdlet == Cmdlet::Read { given.paths() } else { Vec::new() };
    if given.named(&["last", "tail"]).is_some() {
        return command(&["tail"], files);
    }
    match given.named(&["first", "totalcount", "head"]) {
        Some(count) => command(&["head", "-n"], [count].into_iter().chain(files)),
        None if cmdlet == Cmdlet::Read => command(&["cat"], files),
        None => command(&["Select-Object"], None),
    }
}

fn search(mut given: CmdletArguments) -> Vec<ShellWord> {
    let start: &[&str] = if given.has("notmatch") { &["grep", "-v"] } else { &["grep"] };
    let pattern = given.named(&["pattern"]);
    command(start, pattern.into_iter().chain(given.paths()))
}

/// Whether a path such as `Env:\CI` names a variable.
fn is_variable_drive(path: &str) -> bool {
    path.get(..4).is_some_and(|drive| drive.eq_ignore_ascii_case("env:"))
}

#[derive(Default)]
struct CmdletArguments {
    /// The values of parameters, by their full names in lower case.
    values: Vec<(&'static str, ShellWord)>,
    /// The parameters that take no value, in lower case.
    switches: Vec<String>,
    positional: Vec<ShellWord>,
}

impl CmdletArguments {
    fn read(arguments: &[ShellWord]) -> Self {
        let mut given = Self::default();
        let mut words = arguments.iter();
        while let Some(word) = words.next() {
            let Some(parameter) = word.strip_prefix('-').filter(|name| name.starts_with(char::is_alphabetic)) else {
                given.positional.push(word.clone());
                continue;
            };
            let (name, joined_value) = parameter.split_once(':').unwrap_or((parameter, ""));
            let name = name.to_lowercase();
            match VALUED.iter().find(|valued| valued.starts_with(&name)) {
                Some(valued) if name.len() > 1 => {
                    let value = if joined_value.is_empty() {
                        words.next().cloned()
                    } else {
                        Some(word.with_text(joined_value))
                    };
                    given.values.extend(value.map(|value| (*valued, value)));
                }
                _ => given.switches.push(name),
            }
        }
        given
    }

    fn has(&self, switch: &str) -> bool {
        self.switches.iter().any(|given| given == switch)
    }

    fn named(&self, names: &[&str]) -> Option<ShellWord> {
        self.values.iter().find(|(name, _)| names.contains(name)).map(|(_, value)| value.clone())
    }

    /// The value of a parameter, or else the next argument that has no name.
    fn take(&mut self, names: &[&str]) -> Option<ShellWord> {
        match self.named(names) {
            None if !self.positional.is_empty() => Some(self.positional.remove(0)),
            named => named,
        }
    }

    /// The value of `-Path` and every argument that has no name, split at commas.
    fn paths(&mut self) -> Vec<ShellWord> {
        let mut paths = Vec::new();
        for list in self.named(PATH).into_iter().chain(self.positional.drain(..)) {
            paths.extend(list.split(',').map(|path| list.with_text(path)));
        }
        paths
    }

    /// Whether `New-Item` makes a folder or a link.
    fn makes_no_file(&self) -> bool {
        self.named(&["itemtype", "type"]).is_some_and(|kind| !kind.eq_ignore_ascii_case("file"))
    }
}
