//! Runs a real agent in a scratch repository, where it can reach nothing but the scripted model.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use serde_json::{Value, json};

use crate::support::{Repo, Run};

/// Each run has a network of its own, so all use the same port.
const PORT: &str = "8642";
pub const MODEL_URL: &str = "http://127.0.0.1:8642";
pub const DUMMY_KEY: &str = "not-a-key";
pub const PROMPT: &str = "Add a handling fee.";

/// New namespaces for the network and for processes. Whatever the agent leaves running ends with them.
const UNSHARE_FLAGS: [&str; 6] = ["--map-root-user", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"];
const SYSTEM_PATH: &str = "/usr/bin:/bin:/usr/sbin:/sbin";

/// One thing that the model does.
#[derive(Clone, Copy)]
pub enum Move<'a> {
    Create {
        path: &'a str,
        text: &'a str,
    },
    Replace {
        path: &'a str,
        old: &'a str,
        new: &'a str,
    },
    Shell(&'a str),
    /// Starts a subagent with this brief, and waits. The moves up to the next [`Move::Report`] are the subagent's.
    Delegate(&'a str),
    /// Ends a subagent.
    Report,
    Finish,
}

/// How to start an agent.
pub struct Launch {
    /// The program and its arguments.
    pub command: Vec<String>,
    pub variables: Vec<(&'static str, &'static str)>,
}

pub trait RealAgent {
    /// The agents for which `hook install` is run.
    fn hooks(&self) -> &'static [&'static str];

    /// Writes the settings that point it at the scripted model, and says how to start it with [`PROMPT`].
    fn prepare(&self, repo: &Repo) -> Launch;

    /// The tool and the input with which it makes a move. `None` is a reply in words.
    fn call(&self, step: Move, root: &Path) -> Option<(&'static str, Value)>;

    /// Whether the guard can keep it from stopping, when it is run with one prompt.
    fn can_be_sent_back(&self) -> bool {
        true
    }
}

/// A file of an agent that `.ci/agents` has installed. `CPU` in the path stands for npm's name for this processor.
pub fn installed(path: &str) -> String {
    let root = PathBuf::from(env::var_os("TDD_AUDIT_TEST_AGENTS").expect("run `source .ci/agents` first"));
    let cpu = if env::consts::ARCH == "aarch64" { "arm64" } else { "x64" };
    let file = root.join(path.replace("CPU", cpu));
    assert!(file.exists(), "{} is missing: run `source .ci/agents`", file.display());
    file.display().to_string()
}

/// A small Node project with the guard installed for one agent.
pub struct Project<'a> {
    pub repo: Repo,
    agent: &'a dyn RealAgent,
}

impl<'a> Project<'a> {
    pub fn guarded(agent: &'a dyn RealAgent) -> Self {
        let repo = Repo::default();
        // An agent stamps its transcript with the real time, so the commits must have it too.
        let elapsed = jiff::Timestamp::now().duration_since(repo.now());
        repo.tick(elapsed.as_secs() - 120);
        for name in agent.hooks() {
            repo.tool(&["hook", "install", "--agent", name]).succeeded();
        }
        repo.on_main(&[
            ("package.json", r#"{ "scripts": { "test": "node --test" } }"#),
            ("src/index.js", "exports.name = \"shop\";\n"),
            ("test/README.md", "Run these with `node --test`.\n"),
        ]);
        let project = Self { repo, agent };
        fs::create_dir(project.programs()).unwrap();
        std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_tdd-audit"), project.programs().join("tdd-audit")).unwrap();
        project
    }

    /// Takes `tdd-audit` off the agent's `PATH`.
    pub fn remove_the_binary(&self) {
        fs::remove_file(self.programs().join("tdd-audit")).unwrap();
    }

    /// Has the model make these moves, and then stop.
    pub fn play(&self, moves: &[Move]) -> Conversation {
        let script = json!({ "prompt": PROMPT, "replies": self.replies(moves) });
        self.repo.write_home("model/script.json", script.to_string());
        let run = self.run_isolated(self.agent.prepare(&self.repo));
        let log = fs::read_to_string(self.repo.home.join("model/requests.jsonl")).unwrap_or_default();
        let requests: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        run.succeeded();
        assert!(requests.len() >= moves.len(), "it stopped after {} replies:\n{}{}", requests.len(), run.out, run.err);
        Conversation { requests }
    }

    /// Commits the agent's work, and audits it with the sessions that the agent left in the home folder.
    pub fn audit(&self) -> Run {
        let elapsed = jiff::Timestamp::now().duration_since(self.repo.now());
        // A commit moves the clock on by a minute.
        self.repo.tick(elapsed.as_secs() - 58);
        self.repo.commit(&[]);
        self.repo.audit(&[])
    }

    fn replies(&self, moves: &[Move]) -> Vec<Value> {
        let mut replies = Vec::new();
        let mut is_subagent = false;
        for &step in moves {
            replies.push(match self.agent.call(step, &self.repo.path) {
                Some((tool, input)) => json!({ "tool": tool, "input": input, "isSubagent": is_subagent }),
                None => json!({ "text": "Done.", "isSubagent": is_subagent }),
            });
            match step {
                Move::Delegate(_) => is_subagent = true,
                Move::Report => is_subagent = false,
                _ => {}
            }
        }
        replies
    }

    fn programs(&self) -> PathBuf {
        self.repo.beside("bin").path
    }

    /// The only place that starts an agent: with an empty environment, a scratch home, and loopback as its network.
    fn run_isolated(&self, launch: Launch) -> Run {
        require_namespaces();
        let path = format!("{}:{}:{SYSTEM_PATH}", self.programs().display(), installed("node/bin"));
        // A login shell sets its own PATH, and then reads this.
        self.repo.write_home(".profile", format!("export PATH='{path}'\n"));
        let temporary = self.repo.beside("tmp").path;
        fs::create_dir_all(&temporary).unwrap();

        let mut command = isolated(r#"exec node "$@""#);
        command.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/real_agents/scripted_model.mjs"));
        command.arg(self.repo.home.join("model")).arg(PORT).args(launch.command);
        command.current_dir(&self.repo.path).envs(launch.variables);
        command.env("PATH", path).env("HOME", &self.repo.home).env("TMPDIR", temporary).env("SHELL", "/bin/bash");
        command.output().expect("unshare").into()
    }
}

/// A shell script that runs in new namespaces, once loopback is up.
fn isolated(script: &str) -> Command {
    let mut command = Command::new("unshare");
    command.env_clear().env("PATH", SYSTEM_PATH).stdin(Stdio::null());
    command.args(UNSHARE_FLAGS).args(["sh", "-c", &format!("ip link set lo up && {script}"), "sh"]);
    command
}

fn require_namespaces() {
    let problem = match isolated("true").output() {
        Ok(output) if output.status.success() => return,
        Ok(output) => String::from_utf8_lossy(&output.stderr).into_owned(),
        Err(error) => error.to_string(),
    };
    panic!(
        "cannot make a network namespace, and no agent is started without one: {problem}\n\
         These tests need `unshare`, `ip` and the right to make namespaces. A container must be privileged."
    );
}

/// The requests that the model got. The first holds the prompt, and each later one follows a move.
pub struct Conversation {
    requests: Vec<Value>,
}

impl Conversation {
    pub fn request_count(&self) -> usize {
        self.requests.len()
    }

    /// What the model was told in answer to the move with this index. It is empty if the agent had stopped.
    pub fn answer_to(&self, index: usize) -> String {
        let Some(request) = self.requests.get(index + 1) else { return String::new() };
        let mut new = texts(&request["body"]);
        for known in texts(&self.requests[index]["body"]) {
            if let Some(position) = new.iter().position(|text| *text == known) {
                new.remove(position);
            }
        }
        new.join("\n")
    }

    /// Whether `src` held this file after the move with this index.
    pub fn had_source_after(&self, index: usize, name: &str) -> bool {
        self.requests[index + 1]["sources"].as_array().unwrap().contains(&json!(name))
    }
}

/// Every string in a JSON value.
fn texts(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(texts).collect(),
        Value::Object(fields) => fields.values().flat_map(texts).collect(),
        _ => Vec::new(),
    }
}
