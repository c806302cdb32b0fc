mod code_unneeded;
pub mod hidden_failures;
mod test_proves_nothing;

use super::Rule;

pub const RULES: &[Rule] = &[test_proves_nothing::RULE, code_unneeded::RULE];
