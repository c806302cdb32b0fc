//! One finding, laid out as a compiler would.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use itertools::Itertools;

use super::{Report, safe};
use crate::finding::{self, Finding, Location};

/// Related lines that are quoted. The JSON report has them all.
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
    let places = related.chain([(&finding.location, AnnotationKind::Primary)]).sorted_by_key(|(place, _)| place.line);
    group = group.elements(places.filter_map(|(place, kind)| snippet(place, kind)));
    if quoted.len() > QUOTES {
        let lines = quoted[QUOTES..].iter().filter_map(|place| place.line).join(", ");
        group = group.element(Level::NOTE.message(format!("the same goes for line {lines}")));
    }
    for places in elsewhere.chunk_by(|a, b| a.path == b.path) {
        group = group.element(Level::NOTE.message(safe::lines(&steps(places))));
    }
    Renderer::styled().render(&[group.element(Level::HELP.message(safe::lines(&finding.help)))])
}

fn snippet(place: &Location, kind: AnnotationKind) -> Option<Snippet<'static, annotate_snippets::Annotation<'static>>> {
    let text = safe::line(place.quote.as_deref()?.trim_end());
    let marked = crate::text::pattern!(r"\[.\]|[[:word:]]+|[^ *+-]+").find(&text).map_or(0..0, |found| found.range());
    let annotation = kind.span(marked).label(place.label.as_deref().map(safe::line));
    Some(Snippet::source(text).line_start(place.line?).annotation(annotation))
}

/// Places in one file, such as the steps of a session in its transcript.
fn steps(places: &[&Location]) -> String {
    let label = |place: &Location| safe::line(place.label.as_deref().unwrap_or("see"));
    if let [place] = places {
        return format!("{}: {}", label(place), safe::line(&place.to_string()));
    }
    let width = places.iter().filter_map(|place| place.line).max().unwrap_or_default().to_string().len();
    let row = |place: &&Location| match place.line {
        Some(line) => format!("  line {line:>width$}  {}", label(place)),
        None => format!("  {}", label(place)),
    };
    let file = places.first().map(|place| format!("in {}", safe::line(&place.path)));
    file.into_iter().chain(places.iter().map(row)).join("\n")
}
