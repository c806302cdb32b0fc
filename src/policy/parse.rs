//! From TOML to a policy, with messages that name the line and the nearest valid name.

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use serde::Deserialize;
use toml::de::{DeTable, DeValue, Deserializer};

use super::extend::{self, MisusedTwin};
use super::{Policy, built_in, facts};
use crate::model::error::{Error, Result, refuse};
use crate::text;

/// How alike, from 0 to 1, a misspelt name is to the one that was meant.
const MIN_LIKENESS: f64 = 0.7;

impl Policy {
    pub fn defaults() -> Result<Self> {
        Self::parse("the built-in policy", "")
    }

    pub fn schema() -> Result<String> {
        // Every key has a built-in value.
        let all_optional = RecursiveTransform(|schema: &mut schemars::Schema| drop(schema.remove("required")));
        let generator = SchemaSettings::draft07().with_transform(all_optional).into_generator();
        let mut schema = generator.into_root_schema_for::<Self>().to_value();
        extend::add_to_schema(&mut schema, "", &built_in::table()?);
        schema["definitions"]["PathOverride"]["required"] = serde_json::json!(["paths", "rules"]);
        Ok(serde_json::to_string_pretty(&schemars::Schema::try_from(schema)?)? + "\n")
    }

    /// Parses a policy, and fills in the defaults. Error messages call the file `name`.
    pub fn parse(name: &str, text: &str) -> Result<Self> {
        let mut table = DeTable::parse(text).map_err(|error| explain(name, text, &error))?;
        let facts_digest = facts::digest(table.get_ref());
        let replaced_paths = super::paths::ReplacedKeys::of(table.get_ref());
        let mut policy = if table.get_ref().is_empty() {
            built_in::policy()?
        } else {
            if let Err(twin) = fill(table.get_mut(), built_in::table()?) {
                return Err(refuse(format!("{name}:{}: {}", text::line_at(text, twin.offset), twin.cause), twin.help));
            }
            Self::deserialize(Deserializer::from(table)).map_err(|error| explain(name, text, &error))?
        };
        if policy.prove.junit.is_some() && policy.prove.command.is_none() {
            return Err(refuse(
                format!("{name}: prove.junit names the reports of no command"),
                "set prove.command too",
            ));
        }
        policy.paths.add_languages(&replaced_paths);
        Ok(Self { facts_digest, ..policy })
    }
}

/// Adds each default that the table lacks, at any depth, and joins each list with its `extend_` twin.
fn fill<'a>(table: &mut DeTable<'a>, defaults: DeTable<'a>) -> Result<(), MisusedTwin> {
    for (key, default) in defaults {
        let name = key.get_ref().clone();
        let is_list = default.get_ref().is_array();
        match table.get_mut(&key).map(toml::Spanned::get_mut) {
            None => {
                table.insert(key, default);
            }
            Some(DeValue::Table(table)) => {
                if let DeValue::Table(defaults) = default.into_inner() {
                    fill(table, defaults)?;
                }
            }
            Some(_) => {}
        }
        extend::apply(table, &name, is_list)?;
    }
    Ok(())
}

/// Words a TOML error with its line and, for an unknown name, the nearest valid one.
pub fn explain(name: &str, source: &str, error: &toml::de::Error) -> Error {
    let line = error.span().map_or(1, |span| text::line_at(source, span.start));
    let message = error.message().trim();
    // serde words it: unknown field `x`, expected one of `a`, `b`
    let mut quoted = message.split('`').skip(1).step_by(2);
    let wrong = match quoted.next() {
        Some(wrong) if message.starts_with("unknown") => wrong,
        _ => return refuse(format!("{name}:{line}: {message}"), how_to_correct(source, line)),
    };
    // No type has a field for a twin, so a misspelt one is compared by the name of its list.
    let (prefix, meant) = match wrong.strip_prefix(extend::PREFIX).or(wrong.strip_prefix("extend-")) {
        Some(list) => (extend::PREFIX, list.to_lowercase()),
        None => ("", wrong.to_lowercase()),
    };
    let valid: Vec<_> = quoted.map(|name| (strsim::jaro_winkler(&meant, name), name)).collect();
    let fix = match valid.iter().max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((_, list)) if wrong == format!("{}{list}", extend::PREFIX) => {
            format!("this list has no built-in entries to extend, so write `{list}`")
        }
        Some((likeness, nearest)) if *likeness > MIN_LIKENESS => format!("did you mean `{prefix}{nearest}`?"),
        _ => format!(
            "use {}",
            text::listed(valid.iter().map(|(_, name)| format!("`{name}`")), "or").unwrap_or("none here".into())
        ),
    };
    refuse(format!("{name}:{line}: unknown name `{wrong}`"), fix)
}

fn how_to_correct(source: &str, line: usize) -> &'static str {
    match source.lines().nth(line - 1).map(str::trim) {
        Some(heading) if heading.starts_with("[override]") => "write [[override]], since there may be several",
        _ => "correct that line",
    }
}
