//! `[[unmanaged]]` rules, filters and the managed share.

use serde_json::json;

use crate::support::*;

#[test]
fn rules_acknowledge_and_a_filter_changes_no_verdict() {
    let stack = Stack::new();
    stack
        .write(
            "plans/a/plan.json",
            plan(&[unchanged("x_y.a", json!({"id": "a"}))]).to_string(),
        )
        .write(
            "plans/b/plan.json",
            plan(&[unchanged("x_y.b", json!({"id": "b"}))]).to_string(),
        );

    stack
        .write("live", "a\nb\nbatch-1\nbatch-2\n")
        .run("unmanaged live --plan plans --exit-code --filter status:managed")
        .exits(2)
        .says("hides 2 unmanaged");

    stack.write("tftriage.toml", "[[unmanaged]]\nname = \"batch-*\"\nreason = \"nightly\"\n[[unmanaged]]\nid = \"old\"\nreason = \"gone\"\n");
    for format in FORMATS {
        stack
            .run(&format!(
                "unmanaged live --plan plans --exit-code --format {format}"
            ))
            .exits(0)
            .says("(nightly) covers 2 objects")
            .says("(gone) is unused");
    }

    let report = stack
        .run("adopt live --plan plans --format json")
        .exits(0)
        .json();

    assert_eq!(report["totals"]["withheld"], 2);
    assert_eq!(
        report["nothing_to_adopt"],
        "every object that is left is withheld"
    );
}

#[test]
fn the_managed_share_is_rounded_down_and_leaves_out_what_is_built_in() {
    let stack = Stack::with(&[
        unchanged("x_y.a", json!({"id": "a"})),
        unchanged("x_y.b", json!({"id": "b"})),
    ]);
    stack.write("live", "a\nb\nc\narn:aws:kms:r:1:alias/aws/s3\n");

    stack
        .run("unmanaged live --plan plan.json")
        .says("66% of the listed objects are managed");
    let filtered =
        stack.run("unmanaged live --plan plan.json --format json --filter status:managed");
    assert_eq!(filtered.json()["managed_percent"], 66);
}

#[test]
fn a_rule_with_the_listings_own_word_for_a_type_still_counts() {
    let stack = Stack::with(&[]);
    stack.write("live", "arn:aws:ssm:r:1:parameter/billing/region\n").write(
        "tftriage.toml",
        "[[unmanaged]]\ntype = \"ssm:parameter\"\nname = \"region\"\nreason = \"set by a job\"\n",
    );

    stack
        .run("unmanaged live --plan plan.json --exit-code")
        .exits(0)
        .says("covers 1 object");
}
