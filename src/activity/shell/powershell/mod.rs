//! PowerShell, read into the same calls as Bash.

mod cmdlets;
mod parse;
mod walk;

use self::cmdlets::Cmdlet;
use super::call::ProgramCall;
use super::word::{ShellWord, joined};
use crate::text::pattern;

/// What a call of `pwsh` or `powershell` runs.
pub enum PsStart {
    Script(ShellWord),
    /// A script's path, with its arguments.
    File(Vec<ShellWord>),
    Encoded,
    Nothing,
}

pub fn started_by(call: &ProgramCall) -> PsStart {
    for (index, word) in call.words.iter().enumerate().skip(1) {
        let rest = &call.words[index + 1..];
        match word.to_lowercase().as_str() {
            "-c" | "-command" if rest.first().is_some_and(|script| script != "-") => {
                return PsStart::Script(joined(rest, " "));
            }
            "-f" | "-file" => return PsStart::File(rest.to_vec()),
            "-e" | "-ec" | "-enc" | "-encodedcommand" => return PsStart::Encoded,
            script if script.ends_with(".ps1") && !script.contains(' ') => {
                return PsStart::File(call.words[index..].to_vec());
            }
            // Windows PowerShell takes a command with no flag before it.
            script if script.contains(' ') => return PsStart::Script(joined(&call.words[index..], " ")),
            _ => {}
        }
    }
    call.input.clone().map_or(PsStart::Nothing, PsStart::Script)
}

/// Whether a word is the name of a cmdlet that writes, or of a method of .NET's `File`.
pub fn may_write(word: &str) -> bool {
    Cmdlet::named(word).is_some_and(Cmdlet::writes) || word.contains("File]::")
}

/// Whether a command, from a tool that does not name its shell, has something that only PowerShell has.
pub fn is_likely(command: &str) -> bool {
    // Each mark below has one of these. Most commands have none, and the guard then compiles no pattern.
    let has_cmdlet_dash = command.as_bytes().windows(2).any(|pair| pair[0] == b'-' && pair[1].is_ascii_uppercase());
    if !has_cmdlet_dash && !command.contains(['$', '@', ']']) && !command.contains("select") {
        return false;
    }
    let marks = pattern!(concat!(
        r"(?m-u)(?:^|[;|({=&])\s*(?:Get|Set|New|Add|Out|Write|Select|Where|ForEach|Invoke|Remove|Copy|Move|Rename|Push|Test|Tee|Start)-[A-Z][a-z]",
        r"|\$env:|\$null\b|\$LASTEXITCODE|File\]::|\| *select +-|(?:^|;)\s*\$\w+ *=",
    ));
    let here_string = pattern!(r#"(?m)(?:^|[ =(])@['"]\r?$"#).find(command);
    if here_string.is_none() && !marks.is_match(command) {
        return false;
    }
    // A here-document or a string may hold a script that Bash only saves, or hands to PowerShell.
    let start = &command[..here_string.map_or(command.len(), |found| found.start())];
    let unquoted = pattern!(r#"'[^']*'|"(?:[^"\\]|\\.)*""#).replace_all(start, "");
    !unquoted.contains("<<") && (here_string.is_some() || marks.is_match(&unquoted))
}
