//! What apply would do besides importing.

use super::*;
use crate::adopt::effect::{ApplyEffect, PlannedImport};
use crate::model::Raw;
use crate::plan::Action;

const SECRET: &str = "aws_secretsmanager_secret";

fn effect(kind: &str, action: Action, live: Json, planned: Json) -> ApplyEffect {
    let live = live.to_string();
    let planned = planned.to_string();
    let import = PlannedImport {
        kind,
        schema: Schema::of(kind),
        action,
        live: &Raw::parse(&live).unwrap().value(),
        planned: &Raw::parse(&planned).unwrap().value(),
        body: None,
    };
    import.effect()
}

#[test]
fn only_what_no_api_keeps_is_harmless() {
    let window = json!({"recovery_window_in_days": 30});
    assert_eq!(
        effect(SECRET, Action::Update, json!({}), window.clone()),
        ApplyEffect::Harmless(vec!["recovery_window_in_days".to_owned()])
    );

    let replaced = effect(SECRET, Action::Replace, json!({}), window);
    assert_eq!(
        replaced.harm().unwrap(),
        "apply would not leave it as it is"
    );

    for (field, live, planned) in [
        ("description", Json::Null, json!("new")),
        ("tags", json!({"a": ""}), json!({"b": ""})),
        ("tags_all", json!({"a": "1"}), json!({"a": "2"})),
    ] {
        let changed = effect(
            SECRET,
            Action::Update,
            json!({field: live}),
            json!({field: planned}),
        );
        assert_eq!(changed.harm(), Some(format!("apply would change {field}")));
    }
}

#[test]
fn tags_that_only_the_provider_block_adds_are_told_from_a_change() {
    let planned = json!({"tags_all": {"a": "1"}});
    assert_eq!(
        effect(SECRET, Action::Update, json!({}), planned),
        ApplyEffect::DefaultTags
    );
}

#[test]
fn values_that_trade_places_between_blocks_are_a_change() {
    let rules = |first, second| json!({"ingress": [{"from_port": 1, "protocol": first}, {"from_port": 2, "protocol": second}]});
    let swapped = effect(
        "aws_security_group",
        Action::Update,
        rules("tcp", "udp"),
        rules("udp", "tcp"),
    );
    assert_eq!(swapped.harm().unwrap(), "apply would change ingress");
}

#[test]
fn an_object_that_apply_would_change_costs_only_itself() {
    let (mut work, account) = first_read(json!({
        "aws_vpc vpc-0a1b2c3d": {"id": "vpc-0a1b2c3d", "cidr_block": "10.0.0.0/16", "tags": {"Name": "main"}},
        "aws_subnet subnet-0a1b2c3d": {"vpc_id": "vpc-0a1b2c3d"},
    }));
    assert_has(
        &code(&work),
        r#""aws_subnet" "main" { vpc_id = aws_vpc.main.id }"#,
    );

    while !work.is_done() {
        plan_once(&mut work, &account, |candidate| {
            let planned = json!({"id": "vpc-0a1b2c3d", "cidr_block": "10.9.0.0/16", "tags": {"Name": "main"}});
            (candidate.kind == "aws_vpc").then_some(("update", planned))
        });
    }

    let failure = Dropped::Failed("apply would change cidr_block".to_owned());
    assert_eq!(work.candidates[1].dropped, Some(failure));
    assert_eq!(
        code(&work),
        r#"resource "aws_subnet" "main" { vpc_id = "vpc-0a1b2c3d" }"#
    );
}
