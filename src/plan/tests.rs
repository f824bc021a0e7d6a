use serde_json::json;

use super::checks::FailedCheck;
use super::{Action, Plan, recognise};

fn read(text: &str) -> anyhow::Result<Plan<'_>> {
    recognise::read("plan.json", text, &|_| {})
}

/// The text of a plan with no changes and one more top-level member.
fn plan_with(key: &str, value: serde_json::Value) -> String {
    json!({"planned_values": {}, key: value}).to_string()
}

#[test]
fn drift_without_an_address_gets_one_from_its_parts() {
    let drift = json!([
        {"mode": "managed", "type": "aws_vpc", "name": "main"},
        {"mode": "data", "type": "aws_ami", "name": "base", "index": 2},
        {"module_address": "module.app[0]", "type": "aws_eip", "name": "nat", "index": "a.\"b\""},
        {"address": "aws_vpc.written", "type": "aws_vpc", "name": "other"},
    ]);
    let text = plan_with("resource_drift", drift);

    let plan = read(&text).unwrap();

    let addresses: Vec<&str> = plan.drift.iter().map(|drift| &*drift.address).collect();
    assert_eq!(
        addresses,
        [
            "aws_vpc.main",
            "data.aws_ami.base[2]",
            r#"module.app[0].aws_eip.nat["a.\"b\""]"#,
            "aws_vpc.written",
        ]
    );
}

#[test]
fn drift_with_neither_an_address_nor_a_name_is_refused() {
    let text = plan_with("resource_drift", json!([{"type": "aws_vpc"}]));

    let error = read(&text).unwrap_err();

    assert!(error.to_string().contains("a change with no address"));
}

#[test]
fn failed_checks_are_listed_by_instance() {
    let checks = json!([
        {"address": {"to_display": "aws_instance.web"}, "status": "error", "instances": [
            {"address": {"to_display": "aws_instance.web[0]"}, "status": "pass"},
            {"address": {"to_display": "aws_instance.web[1]"}, "status": "fail",
             "problems": [{"message": "Too large."}, {"message": "Too old."}]},
            {"address": {"to_display": "aws_instance.web[2]"}, "status": "error"},
            {"address": {"to_display": "aws_instance.web[3]"}, "status": "unknown"},
        ]},
        {"address": {"to_display": "check.later"}, "status": "unknown"},
        {"address": {"to_display": "aws_eip.unexpanded"}, "status": "error"},
    ]);
    let text = plan_with("checks", checks);
    let failed = |address: &str, messages: &[&str]| FailedCheck {
        address: address.to_owned(),
        messages: messages.iter().map(ToString::to_string).collect(),
    };

    assert_eq!(
        read(&text).unwrap().failed_checks(),
        [
            failed("aws_instance.web[1]", &["Too large.", "Too old."]),
            failed("aws_instance.web[2]", &[]),
            failed("aws_eip.unexpanded", &[]),
        ]
    );
}

#[test]
fn a_plan_keeps_its_timestamp_and_may_have_no_checks() {
    let text = plan_with("timestamp", json!("2025-03-04T05:06:07Z"));

    let plan = read(&text).unwrap();

    assert_eq!(plan.timestamp, "2025-03-04T05:06:07Z");
    assert_eq!(plan.failed_checks(), []);
}

/// A plan of many resources, each of which holds something that looks like an entry.
fn plan_with_decoys(resources: usize) -> serde_json::Value {
    let entry = |address: &str, key: &str, value: &serde_json::Value| json!({"address": address, "mode": "managed", "type": "a", "name": "b", key: value});
    let decoy = entry("no.entry", "change", &json!({"actions": ["delete"]}));
    let values = json!({"items": [decoy, decoy], "padding": "é".repeat(400)});
    let mut changes = Vec::new();
    let mut modules = Vec::new();

    for index in 0..resources {
        let address = format!("module.m[{index}].a.b");
        let change = json!({"actions": ["no-op"], "before": values, "after": values});
        changes.push(entry(&address, "change", &change));

        let stored = entry(&address, "values", &values);
        modules.push(json!({"resources": [stored], "address": format!("module.m[{index}]")}));
    }

    let state = json!({"root_module": {"child_modules": modules}});
    json!({"planned_values": state, "resource_changes": changes, "prior_state": {"values": state}})
}

#[test]
fn reading_ahead_finds_each_entry_once_and_no_decoy() {
    let plan = plan_with_decoys(600);
    let expected: Vec<String> = (0..600)
        .map(|index| format!("module.m[{index}].a.b"))
        .collect();

    for text in [format!("{plan}"), format!("{plan:#}")] {
        let plan = read(&text).unwrap();

        let changed: Vec<&str> = plan.changes.iter().map(|change| &*change.address).collect();
        let stored: Vec<&str> = plan.prior_state.iter().map(|one| &*one.address).collect();
        assert_eq!(changed, expected);
        assert_eq!(stored, expected);
    }
}

