//! The `[prove]` table.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::sync::LazyLock;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, de};

use crate::runners::RUNNERS;
use crate::runners::file::RunnerFile;
use crate::text::globs::Globs;

/// How `--prove` runs the new tests.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ProveOptions {
    /// A shell command that runs the tests, in place of the built-in runners. With `{test}` or
    /// `{path}` in it, it runs once for each new test or for each file.
    pub command: Option<String>,
    /// A path pattern for the JUnit XML reports that `command` writes. They give each test its own verdict.
    pub junit: Option<ReportPattern>,
    /// A shell command that runs first in each scratch folder.
    pub setup: Option<String>,
    /// The time limit of each command, in seconds, compilation included.
    pub timeout: NonZeroU32,
    /// The seconds for the experiments beyond the runs with and without the change. With 0, there are none.
    pub budget: u32,
    pub arguments: RunnerArguments,
    /// Files that the tests need as the head has them, beside tests, their data and `tooling`.
    pub support: Globs,
    /// Lock files and the configuration of tools, which both runs take from the head.
    pub tooling: Globs,
    /// Names of untracked files and folders that both runs borrow from the checkout.
    pub borrow: Vec<String>,
    /// Names of the folders that hold a Python environment.
    pub environments: Vec<String>,
    /// Variables whose entries inside the checkout are pointed at the scratch folder.
    pub search_paths: Vec<String>,
}

/// A pattern for paths inside the repository.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(inline)]
pub struct ReportPattern(pub Globs);

impl TryFrom<String> for ReportPattern {
    type Error = String;

    fn try_from(pattern: String) -> Result<Self, String> {
        let leaves_the_root = pattern.starts_with(['/', '\\']) || pattern.split(['/', '\\']).any(|step| step == "..");
        if pattern.trim().is_empty() || leaves_the_root {
            return Err("prove.junit must be a path from the repository's root, such as \"reports/*.xml\"".into());
        }
        Globs::try_from(vec![pattern]).map(Self).map_err(|error| error.to_string())
    }
}

impl ProveOptions {
    /// Whether each test gets a verdict of its own, and not that of a command which runs many.
    pub fn judges_each_test(&self) -> bool {
        self.junit.is_some() || self.command.as_ref().is_none_or(|command| command.contains("{test}"))
    }
}

/// Further arguments for the runners that `--prove` can start, by the runner's name.
#[derive(Debug, Deserialize)]
pub struct RunnerArguments(BTreeMap<ProvableRunner, Vec<String>>);

impl RunnerArguments {
    pub fn of(&self, runner: &RunnerFile) -> &[String] {
        self.0.get(&ProvableRunner(runner.name)).map_or(&[], Vec::as_slice)
    }
}

impl JsonSchema for RunnerArguments {
    fn schema_name() -> Cow<'static, str> {
        "RunnerArguments".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let list = generator.subschema_for::<Vec<String>>();
        let properties: BTreeMap<_, _> = PROVABLE_RUNNERS.iter().map(|name| (name, &list)).collect();
        json_schema!({
            "description": "Further arguments for the built-in runners.",
            "type": "object",
            "properties": properties,
            "additionalProperties": false,
        })
    }
}

/// The name of a runner whose file names a driver.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct ProvableRunner(&'static str);

static PROVABLE_RUNNERS: LazyLock<Vec<&str>> =
    LazyLock::new(|| RUNNERS.iter().filter(|runner| runner.prove.driver.is_some()).map(|runner| runner.name).collect());

impl<'de> Deserialize<'de> for ProvableRunner {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        match PROVABLE_RUNNERS.iter().find(|known| **known == name) {
            Some(known) => Ok(Self(known)),
            None => Err(de::Error::unknown_field(&name, &PROVABLE_RUNNERS)),
        }
    }
}
