//! The readers. Each turns one kind of input into the facts that the rules judge.

pub mod checks;
pub mod code;
pub mod coverage;
pub mod evidence;
pub mod input;
pub mod policy_files;
pub mod reach;
pub mod sessions;
mod settings;
pub mod tasks;
pub mod xml;
