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
