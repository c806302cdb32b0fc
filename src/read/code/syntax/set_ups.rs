//! The hooks and fixtures that run before tests, and the stubs that they leave in place.

use std::ops::RangeInclusive;

use super::calls::Attribute;
use super::checks::MockStub;
use super::tree::Node;

/// When a function of the test code runs without being called.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SetUpUse {
    BeforeEachTest,
    /// Before the tests that name it.
    OnRequest,
}

/// A stub that is made outside the tests that it serves.
#[derive(Clone, Debug)]
pub struct SharedStub {
    pub stub: MockStub,
    /// The lines of the class, suite or file whose tests it may serve.
    pub lines: RangeInclusive<usize>,
    /// The function that makes it, if that has a name.
    pub maker: Option<String>,
    pub is_on_request: bool,
}

impl SetUpUse {
    /// `class` is the name of the scope around the function. Its constructor sets up each test.
    pub fn of(function: Node, name: &str, attributes: &[Attribute], class: Option<&str>) -> Option<Self> {
        let tests = function.grammar().tests;
        if let Some(fixture) = attributes.iter().find(|attribute| tests.fixtures.is_match(attribute.name)) {
            let arguments = fixture.arguments.replace(' ', "");
            let is_automatic = tests.automatic_fixture.as_ref().is_some_and(|text| arguments.contains(text));
            return Some(if is_automatic { Self::BeforeEachTest } else { Self::OnRequest });
        }
        let mut names = attributes.iter().map(|attribute| attribute.name).chain([name]);
        let is_hook = class == Some(name) || names.any(|name| tests.set_ups.is_match(name));
        if is_hook { Some(Self::BeforeEachTest) } else { None }
    }
}

impl SharedStub {
    /// A stub for all the tests in a scope.
    pub fn within(scope: Node, stub: &MockStub) -> Self {
        Self { stub: stub.clone(), lines: scope.line()..=scope.last_line(), maker: None, is_on_request: false }
    }
}
