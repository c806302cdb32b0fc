//! Which formats are written, and where.

use super::{Report, console, human, json};
use crate::error::Result;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Human,
    Json,
}

impl Format {
    pub fn render(self, report: &Report) -> Result<String> {
        match self {
            Self::Human => Ok(human::render(report)),
            Self::Json => json::render(report),
        }
    }
}

#[derive(clap::Args)]
pub struct Outputs {
    /// The format on standard output
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Outputs {
    pub fn write(&self, report: &Report) -> Result<()> {
        console::print(&self.format.render(report)?)
    }
}