#[test]
fn damage_is_found_in_whichever_piece_it_is() {
    let text = plan_with_decoys(200).to_string();
    let damageable: Vec<usize> = text
        .match_indices(r#""padding":"#)
        .map(|(start, _)| start)
        .collect();

    for &start in damageable.iter().step_by(37) {
        let mut damaged = text.clone();
        damaged.replace_range(start..=start, "x");

        let error = read(&damaged).unwrap_err().to_string();
        assert!(error.contains(&format!("column {}", start + 1)), "{error}");
    }
}

#[test]
fn a_key_with_an_escape_is_the_same_key() {
    let text =
        r#"{"resource_changes":[{"\u0061ddress":"a.b","change":{"\u0061ctions":["delete"]}}]}"#;

    let plan = read(text).unwrap();

    assert_eq!(plan.changes[0].address, "a.b");
    assert_eq!(plan.changes[0].action, Action::Delete);
}

#[test]
fn a_value_that_only_starts_like_the_one_before_is_read_whole() {
    let text = r#"{"resource_changes":[{"address":"a.b","change":{"before":1,"after":12}}]}"#;

    let plan = read(text).unwrap();

    assert_eq!(plan.changes[0].after.value.text(), "12");
}

#[test]
fn a_key_inside_a_value_is_not_taken_for_a_section() {
    let entry = json!({"address": "a.b", "change": {"actions": ["delete"]}});
    let decoy = json!({"resource_changes": [], "prior_state": {}, "planned_values": {}});
    let padding = "x".repeat(1 << 20);
    let text =
        json!({"variables": {"v": {"value": decoy}, "w": padding}, "resource_changes": [entry]});
    let text = text.to_string();

    assert_eq!(read(&text).unwrap().changes.len(), 1);
}

/// A plan in which each section repeats the one before, as Terraform writes it.
const REPEATING: &str = concat!(
    r#"{"planned_values":{"root_module":{"resources":[{"address":"a.b[1]","mode":"managed","#,
    r#""type":"a","name":"b","index":1,"provider_name":"p","#,
    r#""values":{"x":[3]},"sensitive_values":{"x":true}}]}},"#,
    r#""resource_drift":[{"address":"a.b[1]","mode":"managed","#,
    r#""type":"a","name":"b","index":1,"provider_name":"p","#,
    r#""change":{"actions":["update"],"before":{"x":[1]},"after":{"x":[2]},"#,
    r#""before_sensitive":{"x":true},"after_sensitive":{"x":true}}}],"#,
    r#""resource_changes":[{"address":"a.b[1]","mode":"managed","#,
    r#""type":"a","name":"b","index":1,"provider_name":"p","#,
    r#""change":{"actions":["update"],"before":{"x":[2]},"after":{"x":[3]},"#,
    r#""before_sensitive":{"x":true},"after_sensitive":{"x":true}}}],"#,
    r#""prior_state":{"values":{"root_module":{"resources":[{"address":"a.b[1]","mode":"managed","#,
    r#""type":"a","name":"b","index":1,"provider_name":"p","#,
    r#""values":{"x":[2]},"sensitive_values":{"x":true}}]}}}}"#,
);

#[test]
fn what_is_no_json_is_refused_however_much_it_looks_like_a_repeat() {
    assert!(read(REPEATING).is_ok());

    for position in 1..REPEATING.len() {
        for removed in [0, 1] {
            for inserted in ["", "\"", "}", "]", ",", "2", "x", "\\"] {
                let mut damaged = REPEATING.to_owned();
                damaged.replace_range(position..position + removed, inserted);

                let mut values = serde_json::Deserializer::from_str(&damaged).into_iter();
                let is_json = matches!(values.next(), Some(Ok(serde_json::Value::Object(_))));
                assert!(is_json || read(&damaged).is_err(), "{damaged}");
            }
        }
    }
}

#[test]
fn a_value_that_was_expected_to_repeat_and_does_not_is_read_as_it_is_written() {
    let (early, state) = REPEATING.split_once("prior_state").unwrap();
    let state = state
        .replace("[2]", "[2,4]")
        .replace(r#""x":true"#, r#""x":[true]"#)
        .replace(r#""index":1"#, r#""index":12"#);
    let early = early.replace(r#""before":{"x":[2]}"#, r#""before":{"x":[25]}"#);
    let text = format!("{early}prior_state{state}");

    let plan = read(&text).unwrap();

    assert_eq!(plan.drift[0].after.value.text(), r#"{"x":[2]}"#);
    assert_eq!(plan.changes[0].before.value.text(), r#"{"x":[25]}"#);
    assert_eq!(plan.prior_state[0].values.value.text(), r#"{"x":[2,4]}"#);
    assert_eq!(
        plan.prior_state[0].values.sensitive.text(),
        r#"{"x":[true]}"#
    );
}
