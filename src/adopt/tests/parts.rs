//! The parts of an object, and one owner for each setting.

use super::*;
use crate::adopt::adoptee::{Adoptee, Fate};
use crate::adopt::outcome;
use crate::unmanaged::Object;

#[test]
fn a_part_that_the_code_has_is_not_adopted_again_nor_written_inline() {
    let url = "https://sqs.eu-west-1.amazonaws.com/1/jobs";
    let policy = r#"{"Version":"2012-10-17"}"#;
    let objects = json!({
        format!("aws_sqs_queue {url}"): {"id": url, "url": url, "name": "jobs", "policy": policy},
        format!("aws_sqs_queue_policy {url}"): {"id": url, "queue_url": url, "policy": policy},
    });

    let alone = adopted(objects.clone(), &[]);
    assert_has(&alone, "queue_url = aws_sqs_queue.jobs.url");
    assert_eq!(alone.matches("2012-10-17").count(), 1);

    let beside = adopted(
        objects,
        &[("aws_sqs_queue_policy.own", json!({"queue_url": url}))],
    );
    assert_eq!(
        beside,
        r#"resource "aws_sqs_queue" "jobs" { name = "jobs" }"#
    );
}

#[test]
fn rules_that_another_type_manages_get_no_second_owner() {
    let account = recorded_account();
    let web = account
        .values()
        .find(|object| object["name"] == "web")
        .unwrap();
    let rule = json!({"security_group_id": web["id"], "type": "ingress"});

    let mut work = start(&account, &[("aws_security_group_rule.https", rule)]);
    finish(&mut work, &account);
    assert!(!code(&work).contains("from_port = 443"));
    assert_has(&code(&work), "from_port = 5432");
}

#[test]
fn rules_that_cannot_be_listed_are_written_inline() {
    let mut account = recorded_account();
    account.retain(|key, _| key.starts_with("aws_security_group "));

    let mut work = start(&account, &[]);
    finish(&mut work, &account);
    assert_has(
        &code(&work),
        "security_groups = [aws_security_group.web.id]",
    );
}

#[test]
fn every_part_is_a_type_with_the_arguments_that_its_entry_names() {
    for part in PARTS {
        assert!(Schema::of(part.parent).is_known(), "{}", part.parent);
        for name in part.key.iter().chain(part.label) {
            assert!(
                Schema::of(part.kind).get(name).is_known(),
                "{} {name}",
                part.kind
            );
        }
    }
}

#[test]
fn an_instance_keeps_its_root_volume_and_brings_the_attachments_of_the_others() {
    let root = "vol-00000001";
    let data = "vol-00000002";
    let instance = "i-0a1b2c3d";
    let code = adopted(
        json!({
            format!("aws_instance {instance}"): {
                "id": instance,
                "tags": {"Name": "web"},
                "root_block_device": [{"volume_id": root, "volume_size": 8}],
                "ebs_block_device": [{"volume_id": data, "device_name": "/dev/sdf"}],
            },
            format!("aws_ebs_volume {root}"): {"id": root, "size": 8},
            format!("aws_ebs_volume {data}"): {"id": data, "size": 50, "tags": {"Name": "data"}},
            format!("aws_volume_attachment /dev/sdf:{data}:{instance}"):
                {"device_name": "/dev/sdf", "instance_id": instance, "volume_id": data},
        }),
        &[],
    );

    assert_eq!(
        code.matches(r#"resource "aws_ebs_volume""#).count(),
        1,
        "{code}"
    );
    assert_has(
        &code,
        r#""web_data" { instance_id = aws_instance.web.id volume_id = aws_ebs_volume.data.id"#,
    );
}

#[test]
fn the_default_group_of_an_adopted_vpc_is_withheld() {
    let (work, _) = first_read(json!({
        "aws_security_group sg-0a1b2c3d": {"id": "sg-0a1b2c3d", "name": "default"},
        "aws_vpc vpc-0a1b2c3d": {"default_security_group_id": "sg-0a1b2c3d", "tags": {"Name": "main"}},
    }));

    let why = "the platform makes it for aws_vpc.main".to_owned();
    assert_eq!(work.candidates[0].dropped, Some(Dropped::Withheld(why)));
}

#[test]
fn a_listed_rule_that_comes_with_its_group_is_reported_as_adopted() {
    let account = recorded_account();
    let mut work = start(&account, &[]);
    finish(&mut work, &account);

    let mut rules = work.candidates.iter().filter(|one| one.has_code());
    let rule = rules
        .find(|one| one.kind.ends_with("_ingress_rule"))
        .unwrap();
    let arn = Redactor::default().identifier(rule.live.get("arn").as_str().unwrap());
    let object = Object::unmanaged("ec2:security-group-rule", arn.clone(), arn, None);
    let mut adoptees = [Adoptee::new(object, Fate::Withheld)];

    outcome::tell_of_listed_parts(&work, &mut adoptees);
    assert_eq!(adoptees[0].fate, Fate::Adopted);
    assert_eq!(adoptees[0].address, rule.address);
}

#[test]
fn a_listed_rule_is_withheld_if_its_groups_code_is_not_at_hand() {
    const RULE: &str = "aws_vpc_security_group_ingress_rule";
    let account = account(json!({
        format!("{RULE} sgr-1"): {"security_group_id": "sg-1", "security_group_rule_id": "sgr-1"},
        format!("{RULE} sgr-2"): {"security_group_id": "sg-2", "security_group_rule_id": "sgr-2"},
    }));

    let mut work = start(
        &account,
        &[("aws_security_group.web", json!({"id": "sg-1"}))],
    );
    add_listed(&mut work, RULE, "sgr-1");
    add_listed(&mut work, RULE, "sgr-2");
    finish(&mut work, &account);

    let why = "aws_security_group.web may write ingress in a dynamic block, which no plan shows; \
               give its code with --dir";
    assert_eq!(
        work.candidates[0].dropped,
        Some(Dropped::Withheld(why.to_owned()))
    );
    assert_eq!(work.candidates[1].dropped, None);
}

#[test]
fn a_namesake_in_the_providers_own_region_is_not_taken_for_the_listed_object() {
    const REPOSITORY: &str = "aws_ecr_repository";
    let arn = |region: &str| format!("arn:aws:ecr:{region}:1:repository/api");
    let account = account(json!({
        "aws_ecr_repository api": {"id": "api", "name": "api", "arn": arn("east")},
        "aws_ecr_lifecycle_policy api": {"repository": "api", "policy": "{}"},
    }));

    let mut work = Work::default();
    for (position, region) in ["west", "east"].into_iter().enumerate() {
        add_listed(&mut work, REPOSITORY, "api");
        work.candidates[position].listed_id = arn(region);
    }
    work.update();
    finish(&mut work, &account);

    let why =
        "it is in west, and the provider finds its namesake in east; adopt it in a stack for west";
    assert_eq!(
        work.candidates[0].dropped,
        Some(Dropped::Withheld(why.to_owned()))
    );

    let kept = work.candidates.iter().filter(|one| one.is_alive());
    let addresses: Vec<&str> = kept.map(|one| &*one.address).collect();
    assert_eq!(
        addresses,
        ["aws_ecr_repository.api", "aws_ecr_lifecycle_policy.api"]
    );
}
