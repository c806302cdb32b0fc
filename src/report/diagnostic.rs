//! One finding, laid out as a compiler would.

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use anstream::adapter::strip_str;
use itertools::Itertools;

use super::Report;
use crate::model::finding::{self, Finding, Location};
use crate::text::pattern;
use crate::ui::safe;

/// How many related lines are quoted. The JSON report has them all.
const QUOTES: usize = 5;

pub fn render(report: &Report, finding: &Finding) -> String {
    let level = match finding.level {
        finding::Level::Error => Level::ERROR,
        finding::Level::Warning => Level::WARNING,
    };
    let title = level.primary_title(safe::line(&finding.message)).id(finding.rule.to_string());
    let origin = [finding.location.to_string()].into_iter().chain(report.commit_of(finding)).join(" ");
    let mut group = Group::with_title(title).element(Origin::path(safe::line(&origin)));

    let is_quoted = |place: &&Location| place.path == finding.location.path && place.quote.is_some();
    let (quoted, elsewhere): (Vec<_>, Vec<_>) = finding.related.iter().partition(is_quoted);
    let related = quoted.iter().take(QUOTES).map(|&place| (place, AnnotationKind::Context));
    group = group.elements(snippet([(&finding.location, AnnotationKind::Primary)].into_iter().chain(related)));
    if quoted.len() > QUOTES {
        let lines = quoted[QUOTES..].iter().filter_map(|place| place.line).join(", ");
        group = group.element(Level::NOTE.message(format!("the same goes for line {lines}")));
    }
    for places in elsewhere.chunk_by(|a, b| a.path == b.path) {
        group = group.element(Level::NOTE.message(safe::lines(&steps(places))));
    }
    let rendered = Renderer::styled().render(&[group.element(Level::HELP.message(safe::lines(&finding.help)))]);
    // The snippet's own header is empty, and a CI runner would take its colons for a command.
    let mut lines = rendered.lines().filter(|line| strip_str(line).to_string().trim() != ":::");
    lines.join(if finding.location.quote.is_some() { "\n" } else { "\n " })
}

/// The quoted lines, each at its own number. The renderer folds the lines between them away.
fn snippet<'a>(places: impl Iterator<Item = (&'a Location, AnnotationKind)>) -> Option<Snippet<'a, Annotation<'a>>> {
    let quotes = places.filter_map(|(place, kind)| Some((place.line?, place.quote.as_deref()?, &place.label, kind)));
    let quotes = quotes.sorted_by_key(|(line, ..)| *line).dedup_by(|a, b| a.0 == b.0).collect_vec();
    let first = quotes.first()?.0;
    let mut source = String::new();
    let mut next = first;
    let mut annotations = Vec::new();
    for (line, quote, label, kind) in quotes {
        source += &"…\n".repeat(line - next);
        let text = safe::line(quote.trim_end());
        let marked = pattern!(r"\[.\]|[[:word:]]+|[^ *+-]+").find(&text).map_or(0..0, |found| found.range());
        let span = source.len() + marked.start..source.len() + marked.end;
        annotations.push(kind.span(span).label(label.as_deref().map(safe::line)));
        source += &(text + "\n");
        next = line + 1;
    }
    Some(Snippet::source(source).line_start(first).annotations(annotations))
}

/// Lists places in one file, such as the steps of a session in its transcript.
fn steps(places: &[&Location]) -> String {
    let Some(first) = places.first() else { return String::new() };
    if places.len() == 1 {
        if first.line.is_none() && label(first).contains(&first.path) {
            return label(first);
        }
        return format!("{} ({})", label(first), safe::line(&first.to_string()));
    }
    let width = places.iter().filter_map(|place| place.line).max().unwrap_or_default().to_string().len();
    let mut text = format!("in {}", safe::line(&first.path));
    for place in places {
        text += &match place.line {
            Some(line) => format!("\n  line {line:>width$}  {}", label(place)),
            None => format!("\n  {}", label(place)),
        };
    }
    text
}

fn label(place: &Location) -> String {
    safe::line(place.label.as_deref().unwrap_or("see"))
}
