//! How `tdd-audit events` shows a transcript.

use std::num::NonZeroU32;

use itertools::Itertools;
use jiff::Timestamp;
use serde::Serialize;
use serde_json::Value;

use crate::model::error::Result;
use crate::model::event::{Event, EventKind};
use crate::model::session::Session;
use crate::text::counted;
use crate::ui::{console, safe, table};

/// Events are printed this many at a time, so that a long transcript is never held as text.
const PAGE: usize = 2000;

#[derive(Serialize)]
struct EventLine<'a> {
    #[serde(flatten)]
    kind: &'a EventKind,
    #[serde(flatten)]
    cases: DecidingCases,
    session: &'a str,
    agent: &'a str,
    thread: Option<&'a str>,
    time: Option<Timestamp>,
    call: Option<&'a str>,
    file: &'a str,
    line: Option<NonZeroU32>,
}

/// The names of the cases that decided how an event was read. An event from a record has none.
#[derive(Default, Serialize)]
struct DecidingCases {
    /// The case for a run's outcome, or for what a prompt orders.
    #[serde(skip_serializing_if = "Option::is_none")]
    decided_by: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    scope_decided_by: Option<&'static str>,
}

impl DecidingCases {
    fn of(kind: &EventKind) -> Self {
        match kind {
            EventKind::TestRun(run) => Self {
                decided_by: run.decided_by.map(|cases| cases.outcome.into()),
                scope_decided_by: run.decided_by.map(|cases| cases.scope.into()),
            },
            EventKind::Delegation(delegation) => {
                Self { decided_by: delegation.brief.as_ref().and_then(|brief| brief.decided_by), ..Self::default() }
            }
            _ => Self::default(),
        }
    }
}

pub fn print_json(sessions: &[Session]) -> Result<()> {
    let lines = sessions.iter().flat_map(|session| session.events.iter().map(|event| EventLine::of(session, event)));
    for page in &lines.chunks(PAGE) {
        let text: String = page.map(|line| serde_json::to_string(&line).map(|json| json + "\n")).try_collect()?;
        console::print(&safe::json(&text))?;
    }
    Ok(())
}

impl<'a> EventLine<'a> {
    fn of(session: &'a Session, event: &'a Event) -> Self {
        Self {
            kind: &event.kind,
            cases: DecidingCases::of(&event.kind),
            session: &session.id,
            agent: &event.source.agent,
            thread: event.source.thread.as_deref(),
            time: event.time,
            call: event.call.as_deref(),
            file: &event.source.file,
            line: event.line,
        }
    }
}

pub fn print_tables(sessions: &[Session]) -> Result<()> {
    for (position, session) in sessions.iter().enumerate() {
        let gap = if position > 0 { "\n" } else { "" };
        console::say(&format!("{gap}Session {}: {}", session.id, counted(session.events.len(), "event")))?;
        for page in session.events.chunks(PAGE) {
            let rows: Vec<_> = page.iter().map(row).try_collect()?;
            console::say(&format!("\n{}", table::render(["line", "time (UTC)", "agent", "event", "facts"], rows)))?;
        }
    }
    Ok(())
}

fn row(event: &Event) -> Result<[String; 5]> {
    let mut fields = serde_json::to_value(&event.kind)?;
    let kind = fields.as_object_mut().and_then(|fields| fields.remove("kind")).unwrap_or_default();
    let cases = serde_json::to_value(DecidingCases::of(&event.kind))?;
    Ok([
        event.line.map(|line| line.to_string()).unwrap_or_default(),
        event.time.map(|time| time.strftime("%Y-%m-%d %H:%M:%S").to_string()).unwrap_or_default(),
        event.source.agent.to_string(),
        facts("", &kind).join(" ").replace('_', " "),
        [facts("", &fields), facts("", &cases)].concat().join(", "),
    ])
}

/// Puts a JSON value into words, leaving out what is empty or false. So the two formats never disagree.
fn facts(key: &str, value: &Value) -> Vec<String> {
    const LEADING: [&str; 5] = ["path", "role", "outcome", "target", ""];
    let name = key.replace('_', " ");
    match value {
        Value::Null if key == "path" => vec!["outside the repository".into()],
        Value::Null | Value::Bool(false) => Vec::new(),
        Value::Bool(true) => vec![name],
        Value::String(text) if LEADING.contains(&key) => vec![text.clone()],
        Value::String(text) => vec![format!("{name}: {text}")],
        Value::Number(number) => vec![format!("{name}: {number}")],
        Value::Array(items) if items.is_empty() => Vec::new(),
        Value::Array(tests) if key == "failed" => vec![failed_tests(tests)],
        Value::Array(tests) if key == "picked" || key == "changed_tests" => vec![format!("{name}: {}", tests.len())],
        Value::Array(items) => vec![format!("{name}: {}", items.iter().flat_map(|item| facts("", item)).join(" "))],
        Value::Object(fields) => {
            let leading_first = fields.iter().sorted_by_key(|(key, _)| !LEADING.contains(&key.as_str()));
            leading_first.flat_map(|(key, value)| facts(key, value)).collect()
        }
    }
}

/// The number of failed tests, and their files. The digests of their names would tell a reader nothing.
fn failed_tests(tests: &[Value]) -> String {
    let files = tests.iter().filter_map(|test| test["file"].as_str()).unique().join(" ");
    if files.is_empty() { format!("failed: {}", tests.len()) } else { format!("failed: {} in {files}", tests.len()) }
}
