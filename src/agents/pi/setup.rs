//! How Pi is told to run the guard.

use crate::agents::hook_setup::{HookForm, HookSetup, SCRIPT_START};

pub const SETUP: HookSetup = HookSetup {
    key: "pi",
    path: ".pi/extensions/tdd-audit.js",
    other_paths: &[".pi/extensions/*"],
    form: HookForm::Script(&[SCRIPT_START, include_str!("extension.js")]),
    trust_step: Some(
        "Start Pi again in the repository's root, and trust the project or pass --approve. It is silent if you do not.",
    ),
    project_signs: &[".pi"],
    home_folder: ".pi",
};
