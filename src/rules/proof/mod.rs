mod test_proves_nothing;

use super::Rule;

pub const RULES: &[Rule] = &[test_proves_nothing::RULE];
