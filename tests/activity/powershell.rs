//! What a PowerShell command did.

use itertools::Itertools;
use proptest::prelude::*;
use tdd_audit::activity::{CallEnding, Interpreter, Step};
use tdd_audit::model::event::EventKind;

use crate::steps::{POLICY, told};
use crate::support::seeded;

const ROOT: &str = r"C:\shop";
const WROTE: &str = "production src/fee.py";

fn interpret(step: Step) -> Vec<EventKind> {
    Interpreter::new(&POLICY, &[ROOT.into()]).interpret(ROOT, step)
}

fn powershell(command: &str, status: i32, output: &str) -> Vec<EventKind> {
    interpret(Step::PowerShell { command, ending: CallEnding::Exited(status), output })
}

#[track_caller]
fn each(status: i32, cases: &[(&str, &str)]) {
    let wrong = cases.iter().map(|(command, wanted)| (command, wanted, told(&powershell(command, status, ""))));
    let wrong = wrong.filter(|(_, wanted, got)| got != **wanted).collect_vec();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_run_has_its_folder_and_its_status() {
    for command in [
        r"cd C:\shop\api; pytest 2>&1 | Select-Object -Last 20",
        "Set-Location -Path 'api'\r\n$env:CI='1'; pytest | Out-String # quick\r\n",
        r#"$dir = Join-Path $PWD "api"; push-location $dir; & "C:\Python 3\python.exe" -m pytest"#,
        "cd api && pytest `\n  -x |\n  select -Last 3; exit $LASTEXITCODE",
        r#"cd docs; cd ..\api; pwsh -NoProfile -Command "`$result = pytest""#,
        r"cd api; powershell.exe -ExecutionPolicy Bypass -File .\run-tests.ps1",
    ] {
        let events = powershell(command, 1, "");
        let [EventKind::TestRun(run)] = events.as_slice() else { panic!("{command}: {events:?}") };
        assert_eq!((told(&events).as_str(), run.scope.folder.as_deref()), ("fail", Some("api")), "{command}");
    }
}

#[test]
fn a_status_that_is_not_the_runs() {
    each(
        0,
        &[
            ("pytest | Select-Object -First 5", "unknown"),
            ("pytest; Write-Host done", "unknown"),
            ("try { pytest } finally { Pop-Location }", "unknown"),
            ("pytest | findstr passed", "unknown"),
            ("pytest | Out-Null", "pass"),
        ],
    );
    assert_eq!(told(&powershell(r#"pytest; "status: $LASTEXITCODE""#, 0, "status: 1\r\n")), "fail");
    assert_eq!(told(&powershell("pytest *> $null; Get-Content old.log -Tail 1", 0, "1 passed in 0.1s\n")), "unknown");
    let missing = "pytest: The term 'pytest' is not recognized as a name of a cmdlet, function, or script file.\r\n";
    assert_eq!(told(&powershell("pytest | Select-Object -Last 5", 1, missing)), "unknown");
    let logged = powershell(r"pytest | Out-File $env:TEMP\a.log; gc $env:TEMP\a.log", 0, "1 passed in 0.1s\n");
    assert_eq!(told(&logged), "pass, other");
}

#[test]
fn every_way_to_write_a_file() {
    let commands = [
        r"Set-Content -Encoding utf8 -Path src\fee.py -Value 'RATE = 2'",
        r"(Get-Content src\fee.py -Raw) -replace '1', '2' | set-content src\fee.py -NoNewline",
        "@'\nRATE = 2 # it's \"two\"\n'@ | Out-File -FilePath src/fee.py",
        "$name = 'fee'; @\"\nRATE = $(1 + 1)\n\"@ > \"src\\$name.py\"",
        r#"Add-Content src/fee.py "RATE = 2`n""#,
        r"$path = 'C:\shop\src\fee.py'; [System.IO.File]::WriteAllText($path, $text, [Text.Encoding]::UTF8)",
        "New-Item -ItemType File -Path src -Name fee.py -Value 'RATE = 2' -Force | Out-Null",
        r"Copy-Item -Destination src\fee.py -Path $env:TEMP\draft.py -ErrorAction Stop",
        "'RATE = 2' | Tee-Object src/fee.py",
        "@'\nopen('src/fee.py', 'w').write('')\n'@ | python -",
    ];
    each(0, &commands.map(|command| (command, WROTE)));
}

#[test]
fn other_changes_and_what_changes_nothing() {
    each(
        0,
        &[
            ("@'\ndef test_fee():\n    assert fee(1)\n'@ | Add-Content tests/test_fee.py", "test tests/test_fee.py +1"),
            (r"Rename-Item src\fee.py -NewName charge.py", "production src/charge.py move"),
            ("Remove-Item src/a.py,src/b.py -Force", "production src/a.py delete, production src/b.py delete"),
            ("Get-ChildItem src | ForEach-Object { Set-Content $_.FullName '' }", "other unknown"),
            ("if ($a) { 'A = 1' > src/a.py } else { 'nothing' }", "production src/a.py unknown"),
            ("if (-not (Test-Path src/a.py)) { 'A = 1' > src/a.py }", "production src/a.py unknown"),
            ("git add -A; git commit -q -m @'\nDon't > stop\n'@", "commit"),
            ("$env:HUSKY = 0; git commit -m \"Two`nlines\"", "hook skipped commit, commit"),
            (r"Remove-Item Env:\CI; New-Item -ItemType Directory src/fees; rm src/fee.py -WhatIf", ""),
            ("<# pytest #> Write-Host 'pytest > src/fee.py'; $all = @{ pytest = 1 }", ""),
            ("pytest 'unclosed", "unreadcommand"),
            ("pwsh -EncodedCommand cAB5AHQA", "unreadcommand"),
        ],
    );
    assert_eq!(told(&powershell("git commit -F - << 'END'", 1, "ParserError: \r\nLine |")), "");
}

#[test]
fn powershell_is_recognised_where_the_tool_does_not_name_its_shell() {
    for (command, wanted) in [
        ("$env:CI = 1; pytest | Select-Object -Last 5", "pass"),
        ("@'\nit's\n'@ | Set-Content src/fee.py", WROTE),
        (r#"powershell.exe -Command 'Set-Content src\fee.py 2'"#, WROTE),
        ("cat > src/fee.py <<'END'\nGet-Item $env:HOME\nEND", WROTE),
        ("file=src/fee.py; echo 'a; Get-Item' > $file", WROTE),
    ] {
        assert_eq!(told(&interpret(Step::Shell { command, ending: CallEnding::Exited(0), output: "" })), wanted);
    }
}

#[test]
fn deep_nesting_is_listed_as_unread() {
    for open in ["(", "{", "\"$(", "@{", "@\"\n$("] {
        assert_eq!(powershell(&format!("pytest {}", open.repeat(5000)), 0, ""), [EventKind::UnreadCommand], "{open}");
    }
}

const PIECES: &[&str] = &[
    "pytest",
    "Set-Content",
    "Rename-Item",
    "[IO.File]::WriteAllText",
    "if",
    "pwsh -c",
    " ",
    " ",
    "\n",
    ";",
    "|",
    "&&",
    "&",
    "(",
    ")",
    "{",
    "}",
    "'",
    "\"",
    "`",
    "$",
    "$a",
    "=",
    ",",
    ">",
    "2>&1",
    "@'\n",
    "\n'@",
    "@\"\n",
    "\n\"@",
    "#",
    "é",
    "-Path",
];

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn a_run_before_any_text_is_read_or_listed(pieces in prop::collection::vec(prop::sample::select(PIECES), 0..14)) {
        let events = powershell(&format!("pytest\n{}", pieces.concat()), 0, "");
        prop_assert!(matches!(events.first(), Some(EventKind::TestRun(_) | EventKind::UnreadCommand)), "{events:?}");
    }

    #[test]
    fn a_quoted_text_is_never_run(pieces in prop::collection::vec(prop::sample::select(PIECES), 0..14)) {
        let quoted = pieces.concat().replace('\'', "''");
        prop_assert_eq!(told(&powershell(&format!("git commit -m '{quoted}'"), 0, "")), "commit");
    }
}
