use serde_json::json;

use super::checks::FailedCheck;
use super::recognise::read;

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

    let plan = read("plan.json", &text).unwrap();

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

    let error = read("plan.json", &text).unwrap_err();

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
        read("plan.json", &text).unwrap().failed_checks(),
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

    let plan = read("plan.json", &text).unwrap();

    assert_eq!(plan.timestamp, "2025-03-04T05:06:07Z");
    assert_eq!(plan.failed_checks(), []);
}

/// A plan whose state and planned values each hold one entry, as text.
fn plan_of_entries(stored: &str, planned: &str) -> String {
    let module = |entry: &str| format!(r#"{{"root_module":{{"resources":[{entry}]}}}}"#);
    format!(
        r#"{{"planned_values":{},"prior_state":{{"values":{}}}}}"#,
        module(planned),
        module(stored)
    )
}

#[test]
fn a_planned_value_that_repeats_the_state_is_still_validated_to_its_end() {
    let head = r#"{"address":"a.b","values":{"v":1},"sensitive_values":{}"#;
    let stored = format!(r#"{head},"depends_on":["c.d"]}}"#);
    let is_read = |planned: String| read("plan.json", &plan_of_entries(&stored, &planned)).is_ok();

    assert!(is_read(format!("{head}}}")));
    assert!(is_read(format!(r#"{head},"identity":{{}}}}"#)));
    assert!(is_read(format!("{}}}", head.replace('1', "2"))));

    assert!(!is_read(format!(r#"{head},"identity":{{]}}"#)));
    assert!(!is_read(format!("{head}x}}")));
    assert!(!is_read(format!("{}}}", head.replace('1', "x"))));
}

#[test]
fn a_value_that_only_starts_like_the_one_before_is_read_whole() {
    let text = r#"{"resource_changes":[{"address":"a.b","change":{"before":1,"after":12}}]}"#;

    let plan = read("plan.json", text).unwrap();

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

    assert_eq!(read("plan.json", &text).unwrap().changes.len(), 1);
}
