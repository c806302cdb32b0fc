//! The command line, and the audit that ties the readers, the rules and the reports together.

pub mod audit;
pub mod cli;
mod commands;
pub mod guard;
mod waivers;
