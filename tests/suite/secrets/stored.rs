//! Secrets and the files that tftriage writes: the record, and the code.

use super::*;

#[test]
fn the_fingerprint_says_nothing_of_a_hidden_value() {
    let fingerprint = |secret: &str| {
        let stack = Stack::with(&[added(
            json!({"x": format!("{} password={secret}", "long ".repeat(60))}),
        )]);
        stack.run("record plan.json").exits(0);
        stack.read("triage.tsv")
    };
    assert_eq!(fingerprint("one-secret"), fingerprint("another-secret"));
}

#[test]
fn a_new_hide_rule_reaches_resolved_rows() {
    let stack = Stack::with(&[resource(
        "a.b",
        json!({"voucher": SECRET}),
        json!({"voucher": null}),
    )]);

    stack.run("record plan.json").exits(0);
    stack.run("decide a.b --as revert --note kept").exits(0);
    stack
        .plan(&[resource(
            "a.b",
            json!({"voucher": null}),
            json!({"voucher": null}),
        )])
        .run("record plan.json")
        .exits(0);

    assert!(stack.read("triage.tsv").contains(SECRET));
    stack
        .write("tftriage.toml", "[secrets]\nhide = [\"*.voucher\"]\n")
        .run("record plan.json")
        .exits(0);
    assert_eq!(
        stack.recorded("live planned status note"),
        ["(sensitive) null resolved kept"]
    );
}

#[test]
fn hidden_keys_stay_apart_and_stay_the_same_from_plan_to_plan() {
    let names = |secrets: &[&str]| {
        let mut changes = Vec::new();
        for secret in secrets {
            changes.push(holding(secret).entry("address", &format!("a.v{}", changes.len())));
            changes.push(resource(
                &format!("a.b[\"{secret}\"]"),
                json!({"tags": {}}),
                json!({"tags": {*secret: "x"}}),
            ));
        }
        let stack = Stack::with(&changes);
        stack.run("record plan.json").exits(0);
        let recorded = stack.read("triage.tsv");
        stack.run("record plan.json").exits(0);
        assert_eq!(stack.read("triage.tsv"), recorded);
        assert!(!recorded.contains("made-up"));
        [stack.rows("address"), stack.rows("attribute")]
    };

    let [addresses, attributes] = names(&["made-up-1", "made-up-2"]);
    assert!(addresses[0] != addresses[1] && attributes[0] != attributes[1]);

    let [alone, its_attribute] = names(&["made-up-2"]);
    assert!(addresses.contains(&alone[0]) && attributes.contains(&its_attribute[0]));
}

#[test]
fn recording_again_changes_no_cell_that_hides_a_part() {
    let texts = [
        "curl -u ci:plumtree -H 'Authorization: Bearer plumtree' --token plumtree https://u:plumtree@h/?sig=abc123xyz",
        "a: 1\npassword: plumtree\n",
        "mysql -pplumtree -e \"ALTER USER a PASSWORD 'plumtree'\" pwd=plumtree",
    ];
    let stack = Stack::with(&[added(json!({"a": texts[0], "b": texts[1], "c": texts[2]}))]);
    stack.run("record plan.json").exits(0);
    stack.run("decide a.b --as revert --note kept").exits(0);
    let cells = stack.recorded("planned");

    stack
        .plan(&[resource("a.b", json!({}), json!({}))])
        .run("record plan.json")
        .exits(0);
    assert_eq!(stack.recorded("planned"), cells);
    assert!(!stack.read("triage.tsv").contains("plumtree"));
}

#[test]
fn fix_writes_nothing_that_a_row_hides() {
    let live =
        json!({"url": "https://example.com/page?code=Zq7mK2vR9xLp4TnW8cYb", "hosts": {SECRET: 1}});
    let stack = Stack::with(&[
        resource("a.b", live, json!({"url": null, "hosts": null})),
        holding(SECRET),
    ]);
    let code = "resource \"a\" \"b\" {}\nresource \"a\" \"vault\" {}\n";

    stack
        .write("main.tf", code)
        .run("fix plan.json --all --write")
        .exits(0)
        .hides("Zq7mK2")
        .hides(SECRET)
        .says("secret");
    assert_eq!(stack.read("main.tf"), code);
}

#[test]
fn a_secret_that_tells_list_elements_apart_does_not_name_its_element() {
    let keys = |enabled: bool| {
        let elements = [SECRET, "plumtree-7"].map(|key| json!({"key": key, "enabled": enabled}));
        json!({"api_keys": elements})
    };
    let stack = Stack::with(&[resource("a.b", keys(true), keys(false))]);

    for format in FORMATS {
        let ran = stack.run(&format!("plan.json --format {format}"));
        ran.exits(0)
            .says("api_keys[1].enabled")
            .hides(SECRET)
            .hides("plumtree");
    }
    stack.run("record plan.json").exits(0);

    let record = stack.read("triage.tsv");
    assert!(record.contains("api_keys[1].enabled"));
    assert!(
        !record.contains(SECRET) && !record.contains("plumtree"),
        "{record}"
    );
}
