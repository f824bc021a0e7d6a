//! How far Terraform's sensitive marks reach, and what `[secrets]` changes about that.

use super::*;

#[test]
fn a_mark_on_one_side_hides_the_others_even_in_a_shifted_list() {
    let change = resource(
        "a.b",
        json!({"list": ["made-up-old"]}),
        json!({"list": ["plain", "made-up-new"]}),
    )
    .change("after_sensitive", json!({"list": [false, true]}));
    assert!(!shown(&[change]).contains("made-up"));
}

#[test]
fn a_mark_that_only_the_state_or_the_planned_values_have_counts() {
    let marked = |note: &str| {
        let resource = json!({"address": "a.b", "mode": "managed", "values": {"note": note}, "sensitive_values": {"note": true}});
        json!({"root_module": {"resources": [resource]}})
    };
    let sections = [
        json!({"prior_state": {"values": marked("orchard-lane")}}),
        json!({"planned_values": marked("willow-court")}),
    ];

    for section in sections {
        let change = resource(
            "a.b",
            json!({"note": "orchard-lane"}),
            json!({"note": "willow-court"}),
        );
        let stack = Stack::with(&[change]);
        assert_eq!(
            stack.rows("live planned"),
            ["'orchard-lane' 'willow-court'"]
        );

        stack.amend(section);
        assert_eq!(stack.rows("live planned"), ["(sensitive) (sensitive)"]);
    }
}

#[test]
fn hide_reaches_inside_and_show_lifts_only_a_guess() {
    let value = json!({"block": [{"user_data": "boot"}], "api_token": "a-guess-1234", "marked_token": "marked"});
    let stack =
        Stack::with(&[added(value).change("after_sensitive", json!({"marked_token": true}))]);
    stack.amend(json!({"variables": {"api_token": {"value": "a-guess-1234"}}}));
    stack.write(
        "tftriage.toml",
        "[secrets]\nhide = [\"*.user_data\"]\nshow = [\"*_token\"]\n",
    );
    assert_eq!(
        stack.rows("planned"),
        [
            "'a-guess-1234'",
            "{\"user_data\":\"(sensitive)\"}",
            "(sensitive)"
        ]
    );
}

fn parameter(kind: &str, name: &str, value: &str) -> Resource {
    let values = json!({"name": name, "type": kind, "value": value});
    resource("aws_ssm_parameter.p", values.clone(), values)
        .change("before_sensitive", json!({"value": true}))
}

#[test]
fn a_stored_value_spreads_unless_the_plan_shows_it_to_be_ordinary() {
    let is_shown = |stored: Resource, other: Value| {
        let other = resource("a.other", other.clone(), other);
        shown(&[stored, other, added(json!({"x": "see plum-tree-1"}))]).contains("plum-tree-1")
    };
    let stored = |kind, name| parameter(kind, name, "plum-tree-1");

    assert!(is_shown(stored("String", "/app/region"), json!({})));
    assert!(is_shown(
        stored("SecureString", "/app/region"),
        json!({"arn": "arn:aws:sqs:plum-tree-1:1:q"})
    ));
    assert!(!is_shown(
        stored("SecureString", "/app/region"),
        json!({"note": "plum-tree-1"})
    ));
    assert!(!is_shown(
        stored("String", "/app/password"),
        json!({"name": "plum-tree-1"})
    ));
}

#[test]
fn among_a_thousand_stored_values_only_the_one_that_is_a_name_elsewhere_is_ordinary() {
    let stored = |number| {
        parameter(
            "SecureString",
            "/app/host",
            &format!("plum-tree-{number}-x"),
        )
        .entry("address", &format!("aws_ssm_parameter.p[{number}]"))
    };
    let mut changes: Vec<Resource> = (0..1200).map(stored).collect();
    changes.push(unchanged("a.host", json!({"name": "plum-tree-7-x"})));
    changes.push(added(json!({"x": "plum-tree-7-x and plum-tree-8-x"})));

    assert_eq!(
        Stack::with(&changes).rows("planned"),
        ["'plum-tree-7-x and (sensitive)'"]
    );
}

#[test]
fn an_ordinary_stored_value_stays_hidden_in_its_own_place_and_where_a_person_said_so() {
    let changed = parameter("String", "/app/region", "eu-west-1")
        .change(
            "after",
            json!({"name": "/app/region", "type": "String", "value": "us-east-1"}),
        )
        .change("actions", json!(["update"]));
    let stack = Stack::with(&[changed, added(json!({"x": "in eu-west-1"}))]);
    assert_eq!(
        stack.rows("live planned"),
        ["(absent) 'in eu-west-1'", "(sensitive) (sensitive)"]
    );

    stack.write("tftriage.toml", "[secrets]\nhide = [\"*.value\"]\n");
    assert_eq!(stack.rows("planned")[0], "'in (sensitive)'");
}

#[test]
fn a_block_that_is_marked_whole_spreads_its_password_and_not_its_name() {
    let values = json!({"profile": [{"computer_name": "shop-vm", "admin_password": "plum-tree"}]});
    let machine = resource("a.vm", values.clone(), values)
        .change("before_sensitive", json!({"profile": true}));
    let stack = Stack::with(&[machine, added(json!({"x": "shop-vm plum-tree"}))]);
    assert_eq!(stack.rows("planned"), ["'shop-vm (sensitive)'"]);
}
