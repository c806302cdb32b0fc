//! `hook install --agent` and `hook uninstall --agent`.

use std::fs;
use std::io::Write;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{Repo, Run};

const CLAUDE: &str = ".claude/settings.json";
const SETTINGS_FILES: [(&str, &str); 5] = [
    ("claude", CLAUDE),
    ("codex", ".codex/hooks.json"),
    ("gemini", ".gemini/settings.json"),
    ("copilot", ".github/hooks/tdd-audit.json"),
    ("cursor", ".cursor/hooks.json"),
];
const SCRIPTS: [(&str, &str); 2] =
    [("opencode", ".opencode/plugins/tdd-audit.js"), ("pi", ".pi/extensions/tdd-audit.js")];

/// Settings with a hook of the user's own, keys that are not sorted, and comments.
const THEIRS: &str = r#"{
  // Agreed with the team.
  "model": "large",
  "hooks": {
    "PreToolUse": [
      { "matcher": "Bash", "hooks": [{ "type": "command", "command": "./lint" }] }
    ]
  },
  "env": { "LIMIT": 1.50, "NAME": "Zo\u00eb" } /* keep last */
}
"#;

fn install(repo: &Repo, agent: &str) -> Run {
    repo.tool(&["hook", "install", "--agent", agent])
}

fn uninstall(repo: &Repo, agent: &str) -> Run {
    repo.tool(&["hook", "uninstall", "--agent", agent])
}

fn settings(repo: &Repo, path: &str) -> Value {
    let text = repo.read(path);
    let root = jsonc_parser::cst::CstRootNode::parse(text.trim_start_matches('\u{feff}'), &Default::default());
    root.expect(&text).to_serde_value().expect(&text)
}

/// The commands that a Unix shell would be given for an event's entries.
fn commands(entries: &Value) -> Vec<String> {
    let mut found = Vec::new();
    for entry in entries.as_array().expect("a list of hooks") {
        match entry.get("hooks") {
            Some(inner) => found.extend(commands(inner)),
            None => found.push(entry.get("command").unwrap_or(&entry["bash"]).as_str().unwrap().to_owned()),
        }
    }
    found
}

/// Runs a hook's command with `stand_in` as the only `tdd-audit`, or with none.
fn run_hook(repo: &Repo, command: &str, stand_in: Option<&str>) -> Run {
    let folder = tempfile::tempdir().unwrap();
    if let Some(script) = stand_in {
        let program = folder.path().join("tdd-audit");
        // A file that this process had open for writing could be busy, if another test forked meanwhile.
        let source = repo.write_home("stand-in", format!("#!/bin/sh\n{script}\n"));
        repo.run("cp", &[&source, program.to_str().unwrap()]).succeeded();
        fs::set_permissions(&program, fs::Permissions::from_mode(0o755)).unwrap();
    }
    let mut shell = repo.command("/bin/sh");
    shell.args(["-c", command]).env("PATH", folder.path());
    let mut child = shell.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // A hook that fails may end before it has read this.
    let _ = child.stdin.take().unwrap().write_all(b"payload\n");
    child.wait_with_output().unwrap().into()
}

#[test]
fn each_agent_gets_its_own_events() {
    let wanted = [
        "PostToolUse PostToolUseFailure PreToolUse SessionStart Stop SubagentStop UserPromptSubmit",
        "PostToolUse PreToolUse SessionStart Stop SubagentStop UserPromptSubmit",
        "AfterAgent AfterTool BeforeAgent BeforeTool",
        "agentStop postToolUse postToolUseFailure preToolUse subagentStop userPromptSubmitted",
        "beforeSubmitPrompt postToolUse postToolUseFailure preToolUse stop subagentStop",
    ];
    let repo = Repo::default();
    for ((agent, path), events) in SETTINGS_FILES.into_iter().zip(wanted) {
        install(&repo, agent).succeeded();
        let written: Value = serde_json::from_str(&repo.read(path)).unwrap();
        let mut names: Vec<_> = written["hooks"].as_object().unwrap().keys().cloned().collect();
        names.sort();
        assert_eq!(names.join(" "), events);
        assert_eq!(written.get("version").is_some(), ["copilot", "cursor"].contains(&agent), "{agent}");
    }
}

