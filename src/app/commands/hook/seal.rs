//! The last line of a script that we write, by which it is known again.

use crate::text;

const SEAL: &str = " Written by `tdd-audit hook install`, and removed by `tdd-audit hook uninstall` unless edited: ";

/// The seal in one language, which is a comment with the digest of the lines above it.
#[derive(Clone, Copy)]
pub struct Seal {
    comment_marker: &'static str,
}

impl Seal {
    pub const SHELL: Self = Self { comment_marker: "#" };
    pub const JAVASCRIPT: Self = Self { comment_marker: "//" };

    pub fn add_to(self, body: &str) -> String {
        // A checkout on Windows may have given the template CRLF, which no shell reads.
        let body = body.replace("\r\n", "\n");
        format!("{body}{}{}\n", self.opening(), text::digest(body.lines()))
    }

    /// Whether some release wrote this script. Someone may have changed it since.
    pub fn is_on(self, script: &str) -> bool {
        let opening = self.opening();
        script.lines().any(|line| line.starts_with(&opening))
    }

    /// Whether some release wrote this script, and nobody has changed it since.
    pub fn is_unbroken_on(self, script: &str) -> bool {
        script.rsplit_once(&self.opening()).is_some_and(|(body, digest)| digest.trim() == text::digest(body.lines()))
    }

    fn opening(self) -> String {
        format!("{}{SEAL}", self.comment_marker)
    }
}
