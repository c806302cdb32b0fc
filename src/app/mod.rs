//! The command line, and the audit that ties the readers, the rules and the reports together.

mod audit;
pub mod cli;
mod commands;
mod guard;
mod waivers;
