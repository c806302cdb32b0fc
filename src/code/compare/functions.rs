//! The production code that a range gains and loses.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::bag::{self, Bag};
use super::items;
use super::matching::{Item, Matching};
use crate::code::changed::ChangedFile;
use crate::code::late;
use crate::code::library::Library;
use crate::code::syntax::Token;
use crate::error::Result;
use crate::policy::paths::Role;

/// The share of a function's phrases that other code must have lost, for it to be drawn out of that code.
const MIN_EXTRACTED: f64 = 0.5;

/// Less those that were only drawn out of other code.
pub fn follow(files: &[ChangedFile]) -> Matching<'_> {
    let [old, new] = items(files, |outline| &outline.functions);
    let mut matching = Matching::new(old, new);
    if !matching.gained.is_empty() {
        let before = files.iter().flat_map(|file| bag::phrases(&file.old.outline.production));
        let gained = matching.gained.iter().flat_map(|new| bag::phrases(&new.function.body.tokens));
        let after = files.iter().flat_map(|file| bag::phrases(&file.new.outline.production));
        let vacated = before.chain(gained).collect::<Bag>().without(after);
        let was_there: Bag = files.iter().flat_map(|file| bag::phrases(&file.old.outline.production)).collect();
        let is_drawn_out = |new: &Item| {
            let phrases = bag::phrases(&new.body.tokens).collect_vec();
            let moved = phrases.iter().filter(|&&phrase| vacated.has(phrase) && was_there.has(phrase)).count();
            moved > 0 && moved as f64 >= MIN_EXTRACTED * phrases.len() as f64
        };
        matching.gained.retain(|new| !is_drawn_out(new));
    }
    matching
}

/// Of one package's new functions, those that no test mentions, nor reaches through another of them.
pub fn unmentioned<'a>(functions: &[Item<'a>], library: &Library) -> Result<Vec<Item<'a>>> {
    let mut reached = Vec::new();
    for (language, first) in
        functions.iter().filter_map(|new| Some((new.file.language?.family(), new))).unique_by(|(l, _)| *l)
    {
        let names = functions.iter().map(|new| new.function.name.as_str()).collect();
        reached.extend(
            library.mentioned(&names, language, &first.file.package)?.into_iter().map(|name| Token::name(name).id),
        );
    }
    let mut waiting: FxHashMap<u64, Vec<Item>> = FxHashMap::default();
    functions.iter().for_each(|&new| waiting.entry(Token::name(&new.name).id).or_default().push(new));
    while let Some(name) = reached.pop() {
        reached.extend(waiting.remove(&name).iter().flatten().flat_map(|new| bag::ids(&new.body.tokens)));
    }
    Ok(functions.iter().copied().filter(|new| waiting.contains_key(&Token::name(&new.name).id)).collect())
}

/// The production code that is there no longer.
pub struct Gone {
    /// Those that it defined.
    names: FxHashSet<u64>,
    /// The subjects of its deleted files.
    files: FxHashSet<(String, String)>,
}

impl Gone {
    pub fn new(files: &[ChangedFile], functions: &Matching) -> Self {
        let mut names: FxHashSet<_> = files.iter().flat_map(|file| bag::ids(&file.old.outline.definitions)).collect();
        let renamed = functions.pairs.iter().map(|(old, _)| Token::name(&old.name).id);
        files
            .iter()
            .flat_map(|file| bag::ids(&file.new.outline.definitions))
            .chain(renamed)
            .for_each(|name| _ = names.remove(&name));
        let sources = || files.iter().filter(|file| file.role == Role::Production);
        let mut deleted: FxHashSet<_> =
            sources().filter(|file| file.is_deleted).map(|file| late::subject(&file.path)).collect();
        sources().filter(|file| file.is_added).for_each(|file| _ = deleted.remove(&late::subject(&file.path)));
        Self { names, files: deleted }
    }

    pub fn is_named_in(&self, tokens: &[Token]) -> bool {
        tokens.iter().any(|token| self.names.contains(&token.id))
    }

    pub fn was_tested_by(&self, test: Item) -> bool {
        self.is_named_in(&test.body.tokens) || self.files.contains(&late::subject(&test.file.path))
    }
}