#[test]
fn a_hook_hands_on_the_payload_and_exits_0_whatever_the_binary_does() {
    let repo = Repo::default();
    for (agent, path) in SETTINGS_FILES {
        install(&repo, agent).succeeded();
        for (event, entries) in settings(&repo, path)["hooks"].as_object().unwrap() {
            let [command] = &commands(entries)[..] else { panic!("{agent} {event}: {entries}") };
            let echoed = run_hook(&repo, command, Some(r#"read -r line; echo "$* $line""#));
            assert_eq!(echoed.succeeded().out, "guard payload\n");
            for broken in [None, Some("echo 'error: no such range' >&2; exit 2"), Some("kill -KILL $$")] {
                let run = run_hook(&repo, command, broken);
                if event == "SessionStart" {
                    assert!(run.succeeded().json()["systemMessage"].as_str().unwrap().contains("guard is off"));
                } else {
                    assert_eq!(run.succeeded().out, "", "{agent} {event}");
                }
            }
        }
    }
}

#[test]
fn installing_can_be_repeated_names_no_machine_and_can_be_undone() {
    for (agent, path) in SETTINGS_FILES.into_iter().chain(SCRIPTS) {
        let repo = Repo::default();
        assert!(install(&repo, agent).succeeded().out.contains(path));
        let first = repo.read(path);
        assert!(install(&repo, agent).succeeded().out.contains("already"));
        assert_eq!(repo.read(path), first);
        for folder in [repo.path.parent().unwrap().to_str().unwrap(), env!("CARGO_MANIFEST_DIR")] {
            assert!(!first.contains(folder), "{first}");
        }
        assert_eq!(repo.git(&["status", "--porcelain", "-uall"]), format!("?? {path}"));
        assert!(!repo.path.join(".git/hooks/pre-push").exists());

        uninstall(&repo, agent).succeeded();
        assert!(!repo.path.join(path.split('/').next().unwrap()).exists(), "{agent}");
        assert!(uninstall(&repo, agent).succeeded().out.contains("not installed"));
    }
}

#[test]
fn other_settings_keep_their_every_byte() {
    let forms = [
        THEIRS.to_owned(),
        THEIRS.replace('\n', "\r\n"),
        format!("\u{feff}{THEIRS}"),
        THEIRS.replace("  ", "\t"),
        THEIRS.trim_end().to_owned(),
        THEIRS.replace("}] }\n", "}] },\n"),
    ];
    for theirs in forms {
        let repo = Repo::default();
        repo.write(CLAUDE, &theirs);
        install(&repo, "claude").succeeded();
        let installed = repo.read(CLAUDE);
        assert_eq!(commands(&settings(&repo, CLAUDE)["hooks"]["PreToolUse"]), ["./lint", "tdd-audit guard; exit 0"]);
        assert_eq!(installed.starts_with('\u{feff}'), theirs.starts_with('\u{feff}'));
        let line_ending = if theirs.contains('\r') { "\r\n" } else { "\n" };
        assert_eq!(installed.matches(line_ending).count(), installed.matches('\n').count());

        uninstall(&repo, "claude").succeeded();
        assert_eq!(repo.read(CLAUDE), theirs);
    }
}

#[test]
fn a_file_with_no_settings_yet_is_filled() {
    for theirs in ["", "\n", "{}", "\u{feff}", "// Nothing yet.\n"] {
        let repo = Repo::default();
        repo.write(CLAUDE, theirs);
        install(&repo, "claude").succeeded();
        assert_eq!(commands(&settings(&repo, CLAUDE)["hooks"]["Stop"]).len(), 1);
        uninstall(&repo, "claude").succeeded();
        assert_eq!(repo.path.join(CLAUDE).exists(), theirs.contains("Nothing yet"), "{theirs:?}");
    }
}

#[test]
fn what_cannot_be_understood_is_refused_and_nothing_is_written() {
    let cases: [(&[u8], &str); 8] = [
        (b"{\n  \"model\": \"large\"\n  \"env\": {}\n}", "line 2"),
        (b"<<<<<<< HEAD\n{}\n", "line 1"),
        (b"[]", "not a JSON object"),
        (br#"{"hooks": []}"#, "`hooks` is not an object"),
        (br#"{"hooks": {"Stop": {}}}"#, "`Stop` is not a list"),
        (br#"{"hooks": {}, "hooks": {}}"#, "`hooks` twice"),
        (b"\xff\xfe{\0}\0", "UTF-8"),
        (b"{\"name\": \"Zo\xeb\"}", "UTF-8"),
    ];
    for (theirs, cause) in cases {
        let repo = Repo::default();
        repo.write(CLAUDE, theirs);
        repo.tool(&["hook", "install", "--agent", "codex", "--agent", "claude"]).refused(&[CLAUDE, cause]);
        assert_eq!(fs::read(repo.path.join(CLAUDE)).unwrap(), theirs);
        assert!(!repo.path.join(".codex").exists());
    }
}

#[test]
fn a_hook_that_someone_adapted_gets_no_twin_and_is_not_removed() {
    let repo = Repo::default();
    let adapted = json!([{ "hooks": [{ "type": "command", "command": "\"$HOME/bin/tdd-audit\" guard || true" }] }]);
    repo.write(CLAUDE, json!({ "hooks": { "Stop": adapted } }).to_string());
    install(&repo, "claude").succeeded();
    assert_eq!(settings(&repo, CLAUDE)["hooks"]["Stop"], adapted);
    assert!(uninstall(&repo, "claude").succeeded().out.contains("by hand"));
    assert_eq!(settings(&repo, CLAUDE), json!({ "hooks": { "Stop": adapted } }));
}

#[test]
fn a_hook_that_was_added_to_our_group_stays() {
    let repo = Repo::default();
    install(&repo, "claude").succeeded();
    let mut edited = settings(&repo, CLAUDE);
    let theirs = json!({ "type": "command", "command": "./notify" });
    edited["hooks"]["Stop"][0]["hooks"].as_array_mut().unwrap().push(theirs.clone());
    repo.write(CLAUDE, edited.to_string());
    uninstall(&repo, "claude").succeeded();
    assert_eq!(settings(&repo, CLAUDE), json!({ "hooks": { "Stop": [{ "hooks": [theirs] }] } }));
}

#[test]
fn a_script_that_someone_wrote_or_edited_is_kept() {
    for (agent, path) in SCRIPTS {
        let repo = Repo::default();
        repo.write(path, "export default () => {};\n");
        install(&repo, agent).refused(&[path]);
        uninstall(&repo, agent).succeeded();
        assert_eq!(repo.read(path), "export default () => {};\n");

        repo.remove(path);
        install(&repo, agent).succeeded();
        let ours = repo.read(path);
        let edited = format!("// Reviewed.\n{ours}");
        repo.write(path, &edited);
        install(&repo, agent).succeeded();
        assert!(uninstall(&repo, agent).succeeded().out.contains("by hand"));
        assert_eq!(repo.read(path), edited);

        repo.write(path, ours.replace('\n', "\r\n"));
        uninstall(&repo, agent).succeeded();
        assert!(!repo.path.join(path).exists());
    }
}

#[test]
fn a_link_is_followed_only_within_the_repository() {
    let repo = Repo::default();
    repo.write("config/agent.json", THEIRS);
    fs::create_dir(repo.path.join(".claude")).unwrap();
    symlink("../config/agent.json", repo.path.join(CLAUDE)).unwrap();
    install(&repo, "claude").succeeded();
    assert!(repo.path.join(CLAUDE).is_symlink() && repo.read("config/agent.json").contains("tdd-audit guard"));

    symlink(&repo.home, repo.path.join(".codex")).unwrap();
    install(&repo, "codex").refused(&[".codex/hooks.json", "outside the repository"]);
    assert!(!repo.home.join("hooks.json").exists());
}

#[test]
fn it_names_what_would_keep_the_hooks_from_running() {
    let repo = Repo::default();
    assert!(install(&repo, "codex").succeeded().out.contains("/hooks"));
    assert!(install(&repo, "pi").succeeded().out.contains("--approve"));
    for agent in ["claude", "gemini", "pi"] {
        assert!(install(&repo, agent).succeeded().out.contains("in the repository's root"));
    }
    repo.write(CLAUDE, r#"{"disableAllHooks": true}"#);
    assert!(install(&repo, "claude").succeeded().out.contains("disableAllHooks"));
}

#[test]
fn it_says_when_an_agent_cannot_read_the_file_as_it_was_saved() {
    let forms = [("\u{feff}{}", "a byte order mark"), ("{ /* a */ }", "comments"), ("{\"a\": 1,}", "trailing commas")];
    let readable = [("claude", "a byte order mark"), ("gemini", "comments")];
    for (agent, path) in &SETTINGS_FILES[..4] {
        for (theirs, form) in forms {
            let repo = Repo::default();
            repo.write(path, theirs);
            let is_named = install(&repo, agent).succeeded().out.contains(form);
            assert_eq!(is_named, !readable.contains(&(agent, form)), "{agent}, {form}");
        }
    }
}

#[test]
fn several_agents_and_the_git_hooks_are_installed_together_from_any_folder() {
    let repo = Repo::default();
    repo.write("src/a.py", "");
    repo.tool(&["-C", "src", "hook", "install", "--record", "--agent", "Claude,pi", "--agent", "claude"]).succeeded();
    for path in [CLAUDE, SCRIPTS[1].1, ".git/hooks/pre-commit"] {
        assert!(repo.path.join(path).exists(), "{path}");
    }
    repo.tool(&["hook", "uninstall"]).succeeded();
    assert!(repo.path.join(CLAUDE).exists());
    install(&repo, "emacs").refused(&["claude", "codex", "copilot", "cursor", "gemini", "opencode", "pi"]);
}

#[test]
fn init_offers_the_guard_for_the_agents_that_it_finds() {
    let repo = Repo::default();
    assert!(!repo.tool(&["init"]).succeeded().out.contains("--agent"));
    repo.write("CLAUDE.md", "Be brief.\n");
    repo.write_home(".codex/config.toml", "");
    let offer = "tdd-audit hook install --agent claude --agent codex\n";
    assert!(repo.tool(&["init"]).succeeded().out.contains(offer));
    assert!(!repo.path.join(CLAUDE).exists());
    install(&repo, "claude").succeeded();
    assert!(repo.tool(&["init"]).succeeded().out.contains("tdd-audit hook install --agent codex\n"));
    install(&repo, "codex").succeeded();
    assert!(!repo.tool(&["init"]).succeeded().out.contains("--agent"));
}

#[test]
fn the_plugin_holds_the_hooks_that_are_installed() {
    let repo = Repo::default();
    install(&repo, "claude").succeeded();
    let marketplace = project_file(".claude-plugin/marketplace.json");
    let folder = marketplace["plugins"][0]["source"].as_str().unwrap();
    assert_eq!(project_file(&format!("{folder}/hooks/hooks.json")), settings(&repo, CLAUDE));
    assert_eq!(project_file(&format!("{folder}/.claude-plugin/plugin.json"))["version"], env!("CARGO_PKG_VERSION"));
}

fn project_file(path: &str) -> Value {
    serde_json::from_str(&fs::read_to_string(path).expect(path)).expect(path)
}
