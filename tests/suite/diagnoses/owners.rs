//! `two-owners`, `mirror`, and the note on a setting that no resource manages.

use super::*;

/// A real plan, made right after the first apply.
fn just_applied() -> Stack {
    Stack::of_case("diagnoses/shared-settings")
}

fn of_kind(stack: &Stack, diagnosis: &str) -> Vec<String> {
    let all = diagnoses(stack);
    let rest = all.iter().filter_map(|line| line.strip_prefix(diagnosis));
    rest.map(|line| line.trim().to_owned()).collect()
}

#[test]
fn inline_settings_fight_the_resources_that_add_to_them() {
    assert_eq!(
        of_kind(&just_applied(), "two-owners"),
        [
            "aws_iam_role.inline inline_policy[1]: aws_iam_role_policy.read[\"inline\"]",
            "aws_iam_role.inline managed_policy_arns[0]: aws_iam_role_policy_attachment.read[\"inline\"]",
            "aws_route_table.inline route[1]: aws_route.office[\"inline\"]",
            "aws_security_group.inline ingress[1]: aws_vpc_security_group_ingress_rule.https[\"inline\"]",
            "aws_vpc.core tags.Team: aws_ec2_tag.team",
        ]
    );
}

#[test]
fn what_an_apply_added_to_a_bare_resource_is_no_drift() {
    let stack = just_applied();
    let holders = [
        ".bare",
        "aws_iam_policy.read",
        "aws_s3_bucket.audit",
        "aws_sns_topic.alerts",
    ];

    assert_eq!(of_kind(&stack, "mirror").len(), 18);
    for row in json_rows(&stack) {
        let address = row["address"].as_str().unwrap();
        if holders.iter().any(|holder| address.ends_with(holder)) {
            assert_eq!(row["drifted"], false, "{row}");
        }
    }
}

fn group(ranges: &[&str]) -> Value {
    let rule = json!({"protocol": "tcp", "from_port": 443, "to_port": 443, "cidr_blocks": ranges});
    let rules = if ranges.is_empty() {
        json!([])
    } else {
        json!([rule])
    };
    json!({"id": "sg-1", "ingress": rules})
}

fn rule_of(group: &str, range: &str) -> Value {
    json!({"security_group_id": group, "ip_protocol": "6", "from_port": 443, "to_port": 443, "cidr_ipv4": range})
}

const RULE: &str = "aws_vpc_security_group_ingress_rule.office";
const GROUP_CODE: &str = "resource \"aws_security_group\" \"web\" {\n  ingress {\n    protocol    = \"tcp\"\n    \
                          from_port   = 443\n    to_port     = 443\n    cidr_blocks = [\"10.0.0.0/8\"]\n  }\n}\n";

fn group_beside(rule: Value) -> Stack {
    let stack = Stack::with(&[
        resource(
            "aws_security_group.web",
            group(&["10.0.0.0/8", "192.0.2.0/24"]),
            group(&["10.0.0.0/8"]),
        ),
        unchanged(RULE, rule),
    ]);
    stack.write("main.tf", GROUP_CODE);
    stack
}

#[test]
fn a_range_that_the_api_joined_to_an_inline_rule_is_never_copied() {
    let stack = group_beside(rule_of("sg-1", "192.0.2.0/24"));

    assert_eq!(
        diagnoses(&stack),
        [format!(
            "two-owners aws_security_group.web ingress[0].cidr_blocks[1]: {RULE}"
        )]
    );
    fix_withholds(&stack, "another resource of the stack manages it");
}

#[test]
fn a_rule_resource_for_another_range_or_group_has_no_part_in_it() {
    has_no_diagnosis(&group_beside(rule_of("sg-1", "198.51.100.0/24")));
    has_no_diagnosis(&group_beside(rule_of("sg-2", "192.0.2.0/24")));
}

#[test]
fn a_rule_that_is_gone_names_the_group_only_if_that_has_inline_rules() {
    let rule = rule_of("sg-1", "192.0.2.0/24");
    let stack = Stack::with(&[
        unchanged("aws_security_group.web", group(&["10.0.0.0/8"])),
        created(RULE, rule.clone()).state(rule),
    ]);

    stack.write("main.tf", GROUP_CODE);
    assert_eq!(
        diagnoses(&stack),
        [format!("two-owners {RULE}: aws_security_group.web")]
    );

    stack.edit(
        "main.tf",
        "  ingress {",
        "  lifecycle {\n    ignore_changes = [ingress]\n  }\n  ingress {",
    );
    has_no_diagnosis(&stack);
    stack.write("main.tf", "resource \"aws_security_group\" \"web\" {}\n");
    has_no_diagnosis(&stack);
}

#[test]
fn a_hand_made_rule_beside_a_mirrored_one_still_fails_the_gate() {
    let with_live = |ranges: &[&str]| {
        Stack::with(&[
            unchanged("aws_security_group.web", group(ranges)).state(group(&[])),
            unchanged(RULE, rule_of("sg-1", "192.0.2.0/24")),
        ])
    };

    with_live(&["192.0.2.0/24"]).run("check plan.json").exits(0);
    with_live(&["0.0.0.0/0", "192.0.2.0/24"])
        .run("check plan.json")
        .exits(2);
}

