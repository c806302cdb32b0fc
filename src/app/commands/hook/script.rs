//! The scripts that `hook install` writes, and how it knows them again.

use strum::Display;

use super::seal::Seal;

#[derive(Clone, Copy, Debug, Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Hook {
    PrePush,
    PreCommit,
}

impl Hook {
    /// The hook's script. `program` is the binary's path as a shell word,
    /// for use if the `PATH` lacks it, as in many git clients.
    pub fn script(self, program: &str) -> String {
        let template = match self {
            Self::PrePush => include_str!("pre-push.sh"),
            Self::PreCommit => include_str!("pre-commit.sh"),
        };
        Seal::SHELL.add_to(&template.replace("@PROGRAM@", program))
    }

    /// The line that does this hook's work in someone else's script.
    pub fn line(self) -> &'static str {
        match self {
            Self::PrePush => r#"tdd-audit hook pre-push "$@""#,
            Self::PreCommit => "tdd-audit record --staged --quiet || true",
        }
    }

    pub fn is_run_by(self, script: &str) -> bool {
        let call = match self {
            Self::PrePush => "tdd-audit hook pre-push",
            Self::PreCommit => "tdd-audit record",
        };
        let has_call = script.lines().any(|line| line.split('#').next().is_some_and(|code| code.contains(call)));
        has_call || Seal::SHELL.is_on(script)
    }
}
