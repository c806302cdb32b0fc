//! The report as one page that loads nothing and needs no script. The template escapes every value.

mod grid;
mod timeline;

use askama::Template;
use itertools::Itertools;

use self::grid::Grid;
use self::timeline::Timeline;
use super::Report;
use super::files::FileRow;
use super::listing::{ChangedExpectation, FileListing};
use super::story::StoryStep;
use crate::model::error::Result;
use crate::model::finding::{Finding, Level, Location};
use crate::text::{counted, pattern};
use crate::ui::safe;

/// How many items of a section are open when the page loads. A browser lays out only those.
const OPEN: usize = 8;

#[derive(Template)]
#[template(path = "page.html", config = "src/report/html/askama.toml")]
struct Page<'a> {
    report: &'a Report,
    files: Vec<(FileRow<'a>, Vec<NumberedFinding<'a>>)>,
    listings: Vec<FileListing<'a>>,
    expectations: Vec<ChangedExpectation<'a>>,
    findings: Vec<NumberedFinding<'a>>,
    timelines: Vec<Timeline<'a>>,
    grids: Vec<Grid<'a>>,
}

/// A finding, with the number that marks it wherever it happened.
#[derive(Clone, Copy)]
struct NumberedFinding<'a> {
    number: usize,
    finding: &'a Finding,
}

impl NumberedFinding<'_> {
    fn status(&self) -> &'static str {
        match self.finding.level {
            _ if !self.finding.is_open() => "waived",
            Level::Error => "error",
            Level::Warning => "warning",
        }
    }

    /// The help in stretches of prose, each with the command that follows it, if one does.
    fn help(&self) -> Vec<(&str, &str)> {
        let help = self.finding.help.as_str();
        let mut stretches = Vec::new();
        let mut end = 0;
        for groups in pattern!(r#"\((git [^\n]*)\)|(tdd-audit waive [0-9a-f]+ "<why>")"#).captures_iter(help) {
            if let Some(command) = groups.get(1).or(groups.get(2)) {
                stretches.push((&help[end..command.start()], command.as_str()));
                end = command.end();
            }
        }
        stretches.push((&help[end..], ""));
        stretches
    }

    /// Quoted lines in the order of their file, then the other places in the order of events.
    fn places(&self) -> Vec<&Location> {
        let mut places = self.finding.related.iter().collect_vec();
        if self.finding.location.quote.is_some() {
            places.push(&self.finding.location);
        }
        places
            .into_iter()
            .sorted_by_key(|place| (place.quote.is_none(), place.quote.as_ref().and(place.line)))
            .collect()
    }
}

pub fn render(report: &Report) -> Result<String> {
    let findings =
        (1..).zip(&report.findings).map(|(number, finding)| NumberedFinding { number, finding }).collect_vec();
    let subjects = findings.iter().flat_map(|numbered| numbered.finding.subjects().map(|path| (path, *numbered)));
    let mut by_file = subjects.into_group_map();
    let mut files = Vec::new();
    for row in report.file_rows() {
        let marks = by_file.remove(&**row.path).unwrap_or_default();
        files.push((row, marks));
    }
    let page = Page {
        report,
        files,
        listings: report.listings(),
        expectations: report.expectations(),
        timelines: timeline::all(report, &findings),
        grids: grid::all(report, &findings),
        findings,
    };
    // The page may be printed to a terminal or a job's log.
    Ok(safe::lines(&page.render()?) + "\n")
}

impl Page<'_> {
    /// The steps that are on the page.
    fn legend(&self) -> Vec<StoryStep> {
        let lanes = self.timelines.iter().flat_map(|timeline| &timeline.rows).flatten();
        lanes.flat_map(|lane| &lane.cells).map(|(_, cell)| cell.step).unique().sorted().collect()
    }
}
