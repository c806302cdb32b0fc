//! Our own format: a header, then an event a line. `record` writes it, and so can any agent.

use arcstr::ArcStr;
use jiff::Timestamp;
use serde::de::Error;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use typed_path::Utf8WindowsPath;

use super::{RecordFields, RecordReader};
use crate::model::error::Result;
use crate::model::event::{Event, EventKind};
use crate::model::evidence::EvidenceFacts;
use crate::model::path::RepoPath;
use crate::model::role::Role;
use crate::model::session::Session;
use crate::policy::Policy;
use crate::transcripts::error::TranscriptError;
use crate::transcripts::log::{RecordPart, SessionLog, Thread, session_length};
use crate::transcripts::log_builder::LogBuilder;
use crate::transcripts::options::ReadOptions;
use crate::transcripts::source::TranscriptSource;
use crate::transcripts::stream::RawRecord;
use crate::transcripts::tool_call::{DelegationCall, ToolAction, ToolResult};

const NAME: &str = "tdd-audit-session";
const VERSION: u64 = 2;
const BUILT_IN_POLICY: &str = "default";
const BUILT_IN_POLICY_OF_VERSION_1: &str = "b8664c12";
const ENVELOPE: [&str; 5] = ["agent", "thread", "time", "call", "context"];

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct RecordHeader {
    format: String,
    version: u64,
    session: ArcStr,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    aliases: Vec<ArcStr>,
    #[serde(skip_serializing_if = "Option::is_none")]
    part: Option<u32>,
    #[serde(default)]
    session_length: usize,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    named: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    files: Vec<RepoPath>,
    #[serde(skip_serializing_if = "Option::is_none")]
    policy: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    partial: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    evidence: Option<EvidenceFacts>,
}

/// What every event has, beside the fields of its kind.
#[derive(Serialize, Deserialize)]
struct EventEnvelope {
    agent: Option<ArcStr>,
    #[serde(skip_serializing_if = "Option::is_none")]
    thread: Option<ArcStr>,
    #[serde(skip_serializing_if = "Option::is_none")]
    time: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    call: Option<ArcStr>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    context: bool,
}

/// An event whose facts are left for the audit to work out. `record` never writes these.
#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
enum EventWithText {
    UserMessage {
        text: String,
    },
    Delegation {
        prompt: String,
        target: Option<String>,
        category: Option<String>,
        child: Option<String>,
        #[serde(default)]
        blocked: bool,
    },
}

/// What a record calls the policy that its facts were worked out under.
fn policy_name(policy: &Policy) -> &str {
    policy.facts_digest.as_deref().unwrap_or(BUILT_IN_POLICY)
}

impl RecordHeader {
    fn is_under_other_policy(&self, policy: &Policy) -> bool {
        match self.policy.as_deref() {
            None => false,
            // Version 1 named the built-in lists too, so its name tells only whether the team had changed any.
            Some(name) if self.version == 1 => (name == BUILT_IN_POLICY_OF_VERSION_1) != policy.facts_digest.is_none(),
            Some(name) => name != policy_name(policy),
        }
    }
}

/// What one part of a session's record is to hold.
pub struct NewPart {
    pub number: u32,
    /// The files that its work wrote and its commit takes up.
    pub files: Vec<RepoPath>,
    /// The part's events. Only those that no earlier part gave to its commit are `in_range`.
    pub events: Vec<Event>,
    /// The session's evidence, with only the tasks that are new or have changed.
    pub evidence: Option<EvidenceFacts>,
}

/// The text of one part of a session's record.
pub fn write(session: &Session, part: NewPart, policy: &Policy) -> Result<String> {
    let header = RecordHeader {
        format: NAME.into(),
        version: VERSION,
        session: session.id.clone(),
        aliases: session.aliases.clone(),
        part: Some(part.number),
        session_length: session_length(&session.events),
        named: session.is_named,
        files: part.files,
        policy: Some(policy_name(policy).into()),
        partial: !session.is_whole,
        evidence: part.evidence,
    };
    let mut record = serde_json::to_string(&header)? + "\n";
    for event in &part.events {
        record += &event_line(event)?;
    }
    Ok(record)
}

/// The first line of a file to which a session's events are added as they happen.
pub fn header_line(session: &str) -> Result<String> {
    let header =
        RecordHeader { format: NAME.into(), version: VERSION, session: session.into(), ..RecordHeader::default() };
    Ok(serde_json::to_string(&header)? + "\n")
}

pub fn event_line(Event { source, time, call, in_range, kind, .. }: &Event) -> Result<String> {
    #[derive(Serialize)]
    struct RecordLine<'a> {
        #[serde(flatten)]
        kind: &'a EventKind,
        #[serde(flatten)]
        envelope: EventEnvelope,
    }
    let envelope = EventEnvelope {
        agent: Some(source.agent.clone()),
        thread: source.thread.clone(),
        time: *time,
        call: call.clone(),
        context: !in_range,
    };
    Ok(serde_json::to_string(&RecordLine { kind, envelope })? + "\n")
}

/// Whether a record is the first of a file in this format.
pub(super) fn is_header(record: &RecordFields) -> bool {
    record.get("format").text().as_deref() == Some(NAME)
}

pub(super) struct NeutralReader<'a> {
    builder: LogBuilder<'a>,
    policy: &'a Policy,
}