fn bucket(is_versioned: bool) -> Value {
    json!({"bucket": "audit", "versioning": [{"enabled": is_versioned, "mfa_delete": false}], "request_payer": "BucketOwner"})
}

fn versioning(status: &str) -> Value {
    json!({"bucket": "audit", "versioning_configuration": [{"status": status, "mfa_delete": ""}]})
}

#[test]
fn a_mirror_passes_the_gate_only_while_it_says_what_its_resource_wrote() {
    let passes_as_a_mirror = |is_versioned: bool, part: Resource| {
        let holder =
            unchanged("aws_s3_bucket.audit", bucket(is_versioned)).state(bucket(!is_versioned));
        let stack = Stack::with(&[holder, part]);

        let is_mirror = diagnoses(&stack).len() == 1;
        if is_mirror {
            stack.run("check plan.json").exits(0);
        } else {
            has_no_diagnosis(&stack);
            stack.run("check plan.json").exits(2);
        }
        is_mirror
    };
    let part = |status| unchanged("aws_s3_bucket_versioning.audit", versioning(status));

    assert!(passes_as_a_mirror(true, part("Enabled")));
    assert!(passes_as_a_mirror(false, part("Suspended")));

    let says_otherwise = part("Enabled");
    assert!(!passes_as_a_mirror(false, says_otherwise));

    let has_drifted_too = part("Suspended").state(versioning("Enabled"));
    assert!(!passes_as_a_mirror(false, has_drifted_too));

    let has_written_nothing_yet = imported(part("Enabled"));
    assert!(!passes_as_a_mirror(true, has_written_nothing_yet));
}

#[test]
fn a_policy_that_counts_more_attachments_than_the_stack_has_still_fails_the_gate() {
    let policy = |count: u32| json!({"arn": "read", "attachment_count": count});
    let with_count = |count| {
        Stack::with(&[
            unchanged("aws_iam_policy.read", policy(count)).state(policy(0)),
            unchanged(
                "aws_iam_role_policy_attachment.a",
                json!({"role": "a", "policy_arn": "read"}),
            ),
            unchanged(
                "aws_iam_role_policy_attachment.b",
                json!({"role": "a", "policy_arn": "write"}),
            ),
        ])
    };

    with_count(1).run("check plan.json").exits(0);
    with_count(2).run("check plan.json").exits(2);
}

#[test]
fn roles_of_one_name_in_two_accounts_are_not_taken_for_each_other() {
    let role = |policies: Value| json!({"name": "deploy", "managed_policy_arns": policies});
    let stack = Stack::with(&[
        unchanged("aws_iam_role.dev", role(json!(["admin"]))),
        unchanged(
            "aws_iam_role_policy_attachment.dev",
            json!({"role": "deploy", "policy_arn": "admin"}),
        ),
        unchanged("aws_iam_role.prod", role(json!(["admin"]))).state(role(json!([]))),
    ]);

    stack.run("check plan.json").exits(2);
}

#[test]
fn a_google_binding_or_policy_fights_a_member_of_its_role() {
    let member = |role: &str| {
        unchanged(
            "google_project_iam_member.bo",
            json!({"id": "m", "project": "shop", "role": role, "member": "user:bo"}),
        )
    };
    let binding = |members: Value| json!({"id": "b", "project": "shop", "role": "viewer", "members": members});
    let binding = resource(
        "google_project_iam_binding.b",
        binding(json!(["user:al", "user:bo"])),
        binding(json!(["user:al"])),
    );
    let policy = |members: Value| {
        let data = json!({"bindings": [{"role": "viewer", "members": members}]});
        json!({"id": "shop", "project": "shop", "policy_data": data.to_string()})
    };
    let policy = resource(
        "google_project_iam_policy.p",
        policy(json!(["user:al", "user:bo"])),
        policy(json!(["user:al"])),
    );

    for holder in [binding, policy] {
        let found = diagnoses(&Stack::with(&[holder.clone(), member("viewer")]));
        assert!(
            found[0].ends_with(": google_project_iam_member.bo"),
            "{found:?}"
        );
        has_no_diagnosis(&Stack::with(&[holder, member("editor")]));
    }
}

#[test]
fn an_azure_network_fights_only_its_own_subnets() {
    let subnet = json!({"name": "apps", "address_prefixes": ["10.0.1.0/24"]});
    let network =
        |subnets: Value| json!({"id": "/subscriptions/1/virtualNetworks/hub", "subnet": subnets});
    let with_subnet_of = |name: &str| {
        let mut part = subnet.clone();
        part["id"] = json!(format!(
            "/subscriptions/1/virtualnetworks/{name}/subnets/apps"
        ));
        Stack::with(&[
            resource(
                "azurerm_virtual_network.hub",
                network(json!([subnet])),
                network(json!([])),
            ),
            unchanged("azurerm_subnet.apps", part),
        ])
    };

    assert_eq!(
        diagnoses(&with_subnet_of("hub")),
        ["two-owners azurerm_virtual_network.hub subnet[0]: azurerm_subnet.apps"]
    );
    has_no_diagnosis(&with_subnet_of("spoke"));
}

