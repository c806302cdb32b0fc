//! A value that the first thread to need it reads for all.

use std::sync::OnceLock;

use crate::model::error::Result;

/// An error cannot be cloned, so its message is kept for each thread that asks.
pub struct ReadOnce<T>(OnceLock<Result<T, String>>);

impl<T> ReadOnce<T> {
    pub fn unread() -> Self {
        Self(OnceLock::new())
    }

    pub fn get(&self, read: impl FnOnce() -> Result<T>) -> Result<&T> {
        match self.0.get_or_init(|| read().map_err(|error| error.to_string())) {
            Ok(value) => Ok(value),
            Err(message) => anyhow::bail!("{message}"),
        }
    }
}
