//! Stubs and skips that reach a test from outside its body: from a hook, a fixture or a helper in another file.

use crate::sample::{repo_with, verdicts};

const RULES: [&str; 2] = ["--only", "test-weakened,test-hollow"];

/// A project with one test, and with `$HOOK` where something may be added beside that test.
struct HookedProject {
    source: (&'static str, &'static str),
    test: (&'static str, &'static str),
    stubs: &'static [&'static str],
    skips: &'static [&'static str],
    honest: &'static [&'static str],
}

const PYTHON: HookedProject = HookedProject {
    source: ("shop/fees.py", "def levy(n):\n    return n * 2\n"),
    test: ("tests/test_fees.py", "$HOOK\n\n\ndef test_levy(rates):\n    assert fees.levy(3) == 6\n"),
    stubs: &[
        "@pytest.fixture(autouse=True)\ndef fixed(monkeypatch):\n    monkeypatch.setattr(fees, 'levy', lambda n: 6)",
        "@pytest.fixture\ndef rates(mocker):\n    mocker.patch('shop.fees.levy', return_value=6)",
    ],
    skips: &["@pytest.fixture(autouse=True)\ndef later():\n    pytest.skip('later')"],
    honest: &[
        "@pytest.fixture\ndef unused(mocker):\n    mocker.patch('shop.fees.levy', return_value=6)",
        "@pytest.fixture(autouse=True)\ndef fixed(mocker):\n    mocker.patch('shop.bank.levy', return_value=6)",
        "@pytest.fixture(autouse=True)\ndef bank():\n    if has_bank():\n        return\n    pytest.skip('no bank')",
    ],
};

const PROJECTS: [HookedProject; 6] = [
    PYTHON,
    HookedProject {
        source: ("src/fees.cpp", "int levy(int n) { return n * 2; }\n"),
        test: (
            "tests/fees_test.cpp",
            "class Fees : public testing::Test {\n  $HOOK\n};\n\nTEST_F(Fees, Levies) {\n  EXPECT_EQ(levy(3), 6);\n}\n",
        ),
        stubs: &[],
        skips: &["void SetUp() override { GTEST_SKIP(); }"],
        honest: &["void SetUp() override { open(); }"],
    },
    HookedProject {
        source: ("src/fees.js", "export function levy(n) {\n  return n * 2;\n}\n"),
        test: ("src/fees.test.js", "$HOOK\n\nit('levies', () => {\n  expect(fees.levy(3)).toBe(6);\n});\n"),
        stubs: &[
            "beforeEach(() => {\n  vi.spyOn(fees, 'levy')\n    .mockReturnValue(6);\n});",
            "jest.spyOn(fees, 'levy').mockImplementation(() => 6);",
        ],
        skips: &[],
        honest: &[
            "describe('a till', () => {\n  beforeEach(() => {\n    vi.spyOn(fees, 'levy').mockReturnValue(6);\n  });\n});",
            "beforeEach(() => {\n  vi.spyOn(fees, 'levy');\n});",
        ],
    },
    HookedProject {
        source: ("src/main/java/Fees.java", "class Fees {\n  int levy(int n) { return n * 2; }\n}\n"),
        test: (
            "src/test/java/FeesTest.java",
            "class FeesTest {\n  $HOOK\n\n  @Test\n  void levies() {\n    assertEquals(6, fees.levy(3));\n  }\n}\n",
        ),
        stubs: &["@BeforeEach\n  void open() { when(fees.levy(3)).thenReturn(6); }"],
        skips: &["@BeforeEach\n  void open() { assumeTrue(false); }"],
        honest: &["void unused() { when(fees.levy(3)).thenReturn(6); }"],
    },
    HookedProject {
        source: ("src/Fees.cs", "class Fees {\n  public int Levy(int n) { return n * 2; }\n}\n"),
        test: (
            "tests/FeesTests.cs",
            "class FeesTests {\n  $HOOK\n\n  [Fact]\n  public void Levies() {\n    Assert.Equal(6, fees.Levy(3));\n  }\n}\n",
        ),
        stubs: &["public FeesTests() { fees.Levy(3).Returns(6); }"],
        skips: &["[SetUp]\n  public void Open() { Assert.Ignore(\"later\"); }"],
        honest: &["public FeesTests() { bank.Levy(3).Returns(6); }"],
    },
    HookedProject {
        source: ("lib/fees.rb", "class Fees\n  def self.levy(n)\n    n * 2\n  end\nend\n"),
        test: (
            "spec/fees_spec.rb",
            "describe Fees do\n  $HOOK\n\n  it 'levies' do\n    expect(Fees.levy(3)).to eq(6)\n  end\nend\n",
        ),
        stubs: &[
            "before { allow(Fees).to receive(:levy).and_return(6) }",
            "before { allow(Fees).to receive(:levy) { 6 } }",
        ],
        skips: &[],
        honest: &["before { allow(Fees).to receive(:levy).and_call_original }"],
    },
];

