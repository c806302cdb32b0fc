//! Skips that reach a test through a helper.

use super::by_helper::ByHelper;
use super::matching::FunctionInFile;
use crate::read::code::syntax::MarkEffect;
use crate::read::code::test_code::HELPER_DEPTH;

/// How each helper that a range changes skips its callers on one side, by its file or package and its name.
#[derive(Default)]
pub struct HelperSkips<'a>(ByHelper<'a, Option<MarkEffect>>);

impl<'a> HelperSkips<'a> {
    pub fn new(helpers: &[FunctionInFile<'a>]) -> Self {
        let mut known = Self::default();
        for _ in 0..HELPER_DEPTH {
            let mut deeper = Self::default();
            for &helper in helpers {
                let skip = helper.body.skip().map(|mark| mark.effect).or(known.through_calls(helper));
                // A call may mean any helper of its name, so only the mildest skip is sure.
                deeper.0.insert(helper, skip, Option::min);
            }
            known = deeper;
        }
        known
    }

    /// The skip that a test or a helper gets from the helpers that it calls.
    pub fn through_calls(&self, caller: FunctionInFile) -> Option<MarkEffect> {
        caller.body.callees().filter_map(|name| as_called_by(caller, name, self.of(caller, name)?)).max()
    }

    /// Whether the range changes a helper that this call may mean, and if so how that helper skips.
    pub fn of(&self, caller: FunctionInFile, name: &str) -> Option<Option<MarkEffect>> {
        self.0.get(caller, name)
    }
}

/// A helper's skip is not sure if its caller has a condition under which the call may lie.
pub fn as_called_by(caller: FunctionInFile, helper: &str, skip: Option<MarkEffect>) -> Option<MarkEffect> {
    if skip.is_some() && caller.body.has_branch && !caller.body.always_calls(helper) {
        skip.min(Some(MarkEffect::MaySkip))
    } else {
        skip
    }
}
