//! Self-reported red, green, refactor chains.

use serde::{Deserialize, Serialize};

use crate::activity::Event;
use crate::error::Result;
use crate::input::Input;
use crate::sessions::{Session, Sessions};

#[derive(Debug, Default)]
pub struct Evidence {}

/// What a session's record keeps of its evidence: no free text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recorded {}

impl Evidence {
    /// How many tasks are judged.
    pub fn audited(&self) -> usize {
        0
    }

    /// Whether this write was made for a TDD task, or to a file that one names as its implementation.
    pub fn demands_red(&self, _: &Session, _write: &Event) -> bool {
        false
    }

    /// Whether the session's evidence says that its work is complete.
    pub fn is_complete(&self, _: &Session) -> bool {
        false
    }

    pub fn to_record(&self, _: &Session) -> Option<Recorded> {
        None
    }
}

pub fn read(_: Input, _: &Sessions) -> Result<Evidence> {
    Ok(Evidence::default())
}
