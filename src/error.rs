//! The reasons for exit status 2.

use std::fmt::Display;

pub use anyhow::{Context, Error, Result};

/// The audit cannot go on: say why, and what to do about it.
pub fn refuse(cause: impl Display, fix: impl Display) -> Error {
    anyhow::anyhow!("{cause}\n  help: {fix}")
}

/// The cause without the fix, for an error that does not end the audit.
pub fn cause(error: &Error) -> String {
    error.to_string().lines().next().unwrap_or_default().into()
}
