//! The marks, symbols and words that say whether a task is done.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BoxStatus {
    Open,
    Done,
}

/// No mark or status word is as long as this.
const MAX_MARK_BYTES: usize = 32;
/// The character that follows a symbol that is to be shown as an emoji.
const EMOJI_STYLE: char = '\u{fe0f}';
const DONE_SYMBOLS: &[&str] = &["✅", "✓", "✔", "☑", "☒", "🗹", ":white_check_mark:", ":heavy_check_mark:"];
const OPEN_SYMBOLS: &[&str] = &["☐", "⬜", "◻", "□", "🔲", "🔄", "⏳", "🚧", "⏸", "❌", ":white_large_square:"];
/// Symbols that are drawn as a checkbox, and are used for nothing else.
const BALLOT_BOXES: [char; 4] = ['☐', '☒', '🗹', '🔲'];

#[rustfmt::skip]
const DONE_WORDS: &[&str] = &[
    "done", "complete", "completed", "finished", "implemented", "hecho", "hecha", "completado", "completada", "完成",
    "已完成", "完了", "済", "완료",
];
#[rustfmt::skip]
const OPEN_WORDS: &[&str] = &[
    "todo", "to do", "to-do", "open", "pending", "planned", "not started", "not done", "incomplete", "in progress",
    "in-progress", "in_progress", "wip", "doing", "in review", "blocked", "pendiente", "en curso", "en progreso",
    "未开始", "未完成", "待办", "待开始", "进行中", "進行中", "未着手", "未完了", "대기", "진행 중", "진행중", "미완료",
];

/// The status in a checkbox, given what is between its brackets. Only known marks count: `[P]` is a tag.
pub fn in_box(mark: &str) -> Option<BoxStatus> {
    match mark.trim().trim_end_matches(EMOJI_STYLE) {
        "x" | "X" | "√" | "ｘ" => Some(BoxStatus::Done),
        "" | "~" | "-" | "/" | ">" | "!" | "?" | "🔍" => Some(BoxStatus::Open),
        symbol if DONE_SYMBOLS.contains(&symbol) => Some(BoxStatus::Done),
        symbol if OPEN_SYMBOLS.contains(&symbol) => Some(BoxStatus::Open),
        _ => None,
    }
}

/// The status that a word such as `Done` or `in progress` names.
pub fn of_word(word: &str) -> Option<BoxStatus> {
    let word = word.trim();
    if DONE_WORDS.iter().any(|known| known.eq_ignore_ascii_case(word)) {
        Some(BoxStatus::Done)
    } else if OPEN_WORDS.iter().any(|known| known.eq_ignore_ascii_case(word)) {
        Some(BoxStatus::Open)
    } else {
        None
    }
}

/// The status in the symbol or the brackets that a text starts with, and the rest of the text.
pub fn leading(text: &str) -> Option<(BoxStatus, &str)> {
    if let Some(inside) = text.strip_prefix('[').or(text.strip_prefix("\\[")) {
        let end = inside.bytes().take(MAX_MARK_BYTES).position(|byte| byte == b']')?;
        let rest = &inside[end + 1..];
        let mark = inside[..end].trim_end_matches('\\');
        // These are an empty array, a link, and the definition of a link.
        if mark.is_empty() || rest.starts_with('(') || rest.starts_with(": http") {
            return None;
        }
        return Some((in_box(mark).or_else(|| of_word(mark))?, rest));
    }
    if !text.starts_with(|c: char| c == ':' || !c.is_ascii()) {
        return None;
    }
    for (status, symbols) in [(BoxStatus::Done, DONE_SYMBOLS), (BoxStatus::Open, OPEN_SYMBOLS)] {
        if let Some(rest) = symbols.iter().find_map(|symbol| text.strip_prefix(symbol)) {
            return Some((status, rest.trim_start_matches(EMOJI_STYLE)));
        }
    }
    None
}

/// The status in a set-off word that a text starts with, as in `DONE: …` and `(done) …`, and the rest of the text.
pub fn leading_word(text: &str) -> Option<(BoxStatus, &str)> {
    let (word, rest) = text.trim_start_matches(['(', '（']).split_once([':', '：', ')', '）'])?;
    Some((of_word(word.trim_matches(['*', '_']))?, rest))
}

/// The status in a set-off word that a text ends with, as in `… (done)` and `… — DONE`, and the text before it.
pub fn trailing_word(text: &str) -> Option<(BoxStatus, &str)> {
    let text = text.trim_end_matches(['.', '!', '*', '_', ' ', ')', '）']);
    ["(", "（", " - ", " -- ", "—", "–", ":", "：", " **"].iter().find_map(|separator| {
        let (before, word) = text.rsplit_once(separator)?;
        Some((of_word(word.trim_matches(['*', '_', ' ']))?, before.trim_end_matches(['*', '_', ' '])))
    })
}

/// Whether a text starts with a mark that only a task would have. Prose uses `✅` and `❌` too.
pub fn starts_with_box(text: &str) -> bool {
    (text.starts_with(['[', '\\']) || text.starts_with(BALLOT_BOXES)) && leading(text).is_some()
}

/// Whether a document holds anything that could be a tick.
pub fn may_hold_tick(source: &str) -> bool {
    let bytes = source.as_bytes();
    let has_symbol = DONE_SYMBOLS.iter().any(|symbol| memchr::memmem::find(bytes, symbol.as_bytes()).is_some());
    has_symbol || memchr::memchr2_iter(b'[', b'|', bytes).any(|start| starts_with_tick(&source[start..]))
}

/// Whether a text that starts with `[` or `|` goes on as `[x]`, `[done]` or `| **Complete** |` does.
fn starts_with_tick(text: &str) -> bool {
    if after_any_case(text, "[x]").or(after_any_case(text, "[x\\]")).is_some() {
        return true;
    }
    let inside = text[1..].trim_start_matches([' ', '*']);
    let rest = ["done", "completed", "complete"].iter().find_map(|word| after_any_case(inside, word));
    rest.is_some_and(|rest| rest.trim_start_matches([' ', '*']).starts_with([']', '|']))
}

/// What follows `start`, if the text starts with that in any letter case.
fn after_any_case<'a>(text: &'a str, start: &str) -> Option<&'a str> {
    let (first, rest) = text.split_at_checked(start.len())?;
    if first.eq_ignore_ascii_case(start) { Some(rest) } else { None }
}