#[test]
fn two_policies_of_one_bucket_fight() {
    let policy = |bucket: &str, text: &str| json!({"id": bucket, "bucket": bucket, "policy": text});
    let changed = || {
        resource(
            "aws_s3_bucket_policy.a",
            policy("audit", "B"),
            policy("audit", "A"),
        )
    };

    let stack = Stack::with(&[
        changed(),
        unchanged("aws_s3_bucket_policy.b", policy("audit", "B")),
    ]);
    assert_eq!(
        diagnoses(&stack),
        ["two-owners aws_s3_bucket_policy.a policy: aws_s3_bucket_policy.b"]
    );

    has_no_diagnosis(&Stack::with(&[
        changed(),
        unchanged("aws_s3_bucket_policy.b", policy("logs", "B")),
    ]));
}

#[test]
fn a_setting_that_no_resource_manages_gets_a_note() {
    let notes = |changes: &[Resource], body: &str| {
        let stack = Stack::with(changes);
        stack.write(
            "main.tf",
            format!("resource \"aws_s3_bucket\" \"audit\" {{\n{body}\n}}\n"),
        );
        stack.run("check plan.json --format json").exits(0).json()["stacks"][0]["notes"].to_string()
    };
    let audit = |is_versioned| unchanged("aws_s3_bucket.audit", bucket(is_versioned));
    let part = unchanged("aws_s3_bucket_versioning.audit", versioning("Enabled"));

    assert!(
        notes(&[audit(true)], "")
            .contains("versioning is set on aws_s3_bucket.audit, and no aws_s3_bucket_versioning")
    );
    assert!(!notes(&[audit(false)], "").contains("is set on"));
    assert!(!notes(&[audit(true), part], "").contains("is set on"));
    assert!(!notes(&[audit(true)], "versioning {\nenabled = true\n}").contains("is set on"));
}

/// A resource whose `attribute` has gained an element since the state was written.
fn gained(address: &str, mut object: Value, attribute: &str, element: Value) -> Resource {
    object[attribute] = json!([]);
    let state = object.clone();
    object[attribute] = json!([element]);
    unchanged(address, object).state(state)
}

#[test]
fn a_grant_explains_only_the_dataset_of_its_own_project() {
    let dataset = |project: &str| {
        gained(
            &format!("google_bigquery_dataset.{project}"),
            json!({"dataset_id": "sales", "project": project}),
            "access",
            json!({"role": "OWNER", "domain": "example.com"}),
        )
    };
    let grant = unchanged(
        "google_bigquery_dataset_access.dev",
        json!({"dataset_id": "sales", "project": "dev", "role": "OWNER", "domain": "example.com"}),
    );

    let elsewhere = Stack::with(&[dataset("prod"), grant.clone()]);
    has_no_diagnosis(&elsewhere);
    elsewhere.run("check plan.json").exits(2);

    assert_eq!(
        diagnoses(&Stack::with(&[dataset("prod"), dataset("dev"), grant])),
        ["mirror google_bigquery_dataset.dev access[0]: google_bigquery_dataset_access.dev"]
    );
}

#[test]
fn an_attachment_explains_only_the_role_of_its_own_provider_configuration() {
    let attached_by = |provider: &str| {
        let admin = "arn:aws:iam::aws:policy/AdministratorAccess";
        let attachment = "aws_iam_role_policy_attachment.a";
        let stack = Stack::with(&[
            gained(
                "aws_iam_role.r",
                json!({"name": "deploy"}),
                "managed_policy_arns",
                json!(admin),
            ),
            unchanged(attachment, json!({"role": "deploy", "policy_arn": admin})),
        ]);
        stack.amend(json!({"configuration": {
            "provider_config": {"aws": {"name": "aws"}, "aws.dev": {"name": "aws", "alias": "dev"}},
            "root_module": {"resources": [
                {"address": "aws_iam_role.r", "provider_config_key": "aws"},
                {"address": attachment, "provider_config_key": provider},
            ]},
        }}));
        stack
    };

    assert_eq!(of_kind(&attached_by("aws"), "mirror").len(), 1);
    has_no_diagnosis(&attached_by("aws.dev"));
}

#[test]
fn a_database_role_fights_the_grant_of_a_membership() {
    let role = |roles: Value| json!({"id": "etl", "name": "etl", "roles": roles});
    let stack = Stack::with(&[
        resource(
            "postgresql_role.etl",
            role(json!(["readers"])),
            role(json!([])),
        )
        .state(role(json!([]))),
        unchanged(
            "postgresql_grant_role.reads",
            json!({"id": "etl_readers_false", "role": "etl", "grant_role": "readers"}),
        ),
    ]);

    assert_eq!(
        of_kind(&stack, "two-owners"),
        ["postgresql_role.etl roles[0]: postgresql_grant_role.reads"]
    );
}
