use crate::read;
use crate::support::CODE_TICKED;

fn lines(text: &str) -> Vec<usize> {
    read(text).tasks.iter().map(|task| task.line).collect()
}

#[test]
fn only_known_marks_are_boxes() {
    let list = "- [x] a\n- [X] b\n- [✓] c\n- [ ] d\n- [~] e\n- [-] f\n- [🔄] g\n- [P] means parallel\n- [x](link)\n";
    let done: Vec<_> = read(list).tasks.iter().map(|task| task.done).collect();
    assert_eq!(done, [true, true, true, false, false, false, false]);
}

#[test]
fn boxes_in_fences_and_comments_are_examples() {
    assert_eq!(lines("```\n- [ ] a\n```\n- [ ] b\n<!--\n\n- [ ] c\n-->\n- [ ] d\n"), [4, 9]);
    assert_eq!(lines("- [ ] a\n  ````md\n  ```\n  - [ ] b\n  ```\n  ````\n- [ ] c\n"), [1, 7]);
    assert_eq!(lines("<!-- note -->\n- [ ] a <!-- id: 1 -->\n- [ ] b\n"), [2, 3]);
}

#[test]
fn boxes_are_found_where_strict_markdown_would_lose_them() {
    assert_eq!(lines("Tasks:\n\n    - [ ] a\n    - [ ] b\n"), [3, 4]);
    assert_eq!(lines("<details>\n- [ ] a\n</details>\n> - [ ] b\n"), [2, 4]);
}

#[test]
fn a_fence_that_is_never_closed_does_not_hide_tasks_in_silence() {
    assert_eq!(read("- [ ] a\n\n```sh\nmake\n\n- [x] b\n").unread_line, Some(6));
    assert_eq!(read("- [ ] a\n\n```md\n- [x] b\n```\n").unread_line, None);
}

#[test]
fn a_wrapped_line_is_one_task() {
    let tasks = read("- [ ] Weigh parcels in\n  tests/test_scale.py\n  Goal: exact grams\n").tasks;
    assert_eq!((&*tasks[0].text, tasks[0].kind.to_string()), ("Weigh parcels in tests/test_scale.py", "test".into()));
}

#[test]
fn a_list_reads_the_same_however_it_was_saved() {
    let utf16: Vec<u8> =
        "\u{feff}".encode_utf16().chain(CODE_TICKED.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    assert_eq!(read(utf16), read(CODE_TICKED));
    assert_eq!(read(format!("\u{feff}{CODE_TICKED}")), read(CODE_TICKED));
    for (from, to) in [
        ("\n", "\r\n"),
        ("\n", "\r"),
        ("\n", "  \n"),
        ("- [", "* ["),
        ("- [", "1. ["),
        ("- [", "\t- ["),
        (" ", "\u{a0}"),
    ] {
        assert_eq!(read(CODE_TICKED.replace(from, to)), read(CODE_TICKED), "{to:?}");
    }
}

#[test]
fn status_outside_list_items_is_noticed() {
    assert_eq!(
        read("# Plan\n### T001: Weigh parcels [X]\nText\n### T002: Print labels\n- [ ] a\n").unread_line,
        Some(2)
    );
    assert_eq!(read("- T001 Weigh parcels\n").unread_line, Some(1));
    assert_eq!(read("| Id | Done |\n| --- | --- |\n| T001 | yes |\n").unread_line, Some(3));
    assert_eq!(read("### T001: Weigh parcels ✅\n- [x] a\n").unread_line, None);
    assert_eq!(read("# A design\n\nNo tasks here.\n").unread_line, None);
}
