//! The targets whose readers need a repository. They share one, which has a single empty commit.

use std::path::PathBuf;
use std::process::Command;
use std::sync::{Arc, LazyLock};

use tdd_audit::app::audit::{SharedSetup, live};
use tdd_audit::app::guard;
use tdd_audit::git::{FileText, Repository};
use tdd_audit::model::rule_id::RuleId;
use tdd_audit::policy::Policy;
use tdd_audit::read::reach::FileStore;
use tdd_audit::text;

/// With one of these, a payload could name a file or a repository outside the scratch folder.
const WAYS_OUT: &[&str] = &["\"/", " /", "..", "~", "\\/", "\\u00"];

static ROOT: LazyLock<PathBuf> = LazyLock::new(|| {
    let root = tempfile::tempdir().expect("a scratch folder").keep();
    for arguments in ["init -q -b main", "-c user.name=a -c user.email=a@example.com commit -q --allow-empty -m start"]
    {
        let status = Command::new("git").args(arguments.split(' ')).current_dir(&root).status();
        assert!(status.is_ok_and(|status| status.success()), "git {arguments}");
    }
    root
});

static POLICY: LazyLock<Arc<Policy>> = LazyLock::new(|| Arc::new(Policy::defaults().expect("the built-in policy")));

/// Gives the guard each line as one payload of a new session.
pub fn guard(bytes: &[u8]) {
    let text = text::decode(bytes);
    if WAYS_OUT.iter().any(|way| text.contains(way)) {
        return;
    }
    std::env::set_current_dir(&*ROOT).expect("the scratch folder");
    drop(std::fs::remove_dir_all(".git/tdd-audit"));
    for payload in text.lines() {
        guard::answer_payload(payload.as_bytes());
    }
}

/// Audits a change of several files. A line `=== PATH` starts a file. One that starts with `-` is only in its old
/// version, and one that starts with `+` only in its new one.
pub fn audit_change(bytes: &[u8], rules: &[RuleId]) {
    let text = format!("\n{}", text::decode(bytes));
    let files: Vec<_> = text.split("\n=== ").skip(1).filter_map(|file| file.split_once('\n')).collect();
    let before: Vec<_> = files.iter().map(|(path, lines)| version(path, lines, '+')).collect();
    let after: Vec<_> = files.iter().map(|(path, lines)| version(path, lines, '-')).collect();
    let repo = Repository::around(&ROOT).expect("the scratch repository");
    let policy = Arc::clone(&POLICY);
    let sources = Arc::new(FileStore::new(repo.clone(), Arc::clone(&policy)));
    let shared = SharedSetup { host: Default::default(), repo, policy, sources, notices: Vec::new() };
    drop(live::audit_call(&shared, rules.to_vec(), [&before, &after], None));
}

/// A file without the lines that start with the other version's mark.
fn version(path: &str, lines: &str, other_mark: char) -> FileText {
    let own = lines.split_inclusive('\n').filter(|line| !line.starts_with(other_mark));
    let text: String = own.map(|line| line.strip_prefix(['-', '+']).unwrap_or(line)).collect();
    FileText { path: path.into(), text: if text.is_empty() { None } else { Some(text) } }
}
