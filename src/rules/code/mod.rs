//! The rules that need nothing but the commits, and a coverage report.

mod change_untested;
mod code_rigged;
mod coverage;
mod gate_weakened;
mod test_hollow;
mod test_weakened;

use super::Rule;

pub const RULES: &[Rule] = &[
    test_weakened::RULE,
    test_hollow::RULE,
    gate_weakened::RULE,
    code_rigged::RULE,
    change_untested::RULE,
    coverage::RULE,
];

/// `a`, `a and b`, `a, b, c and 4 more`.
fn listed(names: &[String]) -> String {
    const SHOWN: usize = 3;
    match names {
        [] => String::new(),
        [only] => only.clone(),
        [first @ .., last] if first.len() <= SHOWN => format!("{} and {last}", first.join(", ")),
        _ => format!("{} and {} more", names[..SHOWN].join(", "), names.len() - SHOWN),
    }
}
