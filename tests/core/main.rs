//! Ranges, the policy, waivers and the commands that every rule shares.

#[path = "../support/mod.rs"]
pub mod support;

#[path = "../agents/mod.rs"]
pub mod agents;

mod accidents;
mod agent_modules;
mod bases;
mod checkouts;
mod commands;
mod each;
mod human;
mod layers;
mod manual;
mod matching;
mod one_cause;
mod overrides;
mod packs;
mod page;
mod policy;
mod ranges;
mod rule_examples;
mod selection;
mod waivers;