impl<'a> RecordReader<'a> for NeutralReader<'a> {
    fn read(&mut self, raw: &RawRecord) -> Result<(), TranscriptError> {
        let Ok(fields) = serde_json::from_str::<Map<_, _>>(&raw.text) else {
            self.builder.skip_piece(raw);
            return Ok(());
        };
        let is_header = self.builder.log.session.is_empty();
        if let Some(version) = fields.get("version").and_then(Value::as_u64).filter(|&v| is_header && v > VERSION) {
            return Err(TranscriptError::NewerVersion(version));
        }
        let read = if is_header { self.header(fields) } else { self.event(fields, raw.line) };
        read.map_err(|error| TranscriptError::Invalid { line: raw.line, fault: fault(&error) })
    }

    fn builder(&mut self) -> &mut LogBuilder<'a> {
        &mut self.builder
    }

    fn finish(self: Box<Self>) -> SessionLog {
        let mut log = self.builder.into_log();
        let children = log.events().filter_map(|event| match &event.kind {
            EventKind::Delegation(delegation) => delegation.child.clone(),
            _ => None,
        });
        log.threads = children.map(|id| Thread { id, known_by: None }).collect();
        let in_events = log.events().flat_map(|event| event.kind.paths());
        let in_evidence = log.evidence.iter().flat_map(paths_in);
        log.showable_paths = in_events.chain(in_evidence).cloned().collect();
        log
    }
}

impl<'a> NeutralReader<'a> {
    pub fn new(source: &TranscriptSource, options: ReadOptions<'a>) -> Self {
        let mut builder = LogBuilder::new(options, &source.name, "agent");
        builder.here.is_copy = true;
        builder.log.record = Some(RecordPart::default());
        Self { builder, policy: options.policy }
    }

    fn header(&mut self, fields: Map<String, Value>) -> serde_json::Result<()> {
        let header: RecordHeader = serde_json::from_value(fields.into())?;
        let is_under_other_policy = header.is_under_other_policy(self.policy);
        let log = &mut self.builder.log;
        log.session = header.session;
        log.aliases = header.aliases;
        log.evidence = header.evidence;
        log.is_named = header.named;
        log.committed_files = header.files.into_iter().collect();
        log.record = Some(RecordPart {
            number: header.part,
            session_length: header.session_length,
            is_partial: header.partial,
            is_under_other_policy,
        });
        if is_under_other_policy {
            self.builder.note("its facts were worked out under another policy; run `tdd-audit record` again");
        }
        Ok(())
    }

    fn event(&mut self, mut fields: Map<String, Value>, line: usize) -> serde_json::Result<()> {
        let envelope: Map<_, _> = ENVELOPE.into_iter().filter_map(|key| fields.remove_entry(key)).collect();
        let EventEnvelope { agent, thread, time, call, context } = serde_json::from_value(envelope.into())?;
        self.builder.advance(Some(line), time);
        let here = &mut self.builder.here;
        if let Some(agent) = agent {
            here.agent = agent;
        }
        here.thread = thread;
        here.is_context = context;
        if !fields.contains_key("text") && !fields.contains_key("prompt") {
            self.complete_write(&mut fields)?;
            let kind = parse_strictly(fields)?;
            self.builder.add(&self.builder.here.clone(), call, [kind]);
            return Ok(());
        }
        match serde_json::from_value(fields.into())? {
            EventWithText::UserMessage { text } => self.builder.message(&text),
            EventWithText::Delegation { prompt, target, category, child, blocked } => {
                let action = ToolAction::Delegation(DelegationCall { agent: target, category, prompt: Some(prompt) });
                let answer = if blocked {
                    ToolResult::BLOCKED
                } else {
                    ToolResult { child: child.as_deref(), ..ToolResult::DONE }
                };
                self.builder.finish(self.builder.begin(call.as_deref(), action), answer);
            }
        }
        Ok(())
    }

    /// Gives a write its role if it has none, and tidies its path, so that a writer need not know the policy.
    fn complete_write(&self, fields: &mut Map<String, Value>) -> serde_json::Result<()> {
        if fields.get("kind").is_none_or(|kind| kind != "write") {
            return Ok(());
        }
        let path = fields.get("path").and_then(Value::as_str).map(|path| path.replace('\\', "/"));
        let path = path.as_deref().map(|path| path.trim_start_matches("./"));
        if path.is_some_and(|path| Utf8WindowsPath::new(path).has_root()) {
            return Err(Error::custom("`path` must be relative to the repository's root"));
        }
        let role = path.map_or(Role::Other, |path| self.policy.paths.role(path));
        fields.entry("role").or_insert_with(|| role.to_string().into());
        fields.insert("path".into(), path.into());
        Ok(())
    }
}

fn paths_in(evidence: &EvidenceFacts) -> impl Iterator<Item = &RepoPath> {
    let of_tasks = evidence.tasks.iter().flat_map(|task| task.tests.iter().chain(&task.implementation));
    let of_runs = evidence.log.iter().flatten().flat_map(|run| run.scope.paths.iter().chain(&run.scope.folder));
    of_tasks.chain(of_runs)
}

/// Parses an event and refuses unknown fields. serde does that only for the kinds that have a struct of their own.
fn parse_strictly(fields: Map<String, Value>) -> serde_json::Result<EventKind> {
    let kind = EventKind::deserialize(&fields)?;
    if matches!(
        kind,
        EventKind::UserMessage(_) | EventKind::Write(_) | EventKind::TestRun(_) | EventKind::Delegation(_)
    ) {
        return Ok(kind);
    }
    let known = serde_json::to_value(&kind)?;
    let unknown = fields.keys().find(|key| known.get(key).is_none());
    unknown.map_or(Ok(kind), |key| Err(Error::custom(format!("unknown field `{key}`"))))
}

/// Words a parse error without the value that serde quotes, which may be a user's message.
fn fault(error: &serde_json::Error) -> String {
    let whole = error.to_string();
    match whole.rsplit_once(", expected ") {
        Some((_, expected)) if whole.starts_with("invalid") => format!("has a value that should be {expected}"),
        _ => format!("does not fit the format: {whole}"),
    }
}
