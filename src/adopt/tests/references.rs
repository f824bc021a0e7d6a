//! References between resources, and the names of new ones.

use super::*;

#[test]
fn a_shared_name_is_a_reference_only_in_an_argument_that_names_that_type() {
    let code = adopted(
        json!({
            "aws_iam_role shop": {"id": "shop", "name": "shop"},
            "aws_ecs_cluster shop": {"id": "arn:aws:ecs:eu-west-1:1:cluster/shop", "name": "shop"},
            "aws_iam_instance_profile web": {"id": "web", "name": "web", "role": "shop"},
            "aws_eks_node_group shop:main": {"node_group_name": "main", "cluster_name": "shop", "labels": {"role": "shop"}},
            "aws_db_instance db": {"identifier": "db", "db_name": "shop", "username": "shop"},
        }),
        &[],
    );

    assert_has(&code, "role = aws_iam_role.shop.name");
    assert_has(&code, r#"cluster_name = "shop""#);
    assert_eq!(code.matches(".shop.").count(), 1, "{code}");
}

#[test]
fn a_longer_arn_refers_only_to_what_can_contain_it() {
    let resources = [
        "arn:aws:s3:::logs/*",
        "arn:aws:s3:::logs-old/*",
        "arn:aws:iam::1:role/ops/admin",
    ];
    let code = adopted(
        json!({"aws_iam_policy p": {"name": "p", "policy": json!({"Resource": resources}).to_string()}}),
        &[
            (
                "aws_s3_bucket.logs[\"eu\"]",
                json!({"arn": "arn:aws:s3:::logs"}),
            ),
            (
                "aws_iam_role.ops",
                json!({"arn": "arn:aws:iam::1:role/ops"}),
            ),
            (
                "module.old.aws_s3_bucket.logs",
                json!({"arn": "arn:aws:s3:::logs-old"}),
            ),
        ],
    );

    assert_has(&code, r#""${aws_s3_bucket.logs["eu"].arn}/*""#);
    assert_has(&code, r#""arn:aws:s3:::logs-old/*""#);
    assert_has(&code, r#""arn:aws:iam::1:role/ops/admin""#);
}

#[test]
fn of_two_objects_that_name_each_other_one_keeps_the_id() {
    let role = |name: &str, other: &str| {
        let trust = json!({"AWS": format!("arn:aws:iam::1:role/{other}")}).to_string();
        json!({"name": name, "arn": format!("arn:aws:iam::1:role/{name}"), "assume_role_policy": trust})
    };
    let code = adopted(
        json!({"aws_iam_role a": role("a", "b"), "aws_iam_role b": role("b", "a")}),
        &[],
    );

    assert_has(&code, "AWS = aws_iam_role.b.arn");
    assert_has(&code, r#"AWS = "arn:aws:iam::1:role/a""#);
}

#[test]
fn live_text_stays_text_and_a_taken_name_is_not_used() {
    let code = adopted(
        json!({"aws_kms_key k": {"description": "${file(\"x\")} %{if}", "tags": {"Name": "Main Key"}}}),
        &[("aws_kms_key.main_key", json!({"id": "other"}))],
    );

    assert_has(&code, r#""aws_kms_key" "main_key_2""#);
    assert_has(&code, r#"description = "$${file(\"x\")} %%{if}""#);
}

#[test]
fn an_object_is_not_named_after_an_argument_that_names_another() {
    let function = "arn:aws:lambda:eu-west-1:1:function:worker";
    let code = adopted(
        json!({
            "aws_instance i": {"key_name": "deploy", "tags": {"Name": "web"}},
            "aws_key_pair deploy": {"key_name": "deploy"},
            "aws_lambda_function worker": {"function_name": "worker", "arn": function},
            "aws_lambda_event_source_mapping m": {"function_name": function},
        }),
        &[],
    );

    assert_has(
        &code,
        r#""aws_instance" "web" { key_name = aws_key_pair.deploy.key_name"#,
    );
    assert_has(&code, r#""aws_lambda_event_source_mapping" "worker""#);
}

#[test]
fn an_alias_takes_the_zone_of_the_balancer_that_it_points_at_and_of_no_other() {
    let zone = "Z0123456789ABC";
    let shared = "Z35SXDOTRQ7X7K";
    let host = |name: &str| format!("{name}.elb.amazonaws.com");
    let record =
        |name: &str| json!({"name": name, "alias": [{"name": host(name), "zone_id": shared}]});
    let objects = json!({
        format!("aws_route53_zone {zone}"): {"id": zone, "zone_id": zone, "name": "example.com"},
        format!("data.aws_route53_records {zone}"):
            {"resource_record_sets": [{"name": "ours", "type": "A"}, {"name": "theirs", "type": "A"}]},
        format!("aws_route53_record {zone}_ours_A"): record("ours"),
        format!("aws_route53_record {zone}_theirs_A"): json!({"fqdn": "theirs", "alias": record("theirs")["alias"]}),
    });
    let code = adopted(
        objects,
        &[(
            "aws_lb.ours",
            json!({"dns_name": host("ours"), "zone_id": shared}),
        )],
    );

    assert_has(
        &code,
        "name = aws_lb.ours.dns_name zone_id = aws_lb.ours.zone_id",
    );
    assert_has(
        &code,
        &format!(r#"name = "{}" zone_id = "{shared}""#, host("theirs")),
    );
}
