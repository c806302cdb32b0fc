//! Counting the test cases in a piece of a test file.

use itertools::Itertools;

use crate::text::pattern;

pub fn count_cases(text: &str) -> i32 {
    let case = pattern!(concat!(
        r"(?x-u) ^(?:",
        // Rust, Java and Kotlin, C# and PHP mark a case.
        r"  \#\[ (?:\w+::)* (?:test|rstest|test_case|wasm_bindgen_test|quickcheck|Test) \b",
        r"| @ (?:\w+\.)* (?:Test|ParameterizedTest|RepeatedTest) \b",
        r"| \[ (?:Fact|Theory|Test|TestCase|TestMethod|DataTestMethod) \b",
        // Python, Ruby, Go, Swift, PHP and Solidity name it.
        r"| (?:async\s+)? def\s+test",
        r"| func\s+ (?:\([\w\s*]*\)\s*)? (?:Test|Fuzz) \w* \s*\( (?:\)|\w+\s+\*testing\.[TF])",
        r"| func\s+test\w*\(\)\s*(?:async|throws|\{)",
        r"| (?:public\s+)? function\s+test[A-Z_]\w*\s*\(\)",
        // JavaScript, RSpec, Elixir, Dart, Go's subtests and C++ declare it with a call.
        r"| (?:await\s+)? (?:Deno\.|t\.)? (?:it|test|specify|scenario|testWidgets|It)",
        r#"    (?:\.(?:only|concurrent|serial|each|for|failing|fails|skipIf|runIf|effect))* (?:\s*[(`]|\s+["'{])"#,
        r#"| t\.Run\(" | TEST(?:_F|_P|_CASE)?\("#,
        r")"
    ));
    let is_fixture =
        |above: &str| above.starts_with('@') && above.contains("fixture") && !above.contains("usefixtures");
    let lines = std::iter::once("").chain(super::code_lines(text).map(str::trim_start));
    let count = lines.tuple_windows().filter(|(above, line)| case.is_match(line) && !is_fixture(above)).count();
    i32::try_from(count).unwrap_or(i32::MAX)
}
