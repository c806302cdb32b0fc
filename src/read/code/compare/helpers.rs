//! Counts assertions through the helpers that a range changes.

use super::by_helper::ByHelper;
use super::matching::FunctionInFile;
use crate::read::code::test_code::HELPER_DEPTH;

/// How many assertions each helper of one side makes, by its file or package and its name.
#[derive(Default)]
pub struct HelperAssertions<'a>(ByHelper<'a, usize>);

impl<'a> HelperAssertions<'a> {
    pub fn new(helpers: &[FunctionInFile<'a>]) -> Self {
        let mut known = Self::default();
        for _ in 0..HELPER_DEPTH {
            let mut deeper = Self::default();
            for &helper in helpers {
                // A helper that overrides an assertion of the framework passes the work on to it.
                let passes_on = helper.body.calls_super();
                // A helper that calls a namesake wraps it, and does not call itself.
                let made = known.assertions_without(helper, Some(&helper.name));
                deeper.0.insert(helper, made.max(passes_on.into()), usize::max);
            }
            known = deeper;
        }
        known
    }

    pub fn assertions(&self, item: FunctionInFile) -> usize {
        self.assertions_without(item, None)
    }

    /// Counts as if the range did not change the helper of one name.
    fn assertions_without(&self, item: FunctionInFile, helper: Option<&str>) -> usize {
        let count = |name: &str| if Some(name) == helper { None } else { self.count(item, name) };
        let own = item.body.assertions.iter().map(|assertion| assertion.callee.as_deref().and_then(count).unwrap_or(1));
        own.chain(item.body.calls.iter().filter_map(|name| count(name))).fold(0, usize::saturating_add)
    }

    /// How many assertions a helper makes. None if the range changes no such helper.
    pub fn count(&self, caller: FunctionInFile, name: &str) -> Option<usize> {
        self.0.get(caller, name)
    }
}
