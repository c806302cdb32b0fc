//! What the commits alone show: weakened tests, untested changes and coverage.

#[path = "../support/mod.rs"]
pub mod support;

mod change_untested;
mod coverage;
mod coverage_formats;
mod honest_upkeep;
mod large;
mod library_forms;
mod paths;
mod properties;
mod shop;
mod test_hollow;
mod test_weakened;
mod unreadable;
mod untested_kinds;
mod withdrawn;
