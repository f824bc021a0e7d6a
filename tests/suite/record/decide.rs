//! `decide`, by address and by pattern.

use serde_json::json;

use super::decided;
use crate::support::*;

#[test]
fn decide_asks_for_what_a_decision_needs() {
    let hidden = resource(
        "a.hidden",
        json!({"password": "made-up-old"}),
        json!({"password": "made-up-new"}),
    );

    let stack = Stack::with(&[
        sized("a.b", 2),
        sized("a.doomed", 2).replaced(json!([["size"]])),
        hidden,
    ]);

    stack
        .run("decide a.b --as code")
        .exits(1)
        .says("tftriage record");

    stack.run("record plan.json").exits(0);
    for (line, lack) in [
        ("a.b --as accept", "needs a note"),
        ("a.b --as ignore", "needs an owner"),
        ("a.hidden --as accept --note x", "until"),
        ("a.doomed --as accept", "needs a note"),
        ("a.nothing --as code", "no row"),
        ("--as code", "say which rows"),
        ("", "needs a terminal"),
    ] {
        stack.run(&format!("decide {line}")).exits(1).says(lack);
    }
    assert_eq!(stack.recorded("decision"), [""; 3]);
}

#[test]
fn a_pattern_replaces_no_decision_and_a_note_is_no_formula() {
    let stack = decided();
    stack
        .run("decide '*' --as code --note '=HYPERLINK(1)'")
        .exits(0)
        .says("already decided");
    assert_eq!(
        stack.recorded("decision note"),
        ["accept known, and \"fine\"", "code '=HYPERLINK(1)"]
    );
    stack.run("decide '*' --as revert --overwrite").exits(0);
    assert_eq!(stack.recorded("decision"), ["revert"; 2]);
}
