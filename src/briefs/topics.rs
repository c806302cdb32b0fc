//! The topics that a prompt asks for work on.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::outline::{Line, Shape, sentences};
use crate::policy::gates::Topic;
use crate::policy::{Folded, Policy};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Mention {
    /// Its name in the policy.
    pub topic: String,
    /// The policy's words that showed it.
    pub words: BTreeSet<String>,
    /// Otherwise it rests on one word that also has another meaning.
    pub certain: bool,
}

pub fn read(lines: &[Line], policy: &Policy) -> Vec<Mention> {
    let asked = asked(lines, policy);
    policy.delegation_competency.topics.iter().filter_map(|(name, topic)| mention(name, topic, &asked)).collect()
}

/// The sentences that are neither quoted nor forbidden: `Do not touch the CSS` is no visual work.
fn asked(lines: &[Line], policy: &Policy) -> Vec<Folded> {
    let vocabulary = &policy.delegation_brief.orders;
    let (mut asked, mut is_forbidden) = (Vec::new(), false);
    for line in lines.iter().filter(|line| line.shape != Shape::Quoted) {
        if !line.is_item || line.shape == Shape::Heading {
            is_forbidden = line.shape == Shape::Heading && vocabulary.negations.opens(&line.text);
        }
        // `Background:` is not about what lies behind a button.
        let is_asked = |sentence: &&str| {
            !is_forbidden
                && !vocabulary.negations.opens(sentence)
                && !vocabulary.background.has(sentence.trim_end_matches(':'))
        };
        asked.extend(sentences(&line.text).filter(is_asked).map(Folded::new));
    }
    asked
}

fn mention(name: &str, topic: &Topic, sentences: &[Folded]) -> Option<Mention> {
    let (mut words, mut certain) = (BTreeSet::new(), false);
    for sentence in sentences {
        for found in topic.words.matches(sentence) {
            words.insert(found.entry.to_owned());
            certain = true;
        }
        let mut hints = topic.hints.matches(sentence).map(|found| found.entry.to_owned()).peekable();
        certain |= hints.peek().is_some() && topic.subjects.is_match(sentence);
        words.extend(hints);
    }
    certain |= words.len() > 1;
    (!words.is_empty()).then(|| Mention { topic: name.into(), words, certain })
}
