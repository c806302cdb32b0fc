//! What holds for every format.

use crate::agents::*;
use crate::support::Repo;
use crate::{events, story};

#[test]
fn every_format_tells_the_same_story() {
    let script = Script::new([
        ask(),
        injected("Follow the house style."),
        assistant("I will start with a test."),
        todos(2),
        code().blocked(),
        test(),
        red(),
        delegate("general", BRIEF).doing([code(), green()]),
        delegate("general", BRIEF).blocked(),
        tidy(),
        commit(),
    ]);
    for format in Format::ALL {
        let repo = Repo::init(&[]);
        let folder = script.export(&repo, format);
        let expected = [
            "user_message",
            "todos 2",
            "write shop/refund.py blocked",
            "write tests/test_refund.py",
            "test_run fail",
            "delegation general",
            "write shop/refund.py",
            "test_run pass",
            "delegation general blocked",
            "write shop/refund.py",
            "commit",
        ];
        assert_eq!(story(&repo, &folder), expected, "{format:?}");
        let events = events(&repo, &folder);
        assert!(events.iter().all(|event| event["session"] == events[0]["session"]), "{format:?}");
        assert!(events[5]["child"].is_string(), "{format:?}");
        assert_eq!((&events[6]["thread"], &events[6]["agent"]), (&events[5]["child"], &"general".into()), "{format:?}");
    }
}
