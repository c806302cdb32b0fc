//! Which formats are written, and where.

mod destination;
pub(super) mod plain;

use std::path::PathBuf;
use std::str::FromStr;

use clap::ValueEnum;
use itertools::Itertools;

use super::{Detail, Report, github, html, human, json, junit, markdown, sarif};
use crate::model::error::{Result, refuse};
use crate::ui::console;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, ValueEnum)]
pub enum Format {
    #[default]
    Human,
    Json,
    Sarif,
    Markdown,
    Github,
    Junit,
    Html,
}

/// A result that can be told in the formats.
pub trait Reportable {
    fn render(&self, format: Format, detail: Detail) -> Result<String>;
}

impl Reportable for Report {
    fn render(&self, format: Format, detail: Detail) -> Result<String> {
        match format {
            Format::Human => Ok(human::render(self, detail)),
            Format::Json => json::render(self),
            Format::Sarif => sarif::render(self),
            Format::Markdown => Ok(markdown::render(self)),
            Format::Github => Ok(github::render(self, detail)),
            Format::Junit => junit::render(self),
            Format::Html => html::render(self),
        }
    }
}

#[derive(clap::Args)]
pub struct Outputs {
    /// The format on standard output
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Also write this format to a file; may be repeated
    #[arg(long = "output", value_name = "FORMAT=FILE")]
    files: Vec<OutputFile>,
    /// List every file and rule in the terminal's report, and with --prove the change's lines
    #[arg(short, long)]
    verbose: bool,
}

impl Outputs {
    /// Each format that was asked for.
    pub fn formats(&self) -> impl Iterator<Item = Format> {
        self.files.iter().map(|file| file.format).chain([self.format])
    }

    /// Whether one of the formats says on which changed line a pull request can show a finding.
    pub fn show_anchors(&self) -> bool {
        self.formats().any(|format| !matches!(format, Format::Human | Format::Markdown))
    }

    /// Writes every report. One that cannot be written does not cost the others.
    pub fn write(&self, report: &impl Reportable) -> Result<()> {
        let detail = if self.verbose { Detail::Verbose } else { Detail::Brief };
        let printed = console::print(&report.render(self.format, detail)?);
        if let Some(path) = self.files.iter().unique().map(|file| &file.path).duplicates().next() {
            return Err(refuse(format!("{} is named for two formats", path.display()), "give each its own file"));
        }
        let written = self.files.iter().map(|file| file.write(report, detail)).collect_vec();
        written.into_iter().chain([printed]).collect()
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct OutputFile {
    format: Format,
    path: PathBuf,
}

impl OutputFile {
    fn write(&self, report: &impl Reportable, detail: Detail) -> Result<()> {
        let text = anstream::adapter::strip_str(&report.render(self.format, detail)?).to_string();
        destination::write(&self.path, &text)
    }
}

impl FromStr for OutputFile {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parts = text.split_once('=').filter(|(_, path)| !path.is_empty());
        let (name, path) = parts.ok_or("write it as FORMAT=FILE, such as sarif=audit.sarif")?;
        let format = ValueEnum::from_str(name, true).map_err(|_| {
            let known = Format::value_variants().iter().filter_map(Format::to_possible_value);
            format!("the formats are {}", known.map(|value| value.get_name().to_owned()).join(", "))
        })?;
        Ok(Self { format, path: path.into() })
    }
}
