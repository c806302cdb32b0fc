//! A language's data file, in the parts that `build/languages.rs` makes of it.

use serde::de::DeserializeOwned;

use super::{FileNames, LanguagePatterns};

/// Each part is JSON.
pub struct DataFile {
    /// The keys above the file's first table.
    pub names: &'static str,
    pub own_tables: &'static str,
    /// The file's tables, joined with those of the files that it extends, and of `common.toml`.
    pub tables: &'static str,
}

/// The [`DataFile`] of `NAME.toml`.
macro_rules! data_file {
    ($name:literal) => {
        $crate::languages::data_file::DataFile {
            names: include_str!(concat!(env!("OUT_DIR"), "/", $name, ".names.json")),
            own_tables: include_str!(concat!(env!("OUT_DIR"), "/", $name, ".own.json")),
            tables: include_str!(concat!(env!("OUT_DIR"), "/", $name, ".tables.json")),
        }
    };
}
pub(super) use data_file;

impl DataFile {
    pub fn file_names(&self) -> FileNames {
        parse(self.names)
    }

    pub fn own_patterns(&self) -> LanguagePatterns {
        parse(self.own_tables)
    }

    pub fn patterns(&self) -> LanguagePatterns {
        parse(self.tables)
    }
}

#[allow(clippy::expect_used)]
fn parse<T: DeserializeOwned>(part: &str) -> T {
    serde_json::from_str(part).expect("a built-in language file is valid")
}
