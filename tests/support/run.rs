use std::process::Output;

use serde_json::Value;

/// What a finished command left behind.
#[derive(Debug)]
pub struct Run {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        Self {
            status: output.status.code().unwrap_or(-1),
            out: String::from_utf8_lossy(&output.stdout).into_owned(),
            err: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }
}

impl Run {
    #[track_caller]
    pub fn json(&self) -> Value {
        assert!(matches!(self.status, 0 | 1), "exit {}: {}", self.status, self.err);
        serde_json::from_str(&self.out).expect("a JSON report")
    }

    /// The findings that are not waived.
    #[track_caller]
    pub fn findings(&self) -> Vec<Value> {
        let mut all = self.json()["findings"].as_array().expect("findings").clone();
        all.retain(|finding| finding["waiver"].is_null());
        all
    }

    /// The same, with a finding that joins several given once for each of its parts.
    #[track_caller]
    pub fn faults(&self) -> Vec<Value> {
        let times = |finding: &Value| finding["parts"].as_array().map_or(1, Vec::len);
        self.findings().iter().flat_map(|finding| vec![finding.clone(); times(finding)]).collect()
    }

    /// Among the rules that start with `prefix`, the open findings are exactly `wanted`, each
    /// written `rule level` or `rule level reason`. The exit status must agree.
    #[track_caller]
    pub fn expect(&self, prefix: &str, wanted: &[&str]) -> Vec<Value> {
        let all = self.findings();
        let failed = all.iter().any(|finding| finding["level"] == "error");
        assert_eq!(self.status, i32::from(failed), "{}", self.out);
        let summary = |finding: &Value| {
            let parts = ["rule", "level", "reason"].map(|key| finding[key].as_str());
            parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
        };
        let found: Vec<_> = all.into_iter().filter(|f| summary(f).starts_with(prefix)).collect();
        let mut got: Vec<_> = found.iter().map(summary).collect();
        let mut wanted = wanted.to_vec();
        got.sort();
        wanted.sort_unstable();
        assert_eq!(got, wanted, "{}", self.out);
        found
    }

    /// The `unaudited` list as text, to look for a name or a cause in.
    #[track_caller]
    pub fn unaudited(&self) -> String {
        self.json()["unaudited"].to_string()
    }

    #[track_caller]
    pub fn succeeded(&self) -> &Self {
        assert_eq!(self.status, 0, "{}{}", self.out, self.err);
        self
    }

    /// Exit 2, with a message that holds each of `words`.
    #[track_caller]
    pub fn refused(&self, words: &[&str]) {
        assert_eq!(self.status, 2, "{}{}", self.out, self.err);
        for word in words {
            assert!(self.err.contains(word), "no {word:?} in: {}", self.err);
        }
    }
}
