//! brush-parser, within limits. It recurses and backtracks, so depth costs it both stack and time.

use std::panic::catch_unwind;

use brush_parser::ast::Program;
use brush_parser::{ParserOptions, Token, parse_tokens, uncached_tokenize_str};
use itertools::Itertools;

const MOST_BYTES: usize = 1 << 20;
const MOST_EXPANSIONS: usize = 400;
const MOST_BLOCKS: usize = 200;
const DEEPEST: usize = 8;

pub fn parse(command: &str) -> Option<Program> {
    let expansions = command.match_indices('$').filter(|(at, _)| command[at + 1..].starts_with(['(', '{', '[']));
    if command.len() > MOST_BYTES || expansions.count() > MOST_EXPANSIONS {
        return None;
    }
    // PowerShell's call operator, which Bash has no use for at the start of a command.
    let command = command.strip_prefix("& ").unwrap_or(command).replace("\r\n", "\n") + "\n";
    let options = ParserOptions::default();
    let parsed = catch_unwind(|| {
        let tokens = uncached_tokenize_str(&command, &options.tokenizer_options()).ok()?;
        (is_shallow(&tokens) && !has_huge_descriptor(&tokens)).then(|| parse_tokens(&tokens, &options).ok())?
    });
    parsed.ok().flatten()
}

/// The parser panics on the number in `99999999999>log`, and a caught panic is still printed.
fn has_huge_descriptor(tokens: &[Token]) -> bool {
    tokens.iter().tuple_windows().any(|(word, next)| {
        let is_huge = word.to_str().len() > 9 && word.to_str().bytes().all(|byte| byte.is_ascii_digit());
        is_huge && next.to_str().starts_with(['<', '>']) && word.location().end.index == next.location().start.index
    })
}

fn is_shallow(tokens: &[Token]) -> bool {
    let (mut depth, mut blocks, mut starts_command) = (0_usize, 0, true);
    tokens.iter().all(|token| {
        let is_operator = matches!(token, Token::Operator(..));
        let mut is_keyword = is_operator || starts_command;
        match token.to_str() {
            "!" => blocks += 1,
            "(" | "{" | "[[" | "if" | "for" | "while" | "until" | "case" | "coproc" => {
                blocks += 1;
                depth += usize::from(is_keyword);
            }
            ")" | "}" | "fi" | "done" | "esac" if is_keyword => depth = depth.saturating_sub(1),
            "]]" => depth = depth.saturating_sub(1),
            "then" | "else" | "elif" | "do" | "time" => {}
            _ => is_keyword = false,
        }
        starts_command = is_operator || is_keyword;
        depth <= DEEPEST && blocks <= MOST_BLOCKS
    })
}
