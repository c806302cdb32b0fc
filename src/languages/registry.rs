//! The languages that are parsed: for each, its data file and its grammar.

use super::data_file::{DataFile, data_file};

pub struct Registration {
    pub name: &'static str,
    pub data: DataFile,
    pub parser: fn() -> tree_sitter::Language,
}

macro_rules! language {
    ($name:literal, $grammar:path) => {
        Registration { name: $name, data: data_file!($name), parser: || $grammar.into() }
    };
}

pub const REGISTRY: &[Registration] = &[
    language!("c", tree_sitter_c::LANGUAGE),
    language!("cpp", tree_sitter_cpp::LANGUAGE),
    language!("csharp", tree_sitter_c_sharp::LANGUAGE),
    language!("dart", tree_sitter_dart::LANGUAGE),
    language!("elixir", tree_sitter_elixir::LANGUAGE),
    language!("go", tree_sitter_go::LANGUAGE),
    language!("java", tree_sitter_java::LANGUAGE),
    language!("javascript", tree_sitter_javascript::LANGUAGE),
    language!("kotlin", tree_sitter_kotlin_ng::LANGUAGE),
    language!("php", tree_sitter_php::LANGUAGE_PHP),
    language!("python", tree_sitter_python::LANGUAGE),
    language!("ruby", tree_sitter_ruby::LANGUAGE),
    language!("rust", tree_sitter_rust::LANGUAGE),
    language!("scala", tree_sitter_scala::LANGUAGE),
    language!("swift", tree_sitter_swift::LANGUAGE),
    language!("tsx", tree_sitter_typescript::LANGUAGE_TSX),
    language!("typescript", tree_sitter_typescript::LANGUAGE_TYPESCRIPT),
];
