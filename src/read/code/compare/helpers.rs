//! Counts assertions through the helpers that a range changes.

use rustc_hash::FxHashMap;

use super::matching::FunctionInFile;
use crate::read::code::test_code::HELPER_DEPTH;

/// How many assertions each helper of one side makes, by its file or package and its name.
#[derive(Default)]
pub struct HelperAssertions<'a> {
    in_file: FxHashMap<(&'a str, &'a str), usize>,
    in_package: FxHashMap<(&'a str, &'a str), usize>,
}

impl<'a> HelperAssertions<'a> {
    pub fn new(helpers: &[FunctionInFile<'a>]) -> Self {
        let deepen = |known: Self, _| {
            let mut next = Self::default();
            for &helper @ FunctionInFile { file, function } in helpers {
                // A helper that overrides an assertion of the framework passes the work on to it.
                let passes_on = function.body.calls_super();
                let count = known.assertions(helper).max(passes_on.into());
                for (counts, place) in [(&mut next.in_file, &*file.path), (&mut next.in_package, &*file.package)] {
                    let most = counts.entry((place, &function.name)).or_default();
                    *most = count.max(*most);
                }
            }
            next
        };
        (0..HELPER_DEPTH).fold(Self::default(), deepen)
    }

    pub fn assertions(&self, item: FunctionInFile) -> usize {
        // A helper that calls a namesake wraps it, and does not call itself.
        let count = |name: &str| if name == item.name { None } else { self.count(item, name) };
        let own = item.body.assertions.iter().map(|assertion| assertion.callee.as_deref().and_then(count).unwrap_or(1));
        own.chain(item.body.calls.iter().filter_map(|name| count(name))).fold(0, usize::saturating_add)
    }

    /// How many assertions a helper makes. None if the range changes no such helper.
    pub fn count(&self, FunctionInFile { file, .. }: FunctionInFile, name: &str) -> Option<usize> {
        self.in_file.get(&(&*file.path, name)).or_else(|| self.in_package.get(&(&*file.package, name))).copied()
    }
}
