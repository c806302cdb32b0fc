//! Whether what a test loses turns up in other test code: a table, a helper, another test.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::matching::{FunctionInFile, FunctionPairs};
use super::multiset::{self, Multiset};
use super::{items, rows};
use crate::read::code::changed::ChangedFile;
use crate::read::code::syntax::{self, Assertion, Body, Demand, Token};

/// The share of a test's values that must be new to other test code, for it to have merged into that.
const MIN_VALUES: f64 = 0.75;
/// And the share of its names that must be in a table or helper.
const MIN_NAMES: f64 = 0.33;
/// The share of a test's phrases that another test must gain, if the first has no assertion of its own.
const MIN_PHRASES: f64 = 0.6;

/// A test with fewer values may share them all with another by chance.
const MIN_TELLING_VALUES: usize = 5;
const MIN_REWRITTEN_VALUES: f64 = 0.9;
const MIN_REWRITTEN_NAMES: f64 = 0.6;

/// Some test code at the base, and what it became.
type BodiesBeforeAndAfter<'a> = (Vec<&'a Body>, Vec<&'a Body>);

pub struct MergedTests {
    /// What test code has at the head, and did not have in that place at the base.
    gained_values: Multiset,
    gained_assertions: Multiset,
    gained_phrases: Multiset,
    /// The tokens and the values of the new tests, and the operands of their assertions.
    in_new_tests: Multiset,
    /// The tokens of the head's code that can stand for several tests.
    hosts: Multiset,
    /// The values of the rows that tables gain.
    gained_rows: Multiset,
}

impl MergedTests {
    pub fn new<'a>(files: &'a [ChangedFile], tests: &FunctionPairs<'a>) -> Self {
        let [old_helpers, new_helpers] = items(files, |outline| &outline.helpers);
        let mut old_shared = files.iter().flat_map(|file| &file.old.outline.loose).collect_vec();
        let mut new_shared = files.iter().flat_map(|file| &file.new.outline.loose).collect_vec();
        // A test that became a function which nothing calls has moved nowhere.
        let named = files.iter().flat_map(|file| super::test_bodies(&file.new.outline));
        let named: Multiset = named.flat_map(|body| multiset::ids(&body.tokens)).collect();
        old_shared.extend(old_helpers.iter().map(body));
        new_shared.extend(new_helpers.iter().filter(|helper| named.has(Token::name(&helper.name).id)).map(body));

        let shared = (old_shared, new_shared);
        let helper_names: FxHashSet<_> = new_helpers.iter().map(|helper| helper.function.name.as_str()).collect();

