//! For how long a `revert` lets a pull request undo a hand edit.

use super::*;

#[test]
fn a_revert_of_a_hidden_value_needs_a_date() {
    let edited =
        secret(json!("Typo-11bb"), json!("Orig-77aa1")).state(json!({"data": "Orig-77aa1"}));
    let stack = Stack::with(&[edited]);
    stack.run(RECORD).exits(0);

    stack.run("decide a.b --as revert").exits(0).says("--until");
    stack.run(CHECK).exits(2).says("--as revert --until");
    stack
        .run("decide a.b --as revert --until 2999-01-01")
        .exits(0);
    stack.run(CHECK).exits(0);
}

#[test]
fn a_revert_lets_a_pull_request_pass_for_a_week() {
    let stack = Stack::with(&[size(80, 10).state(json!({"size": 10}))]);
    stack.run(RECORD).exits(0);
    stack.run("decide a.b --as revert").exits(0);

    let record = stack.read("triage.tsv");
    let today: jiff::civil::Date = stack.recorded("decided_on")[0].parse().unwrap();
    for (age, exit) in [(6, 0), (8, 2)] {
        let day = today - jiff::Span::new().days(age);
        stack.write(
            "triage.tsv",
            record.replace(&today.to_string(), &day.to_string()),
        );
        stack.run(CHECK).exits(exit);
    }

    stack.run(CHECK).says("counts for a week");
    stack.run("decide a.b size --as revert").exits(0);
    stack.run(CHECK).exits(0);
}

/// Someone has raised the size from 10 to 80, and the code changes the image.
fn edited(image: u32, new_image: u32) -> Resource {
    let object = |image: u32, size: u32| json!({"image": image, "size": size});
    resource("a.b", object(image, 80), object(new_image, 10)).state(object(image, 10))
}

/// Changes the image on the branch, while the edit stands.
fn change_image(stack: &Stack, image: u32, new_image: u32) {
    let code = resource_a_b(&format!("image = {new_image}\nsize = 10"));
    commit(stack.write("main.tf", code));
    stack.plan(&[edited(image, new_image)]);
}

fn first_image() -> Stack {
    repository(&[("main.tf", &resource_a_b("image = 1\nsize = 10"))])
}

/// Merges the branch, which stays checked out for the next change.
fn merge(stack: &Stack) {
    commit(stack);
    git(stack, "branch --force main");
}

fn revert_for_this_change(stack: &Stack) {
    stack.run(&format!("{RECORD} --base main")).exits(0);
    stack.run("decide a.b size --as revert").exits(0);
}

#[test]
fn a_revert_that_was_made_for_one_pull_request_does_not_pass_the_next() {
    let stack = first_image();

    // It is decided anew on the same day, twice over.
    for image in 1..=3 {
        change_image(&stack, image, image + 1);
        let failed = stack.run(AGAINST_MAIN).exits(2);
        if image > 1 {
            failed.says("an earlier merge was to carry that out");
        }

        revert_for_this_change(&stack);
        stack.run(AGAINST_MAIN).exits(0);
        merge(&stack);
    }
}

#[test]
fn a_new_note_does_not_revive_a_merged_revert() {
    let stack = first_image();
    change_image(&stack, 1, 2);
    revert_for_this_change(&stack);
    stack
        .run("decide a.b size --as revert --note before")
        .exits(0);
    merge(&stack);

    change_image(&stack, 2, 3);
    stack.edit("triage.tsv", "before", "after");
    stack.run(AGAINST_MAIN).exits(2);
}

#[test]
fn a_revert_that_was_committed_alone_counts_until_the_code_changes() {
    let stack = first_image();
    stack.plan(&[edited(1, 1)]).run("record plan.json").exits(0);
    stack.run("decide a.b size --as revert").exits(0);
    merge(&stack);

    change_image(&stack, 1, 2);
    stack.run(AGAINST_MAIN).exits(0);
    merge(&stack);

    change_image(&stack, 2, 3);
    stack.run(AGAINST_MAIN).exits(2).says("an earlier merge");
    revert_for_this_change(&stack);
    stack.run(AGAINST_MAIN).exits(0);
}

#[test]
fn a_revert_is_used_up_once_the_state_has_the_planned_value() {
    let drifted = size(80, 10).state(json!({"size": 10}));
    let refreshed = size(80, 10);

    let stack = Stack::with(std::slice::from_ref(&drifted));
    stack.run(RECORD).exits(0);
    stack.run("decide a.b --as revert").exits(0);
    stack.plan(&[refreshed]).run("record plan.json").exits(0);
    stack.run(CHECK).exits(0);

    stack.plan(&[drifted]).run(CHECK).exits(2).says("is back");
    stack.run("record plan.json").exits(0).says("1 reopened");
    stack.run("decide a.b --as revert").exits(0);
    stack.run(CHECK).exits(0);
}

#[test]
fn the_version_in_the_state_shows_whether_an_apply_has_come_by() {
    let edited_at = |state_version: u32, live_version: u32| {
        let object = |size: u32, version: u32| json!({"size": size, "metadata": [{"resource_version": version}]});
        resource("a.b", object(80, live_version), object(10, live_version))
            .state(object(10, state_version))
    };
    let stack = first_image();
    revert_for_this_change(stack.plan(&[edited_at(201, 202)]));

    // It is merged and not applied, and a controller has written the object since.
    merge(&stack);
    stack
        .plan(&[edited_at(201, 203)])
        .run(AGAINST_MAIN)
        .exits(0);

    stack.plan(&[edited_at(204, 205)]);
    stack.run(CHECK).exits(2).says("is back");
    revert_for_this_change(&stack);
    stack.run(AGAINST_MAIN).exits(0);
}

#[test]
fn a_revert_with_a_date_lasts_through_merges_unless_the_row_drifted() {
    let stack = first_image();
    stack.plan(&[size(80, 10)]);
    stack.run(&format!("{RECORD} --base main")).exits(0);
    stack
        .run("decide a.b --as revert --until 2999-01-01")
        .exits(0);
    merge(&stack);
    stack.run(AGAINST_MAIN).exits(0);

    stack.plan(&[size(80, 10).state(json!({"size": 10}))]);
    stack.run(AGAINST_MAIN).exits(2);
}