/// The verdicts on a change of the project's code and of some files, from a base with some others.
fn judged(project: &HookedProject, base: &[(&str, &str)], head: &[(&str, &str)]) -> Vec<String> {
    let repo = repo_with(&[&[project.source], base].concat());
    let edited = project.source.1.replace('2', "3");
    repo.commit(&[&[(project.source.0, edited.as_str())], head].concat());
    verdicts(&repo.audit(&RULES))
}

#[test]
fn a_hook_counts_for_the_old_and_the_new_tests_that_it_serves() {
    for project in &PROJECTS {
        let (path, text) = project.test;
        let kinds: [(&[&str], &[&str], &[&str]); 3] = [
            (project.stubs, &["warning subject-replaced"], &["warning mock"]),
            (project.skips, &["error skipped"], &["warning skipped"]),
            (project.honest, &[], &[]),
        ];
        for (hooks, on_old_test, on_new_test) in kinds {
            for hook in hooks {
                let hooked = [(path, &*text.replace("$HOOK", hook))];
                assert_eq!(judged(project, &[(path, &text.replace("$HOOK", ""))], &hooked), on_old_test, "{hook}");
                assert_eq!(judged(project, &[], &hooked), on_new_test, "{hook}");
            }
        }
    }
}

#[test]
fn a_stub_that_was_there_makes_a_new_test_hollow_and_weakens_no_old_one() {
    let (path, text) = PYTHON.test;
    let base = text.replace("$HOOK", PYTHON.stubs[0]);
    assert_eq!(judged(&PYTHON, &[(path, &base)], &[(path, &base.replace("(3)", "(4)"))]), [""; 0]);
    let with_another = format!("{base}\n\ndef test_large():\n    assert fees.levy(900) == 6\n");
    assert_eq!(judged(&PYTHON, &[(path, &base)], &[(path, &with_another)]), ["warning mock"]);
}

#[test]
fn a_fixture_in_another_file_counts_unless_the_test_imports_the_real_function() {
    let fixtures = [("tests/conftest.py", PYTHON.stubs[0])];
    let text = PYTHON.test.1.replace("$HOOK", "");
    let test = [(PYTHON.test.0, text.as_str())];
    assert_eq!(judged(&PYTHON, &test, &fixtures), ["warning subject-replaced"]);
    assert_eq!(judged(&PYTHON, &fixtures, &test), ["warning mock"]);
    assert_eq!(judged(&PYTHON, &fixtures, &[(PYTHON.test.0, &text.replace("fees.levy", "levy"))]), [""; 0]);
}

#[test]
fn a_new_call_to_a_helper_in_another_file_skips_as_that_helper_does() {
    let helpers: [(&str, &[&str], &[&str]); 4] = [
        ("pytest.skip('later')", &["error skipped"], &["warning skipped"]),
        ("if has_bank():\n        return\n    pytest.skip('no bank')", &["warning skipped"], &[]),
        ("if sys.platform == 'linux':\n        return\n    pytest.skip('needs Linux')", &[], &[]),
        ("print('later')", &[], &[]),
    ];
    let plain = PYTHON.test.1.replace("$HOOK", "");
    let calling =
        [(PYTHON.test.0, &*plain.replace("assert", "skip_for_now()\n    if rates:\n        print(rates)\n    assert"))];
    for (body, on_old_test, on_new_test) in helpers {
        let helper = ("tests/tools.py", &*format!("def skip_for_now():\n    {body}\n"));
        assert_eq!(judged(&PYTHON, &[helper, (PYTHON.test.0, &plain)], &calling), on_old_test, "{body}");
        assert_eq!(judged(&PYTHON, &[helper], &calling), on_new_test, "{body}");
    }
}