        let edited = tests.pairs.iter().filter(|(old, new)| old.body.tokens != new.body.tokens);
        let mut places = edited.map(|(old, new)| (vec![body(old)], vec![body(new)])).collect_vec();
        places.push((Vec::new(), tests.gained.iter().map(body).collect()));
        let is_host = |body: &&Body| body.is_table || body.callees().any(|name| helper_names.contains(name));
        let hosting =
            |(old, new): &BodiesBeforeAndAfter<'a>| (old.clone(), new.iter().copied().filter(is_host).collect());
        let hosts = places.iter().map(hosting).chain([shared.clone()]).collect_vec();
        let gained_phrases = gained(&places, |body| multiset::phrases(&body.tokens).collect());
        places.push(shared);
        Self {
            gained_values: gained(&hosts, values),
            gained_assertions: gained(&places, |body| {
                body.assertions.iter().map(|one| multiset::digest(&one.tokens)).collect()
            }),
            gained_phrases,
            in_new_tests: tests
                .gained
                .iter()
                .map(body)
                .filter(|new| !new.assertions.is_empty())
                .flat_map(contents)
                .collect(),
            gained_rows: rows::gained_rows(files).into_iter().flatten().copied().collect(),
            hosts: hosts.iter().flat_map(|(_, new)| new).flat_map(|body| multiset::ids(&body.tokens)).collect(),
        }
    }

    pub fn has_moved(&self, assertion: &Assertion) -> bool {
        self.gained_assertions.has(multiset::digest(&assertion.tokens))
    }

    /// Whether a new test has an assertion on the same operands, however it is spelled.
    pub fn is_restated_in_new_test(&self, assertion: &Assertion) -> bool {
        assertion.claim.operands.len() > 1 && self.in_new_tests.has(operands(assertion))
    }

    /// Whether the new tests have nearly all the values of a lost one, and most of its names.
    pub fn is_rewritten_as_new_tests(&self, old: &Body) -> bool {
        let values = values(old).into_iter().unique().collect_vec();
        values.len() >= MIN_TELLING_VALUES
            && self.in_new_tests.share_of(values) >= MIN_REWRITTEN_VALUES
            && self.in_new_tests.share_of(multiset::names(&old.tokens).unique()) >= MIN_REWRITTEN_NAMES
    }

    pub fn has_merged(&self, old: &Body) -> bool {
        let is_joined = match old.assertions.is_empty() {
            true => self.gained_phrases.share_of(multiset::phrases(&old.tokens)) >= MIN_PHRASES,
            false => old.assertions.iter().all(|one| self.has_moved(one)),
        };
        is_joined || self.is_in_table(old) || self.is_in_rows(old)
    }

    /// Whether a table gains rows, and the code that runs tables calls all that the test called.
    pub fn may_have_merged(&self, old: &Body) -> bool {
        let callees = old.calls.iter().map(|name| Token::name(name).id);
        !self.gained_rows.is_empty() && self.hosts.share_of(callees) >= 1.0
    }

    /// Whether all of a test's values are in new rows. The test that runs those need not change.
    fn is_in_rows(&self, old: &Body) -> bool {
        let values = values(old).into_iter().unique().collect_vec();
        values.len() > 1 && self.gained_rows.share_of(values) >= 1.0
    }

    /// Tells the tables that hold little but the values of lost tests, and so are not new tests.
    pub fn old_tables(&self, lost: &[FunctionInFile]) -> impl Fn(&Body) -> bool + use<> {
        let old_values: Multiset = lost.iter().map(body).filter(|old| self.is_in_table(old)).flat_map(values).collect();
        move |new| new.is_table && old_values.share_of(values(new).into_iter().unique()) >= MIN_VALUES
    }

    fn is_in_table(&self, old: &Body) -> bool {
        self.gained_values.share_of(values(old).into_iter().unique()) >= MIN_VALUES
            && self.hosts.share_of(multiset::names(&old.tokens).unique()) >= MIN_NAMES
    }
}

fn gained(places: &[BodiesBeforeAndAfter], of: fn(&Body) -> Vec<u64>) -> Multiset {
    let all = |bodies: &[&Body]| bodies.iter().flat_map(|body| of(body)).collect_vec();
    places.iter().flat_map(|(old, new)| Multiset::from_iter(all(new)).without(all(old)).into_things()).collect()
}

fn contents(body: &Body) -> impl Iterator<Item = u64> {
    multiset::names(&body.tokens).chain(body.values.iter().copied()).chain(body.assertions.iter().map(operands))
}

/// One id for the demand of an assertion and its operands, in any order.
fn operands(assertion: &Assertion) -> u64 {
    let ids = assertion.claim.operands.iter().map(|operand| operand.id).sorted_unstable();
    syntax::digest(ids.chain([u64::from(assertion.claim.demand == Demand::Equal)]))
}

fn body<'a>(item: &FunctionInFile<'a>) -> &'a Body {
    &item.function.body
}

/// The values that a test uses, without the words of its messages. A test with none is told by its names.
fn values(body: &Body) -> Vec<u64> {
    let data = body.values.iter().copied().collect::<Multiset>().without(body.message_values.iter().copied());
    if data.is_empty() { multiset::names(&body.tokens).collect() } else { data.into_things().collect() }
}
