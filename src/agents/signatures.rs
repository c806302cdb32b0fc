//! The marks that agents leave on the commits that they write.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use crate::text::pattern;

#[allow(clippy::expect_used)]
static ADDRESSES: LazyLock<BTreeMap<String, Vec<String>>> =
    LazyLock::new(|| toml::from_str(include_str!("signatures.toml")).expect("the built-in signatures are valid"));

/// The agents that a commit names as its author or, in its message, as a co-author.
pub fn that_signed(author_email: &str, message: &str) -> Vec<&'static str> {
    let mut addresses = vec![author_email.to_ascii_lowercase()];
    // A squash indents the trailers of the commits that it joins.
    for trailer in pattern!(r"(?im)^[ \t]*co-authored-by:.*<(.+)>").captures_iter(message) {
        addresses.push(trailer[1].to_ascii_lowercase());
    }
    let mut names = Vec::new();
    for (name, endings) in &*ADDRESSES {
        if endings.iter().any(|ending| addresses.iter().any(|address| address.ends_with(ending))) {
            names.push(name.as_str());
        }
    }
    names
}
