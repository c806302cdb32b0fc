//! `tdd-audit waive`: accepts findings, with a reason.

use super::audit::AuditOptions;
use crate::app::{audit, waivers};
use crate::git::{RangeRequest, Repository};
use crate::model::error::{Result, refuse};
use crate::model::finding::Fingerprint;
use crate::policy;
use crate::policy::WaiverMode;
use crate::text::counted;
use crate::ui::console;

#[derive(clap::Args)]
#[command(override_usage = "tdd-audit waive <FINGERPRINT> <WHY>\n       tdd-audit waive --all [--range <RANGE>] <WHY>")]
pub struct WaiveArgs {
    /// The fingerprint from the finding's help, then the reason
    #[arg(value_name = "FINGERPRINT> <WHY", required = true)]
    words: Vec<String>,
    /// Accept every open finding of the range
    #[arg(long)]
    all: bool,
    /// The range to audit [default: this branch's]
    #[arg(long)]
    range: Option<String>,
    #[command(flatten, next_help_heading = "As for the audit")]
    scope: AuditOptions,
}

pub fn run(args: WaiveArgs) -> Result<()> {
    let mut words = args.words.into_iter();
    let named: Option<Fingerprint> = if args.all { None } else { words.next().map(|word| word.parse()).transpose()? };
    let reason = words.collect::<Vec<_>>().join(" ");
    if reason.trim().is_empty() || reason == "<why>" {
        return Err(refuse("a waiver needs a reason", "end the command with why the finding is acceptable"));
    }
    let repo = Repository::discover()?;
    let root = repo.writable_work_tree()?;
    let report = audit::run(&args.scope.request(args.range.map_or(RangeRequest::Automatic, RangeRequest::Revisions)))?;
    let mode = report.model.policy.waivers;
    if mode == WaiverMode::Off {
        return Err(refuse(format!("{} has waivers = \"off\"", policy::FILE), "fix the finding, or change the policy"));
    }

    if let Some(fingerprint) = named {
        let finding = report.findings.iter().find(|finding| finding.fingerprint == fingerprint);
        let mut parts = report.findings.iter().flat_map(|finding| &finding.parts);
        if finding.is_none() && !parts.any(|part| part.fingerprint == fingerprint) {
            // It may come from CI, from --prove or from another range, and its help must still work.
            console::note(&format!(
                "note: no finding here has the fingerprint {fingerprint}; check it if it was typed"
            ));
        }
        console::say(&format!("Wrote {}.", waivers::store(root, &fingerprint, finding, &reason)?))?;
    } else {
        let open: Vec<_> = report.findings.iter().filter(|finding| finding.is_open()).collect();
        if open.is_empty() {
            return console::say("There is no finding to waive.");
        }
        for finding in &open {
            waivers::store(root, &finding.fingerprint, Some(finding), &reason)?;
        }
        console::say(&format!("Waived {} in {}/.", counted(open.len(), "finding"), waivers::FOLDER))?;
    }
    console::say(&match mode {
        WaiverMode::Reviewed => format!(
            "Commit and push that. Then ask a maintainer to add the label {}, anew if it is already on.",
            waivers::LABEL
        ),
        _ => "Commit that, so that it counts in CI too.".into(),
    })
}
