//! Pull requests that import an object, or that change one which was imported.

use super::*;

#[test]
fn a_default_that_only_the_state_lacks_undoes_nothing() {
    let after_raising_the_size = |name: &str, default: bool| {
        after_editing(
            "size = 1",
            "size = 2",
            json!({"size": 1, name: null}),
            json!({"size": 2, name: default}),
        )
    };

    assert_eq!(
        after_raising_the_size("drop_cascade", false),
        ["drop_cascade left-alone same-at-base", "size new"]
    );
    assert_eq!(
        after_raising_the_size("public", true),
        ["public older", "size new"]
    );
}

#[test]
fn an_import_that_overwrites_a_live_value_is_warned_of() {
    let stack = repository(&[("main.tf", "")]);
    stack.write("main.tf", resource_a_b("size = 1"));
    let imported = |live| size(live, 1).change("importing", json!({"id": "b"}));

    for arguments in [CHECK, AGAINST_MAIN] {
        stack.plan(&[imported(80)]);
        stack
            .run(arguments)
            .exits(0)
            .says("imports objects and overwrites what is live for a.b size");

        stack.plan(&[imported(1)]);
        stack.run(arguments).exits(0).hides("overwrites");
    }
}
