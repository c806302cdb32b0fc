//! A long history gives one report, however git has stored it.

use std::fmt::Write as _;
use std::fs;
use std::path::PathBuf;

use serde_json::Value;

use crate::support::{CODE_TICKED, PLANNED, Repo};

const FEATURES: usize = 60;

/// Each feature is planned in one commit, and its code is ticked too early in the next. Every object is loose.
fn long_history(flags: &[&str]) -> Repo {
    let repo = Repo::init(flags);
    let mut stream = String::new();
    for feature in 0..FEATURES {
        // The longest lists make git copy over 64 KiB at once, and hold more than any cache takes.
        let lines = [(3, 4000), (5, 50_000)].iter().find(|(long, _)| *long == feature).map_or(20, |(_, lines)| *lines);
        let notes: String = (0..lines).map(|line| format!("Note {line} is only prose.\n")).collect();
        for (step, list) in [PLANNED, CODE_TICKED].iter().enumerate() {
            let time = 1_770_000_000 + 2 * feature + step;
            let text = format!("{list}\n```\n{notes}```\n");
            writeln!(stream, "commit refs/heads/main\ncommitter Dev <dev@example.com> {time} +0000").unwrap();
            writeln!(stream, "data 5\nWork\nM 100644 inline specs/{feature:03}/tasks.md").unwrap();
            writeln!(stream, "data {}\n{text}", text.len()).unwrap();
        }
    }
    let stream = fs::File::open(repo.write_home("stream", stream)).unwrap();
    let mut import = repo.command("git");
    import.args(["-c", "fastimport.unpackLimit=9999", "fast-import", "--quiet"]).stdin(stream);
    assert!(import.status().unwrap().success());
    repo
}

fn findings(repo: &Repo) -> Vec<Value> {
    repo.audit(&["--all", "--only", "task-order"]).findings()
}

fn pack_file(repo: &Repo) -> PathBuf {
    let files = fs::read_dir(repo.path.join(".git/objects/pack")).unwrap().map(|file| file.unwrap().path());
    files.into_iter().find(|path| path.extension().is_some_and(|extension| extension == "pack")).unwrap()
}

#[test]
fn packed_objects_read_as_loose_ones_do() {
    for format in ["--object-format=sha1", "--object-format=sha256"] {
        let repo = long_history(&[format]);
        let loose = findings(&repo);
        assert_eq!(loose.len(), FEATURES);
        for setting in ["pack.depth=50", "pack.depth=0", "repack.useDeltaBaseOffset=false", "pack.packSizeLimit=1m"] {
            repo.git(&["-c", setting, "repack", "-adfq"]);
            assert_eq!(findings(&repo), loose, "{format}, {setting}");
        }
        let borrower = repo.beside("borrower");
        repo.git(&["clone", "-q", "--shared", "--no-checkout", ".", borrower.path.to_str().unwrap()]);
        assert_eq!(findings(&borrower), loose, "{format}, borrowed");
    }
}

#[test]
fn a_damaged_delta_is_refused() {
    let repo = long_history(&[]);
    repo.git(&["repack", "-adfq"]);
    let pack = pack_file(&repo);
    let entries = repo.git(&["verify-pack", "-v", pack.to_str().unwrap()]);
    // A delta's line has its id, kind, size, packed size, offset, depth and base.
    let mut deltas = entries.lines().map(|line| Vec::from_iter(line.split_whitespace())).filter(|line| line.len() == 7);
    let last_tree = deltas.rfind(|line| line[1] == "tree").unwrap();
    let [length, offset] = [3, 4].map(|field| last_tree[field].parse::<usize>().unwrap());

    let mut bytes = fs::read(&pack).unwrap();
    bytes[offset + length - 1] ^= 0xff;
    fs::remove_file(&pack).unwrap();
    fs::write(&pack, bytes).unwrap();
    repo.audit(&["--all"]).refused(&["cannot read git object", "git fsck"]);
}
