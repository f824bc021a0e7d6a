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

#[test]
fn decide_filters_by_the_diagnosis_that_the_report_shows() {
    let bucket = |generation: u32| json!({"metageneration": generation});
    let written = unchanged("a.written", bucket(2)).state(bucket(1));
    let stack = Stack::with(&[sized("a.plain", 2), written]);
    stack.run("record plan.json").exits(0);

    let filter = "--filter diagnosis:unseen-edit";
    let shown = stack.run(&format!("plan.json {filter} --format tsv"));
    assert_eq!(columns(&shown.rows(), "address"), ["a.written"]);

    stack.run(&format!("decide {filter} --as code")).exits(0);
    stack
        .run("decide --filter diagnosis:none --as revert")
        .exits(0);
    assert_eq!(
        stack.recorded("address decision"),
        ["a.plain revert", "a.written code"]
    );
}

#[test]
fn deciding_the_rest_of_a_resource_keeps_its_earlier_decision() {
    let sizes = |size| json!({"max": size, "min": size});
    let stack = Stack::with(&[resource("a.b", sizes(2), sizes(1))]);
    stack.run("record plan.json").exits(0);
    stack.run("decide a.b max --as ignore --owner x").exits(0);

    for rest in ["a.b", "a.b 'm*'"] {
        let ran = stack.run(&format!("decide {rest} --as revert"));
        ran.exits(0).says("a.b max: it is already decided");
        assert_eq!(stack.recorded("decision"), ["ignore", "revert"]);
    }

    // With nothing left undecided, the address can only mean a change of mind.
    stack.run("decide a.b --as code").exits(0);
    assert_eq!(stack.recorded("decision"), ["code"; 2]);
}
