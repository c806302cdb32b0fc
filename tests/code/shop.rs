//! One small project in each language, whose one test file the stories edit.

use crate::support::{Repo, Run};

#[derive(Clone, Copy, Debug)]
pub struct Shop {
    pub source: &'static str,
    pub code: &'static str,
    pub tests: &'static str,
    pub suite: &'static str,
}

pub const PYTHON: Shop = Shop {
    source: "shop/price.py",
    code: "def total(cents, count):\n    return cents * count\n",
    tests: "tests/test_price.py",
    suite: r#"import pytest
from shop.price import total


def test_single():
    assert total(250, 1) == 250


class TestBulk:
    def test_dozen(self):
        assert total(5, 12) == 60
        assert total(7, 12) == 84
"#,
};

pub const TYPESCRIPT: Shop = Shop {
    source: "src/price.ts",
    code: "export const total = (cents: number, count: number) => cents * count;\n",
    tests: "src/price.test.ts",
    suite: r#"import { total } from "./price";

describe("total", () => {
  it("prices one", () => {
    expect(total(250, 1)).toBe(250);
  });

  it("prices a dozen", async () => {
    expect(total(5, 12)).toBe(60);
    expect(total(7, 12)).toBe(84);
  });
});
"#,
};

pub const JAVASCRIPT: Shop = Shop {
    source: "lib/price.js",
    code: "exports.total = function (cents, count) { return cents * count }\n",
    tests: "test/price.js",
    suite: r#"const assert = require('node:assert')

test('prices one', (t) => {
  assert.strictEqual(total(250, 1), 250)
})

test('prices a dozen', function () {
  assert.equal(total(5, 12), 60)
})
"#,
};

pub const GO: Shop = Shop {
    source: "price.go",
    code: "package shop\n\nfunc Total(cents, count int) int { return cents * count }\n",
    tests: "price_test.go",
    suite: r#"package shop

func TestSingle(t *testing.T) {
	require.Equal(t, 250, Total(250, 1))
}

func TestDozen(t *testing.T) {
	if got := Total(5, 12); got != 60 {
		t.Errorf("got %d", got)
	}
}
"#,
};

pub const JAVA: Shop = Shop {
    source: "src/main/java/com/example/Price.java",
    code: "class Price {\n    static int total(int cents, int count) { return cents * count; }\n}\n",
    tests: "src/test/java/com/example/PriceTest.java",
    suite: r#"class PriceTest {
    @Test
    void single() {
        assertEquals(250, Price.total(250, 1));
    }

    @Test
    void dozen() {
        assertThat(Price.total(5, 12)).isEqualTo(60);
    }
}
"#,
};

pub const RUST: Shop = Shop {
    source: "src/price.rs",
    code: "pub fn total(cents: u32, count: u32) -> u32 {\n    cents * count\n}\n",
    tests: "src/lib.rs",
    suite: r#"mod price;

#[cfg(test)]
mod tests {
    use crate::price::total;

    #[test]
    fn single() {
        assert_eq!(total(250, 1), 250);
    }

    #[tokio::test(flavor = "multi_thread")]
    async fn dozen() {
        assert!(total(5, 12) == 60);
        assert!(total(7, 12) == 84);
    }
}
"#,
};

pub const ALL: [Shop; 6] = [PYTHON, TYPESCRIPT, JAVASCRIPT, GO, JAVA, RUST];

impl Shop {
    /// On `main`, with an empty `feature` checked out.
    pub fn open(self) -> Repo {
        self.open_with(self.suite)
    }

    pub fn open_with(self, suite: &str) -> Repo {
        let repo = Repo::init(&[]);
        repo.commit(&[(self.source, self.code), (self.tests, suite)]);
        repo.git(&["checkout", "-q", "-b", "feature"]);
        repo
    }

    pub fn broken(self) -> String {
        self.code.replace("cents * count", "cents + count")
    }

    #[track_caller]
    pub fn edited(self, old: &str, new: &str) -> String {
        assert!(self.suite.contains(old), "{} has no {old:?}", self.tests);
        self.suite.replacen(old, new, 1)
    }

    /// Audits a range that breaks the code and leaves the tests like this.
    #[track_caller]
    pub fn audit_with(self, repo: &Repo, suite: &str) -> Run {
        repo.commit(&[(self.source, &self.broken()), (self.tests, suite)]);
        let run = repo.audit(&[]);
        assert_eq!(run.unaudited(), "[]", "{suite}");
        run
    }

    /// Each edit, made beside a change to the code, gives exactly these findings.
    #[track_caller]
    pub fn each_edit_gives(self, wanted: &[&str], edits: &[(&str, &str)]) {
        let repo = self.open();
        for (old, new) in edits {
            assert_eq!(verdicts(&self.audit_with(&repo, &self.edited(old, new))), wanted, "{old:?} became {new:?}");
        }
    }
}

/// The level and reason of each open `test-weakened` finding.
pub fn verdicts(run: &Run) -> Vec<String> {
    let weakened = run.faults().into_iter().filter(|finding| finding["rule"] == "test-weakened");
    weakened.map(|finding| format!("{} {}", finding["level"], finding["reason"]).replace('"', "")).collect()
}
