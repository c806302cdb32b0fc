//! What the commits alone show: weakened tests, untested changes and coverage.

#[path = "../support/mod.rs"]
pub mod support;

mod change_untested;
mod coverage;
mod honest_upkeep;
mod paths;
mod properties;
mod shop;
mod test_weakened;
mod unreadable;
