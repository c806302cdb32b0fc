//! Checks, after the fact, that a change was built test-first.
//!
//! Data flows one way: readers fill the [`model`], [`rules`] turn it into findings, and [`report`]
//! tells them. The command line is the stable interface; this library's is not.

#![warn(clippy::unwrap_used, clippy::expect_used)]

pub mod activity;
pub mod audit;
pub mod briefs;
pub mod cli;
pub mod code;
mod commands;
pub mod error;
pub mod evidence;
pub mod files;
pub mod finding;
pub mod history;
pub mod host;
pub mod input;
pub mod model;
pub mod path;
pub mod policy;
pub mod prove;
pub mod report;
pub mod rule_id;
pub mod rules;
pub mod sessions;
pub mod tasks;
pub mod text;
