//! Whether a range changes a file that a test reads, wherever that file lies.

use aho_corasick::AhoCorasick;
use itertools::Itertools;
use rayon::prelude::*;

use super::matching::FunctionInFile;
use crate::languages::Language;
use crate::model::error::Result;
use crate::read::code::test_code::TestCodeIndex;

/// Whether a test names one of the data files that change in the package of these new functions.
pub fn is_changed_beside(package: &str, functions: &[FunctionInFile], test_code: &TestCodeIndex) -> Result<bool> {
    let names = test_code.changed_data(package);
    if names.is_empty() {
        return Ok(false);
    }
    let finder = AhoCorasick::new(&names)?;
    for language in functions.iter().filter_map(|new| new.file.language).map(Language::family).unique() {
        if test_code.test_files(language)?.texts().any(|text| finder.is_match(text)) {
            return Ok(true);
        }
        let inline_tests = test_code.inline_tests(language, package, |text| finder.is_match(text))?;
        if inline_tests.iter().any(|test| finder.is_match(test)) {
            return Ok(true);
        }
    }
    Ok(false)
}
