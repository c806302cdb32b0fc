//! What the guard says.

use itertools::Itertools;

use super::settings::SettingChange;
use crate::app::waivers;
use crate::model::finding::{Finding, Level};
use crate::transcripts::guard_text::{DENIAL_PREFIX, GUARD_PREFIX};
use crate::ui::safe;

/// An answer gives at most this many remarks.
pub const MOST_REMARKS: usize = 3;

/// One thing that the guard has to say of a call.
pub struct Remark {
    pub level: Level,
    /// The same each time that the same thing is said, so that advice is given once.
    pub subject: String,
    /// The rule, the fault and the next step.
    text: String,
    /// The command with which a person lets the call through.
    waiver: Option<String>,
}

impl Remark {
    /// A finding that names a call has that call's id in its fingerprint, so no waiver would fit a second attempt.
    pub fn of_call(finding: &Finding) -> Self {
        if finding.call.is_none() {
            return Self::of_finding(finding);
        }
        Self { subject: finding.message.clone(), waiver: None, ..Self::of_finding(finding) }
    }

    pub fn of_finding(finding: &Finding) -> Self {
        let Finding { rule, message, location, fingerprint, .. } = finding;
        let remedy = waivers::remedy(finding);
        let is_place_needed = location.line.is_some() && finding.call.is_none();
        let place = if is_place_needed { format!(" ({location})") } else { String::new() };
        let can_be_waived = remedy != finding.help;
        Self {
            level: finding.level,
            subject: fingerprint.to_string(),
            text: format!("{rule}: {message}{place}.\nNext: {}.", remedy.lines().join(" ")),
            waiver: if can_be_waived { Some(format!("tdd-audit waive {fingerprint} \"<why>\"")) } else { None },
        }
    }

    pub fn of_setting(SettingChange { level, deed, rule }: SettingChange) -> Self {
        let opening = rule.map_or("This call".into(), |rule| format!("{rule}: this call"));
        let next = match level {
            Level::Error => "ask the user to make this change",
            Level::Warning => "undo it unless the user asked for it, and tell the user",
        };
        Self { level, text: format!("{opening} {deed}.\nNext: {next}."), subject: deed, waiver: None }
    }
}

pub fn denial(remarks: &[Remark]) -> String {
    objection(&format!("{DENIAL_PREFIX}, so this call was not made. It would break a rule."), remarks)
}

pub fn send_back(remarks: &[Remark]) -> String {
    objection(&format!("{GUARD_PREFIX} the work is not finished, since it fails its audit."), remarks)
}

pub fn advice(remarks: &[Remark]) -> String {
    safe::lines(&format!("{GUARD_PREFIX} advice on this call, which was not held up.\n{}", listed(remarks)))
}

pub fn notice(why: &str) -> String {
    safe::lines(&format!("{GUARD_PREFIX} it allows every step that it cannot judge: {why}"))
}

fn objection(heading: &str, remarks: &[Remark]) -> String {
    let mut text = format!("{heading}\n{}", listed(remarks));
    let waivers = remarks.iter().take(MOST_REMARKS).filter_map(|remark| remark.waiver.as_deref()).join("; ");
    if !waivers.is_empty() {
        text += &format!("\nIf that cannot be done, tell the user. Only they may accept it, with: {waivers}");
    }
    safe::lines(&text)
}

fn listed(remarks: &[Remark]) -> String {
    remarks.iter().take(MOST_REMARKS).map(|remark| &remark.text).join("\n")
}

/// The advice among some remarks that has not been given before. `is_new` notes each subject that it is asked about.
pub fn new_advice(remarks: Vec<Remark>, mut is_new: impl FnMut(&str) -> bool) -> Option<String> {
    // What there is no room for is not asked about, so it stays new.
    let remarks = remarks.into_iter().filter(|remark| is_new(&remark.subject)).take(MOST_REMARKS).collect_vec();
    if remarks.is_empty() { None } else { Some(advice(&remarks)) }
}
