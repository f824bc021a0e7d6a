//! Decisions that were made when other parts of a value were hidden.

use crate::support::*;

/// Values that are cut, JSON and new objects, all accepted. Each value has the words `rev 1` in it.
fn accepted_in_format_1() -> Stack {
    Stack::copy_of(&testdata("stored/hidden-by-format-1"))
}

#[test]
fn each_keeps_counting_and_the_record_loses_what_is_now_hidden() {
    let stack = accepted_in_format_1();
    assert!(stack.read("triage.tsv").contains("plumtree77"));
    stack.run("check plan.json").exits(0);

    stack.run("record plan.json").exits(0);
    let migrated = stack.read("triage.tsv");
    assert!(!migrated.contains("plumtree77"));
    stack.run("check plan.json").exits(0);

    stack.run("record plan.json").exits(0);
    assert_eq!(stack.read("triage.tsv"), migrated);
}

#[test]
fn none_counts_for_a_value_that_changed_where_it_is_visible() {
    let stack = accepted_in_format_1();
    let changed = stack.read("plan.json").replace("rev 1", "rev 2");
    stack.write("plan.json", changed);

    stack.run("record plan.json").exits(0);
    assert_eq!(stack.recorded("status"), ["changed"; 15]);
}

#[test]
fn a_new_line_does_not_pass_for_the_end_of_a_secret() {
    let stack = accepted_in_format_1();
    let longer = stack
        .read("plan.json")
        .replace("made-up-9", "made-up-9\\nreboot");
    stack.write("plan.json", longer);

    let failing = stack.run("check plan.json --format tsv").exits(2).rows();
    assert_eq!(columns(&failing, "address"), ["a_b.new_short", "a_b.short"]);
}
