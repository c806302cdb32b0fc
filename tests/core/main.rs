//! Ranges, the policy, waivers and the commands that every rule shares.

#[path = "../support/mod.rs"]
pub mod support;

mod commands;
mod human;
mod policy;
mod ranges;
mod waivers;
