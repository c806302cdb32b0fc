use std::path::PathBuf;

use crate::audit::Setting;
use crate::error::Result;
use crate::history::{Repository, Selection};
use crate::input::Request;
use crate::report::console;
use crate::sessions::record::{self, FOLDER, Stored};
use crate::text::counted;

#[derive(clap::Args)]
pub struct Args {
    /// A..B, or a revision A, meaning A..HEAD [default: this branch's commits]
    range: Option<String>,
    /// Count what is staged as this branch's work too
    #[arg(long)]
    staged: bool,
    /// A transcript file or folder to record whole; may be repeated
    #[arg(long, value_name = "PATH")]
    transcripts: Vec<PathBuf>,
    /// The policy to use in place of .tdd-audit.toml
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Print nothing but errors
    #[arg(long, short)]
    quiet: bool,
}

pub fn run(Args { range, staged, transcripts, config, quiet }: Args) -> Result<()> {
    let say = |text: &str| if quiet { Ok(()) } else { console::say(text) };
    if Repository::discover()?.find("HEAD").is_none() {
        return say("Nothing to record: this branch has no commits yet.");
    }
    let selection = range.map_or(Selection::Automatic, Selection::Revisions);
    let mut request = Request { selection, staged, transcripts, config, ..Request::default() };
    let mut setting = Setting::open(&request)?;
    // With everything pushed, an audit falls back on the whole history. A commit hook must not record all that.
    if staged && setting.history.base.is_none() && !setting.repo.refs("refs/remotes/")?.is_empty() {
        request.selection = Selection::Revisions("HEAD".into());
        setting = Setting::open(&request)?;
    }
    let stored = record::store(setting.input(&request))?;
    say(&summary(&stored, &setting.history.range.name))?;
    for gap in setting.gaps.into_sorted().iter().filter(|_| !quiet) {
        console::note(&format!("unaudited: {}: {}", gap.path, gap.why));
    }
    Ok(())
}

fn summary(stored: &[Stored], range: &str) -> String {
    let written: String =
        stored.iter().filter(|file| file.has_changed).map(|file| format!("  {}\n", file.path)).collect();
    let sessions = counted(stored.len(), "session");
    match (stored.is_empty(), written.is_empty()) {
        (true, _) => format!(
            "Nothing to record: no session on this machine did the work in {range}.\n\
             For work that is not yet committed, stage it and add --staged."
        ),
        (false, true) => format!("Already recorded: {sessions} of {range}."),
        (false, false) => {
            format!("Recorded {sessions} of {range}:\n{written}To send them to CI: git add {FOLDER}, then commit.")
        }
    }
}
