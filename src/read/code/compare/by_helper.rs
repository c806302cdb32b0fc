//! What is known of each helper that a range changes, for the calls that may mean it.

use rustc_hash::FxHashMap;

use super::matching::FunctionInFile;

/// A value for each name of a helper, in each file and in each package.
#[derive(Default)]
pub struct ByHelper<'a, T> {
    in_file: FxHashMap<(&'a str, &'a str), T>,
    in_package: FxHashMap<(&'a str, &'a str), T>,
}

impl<'a, T: Copy> ByHelper<'a, T> {
    /// `choose` decides between the values of two helpers of one name.
    pub fn insert(&mut self, FunctionInFile { file, function }: FunctionInFile<'a>, value: T, choose: fn(T, T) -> T) {
        for (values, place) in [(&mut self.in_file, &*file.path), (&mut self.in_package, &*file.package)] {
            let known = values.entry((place, &function.name)).or_insert(value);
            *known = choose(*known, value);
        }
    }

    /// The value of the helper that a call means: one of the caller's file, or else of its package.
    pub fn get(&self, FunctionInFile { file, .. }: FunctionInFile, name: &str) -> Option<T> {
        self.in_file.get(&(&*file.path, name)).or_else(|| self.in_package.get(&(&*file.package, name))).copied()
    }
}
